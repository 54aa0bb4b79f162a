package hard

import (
	"fmt"
	"os"
	"testing"
	"time"
)

var ready bool

func TestMain(m *testing.M) {
	ready = true
	os.Exit(m.Run())
}

func expect(t *testing.T, want string, got ...any) {
	t.Helper()
	if text := fmt.Sprintf("%v", got); text != want || !ready {
		t.Errorf("got %s, want %s", text, want)
	}
}

func TestExpressions(t *testing.T) {
	ordered, _ := Order(1)
	sum, line := Line(2)
	one, counts := 1, map[string]int{}
	Count(counts)
	for want, got := range map[string][]any{
		"[11 4 57]":         {ordered, sum, line},
		"[true false]":      {Named(1, 2), Named(1, 2*time.Second)},
		"[2 2.5]":           {Larger(1, 2), Larger(2.5, 1)},
		"[7 3 ab -1]":       {Mask(3), Grouping(1), Join("a", "b"), Scaled(2)},
		"[true true 1]":     {Lazy(nil), Lazy(&one), counts["k"]},
		"[[0 7] 1026 true]": {table, derived, Unnameable(".", 1)},
		"[2048]":            {2 * kilo},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			expect(t, want, got...)
		})
	}
}

func TestStatements(t *testing.T) {
	data, _ := os.ReadFile("testdata/three.txt")
	expect(t, "[1 "+string(data)+"]", First([][]int{{1}, {2}, {2}}, 2), Halvings(8))
	expect(t, "[<nil> negative [0 0]]", Safely(0), Safely(-1), Collect(2))
	Leave(false)
	done := make(chan point, 1)
	n, err := Stranded("12", done)
	expect(t, "[12 <nil> {2 0}]", n, err, <-done)
}

func FuzzGrade(f *testing.F) {
	f.Add(9)
	f.Fuzz(func(t *testing.T, n int) { expect(t, "[5]", Grade(n)) })
}

func ExampleGrade() {
	fmt.Println(Grade(1))
	// Output: 1
}
