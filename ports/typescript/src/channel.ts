import type { TokenBucket } from "./bucket.js";
import type { Lease } from "./lease.js";
import type { Reply } from "./reply.js";

/** Authorizes a request, charges it to the bucket, then applies it to the lease. */
export class Channel {
  constructor(
    private readonly usersByToken: ReadonlyMap<string, string>,
    private readonly bucket: TokenBucket,
    private readonly lease: Lease,
  ) {}

  handle(op: string, token: string, ttlMs: number, now: number): Reply {
    if (op === "health") {
      return { code: "ok" };
    }
    const user = this.usersByToken.get(token);
    if (user === undefined) {
      return { code: "unauthorized" };
    }
    const waitMs = this.bucket.take(now);
    if (waitMs > 0) {
      return { code: "rate_limited", retryAfterMs: waitMs };
    }
    switch (op) {
      case "status":
        return { code: "ok", holder: this.lease.holder(now) };
      case "acquire":
        return this.lease.acquire(user, ttlMs, now);
      case "renew":
        return this.lease.renew(user, ttlMs, now);
      case "release":
        return this.lease.release(user, now);
      default:
        return { code: "unknown_op" };
    }
  }
}
