package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
)

func serveAttach(w http.ResponseWriter, r *http.Request, run *process) {
	options, err := remotecommand.NewOptions(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	remotecommand.ServeAttach(w, r, run, "", "", "", options, 4*time.Hour, 30*time.Second, remotecommand.SupportedStreamingProtocols)
}

// AttachContainer behaves as with stdinOnce: the process's input closes when the client goes.
func (p *process) AttachContainer(_ context.Context, _, _, _ string, in io.Reader, out, _ io.WriteCloser, _ bool, _ <-chan remotecommand.TerminalSize) error {
	if p.stdin == nil || in == nil || out == nil {
		return errors.New("this node attaches only to both input and output")
	}
	_, next, more := p.log.read(0)
	go func() {
		defer p.stdin.Close()
		for lines := bufio.NewScanner(in); lines.Scan(); {
			p.beforeInput()
			io.WriteString(p.stdin, lines.Text()+"\n")
		}
	}()
	for more != nil {
		<-more
		var lines []logLine
		lines, next, more = p.log.read(next)
		for _, line := range lines {
			if _, err := out.Write(line.text); err != nil {
				return err
			}
		}
	}
	return nil
}
