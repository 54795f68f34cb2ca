import { writeFileSync } from "node:fs";
import { type CertificateExtension, generate } from "selfsigned";
import { stringify } from "yaml";

export interface KeyPair {
  cert: string;
  key: string;
}

/** Where the QEMU guest of test/node finds the API server. */
export const API_ADDRESS_IN_GUEST = "10.0.0.1";

export type Credential = KeyPair | { token: string };

async function certify(names: string[][], extensions: CertificateExtension[], ca?: KeyPair): Promise<KeyPair> {
  const subject = names.map(([shortName, value]) => ({ shortName, value }));
  const notBeforeDate = new Date(Date.now() - 60_000);
  const made = await generate(subject, { keyType: "ec", algorithm: "sha256", notBeforeDate, extensions, ca });
  return { cert: made.cert, key: made.private };
}

export function createAuthority(): Promise<KeyPair> {
  return certify(
    [["CN", "lab-ca"]],
    [
      { name: "basicConstraints", cA: true, critical: true },
      { name: "keyUsage", keyCertSign: true, digitalSignature: true, critical: true },
    ],
  );
}

/** A certificate that serves loopback, and that signs in as `user`. */
export function issue(ca: KeyPair, user: string, groups: readonly string[] = []): Promise<KeyPair> {
  return certify(
    [...groups.map((group) => ["O", group]), ["CN", user]],
    [
      { name: "keyUsage", digitalSignature: true, critical: true },
      { name: "extKeyUsage", serverAuth: true, clientAuth: true },
      {
        name: "subjectAltName",
        altNames: [
          { type: 7, ip: "127.0.0.1" },
          { type: 7, ip: API_ADDRESS_IN_GUEST },
          { type: 2, value: "localhost" },
        ],
      },
    ],
    ca,
  );
}

const base64 = (text: string): string => Buffer.from(text).toString("base64");

export function writeKubeconfig(path: string, server: string, ca: KeyPair, credential: Credential): string {
  const user =
    "token" in credential
      ? credential
      : { "client-certificate-data": base64(credential.cert), "client-key-data": base64(credential.key) };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "lab",
    clusters: [{ name: "lab", cluster: { server, "certificate-authority-data": base64(ca.cert) } }],
    users: [{ name: "lab", user }],
    contexts: [{ name: "lab", context: { cluster: "lab", user: "lab" } }],
  };
  writeFileSync(path, stringify(config, { lineWidth: 0 }), { mode: 0o600 });
  return path;
}
