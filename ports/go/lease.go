package turnstile

// A Lease is exclusive control, held by one user until it is released or runs out.
type Lease struct {
	maxTTLMs  int64
	owner     *string
	expiresAt int64
}

// NewLease returns a free lease.
func NewLease(maxTTLMs int64) *Lease {
	return &Lease{maxTTLMs: maxTTLMs}
}

// Holder is the owner until, but not at, the expiry, and otherwise nil.
func (l *Lease) Holder(now int64) *string {
	if now < l.expiresAt {
		return l.owner
	}
	return nil
}

// Acquire grants a lease that nobody holds.
func (l *Lease) Acquire(user string, ttlMs, now int64) Reply {
	if l.Holder(now) != nil {
		return Reply{Code: "held"}
	}
	return l.grant(user, ttlMs, now)
}

// Renew gives the holder a new expiry.
func (l *Lease) Renew(user string, ttlMs, now int64) Reply {
	if !l.heldBy(user, now) {
		return Reply{Code: "not_holder"}
	}
	return l.grant(user, ttlMs, now)
}

// Release frees the lease, if user holds it.
func (l *Lease) Release(user string, now int64) Reply {
	if !l.heldBy(user, now) {
		return Reply{Code: "not_holder"}
	}
	l.owner = nil
	return Reply{Code: "ok"}
}

func (l *Lease) heldBy(user string, now int64) bool {
	holder := l.Holder(now)
	return holder != nil && *holder == user
}

func (l *Lease) grant(user string, ttlMs, now int64) Reply {
	if ttlMs < 1 {
		return Reply{Code: "bad_ttl"}
	}
	expiresAt := now + min(ttlMs, l.maxTTLMs)
	l.owner, l.expiresAt = &user, expiresAt
	return Reply{Code: "ok", ExpiresAt: &expiresAt}
}
