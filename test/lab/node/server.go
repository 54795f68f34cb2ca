package main

import (
	"crypto/tls"
	"fmt"
	"math"
	"net/http"
	"syscall"

	"k8s.io/client-go/util/cert"
)

// serve answers the API server as a kubelet does, and the harness under /lab.
func serve(p *provider) error {
	authority, err := cert.NewPool(*clientCA)
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.HandleFunc("/portForward/{namespace}/{pod}", p.servePortForward)
	routes.HandleFunc("/attach/{namespace}/{pod}/{container}", p.withProcess(serveAttach))
	routes.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", p.withProcess(serveLogs))
	routes.HandleFunc("POST /lab/sigquit/{namespace}/{pod}/{container}", p.withProcess(sigquit))
	routes.HandleFunc("POST /lab/rotate/{namespace}/{pod}/{container}", p.withProcess(rotate))
	server := &http.Server{
		Addr:      fmt.Sprintf("%s:%d", loopback, *port),
		Handler:   routes,
		TLSConfig: &tls.Config{ClientCAs: authority, ClientAuth: tls.RequireAndVerifyClientCert},
	}
	return server.ListenAndServeTLS(*certFile, *keyFile)
}

func sigquit(_ http.ResponseWriter, _ *http.Request, run *process) {
	run.signal(syscall.SIGQUIT)
}

func rotate(_ http.ResponseWriter, r *http.Request, run *process) {
	run.log.rotate(number(r.URL.Query(), "lines", math.MaxInt))
}

func (p *provider) withProcess(handle func(http.ResponseWriter, *http.Request, *process)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		run, err := p.requestedProcess(r)
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, err)
			return
		}
		handle(w, r, run)
	}
}

func (p *provider) requestedProcess(r *http.Request) (*process, error) {
	podName, name := r.PathValue("pod"), r.PathValue("container")
	target, err := p.find(r.PathValue("namespace"), podName)
	if err != nil {
		return nil, fmt.Errorf("container %q in pod %q is waiting to start: ContainerCreating", name, podName)
	}
	if c := target.container(name); c != nil {
		return c.process(r.URL.Query().Get("previous") == "true")
	}
	return nil, fmt.Errorf("container %q in pod %q is not available", name, podName)
}
