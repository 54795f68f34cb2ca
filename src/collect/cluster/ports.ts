import type { V1Container } from "@kubernetes/client-node";
import type { LoggedPort } from "../advisor.js";
import type { DebugPage } from "../url/pages.js";
import { commandLineOf } from "./pods.js";

/** `general` is one server for everything, as in kube-scheduler and cluster-autoscaler. */
type Purpose = "pprof" | "metrics" | "probe" | "general";

export interface Port {
  number: number;
  purpose: Purpose;
  secure: boolean;
}

/** pprof is often added to whatever server a program already has. */
const WHERE_TO_LOOK: Record<DebugPage, Purpose[]> = {
  goroutines: ["pprof", "general", "metrics", "probe"],
  metrics: ["metrics", "general"],
  health: ["probe", "general"],
};

const PURPOSE_BY_NAME: [RegExp, Purpose][] = [
  [/pprof|profil|debug/, "pprof"],
  [/metric|prom|monitor|telemetry|diagnostic/, "metrics"],
  [/health|probe|readiness|readyz|liveness/, "probe"],
  [/^(?:https?|web|(?:(?:secure|https?|listen|bind|web)[-_.])*(?:port|addr|address|endpoint))$/, "general"],
];
const PURPOSE_BY_NUMBER: Record<number, Purpose> = {
  6060: "pprof",
  8080: "general",
  8081: "general",
  8085: "general",
  8443: "metrics",
  10257: "general",
  10259: "general",
};
const USUALLY_SECURE = [8443, 10257, 10259];

const FLAG_WITH_VALUE = /(?:^| )--?([\w.-]+)[= ]["']?([^\s"'-][^\s"']*)/g;
const NAMES_A_PORT = /(?:port|addr|address|endpoint|listen|bind|pprof)$/;

/**
 * The ports that a container's arguments, environment, probes and port list name. No other port is tried: on the
 * host's network it would be another program's.
 */
export function declaredPorts(container: V1Container): Port[] {
  const flags = [...commandLineOf(container).matchAll(FLAG_WITH_VALUE)].map(([, name = "", value]) => ({
    name,
    value,
  }));
  const settings = [...flags, ...(container.env ?? [])].filter(({ name }) => NAMES_A_PORT.test(name.toLowerCase()));
  const listed = (container.ports ?? []).filter(({ protocol = "TCP" }) => protocol === "TCP");
  const probes = [container.readinessProbe, container.livenessProbe, container.startupProbe];
  return [
    ...settings.flatMap(({ name, value }) => port(ownPortIn(value ?? ""), purposeOf(name), name)),
    ...listed.flatMap(({ name = "", containerPort: number }) =>
      port(number, purposeOf(name) ?? (/webhook|grpc/.test(name) ? undefined : PURPOSE_BY_NUMBER[number]), name),
    ),
    ...probes.flatMap((probe) => {
      if (!probe?.httpGet) return [];
      const { port: named, scheme = "" } = probe.httpGet;
      return port(listed.find(({ name }) => name === named)?.containerPort ?? Number(named), "probe", scheme);
    }),
  ];
}

export function loggedPorts(logged: readonly LoggedPort[]): Port[] {
  return logged.flatMap(({ purpose, address, secure = purpose === "secure" }) => {
    const number = Number(/(?:^|:)(\d+)$/.exec(address)?.[1]);
    return isPort(number) ? [{ number, purpose: purpose === "secure" ? "general" : purpose, secure }] : [];
  });
}

/** The ports that may serve a page, likeliest first and each once. */
export function portsFor(page: DebugPage, ports: readonly Port[]): Port[] {
  const ranked = WHERE_TO_LOOK[page].flatMap((wanted) => ports.filter(({ purpose }) => purpose === wanted));
  return ranked.filter(({ number }, index) => ranked.findIndex((other) => other.number === number) === index);
}

function isPort(number: number): boolean {
  return Number.isInteger(number) && number > 0 && number < 65536;
}

function port(number: number, purpose: Purpose | undefined, hint: string): Port[] {
  const secure = /https|(?<!in)secure|tls/i.test(hint) || USUALLY_SECURE.includes(number);
  return purpose && isPort(number) ? [{ number, purpose, secure }] : [];
}

function purposeOf(name: string): Purpose | undefined {
  return PURPOSE_BY_NAME.find(([pattern]) => pattern.test(name.toLowerCase()))?.[1];
}

/** `8080`, `:8080` or a local address; one with another host's name is something that the program dials. */
function ownPortIn(address: string): number {
  return Number(/^(?:(?:localhost|0\.0\.0\.0|127\.0\.0\.1|\[::1?\]|\$\(\w+\))?:)?(\d+)$/.exec(address)?.[1]);
}
