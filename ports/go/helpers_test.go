package turnstile

import (
	"reflect"
	"testing"
)

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func granted(expiresAt int64) Reply { return Reply{Code: "ok", ExpiresAt: &expiresAt} }

func named(user string) *string { return &user }

func bucket(t *testing.T, burst, intervalMs, now int64) *TokenBucket {
	t.Helper()
	b, err := NewTokenBucket(burst, intervalMs, now)
	if err != nil {
		t.Fatal(err)
	}
	return b
}
