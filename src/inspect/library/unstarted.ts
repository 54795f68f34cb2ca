import type { InformerSnapshot } from "../../model/snapshot.js";
import type { Found } from "./informer.js";

/** Adds those of the addresses that can be reached to the set, and says whether the search came to its end. */
export type Trace = (wanted: ReadonlySet<number>, reached: Set<number>) => Promise<boolean>;

/** Follows the informers that have not started from one read to the next, and drops those that are garbage. */
export class UnstartedWatch {
  private firstSeen = new Map<string, number>();
  private garbage = new Set<string>();

  /** `now` is in milliseconds. */
  async review(informers: readonly Found[], now: number, trace: Trace): Promise<InformerSnapshot[]> {
    const unstarted = informers.filter(({ snapshot }) => snapshot.state === "requested");
    const keys = unstarted.map(keyOf);
    // Most start a moment later, so the search waits for a second sighting.
    const suspects = unstarted.filter((found) => this.firstSeen.has(keyOf(found)) && !this.garbage.has(keyOf(found)));
    this.firstSeen = new Map(keys.map((key) => [key, this.firstSeen.get(key) ?? now]));
    this.garbage = new Set(keys.filter((key) => this.garbage.has(key)));

    const reached = new Set<number>();
    const wanted = new Set(
      suspects.flatMap(({ address, store }) => (address ? [address, store.address] : [store.address])),
    );
    const isSettled = wanted.size > 0 && (await trace(wanted, reached));
    for (const found of isSettled ? suspects : [])
      if (!reached.has(found.store.address)) this.garbage.add(keyOf(found));

    return informers.flatMap((found) => {
      const { snapshot, address, late = false } = found;
      const store = found.store.address;
      if (snapshot.state !== "requested") return [snapshot];
      if (this.garbage.has(keyOf(found))) return [];
      const seenForMs = Math.ceil(now - (this.firstSeen.get(keyOf(found)) ?? now));
      const listerOnly = address === undefined || (isSettled && reached.has(store) && !reached.has(address));
      return [
        { ...snapshot, unstarted: { seenForMs, reachable: reached.has(store) ? "yes" : "unknown", late, listerOnly } },
      ];
    });
  }
}

/** The store outlives the informer. The rest tells it from another that is later given the same address. */
function keyOf({ store, address }: Found): string {
  return `${store.address} ${address}`;
}
