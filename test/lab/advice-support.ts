import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import type { Report } from "../../src/model/report.js";
import { diagnose, lab } from "./attach-support.js";
import { PROJECT_ROOT, type Result, run } from "./harness/index.js";

const ADVISERS = ["src/rules", "src/diagnose"];
const COMMAND = /^(?:time )?(?:kubectl|curl|echo|ss|kill) /;

/** A command as the source has it, in the pieces between its variable parts. */
interface Template {
  file: string;
  pieces: string[];
}

const nodesIn = (node: ts.Node): ts.Node[] => [node, ...node.getChildren().flatMap(nodesIn)];

/** A constant that a template holds is written out. */
function piecesOf(node: ts.Node | undefined, constants: ts.VariableDeclaration[]): string[] {
  if (node && ts.isStringLiteralLike(node)) return [node.text];
  if (!node || !ts.isTemplateExpression(node)) return ["", ""];
  const pieces = [node.head.text];
  for (const { expression, literal } of node.templateSpans) {
    const constant = constants.find(({ name }) => name.getText() === expression.getText());
    const [first, ...rest] = piecesOf(constant?.initializer, constants);
    pieces.push(`${pieces.pop()}${first}`, ...rest);
    pieces.push(`${pieces.pop()}${literal.text}`);
  }
  return pieces;
}

function templatesIn(file: string): Template[] {
  const text = readFileSync(join(PROJECT_ROOT, file), "utf8");
  const nodes = nodesIn(ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true));
  const constants = nodes.filter(ts.isVariableDeclaration);
  const isOnlyAPart = ({ parent }: ts.Node): boolean =>
    ts.isVariableDeclaration(parent) &&
    !(ts.getCombinedModifierFlags(parent) & ts.ModifierFlags.Export) &&
    nodes
      .filter((use) => ts.isIdentifier(use) && use !== parent.name && use.text === parent.name.getText())
      .every((use) => ts.isTemplateSpan(use.parent));
  return nodes
    .map((node) => ({ node, pieces: piecesOf(node, constants) }))
    .filter(({ node, pieces }) => COMMAND.test(pieces[0] ?? "") && !isOnlyAPart(node))
    .map(({ pieces }) => ({ file, pieces }));
}

export const TEMPLATES: Template[] = ADVISERS.flatMap((folder) =>
  readdirSync(join(PROJECT_ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts"))
    .flatMap((file) => templatesIn(join(folder, file))),
);

const literally = (text: string): string => text.replace(/[^\w\s]/g, "\\$&");
const lengthOf = ({ pieces }: Template): number => pieces.join("").replaceAll(" ", "").length;

/** Those that fit most closely: `kubectl get ${name}` does not get the credit for every other `kubectl get`. */
export function templatesOf(command: string): Template[] {
  const fitting = TEMPLATES.filter(({ pieces }) => new RegExp(`^${pieces.map(literally).join(".*")}$`).test(command));
  return fitting.filter((template) => lengthOf(template) === Math.max(...fitting.map(lengthOf)));
}

export function commandsIn({ findings, processes, object }: Report): string[] {
  const steps = [
    ...findings.flatMap(({ fixSteps, confirmSteps }) => [...fixSteps, ...confirmSteps]),
    ...processes.flatMap(({ nextSteps }) => nextSteps),
    ...(object?.nextSteps ?? []),
  ];
  return steps.flatMap(({ commands = [] }) => commands);
}

export const printedAndRun: string[] = [];

interface Shell {
  /** What a user would put for the command's words in capitals. */
  blanks?: Record<string, string>;
  cwd?: string;
}

/** The report's command that holds these words, as a function that runs it in an administrator's shell. */
export function printed(report: Report, words: string): (shell?: Shell) => Promise<Result> {
  const command = commandsIn(report).find((candidate) => candidate.includes(words));
  if (!command) throw new Error(`No command with "${words}" in:\n${JSON.stringify(report, null, 2)}`);
  return ({ blanks = {}, cwd } = {}) => {
    printedAndRun.push(command);
    const filled = command.replace(/\b[A-Z]{3,}\b/g, (blank) => blanks[blank] ?? blank);
    return run(["bash", "-o", "pipefail", "-c", filled], { env: lab.env(), cwd });
  };
}

/** The report on a log with no cluster to ask, which is when a finding needs a command to confirm it. */
export async function analyzed(log: string): Promise<Report> {
  const file = join(lab.tempDir(), "controller.log");
  writeFileSync(file, log);
  return (await diagnose(["analyze", file])).report;
}

export const recorded = (name: string): string =>
  readFileSync(join(PROJECT_ROOT, "test", "fixtures", "recorded", name, "controller.log"), "utf8");
