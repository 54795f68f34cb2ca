package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// process is one run of a container.
type process struct {
	pid       int
	started   time.Time
	log       *containerLog
	oomKilled atomic.Bool
	// stdin is nil unless the spec asks for it.
	stdin       io.WriteCloser
	beforeInput func()
	// alive is cancelled once end is set.
	alive context.Context
	end   corev1.ContainerStateTerminated
}

func startProcess(prepared launch) *process {
	alive, ended := context.WithCancel(context.Background())
	p := &process{started: time.Now(), log: newContainerLog(), alive: alive, beforeInput: prepared.view.update}
	finish := func(code int, reason, message string) {
		p.end = corev1.ContainerStateTerminated{
			ExitCode: int32(code), Reason: reason, Message: message,
			StartedAt: metav1.NewTime(p.started), FinishedAt: metav1.Now(),
		}
		p.log.close()
		ended()
	}

	cmd := exec.Command(prepared.argv[0], prepared.argv[1:]...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = prepared.env, prepared.dir, p.log, p.log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if prepared.newPIDNamespace {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWPID
	}
	if prepared.stdin {
		p.stdin, _ = cmd.StdinPipe() // it fails only once the command has started
	}
	prepared.view.update()
	cmd.WaitDelay = time.Second // a child that is left behind may hold the output open
	if err := cmd.Start(); err != nil {
		finish(128, "StartError", err.Error())
		return p
	}
	p.pid = cmd.Process.Pid
	go func() {
		_ = cmd.Wait() // the outcome is in ProcessState
		p.signal(syscall.SIGKILL)
		code := exitCode(cmd.ProcessState)
		finish(code, p.reason(code), "")
	}()
	return p
}

func exitCode(state *os.ProcessState) int {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

func (p *process) reason(code int) string {
	switch {
	case p.oomKilled.Load():
		return "OOMKilled"
	case code == 0:
		return "Completed"
	default:
		return "Error"
	}
}

func (p *process) signal(signal syscall.Signal) {
	if p.alive.Err() == nil {
		_ = syscall.Kill(-p.pid, signal) // the group may be gone already
	}
}

// terminate returns once the process has ended.
func (p *process) terminate(grace time.Duration) {
	p.signal(syscall.SIGTERM)
	if sleep(p.alive, grace) {
		p.signal(syscall.SIGKILL)
	}
	<-p.alive.Done()
}

func (p *process) limitMemory(limit int64) {
	for limit > 0 && sleep(p.alive, 100*time.Millisecond) {
		if p.residentBytes() > limit {
			p.oomKilled.Store(true)
			p.signal(syscall.SIGKILL)
		}
	}
}

func (p *process) residentBytes() int64 {
	var size, resident int64
	if statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.pid)); err == nil {
		fmt.Sscan(string(statm), &size, &resident)
	}
	return resident * int64(os.Getpagesize())
}
