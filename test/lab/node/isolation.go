package main

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Where an isolated container finds its program and its pod's files, whoever may read the folders that they come from.
const (
	imageMount = "/run/image"
	podMount   = "/run/pod"
)

// The user of images that are tagged "nonroot", as with distroless.
const nonRootID = 65532

// containerd's: https://github.com/containerd/containerd/blob/v2.1.0/pkg/oci/spec.go
var defaultCapabilities = []corev1.Capability{
	"CHOWN", "DAC_OVERRIDE", "FSETID", "FOWNER", "MKNOD", "NET_RAW", "SETGID", "SETUID", "SETFCAP", "SETPCAP",
	"NET_BIND_SERVICE", "SYS_CHROOT", "KILL", "AUDIT_WRITE",
}

const mountScript = `set -e
mount -t tmpfs tmpfs /run
mkdir ` + imageMount + ` ` + podMount + ` ` + realProcMount + `
touch "$2"
mount --bind "$1" "$2"
install -m 644 kubeconfig ` + podMount + `
cd ` + podMount + `
if [ -n "$3" ]; then
	mount --bind /proc ` + realProcMount + `
	mount --bind "$3" /proc
fi
shift 3
exec "$@"`

// isolation is who a container runs as, in namespaces of its own. Setting that up takes root and util-linux.
type isolation struct {
	uid, gid        int64
	capabilities    []corev1.Capability
	noNewPrivileges bool
}

// Most tests need no isolation, and so no root: it is given only where the spec has a security context.
func wantsIsolation(pod *corev1.Pod, spec corev1.Container) bool {
	return spec.SecurityContext != nil || !reflect.ValueOf(ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{})).IsZero()
}

func isolationFor(pod *corev1.Pod, spec corev1.Container) (*isolation, error) {
	shared := ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	own := ptr.Deref(spec.SecurityContext, corev1.SecurityContext{})
	var imageID int64
	if strings.HasSuffix(spec.Image, ":nonroot") {
		imageID = nonRootID
	}
	uid := *cmp.Or(own.RunAsUser, shared.RunAsUser, &imageID)
	if uid != imageID {
		imageID = 0 // the group of a user whom the image does not know
	}
	if uid == 0 && ptr.Deref(cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), false) {
		return nil, errors.New("container has runAsNonRoot and image will run as root")
	}
	asked := ptr.Deref(own.Capabilities, corev1.Capabilities{})
	kept := slices.DeleteFunc(slices.Clone(defaultCapabilities), func(name corev1.Capability) bool {
		return slices.Contains(asked.Drop, "ALL") || slices.Contains(asked.Drop, name)
	})
	return &isolation{
		uid:             uid,
		gid:             *cmp.Or(own.RunAsGroup, shared.RunAsGroup, &imageID),
		capabilities:    append(kept, asked.Add...),
		noNewPrivileges: !ptr.Deref(own.AllowPrivilegeEscalation, true),
	}, nil
}

// wrap gives the command that mounts a /proc, either the view or that of the PID namespace that it is started in,
// drops to the container's user and capabilities, and becomes argv.
func (i *isolation) wrap(argv []string, view *processView) []string {
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return argv // which fails to start, with the same error
	}
	mounted := filepath.Join(imageMount, filepath.Base(program))
	bounds := "--bounding-set=-all"
	for _, name := range i.capabilities {
		bounds += ",+" + strings.ToLower(string(name))
	}
	drop := []string{
		"setpriv", fmt.Sprint("--reuid=", i.uid), fmt.Sprint("--regid=", i.gid), "--clear-groups", bounds, "--pdeathsig=keep",
	}
	if i.noNewPrivileges {
		drop = append(drop, "--no-new-privs")
	}
	flag, viewDir := "--mount-proc", ""
	if view != nil {
		flag, viewDir = "--mount", view.dir
	}
	mount := []string{"unshare", flag, "sh", "-c", mountScript, "sh", program, mounted, viewDir}
	return slices.Concat(mount, drop, []string{mounted}, argv[1:])
}
