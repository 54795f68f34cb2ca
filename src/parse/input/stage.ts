import type { Row } from "./row.js";

/** One stage on the way from bytes to records. Stages are joined in order: `first.to(second).to(third)`. */
export abstract class Stage<In = Row, Out = Row> {
  protected next!: Stage<Out, unknown>;

  abstract push(item: In): void;

  to<Next extends Stage<Out, unknown>>(next: Next): Next {
    this.next = next;
    return next;
  }

  /** A live stream has gone quiet, or the input has ended. */
  flush(isEnd: boolean): void {
    this.release(isEnd);
    this.next?.flush(isEnd);
  }

  /** Hands on what the stage holds. */
  protected release(_isEnd: boolean): void {}
}
