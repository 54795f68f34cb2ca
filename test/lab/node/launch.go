package main

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// This node pulls no image, and says that it cannot for those of this registry.
const unreachableRegistry = "unreachable.test/"

// A pod with this annotation is reported as by a kubelet before 1.33, which does not say who a container runs as.
const hideUserAnnotation = "lab.test/hide-user"

// launch is how to start one run of a container.
type launch struct {
	argv, env       []string
	dir             string
	newPIDNamespace bool
	stdin           bool
	view            *processView
	user            *corev1.ContainerUser
}

// prepare gives the launch, or else the state in which a kubelet would leave the container.
func (c *container) prepare() (launch, *corev1.ContainerStateWaiting) {
	refuse := func(reason, message string) (launch, *corev1.ContainerStateWaiting) {
		return launch{}, waiting(reason, message).Waiting
	}
	pod := c.pod.spec
	switch {
	case len(c.spec.Command) == 0:
		return refuse("ErrImagePull", "this node runs commands, not images")
	case strings.HasPrefix(c.spec.Image, unreachableRegistry):
		return refuse("ErrImagePull", fmt.Sprintf("failed to pull and unpack image %q: no such host", c.spec.Image))
	case !c.ephemeral && !wantsIsolation(pod, c.spec):
		argv, env := c.pod.invocation(pod, c.spec, c.pod.dir)
		return launch{argv: argv, env: env, dir: c.pod.dir}, nil
	}

	isolated, err := isolationFor(pod, c.spec)
	if err != nil {
		return refuse("CreateContainerConfigError", err.Error())
	}
	argv, env := c.pod.invocation(pod, c.spec, podMount)
	view := c.viewFor()
	prepared := launch{argv: isolated.wrap(argv, view), stdin: c.spec.Stdin, view: view, env: append(env, "HOME="+podMount), dir: c.pod.dir, newPIDNamespace: c.target == ""}
	if c.target != "" {
		join, err := c.joinTarget()
		if err != nil {
			return refuse("CreateContainerError", err.Error())
		}
		prepared.argv = append(join, prepared.argv...)
	}
	if _, hidden := pod.Annotations[hideUserAnnotation]; !hidden {
		prepared.user = &corev1.ContainerUser{Linux: &corev1.LinuxContainerUser{UID: isolated.uid, GID: isolated.gid}}
	}
	return prepared, nil
}
