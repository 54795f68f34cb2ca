import { LEASE } from "../../errors/activities.js";
import { isFatal } from "../ending.js";
import type { LogRecord } from "../formats/record.js";
import { asName, type Message, ROUTINE } from "../row.js";

function leaseOf(record: LogRecord, inMessage: string | undefined): string | undefined {
  return asName(inMessage ?? record.field("lock")) || undefined;
}

/** https://github.com/kubernetes/client-go/blob/v0.35.0/tools/leaderelection/leaderelection.go */
export const LEASE_MESSAGES: Message[] = [
  {
    keywords: ["leader lease"],
    pattern: new RegExp(`[Aa]ttempting to acquire leader lease${LEASE}`),
    samples: {
      "client-go to 0.34": "attempting to acquire leader lease shop/orders...",
      "client-go from 0.35": '"Attempting to acquire leader lease..." lock="shop/orders"',
    },
    read([, name], record) {
      const lease = leaseOf(record, name);
      return [
        { type: "lifecycle", event: "boot", marker: `lease ${lease}` },
        { type: "lease", event: "attempt", lease },
      ];
    },
  },
  {
    keywords: ["acquired lease", "renewed lease", "recovered lease"],
    pattern: new RegExp(`[Ss]uccessfully (?:acquired|renewed|recovered) lease${LEASE}`),
    samples: {
      "client-go from 0.18": "successfully acquired lease shop/orders",
      "client-go from 0.38": '"Successfully recovered lease" lock="shop/orders"',
    },
    read: ([, name], record) => ({ type: "lease", event: "acquired", lease: leaseOf(record, name) }),
  },
  {
    keywords: ["acquire lease"],
    pattern: new RegExp(`[Ff]ailed to acquire lease${LEASE}`),
    samples: { "client-go from 0.18": "failed to acquire lease shop/orders" },
    read: ([, name], record) => ({ type: "lease", event: "attempt", lease: leaseOf(record, name) }),
  },
  {
    keywords: ["is held by"],
    pattern: /(?:lock|Lease) is held by (?:(\S{1,300}) )?and has not yet expired/,
    samples: {
      "client-go to 0.34": "lock is held by orders-1 and has not yet expired",
      "client-go from 0.35": '"Lease is held by and has not yet expired" holder="orders-1"',
    },
    read: ([, holder], record) => ({
      type: "lease",
      event: "held",
      lease: leaseOf(record, undefined),
      holder: asName(holder ?? record.field("holder")),
    }),
  },
  {
    // A slower path follows the first, and releasing the lease is part of a shutdown.
    keywords: ["to update l", "to release l"],
    pattern: /Failed to (?:update (?:lock|lease) optimi|release (?:lock|lease))/,
    samples: { "client-go from 0.30": "Failed to update lock optimistically: EOF, falling back to slow path" },
    read: () => ROUTINE,
  },
  {
    keywords: ["election lost", "ost leader", "eadership lost"],
    pattern: /leader ?election lost|(lost leader|leadership lost)/i,
    samples: { "controller-runtime from 0.6": "leader election lost", "many programs": "lost leadership, exiting" },
    // The manager reports the lease that it gave up on purpose in the same words.
    read: ([, anyElection], record) =>
      record.text.includes("after stop sequence") ? [] : { type: "lease", event: anyElection ? "deposed" : "lost" },
  },
  {
    // OnStoppedLeading runs at every shutdown too, so its words count only where the program dies of them.
    keywords: ["topped leading", "eader lost", "ease lost", "ost master", "ost the lea", "ost lease"],
    pattern: /stopped leading|\b(?:leader|lease) lost|\blost (?:the )?(?:leader|lease\b)|\blost master\W{0,2}$/i,
    samples: { "many programs": 'level=fatal msg="stopped leading"' },
    read: (_, record) => (isFatal(record) ? { type: "lease", event: "lost" } : undefined),
  },
  {
    keywords: ["the leader"],
    pattern: /(?:Trying to become|Not|(Became|Continuing as)) the leader\b/,
    samples: { "operator-lib, leader for life": "Trying to become the leader." },
    read: ([, leads]) => ({ type: "lease", event: leads ? "acquired" : "attempt" }),
  },
  {
    keywords: ["Found existing lock"],
    pattern: /Found existing lock(?! with my name)/,
    samples: { "operator-lib, leader for life": '"Found existing lock" LockOwner="orders-1"' },
    read: (_, record) => ({ type: "lease", event: "held", holder: asName(record.field("LockOwner")) || undefined }),
  },
  {
    keywords: ["Skipping leader election"],
    samples: { "operator-sdk 0.x": "Skipping leader election; not running in a cluster." },
    read: () => ({ type: "lease", event: "skipped" }),
  },
];
