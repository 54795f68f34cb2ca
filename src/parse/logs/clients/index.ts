import type { ClientLibrary, Language } from "../../../model/client.js";
import type { Statement } from "../../../model/facts.js";
import type { LogRecord } from "../formats/record.js";
import { isInReconcile } from "../libraries/reconcile.js";
import type { Client, Message } from "../row.js";
import { FABRIC8 } from "./fabric8.js";
import { JAVA_CLIENT } from "./java-client.js";
import { JAVA_OPERATOR_SDK } from "./java-operator-sdk.js";
import { KOPF } from "./kopf.js";
import { KUBE_RS } from "./kube-rs.js";
import { KUBEOPS } from "./kubeops.js";
import { CLIENT_NODE } from "./node.js";
import { PYTHON_CLIENT } from "./python.js";
import { STRIMZI } from "./strimzi.js";

/** A framework comes before the client that it is built on, whose exceptions it wraps. */
const CLIENTS: readonly Client[] = [
  JAVA_OPERATOR_SDK,
  STRIMZI,
  FABRIC8,
  KOPF,
  PYTHON_CLIENT,
  KUBE_RS,
  JAVA_CLIENT,
  CLIENT_NODE,
  KUBEOPS,
];

function uses(library: ClientLibrary): Statement {
  return { type: "program", program: library };
}

/** A Go operator that runs Ansible or a hook logs the exceptions of those. */
function isFromGo(record: LogRecord): boolean {
  return record.hasGoCaller || isInReconcile(record);
}

/** Each row also says which library the program uses. */
export const OTHER_CLIENT_MESSAGES: Message[] = CLIENTS.flatMap(({ library, messages }) => {
  const program = uses(library);
  return messages.map(
    (row): Message => ({
      ...row,
      read(match, record) {
        const said = isFromGo(record) ? undefined : row.read(match, record);
        return said && [said, program].flat();
      },
    }),
  );
});

/** Stack frames and layouts that give a language away. */
const LANGUAGES: [Language, RegExp][] = [
  [
    "Java",
    /\.java:\d{1,6}\)|(?:INFO|WARN|ERROR) {1,2}(?:\d{1,7} --- \[|\[[\w.]{1,200}\] \(|[\w.]{0,200}[A-Z]\w{1,80}(?::\d{1,5})? - )|"(?:thread_name|threadName|loggerClassName|loggerFqcn)":/,
  ],
  ["Python", /Traceback \(most recent call|^(?:INFO|WARNING|ERROR):[\w.]{1,100}:/],
  [
    "Rust",
    /(?:INFO|WARN|ERROR) (?:[\w ]{1,80}(?:\{[^}]{0,600}\})?: ?){0,6}\w{1,60}::[\w:]{1,200}: |"target":"\w{1,60}::|panicked at /,
  ],
  ["Node", /\.[cm]?js:\d{1,7}:\d/],
  [".NET", /^(?:info|warn|fail): [\w.]{1,200}\[\d{1,9}\]/],
  ["Ruby", /\.rb:\d{1,6}:in /],
];

const MARKS: [RegExp, Statement][] = [
  ...CLIENTS.map(({ mark, library }): [RegExp, Statement] => [mark, uses(library)]),
  ...LANGUAGES.map(([language, mark]): [RegExp, Statement] => [
    mark,
    uses({ name: "its client", language, isUnknown: true, dump: language === "Java" ? "threads" : undefined }),
  ]),
];
const ANY_MARK = new RegExp(MARKS.map(([mark]) => mark.source).join("|"));
const MARKED_LENGTH = 4000;

/** What a line shows of the program's client library, or else of its language. */
export function clientMarkedIn(line: string): Statement[] {
  const text = line.slice(0, MARKED_LENGTH);
  const found = ANY_MARK.test(text) ? MARKS.find(([mark]) => mark.test(text)) : undefined;
  return found ? [found[1]] : [];
}

export function clientWithAgent(agent: string): Client | undefined {
  return CLIENTS.find((client) => client.agent?.test(agent));
}
