import type { EvidenceSink, Origin } from "../../model/evidence.js";
import type { Content } from "../../parse/sniff.js";
import { chunksOf, peek, pour } from "../inputs/chunks.js";
import type { Chunks } from "../inputs/input.js";
import { MIB } from "../inputs/limits.js";
import { CURRENT_RUN, PREVIOUS_RUN, splitPath } from "./layouts.js";

/** Dumps and metrics wait in memory, up to this much, for the log that they belong to. */
const MAX_WAITING_BYTES = 64 * MIB;
// manager-previous.log
const PREVIOUS = /[-_.]prev(?:ious)?(?=\.\w+$)/;
// manager.log.1        manager.log-20260115
const ROTATED = /(?<=\.log)[.-][\d-]+$/;

/**
 * Files outside any known layout. Each log is a process, named by its path. A dump or metrics page belongs to the log
 * in its folder, or among several to the one whose name it shares.
 */
export class LooseFiles {
  private readonly logsByFolder = new Map<string, Set<string>>();
  private readonly waiting: { source: string; path: string; bytes: Uint8Array }[] = [];
  private room = MAX_WAITING_BYTES;

  constructor(private readonly sink: EvidenceSink) {}

  async read(source: string, path: string, content: Content, chunks: Chunks): Promise<void> {
    if (content === "traffic") await pour(chunks, this.sink.open({ source }));
    else if (content === "sample") await this.wait(source, path, chunks);
    else await pour(chunks, this.sink.open(this.originOfLog(source, path)));
  }

  async finish(): Promise<void> {
    for (const { source, path, bytes } of this.waiting.splice(0)) await this.readSample(source, path, chunksOf(bytes));
  }

  private originOfLog(source: string, path: string): Origin {
    const unrotated = path.replace(/\.gz$/, "").replace(ROTATED, "");
    const process = unrotated.replace(PREVIOUS, "");
    // Other JSON, such as a collector's notes, must not stand between a dump and its log.
    if (!/\.json$/.test(process)) {
      const { folder } = splitPath(path);
      this.logsByFolder.set(folder, (this.logsByFolder.get(folder) ?? new Set<string>()).add(process));
    }
    return { source, process, generation: process === unrotated ? CURRENT_RUN : PREVIOUS_RUN };
  }

  private async wait(source: string, path: string, file: Chunks): Promise<void> {
    const { head, isWhole, chunks } = await peek(file, this.room);
    if (!isWhole) return this.readSample(source, path, chunks);
    this.room -= head.length;
    this.waiting.push({ source, path, bytes: head });
  }

  private readSample(source: string, path: string, chunks: Chunks): Promise<void> {
    return pour(chunks, this.sink.open({ source, process: this.ownerOf(path) }));
  }

  /** With no log to go by, the files of one folder still belong together. */
  private ownerOf(path: string): string | undefined {
    const { folder, file } = splitPath(path);
    const logs = [...(this.logsByFolder.get(folder) ?? [])];
    if (logs.length === 0) return folder || undefined;
    if (logs.length === 1) return logs[0];
    const namesakes = logs.filter((log) => file.includes(splitPath(log).file.replace(/\.[^.]*$/, "")));
    return namesakes.sort((a, b) => b.length - a.length)[0] ?? path;
  }
}
