import type { Origin } from "../../model/evidence.js";
import { UserError } from "../../util/errors.js";
import type { LineReader } from "../line.js";
import { Doubts } from "./doubts.js";
import { Gaps } from "./gaps.js";
import { Continuations } from "./join/continuations.js";
import { SplitLines } from "./join/split-lines.js";
import { type KeywordTest, keywordTest } from "./keywords.js";
import { MAX_PROCESSES } from "./limits.js";
import { OldestFirst } from "./order.js";
import { columnsOfName } from "./prefilter/name-columns.js";
import { ReaderFeed } from "./reader-feed.js";
import type { FramingOptions, Hints, ProcessName, Row } from "./row.js";
import { isBlank } from "./shapes.js";
import { Stage } from "./stage.js";
import { JsonDocuments } from "./unwrap/json-documents.js";
import { InnerWrappers, type Unwrapper, WrappedLines } from "./unwrap/wrappers.js";

const AUDIT_EVENT = /"(?:auditID|AuditId)"/;
// shop/orders-0/manager
const CONTAINER_ID = /^[a-z0-9-]+\/[a-z0-9.-]+\/[a-z0-9-]+$/;

/** What the stages of all the processes in one input share. */
interface Shared {
  gaps: Gaps;
  hasKeyword: KeywordTest;
  hints: Hints;
  unwrapper: Unwrapper;
}

/** The first and the last of the stages that lead one process's rows to its reader. */
interface Chain {
  first: Stage;
  feed: ReaderFeed;
}

/** Sorts rows by the process that wrote them. */
export class ByProcess extends Stage {
  private readonly chains = new Map<string, Chain>();
  private previous: Chain | undefined;
  private previousWasWrapped = false;
  /** A collector that knows the container outranks any name inside its log. */
  private readonly trustsNames: boolean;
  private readonly hasFirstHit: KeywordTest;

  constructor(
    private readonly options: FramingOptions,
    private readonly shared: Shared,
  ) {
    super();
    this.hasFirstHit = keywordTest(options.firstHitKeywords ?? []);
    this.trustsNames = !CONTAINER_ID.test(options.origin.process ?? "");
  }

  push(row: Row): void {
    // A blank line between wrapped ones is no part of the log, and would end a goroutine early.
    if (!row.wrapping && this.previousWasWrapped && isBlank(row.text)) return;
    this.previous = this.chainFor(row);
    this.previousWasWrapped = row.wrapping !== undefined;
    this.previous.first.push(row);
  }

  protected override release(isEnd: boolean): void {
    const chains = [...this.chains.values()];
    for (const { first } of chains) first.flush(isEnd);
    if (!isEnd || chains.some(({ feed }) => feed.isOpen)) return;
    // An input without a keyword is still evidence of a process that ran, and of when.
    const { feed } = chains.at(-1) ?? this.chainOf(undefined, "");
    feed.open();
    feed.flush(true);
  }

  private chainFor({ text, raw, wrapping }: Row): Chain {
    const process = this.trustsNames ? wrapping?.process : undefined;
    // An audit event is about its caller, not about the API server that logged it.
    if (process) return this.chainOf(AUDIT_EVENT.test(text) ? undefined : process, raw);
    const named = this.chains.size - (this.chains.has("") ? 1 : 0);
    const followsOn = named <= 1 || wrapping !== undefined || /^\s/.test(text);
    return (followsOn && this.previous) || this.chainOf(undefined, raw);
  }

  private chainOf(process: ProcessName | undefined, raw: string): Chain {
    const id = process?.name ?? [process?.namespace, process?.pod, process?.container].filter(Boolean).join("/");
    let chain = this.chains.get(id);
    if (chain) return chain;
    if (this.chains.size >= MAX_PROCESSES) throw new UserError(`it mixes more pods than the limit of ${MAX_PROCESSES}`);
    if (process) {
      const columns = columnsOfName(raw, process);
      const { hints } = this.shared;
      hints.nameColumns ??= columns;
      hints.needsEveryLine ||=
        !columns || columns.first !== hints.nameColumns?.first || columns.last > hints.nameColumns.last;
    }
    chain = this.openChain(process ? { ...this.options.origin, process: id } : this.options.origin, process);
    this.chains.set(id, chain);
    return chain;
  }

  private openChain(origin: Origin, process: ProcessName | undefined): Chain {
    const { gaps, hints, hasKeyword, unwrapper } = this.shared;
    const opensReader = (text: string): boolean => hasKeyword(text) || this.hasFirstHit(text);
    const first = new OldestFirst(hasKeyword, gaps);
    const feed = first
      .to(new SplitLines(gaps))
      .to(new InnerWrappers(unwrapper))
      // A shipper may have put its own mark of a split line around the runtime's.
      .to(new SplitLines(gaps))
      .to(new WrappedLines())
      .to(new JsonDocuments("wrapped", gaps, hints))
      .to(new Continuations())
      .to(new Doubts(hasKeyword, new Gaps(origin, this.options.observe)))
      .to(new ReaderFeed(opensReader, () => this.openReader(origin, process), (origin.firstLine ?? 1) - 1));
    return { first, feed };
  }

  private openReader(origin: Origin, process: ProcessName | undefined): LineReader {
    const { namespace, pod, container } = process ?? {};
    if (pod) this.options.observe(origin, { type: "identity", namespace, pod, container });
    return this.options.reader(origin);
  }
}
