import type { Reply } from "./reply.js";

/** Exclusive control, held by one user until it is released or runs out. */
export class Lease {
  private owner: string | undefined;
  private expiresAt = 0;

  constructor(private readonly maxTtlMs: number) {}

  holder(now: number): string | undefined {
    return now < this.expiresAt ? this.owner : undefined;
  }

  acquire(user: string, ttlMs: number, now: number): Reply {
    if (this.holder(now) !== undefined) {
      return { code: "held" };
    }
    return this.grant(user, ttlMs, now);
  }

  renew(user: string, ttlMs: number, now: number): Reply {
    if (this.holder(now) !== user) {
      return { code: "not_holder" };
    }
    return this.grant(user, ttlMs, now);
  }

  release(user: string, now: number): Reply {
    if (this.holder(now) !== user) {
      return { code: "not_holder" };
    }
    this.owner = undefined;
    return { code: "ok" };
  }

  private grant(user: string, ttlMs: number, now: number): Reply {
    if (ttlMs < 1) {
      return { code: "bad_ttl" };
    }
    this.owner = user;
    this.expiresAt = now + Math.min(ttlMs, this.maxTtlMs);
    return { code: "ok", expiresAt: this.expiresAt };
  }
}
