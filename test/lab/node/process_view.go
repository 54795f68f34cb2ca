package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// Where a container with a processView finds the real /proc, to which the view's links lead.
const realProcMount = "/run/proc"

// processView stands in for the /proc of a container that sees other containers' processes. It lists the lab's own
// processes and no others, and gives each the cgroup file that a container runtime would.
type processView struct {
	dir  string
	pods func() []*pod
}

// containerID is as long as a runtime's, and reads as the id of the container's first process.
func containerID(pid int) string { return fmt.Sprintf("%064d", pid) }

// viewFor is nil for a container that sees only its own PID namespace, or its target's.
func (c *container) viewFor() *processView {
	spec, dir := c.pod.spec.Spec, filepath.Join(c.pod.dir, "proc-"+c.spec.Name)
	switch {
	case spec.HostPID:
		return &processView{dir, c.pod.node.all}
	case c.ephemeral && spec.ShareProcessNamespace != nil && *spec.ShareProcessNamespace:
		return &processView{dir, func() []*pod { return []*pod{c.pod} }}
	default:
		return nil
	}
}

// update adds the processes that have started. The links of one that has ended lead nowhere.
func (v *processView) update() {
	if v == nil {
		return
	}
	link(v.dir, realProcMount, "self", "sys", "meminfo", "stat", "uptime")
	groups := v.processGroups()
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		dir := filepath.Join(v.dir, entry.Name())
		if group, _ := syscall.Getpgid(pid); !groups[group] {
			os.RemoveAll(dir)
		} else {
			link(dir, filepath.Join(realProcMount, entry.Name()), "stat", "status", "auxv", "mem", "maps", "task")
			os.WriteFile(filepath.Join(dir, "cgroup"), fmt.Appendf(nil, "0::/../%s\n", containerID(group)), 0o644)
		}
	}
}

// Each container is a process group, named after its first process.
func (v *processView) processGroups() map[int]bool {
	groups := map[int]bool{}
	for _, p := range v.pods() {
		p.mu.Lock()
		for _, c := range p.containers {
			if c.status.State.Running != nil && c.current.pid > 0 {
				groups[c.current.pid] = true
			}
		}
		p.mu.Unlock()
	}
	return groups
}

func link(dir, target string, names ...string) {
	os.MkdirAll(dir, 0o755)
	for _, name := range names {
		os.Symlink(filepath.Join(target, name), filepath.Join(dir, name)) // it may be there already
	}
}
