import { generateKeyPairSync, randomInt } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Api } from "./api.js";
import { createAuthority, issue, type KeyPair, writeKubeconfig } from "./credentials.js";
import { extensionManifests } from "./extension.js";
import { freePort } from "./ports.js";
import { Running } from "./process.js";
import { mortalDirectory } from "./reaper.js";
import { labProgram, tool } from "./tools.js";
import { waitFor } from "./wait.js";

/** All that another process needs in order to use a running lab. Kept in the lab's directory as lab.json. */
export interface LabInfo {
  dir: string;
  server: string;
  nodeServer: string;
  kubectl: string;
  ca: KeyPair;
  /** The identity of the lab's own parts, which the audit log leaves out. */
  system: KeyPair;
}

export const NODE_NAME = "lab-node";
const SYSTEM_USER = "lab-system";
const CONTROLLERS = [
  ...["deployment", "replicaset", "statefulset", "daemonset", "job", "endpoints", "endpointslice"],
  ...["serviceaccount", "namespace", "garbage-collector", "clusterrole-aggregation"],
];
const AUDIT_POLICY = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  rules: [{ level: "None", users: [SYSTEM_USER, "system:apiserver"] }, { level: "Metadata" }],
};
const UNTHROTTLED = { "kube-api-qps": 500, "kube-api-burst": 1000 };

type Flags = Record<string, string | number | boolean>;

async function createInfo(): Promise<LabInfo> {
  const [kubectl, ca] = [await tool("kubectl"), await createAuthority()];
  return {
    dir: mortalDirectory("informer-doctor-lab-"),
    server: `https://127.0.0.1:${await freePort()}`,
    nodeServer: `https://127.0.0.1:${await freePort()}`,
    kubectl,
    ca,
    system: await issue(ca, SYSTEM_USER, ["system:masters"]),
  };
}

/** The servers of one lab. */
export class ControlPlane {
  private readonly parts = new Map<string, Running>();
  private readonly api: Api;

  private constructor(readonly info: LabInfo) {
    this.api = new Api(info.server, info.ca, info.system);
  }

  static async start(): Promise<ControlPlane> {
    const plane = new ControlPlane(await createInfo());
    try {
      await plane.writeFiles();
      await plane.startApiServer();
      await plane.startNode();
      await plane.startControllers();
      await plane.startExtension();
      await plane.waitUntilOk("/api/v1/namespaces/default/serviceaccounts/default");
      await plane.waitUntilOk(`/api/v1/nodes/${NODE_NAME}`);
      return plane;
    } catch (error) {
      await plane.stop();
      throw error;
    }
  }

  signalApiServer(signal: NodeJS.Signals): void {
    this.parts.get("kube-apiserver")?.signal(signal);
  }

  async stop(): Promise<void> {
    this.api.close();
    // Only the node has anything to tidy: its pods.
    await Promise.all([...this.parts].map(([name, part]) => part.stop(name === "node" ? 10_000 : 0)));
    rmSync(this.info.dir, { recursive: true, force: true });
  }

  private file(name: string): string {
    return join(this.info.dir, name);
  }

  private async writeFiles(): Promise<void> {
    const { server, ca, system } = this.info;
    const tokenKey = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
    const files = {
      "lab.json": JSON.stringify(this.info),
      "ca.crt": ca.cert,
      "system.crt": system.cert,
      "system.key": system.key,
      "token.key": tokenKey.export({ type: "sec1", format: "pem" }),
      "audit-policy.json": JSON.stringify(AUDIT_POLICY),
    };
    for (const [name, content] of Object.entries(files)) writeFileSync(this.file(name), content, { mode: 0o600 });
    writeKubeconfig(this.file("system.kubeconfig"), server, ca, system);
    writeKubeconfig(this.file("kubeconfig"), server, ca, await issue(ca, "lab-admin", ["system:masters"]));
  }

  private launch(name: string, program: string, flags: Flags): void {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    this.parts.set(name, new Running([program, ...args], { logFile: this.file(`${name}.log`) }));
  }

  private async waitUntilOk(path: string): Promise<void> {
    await waitFor(`the lab to serve ${path}`, async () => {
      for (const [name, part] of this.parts) {
        if (part.ended)
          throw new Error(`${name} exited:\n${readFileSync(this.file(`${name}.log`), "utf8").slice(-3000)}`);
      }
      const reply = await this.api.send("GET", path).catch(() => undefined);
      return reply?.status === 200;
    });
  }

  private servingFlags(): Flags {
    return { "tls-cert-file": this.file("system.crt"), "tls-private-key-file": this.file("system.key") };
  }

  private async startApiServer(): Promise<void> {
    const etcd = `127.0.0.1:${await freePort()}`;
    this.launch("etcd", await labProgram("etcd"), {
      "data-dir": this.file("etcd"),
      "client-address": etcd,
      "peer-address": `127.0.0.1:${await freePort()}`,
    });
    this.launch("kube-apiserver", await tool("kube-apiserver"), {
      ...this.servingFlags(),
      "etcd-servers": `http://${etcd}`,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": new URL(this.info.server).port,
      "endpoint-reconciler-type": "none",
      // A call to a Service, such as a dead webhook, must not leave this machine.
      "service-cluster-ip-range": `127.255.${randomInt(255)}.0/24`,
      "authorization-mode": "RBAC",
      "allow-privileged": true,
      "client-ca-file": this.file("ca.crt"),
      "service-account-issuer": "https://kubernetes.default.svc",
      "service-account-key-file": this.file("token.key"),
      "service-account-signing-key-file": this.file("token.key"),
      "kubelet-client-certificate": this.file("system.crt"),
      "kubelet-client-key": this.file("system.key"),
      "kubelet-certificate-authority": this.file("ca.crt"),
      // No node lifecycle controller runs to lift the not-ready taint.
      "disable-admission-plugins": "TaintNodesByCondition",
      "audit-policy-file": this.file("audit-policy.json"),
      "audit-log-path": this.file("audit.log"),
      "audit-log-maxsize": 10_000,
    });
    await this.waitUntilOk("/readyz");
  }

  private async startNode(): Promise<void> {
    this.launch("node", await labProgram("node"), {
      ...this.servingFlags(),
      name: NODE_NAME,
      port: new URL(this.info.nodeServer).port,
      kubeconfig: this.file("system.kubeconfig"),
      "client-ca-file": this.file("ca.crt"),
      "root-dir": this.file("pods"),
    });
  }

  private async startControllers(): Promise<void> {
    const flags = {
      ...UNTHROTTLED,
      kubeconfig: this.file("system.kubeconfig"),
      "leader-elect": false,
      "secure-port": 0,
    };
    const controllers = CONTROLLERS.map((name) => `${name}-controller`).join();
    this.launch("kube-scheduler", await tool("kube-scheduler"), flags);
    this.launch("kube-controller-manager", await tool("kube-controller-manager"), { ...flags, controllers });
  }

  private async startExtension(): Promise<void> {
    const port = await freePort();
    this.launch("extension", await labProgram("extension"), { ...this.servingFlags(), port });
    await this.api.apply(...extensionManifests(port));
    await this.waitUntilOk("/apis/storage.lab.test/v1");
  }
}
