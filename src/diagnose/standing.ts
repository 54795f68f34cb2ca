import type { Standing } from "../model/scan.js";

/** Why a scan lists the process, whatever its log says. The strongest sign comes first. */
export function foundBy(standing: Standing | undefined): string[] | undefined {
  const { program, leases, controllerReplica, watchBinding } = standing ?? {};
  const signs = [
    program && `runs ${program}`,
    leases?.[0] && `holds the lease ${leases[0].name}`,
    controllerReplica && `is a replica of the controller ${controllerReplica}`,
    watchBinding && `may watch through ${watchBinding.binding}`,
  ].filter((sign) => typeof sign === "string");
  return signs.length > 0 ? signs : undefined;
}
