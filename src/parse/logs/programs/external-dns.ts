import { readTypes, TYPE } from "../../errors/target.js";
import type { Program } from "../row.js";

const WAIT = { type: "wait", name: "sources", endIsLogged: false } as const;

// From 0.13.6 it discards client-go's errors, so its time-out is all that a log shows of a refused list.
// https://github.com/kubernetes-sigs/external-dns/blob/v0.22.0/controller/execute.go
export const EXTERNAL_DNS: Program = {
  traits: { name: "external-dns", verbosity: false, pprof: false, alwaysWatches: true },
  image: /(?:^|\/)external-dns$/,
  marks: ["config: {APIServerURL:", "sigs.k8s.io/external-dns/source"],
  messages: [
    {
      keywords: ["failed to sync "],
      pattern: new RegExp(String.raw`failed to sync (${TYPE})(?: (?:after|with timeout) \w{1,20})?: context deadline`),
      samples: {
        "0.13 to 0.17": 'level=fatal msg="failed to sync *v1.Ingress: context deadline exceeded"',
        "0.13 to 0.17, of a CRD":
          'level=fatal msg="failed to sync a.example/v1, Resource=routes: context deadline exceeded"',
        "0.22": 'level=fatal msg="failed to sync *v1.Ingress after 1m0s: context deadline exceeded"',
      },
      read: ([, type = ""]) => ({ ...WAIT, event: "failed", pending: readTypes(type) }),
    },
    {
      keywords: ["All records are already up to date"],
      samples: { "0.13 and later": 'level=info msg="All records are already up to date"' },
      read: () => ({ ...WAIT, event: "ended" }),
    },
  ],
};
