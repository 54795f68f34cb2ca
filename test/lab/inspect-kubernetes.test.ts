import { expect, onTestFinished, test } from "vitest";
import { Inspector } from "../../src/inspect/inspector.js";
import { targetOf } from "../../src/parse/snapshots/informers.js";
import { openLab } from "./harness/index.js";
import { snapshotWhen, stacksOfPprof, stacksOfSnapshot, startComponent } from "./inspect-support.js";

const lab = await openLab();
const SERVES_PPROF = /net\/http\.\(\*conn(?:Reader)?\)|runtime\/pprof/;
const comparable = (stacks) => stacks.filter((stack) => !SERVES_PPROF.test(stack)).sort();
const unique = (names) => [...new Set(names)].sort();

test.for([
  ["kube-scheduler", 15],
  ["kube-controller-manager", 50],
] as const)(
  "%s: stacks equal its pprof, and informers equal its watches",
  { timeout: 180_000 },
  async ([name, fewest]) => {
    const { running, pid, user, pprof } = await startComponent(lab, name);
    onTestFinished(() => void running.stop(0));

    // Other tests add and remove CRDs, which the garbage collector follows.
    const isLasting = (resource) => !resource.endsWith(".test");
    const onWire = () =>
      unique(
        lab
          .audit(user)
          .filter(({ verb }) => verb === "watch")
          .map(({ objectRef }) => `${objectRef.resource}.${objectRef.apiGroup ?? ""}`)
          .filter(isLasting),
      );
    const inMemory = (informers) =>
      informers
        .map(({ state, watched }) => ({ state, target: targetOf(watched) }))
        .map((informer) => ({ ...informer, name: `${informer.target.resource}.${informer.target.group}` }))
        .filter((informer) => isLasting(informer.name));
    const settled = await snapshotWhen(pid, ({ informers }) => {
      const lasting = inMemory(informers);
      return (
        lasting.length >= fewest &&
        lasting.every(({ state }) => state === "synced") &&
        unique(lasting.map(({ name }) => name)).length === onWire().length
      );
    });
    expect(unique(inMemory(settled.informers).map(({ name }) => name))).toEqual(onWire());
    expect(onWire().length).toBeGreaterThanOrEqual(fewest);
    expect(settled.incomplete).toEqual([]);
    await snapshotWhen(pid, ({ informers, watches, queues }) => {
      const untied = informers.filter(({ watch, watched }) => watch === undefined && !watched.group?.endsWith(".test"));
      expect(untied).toEqual([]);
      for (const { watched, watch, metadataOnly } of informers) {
        const { goType, goPackage } = watched;
        if (!metadataOnly) expect(targetOf({ goType, goPackage }).resource).toBe(watches[watch].resource);
      }
      expect(unique(watches.map(({ resource, group }) => `${resource}.${group}`).filter(isLasting))).toEqual(onWire());
      if (name === "kube-scheduler")
        return watches.some(({ scope }) => scope.fieldSelector.includes("status.phase!=Failed"));
      return queues.some((queue) => queue.name === "deployment" && queue.idleWorkers + queue.inProcess.length === 5);
    });

    // The two are read a moment apart, so a goroutine may have moved in between.
    const inspector = new Inspector(pid);
    onTestFinished(() => inspector.close());
    await expect
      .poll(
        async () => {
          const [ours, theirs] = [
            comparable(stacksOfSnapshot(await inspector.read())),
            comparable(stacksOfPprof(await pprof())),
          ];
          expect(theirs.length).toBeGreaterThan(fewest * 5);
          return ours.length === theirs.length && ours.every((stack, index) => stack === theirs[index])
            ? "equal"
            : [ours.filter((stack) => !theirs.includes(stack)), theirs.filter((stack) => !ours.includes(stack))];
        },
        { timeout: 60_000, interval: 200 },
      )
      .toBe("equal");
  },
);
