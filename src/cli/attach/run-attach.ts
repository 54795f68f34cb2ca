import type { Collection } from "../../collect/advisor.js";
import { type AttachOptions, attach, attachToNewest, follow } from "../../collect/cluster/attach.js";
import { Checker } from "../../collect/cluster/checks.js";
import { Notes } from "../../collect/cluster/notes.js";
import type { PodMemory } from "../../collect/cluster/pod-memory.js";
import type { Session } from "../../collect/cluster/session.js";
import type { AskedObject } from "../../collect/cluster/why/object.js";
import { type AttachTarget, describeTarget } from "../../collect/cluster/workloads.js";
import { collectFiles } from "../../collect/files/index.js";
import { type Collector, lookOnce, untilHealthy, type Waiting } from "../../collect/live/until-healthy.js";
import { collectWithoutPod, hasEnded } from "../../collect/live/without-pod.js";
import { directEndpoint } from "../../collect/url/direct.js";
import type { Endpoint, EndpointAccess } from "../../collect/url/pages.js";
import { Api } from "../../kube/api.js";
import { DEFAULT_TIMEOUT_MS } from "../../kube/connection.js";
import type { Invocation } from "../command.js";
import { connectionFlags } from "../kubectl-flags.js";
import { type Collecting, collectAndReport, inCluster } from "./collecting.js";
import { type ATTACH_FLAGS, type AttachFlags, DEFAULT_WAIT_MS } from "./flags.js";
import { podMemory } from "./inspect-flags.js";
import { endpointAccess, readOperands } from "./operands.js";
import { withWatchView } from "./spinner.js";

interface Request {
  flags: AttachFlags;
  access: EndpointAccess;
  collecting: Collecting;
  memory?: PodMemory;
  /** Reads the object that `why` asks about. */
  object?(signal: AbortSignal): Promise<AskedObject>;
}

export async function runAttach(invocation: Invocation<typeof ATTACH_FLAGS>): Promise<void> {
  const { flags } = invocation;
  const { target, files, namesCluster } = readOperands([...invocation.operands, ...invocation.rest], flags);
  await collectAndReport(invocation, (collecting) => {
    const request = requestOf(flags, collecting);
    if (!namesCluster) return attachWithoutPod(request, files);
    return inCluster(connectionFlags(flags), collecting, (session) =>
      target ? attachToPod(request, session, target) : attachWithoutPod(request, files, session),
    );
  });
}

/** Refuses wrong flags before any cluster is dialled. */
export function requestOf(flags: AttachFlags, collecting: Collecting): Request {
  const memory = podMemory(flags, (text) => collecting.spinner.notice(text));
  const request = { flags, collecting, memory, access: endpointAccess(flags) };
  directEndpoints(request, collecting.signal);
  return request;
}

export async function attachToPod(request: Request, session: Session, target: AttachTarget): Promise<void> {
  const { flags, access, collecting } = request;
  await using memory = request.memory;
  const optionsFor = async (signal: AbortSignal, podMemory: PodMemory | undefined): Promise<AttachOptions> => ({
    target,
    container: flags.container,
    sinceMs: flags.since,
    ports: { goroutines: flags["pprof-port"], metrics: flags["metrics-port"], health: flags["health-port"] },
    direct: directEndpoints(request, signal),
    access,
    pid: flags.pid,
    object: await request.object?.(signal),
    podMemory,
  });
  if (flags["until-healthy"]) {
    const lookWith =
      (podMemory?: PodMemory): Collector =>
      async (collection, signal) =>
        attachToNewest(renewed(session, collection, signal), await optionsFor(signal, podMemory));
    const looks =
      memory?.repeats === false ? { look: lookWith(), closingLook: lookWith(memory) } : { look: lookWith(memory) };
    return await waitFor(describeTarget(target), request, looks);
  }
  const options = await optionsFor(collecting.signal, memory);
  if (!flags.follow) return await attach(session, options);
  await withWatchView(collecting.spinner, (show) =>
    follow(session, options, (pod, report, whyPending) =>
      show(`Following pod/${pod}.`, report, whyPending && `Not started: ${whyPending}`),
    ),
  );
}

export async function attachWithoutPod(request: Request, files: string[], session?: Session): Promise<void> {
  const { flags, collecting } = request;
  const { pid, url } = flags;
  const look: Collector = async (collection, signal) => {
    const endpoints = directEndpoints(request, signal);
    if (files.length > 0) await readFiles(files, { ...collecting, ...collection });
    const ask = session && checksOfLocalProcess(renewed(session, collection, signal));
    const object = await request.object?.(signal);
    return await collectWithoutPod(collection, {
      endpoints,
      pid,
      signal,
      ask,
      object,
      hasOtherEvidence: files.length > 0,
    });
  };
  if (flags["until-healthy"]) await waitFor("the controller", request, { look, isOver: () => !url && hasEnded(pid) });
  else await lookOnce(look, collecting, collecting.signal);
}

/** Against the cluster that the user says it talks to. */
function checksOfLocalProcess(session: Session): () => Promise<void> {
  const { api, sink, advisor, progress } = session;
  const checker = new Checker(session);
  return () => {
    progress("Checking against the cluster");
    return checker.answer(
      new Map(advisor.report().processes.map(({ id }) => [id, { notes: new Notes(api, sink, id) }])),
    );
  };
}

function waitFor(
  name: string,
  { flags, collecting }: Request,
  looks: Omit<Waiting, "timeoutMs" | "interrupt" | "show">,
): Promise<void> {
  const heading = `Waiting for ${name} to be healthy.`;
  return withWatchView(collecting.spinner, (show) =>
    untilHealthy(collecting, {
      ...looks,
      timeoutMs: flags.timeout ?? DEFAULT_WAIT_MS,
      interrupt: collecting.signal,
      show: (report, obstacle) => show(heading, report, obstacle),
    }),
  );
}

/** An `Api` gives up for good on a server that stops answering, so each look has its own. */
function renewed({ api }: Session, collection: Collection, signal: AbortSignal): Session {
  return { ...collection, api: new Api(api.connection, signal) };
}

function directEndpoints({ flags, access }: Request, signal: AbortSignal): Endpoint[] {
  const timeoutMs = flags["request-timeout"] ?? DEFAULT_TIMEOUT_MS;
  return (flags.url ?? []).map((url) => directEndpoint(url, access, timeoutMs, signal));
}

async function readFiles(files: string[], { sink, progress, signal, spinner }: Collecting): Promise<void> {
  const resume = files.includes("-") && process.stdin.isTTY ? spinner.suspend() : undefined;
  await collectFiles(files, sink, { progress, prompt: (text) => process.stderr.write(text), interrupt: () => signal });
  resume?.();
}
