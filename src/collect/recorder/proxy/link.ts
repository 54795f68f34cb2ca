import type { Connection } from "../../../kube/connection.js";
import { checkConnection } from "../../../kube/reach.js";
import { describeError } from "../../../util/errors.js";

/** A reflector may wait this long before it tries again, and until then it still looks to be failing. */
const AFTERMATH_MS = 60_000;

/** Our own way to the cluster. The program holds only the proxy's token, so a failure here is never its fault. */
export class Link {
  /** The latest failure, even if it is over. */
  failure: Error | undefined;
  isDown = false;
  private failedAt = Number.NEGATIVE_INFINITY;
  private checking: Promise<void> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly interrupt: AbortSignal,
  ) {}

  /** Throws where the link is down, or may be why the program does not look well. */
  async vouch({ looksWell }: { looksWell: boolean }): Promise<void> {
    // A link that has gone silent fails no request.
    if (!looksWell) await this.check();
    const failedLately = performance.now() - this.failedAt < AFTERMATH_MS;
    if (this.isDown || (failedLately && !looksWell)) throw this.failure;
  }

  worked(): void {
    this.isDown = false;
  }

  /** After a request went wrong: what to tell the program. The server may have turned down that one request alone. */
  async explain(error: unknown): Promise<string> {
    await this.check();
    return `informer-doctor's proxy: ${describeError(this.isDown ? this.failure : error)}`;
  }

  /** Asks the server afresh, once for all the requests that fail together. */
  check(): Promise<void> {
    // A signal of its own, since each check leaves a listener on it.
    this.checking ??= checkConnection(this.connection, AbortSignal.any([this.interrupt]))
      .then(
        () => this.worked(),
        (error: Error) => this.failed(error),
      )
      .finally(() => {
        this.checking = undefined;
      });
    return this.checking;
  }

  private failed(error: Error): void {
    if (this.interrupt.aborted) return;
    this.failure = error;
    this.isDown = true;
    this.failedAt = performance.now();
  }
}
