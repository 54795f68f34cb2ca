import type { Reason } from "../model/facts.js";
import {
  backingOff,
  caught,
  countInDump,
  isBuiltInGroup,
  type Run,
  type TrackedFailure,
  totalCount,
} from "../startup/index.js";
import { fromCounters } from "./support/counters.js";
import { aboutConnection, adviceFor, lasting } from "./support/failures.js";
import { howToReach, howToSeeErrors } from "./support/next-steps.js";
import { quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

const REFUSED =
  "Nothing accepts the connection. Check that the API server is up, and that a service mesh's sidecar is ready before the controller starts.";
const FIXES: Partial<Record<Reason, string>> = {
  "default-address":
    "The client found no configuration and fell back to localhost. Give it a kubeconfig, or mount its service account token.",
  dns: "The API server's name does not resolve. Check the name and the pod's DNS.",
  proxy:
    "The request goes to a proxy that does not pass it on. Add the API server's address to NO_PROXY, or fix the kubeconfig's proxy-url.",
  "web-page":
    "A web page comes in place of the API's answer. Check the server's address, and any proxy or login page before it.",
  "no-sockets": "The process has run out of file descriptors. Find what leaks them, or raise its limit.",
  unstated:
    "The log does not say why. Check that the API server is up, the way to it, and that the controller trusts its certificate.",
  refused: REFUSED,
  reset:
    "An open connection was cut. If that keeps happening, check the API server's restarts and any load balancer or proxy before it.",
  gateway:
    "A load balancer or proxy answers in the API server's place, because it cannot reach it. Check the API server, and that proxy's backends.",
  "cannot-serve": "The API server answers but cannot serve. Check it and its etcd.",
};

function failuresOf(run: Run): TrackedFailure[] {
  const isCore = ({ target: { group } }: TrackedFailure): boolean => group === undefined || isBuiltInGroup(group);
  return [...unconnected(run), ...lasting(run, "unavailable").filter(isCore), ...unanswered(run)];
}

/** A line that says only that no connection was made gives way to one that says why. */
function unconnected(run: Run): TrackedFailure[] {
  const stated = lasting(run, "unreachable", "tls").filter(({ failure }) => failure.reason !== "unstated");
  return (stated.length > 0 ? stated : lasting(run, "unreachable")).filter(({ failure }) => failure.cause !== "tls");
}

/** The first requests of a client are small, so one that gets no answer in time is no slow list. */
function unanswered(run: Run): TrackedFailure[] {
  const late = lasting(run, "deadline").filter(
    ({ during }) => during === "request" || during === "discovery" || during === "setup",
  );
  // A program can do without one object for a while.
  const isStray = ({ during, fatal, target }: TrackedFailure): boolean =>
    during === "request" && !fatal && target.resource !== undefined;
  const isAlone = totalCount(late.map(({ seen }) => seen)) === 1 && !run.death && run.stalls.length === 0;
  return isAlone && late.every(isStray) && !run.shows.has("every-request") ? [] : late;
}

/** A streaming list that is refused a connection logs nothing at default verbosity. */
function fromDump(run: Run): Draft | undefined {
  const [refused] = caught(run, "reconnecting");
  if (!refused || backingOff(run) === 0 || run.failures.some(({ status }) => status === "lasting")) return undefined;
  const isEveryOne = countInDump(run, "reconnecting") === run.dumps.at(-1)?.summary.reflectors;
  if (!isEveryOne) return undefined;
  return {
    title: "API server unreachable",
    confidence: "likely",
    subject: {},
    evidence: [quotePlace(refused.place)],
    detail:
      "Every reflector waits to try its streaming list again, which it does only after a refused connection or a 429.",
    fix: REFUSED,
    confirm: howToSeeErrors(run),
  };
}

export const apiserverUnreachable: Rule = {
  code: "apiserver-unreachable",
  rank: 240,
  explains: ["stall", "lease", "slowness"],
  judge(run): Draft | undefined {
    const failures = failuresOf(run);
    if (failures.length === 0) {
      return (
        fromCounters(run, "unreachable", {
          title: "API server unreachable",
          fix: "Requests get no answer at all. Check that the API server is up, the way to it, and that the controller trusts its certificate.",
        }) ?? fromDump(run)
      );
    }
    const about = aboutConnection(failures);
    const { host } = about.subject;
    const isStated = failures.some(({ failure }) => failure.cause === "unreachable" && failure.reason !== "unstated");
    const isOneReset = totalCount(failures.map(({ seen }) => seen)) === 1 && failures[0]?.failure.reason === "reset";
    return {
      ...about,
      ...((!isStated || isOneReset) && { confidence: "likely", confirm: howToReach(host) }),
      title: host ? `API server unreachable at ${host}` : "API server unreachable",
      fix: adviceFor(
        failures,
        FIXES,
        "Packets do not get through. Allow egress to the API server in any NetworkPolicy or firewall, and check kube-proxy and the CNI on the pod's node.",
      ),
    };
  },
};
