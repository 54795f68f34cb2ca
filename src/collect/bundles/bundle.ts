import { contentOf } from "../../parse/sniff.js";
import { UserError } from "../../util/errors.js";
import { pour } from "../inputs/chunks.js";
import { BinaryError, DamageError, LimitError } from "../inputs/errors.js";
import { type Chunks, type InputFile, type InputFolder, pathIn } from "../inputs/input.js";
import { openFile, type Reading } from "../inputs/open.js";
import { readClusterInfo } from "./cluster-info.js";
import { openContainerLog } from "./container-log.js";
import { type ContainerLog, containerLogAt, mayBeEvidence, processInBundle } from "./layouts.js";
import { LooseFiles } from "./loose-files.js";
import { SavedFolders } from "./saved-folders.js";

/** Searches a folder or an archive for evidence. A member that cannot be read is a gap, not a failure. */
export class Bundle {
  private found = false;
  private failure: string | undefined;
  private readonly loose: LooseFiles;
  private readonly saved: SavedFolders;
  /** The layout in which a log was read, by its pod, container and size. */
  private readonly layoutsRead = new Map<string, string>();

  /** Returns whether there was any evidence. */
  static readFolder(folder: InputFolder, reading: Reading): Promise<boolean> {
    const above = `${folder.location ?? folder.name}/`;
    return new Bundle(folder.name, pathIn(folder, ""), reading, above).read(distinctFiles(folder.files, above));
  }

  /** Returns whether there was any evidence. */
  static readArchive(name: string, members: AsyncIterable<InputFile>, reading: Reading): Promise<boolean> {
    return new Bundle(name, `${name}:`, reading, "").read(members);
  }

  /** `prefix` comes before a member's path in quotes; `above` is the root's own path, which may begin a layout. */
  private constructor(
    private readonly name: string,
    private readonly prefix: string,
    private readonly reading: Reading,
    private readonly above: string,
  ) {
    this.loose = new LooseFiles(reading.sink);
    this.saved = new SavedFolders(prefix, reading);
  }

  private async read(members: AsyncIterable<InputFile> | InputFile[]): Promise<boolean> {
    let damage: DamageError | undefined;
    try {
      for await (const { name, ...member } of members) {
        const path = name.replace(/^\.\//, "");
        await this.attempt(path, async () => this.readMember(await this.saved.keep({ ...member, name: path })));
      }
    } catch (error) {
      if (!(error instanceof DamageError)) throw error;
      damage = error;
    }
    await this.readSavedFolders();
    await this.loose.finish();
    if (!this.found && (damage || this.failure)) throw damage ?? new UserError(this.failure);
    if (damage) this.gap(`the end of ${this.name}`, damage);
    return this.found;
  }

  private async readSavedFolders(): Promise<void> {
    const { saved, others } = await this.saved.sort();
    for (const file of others) await this.attempt(file.name, () => this.readMember(file));
    for (const [folder, sink] of saved) {
      await this.attempt(folder.name.slice(this.prefix.length), async () => {
        await (await import("../saved/replay.js")).replaySaved(folder, sink);
        this.found = true;
      });
    }
  }

  private async readMember(member: InputFile | undefined): Promise<void> {
    if (!member) return;
    const log = containerLogAt(this.above + member.name);
    if ((!log && !mayBeEvidence(member.name)) || this.isCopy(member, log)) return;
    const source = this.prefix + member.name;
    this.reading.meter.begin(source);
    const found = await openFile(member, this.reading, {
      text: (head, chunks) => this.readText(member.name, log, head, chunks),
      archive: (members, deeper) => Bundle.readArchive(source, members, deeper),
    });
    this.found ||= found;
  }

  private async readText(path: string, log: ContainerLog | undefined, head: string, chunks: Chunks): Promise<boolean> {
    const [source, content, { sink }] = [this.prefix + path, log ? "log" : contentOf(head), this.reading];
    if (content === "cluster-info") return readClusterInfo(source, chunks, sink);
    if (content === "objects") return false;
    this.found = true;
    if (log) await pour(chunks, openContainerLog(sink, { source, generation: log.generation }, log));
    else await this.loose.read(source, path, content, chunks);
    return true;
  }

  /** Bundles link to each log from a second place, and copying a bundle turns those links into files. */
  private isCopy({ name, size }: InputFile, log: ContainerLog | undefined): boolean {
    const [pod, file = ""] = name.split("/").slice(-2);
    const key = log
      ? `${log.pod} ${log.container} ${size}`
      : `${pod} ${file.replace(/(?:-previous)?\.log$/, "")} ${size}`;
    const first = this.layoutsRead.get(key);
    if (log && first === undefined) this.layoutsRead.set(key, log.layout);
    return first !== undefined && first !== log?.layout;
  }

  /** A binary file is a gap only where its name says that it should be a log. */
  private async attempt(path: string, read: () => Promise<void>): Promise<void> {
    try {
      await read();
    } catch (error) {
      if (error instanceof LimitError || !(error instanceof UserError)) throw error;
      const log = containerLogAt(this.above + path);
      if (log || !(error instanceof BinaryError) || /\.log\b/.test(path)) this.gap(this.prefix + path, error, log);
    }
  }

  private gap(what: string, { message: why }: UserError, log?: ContainerLog): void {
    this.failure ??= `${what}: ${why}`;
    this.reading.sink.observe({ source: what, process: log && processInBundle(log) }, { type: "gap", what, why });
  }
}

/** In the order of a walk, but a file that has several paths only once, under the one that says most. */
function distinctFiles(files: readonly InputFile[], above: string): InputFile[] {
  const rank = (file: InputFile): string =>
    `${containerLogAt(above + file.name) ? 0 : 1}${file.isSymbolicLink ? 1 : 0}${file.name.replaceAll("/", "\0")}`;
  const seen = new Set<string>();
  return files
    .map((file) => ({ file, rank: rank(file) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .map(({ file }) => file)
    .filter(({ name, identity = name }) => !seen.has(identity) && seen.add(identity));
}
