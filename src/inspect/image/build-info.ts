import type { Snapshot } from "../../model/snapshot.js";
import { Cursor } from "../memory/constants.js";
import { type Memory, search } from "../memory/memory.js";
import { GO_VERSION, LIBRARY_VERSION } from "../names.js";
import type { Segments } from "./segments.js";

// https://github.com/golang/go/blob/go1.26.0/src/debug/buildinfo/buildinfo.go
const MAGIC = Buffer.from("\xff Go buildinf:", "latin1");
const HEADER_SIZE = 32;
const FLAGS = 15;
const STRINGS_FOLLOW = 2;
const LONGEST_VARINT = 5;

export interface BuildInfo {
  /** Absent before Go 1.18, and in a build of Go's own development branch. */
  goVersion?: string;
  linksClientGo: boolean;
  libraries: Snapshot["libraries"];
}

/** Undefined for a program that is not written in Go. The build's settings stay behind: they can hold secrets. */
export function readBuildInfo(memory: Memory, { writable }: Segments): BuildInfo | undefined {
  const isMagic = (bytes: Buffer, at: number): boolean =>
    bytes[at] === MAGIC[0] && MAGIC.equals(bytes.subarray(at, at + MAGIC.length));
  const header = search(memory, writable, HEADER_SIZE, isMagic);
  if (header === undefined) return undefined;
  if (!(memory.bytes(header, HEADER_SIZE).readUInt8(FLAGS) & STRINGS_FOLLOW)) {
    return { linksClientGo: false, libraries: {} };
  }
  let next = header + HEADER_SIZE;
  const nextString = (): string => {
    const prefix = memory.bytes(next, LONGEST_VARINT);
    const cursor = new Cursor((at) => prefix.readUInt8(at), 0);
    const length = cursor.varint();
    next += cursor.position + length;
    return memory.bytes(next - length, length).toString("latin1");
  };
  // An experiment or a vendor's mark may follow: go1.24.4 X:boringcrypto
  const [release = ""] = nextString().split(/[ -]/);
  const modules = nextString();
  return {
    goVersion: GO_VERSION.test(release) ? release : undefined,
    linksClientGo: modules.includes("\tk8s.io/client-go\t"),
    libraries: {
      clientGo: versionOf("k8s.io/client-go", modules),
      controllerRuntime: versionOf("sigs.k8s.io/controller-runtime", modules),
    },
  };
}

function versionOf(module: string, modules: string): string | undefined {
  const lines = modules.split("\n");
  const index = lines.findIndex((line) => line.startsWith(`dep\t${module}\t`));
  if (index < 0) return undefined;
  const replacement = lines[index + 1]?.startsWith("=>\t") ? lines[index + 1] : undefined;
  const [, , version = ""] = (replacement ?? lines[index] ?? "").split("\t");
  const [release = ""] = version.split(/[-+]/);
  return LIBRARY_VERSION.test(release) && release !== "v0.0.0" ? release : undefined;
}
