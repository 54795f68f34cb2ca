import { readFileSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { describeError, UserError } from "../util/errors.js";
import { isObject, parseJson } from "../util/json.js";
import { basicAuthorization } from "./address.js";
import type { Issued, Surroundings } from "./exec-plugin.js";
import { exchange } from "./http.js";
import type { ChosenContext } from "./kubeconfig.js";
import { type ProviderConfig, type Tokens, updateTokens } from "./oidc-tokens.js";
import { proxyFor } from "./proxy.js";
import { Transport } from "./transport.js";

/** client-go takes a token for expired this long before it is. */
const EARLY_MS = 10_000;
const LIMITS = { timeoutMs: 30_000, maxBytes: 1024 * 1024 };

interface IssuerReply {
  status: number;
  fields: Record<string, unknown>;
}

/**
 * The id-token of an `oidc` auth-provider, refreshed and saved if it has expired.
 * https://github.com/kubernetes/client-go/blob/v0.37.2/plugin/pkg/client/auth/oidc/oidc.go
 */
export async function idToken({ user }: ChosenContext, surroundings: Surroundings): Promise<Issued> {
  const renew = async (config: ProviderConfig): Promise<Tokens> =>
    isFresh(config) ? {} : await refresh(config, surroundings);
  try {
    const known = user["auth-provider"]?.config ?? {};
    const config = isFresh(known) ? known : await updateTokens(user, renew, surroundings.signal);
    if (!config["id-token"]) throw new Error("the issuer sent none; log in again with the scope openid");
    return { token: config["id-token"], expirationTimestamp: new Date(expiryOf(config)).toISOString() };
  } catch (error) {
    throw new UserError(`cannot refresh the OIDC id-token: ${describeError(error)}`);
  }
}

function isFresh(config: ProviderConfig): boolean {
  return expiryOf(config) > Date.now();
}

function expiryOf(config: ProviderConfig): number {
  const payload = String(config["id-token"]).split(".")[1] ?? "";
  const claims = parseJson(Buffer.from(payload, "base64url").toString());
  return (isObject(claims) && Number(claims.exp) * 1000 - EARLY_MS) || 0;
}

async function refresh(config: ProviderConfig, { env, signal }: Surroundings): Promise<Tokens> {
  const { "idp-issuer-url": issuer, "client-id": id, "client-secret": secret = "", "refresh-token": spent } = config;
  if (!issuer || !id) throw new Error("the auth-provider needs an idp-issuer-url and a client-id");
  if (!spent) throw new Error("there is no refresh-token; log in again");
  const ca = authorityOf(config);
  const discovery = await ask(`${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`, { ca, env, signal });
  const endpoint = discovery.fields.token_endpoint;
  if (typeof endpoint !== "string")
    throw new Error(`${issuer} answered ${discovery.status} and names no token_endpoint`);

  // Not to be interrupted: the issuer may have spent the refresh token, and only its answer has the next.
  const post = (form: Record<string, string>, headers = {}): Promise<IssuerReply> =>
    ask(endpoint, { ca, env, headers }, { grant_type: "refresh_token", refresh_token: spent, ...form });
  // Issuers differ in where they want the client's secret, so Go's oauth2 tries the header and then the form.
  const escaped = (text: string): string => encodeURIComponent(encodeURIComponent(text));
  let reply = await post(
    {},
    { Authorization: basicAuthorization({ username: escaped(id), password: escaped(secret) }) },
  );
  if (isRefusal(reply)) reply = await post({ client_id: id, ...(secret && { client_secret: secret }) });
  const { error = reply.status, id_token: idToken, refresh_token: next } = reply.fields;
  if (isRefusal(reply)) throw new Error(`${issuer} answered ${String(error).slice(0, 100)}; log in again`);
  return { "id-token": String(idToken ?? ""), ...(Boolean(next) && { "refresh-token": String(next) }) };
}

function isRefusal({ status, fields }: IssuerReply): boolean {
  return status >= 300 || Boolean(fields.error);
}

function authorityOf(config: ProviderConfig): string | undefined {
  const { "idp-certificate-authority": file, "idp-certificate-authority-data": data } = config;
  return data ? Buffer.from(data, "base64").toString() : file && readFileSync(file, "utf8");
}

async function ask(
  address: string,
  { ca, env, signal = new AbortController().signal, headers }: Surroundings & { ca?: string; headers?: object },
  form?: Record<string, string>,
): Promise<IssuerReply> {
  const server = new URL(address);
  const agent = new Transport({ server, proxy: proxyFor(server, undefined, env), ...LIMITS }, { ca }, env);
  const options: RequestOptions = form
    ? { agent, method: "POST", headers: { ...headers, "Content-Type": "application/x-www-form-urlencoded" } }
    : { agent };
  try {
    const reply = await exchange(server, options, { ...LIMITS, signal }, form && String(new URLSearchParams(form)));
    const json = parseJson(reply.body.toString());
    const fields = isObject(json) ? json : Object.fromEntries(new URLSearchParams(reply.body.toString()));
    return { status: reply.status, fields };
  } catch (error) {
    throw new Error(`cannot reach ${server.origin}: ${describeError(error)}`);
  } finally {
    agent.destroy();
  }
}
