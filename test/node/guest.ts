/** A real node for the lab: a kubelet, containerd and runc on Debian's kernel, with Yama and AppArmor, under QEMU. */
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { cached } from "../lab/harness/cache.js";
import { API_ADDRESS_IN_GUEST, writeKubeconfig } from "../lab/harness/credentials.js";
import { freePort, type Lab, output, Running, run, tool, waitFor } from "../lab/harness/index.js";
import { PAUSE, writeImages } from "./images.js";

/** The API server dials a kubelet by its node's name. */
export const GUEST_NODE = "localhost";

/** It keeps the lab's other pods away, and a reader must tolerate it. */
export const GUEST_TAINT = { key: "lab.test/guest", effect: "NoExecute" };

const INIT = fileURLToPath(new URL("init.sh", import.meta.url));
const BOOT_MS = 25 * 60_000;
/** By the Debian package that has each. */
const PROGRAMS = {
  "qemu-system-x86": "qemu-system-x86_64",
  mmdebstrap: "mmdebstrap",
  e2fsprogs: "mke2fs",
  socat: "socat",
};
const GUEST_PACKAGES =
  "linux-image-cloud-amd64,udev,containerd,runc,containernetworking-plugins,apparmor,iptables,iproute2,kmod,procps,busybox-static,tini,util-linux,mount";
const KERNEL_ARGUMENTS =
  "console=ttyS0 root=/dev/vda rw init=/init.sh fsck.mode=skip quiet mitigations=off nosoftlockup tsc=reliable no_timer_check panic=-1";

async function checkMachine(): Promise<void> {
  if (process.platform !== "linux" || process.arch !== "x64" || process.getuid?.() !== 0) {
    throw new Error("These tests need root on Debian or Ubuntu for amd64, to make the guest's file system.");
  }
  const missing = [];
  for (const [name, program] of Object.entries(PROGRAMS)) {
    if ((await run(["sh", "-c", `command -v ${program}`])).code !== 0) missing.push(name);
  }
  if (missing.length > 0) throw new Error(`Install these first: apt-get install ${missing.join(" ")}`);
}

/** The folder with the guest's kernel, initrd and disk, and its busybox. Made once. */
function system(): Promise<string> {
  const version = createHash("sha256").update(GUEST_PACKAGES).update(readFileSync(INIT)).digest("hex").slice(0, 12);
  return cached(`guest-${version}`, async (dir) => {
    const root = join(dir, "root");
    mkdirSync(dir);
    // In a mount namespace of its own, a mount that it fails to undo is not left under a folder that is then removed.
    await output([
      "unshare",
      "--mount",
      "mmdebstrap",
      "--variant=minbase",
      `--include=${GUEST_PACKAGES}`,
      "trixie",
      root,
    ]);
    cpSync(INIT, join(root, "init.sh"));
    cpSync(join(root, "usr/bin/busybox"), join(dir, "busybox"));
    for (const file of readdirSync(join(root, "boot"))) cpSync(join(root, "boot", file), join(dir, file.split("-")[0]));
    await output(["mke2fs", "-q", "-t", "ext4", "-d", root, join(dir, "disk.img"), "4G"]);
    rmSync(root, { recursive: true });
  });
}

function configuration({ info: { ca, system } }: Lab, port: number): Record<string, string> {
  const ipam = { type: "host-local", subnet: "10.244.0.0/24", routes: [{ dst: "0.0.0.0/0" }] };
  return {
    "ca.crt": ca.cert,
    "node.crt": system.cert,
    "node.key": system.key,
    "containerd.toml": `version = 2\n[plugins."io.containerd.grpc.v1.cri"]\nsandbox_image = "${PAUSE}"\ncni.bin_dir = "/usr/lib/cni"\n`,
    "pods.conflist": JSON.stringify({
      cniVersion: "1.0.0",
      name: "pods",
      plugins: [{ type: "bridge", isGateway: true, ipam }],
    }),
    "kubelet.json": JSON.stringify({
      apiVersion: "kubelet.config.k8s.io/v1beta1",
      kind: "KubeletConfiguration",
      port,
      tlsCertFile: "node.crt",
      tlsPrivateKeyFile: "node.key",
      authentication: { x509: { clientCAFile: "ca.crt" }, webhook: { enabled: false } },
      authorization: { mode: "AlwaysAllow" },
      registerWithTaints: [GUEST_TAINT],
      cgroupDriver: "cgroupfs",
      runtimeRequestTimeout: "10m",
      makeIPTablesUtilChains: false,
      localStorageCapacityIsolation: false,
      imageGCHighThresholdPercent: 100,
      evictionHard: { "memory.available": "50Mi" },
    }),
  };
}

/** Boots the guest, and waits until it is a Ready node of the lab. It reaches nothing but the lab's API server. */
export async function startGuest(lab: Lab): Promise<Running> {
  await checkMachine();
  const [base, files, scratch, port] = [await system(), lab.tempDir(), lab.tempDir(), await freePort()];
  for (const [name, text] of Object.entries(configuration(lab, port))) writeFileSync(join(files, name), text);
  writeKubeconfig(join(files, "kubeconfig"), `https://${API_ADDRESS_IN_GUEST}`, lab.info.ca, lab.info.system);
  cpSync(join(dirname(await tool("kube-apiserver")), "kubelet"), join(files, "kubelet"), { dereference: true });
  await writeImages(files, scratch, join(base, "busybox"));
  const [archive, logFile] = [join(scratch, "files.tar"), join(lab.info.dir, "guest.log")];
  await output(["tar", "-C", files, "-cf", archive, "."]);

  const network = [
    "user,id=n,restrict=on,ipv6=off,net=10.0.0.0/24",
    `hostfwd=tcp:127.0.0.1:${port}-:${port}`,
    `guestfwd=tcp:${API_ADDRESS_IN_GUEST}:443-cmd:socat - TCP:${new URL(lab.info.server).host}`,
  ];
  const qemu = new Running(
    [
      ...["qemu-system-x86_64", "-accel", "tcg,thread=multi,tb-size=1024", "-cpu", "Nehalem", "-smp", "2", "-m", "4G"],
      ...["-display", "none", "-nodefaults", "-no-reboot", "-serial", "stdio", "-snapshot"],
      ...["-kernel", join(base, "vmlinuz"), "-initrd", join(base, "initrd.img"), "-append", KERNEL_ARGUMENTS],
      ...[join(base, "disk.img"), archive].flatMap((file) => ["-drive", `file=${file},format=raw,if=virtio`]),
      ...["-device", "virtio-rng-pci", "-device", "virtio-net-pci,netdev=n", "-netdev", network.join()],
    ],
    { logFile },
  );
  const console = (): string => `the guest to be Ready:\n${readFileSync(logFile, "utf8").slice(-4000)}`;
  const isReady = async (): Promise<boolean> => {
    if (qemu.ended) throw new Error(`QEMU ended while waiting for ${console()}`);
    const { status } = JSON.parse((await lab.api.send("GET", `/api/v1/nodes/${GUEST_NODE}`)).body);
    return status.conditions?.some((it) => it.type === "Ready" && it.status === "True");
  };
  await waitFor(console, isReady, BOOT_MS);
  return qemu;
}
