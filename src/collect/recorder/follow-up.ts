import type { ConnectionFlags } from "../../kube/kubeconfig.js";
import { Child } from "./child.js";
import { type KubeconfigEnv, usersKubeconfig } from "./kubeconfig.js";

export interface FollowUpOptions {
  /** For a shell. */
  command: string;
  /** The user's own, with no impersonation. */
  cluster: ConnectionFlags;
  /** Whether its time counts towards the time-out. */
  isTimed: boolean;
}

const SHELL = process.platform === "win32" ? ["cmd", "/d", "/c"] : ["sh", "-c"];

/** The command of `--then`, which runs beside the recorded one and is not recorded. */
export class FollowUp implements AsyncDisposable {
  private child: Child | undefined;
  private kubeconfig: KubeconfigEnv | undefined;
  private startedAt: number | undefined;
  private endedAt: number | undefined;

  constructor(
    private readonly options: FollowUpOptions,
    private readonly onLines: (lines: Buffer) => void,
  ) {}

  get state(): "due" | "running" | "passed" | "failed" {
    if (!this.child) return "due";
    if (this.child.exitCode === undefined) return "running";
    return this.child.exitCode === 0 ? "passed" : "failed";
  }

  get untimedMs(): number {
    return this.startedAt === undefined || this.options.isTimed
      ? 0
      : (this.endedAt ?? performance.now()) - this.startedAt;
  }

  async start(): Promise<void> {
    this.startedAt = performance.now();
    this.kubeconfig = usersKubeconfig(this.options.cluster, process.env);
    this.child = await Child.start([...SHELL, this.options.command], {
      env: this.kubeconfig.env,
      onLines: this.onLines,
    });
    this.child.exited.addEventListener("abort", () => {
      this.endedAt = performance.now();
    });
  }

  tick(): void {
    this.child?.tick();
  }

  remark(): string {
    const outcomes = {
      due: "was not run, since the start was not seen to complete and stay healthy",
      running: "had not finished, and was stopped",
      passed: "passed",
      failed: `failed with exit code ${this.child?.exitCode}`,
    };
    return `The --then command ${outcomes[this.state]}.`;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.child?.[Symbol.asyncDispose]();
    this.kubeconfig?.[Symbol.dispose]();
  }
}
