/** Programs log what their users send, at any level and in any layout, so a record may quote an error that never happened. */

import type { Failure, Statement } from "../../model/facts.js";
import { distinct } from "../../util/known.js";
import { joined } from "../../util/words.js";
import { readChain } from "../errors/chain.js";
import { readDenial } from "../errors/denial.js";
import { TYPE } from "../errors/target.js";
import { formatOf, Header } from "./formats/header.js";
import type { LogRecord } from "./formats/record.js";

/** The files that log for client-go and controller-runtime, and those through which other loggers take klog's lines. */
const GO_CALLER = /(?:^|\/)(?:reflector|leaderelection|memcache|runtime|kind|source|klog|klogr)\.go:/;
const GO_LOGGER = /(?:^|\.)(?:UnhandledError|leaderelection|klog|client-go|controller-runtime)(?:\.|$)/;
/** All that comes before the server's answer: `factory.go:159: Failed to watch *v1.Pod: failed to list *v1.Pod: `. */
const GO_WORDS = new RegExp(
  String.raw`^(?:Unhandled Error: )?(?:\S{1,400}\.go:\S{1,200}: )?(?:(?:${[
    `[Ff]ailed to (?:(?:watch|list) (?:${TYPE}|<unspecified>)|watch(?=:))`,
    `[Ww]atch(?:-list)? (?:failed - backing off|of ${TYPE} returned)`,
    String.raw`[Ee]rror (?:retrieving (?:resource|lease) lock|initially creating (?:leader election record|lease lock))(?: [\w./:-]{0,500}\w)?`,
    String.raw`[Ff]ailed to (?:update (?:lock|lease)|renew lease)(?: [\w./:-]{0,500}\w)?`,
    "[Cc]ouldn't get current server API group list|[Ff]ailed to get (?:API Group-Resources|informer from cache)",
  ].join("|")}):? ){1,3}`,
);
const REFUSAL = /^(?:[\w.-]{1,300}(?: "[^"]{1,253}")? is forbidden|unknown\b|[Ff]orbidden\b)/;

/** Java's loggers are often cut down to their class, or to its initials and class. */
const OTHER_LOGGER =
  /(?:^|\.)(?:Reflector|ReflectorRunnable|LeaderElector|InformerWrapper|\w{0,20}Watch(?:Connection)?Manager)$|^kopf\.(?:_cogs|_core|clients|reactor)|^kube(?:_client|_runtime)?::|^KubeOps\./;
const OTHER_WORDS = /^(?:Request attempt #\S{1,9} failed|Watcher for \S{1,400} has failed|listSyncAndWatch failed for)/;
const EXCEPTION_TYPE =
  /^(?:Caused by: |---> |Unhandled exception\. |Exception in thread "[^"]{1,200}" )?(?:java\.util\.concurrent\.\w{1,20}Exception: )?(?:(?:io\.fabric8|io\.kubernetes|io\.javaoperatorsdk|kubernetes|kubernetes_asyncio|kopf|k8s)\.[\w.]{1,200}(?:Exception|Error)\b|(?:ApiException \[Error\]|Error): HTTP-Code: )/;

/** Marks each failure that a client library itself logged, and leaves out what a record only quotes. */
export function withTrust(statements: Statement[], record: LogRecord): Statement[] {
  return statements.flatMap((statement): Statement | [] => {
    const failure = "failure" in statement ? statement.failure : undefined;
    if (!failure) return statement;
    if (isFromLibrary(failure, record))
      return { ...statement, failure: { ...failure, isFromLibrary: true } } as Statement;
    const isItsOwn = !failure.words || isInOwnWords(failure, record);
    if (!isItsOwn && record.informational) return [];
    if (isItsOwn && !record.informational) return statement;
    // It may lead to a finding, but names no account and no right.
    return {
      ...statement,
      failure: { ...failure, denial: failure.denial && { verb: failure.denial.verb } },
    } as Statement;
  });
}

function states(text: string, { words = "", denial }: Failure): boolean {
  return text.includes(words) && (!denial?.user || readDenial(text)?.user === denial.user);
}

/** In its message, its error or its exception, and not in some other field. */
function isInOwnWords(failure: Failure, record: LogRecord): boolean {
  const { links, frames } = readChain(record.line);
  const texts = distinct([record.message, record.error, ...(frames.length > 0 && !record.informational ? links : [])]);
  return texts.some((text) => states(text, failure));
}

/** Only a header at the very start counts, since any later one may be part of what is quoted. */
function isFromLibrary(failure: Failure, record: LogRecord): boolean {
  const outer = Header.atStart(record.line);
  const headers = distinct([outer, outer?.nested]);
  const said = outer ? joined(distinct([record.message, record.error]), ": ") : record.text;
  const isGos = ({ caller, logger }: Header): boolean =>
    caller === undefined ? logger === undefined || GO_LOGGER.test(logger) : GO_CALLER.test(caller);
  const answer = said.replace(GO_WORDS, "");
  if (answer !== said && headers.every(isGos))
    return failure.cause !== "forbidden" || (REFUSAL.test(answer) && states(answer, failure));
  if (record.hasGoCaller) return false;
  if (outer?.logger === undefined ? OTHER_WORDS.test(said) : OTHER_LOGGER.test(outer.logger)) return true;
  const thrown = record.informational ? [] : exceptionsIn(record, outer).filter((it) => EXCEPTION_TYPE.test(it));
  // A connection's error is the cause of the library's exception, and a refusal is its message.
  return thrown.some((it) => failure.cause !== "forbidden" || states(it, failure));
}

function exceptionsIn({ line }: LogRecord, header: Header | undefined): string[] {
  if (header?.exception !== undefined) return [header.exception];
  return header || formatOf(line) ? readChain(line).links : [];
}
