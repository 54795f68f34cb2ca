import { accessSync, chownSync, constants, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { isScalar, type Pair, type ParsedNode, visit, type YAMLMap } from "yaml";
import { describeError } from "../util/errors.js";
import { pause } from "../util/pause.js";
import type { UserEntry } from "./kubeconfig-files.js";
import { readText, yamlDocuments } from "./yaml-files.js";

export type ProviderConfig = Partial<Record<string, string>>;
export type Tokens = { "id-token"?: string; "refresh-token"?: string };
type Field = Pair<ParsedNode, ParsedNode | null>;

const LOCK_TRIES = 100;
const LOCK_PAUSE_MS = 50;

/**
 * Rereads a user's auth-provider, and saves the tokens that `renew` gives for it. The lock is held throughout, since a
 * refresh token may be good for one use: it is spent only when the next can be saved, and by one process.
 */
export async function updateTokens(
  { definedIn: { file, name } = { file: "", name: "" } }: UserEntry,
  renew: (config: ProviderConfig) => Promise<Tokens>,
  signal = new AbortController().signal,
): Promise<ProviderConfig> {
  const unlock = await lock(file, signal);
  try {
    const config = configIn(readText(file), name);
    const tokens = Object.entries(await renew(config)).filter(([key, token]) => token !== (config[key] ?? ""));
    if (tokens.length > 0) replaceFile(file, withTokens(readText(file), name, tokens));
    return { ...config, ...Object.fromEntries(tokens) };
  } finally {
    unlock();
  }
}

/** kubectl's own: https://github.com/kubernetes/client-go/blob/v0.37.2/tools/clientcmd/loader.go, `lockFile`. */
async function lock(file: string, signal: AbortSignal): Promise<() => void> {
  const path = `${file}.lock`;
  for (let tries = 1; ; tries++) {
    try {
      accessSync(file, constants.W_OK);
      writeFileSync(path, "", { flag: "wx" });
      break;
    } catch (error) {
      const isHeld = (error as NodeJS.ErrnoException).code === "EEXIST";
      if (!isHeld) throw new Error(`a new one could not be saved in ${file}: ${describeError(error)}`);
      if (tries === LOCK_TRIES) throw new Error(`${file} is locked; if no kubectl is running, delete ${path}`);
      await pause(LOCK_PAUSE_MS, signal);
    }
  }
  const unlock = (): void => {
    process.off("exit", unlock);
    rmSync(path, { force: true });
  };
  process.on("exit", unlock);
  return unlock;
}

function configIn(text: string, name: string): ProviderConfig {
  const users: { name?: string; user?: UserEntry }[] = yamlDocuments(text)[0]?.toJS()?.users ?? [];
  return users.find((entry) => String(entry.name) === name)?.user?.["auth-provider"]?.config ?? {};
}

/** Edits the text, so that comments and layout stay. With anchors, only reading it back tells which map is the user's. */
function withTokens(text: string, name: string, tokens: [string, string][]): string {
  for (const index of providerMaps(text).keys()) {
    const edited = tokens.reduce((draft, token) => withField(draft, index, ...token), text);
    const config = configIn(edited, name);
    if (tokens.every(([key, token]) => config[key] === token)) return edited;
  }
  throw new Error(`the kubeconfig no longer has a refresh-token for ${name}`);
}

function providerMaps(text: string): YAMLMap[] {
  const maps: YAMLMap[] = [];
  visit(yamlDocuments(text)[0] ?? null, { Map: (_key, map) => void (map.has("refresh-token") && maps.push(map)) });
  return maps;
}

function withField(text: string, mapIndex: number, key: string, value: string): string {
  const map = providerMaps(text)[mapIndex] as YAMLMap.Parsed;
  const find = (name: string): Field | undefined =>
    map.items.find((item) => isScalar(item.key) && item.key.value === name);
  const present = find(key);
  const { key: keyNode, value: valueNode } = present ?? (find("refresh-token") as Field);
  const [start] = keyNode.range;
  const field = `${map.flow ? JSON.stringify(key) : key}: ${JSON.stringify(value)}`;
  const before = text.slice(0, start);
  if (present) return before + field + text.slice(text.slice(0, (valueNode ?? keyNode).range[1]).trimEnd().length);
  const separator = map.flow ? ", " : (/\r?\n *$/.exec(before)?.[0] ?? "\n");
  return before + field + separator + text.slice(start);
}

/** A reader sees the old file or the new, never half of one. A link stays a link, and under sudo the owner stays. */
function replaceFile(link: string, text: string): void {
  const file = realpathSync(link);
  const draft = `${file}.${process.pid}.new`;
  const { mode, uid, gid } = statSync(file);
  try {
    writeFileSync(draft, text, { mode, flag: "wx", flush: true });
    if (process.getuid?.() === 0) chownSync(draft, uid, gid);
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new Error(`the new tokens could not be saved in ${file}: ${describeError(error)}`);
  }
}
