package turnstile

import "testing"

func heldByA() *Lease {
	lease := NewLease(500)
	lease.Acquire("a", 100, 1000)
	return lease
}

func TestGrantsTheTTLUpToTheLimit(t *testing.T) {
	for ttlMs, expiresAt := range map[int64]int64{1: 1001, 500: 1500, 501: 1500} {
		expect(t, NewLease(500).Acquire("a", ttlMs, 1000), granted(expiresAt))
	}
}

func TestRefusesATTLBelowOne(t *testing.T) {
	lease := NewLease(500)
	expect(t, lease.Acquire("a", 0, 1000), Reply{Code: "bad_ttl"})
	expect(t, lease.Holder(1000), nil)
}

func TestRunsOutAtItsExpiry(t *testing.T) {
	expect(t, heldByA().Holder(1099), named("a"))
	expect(t, heldByA().Holder(1100), nil)
}

func TestCannotBeAcquiredWhileHeld(t *testing.T) {
	expect(t, heldByA().Acquire("b", 100, 1050), Reply{Code: "held"})
	expect(t, heldByA().Acquire("a", 100, 1050), Reply{Code: "held"})
}

func TestOnlyTheHolderRenews(t *testing.T) {
	expect(t, heldByA().Renew("b", 100, 1050), Reply{Code: "not_holder"})
	expect(t, heldByA().Renew("a", 100, 1100), Reply{Code: "not_holder"})
	expect(t, heldByA().Renew("a", 100, 1050), granted(1150))
}

func TestOnlyTheHolderReleases(t *testing.T) {
	lease := heldByA()
	expect(t, lease.Release("b", 1050), Reply{Code: "not_holder"})
	expect(t, lease.Release("a", 1050), Reply{Code: "ok"})
	expect(t, lease.Holder(1050), nil)
}
