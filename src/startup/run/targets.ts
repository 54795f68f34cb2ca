import { findBuiltIn, stem } from "../../kube/kinds.js";
import type { Target } from "../../model/facts.js";
import { mergeKnown } from "../../util/known.js";

/** Fills in what a built-in resource implies. A bare Go type has no group, and may be a custom Kind of the same name. */
export function completeTarget(target: Target): Target {
  const name = target.resource ?? target.kind;
  if (name === undefined) return target;
  if (target.group === undefined && target.resource === undefined) return target;
  return mergeKnown<Target>(findBuiltIn(name, target.group), target);
}

/** The word that people know it by. */
export function kindOf(target: Target): string {
  const groupVersion = target.group ? [target.group, target.version].filter(Boolean).join("/") : undefined;
  return target.kind ?? target.resource ?? target.goType?.replace(/^.*\./, "") ?? groupVersion ?? "unknown";
}

export function isNamed(target: Target): boolean {
  return target.kind !== undefined || target.resource !== undefined;
}

export function stemsOf({ kind, resource, goType }: Target): string[] {
  const names = [kind, resource].flatMap((name) => (name === undefined ? [] : stem(name)));
  return names.length > 0 ? [...new Set(names)] : goType === undefined ? [] : [goType];
}

const QUALIFIERS = ["group", "version", "namespace", "labelSelector", "fieldSelector"] as const;

/** Whether both can be the same informer: they share a name, and agree on all that both know. */
export function canBeSame(a: Target, b: Target): boolean {
  if (QUALIFIERS.some((key) => a[key] !== undefined && b[key] !== undefined && a[key] !== b[key])) return false;
  const stems = stemsOf(a);
  return stemsOf(b).some((name) => stems.includes(name));
}

export function isSameKind(a: Target, b: Target): boolean {
  const bare = ({ goType, kind, resource, group }: Target): Target => ({ goType, kind, resource, group });
  return canBeSame(bare(a), bare(b));
}

export function isMetadataOnly({ goType, metadataOnly }: Target): boolean {
  return metadataOnly === true || goType?.endsWith(".PartialObjectMetadata") === true;
}

export function targetKey(target: Target | undefined): string {
  if (!target) return "";
  const { goType, kind, group, version, resource, namespace, labelSelector, fieldSelector, metadataOnly } = target;
  return JSON.stringify([
    goType,
    kind,
    group,
    version,
    resource,
    namespace,
    labelSelector,
    fieldSelector,
    metadataOnly,
  ]);
}
