import { readFileSync, writeFileSync } from "node:fs";
import * as v from "valibot";
import { type Document, isNode, LineCounter, parseDocument, stringify } from "yaml";
import type { RunReport } from "../../model/report.js";
import type { Expectation, ExpectedInformer } from "../../model/trial.js";
import { describeError, UserError } from "../../util/errors.js";
import { decodeText } from "../../util/text.js";
import { joined } from "../../util/words.js";

const HEADING = "# The informers of a healthy start, for `kubectl informer-doctor run --expect`.\n";
const OPTIONAL_TEXT = v.optional(v.string("this must be text"));
const INFORMER = v.strictObject(
  {
    resource: v.pipe(
      v.string("a resource must be text"),
      v.regex(
        /^[a-z0-9][a-z0-9.-]*$/,
        "a resource is a plural in lower case, with its group, such as deployments.apps",
      ),
    ),
    namespace: OPTIONAL_TEXT,
    labelSelector: OPTIONAL_TEXT,
    fieldSelector: OPTIONAL_TEXT,
    metadataOnly: v.optional(
      v.pipe(
        v.picklist(["true", "false"], "this must be true or false"),
        v.transform((word) => word === "true"),
      ),
    ),
  },
  "an informer has a resource, and may have a namespace, a labelSelector, a fieldSelector and metadataOnly",
);
const SHAPE = 'the file must hold a list under "informers", as --write-expect writes it';
const FILE = v.strictObject({ informers: v.array(INFORMER, SHAPE) }, SHAPE);

export function readExpectation(file: string): Expectation {
  const lines = new LineCounter();
  const document = parseDocument(readText(file), { lineCounter: lines, prettyErrors: false, schema: "failsafe" });
  const [error] = document.errors;
  if (error) throw new UserError(`${file}:${lines.linePos(error.pos[0]).line}: ${error.message}`);
  const lineOf = (path: unknown[]): number => {
    const node = document.getIn(path, true);
    if (isNode(node) && node.range) return lines.linePos(node.range[0]).line;
    return path.length > 0 ? lineOf(path.slice(0, -1)) : 1;
  };
  const { issues, output, success } = v.safeParse(FILE, contentOf(document, file));
  if (!success)
    throw new UserError(`${file}:${lineOf(issues[0].path?.map(({ key }) => key) ?? [])}: ${issues[0].message}`);
  return {
    file,
    informers: output.informers.map((entry, index) => ({ ...entry, line: lineOf(["informers", index]) })),
  };
}

function contentOf(document: Document, file: string): unknown {
  try {
    return document.toJS();
  } catch (error) {
    throw new UserError(`${file}: ${describeError(error)}`);
  }
}

function readText(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw new UserError(`cannot read ${file}: ${describeError(error)}`);
  }
}

/** Those whose requests were seen, each once and sorted. Only a request tells a namespace. */
export function informersOf(run: RunReport | undefined): ExpectedInformer[] {
  const entries = (run?.informers ?? []).flatMap(
    ({ resource, group, namespace, labelSelector, fieldSelector, metadataOnly }) => {
      if (resource === undefined || namespace === undefined) return [];
      const entry = {
        resource: joined([resource, group], "."),
        namespace: namespace || undefined,
        labelSelector,
        fieldSelector,
        metadataOnly,
      };
      return [[Object.values(entry).join(" "), entry] as const];
    },
  );
  return [...new Map(entries)].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, entry]) => entry);
}

export function writeExpectation(file: string, informers: ExpectedInformer[]): void {
  try {
    writeFileSync(file, HEADING + stringify({ informers }, { lineWidth: 0 }));
  } catch (error) {
    throw new UserError(`cannot write ${file}: ${describeError(error)}`);
  }
}
