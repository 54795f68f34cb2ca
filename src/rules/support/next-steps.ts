import type { ClientLibrary } from "../../model/client.js";
import type { Step } from "../../model/report.js";
import { libraryOf, type Run } from "../../startup/index.js";
import { argument, podArguments } from "./phrases.js";

/** What to collect next. A flag or a signal is named only for a program that is known to take it, or with an "if". */

const ATTACH = "kubectl informer-doctor attach deployment/NAME -n NAMESPACE";
/** In full, since CRI-O refuses a short name. */
const BUSYBOX = "docker.io/library/busybox:1.37";
const BY_PID = "kubectl informer-doctor attach --pid PID";
const RECORD = "kubectl informer-doctor run --until-synced -- COMMAND";

export function step(text: string, ...commands: string[]): Step {
  return { text, commands };
}

/** A process of this machine is in no pod that the plugin could attach to. */
function isLocal({ identity, snapshot, shows }: Run): boolean {
  return identity.pod === undefined && (snapshot !== undefined || shows.has("every-request"));
}

export function howToCollect(run: Run): Step {
  if (isLocal(run)) return step("Start it under the plugin, which reads its output and its API traffic:", RECORD);
  return step("Analyze the log from its first line, or let the plugin collect it:", ATTACH);
}

export function howToReach(host: string | undefined): Step {
  return step("From the pod's network:", `curl -k -m 10 https://${argument(host, "HOST")}/readyz`);
}

export function howToSeeInformers(run: Run): Step {
  const library = libraryOf(run);
  if (!library.usesKlog) return howToSeeInformersOf(library);
  const { name, verbosity } = run.program ?? {};
  if (verbosity === false) return step(`No setting makes ${name} log its informers. Record its API traffic:`, RECORD);
  const raise = verbosity
    ? `Run ${name} with ${verbosity}`
    : "If it uses klog, run it with -v=3 (a kubebuilder scaffold on controller-runtime 0.21 or later takes --zap-log-level=3)";
  return step(`${raise} to see each informer start and sync. Or record its API traffic:`, RECORD);
}

function howToSeeInformersOf({ name, logging, isUnknown }: ClientLibrary): Step {
  if (isUnknown) return step("Record its API traffic, which shows the informers of any client:", RECORD);
  if (!logging) return step(`No setting makes ${name} log its informers. Record its API traffic:`, RECORD);
  return step(`${logging} to see its informers. Or record its API traffic:`, RECORD);
}

export function howToSeeErrors(run: Run): Step {
  if (!run.shows.has("silence") && !isLocal(run))
    return step("Its log may name the error. Analyze all of it, or let the plugin collect it:", ATTACH);
  return step("Its API traffic shows the error:", RECORD);
}

export function howToSeeWhoRefuses(): Step {
  return step("Its API traffic shows whether the API server refuses it:", RECORD);
}

function howToDumpThreads(run: Run): Step {
  if (run.dumps.length > 0) return step("Take a second thread dump with jstack a minute later, and analyze both.");
  if (isLocal(run))
    return step("Take a thread dump while it waits, and analyze it with the log:", "jstack PID > dump.txt");
  const container = argument(run.identity.container, "CONTAINER");
  return step(
    "Take a thread dump while it waits, and analyze it with the log. If the JVM is process 1 and has jstack:",
    `kubectl exec ${podArguments(run)} -c ${container} -- jstack 1 > dump.txt`,
  );
}

/** How to see its goroutines or threads, the least invasive way first. */
export function howToDump(run: Run): Step[] {
  const { dump } = libraryOf(run);
  if (dump === undefined) return [step("Its API traffic shows what it waits for:", RECORD)];
  if (dump === "threads") return [howToDumpThreads(run)];
  if (run.snapshot) return [step("Look again in a minute, with its log if you can, and see that nothing has changed.")];
  if (run.dumps.length > 0) return [step("Take a second goroutine dump a few seconds later, and analyze both.")];
  const { pod, container } = run.identity;
  const { pprof = "Set the manager's PprofBindAddress, or import net/http/pprof.", pprofPort = "PORT" } =
    run.program ?? {};
  if (pod === undefined) {
    const curl = `curl -o dump.txt 'http://localhost:${pprofPort}/debug/pprof/goroutine?debug=2'`;
    return [
      isLocal(run)
        ? step("Look inside it while it waits:", BY_PID)
        : step("Look inside it while it waits, in its pod or on this machine:", `${ATTACH} --inspect`, BY_PID),
      ...(pprof && !run.program?.hasFeatureGates
        ? [step(`Or analyze a goroutine dump with the log. ${pprof.replace(/\.?$/, ".")} Then:`, curl)]
        : []),
    ];
  }
  if (run.identity.inspectionFailed) {
    return [step("Its memory could not be read. The note on that says what else to try."), ...howToQuit(run)];
  }
  const inspect = `kubectl informer-doctor attach pod/${podArguments(run)} -c ${argument(container, "CONTAINER")} --inspect`;
  return [step("Look inside it, which adds an ephemeral container to the pod:", inspect), ...howToQuit(run)];
}

/** Process 1 may be a shell, which ignores the signal, so its children get it too. */
function howToQuit(run: Run): Step[] {
  const { container, uid, sharesProcesses } = run.identity;
  if (run.program?.swallowsSigquit || sharesProcesses || uid === undefined) return [];
  const user = JSON.stringify({ securityContext: { runAsUser: uid, runAsNonRoot: uid !== 0 } });
  const debug = `kubectl debug ${podArguments(run)} --target=${argument(container, "CONTAINER")} --image=${BUSYBOX}`;
  const profile = uid === 0 ? "baseline" : "restricted";
  return [
    step(
      "Or send SIGQUIT. Unless the program catches it, that restarts it with a dump, which the next attach finds:",
      `echo '${user}' | ${debug} --profile=${profile} --custom=/dev/stdin -- sh -c 'kill -QUIT $(cat /proc/1/task/1/children) 1'`,
    ),
  ];
}

/** What is not known of the object is left for the user to fill in. */
export function whyCommand(
  { type, name, namespace }: { type?: string; name?: string; namespace?: string },
  ...flags: string[]
): string {
  const scope = namespace === "" ? [] : `-n ${argument(namespace, "NAMESPACE")}`;
  const words = [`${argument(type, "TYPE")}/${argument(name, "NAME")}`, scope, flags].flat();
  return `kubectl informer-doctor why ${words.join(" ")}`;
}
