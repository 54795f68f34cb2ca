import { expect, test } from "vitest";
import { maskSecrets } from "../../src/util/mask.js";
import { cases } from "../support/cases.js";
import { diagnose } from "../support/diagnose.js";

/** The masker still waits for more of its entries when the log goes on. */
const OPEN_SECRET = "kind: Secret\ndata:\n  conn: T3BlblNlc2FtZQ==\n";

const outcomeOf = (texts) => {
  const { verdict, findings } = diagnose(...texts.map((text) => Buffer.from(text, "latin1")));
  return [verdict, ...findings.map(({ code, title, confidence }) => `${code} ${title} ${confidence}`)];
};

test("masking changes no fixture's diagnosis, even right after a Secret", () => {
  for (const { dir, texts } of cases) {
    const plain = texts().map((bytes) => bytes.toString("latin1"));
    const masked = plain.map((text) =>
      maskSecrets(OPEN_SECRET + text)
        .split("\n")
        .slice(3)
        .join("\n"),
    );
    if (masked.join() !== plain.join()) expect(outcomeOf(masked), dir).toEqual(outcomeOf(plain));
  }
});
