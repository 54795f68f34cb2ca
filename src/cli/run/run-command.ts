import { BlockList, isIP } from "node:net";
import { hostOf } from "../../kube/address.js";
import { openConnection } from "../../kube/connection.js";
import type { Report } from "../../model/report.js";
import { UserError } from "../../util/errors.js";
import { counted } from "../../util/words.js";
import { type Invocation, PROGRAM } from "../command.js";
import { interruptExitCode, interruptSignal } from "../interrupt.js";
import { connectionFlags } from "../kubectl-flags.js";
import { printNotice, printReport } from "../output.js";
import { type RunFlags, recordAttempt } from "./attempt.js";
import { informersOf, readExpectation, writeExpectation } from "./expect-file.js";
import type { RUN_FLAGS } from "./flags.js";
import { shake } from "./shake.js";

const HANG_UP_EXIT_CODES = { SIGHUP: 129, SIGQUIT: 131 } as const;

export async function runCommand({ flags, operands, rest, command }: Invocation<typeof RUN_FLAGS>): Promise<void> {
  if (operands.length > 0 || !rest[0]) {
    throw new UserError(`put the command to run after "--", as in: ${PROGRAM} run -- ${operands[0] ?? "bin/manager"}`);
  }
  if (flags.locate && !flags.inspect) throw new UserError("--locate reads the memory, which --no-inspect forbids");
  refuseDelaysElsewhere(flags);
  const expectation = flags.expect === undefined ? undefined : readExpectation(flags.expect);
  const interrupt = interruptSignal();
  // Exiting, rather than dying of the signal, takes the command and its kubeconfig along.
  for (const [signal, code] of Object.entries(HANG_UP_EXIT_CODES)) process.on(signal, () => process.exit(code));

  const plan = { flags, argv: rest, expectation, interrupt };
  const ended = await (flags.shake
    ? shake((variation) => recordAttempt(plan, variation), flags["max-runs"], interrupt)
    : recordAttempt(plan));
  const report = ended.report();
  await printReport(report, flags, command);
  if (ended.followUp === "failed" || ended.followUp === "running") process.exitCode = 1;
  if (ended.followUp === "due") process.exitCode ||= 1;
  // A shake that was cut short has not passed.
  if (flags.shake) process.exitCode ||= interruptExitCode();
  if (flags["write-expect"] !== undefined) keepInformers(flags["write-expect"], report);
  const failure = ended.saveFailure();
  if (failure) throw failure;
}

function refuseDelaysElsewhere(flags: RunFlags): void {
  if (flags["allow-writes"] || (!flags.shake && flags.delay.length === 0)) return;
  const { server } = openConnection(connectionFlags(flags));
  if (isLoopback(hostOf(server))) return;
  throw new UserError(
    `${flags.shake ? "--shake" : "--delay"} lets a controller act on an empty cache, and so it may delete things. ` +
      `${server.host} is not on this machine; pass --allow-writes if that cluster may come to harm`,
  );
}

function isLoopback(host: string): boolean {
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  return isIP(host) ? loopback.check(host, isIP(host) === 6 ? "ipv6" : "ipv4") : host === "localhost";
}

function keepInformers(file: string, { verdict, runs }: Report): void {
  const informers = informersOf(runs.at(-1));
  if (verdict === "healthy" && informers.length > 0) {
    writeExpectation(file, informers);
    printNotice(`Wrote ${counted(informers.length, "informer")} to ${file}`);
    return;
  }
  const why = verdict === "healthy" ? "no informer's request was seen" : `the verdict is ${verdict}, not healthy`;
  const message = `${file} was not written, since ${why}`;
  if (!process.exitCode) throw new UserError(message);
  printNotice(message);
}
