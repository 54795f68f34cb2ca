import type { ByteSink } from "../../model/evidence.js";
import { asUtf8 } from "../../util/text.js";
import { ClippedRows } from "./clipped-rows.js";
import { Gaps } from "./gaps.js";
import { BrokenRows } from "./join/broken-rows.js";
import { FoldedJson } from "./join/folded-json.js";
import { keywordTest } from "./keywords.js";
import { LineBlocks } from "./line-blocks.js";
import { Prefilter } from "./prefilter/prefilter.js";
import { ByProcess } from "./processes.js";
import type { FramingOptions, Hints } from "./row.js";
import { CsvExport } from "./unwrap/csv-export.js";
import { Decorations } from "./unwrap/decorations.js";
import { JsonDocuments } from "./unwrap/json-documents.js";
import { Unwrapper, Wrappers } from "./unwrap/wrappers.js";

/**
 * Turns the bytes of one input into whole records, as each process wrote them and oldest first. The stages that each
 * process has to itself follow in `processes.ts`.
 */
export function openFraming(options: FramingOptions): ByteSink {
  const gaps = new Gaps(options.origin, options.observe);
  const hasKeyword = keywordTest(options.keywords);
  const unwrapper = new Unwrapper(hasKeyword);
  const hints: Hints = { openDocuments: 0, needsEveryLine: false };

  const input = new LineBlocks();
  input
    .to(new Prefilter(options, hints))
    .to(new CsvExport(gaps, hints))
    .to(new Decorations())
    .to(new FoldedJson(hints))
    .to(new JsonDocuments("bare", gaps, hints))
    .to(new Wrappers(unwrapper))
    .to(new BrokenRows(hints))
    .to(new ClippedRows(gaps))
    .to(new ByProcess(options, { gaps, hints, hasKeyword, unwrapper }));

  return asUtf8({
    write: (chunk) => input.push(chunk),
    flush: () => input.flush(false),
    end(): void {
      input.flush(true);
      gaps.end();
    },
  });
}
