// Package turnstile is a small control channel. Times are whole milliseconds, passed in as now.
package turnstile

// A Reply answers one request. Code is "ok" or names the refusal.
type Reply struct {
	Code         string  `json:"code"`
	ExpiresAt    *int64  `json:"expires_at,omitempty"`
	RetryAfterMs int64   `json:"retry_after_ms,omitempty"`
	Holder       *string `json:"holder,omitempty"`
}
