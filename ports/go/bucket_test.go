package turnstile

import "testing"

func takeAt(b *TokenBucket, times ...int64) (waits []int64) {
	for _, now := range times {
		waits = append(waits, b.Take(now))
	}
	return waits
}

func TestRejectsSettingsBelowOne(t *testing.T) {
	for _, settings := range [][2]int64{{0, 1}, {1, 0}} {
		_, err := NewTokenBucket(settings[0], settings[1], 0)
		expect(t, err, ErrSettings)
	}
}

func TestAcceptsTheSmallestSettings(t *testing.T) {
	expect(t, takeAt(bucket(t, 1, 1, 0), 0, 0, 1), []int64{0, 1, 0})
}

func TestStartsFullAndSaysHowLongToWait(t *testing.T) {
	expect(t, takeAt(bucket(t, 2, 100, 1000), 1000, 1000, 1000, 1030), []int64{0, 0, 100, 70})
}

func TestKeepsThePartOfAnIntervalAlreadyWaited(t *testing.T) {
	expect(t, takeAt(bucket(t, 2, 100, 1000), 1000, 1000, 1150, 1150, 1200), []int64{0, 0, 0, 50, 0})
}

func TestNeverHoldsMoreThanTheBurst(t *testing.T) {
	expect(t, takeAt(bucket(t, 2, 100, 1000), 9000, 9000, 9000), []int64{0, 0, 100})
}

func TestAClockThatGoesBackEarnsAndCostsNothing(t *testing.T) {
	expect(t, takeAt(bucket(t, 2, 100, 1000), 500, 500, 500), []int64{0, 0, 600})
}
