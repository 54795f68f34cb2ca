import { findType } from "../../collect/cluster/workloads.js";
import { FAIL_ON } from "../../render/options.js";
import { FORMATS } from "../../render/render.js";
import { CODES } from "../../rules/index.js";
import { type Arguments, dashed, parseArguments } from "../arguments.js";
import { COMMANDS, findCommand, flagsOf } from "../catalog.js";
import type { Command, Flags } from "../command.js";
import { containerNames, kubeconfigNames, namespaceNames, objectNames, workloadNames } from "./cluster.js";

interface Offer {
  /** Each may be followed by a tab and a description. */
  candidates: readonly string[];
  /** Whether the shell should offer file names when no candidate fits. */
  files?: boolean;
}

/** Cobra's directives to the shell, which kubectl passes on. */
const NO_SPACE = 2;
const NO_FILES = 4;

const WORKLOAD_PREFIXES = ["deploy/", "sts/", "ds/", "rs/", "job/", "pod/"];

/** Answers kubectl's question: the words typed so far, the last one unfinished. It never fails; it offers nothing. */
export async function complete(args: readonly string[]): Promise<string> {
  const { partial, offer } = locate(args.slice(0, -1), args.at(-1) ?? "");
  const { candidates, files } = await offer.catch((): Offer => ({ candidates: [] }));
  const fitting = candidates.filter((candidate) => candidate.startsWith(partial));
  const unfinished = fitting.length > 0 && fitting.every((candidate) => candidate.endsWith("/"));
  return [...fitting, `:${(files ? 0 : NO_FILES) | (unfinished ? NO_SPACE : 0)}`].join("\n");
}

/** In `--flag=val`, shells complete only the part after the equals sign. */
function locate(before: readonly string[], last: string): { partial: string; offer: Promise<Offer> } {
  const command = findCommand(parseArguments(before, flagsOf(undefined)).operands[0]);
  const flags = flagsOf(command);
  const typed = parseArguments(before, flags);
  if (typed.rest) return { partial: last, offer: Promise.resolve({ candidates: [], files: true }) };
  if (last.startsWith("-") && !last.includes("=")) {
    return { partial: last, offer: Promise.resolve({ candidates: flagNames(flags) }) };
  }
  const flag = last.startsWith("-") ? [...parseArguments([last], flags).given.keys()][0] : typed.valueless;
  const partial = last.replace(/^-[^=]+=/, "");
  return { partial, offer: flag ? valuesOf(flag, partial, typed) : operands(command, last, typed) };
}

function flagNames(flags: Flags): string[] {
  return Object.entries(flags)
    .filter(([, flag]) => !flag.hidden)
    .flatMap(([name, flag]) =>
      [name, flag.alias ?? []].flat().map((spelling) => `${dashed(spelling)}\t${flag.describe}`),
    );
}

async function valuesOf(flag: string, partial: string, typed: Arguments): Promise<Offer> {
  switch (flag) {
    case "output":
      return { candidates: FORMATS };
    case "ignore":
      return { candidates: nextInList(partial, CODES) };
    case "fail-on":
      return { candidates: nextInList(partial, FAIL_ON) };
    case "namespace":
      return { candidates: await namespaceNames(typed) };
    case "controller":
      return { candidates: await controllers(partial, typed) };
    case "container":
      return { candidates: await containerNames(typed) };
    case "context":
    case "cluster":
    case "user":
      return { candidates: kubeconfigNames(`${flag}s`, typed) };
    default:
      return { candidates: [], files: true };
  }
}

function nextInList(partial: string, choices: readonly string[]): string[] {
  const listed = partial.split(",").slice(0, -1);
  return choices.filter((choice) => !listed.includes(choice)).map((choice) => [...listed, choice].join(","));
}

async function operands(command: Command | undefined, partial: string, typed: Arguments): Promise<Offer> {
  const isFirst = typed.operands.length === (command ? 1 : 0);
  switch (command?.name) {
    case "explain":
      return { candidates: isFirst ? CODES : [] };
    case "scan":
      return { candidates: [] };
    case "attach":
      return isFirst ? { candidates: await targets(partial, typed) } : { candidates: [], files: true };
    case "why":
      return isFirst ? { candidates: await objectNames(partial, typed) } : { candidates: [], files: true };
    case undefined:
      return { candidates: isFirst ? await firstWords(partial, typed) : [], files: true };
    default:
      return { candidates: [], files: true };
  }
}

async function firstWords(partial: string, typed: Arguments): Promise<string[]> {
  return partial.includes("/") ? targets(partial, typed) : COMMANDS.map(({ name, summary }) => `${name}\t${summary}`);
}

async function targets(partial: string, typed: Arguments): Promise<string[]> {
  const [type = "", name] = partial.split("/");
  if (name === undefined) return [...WORKLOAD_PREFIXES, ...(await workloadNames("pod", typed))];
  return (await workloadNames(type, typed)).map((found) => `${type}/${found}`);
}

/** `[NAMESPACE/]TYPE/NAME` */
async function controllers(partial: string, typed: Arguments): Promise<string[]> {
  const [first = "", ...rest] = partial.split("/");
  if (rest.length === 0) return [...WORKLOAD_PREFIXES, ...(await namespaceNames(typed)).map((name) => `${name}/`)];
  if (findType(first)) return await targets(partial, typed);
  const there = { ...typed, given: new Map([...typed.given, ["namespace", [first]]]) };
  const found = rest.length === 1 ? WORKLOAD_PREFIXES : await targets(rest.join("/"), there);
  return found.map((workload) => `${first}/${workload}`);
}
