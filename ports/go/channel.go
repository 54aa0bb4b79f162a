package turnstile

// A Channel authorizes a request, charges it to the bucket, then applies it to the lease.
type Channel struct {
	UsersByToken map[string]string
	Bucket       *TokenBucket
	Lease        *Lease
}

// Handle answers one request.
func (c *Channel) Handle(op, token string, ttlMs, now int64) Reply {
	if op == "health" {
		return Reply{Code: "ok"}
	}
	user, known := c.UsersByToken[token]
	if !known {
		return Reply{Code: "unauthorized"}
	}
	if waitMs := c.Bucket.Take(now); waitMs > 0 {
		return Reply{Code: "rate_limited", RetryAfterMs: waitMs}
	}
	switch op {
	case "status":
		return Reply{Code: "ok", Holder: c.Lease.Holder(now)}
	case "acquire":
		return c.Lease.Acquire(user, ttlMs, now)
	case "renew":
		return c.Lease.Renew(user, ttlMs, now)
	case "release":
		return c.Lease.Release(user, now)
	default:
		return Reply{Code: "unknown_op"}
	}
}
