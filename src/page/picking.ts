import { groupBy } from "../util/group.js";
import type { Example, NamedFile, Picked } from "./messages.js";

/** From a file dialog, which gives a folder as a flat list of its files. */
export function fromDialog(files: Iterable<File>): Picked[] {
  return grouped([...files].map((blob) => ({ name: blob.webkitRelativePath || blob.name, blob })));
}

/** Only Chromium has it, and there a page that was opened from a file cannot read a folder's entries. */
type Item = DataTransferItem & { getAsFileSystemHandle?(): Promise<FileSystemDirectoryHandle> };

/** Call it within the event: the browser empties the list afterwards. */
export async function fromDrop({ items }: DataTransfer): Promise<Picked[]> {
  const dropped = [...items].map(async (item: Item): Promise<Picked[]> => {
    const [entry, blob] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (!entry?.isDirectory) return blob ? [{ name: blob.name, blob }] : [];
    const folder = (await item.getAsFileSystemHandle?.()) ?? entry;
    const files: NamedFile[] = [];
    for await (const file of filesBelow(folder, "")) files.push(file);
    return [{ name: entry.name, files }];
  });
  return (await Promise.all(dropped)).flat();
}

export function fromExample({ inputs }: Example): Picked[] {
  const fileOf = ([name, text]: [string, string]): NamedFile => ({ name, blob: new Blob([text]) });
  return Object.entries(inputs).map(([name, content]) =>
    typeof content === "string" ? fileOf([name, content]) : { name, files: Object.entries(content).map(fileOf) },
  );
}

export function sizeOf(picked: Picked): number {
  return "files" in picked ? picked.files.reduce((sum, { blob }) => sum + blob.size, 0) : picked.blob.size;
}

function grouped(files: readonly NamedFile[]): Picked[] {
  return [...groupBy(files, ({ name }) => name.split("/")[0] ?? "")].flatMap(([name, same]): Picked[] =>
    same[0].name === name
      ? same
      : [{ name, files: same.map((file) => ({ ...file, name: file.name.slice(name.length + 1) })) }],
  );
}

async function* filesBelow(
  folder: FileSystemDirectoryHandle | FileSystemEntry,
  path: string,
): AsyncIterable<NamedFile> {
  for await (const child of "kind" in folder ? folder.values() : entriesOf(folder as FileSystemDirectoryEntry)) {
    const name = path + child.name;
    if ("getFile" in child && "kind" in child) yield { name, blob: await (child as FileSystemFileHandle).getFile() };
    else if ("file" in child)
      yield { name, blob: await new Promise<File>((...to) => (child as FileSystemFileEntry).file(...to)) };
    else yield* filesBelow(child as typeof folder, `${name}/`);
  }
}

async function* entriesOf(folder: FileSystemDirectoryEntry): AsyncIterable<FileSystemEntry> {
  const reader = folder.createReader();
  // Each call gives the next hundred or so.
  const next = (): Promise<FileSystemEntry[]> => new Promise((...to) => reader.readEntries(...to));
  for (let entries = await next(); entries.length > 0; entries = await next()) yield* entries;
}
