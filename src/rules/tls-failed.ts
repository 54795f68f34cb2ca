import type { Reason } from "../model/facts.js";
import { aboutConnection, adviceFor, lasting } from "./support/failures.js";
import type { Draft, Rule } from "./support/rule.js";

const FIXES: Partial<Record<Reason, string>> = {
  "certificate-expired": "Renew the certificate that has expired, or set the node's clock right.",
  "wrong-name": "Dial the API server by a name that its certificate lists, or add this name to the certificate.",
  "not-tls": "That address does not speak TLS. Check the port, and any HTTPS_PROXY.",
  "client-certificate": "The server refuses the client's certificate. Issue a new one.",
  "strict-x509":
    "From 3.13, Python checks certificates strictly, and the cluster's CA lacks an extension. Issue the CA again with it, run Python 3.12, or clear ssl.VERIFY_X509_STRICT in the client's SSL context.",
  handshake:
    "The other end breaks off the handshake. Compare both sides' TLS versions and ciphers, and look for a proxy between them.",
};

export const tlsFailed: Rule = {
  code: "tls-failed",
  rank: 200,
  explains: ["stall", "lease", "slowness"],
  judge(run): Draft | undefined {
    const failures = lasting(run, "tls");
    if (failures.length === 0) return undefined;
    return {
      ...aboutConnection(failures),
      title: "TLS to the API server failed",
      fix: adviceFor(
        failures,
        FIXES,
        "Give the controller the cluster's current CA. After a CA rotation, restart the pod. Behind a proxy, add the API server to NO_PROXY.",
      ),
    };
  },
};
