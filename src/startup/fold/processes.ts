import type { Micros, Observation, Origin } from "../../model/evidence.js";
import type { KnownProgram } from "../../model/program.js";
import type { Place } from "../sighting.js";
import type { FoldedInput } from "./input.js";
import { startsApart } from "./runs.js";
import { Sightings } from "./sightings.js";

export interface Observed {
  origin: Origin;
  observation: Observation;
  /** Set where it was read from text. */
  place?: Place;
  /** What an identity's image is known as. */
  program?: KnownProgram;
  /** The time of the last snapshot that came before it. */
  afterLook?: Micros;
}

/** All the evidence about one process. */
export interface ProcessEvidence {
  id: string;
  client?: Origin["client"];
  inputs: FoldedInput[];
  observed: Observed[];
}

export function processIdOf({ client, process }: Origin): string | undefined {
  return client ? `${client.user} (${client.agent})` : process;
}

function sightingsOf(inputs: FoldedInput[]): Sightings {
  const sightings = new Sightings();
  for (const input of inputs)
    for (const segment of input.segments) sightings.absorb(Sightings.of(segment, input.clock.offset));
  return sightings;
}

function namesIn(sightings: Sightings): string[] {
  return [...sightings.all("controller"), ...sightings.all("wait")]
    .map(({ statement }) => statement.name)
    .filter(Boolean);
}

/** Two logs with a start each are runs of one process, unless they ran side by side or have nothing in common. */
function areRivals(a: FoldedInput, b: FoldedInput): boolean {
  const [first, second] = [sightingsOf([a]), sightingsOf([b])];
  const pid = (input: FoldedInput): number | undefined => input.segments.at(-1)?.pid;
  if (!startsApart({ sightings: first, pid: pid(a) }, { sightings: second, pid: pid(b) })) return false;
  if ((first.start ?? 0) < (second.end ?? 0) && (second.start ?? 0) < (first.end ?? 0)) return true;
  const [names, otherNames] = [namesIn(first), namesIn(second)];
  return names.length > 0 && otherNames.length > 0 && !names.some((name) => otherNames.includes(name));
}

function poolUnnamed(inputs: FoldedInput[], observed: Observed[]): ProcessEvidence[] {
  const pools: ProcessEvidence[] = [];
  for (const input of inputs) {
    const pool = pools.find(({ inputs: [founder] }) => founder && !areRivals(founder, input));
    if (pool) pool.inputs.push(input);
    else pools.push({ id: uniqueId(input.origin.source, pools), inputs: [input], observed: [] });
  }
  for (const entry of observed) {
    const own = pools.find((pool) => pool.inputs.some(({ origin }) => origin.source === entry.origin.source));
    if (pools.length === 0) pools.push({ id: entry.origin.source, inputs: [], observed: [] });
    (own ?? pools[0])?.observed.push(entry);
  }
  return pools;
}

function uniqueId(source: string, others: ProcessEvidence[]): string {
  return others.some(({ id }) => id === source) ? `${source} #${others.length + 1}` : source;
}

function usersOf({ inputs, observed }: ProcessEvidence): (string | undefined)[] {
  const sightings = sightingsOf(inputs);
  const refusals = [...sightings.all("informer-error"), ...sightings.all("lease"), ...sightings.all("api-error")];
  return [
    ...observed.map(({ observation }) => (observation.type === "identity" ? observation.user : undefined)),
    ...refusals.map(({ statement }) => statement.failure?.denial?.user),
  ];
}

function runsInformers({ inputs }: ProcessEvidence): boolean {
  const sightings = sightingsOf(inputs);
  return sightings.all("informer").length + sightings.all("informer-error").length > 0;
}

/** The audit client that wrote this log, where only one can have. */
function clientOf(log: ProcessEvidence, clients: ProcessEvidence[]): ProcessEvidence | undefined {
  const users = usersOf(log).filter(Boolean);
  const candidates = users.length > 0 ? clients.filter(({ client }) => users.includes(client?.user)) : clients;
  const watchers = candidates.length > 1 ? candidates.filter(runsInformers) : candidates;
  return watchers.length === 1 ? watchers[0] : undefined;
}

function merge(into: ProcessEvidence, other: ProcessEvidence): ProcessEvidence {
  return {
    ...into,
    client: into.client ?? other.client,
    inputs: [...into.inputs, ...other.inputs],
    observed: [...into.observed, ...other.observed],
  };
}

/** An exact id wins, then an exact user, then any part of an id. */
function pick(processes: ProcessEvidence[], wanted: string): ProcessEvidence[] {
  const tests: ((evidence: ProcessEvidence) => boolean)[] = [
    ({ id }) => id === wanted,
    ({ client }) => client?.user === wanted,
    ({ id }) => id.includes(wanted),
  ];
  return tests.map((test) => processes.filter(test)).find((found) => found.length > 0) ?? [];
}

/** Sorts the evidence by process. What names none joins the only process that it can be about. */
export function groupByProcess(
  inputs: FoldedInput[],
  observed: Observed[],
  wanted: string | undefined,
): ProcessEvidence[] {
  const byId = new Map<string, ProcessEvidence>();
  const processOf = (origin: Origin): ProcessEvidence | undefined => {
    const id = processIdOf(origin);
    if (id !== undefined && !byId.has(id)) byId.set(id, { id, client: origin.client, inputs: [], observed: [] });
    return id === undefined ? undefined : byId.get(id);
  };
  for (const input of inputs) processOf(input.origin)?.inputs.push(input);
  for (const entry of observed) processOf(entry.origin)?.observed.push(entry);
  const isUnnamed = ({ origin }: { origin: Origin }): boolean => processIdOf(origin) === undefined;
  const unnamed = poolUnnamed(inputs.filter(isUnnamed), observed.filter(isUnnamed));

  const named = wanted === undefined ? [...byId.values()] : pick([...byId.values()], wanted);
  if (wanted !== undefined && named.length === 0) return pick(unnamed, wanted);
  const clients = named.filter(({ client }) => client !== undefined);
  const pods = named.filter(({ client }) => client === undefined);
  const [pod, pool] = [pods[0], unnamed[0]];
  const logs = pod && pool && pods.length === 1 && unnamed.length === 1 ? [merge(pod, pool)] : [...pods, ...unnamed];

  const [log] = logs;
  if (!log || logs.length > 1) return [...logs, ...clients];
  const client = wanted !== undefined && clients.length === 1 ? clients[0] : clientOf(log, clients);
  if (!client) return [log, ...clients];
  return [pod ? merge(log, client) : merge(client, log), ...clients.filter((other) => other !== client)];
}
