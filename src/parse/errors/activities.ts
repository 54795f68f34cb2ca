/** What a program was doing when it met an error. The cause is read the same way for each. */

import { TYPE } from "./target.js";

export type Activity = "list" | "watch" | "setup" | "lease" | "renewal" | "discovery" | "reconcile";

/** Words that show the error after them to be of this activity, whatever its cause. */
export interface ActivityRow {
  activity: Activity;
  keywords: string[];
  /** Its first capture is the subject: a type, or a lease. */
  pattern: RegExp;
  /** By the versions that print them. A test runs them all. */
  samples: Record<string, string>;
}

/** After a message of the elector: ` shop/orders`. */
export const LEASE = String.raw`(?: {1,2}([\w.-]{0,253}\/[\w.:-]{0,252}\w))?`;

/** The first row that matches names the activity. */
export const ACTIVITIES: ActivityRow[] = [
  {
    activity: "setup",
    keywords: ["if kind is a CRD", "registered to the Scheme", "get informer from cache"],
    pattern: /if kind is a CRD|registered to the Scheme|get informer from cache/,
    samples: {
      "controller-runtime from 0.6":
        '"if kind is a CRD, it should be installed before calling Start" kind="Invoice.a.b"',
      "controller-runtime from 0.12": '"failed to get informer from cache" error="no matches for kind"',
    },
  },
  // https://github.com/kubernetes/client-go/blob/v0.35.0/tools/cache/reflector.go
  {
    activity: "list",
    keywords: ["ailed to list", " - backing off", "Objects listed"],
    pattern: new RegExp(
      `[Ff]ailed to list (${TYPE}|<unspecified>)(?=:|$)|watch-list failed - backing off|"Objects listed" error:(?!<nil>)`,
    ),
    samples: {
      "client-go to 0.32": "reflector.go:229: Failed to watch *v1.Pod: failed to list *v1.Pod: Unauthorized",
      "client-go from 0.33": '"Failed to watch" err="failed to list *v1.Pod: Unauthorized" type="*v1.Pod"',
      "client-go from 0.33, streaming": '"watch-list failed - backing off" type="*v1.Pod" err="connection refused"',
      "client-go's trace": 'Trace[1]: ---"Objects listed" error:Unauthorized 30001ms (10:00:30.000)',
    },
  },
  {
    activity: "watch",
    keywords: ["Failed to watch", " - backing off"],
    pattern: new RegExp(
      `(?:Failed to watch|watch of) (${TYPE}|<unspecified>)(?:(?=:)| returned)|[Ww]atch (?:failed - backing off|returned(?= 429))|Failed to watch(?=.{0,8000}reflector)|(?<=reflector.{0,400})Failed to watch`,
    ),
    samples: {
      "client-go to 0.32": "reflector.go:229: Failed to watch *v1.Pod: unknown (get pods)",
      "client-go 0.22 to 0.32": "reflector.go:229: watch of *v1.Pod returned 429 - backing off",
      "client-go from 0.33": '"Failed to watch" err="Unauthorized" reflector="factory.go:160" type="*v1.Pod"',
    },
  },
  // https://github.com/kubernetes/client-go/blob/v0.35.0/tools/leaderelection/leaderelection.go
  {
    activity: "renewal",
    keywords: ["renew lease"],
    pattern: new RegExp(`[Ff]ailed to renew lease${LEASE}`),
    samples: { "client-go from 0.18": "failed to renew lease shop/orders: timed out waiting for the condition" },
  },
  {
    activity: "lease",
    keywords: ["rror retrieving", "rror initially", "to update l"],
    pattern: new RegExp(
      `(?:[Ee]rror (?:retrieving (?:resource|lease) lock|initially creating (?:leader election record|lease lock))|Failed to update (?:lock|lease)(?=[:"]))${LEASE}|[Ee]rror (?:retrieving (?:resource|lease)|initially creating)[a-z ]{0,22}$`,
    ),
    samples: {
      "client-go to 0.34": "error retrieving resource lock shop/orders: Unauthorized",
      "client-go to 0.34, clipped": "error retrieving resource l",
      "client-go from 0.35": '"Error initially creating lease lock" err="Unauthorized" lock="shop/orders"',
    },
  },
  {
    // Plain controllers copy their loop from an example. An item's key tells it from a cache or a node that fails to sync.
    activity: "reconcile",
    keywords: [
      "rror syncing",
      "out of the queue",
      "Reconcile error",
      "re-queuing item",
      "ailed to sync ",
      "ailed to reconcile ",
    ],
    pattern:
      /[Ee]rror syncing(?:; requeuing| ['"]| [a-zA-Z]{1,40} "?[\w.-]{1,63}\/)|Dropping .{1,400}? out of the queue|Reconcile error|re-queuing item due to error|controller failed to sync "|(?<=^E.{0,200}|(?:error|ERROR).{0,200})[Ff]ailed to (?:sync|reconcile) (?:[a-zA-Z]{1,40} )?['"]?[a-z0-9-]{1,63}\/[a-z0-9.-]{1,253}['"]?: /,
    samples: {
      "sample-controller to 1.30": "error syncing 'shop/orders': no price, requeuing",
      "sample-controller from 1.31":
        '"Error syncing; requeuing for later retry" err="no price" logger="UnhandledError"',
      "client-go's workqueue example": 'Dropping pod "shop/orders" out of the queue: no price',
      "cert-manager": '"re-queuing item due to error processing" err="no price"',
      "many programs": 'level=error msg="Failed to sync order shop/first: no price"',
    },
  },
  {
    activity: "discovery",
    keywords: ["get resource list", "complete list of", "discover some groups"],
    pattern:
      /ouldn't get resource list|unable to retrieve the complete list of server APIs|ailed to discover some groups/,
    samples: {
      "client-go from 0.18": "couldn't get resource list for metrics.k8s.io/v1beta1: Service Unavailable",
      "client-go from 0.27":
        "unable to retrieve the complete list of server APIs: stale GroupVersion discovery: a.b/v1",
      "kube-controller-manager": "failed to discover some groups: map[metrics.k8s.io/v1beta1:Service Unavailable]",
    },
  },
];
