package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// As with a kubelet, the first restart comes at once, and the pause before later ones doubles.
const (
	firstBackOff   = 10 * time.Second
	longestBackOff = 5 * time.Minute
)

type container struct {
	pod    *pod
	spec   corev1.Container
	status corev1.ContainerStatus
	// During a back-off both are the run that has just ended, which is what a kubelet serves then.
	current, previous *process
	finished          bool
	// An ephemeral container runs once, in the PID namespace of its target if it has one.
	ephemeral bool
	target    string
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

func newContainer(p *pod, spec corev1.Container) *container {
	status := corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, State: waiting("ContainerCreating", "")}
	return &container{pod: p, spec: spec, status: status}
}

func (c *container) event(kind, reason, format string, args ...any) {
	spec, list := c.pod.spec, "containers"
	if c.ephemeral {
		list = "ephemeralContainers"
	}
	c.pod.node.events.Eventf(&corev1.ObjectReference{
		APIVersion: "v1", Kind: "Pod", Namespace: spec.Namespace, Name: spec.Name, UID: spec.UID,
		FieldPath: fmt.Sprintf("spec.%s{%s}", list, c.spec.Name),
	}, kind, reason, format, args...)
}

func (c *container) supervise(ctx context.Context) {
	defer c.pod.update(func() { c.finished = true })
	for pause := time.Duration(0); ; pause = min(max(2*pause, firstBackOff), longestBackOff) {
		prepared, obstacle := c.prepare()
		if obstacle != nil {
			c.pod.update(func() { c.status.State = corev1.ContainerState{Waiting: obstacle} })
			<-ctx.Done()
			return
		}
		end := c.runOnce(ctx, prepared)
		if ctx.Err() != nil || c.ephemeral || !c.restartsAfter(end) {
			return
		}
		if pause > 0 && !c.backOff(ctx, pause) {
			return
		}
	}
}

func (c *container) restartsAfter(end *corev1.ContainerStateTerminated) bool {
	policy := c.pod.spec.Spec.RestartPolicy
	return policy == corev1.RestartPolicyAlways || policy == corev1.RestartPolicyOnFailure && end.ExitCode != 0
}

// retire makes the run that has ended the previous one.
func (c *container) retire() {
	if c.status.State.Terminated != nil {
		c.status.LastTerminationState, c.previous = c.status.State, c.current
	}
}

func (c *container) backOff(ctx context.Context, pause time.Duration) bool {
	spec := c.pod.spec
	podID := fmt.Sprintf("%s_%s(%s)", spec.Name, spec.Namespace, spec.UID)
	c.event(corev1.EventTypeWarning, "BackOff", "Back-off restarting failed container %s in pod %s", c.spec.Name, podID)
	c.pod.update(func() {
		c.retire()
		c.status.State = waiting("CrashLoopBackOff", fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", pause, c.spec.Name, podID))
	})
	return sleep(ctx, pause)
}

func (c *container) runOnce(ctx context.Context, prepared launch) *corev1.ContainerStateTerminated {
	run := startProcess(prepared)
	c.pod.update(func() {
		c.began(run)
		c.status.User = prepared.user
	})
	c.event(corev1.EventTypeNormal, "Started", "Started container %s", c.spec.Name)

	go c.watchReadiness(run)
	go c.watchLiveness(run)
	go run.limitMemory(c.spec.Resources.Limits.Memory().Value())
	select {
	case <-run.alive.Done():
	case <-ctx.Done():
		run.terminate(c.pod.stopGrace())
	}

	c.pod.update(func() {
		run.end.ContainerID = c.status.ContainerID
		c.status.State = corev1.ContainerState{Terminated: &run.end}
		c.status.Ready, c.status.Started = false, ptr.To(false)
	})
	return &run.end
}

func (c *container) began(run *process) {
	c.retire()
	if c.current != nil {
		c.status.RestartCount++
	}
	c.current = run
	c.status.ContainerID = "process://" + containerID(run.pid)
	c.status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(run.started)}}
	c.status.Ready, c.status.Started = c.spec.ReadinessProbe == nil, ptr.To(true)
}

// process gives the current or the previous run, or a kubelet's words for why there is none.
func (c *container) process(previous bool) (*process, error) {
	c.pod.mu.Lock()
	defer c.pod.mu.Unlock()
	switch {
	case previous && c.previous == nil:
		return nil, fmt.Errorf("previous terminated container %q in pod %q not found", c.spec.Name, c.pod.spec.Name)
	case previous:
		return c.previous, nil
	case c.current == nil:
		return nil, fmt.Errorf("container %q in pod %q is waiting to start: %s", c.spec.Name, c.pod.spec.Name, c.status.State.Waiting.Reason)
	default:
		return c.current, nil
	}
}

// sleep says whether the whole time has passed.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
