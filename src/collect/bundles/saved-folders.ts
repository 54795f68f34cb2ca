import type { EvidenceSink, Origin } from "../../model/evidence.js";
import { groupBy } from "../../util/group.js";
import { chunksOf, peek } from "../inputs/chunks.js";
import type { InputFile, InputFolder } from "../inputs/input.js";
import { MIB } from "../inputs/limits.js";
import type { Reading } from "../inputs/open.js";
import { isSavedEvidence, SAVED_FILE } from "../saved/format.js";
import { splitPath } from "./layouts.js";

const MAX_HELD_BYTES = 256 * MIB;

/** Finds what `--save` wrote inside a bundle. Read as loose files, it would lose its observations and its gaps. */
export class SavedFolders {
  private readonly files: InputFile[] = [];
  private room = MAX_HELD_BYTES;

  constructor(
    private readonly prefix: string,
    private readonly reading: Reading,
  ) {}

  /** Keeps a file whose name fits until the rest of its folder is known. Returns any other, to be read now. */
  async keep(file: InputFile): Promise<InputFile | undefined> {
    if (!SAVED_FILE.test(splitPath(file.name).file)) return file;
    if (this.reading.isPacked) {
      const { head, isWhole, chunks } = await peek(file.open(), this.room);
      if (!isWhole) return { ...file, open: () => chunks };
      this.room -= head.length;
      this.files.push({ ...file, open: () => chunksOf(head) });
    } else this.files.push(file);
    return undefined;
  }

  /** Sorts the files that were kept into saved folders, each with the sink to replay it to, and other files. */
  async sort(): Promise<{ saved: [InputFolder, EvidenceSink][]; others: InputFile[] }> {
    const [saved, others]: [InputFolder[], InputFile[]] = [[], []];
    for (const [path, files] of groupBy(this.files, ({ name }) => splitPath(name).folder)) {
      const name = (this.prefix + path).replace(/:$/, "");
      const folder = { name, files: files.map((file) => ({ ...file, name: splitPath(file.name).file })) };
      if (await isSavedEvidence(folder)) saved.push(folder);
      else others.push(...files);
    }
    const { sink } = this.reading;
    return { saved: saved.map((folder) => [folder, saved.length > 1 ? keptApart(folder.name, sink) : sink]), others };
  }
}

/** Two recordings of one command name the same process, and would be read as one run. */
function keptApart(folder: string, sink: EvidenceSink): EvidenceSink {
  const own = (origin: Origin): Origin => ({ ...origin, process: `${folder} ${origin.process ?? ""}`.trim() });
  return { open: (origin) => sink.open(own(origin)), observe: (origin, it) => sink.observe(own(origin), it) };
}
