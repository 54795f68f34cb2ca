import { X509Certificate } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import tls from "node:tls";
import { distinct } from "../util/known.js";

// Where Go looks: https://github.com/golang/go/blob/go1.26.0/src/crypto/x509/root_linux.go
const SYSTEM_FILES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/pki/tls/cacert.pem",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const SYSTEM_DIRECTORIES = ["/etc/ssl/certs", "/etc/pki/tls/certs"];
const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** The certificates to trust: those that are configured, or else the system's. */
export function authorities(configured: string | undefined, env: NodeJS.ProcessEnv): string[] {
  const certificates = certificatesIn(configured ? [configured] : systemBundles(env));
  if (certificates.length > 0) return certificates;
  if (configured) throw new Error("the certificate authority holds no valid PEM certificate");
  return [...tls.rootCertificates];
}

/** Node also accepts a host's name as the subject's common name; Go has not since 1.15. */
export function checkServerName(name: string, certificate: tls.PeerCertificate): Error | undefined {
  return tls.checkServerIdentity(name, { ...certificate, subject: { ...certificate.subject, CN: "" } });
}

/** Like Go, this skips a block that does not parse. Node would drop all that follows it, and Bun refuse it all. */
function certificatesIn(bundles: string[]): string[] {
  return distinct(bundles.flatMap((bundle) => bundle.match(PEM_CERTIFICATE) ?? [])).flatMap(
    (pem) => attempt(() => new X509Certificate(pem).toString()) ?? [],
  );
}

function systemBundles(env: NodeJS.ProcessEnv): string[] {
  const directories = env.SSL_CERT_DIR ? env.SSL_CERT_DIR.split(delimiter) : SYSTEM_DIRECTORIES;
  const files = [
    ...(env.SSL_CERT_FILE ? [env.SSL_CERT_FILE] : SYSTEM_FILES),
    ...directories.flatMap(
      (directory) => attempt(() => readdirSync(directory).map((name) => join(directory, name))) ?? [],
    ),
    ...(env.NODE_EXTRA_CA_CERTS ? [env.NODE_EXTRA_CA_CERTS] : []),
  ];
  const inFiles = files.flatMap((file) => attempt(() => readFileSync(file, "utf8")) ?? []);
  return process.platform === "linux" ? inFiles : [...inFiles, ...tls.rootCertificates, ...keychain()];
}

/** The store of macOS or Windows, which Bun can read, and Node from 22.15 on. */
function keychain(): string[] {
  return (tls as { getCACertificates?(type: "system"): string[] }).getCACertificates?.("system") ?? [];
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
