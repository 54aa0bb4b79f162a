//go:build special

package hard

func tagged(a int) int { return a + a }
