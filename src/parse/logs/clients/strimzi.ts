import type { Client } from "../row.js";
import { FABRIC8_LIBRARY } from "./fabric8.js";
import { reconciled, reconcileFailed } from "./failures.js";

/** `Reconciliation #7(watch) Kafka(shop/orders): ` */
const TAG = String.raw`Reconciliation #\d{1,12}\((\w{1,20})\) \w{1,100}\([^)]{1,320}\): `;

// https://github.com/strimzi/strimzi-kafka-operator/blob/0.35.0/cluster-operator/src/main/java/io/strimzi/operator/cluster/Main.java
export const STRIMZI: Client = {
  library: FABRIC8_LIBRARY,
  mark: /\bio\.strimzi\.operator\./,
  messages: [
    {
      keywords: ["ClusterOperator "],
      pattern: /ClusterOperator \d\S{0,40} is starting/,
      samples: { "0.29 and later": "ClusterOperator 0.45.0 is starting" },
      read: () => ({ type: "lifecycle", event: "boot", marker: "Strimzi" }),
    },
    {
      // Many programs say the same of other elections, so the class that logs it must show.
      keywords: ["to become a leader", "The new leader is", "Started being a leader"],
      pattern:
        /\b(?:Main|LeaderElectionManager):\d{1,5} - (?:Waiting to become a leader|The new leader is (?!null\b)([^\s"]{1,300})|(Started) being a leader)/,
      samples: {
        "0.35 and later, trying": "Main:250 - Waiting to become a leader",
        "0.35 and later, of any holder": "LeaderElectionManager:119 - The new leader is orders-2",
        "0.35 and later, won": "LeaderElectionManager:101 - Started being a leader",
      },
      read: ([, holder, won]) => ({ type: "lease", event: won ? "acquired" : holder ? "held" : "attempt", holder }),
    },
    {
      keywords: ["leader => exiting"],
      samples: { "0.35 and later": "Stopped being a leader => exiting" },
      read: () => ({ type: "lease", event: "lost" }),
    },
    {
      // Its timer reconciles on while the informers are stuck, and then fails for want of pods. Neither shows health.
      keywords: ["): reconciled", "createOrUpdate failed", "reconciliation failed"],
      pattern: new RegExp(`${TAG}(?:(reconciled)|createOrUpdate failed|.{1,500} reconciliation failed)`),
      samples: {
        "0.29 and later": "Reconciliation #7(watch) Kafka(shop/orders): reconciled",
        "0.12 and later, failing": "Reconciliation #7(timer) Kafka(shop/orders): createOrUpdate failed",
      },
      read([, trigger, succeeded], record) {
        if (succeeded) return trigger === "watch" ? reconciled() : [];
        return reconcileFailed(record).filter(({ type }) => type === "reconcile-error");
      },
    },
  ],
};
