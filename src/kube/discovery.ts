import type { V1APIGroup, V1APIResource } from "@kubernetes/client-node";
import pLimit from "p-limit";
import type { CheckOf, ServedResource } from "../model/evidence.js";
import type { Api } from "./api.js";
import { apiPath } from "./paths.js";

export interface Discovery {
  resources: ServedResource[];
  /** Groups whose resources could not be listed, as behind a dead APIService. */
  unknownGroups: string[];
  /** The singular and the short names of each. */
  aliases: Map<ServedResource, string[]>;
}

/** What one group version gives. */
interface Part {
  resources: (ServedResource & { aliases: string[] })[];
  unknownGroups: string[];
}

interface AggregatedGroup {
  metadata?: { name?: string };
  versions?: {
    version: string;
    freshness?: string;
    resources?: {
      resource: string;
      singularResource?: string;
      shortNames?: string[];
      scope?: string;
      responseKind?: { kind?: string };
    }[];
  }[];
}

/** Aggregated discovery has `items`; a server before 1.27 answers with `versions` or `groups`. */
interface Root {
  items?: AggregatedGroup[];
  versions?: string[];
  groups?: V1APIGroup[];
}

const ACCEPT = ["v2", "v2beta1"]
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat("application/json")
  .join(",");
const CONCURRENCY = 8;

export async function discover(api: Api): Promise<Discovery> {
  const roots = await Promise.all(["/api", "/apis"].map((path) => api.json<Root>(path, { accept: ACCEPT })));
  const parts = [
    ...roots.flatMap(({ items = [] }) => items.flatMap(fromAggregated)),
    ...(await pLimit(CONCURRENCY).map(roots.flatMap(groupVersionsIn), (pair) => fromGroupVersion(api, ...pair))),
  ];
  const aliases = new Map(
    parts.flatMap(({ resources }) => resources).map(({ aliases, ...served }) => [served, aliases]),
  );
  return {
    resources: [...aliases.keys()],
    aliases,
    unknownGroups: parts.flatMap(({ unknownGroups }) => unknownGroups),
  };
}

/** Throws where "none" might be wrong. */
export function servedMatches(discovery: Discovery, wanted: Omit<CheckOf<"served">, "type">): ServedResource[] {
  const matches = discovery.resources.filter((served) =>
    (["kind", "resource", "group"] as const).every((key) => (wanted[key] ?? served[key]) === served[key]),
  );
  const unknown = discovery.unknownGroups.find((group) => group === (wanted.group ?? group));
  if (matches.length === 0 && unknown !== undefined) throw new Error(`discovery of the group ${unknown} fails`);
  return matches;
}

function fromAggregated({ metadata, versions = [] }: AggregatedGroup): Part[] {
  const group = metadata?.name ?? "";
  return versions.map(({ version, freshness, resources = [] }) => ({
    resources: resources.flatMap(({ resource, singularResource = resource, shortNames = [], scope, responseKind }) =>
      responseKind?.kind
        ? {
            group,
            version,
            resource,
            kind: responseKind.kind,
            namespaced: scope === "Namespaced",
            aliases: [singularResource, ...shortNames],
          }
        : [],
    ),
    unknownGroups: freshness === "Stale" ? [group] : [],
  }));
}

function groupVersionsIn({ versions = [], groups = [] }: Root): [group: string, version: string][] {
  return [
    ...versions.map((version): [string, string] => ["", version]),
    ...groups.flatMap((group) => group.versions.map(({ version }): [string, string] => [group.name, version])),
  ];
}

async function fromGroupVersion(api: Api, group: string, version: string): Promise<Part> {
  try {
    const { resources = [] } = await api.json<{ resources?: V1APIResource[] }>(groupPath(group, version));
    const whole = resources.filter(({ name }) => !name.includes("/"));
    return {
      resources: whole.map(({ name, singularName, shortNames = [], kind, namespaced }) => ({
        group,
        version,
        resource: name,
        kind,
        namespaced,
        aliases: [singularName || name, ...shortNames],
      })),
      unknownGroups: [],
    };
  } catch {
    return { resources: [], unknownGroups: [group] };
  }
}

export function groupPath(group: string, version: string): string {
  return group === "" ? apiPath`/api/${version}` : apiPath`/apis/${group}/${version}`;
}
