import { expect, test } from "vitest";
import { diagnose } from "../support/diagnose.js";
import { dump, excerpt, informer, LISTING, RETRYING, WATCHING } from "../support/dumps.js";
import { chatter, HEALTHY_START, log } from "../support/lines.js";

const dumpIn = (text) => diagnose(text).runs[0].dump;
const WHOLE = dump(informer(), WATCHING, informer(), LISTING, informer(), RETRYING);
const COUNTS = { informers: 3, waiting: 0, watching: 1, listing: 1, retrying: 1, whole: true };

test.for(
  Object.entries({
    pprof: WHOLE,
    SIGQUIT: `SIGQUIT: quit\nPC=0x4 m=0 sigcode=0\n\n${WHOLE.replace(/^(goroutine \d+) /gm, "$1 gp=0xc000002380 m=nil ")}\nrax    0xca\n`,
    "in a log": log(HEALTHY_START, WHOLE, chatter(9)),
    "with a log line in its middle": WHOLE.replace("goroutine 6 ", `${chatter(9)}\ngoroutine 6 `),
    "with tabs turned to spaces": WHOLE.replaceAll("\t", "    "),
    "with labels": WHOLE.replaceAll("]:\n", '] {controller: "order"}:\n'),
  }),
)("a dump from %s", ([, text]) => {
  expect(dumpIn(text)).toEqual(COUNTS);
});

test.for(
  Object.entries({
    "lacks its beginning": excerpt(informer(), WATCHING),
    "ends in mid-frame": WHOLE.slice(0, WHOLE.lastIndexOf("\t")),
    "has an elision": WHOLE.replace("goroutine 3 ", "...\ngoroutine 3 "),
    "has an informer without its reflector": dump(informer(), WATCHING, informer()),
  }),
)("a dump that %s is not whole", ([, text]) => {
  expect(dumpIn(text).whole).toBe(false);
});

test("a grouped dump is whole when its count adds up, even with a goroutine that has no frames", () => {
  const grouped = (total) =>
    `goroutine profile: total ${total}\n3 @ 0x1 0x2\n#\t0x1\tmain.main+0x1\tmain.go:1\n\n1 @ 0x3\n`;
  expect([dumpIn(grouped(4)).whole, dumpIn(grouped(9)).whole]).toEqual([true, false]);
});

test("the stack of a panic or a logger is no dump", () => {
  expect(
    dumpIn(log(HEALTHY_START, "panic: boom", "", excerpt({ frames: ["main.main"], state: "running" }))),
  ).toBeUndefined();
});

test("the stacks of a goroutine's creators are not its own", () => {
  const ancestor =
    "[originating from goroutine 1]:\nk8s.io/client-go/tools/cache.(*sharedIndexInformer).Run(...)\n\tcache/a.go:5 +0x1\n";
  expect(dumpIn(WHOLE.replaceAll("\n\ngoroutine ", `\n${ancestor}\ngoroutine `))).toEqual(COUNTS);
});

test("Istio's own wait for caches is a waiter", () => {
  const waiter = { frames: ["istio.io/istio/pkg/kube.WaitForCacheSync", "main.run"] };
  expect(dumpIn(dump(informer(), WATCHING, waiter)).waiting).toBe(1);
});
