import type { Target } from "../../model/facts.js";
import type { Subject } from "../../model/report.js";
import { findBuiltIn, isBuiltInGroup, isNamed, kindOf, type Run } from "../../startup/index.js";
import { distinct } from "../../util/known.js";
import { duration, joined, listed } from "../../util/words.js";

/** A custom resource has its group, as does a custom Kind with a built-in one's name. */
export function kindsOf(targets: Target[]): string[] {
  const nameOf = (target: Target): string => {
    const { kind, group = "" } = target;
    const needsGroup = !isBuiltInGroup(group) && (kind === undefined || findBuiltIn(kind) !== undefined);
    return joined([kindOf(target), needsGroup && group], ".");
  };
  return distinct(targets.filter(isNamed).map(nameOf));
}

/** Puts the names before a title that also stands without them. */
export function titled(names: string[], title: string): string {
  if (names.length === 0) return title.charAt(0).toUpperCase() + title.slice(1);
  return `${listed(names)}${names.length > 1 ? ":" : ""} ${title}`;
}

/** The value that all have, if they agree. */
export function shared<T>(values: (T | undefined)[]): T | undefined {
  const known = distinct(values);
  return known.length === 1 ? known[0] : undefined;
}

export function subjectOf(targets: Target[]): Subject {
  const kinds = distinct(targets.filter(isNamed).map(kindOf));
  const common = (key: "group" | "version" | "resource" | "namespace"): string | undefined =>
    targets.every((target) => target[key] !== undefined) ? shared(targets.map((target) => target[key])) : undefined;
  return {
    kinds: kinds.length > 0 ? kinds : undefined,
    group: common("group"),
    version: common("version"),
    resource: common("resource"),
    namespace: common("namespace"),
  };
}

/** `deployments.apps` */
export function qualified({ resource, group }: Pick<Target, "resource" | "group">): string | undefined {
  return resource && (group ? `${resource}.${group}` : resource);
}

export function groupVersion({ group, version }: Target): string {
  return [group, version].filter(Boolean).join("/");
}

export function inSeconds(seconds: number): string {
  return duration(seconds * 1000);
}

/** Text from a log goes into a command to copy only if it is a plain word. */
export function argument(text: string | undefined, placeholder: string): string {
  return text !== undefined && /^\w[\w@:./-]{0,300}$/.test(text) ? text : placeholder;
}

export function podArguments({ identity }: Run): string {
  return `${argument(identity.pod, "POD")} -n ${argument(identity.namespace, "NAMESPACE")}`;
}

/** As kubectl takes it. Without its version, the server would choose one that may well work. */
export function resourceArgument({ resource, kind, version, group }: Target = {}): string {
  const name = resource ?? kind;
  return argument(name && joined([name, group && version, group], "."), "RESOURCE");
}

/** `fetch.go:88`. The quote or the JSON has the whole path. */
export function fileAndLine(location: string): string {
  return location.slice(location.lastIndexOf("/") + 1);
}

/** `fetchSources (fetch.go:88)` */
export function codeAt({ function: name, location }: { function?: string; location?: string }): string {
  return joined([name && bareFunction(name), location && `(${fileAndLine(location)})`], " ");
}

/** Without its package, its receiver and the numbers of its closures. */
export function bareFunction(name: string): string {
  return name.split(".").findLast((part) => !/^(?:func|gowrap)?\d+$/.test(part)) ?? name;
}
