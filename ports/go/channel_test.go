package turnstile

import "testing"

func open(t *testing.T, burst int64) *Channel {
	t.Helper()
	return &Channel{map[string]string{"token-a": "a"}, bucket(t, burst, 100, 0), NewLease(500)}
}

func TestHealthNeedsNoToken(t *testing.T) {
	expect(t, open(t, 1).Handle("health", "", 0, 0), Reply{Code: "ok"})
}

func TestAnUnknownTokenIsRefusedAndNotCharged(t *testing.T) {
	channel := open(t, 1)
	expect(t, channel.Handle("status", "other", 0, 0), Reply{Code: "unauthorized"})
	expect(t, channel.Handle("status", "token-a", 0, 0), Reply{Code: "ok"})
}

func TestAnUnknownOperationIsRefusedAndCharged(t *testing.T) {
	channel := open(t, 1)
	expect(t, channel.Handle("jump", "token-a", 0, 0), Reply{Code: "unknown_op"})
	expect(t, channel.Handle("status", "token-a", 0, 99), Reply{Code: "rate_limited", RetryAfterMs: 1})
}

func TestCarriesALeaseThroughItsLife(t *testing.T) {
	channel := open(t, 5)
	expect(t, channel.Handle("acquire", "token-a", 200, 0), granted(200))
	expect(t, channel.Handle("status", "token-a", 0, 10), Reply{Code: "ok", Holder: named("a")})
	expect(t, channel.Handle("renew", "token-a", 300, 20), granted(320))
	expect(t, channel.Handle("release", "token-a", 0, 30), Reply{Code: "ok"})
	expect(t, channel.Handle("status", "token-a", 0, 40), Reply{Code: "ok"})
}
