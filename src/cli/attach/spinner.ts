import type { Report } from "../../model/report.js";
import { safeLine } from "../../render/sanitize.js";
import { type LiveView, startLiveView } from "../live-view.js";
import { type Progress, startProgress } from "../progress.js";

/** Progress that can step aside while a credential plugin prompts on the terminal. */
export class Spinner {
  private text = "Connecting";
  private progress: Progress = startProgress(this.text);
  private stopped = false;
  private print = (line: string): void => this.progress.notice(line);

  update(text: string): void {
    this.text = text;
    this.progress.update(text);
  }

  /** Prints a line that stays. */
  notice(line: string): void {
    this.print(line);
  }

  /** Stops for good, and leaves its notices to what draws on the screen from now on. */
  giveWay(print: (line: string) => void): void {
    this.stop();
    this.print = print;
  }

  /** Returns the function that brings it back. */
  suspend(): () => void {
    this.progress.stop();
    return () => {
      if (!this.stopped) this.progress = startProgress(this.text);
    };
  }

  stop(): void {
    this.stopped = true;
    this.progress.stop();
  }
}

/** `news` is printed once, when it changes. */
type Show = (heading: string, report: Report | undefined, news: string | undefined) => void;

/** Puts the live view in place of the spinner once there is something to show. */
export async function withWatchView(spinner: Spinner, watch: (show: Show) => Promise<void>): Promise<void> {
  let view: LiveView | undefined;
  let told: string | undefined;
  try {
    await watch((heading, report, news) => {
      if (!view) {
        spinner.giveWay((text) => view?.writeAbove(`${safeLine(text)}\n`));
        view = startLiveView(`${heading} Ctrl-C ends with the report so far.`);
      }
      if (news && news !== told) spinner.notice(news);
      told = news;
      if (report) view.update(report);
    });
  } finally {
    view?.stop();
  }
}
