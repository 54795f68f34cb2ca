import type { Row } from "./row.js";

/** One step on the way from bytes to records. Steps are joined in order: `first.to(second).to(third)`. */
export abstract class Step<In = Row, Out = Row> {
  protected next!: Step<Out, unknown>;

  abstract push(item: In): void;

  to<Next extends Step<Out, unknown>>(next: Next): Next {
    this.next = next;
    return next;
  }

  /** A live stream has gone quiet, or the input has ended. */
  flush(isEnd: boolean): void {
    this.release(isEnd);
    this.next?.flush(isEnd);
  }

  /** Hands on what the step holds. */
  protected release(_isEnd: boolean): void {}
}
