import { KNOWN_RELEASES } from "../../inspect/image/releases.js";
import type { Observation } from "../../model/evidence.js";
import type { Refusal } from "../../model/snapshot.js";

type Gap = Extract<Observation, { type: "gap" }>;
type Reason = Pick<Gap, "why" | "remedy" | "commands">;

export const MEMORY = "the process's memory";
const USE_PPROF = "A goroutine dump from its pprof page shows part of the same.";

/** Why a process could not be inspected, and what would work on the machine that it runs on. */
export function gapOf(refusal: Refusal): Gap {
  return { type: "gap", what: MEMORY, ...reasonOf(refusal) };
}

function reasonOf(refusal: Refusal): Reason {
  switch (refusal.refused) {
    case "unsupported-system":
      return { why: "it can be read only on Linux, on amd64 and arm64", remedy: USE_PPROF };
    case "no-process":
      return { why: "no running Go program was found", remedy: "Inspect the controller while it runs." };
    case "not-go":
      return { why: "it is not a 64-bit Go program", remedy: "Its log and its API traffic can still be read." };
    case "unsupported-go": {
      const known = `only Go ${KNOWN_RELEASES[0]} to ${KNOWN_RELEASES.at(-1)} can be read`;
      return {
        why: `it was built with ${refusal.goVersion ?? "an old or unreleased Go"}, and ${known}`,
        remedy: `Build it with one of those. ${USE_PPROF}`,
      };
    }
    case "unreadable":
      return {
        why: "the Go runtime's tables were not found, as in a program that has only just begun, or is packed or obfuscated",
        remedy: USE_PPROF,
      };
    case "denied":
      return denial(refusal);
    case "timed-out":
      return { why: "the read timed out, as it may on a very busy machine", remedy: USE_PPROF };
  }
}

// https://docs.kernel.org/admin-guide/LSM/Yama.html
function denial({ ptraceScope = 0, owner, capabilities }: Refusal): Reason {
  const yama = `kernel.yama.ptrace_scope is ${ptraceScope}`;
  if (ptraceScope >= 3) return { why: `${yama}, which lets no process read another`, remedy: USE_PPROF };
  if (ptraceScope === 2) return { why: `${yama}, which requires CAP_SYS_PTRACE`, remedy: "Run this as root." };
  if (owner) {
    const remedy = ptraceScope === 0 ? "Run this as that user and group, or as root." : "Run this as root.";
    return { why: `it runs as uid ${owner.uid} and gid ${owner.gid}, and the kernel refused`, remedy };
  }
  if (ptraceScope === 1) {
    return {
      why: `${yama}, which lets a process read only those that it started`,
      remedy: "Run this as root, or have the doctor start it.",
      commands: ["kubectl informer-doctor run -- COMMAND"],
    };
  }
  const cause = capabilities
    ? "the process has capabilities that the reader lacks"
    : "the process is not dumpable, or AppArmor or SELinux forbids it";
  return { why: `the kernel refused: ${cause}`, remedy: "Run this as root, with CAP_SYS_PTRACE." };
}
