import type { RefusedRequest, Right, RoleSubject } from "../../model/report.js";

/** One right that one subject lacks. */
export interface Need extends Right {
  user: string;
  subject: RoleSubject;
}

/** What the refusals call for, without repeats and without what a wider grant to the same user already allows. */
export function needsOf(refusals: readonly RefusedRequest[]): Need[] {
  const needs = refusals.flatMap(
    ({ user = "", grant }) => grant?.rights.map((right) => ({ ...right, user, subject: grant.subject })) ?? [],
  );
  const keyOf = (need: Need): string =>
    JSON.stringify([need.user, need.namespace, need.group, need.resource, need.name, need.verb]);
  const distinct = new Map(needs.map((need) => [keyOf(need), need]));
  const isCovered = (key: string, need: Need): boolean =>
    [{ name: "" }, { namespace: "" }, { name: "", namespace: "" }]
      .map((wider) => keyOf({ ...need, ...wider }))
      .some((wider) => wider !== key && distinct.has(wider));
  return [...distinct]
    .filter(([key, need]) => !isCovered(key, need))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, need]) => need);
}
