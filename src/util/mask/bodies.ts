/** kube-rs and fabric8 log the whole of an answer that they cannot decode, and it may be a list of Secrets. */
const KUBE_RS = /kube(?:_client)?::client\b/;
const FABRIC8 = "deserialize watch event";
const BODY_START = /(?<= |\\t|:\\{0,7}")\{ ?(\\{0,7})"(?:kind|apiVersion|type|object|metadata|items)\\{0,7}" ?:/;
const KIND = /"kind\\{0,7}" ?: ?\\{0,7}"(\w{1,100})/;
/** What follows the body: serde's error, or the first frame of a stack. */
const SERDE_ERROR = ", Error(";
const FIRST_FRAME = /(?<=\}(?:\s|\\{1,2}n){0,2})\\n(?:\\t)?at [\w.$/]{1,300}\(/g;

const MARKER_END = " left out}";
/** What stands in place of a body, as in `{Secret left out}`. `pattern` captures the Kind. Saved evidence holds it. */
export const MASKED_BODY = { keyword: MARKER_END, pattern: String.raw`\{(\w{1,100})${MARKER_END}` };

/** Leaves only the Kind of such a body. The record around it and the error after it stay. */
export function maskLoggedBody(line: string): string {
  const isOfKubeRs = KUBE_RS.test(line);
  const start = isOfKubeRs || line.includes(FABRIC8) ? BODY_START.exec(line) : null;
  if (!start) return line;
  const rest = line.slice(start.index);
  const escapes = start[1]?.length ?? 0;
  // Within a string, the body ends before the first quote that is escaped less than its own.
  const closing = escapes > 0 ? rest.search(new RegExp(String.raw`(?<!\\)\\{0,${escapes - 1}}"`)) : -1;
  const within = closing < 0 ? rest.trimEnd() : rest.slice(0, closing);
  const sequel = isOfKubeRs ? within.lastIndexOf(SERDE_ERROR) : ([...within.matchAll(FIRST_FRAME)].at(-1)?.index ?? -1);
  const kind = KIND.exec(within)?.[1] ?? "object";
  return `${line.slice(0, start.index)}{${kind}${MARKER_END}${rest.slice(sequel < 0 ? within.length : sequel)}`;
}
