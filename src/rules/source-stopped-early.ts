import { countInDump, isAfter } from "../startup/index.js";
import { distinct } from "../util/known.js";
import { counted } from "../util/words.js";
import { howToDump } from "./support/next-steps.js";
import { shared } from "./support/phrases.js";
import { quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

/** This one release cancels the context of its sources as soon as workers start. */
const RELEASE_WITH_THE_BUG = "v0.8.0";

export const sourceStoppedEarly: Rule = {
  code: "source-stopped-early",
  rank: 315,
  explains: [],
  judge(run): Draft | undefined {
    const running = run.controllers.filter(({ state }) => state === "running");
    const channels = running.flatMap(({ name, sources }) =>
      sources.filter(({ type }) => type === "channel").map((source) => ({ name, source })),
    );
    // Controllers that share a source share its goroutine.
    const started = distinct(channels.map(({ source }) => source.description)).length;
    const dump = run.dumps.at(-1);
    const isTelling =
      run.shows.has("every-goroutine") && countInDump(run, "worker") > 0 && !isAfter(dump?.place, run.shutdown);
    const alive = countInDump(run, "channel-source");
    const hasTheBug = run.versions.controllerRuntime === RELEASE_WITH_THE_BUG;
    if (started === 0 || (isTelling ? alive >= started : !hasTheBug)) return undefined;

    const controller = shared(channels.map(({ name }) => name)) || undefined;
    const census = `Of ${counted(started, "channel source")} started, its goroutines show ${alive} still running. `;
    return {
      title: controller ? `${controller}: channel source stopped early` : "Channel source stopped early",
      confidence: "likely",
      subject: { controller, source: shared(channels.map(({ source }) => source.description)) },
      evidence: channels.map(({ source }) => quotePlace(source.place)),
      detail: `${isTelling ? census : ""}The controller runs, but events sent to that channel are never reconciled.`,
      fix: hasTheBug
        ? "Upgrade controller-runtime: 0.8.0 cancels its sources once workers start, and 0.8.1 fixes that."
        : "Start the source with the controller's own context, and keep its channel open.",
      confirm: isTelling ? "Check that the program does not close the channel on purpose." : howToDump(run),
      faultySources: alive === 0 ? channels.map(({ source }) => ({ source, state: "stopped" })) : undefined,
      hidesWithoutDump: !hasTheBug,
    };
  },
};
