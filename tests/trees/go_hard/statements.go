package hard

import (
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
)

var errNegative = errors.New("negative")

func First(rows [][]int, wanted int) (found int) {
outer:
	for i := 0; i < len(rows); i++ {
		for _, cell := range rows[i] {
			if cell == wanted {
				found = i
				break outer
			}
		}
	}
	return
}

func Halvings(n int) (count int) {
	for n > 1 {
		n /= 2
		count++
	}
	return count
}

func Grade(n int) (points int) {
	switch {
	case n > 5:
		points |= 4
		fallthrough
	default:
		points++
	}
	return points
}

func Safely(n int) (err error) {
	defer func() {
		if recover() != nil {
			err = errNegative
		}
	}()
	if n, ok := n+n, n >= 0; !ok {
		panic(n)
	}
	return nil
}

func Collect(n int) []int {
	log.Print("collecting ", n+n)
	return make([]int, n, n*n)
}

func Leave(now bool) {
	if now {
		os.Exit(0)
	}
}

func Unreached(a, b int) bool { return a == b }

type point struct{ x, y int }

var corners = []point{{x: size, y: len(greeting)}}

// Each name below has one use, which some mutant removes.
func Stranded(text string, done chan<- point) (int, error) {
	long, kept := len(text) > 1, corners[0]
	if !long || text == "no" {
		goto refuse
	}
	done <- point{x: kept.x}
	if n, err := strconv.Atoi(text); err == nil {
		return n, nil
	}
refuse:
	return 0, fmt.Errorf("%q: %w", text, errNegative)
}
