import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { runCli } from "./cli/run-cli.js";
import { drawPicture, PICTURE } from "./render/svg.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const pages = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

test("the README shows the start of each report that it names", async () => {
  const shown = [...read("README.md").matchAll(/```text\n([^`]+)```/g)].map(([, text]) => text);
  const saved = [...read("README.md").matchAll(/kubectl-informer_doctor\.js (\S+)/g)].map(([, path]) => path);
  const reports = await Promise.all(saved.map((path) => runCli([path], { cwd: ROOT })));
  expect(reports.map(({ stdout }, index) => stdout.slice(0, shown[index].length))).toEqual(shown);
  expect(reports.map(({ code }) => code)).toEqual([0, 1]);
});

test("the README lists every page", () => {
  for (const page of pages.slice(1)) expect(read("README.md")).toContain(`(${page})`);
});

test("the picture is of today's output", async () => {
  expect(readFileSync(PICTURE, "utf8")).toBe(await drawPicture());
});

const parsed = (page) => new MarkdownIt({ html: true }).parse(read(page), {});

function linksIn(page: string): string[] {
  const tokens = parsed(page).flatMap((token) => [token, ...(token.children ?? [])]);
  return tokens.flatMap((token) =>
    token.type.startsWith("html")
      ? [...token.content.matchAll(/(?:href|src|srcset)="([^"]+)"/g)].map(([, target]) => target)
      : (token.attrGet("href") ?? token.attrGet("src") ?? []),
  );
}

/** As GitHub makes them of headings. */
function anchorsIn(page: string): string[] {
  const slugs = parsed(page)
    .filter((_, at, tokens) => tokens[at - 1]?.type === "heading_open")
    .map(({ children }) => children.map(({ content }) => content).join(""))
    .map((heading) => heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, ""))
    .map((heading) => heading.replaceAll(" ", "-"));
  return slugs.map((slug, at) => {
    const earlier = slugs.slice(0, at).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function resolves(page: string, link: string): boolean {
  const [path, anchor] = decodeURI(link).split("#");
  const target = path === "" ? page : join(dirname(page), path);
  return existsSync(join(ROOT, target)) && (anchor === undefined || anchorsIn(target).includes(anchor));
}

const codePages = readdirSync(join(ROOT, "docs/codes")).map((name) => `docs/codes/${name}`);

test.for([...pages, ...codePages, "test/fixtures/README.md"])("the links and anchors of %s resolve", (page) => {
  expect(linksIn(page).filter((link) => !URL.canParse(link) && !resolves(page, link))).toEqual([]);
});

test("a dead anchor or file does not resolve", () => {
  const links = ["install.md#with-krew", "#with-npm", "install.md#with-brew", "#krew", "gone.md"];
  expect(links.map((link) => resolves("docs/install.md", link))).toEqual([true, true, false, false, false]);
  expect(linksIn("README.md")).toContain("docs/design.md#accuracy");
});
