import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Document, parseAllDocuments } from "yaml";
import { describeError, UserError } from "../util/errors.js";
import { decodeText } from "../util/text.js";

export function kubeDirectory(env: NodeJS.ProcessEnv): string {
  return join(env.HOME || homedir(), ".kube");
}

export function readText(file: string): string {
  return decodeText(readFileSync(file));
}

export function yamlDocuments(text: string): Document.Parsed[] {
  // A pretty error would quote the text, and with it perhaps a key.
  return parseAllDocuments(text, { prettyErrors: false, uniqueKeys: false, merge: true, logLevel: "error" });
}

/** The values of a file's first `most` documents. `what` names the file in an error. */
export function readYaml(file: string, what: string, most = Infinity): unknown[] {
  try {
    const documents = yamlDocuments(readText(file)).slice(0, most);
    const [mistake] = documents.flatMap(({ errors }) => errors);
    if (mistake) throw mistake;
    return documents.map((document) => document.toJS({ maxAliasCount: 10_000 }));
  } catch (error) {
    throw new UserError(`cannot read the ${what} ${file}: ${describeError(error)}`);
  }
}
