package turnstile

import "errors"

// ErrSettings is returned for a bucket that could never hold or earn a token.
var ErrSettings = errors.New("burst and interval must be at least 1")

// A TokenBucket holds up to burst tokens and earns one every intervalMs.
type TokenBucket struct {
	burst, intervalMs   int64
	tokens, earnedUntil int64
}

// NewTokenBucket returns a full bucket.
func NewTokenBucket(burst, intervalMs, now int64) (*TokenBucket, error) {
	if burst < 1 || intervalMs < 1 {
		return nil, ErrSettings
	}
	return &TokenBucket{burst: burst, intervalMs: intervalMs, tokens: burst, earnedUntil: now}, nil
}

// Take takes one token and returns 0, or returns the milliseconds until the next one.
func (b *TokenBucket) Take(now int64) int64 {
	b.refill(now)
	if b.tokens == 0 {
		return b.earnedUntil + b.intervalMs - now
	}
	b.tokens--
	return 0
}

func (b *TokenBucket) refill(now int64) {
	if now < b.earnedUntil {
		return
	}
	earned := (now - b.earnedUntil) / b.intervalMs
	b.earnedUntil += earned * b.intervalMs
	b.tokens += earned
	if b.tokens > b.burst {
		b.tokens = b.burst
	}
}
