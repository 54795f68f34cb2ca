import type { Origin } from "../../model/evidence.js";
import { BoundedMap } from "../../util/bounded-map.js";
import { isElectionAgent, programAgent } from "./agent.js";
import type { Caller, Request } from "./request.js";

export type AuditClient = NonNullable<Origin["client"]>;

const REMEMBERED = 8192;
const SEVERAL = null;

/** Says which client an audit event belongs to. It learns from events as they are read, ahead of their turn. */
export class ClientDirectory {
  /** By user and replica. */
  private readonly watchingProgram = new BoundedMap<string, string | typeof SEVERAL>(REMEMBERED);
  /** By program. */
  private readonly onlyUser = new BoundedMap<string, string | typeof SEVERAL>(REMEMBERED);
  private readonly callers = new BoundedMap<string, Caller>(REMEMBERED);

  /** Gives the one copy of the caller that all its events share while they wait for their turn. */
  learn({ verb, stage }: Request, caller: Caller): Caller {
    const { user, agent, replica } = caller;
    if (user !== "" && stage !== "received" && (verb === "list" || verb === "watch")) {
      const program = programAgent(agent);
      remember(this.watchingProgram, `${user}\n${replica}`, program);
      remember(this.onlyUser, program, user);
    }
    const key = `${user}\n${replica}\n${agent}`;
    const known = this.callers.get(key);
    if (!known) this.callers.set(key, caller);
    return known ?? caller;
  }

  identify({ user, agent, replica }: Caller): AuditClient {
    const program = programAgent(agent);
    // A refused token has no user, but the program may have had one before the token expired.
    if (user === "") return { user: this.onlyUser.get(program) ?? "unauthenticated", agent: program };
    // Leader election drops an agent that the program set for itself, and goes back to the default one.
    if (isElectionAgent(agent) && user.startsWith("system:serviceaccount:")) {
      return { user, agent: this.watchingProgram.get(`${user}\n${replica}`) ?? program };
    }
    return { user, agent: program };
  }
}

function remember(known: Map<string, string | typeof SEVERAL>, key: string, value: string): void {
  const before = known.get(key);
  if (before !== value) known.set(key, before === undefined ? value : SEVERAL);
}
