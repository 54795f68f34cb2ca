#!/bin/sh
# Process 1 of the guest. The second disk is a tar file with this run's credentials and images.
set -x
export PATH=/usr/local/bin:/usr/sbin:/usr/bin
mount -t tmpfs tmpfs /run
mkdir -p /dev/shm /run/lab
mount -t tmpfs tmpfs /dev/shm
mount -t cgroup2 none /sys/fs/cgroup
mount -t securityfs none /sys/kernel/security
mount --make-rshared /
modprobe -a virtio_net overlay bridge veth

hostname localhost
echo '127.0.0.1 localhost' >/etc/hosts
: >/etc/resolv.conf
echo 0123456789abcdef0123456789abcdef >/etc/machine-id
nic=$(ls /sys/class/net | grep -m1 ^e)
ip link set lo up
ip addr add 10.0.0.15/24 dev "$nic"
ip link set "$nic" up
sysctl -qw net.ipv4.ip_forward=1
iptables -t nat -A POSTROUTING -s 10.244.0.0/24 -o "$nic" -j MASQUERADE

cd /run/lab
tar -xf /dev/vdb
install -D pods.conflist /etc/cni/net.d/pods.conflist
containerd --config containerd.toml --log-level warn &
until [ -S /run/containerd/containerd.sock ]; do sleep 1; done
for image in *.tar; do ctr -n k8s.io images import "$image"; done
GOGC=400 ./kubelet --config kubelet.json --kubeconfig kubeconfig --node-ip 10.0.0.15 --housekeeping-interval=60s &
exec tini -s -- sleep infinity
