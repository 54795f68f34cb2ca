import { joined } from "../util/words.js";
import type { Draft, Rule } from "./support/rule.js";
import { aboutSetup } from "./support/setup.js";

export const clientConfigMissing: Rule = {
  code: "client-config-missing",
  rank: 100,
  explains: ["stall", "lease"],
  judge: (run): Draft | undefined =>
    aboutSetup(run, {
      "no-token": {
        title: () => "Service account token not mounted",
        fix: "Set automountServiceAccountToken: true in the pod's spec, which overrides its account's setting. If the token is there but unreadable, set the pod's fsGroup.",
      },
      "bad-kubeconfig": {
        title: (file) => joined(["Kubeconfig", file, "cannot be used"], " "),
        fix: "Fix what the error names, or point the program at another kubeconfig.",
      },
      "no-config": {
        title: () => "No kubeconfig and no in-cluster configuration",
        fix: "Outside a cluster, give it a kubeconfig, most often through KUBECONFIG; a program that asks only for the in-cluster configuration must run in a pod. In a pod, mount the service account token.",
      },
    }),
};
