package main

import (
	"os"
	"os/exec"
	"testing"
)

func TestMain(m *testing.M) {
	if os.Getenv("AS_MAIN") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// The child has none of the parent's environment.
func TestProgram(t *testing.T) {
	child := exec.Command(os.Args[0], "argument")
	child.Env = []string{"AS_MAIN=1"}
	if out, _ := child.Output(); string(out) != "4" {
		t.Errorf("got %q", out)
	}
}
