import type { ClientLibrary } from "../../model/client.js";
import type { KnownProgram } from "../../model/program.js";
import type { Sightings } from "../fold/sightings.js";
import type { Circumstances } from "./types.js";

function isClient(program: KnownProgram | undefined): program is ClientLibrary {
  return program !== undefined && "language" in program;
}

const CLIENT_GO: ClientLibrary = {
  name: "client-go",
  language: "Go",
  usesKlog: true,
  logsEveryFailure: true,
  listsAfterRefusedWatch: true,
  waitProvesSync: true,
  logsLossAfterShutdown: true,
  canBeInspected: true,
  dump: "goroutines",
};

/** client-go, unless something shows another language. */
export function libraryOf({ program }: Pick<Circumstances, "program">): ClientLibrary {
  return isClient(program) ? program : CLIENT_GO;
}

/** What its evidence shows the program to be, or else its image. A Go program may log another language's errors. */
export function identifyProgram(seen: Sightings, byImage: KnownProgram | undefined): KnownProgram | undefined {
  const programs = seen.all("program").map(({ statement }) => statement.program);
  const named = programs.find((program) => !isClient(program)) ?? byImage;
  if (named || seen.all("version").length + seen.all("manager").length > 0) return named;
  const clients = programs.filter(isClient);
  const namedWaits = seen.all("wait").filter(({ statement }) => statement.endIsLogged);
  const hasGosLines = seen.events("controller", "source", "started").length + namedWaits.length > 0;
  return clients.find(({ isUnknown }) => !isUnknown) ?? (hasGosLines ? undefined : clients[0]);
}
