import { exchange } from "../../kube/http.js";
import { UserError } from "../../util/errors.js";
import { type Endpoint, type EndpointAccess, pageLimits } from "./pages.js";

/** People paste the address of a page; its server may have the others too. */
const KNOWN_PAGE = /\/(?:debug\/pprof(?:\/.*)?|debug|metrics|readyz|healthz|livez)?\/?$/s;

/** An endpoint that is dialled directly, with no proxy and no cluster credentials. */
export function directEndpoint(
  address: string,
  access: EndpointAccess,
  timeoutMs: number,
  signal: AbortSignal,
): Endpoint {
  const url = parseUrl(address);
  const prefix = url.pathname.replace(KNOWN_PAGE, "");
  const { token, ca, cert, key, insecure } = access;
  const options = {
    agent: false,
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    ca,
    cert,
    key,
    rejectUnauthorized: !insecure,
  };
  const limits = pageLimits(timeoutMs, signal);
  return {
    name: `${url.origin}${prefix}`,
    isUrl: true,
    source: (path) => `${url.host}${prefix}${path}`,
    now: () => Date.now() * 1000,
    get(path) {
      const page = Object.assign(new URL(`${url.origin}${prefix}${path}`), {
        username: url.username,
        password: url.password,
      });
      return exchange(page, options, limits);
    },
  };
}

function parseUrl(address: string): URL {
  const full = address.includes("://") ? address : `http://${address.replace(/^:/, "localhost:")}`;
  if (/^https?:\/\//i.test(full) && URL.canParse(full)) return new URL(full);
  throw new UserError(`--url takes an http or https address such as http://localhost:6060, not "${address}"`);
}
