import { expect, test } from "vitest";
import { directEndpoint } from "../../src/collect/url/direct.js";
import { PageCollector } from "../../src/collect/url/page-collector.js";
import { serve, spySink } from "./support.js";

test.for([
  ["with comments", "# TYPE workqueue_depth gauge\n"],
  ["without", ""],
])("a long metrics page %s is handed on whole, each sample after its time", async ([, opening]) => {
  const page = `${opening}${'workqueue_depth{name="a"} 0\n'.repeat(100_000)}rest_client_requests_total{code="403"} 1\n`;
  const { url, port } = await serve((_request, response) => response.end(page));
  const endpoint = directEndpoint(url, {}, 20_000, new AbortController().signal);
  const { sink, calls, textOf } = spySink();
  const collector = new PageCollector({ pages: ["metrics"], endpoints: () => [endpoint] });
  await collector.search({ hasGoroutines: false });
  collector.deliver(sink, {});
  await collector.sampleAgain();
  collector.deliver(sink, {});
  const sources = ["", " #2"].map((suffix) => `127.0.0.1:${port}/metrics${suffix}`);
  expect(sources.map((source) => textOf(source) === page)).toEqual([true, true]);
  expect(calls.filter(([call]) => call === "observe" || call === "open")).toEqual(
    sources.flatMap((source) => [
      ["observe", { source }, { type: "now", time: expect.any(Number) }],
      ["open", { source }],
    ]),
  );
});
