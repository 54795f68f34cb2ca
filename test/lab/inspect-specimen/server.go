package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"path"
	"strings"
	"syscall"

	"k8s.io/client-go/rest"
)

// Everything that must stay inside the process has this word in it.
const planted = "hush-hush"

var (
	server = startServer()
	config = &rest.Config{Host: server.URL + "/" + planted, BearerToken: planted + "-token", Transport: signer{}}
	// How many objects each list has, and the JSON of one, less its Kind.
	counts = map[string]int{"secrets": 5, "pods": 1, "orders": 1}
	object = func(i int) string {
		return fmt.Sprintf(`"metadata":{"name":"%[1]s-%[2]d","uid":"00000000-0000-0000-0000-%012[2]d","resourceVersion":"%[2]d"},`+
			`"stringData":{"%[1]s-key":"%[1]s-value"},"hushField":"%[1]s-value"`, planted, i)
	}
)

// startServer listens on loopback. Its client speaks net/http's own HTTP/2, where the patients speak x/net's.
func startServer() *httptest.Server {
	started := httptest.NewUnstartedServer(http.HandlerFunc(answer))
	started.EnableHTTP2 = true
	started.StartTLS()
	return started
}

// signer adds a secret to each query, as some proxies require.
type signer struct{}

func (signer) RoundTrip(request *http.Request) (*http.Response, error) {
	request.URL.RawQuery += "&signature=" + planted
	return server.Client().Transport.RoundTrip(request)
}

// answer has silent watches, no answer to the list of Nodes or the watch of Pods, and a lease that another holds.
func answer(reply http.ResponseWriter, request *http.Request) {
	resource, query := path.Base(request.URL.Path), request.URL.Query()
	reply.Header().Set("Content-Type", "application/json")
	switch {
	case query.Has("sendInitialEvents"):
		reply.WriteHeader(http.StatusBadRequest)
	case resource == "nodes" || query.Has("watch"):
		if resource != "nodes" && resource != "pods" {
			reply.(http.Flusher).Flush()
		}
		<-request.Context().Done()
	case resource == "shop-lead":
		fmt.Fprint(reply, `{"spec":{"holderIdentity":"other-replica","leaseDurationSeconds":7200}}`)
	default:
		kind := map[string]string{"orders": "Order", "pods": "Pod", "configmaps": "ConfigMap", "secrets": "Secret", "services": "Service"}[resource]
		version := strings.TrimPrefix(strings.TrimPrefix(path.Dir(request.URL.Path), "/"+planted+"/api"), "s")[1:]
		version, _, _ = strings.Cut(version, "/namespaces")
		items := make([]string, counts[resource])
		for i := range items {
			items[i] = fmt.Sprintf(`{"apiVersion":%q,"kind":%q,%s}`, version, kind, object(i))
		}
		fmt.Fprintf(reply, `{"apiVersion":%q,"kind":"%sList","metadata":{"resourceVersion":"4711"},"items":[%s]}`, version, kind, strings.Join(items, ","))
	}
}

var signals = make(chan os.Signal, 1)

func init() { signal.Notify(signals, syscall.SIGUSR1) }

func awaitSignal() { <-signals }
