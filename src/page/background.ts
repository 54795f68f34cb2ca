import { EMBEDDED } from "./dom.js";
import type { TaskReply, Tasks } from "./messages.js";

/** A page that was opened from a file may start a worker only from a blob. */
async function unpackWorker(): Promise<string> {
  const text = atob(EMBEDDED.packedWorker);
  const packed = new Blob([new Uint8Array(text.length).map((_, at) => text.charCodeAt(at))]);
  const script = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  return URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
}

const WORKER_URL = unpackWorker();

/** A worker, which does one task at a time. */
export class Background {
  onProgress: ((bytesRead: number) => void) | undefined;
  private readonly worker = WORKER_URL.then((url) => this.start(url));
  private failure: Error | undefined;
  private pending: { resolve(result: never): void; reject(error: Error): void } | undefined;

  get isBusy(): boolean {
    return this.pending !== undefined;
  }

  /** It never settles if the worker is stopped first. */
  run<T extends keyof Tasks>(task: T, ...args: Parameters<Tasks[T]>): Promise<Awaited<ReturnType<Tasks[T]>>> {
    if (this.failure) return Promise.reject(this.failure);
    return new Promise((resolve, reject) => {
      this.pending = { resolve, reject };
      this.worker.then((worker) => worker.postMessage({ task, args })).catch((error) => this.fail(error));
    });
  }

  stop(): void {
    this.pending = this.onProgress = undefined;
    void this.worker.then((worker) => worker.terminate());
  }

  private start(url: string): Worker {
    const worker = new Worker(url);
    worker.onerror = (error) => this.fail(error);
    worker.onmessage = ({ data }: MessageEvent<TaskReply>): void => {
      if ("bytesRead" in data) this.onProgress?.(data.bytesRead);
      else if ("error" in data) this.takePending()?.reject(new Error(data.error));
      else this.takePending()?.resolve(data.result as never);
    };
    return worker;
  }

  private fail({ message = "its worker did not start" }: { message?: string }): void {
    this.failure = new Error(`this browser cannot run the diagnosis (${message})`);
    this.takePending()?.reject(this.failure);
  }

  private takePending(): typeof this.pending {
    const { pending } = this;
    this.pending = undefined;
    return pending;
  }
}
