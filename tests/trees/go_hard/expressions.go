// Package hard holds what is easy to get wrong when mutants are switched at run time.
package hard

import (
	_ "embed"
	"os"
	"runtime"
	"time"
)

//go:embed greeting.txt
var greeting string

const (
	size  = 2
	kilo  = 1 << 10
	half  = 1.0 / 2
	pause = size * time.Second
)

var (
	table   = [size]int{1: 7}
	derived = len(greeting) + kilo
)

type flag bool

func set(p *int) int { *p = 10; return 0 }

// Order reads x after the call, as the compiler happens to.
func Order(x int) (int, int) { return x + 1, set(&x) }

func Named(a, b time.Duration) flag { return a < b && b != pause }

func Larger[T ~int | ~float64](a, b T) T {
	if a > b {
		return a
	}
	return b
}

func Mask(n uint) uint8 { return 1<<n - 1 }

func Grouping(x int) int { return x + 6&3 }

func Join(a, b string) string { return a + b }

func Scaled(x float64) float64 { return -x * half }

func Lazy(p *int) bool { return p == nil || *p > 0 }

func Count(m map[string]int) { m["k"]++ }

func Line(a int) (int, int) {
	sum := max(a+a,
		a)
	_, _, line, _ := runtime.Caller(0)
	return sum, line
}

func Unnameable(name string, a int) bool {
	entries, _ := os.DirFS(name[a-a:]).Open(name)
	return entries != nil
}
