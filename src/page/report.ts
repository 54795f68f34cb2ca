/** Shows what `-o html` writes, and adds what needs a script: buttons, the input's lines and the codes' pages. */

import { Background } from "./background.js";
import { announce, button, EMBEDDED, element } from "./dom.js";
import type { NumberedLine, Outputs, Picked } from "./messages.js";

const FEEDBACK_MS = 1500;

export interface ReportContext {
  inputs: Picked[];
  openProcess(id: string): void;
}

export function reportView(outputs: Outputs, { inputs, openProcess }: ReportContext): HTMLElement {
  const view = element("div", { className: "report" });
  view.append(...(new DOMParser().parseFromString(outputs.html, "text/html").querySelector("main")?.childNodes ?? []));
  const each = (selector: string): HTMLElement[] => [...view.querySelectorAll<HTMLElement>(selector)];
  for (const more of each("[data-code]")) more.replaceChildren(codePage(more.dataset.code ?? ""));
  for (const figure of each('figure:not([data-line="0"])')) linkToInput(figure, inputs);
  for (const cell of each("[data-process]")) {
    cell.replaceChildren(button(cell.textContent ?? "", () => openProcess(cell.dataset.process ?? ""), "link"));
    // The row's command does the same as its button.
    cell.parentElement?.querySelector(".command")?.remove();
  }
  for (const start of each("[data-start]")) {
    start.prepend(
      element(
        "p",
        {},
        button("Open its report", () => openProcess(start.dataset.start ?? ""), "link"),
      ),
    );
  }
  addCopyButtons(view);
  view.querySelector("header")?.append(element("div", { className: "tools" }, ...actionsFor(outputs)));
  return view;
}

function actionsFor({ markdown, json, html, rbac }: Outputs): HTMLElement[] {
  const download = (label: string, name: string, text: string): HTMLElement =>
    button(label, () => {
      const href = URL.createObjectURL(new Blob([text]));
      element("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
  return [
    copyButton("Copy as Markdown", markdown),
    download("Download JSON", "informer-doctor.json", json),
    download("Download HTML", "informer-doctor.html", html),
    ...(rbac === undefined ? [] : [download("Download RBAC fix", "fix.yaml", rbac)]),
  ];
}

export function addCopyButtons(root: HTMLElement): void {
  for (const command of root.querySelectorAll(".command"))
    command.append(copyButton("Copy", command.textContent ?? ""));
}

function copyButton(label: string, text: string): HTMLButtonElement {
  const made = button(label, () => {
    // The Clipboard API is missing on a host without HTTPS.
    const write = (event: ClipboardEvent): void => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", write, { once: true });
    const copying =
      navigator.clipboard?.writeText(text) ?? (document.execCommand("copy") ? Promise.resolve() : Promise.reject());
    document.removeEventListener("copy", write);
    copying.then(
      () => tell("Copied"),
      () => tell("Copying was refused"),
    );
  });
  function tell(outcome: string): void {
    made.textContent = outcome;
    announce(outcome);
    setTimeout(() => made.replaceChildren(label), FEEDBACK_MS);
  }
  return made;
}

function codePage(code: string): HTMLElement {
  const text = element("div", { innerHTML: EMBEDDED.codePages[code] ?? "" });
  return element("details", { className: "explain" }, element("summary", {}, `More about ${code}`), text);
}

function linkToInput(figure: HTMLElement, inputs: Picked[]): void {
  const [source = "", line] = [figure.dataset.source, Number(figure.dataset.line)];
  const [caption, quote] = [figure.querySelector("figcaption"), figure.querySelector("pre")];
  if (!caption || !quote) return;
  const lines = element("div", { className: "lines" });
  let reader: Background | undefined;
  const toggle = button(caption.textContent ?? "", () => setOpen(toggle.ariaExpanded !== "true"), "link");
  Object.assign(toggle, { ariaExpanded: "false", title: "Show this line in the input" });
  caption.replaceChildren(toggle);

  async function setOpen(isOpen: boolean): Promise<void> {
    toggle.ariaExpanded = String(isOpen);
    reader?.stop();
    if (!isOpen) return lines.remove();
    lines.replaceChildren(element("p", {}, "Finding the line…"));
    figure.append(lines);
    reader = new Background();
    const found = await reader.run("linesAround", inputs, source, line).then(
      (near) => near.map((it) => lineView(it, it.number === line)),
      (error: Error) => [element("p", {}, error.message)],
    );
    reader.stop();
    lines.replaceChildren(...(found.length > 0 ? found : [element("p", {}, "The input does not hold this line.")]));
  }
}

function lineView({ number, text }: NumberedLine, isQuoted: boolean): HTMLElement {
  const properties = isQuoted ? { ariaCurrent: "true" } : {};
  return element("div", properties, element("span", {}, String(number)), element("samp", {}, text));
}
