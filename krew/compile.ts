import { execFileSync, execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import runtimes from "./package.json" with { type: "json" };
import { executableName, hostPlatform, type Platform } from "./platforms.js";

const KREW_DIRECTORY = fileURLToPath(new URL(".", import.meta.url));

export const BUN_VERSION = runtimes.dependencies["@oven/bun-linux-x64-baseline"];

/** Installs the runtimes and licence texts that krew/package-lock.json pins, unless they are there. */
export function installRuntimes(): void {
  if (Object.entries(runtimes.dependencies).every(([name, version]) => installedVersion(name) === version)) return;
  // Without --force, npm refuses packages for other platforms.
  execSync("npm ci --force --ignore-scripts --no-audit --loglevel=error", { cwd: KREW_DIRECTORY, stdio: "inherit" });
}

export function compile(script: string, platform: Platform, outfile: string): void {
  const flags = [
    "--compile",
    "--bytecode",
    `--target=${platform.runtime}`,
    `--compile-executable-path=${runtimePath(platform)}`,
    // The program is run in other people's directories, whose files must not configure it.
    "--no-compile-autoload-dotenv",
    "--no-compile-autoload-bunfig",
    "--no-compile-autoload-tsconfig",
    "--no-compile-autoload-package-json",
    `--outfile=${outfile}`,
  ];
  execFileSync(runtimePath(hostPlatform()), ["build", ...flags, script], { cwd: dirname(script), stdio: "pipe" });
}

function runtimePath(platform: Platform): string {
  return join(KREW_DIRECTORY, "node_modules/@oven", platform.runtime, "bin", executableName(platform, "bun"));
}

function installedVersion(name: string): string | undefined {
  const manifest = join(KREW_DIRECTORY, "node_modules", name, "package.json");
  return existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8")).version : undefined;
}
