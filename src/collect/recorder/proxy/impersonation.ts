import { Api } from "../../../kube/api.js";
import type { Connection, Credentials } from "../../../kube/connection.js";
import { impersonatedBy } from "../../../kube/paths.js";
import type { Impersonation, ResourceRef } from "../../../model/traffic.js";
import { BoundedMap } from "../../../util/bounded-map.js";
import { joined } from "../../../util/words.js";
import { type Headers, impersonationHeaders, readImpersonation, withoutImpersonation } from "./headers.js";
import { StatusError } from "./reply.js";

const REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
/** A right is trusted this long, so that a busy program does not wait for a review before each request. */
const ALLOWED_FOR_MS = 5000;
const MOST_REVIEWS = 4096;

interface Review {
  allowed: boolean;
  reason?: string;
}

/**
 * Swaps this run's token for the user's credentials. A request can impersonate only one identity, so under `--as` the
 * program's own choice replaces the account. The server would then check the user's rights instead of the account's,
 * so the account's are checked here.
 */
export class Signer {
  private readonly reviews = new BoundedMap<string, { answer: Promise<Review>; until: number }>(MOST_REVIEWS);

  constructor(private readonly connection: Connection) {}

  /** Throws the server's refusal where the account may not impersonate the identity that the program names. */
  async sign({ authorization: _token, ...headers }: Headers, credentials: Credentials): Promise<Headers> {
    const own = Object.fromEntries(Object.entries(credentials.headers).map(([name, it]) => [name.toLowerCase(), it]));
    const account = readImpersonation(own);
    if (!account) return { ...headers, ...own };
    const wanted = readImpersonation(headers);
    if (!wanted) return { ...withoutImpersonation(headers), ...own };
    await this.check(account, wanted);
    // Written anew, so that the server reads exactly what was checked.
    return { ...withoutImpersonation({ ...headers, ...own }), ...impersonationHeaders(wanted) };
  }

  private async check(account: Impersonation, wanted: Impersonation): Promise<void> {
    if (wanted.user === "") {
      const message = "requested groups, extras or a UID without impersonating a user";
      throw new StatusError({ code: 400, reason: "BadRequest", message });
    }
    const parts = impersonatedBy(wanted);
    const reviews = await Promise.all(parts.map((part) => this.review(part)));
    const refused = reviews.findIndex(({ allowed }) => !allowed);
    const part = parts[refused];
    if (part) throw forbidden(account.user, part, reviews[refused]?.reason);
  }

  private review(part: ResourceRef): Promise<Review> {
    const key = JSON.stringify(part);
    const known = this.reviews.get(key);
    if (known && performance.now() < known.until) return known.answer;
    const body = { spec: { resourceAttributes: { verb: "impersonate", ...part } } };
    const answer = new Api(this.connection, new AbortController().signal)
      .json<{ status?: Review }>(REVIEWS, { body })
      .then(({ status }) => ({ allowed: status?.allowed === true, reason: status?.reason }));
    const forget = (): boolean => this.reviews.delete(key);
    answer.then(({ allowed }) => allowed || forget(), forget);
    this.reviews.set(key, { answer, until: performance.now() + ALLOWED_FOR_MS });
    return answer;
  }
}

/** Word for word what the API server answers to the account itself. */
function forbidden(user: string, part: ResourceRef, reason: string | undefined): StatusError {
  const { group, resource, subresource, namespace, name } = part;
  const quoted = (text: string): string => JSON.stringify(text);
  const scope = namespace ? `in the namespace ${quoted(namespace)}` : "at the cluster scope";
  const what = `resource ${quoted(joined([resource, subresource], "/"))} in API group ${quoted(group)}`;
  const subject = joined([joined([resource, group], "."), name && quoted(name), "is forbidden"], " ");
  return new StatusError({
    code: 403,
    reason: "Forbidden",
    message: joined([subject, `User ${quoted(user)} cannot impersonate ${what} ${scope}`, reason], ": "),
    details: { name, group: group || undefined, kind: resource },
  });
}
