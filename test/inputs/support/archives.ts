import { buffer } from "node:stream/consumers";
import { crc32, deflateRawSync } from "node:zlib";
import { pack } from "tar-stream";

/** `files` is `{ PATH: text or bytes }`, and `links` is `{ PATH: TARGET }`. */
export function tar(files, links = {}) {
  const archive = pack();
  for (const [name, content] of Object.entries(files)) archive.entry({ name }, content);
  for (const [name, linkname] of Object.entries(links)) archive.entry({ name, linkname, type: "symlink" });
  archive.finalize();
  return buffer(archive);
}

/** Little-endian fields, each as `[bytes, value]`. */
function record(...fields) {
  return Buffer.concat(fields.map(([bytes, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, bytes)));
}

export function zip(files, { stored = false } = {}) {
  const [bodies, index] = [[], []];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, plain] = [Buffer.from(path), Buffer.from(content)];
    const packed = stored ? plain : deflateRawSync(plain);
    const sizes = record([4, crc32(plain)], [4, packed.length], [4, plain.length], [2, name.length], [2, 0]);
    const entry = Buffer.concat([record([2, 20], [2, 0], [2, stored ? 0 : 8], [4, 0]), sizes]);
    const place = record([2, 0], [2, 0], [2, 0], [4, 0], [4, offset]);
    bodies.push(Buffer.concat([record([4, 0x04034b50]), entry, name, packed]));
    index.push(Buffer.concat([record([4, 0x02014b50], [2, 20]), entry, place, name]));
    offset += bodies.at(-1).length;
  }
  const directory = Buffer.concat(index);
  const counts = record([2, index.length], [2, index.length]);
  const place = record([4, directory.length], [4, offset], [2, 0]);
  return Buffer.concat([...bodies, directory, record([4, 0x06054b50], [4, 0]), counts, place]);
}
