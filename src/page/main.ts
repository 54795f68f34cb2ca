/** The page's inputs and state. Every change of the inputs starts a diagnosis. */

import { byteSize, counted, joined, shellQuote } from "../util/words.js";
import { Background } from "./background.js";
import { announce, button, byId, EMBEDDED, element } from "./dom.js";
import type { Outputs, Picked } from "./messages.js";
import { fromDialog, fromDrop, fromExample, sizeOf } from "./picking.js";
import { addCopyButtons, reportView } from "./report.js";

const PASTE = "paste";
const TYPING_PAUSE_MS = 400;
/** A text area with more than this freezes the tab, so such a paste is kept as a file. */
const LONGEST_TEXT = 300_000;

const text = byId<HTMLTextAreaElement>("text");
const meter = byId<HTMLProgressElement>("meter");

let files: Picked[] = [];
/** It is shown in place of the user's own inputs, which stay as they are. */
let example: Picked[] | undefined;
let longPastes = 0;
let background = new Background();
let typing: ReturnType<typeof setTimeout> | undefined;

function currentInputs(): Picked[] {
  return example ?? [...(text.value === "" ? [] : [{ name: PASTE, blob: new Blob([text.value]) }]), ...files];
}

/** The plugin reads a paste from stdin. */
function commandFor(inputs: readonly Picked[]): string {
  const operands = inputs.map(({ name }) => (name === PASTE ? "-" : shellQuote(name)));
  return `kubectl informer-doctor ${operands.join(" ") === "-" ? "analyze" : operands.join(" ")}`;
}

function setState(state: "idle" | "reading" | "stopped" | "failed" | "done"): void {
  document.body.dataset.state = state;
}

function stopReading(): void {
  clearTimeout(typing);
  if (!background.isBusy) return;
  background.stop();
  background = new Background();
}

async function diagnose({ reveals }: { reveals: boolean }): Promise<void> {
  stopReading();
  const inputs = currentInputs();
  listFiles();
  byId("clear").hidden = inputs.length === 0 || example !== undefined;
  if (inputs.length === 0) return setState("idle");
  const total = inputs.reduce((sum, input) => sum + sizeOf(input), 0);
  background.onProgress = (bytes): void => {
    meter.value = bytes / (total || 1);
    byId("read").textContent = `Reading: ${byteSize(Math.min(bytes, total))} of ${byteSize(total)}`;
  };
  background.onProgress(0);
  setState("reading");
  try {
    show(await background.run("diagnose", inputs, commandFor(inputs)), inputs);
  } catch (error) {
    fail(error);
  }
  if (reveals) byId("input").scrollIntoView({ behavior: "instant" });
}

function fail(error: unknown): void {
  setState("failed");
  byId("error").textContent = `Error: ${error instanceof Error ? error.message : error}`;
}

/** `goBack` is given where the report is on one process of several. */
function show(outputs: Outputs, inputs: Picked[], goBack?: () => void): void {
  const view = reportView(outputs, { inputs, openProcess });
  const back = goBack ? [button("← All processes", goBack, "back")] : [];
  const present = (): void => {
    byId("report").replaceChildren(...back, view);
    setState("done");
    const titles = [...view.querySelectorAll("h1, .finding h2")].map(({ lastChild }) => lastChild?.textContent?.trim());
    announce(joined(titles.slice(0, 2), ": "));
  };
  present();

  function openProcess(id: string): void {
    if (background.isBusy) return;
    const opener = document.activeElement as HTMLElement | null;
    background.run("narrow", id).then((narrowed) => {
      show(narrowed, inputs, () => {
        present();
        opener?.focus();
      });
      byId("report").querySelector("button")?.focus();
    }, fail);
  }
}

function listFiles(): void {
  const chips = (example ?? files).map((picked) => {
    const about = joined([
      example && "example",
      "files" in picked && counted(picked.files.length, "file"),
      byteSize(sizeOf(picked)),
    ]);
    const remove = button("×", () => {
      if (!example) files = files.filter((other) => other !== picked);
      useOwnInputs();
      text.focus();
    });
    remove.ariaLabel = `Remove ${picked.name}`;
    return element("li", {}, element("b", {}, picked.name), element("small", {}, about), remove);
  });
  byId("files").replaceChildren(...chips);
}

function useOwnInputs(reveals = false): void {
  example = undefined;
  void diagnose({ reveals });
}

/** A file replaces an earlier one of its name, since quotes could not tell the two apart. */
function addFiles(added: Picked[]): void {
  if (added.length === 0) return;
  files = [...files.filter(({ name }) => !added.some((it) => it.name === name)), ...added];
  useOwnInputs(true);
}

/** A paste anywhere on the page counts. */
function onPaste(event: ClipboardEvent): void {
  const pasted = event.clipboardData?.getData("text/plain") ?? "";
  const added = fromDialog(event.clipboardData?.files ?? []);
  if (pasted.length > LONGEST_TEXT) added.push({ name: `${PASTE}-${++longPastes}`, blob: new Blob([pasted]) });
  if (added.length > 0) event.preventDefault();
  else text.focus({ preventScroll: true });
  addFiles(added);
}

function acceptDrops(): void {
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") === true;
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget ?? document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer || !hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    fromDrop(event.dataTransfer).then(addFiles, fail);
  });
}

for (const kind of ["files", "folder"]) {
  const dialog = byId<HTMLInputElement>(`${kind}-dialog`);
  byId(`choose-${kind}`).onclick = () => dialog.click();
  dialog.onchange = (): void => {
    addFiles(fromDialog(dialog.files ?? []));
    dialog.value = "";
  };
}
for (const one of EMBEDDED.examples) {
  byId("examples").append(
    button(one.title, () => {
      example = fromExample(one);
      void diagnose({ reveals: true });
    }),
  );
}
text.addEventListener("input", (event) => {
  clearTimeout(typing);
  const isPaste = (event as InputEvent).inputType?.startsWith("insertFrom");
  if (isPaste) useOwnInputs(true);
  else typing = setTimeout(useOwnInputs, TYPING_PAUSE_MS);
});
byId("clear").onclick = (): void => {
  [text.value, files] = ["", []];
  useOwnInputs();
  text.focus();
};
byId("cancel").onclick = (): void => {
  stopReading();
  setState("stopped");
  byId("again").focus();
};
byId("again").onclick = () => diagnose({ reveals: true });
document.addEventListener("paste", onPaste);
acceptDrops();
addCopyButtons(document.body);
