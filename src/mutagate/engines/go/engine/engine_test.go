package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// planAll lists the mutants of one file, and plans all of them.
func planAll(t *testing.T, source string, operators ...string) plans {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.go"), []byte("package main\n"+source), 0o600); err != nil {
		t.Fatal(err)
	}
	req := request{
		Dir: dir, ImportPath: "a", Files: []string{"a.go"}, Mutate: []string{"a.go"}, Exports: switchImports(t),
		GoVersion: "go1.22", GoArch: runtime.GOARCH, Operators: operators, FirstSite: 1, Out: t.TempDir(),
	}
	p, err := load(req, req.Files)
	if err != nil {
		t.Fatal(err)
	}
	listed := p.list()
	wanted := make([]int, len(listed.Mutants))
	for index := range wanted {
		wanted[index] = index
	}
	planned, err := p.plan(listed, wanted)
	if err != nil {
		t.Fatal(err)
	}
	return planned
}

func switchImports(t *testing.T) map[string]string {
	output, err := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}", "os", "strconv", "strings").Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	for _, line := range strings.Split(strings.TrimSpace(string(output)), "\n") {
		path, export, _ := strings.Cut(line, " ")
		exports[path] = export
	}
	return exports
}

func TestEachMutantGetsItsPlan(t *testing.T) {
	cases := []struct {
		name, source, operator string
		want                   []string
	}{
		{"numbers", "func f(a int) int { return a + 1 }", "Arithmetic", []string{"- switched"}},
		{"strings cannot be subtracted", "func f(a string) string { return a + a }", "Arithmetic", []string{"- invalid"}},
		{"a division by a constant zero", "func f(a int) int { return a * 0 }", "Arithmetic", []string{"/ invalid"}},
		{"the length of an array", "var a [1 + 1]int", "Arithmetic", []string{"- separate"}},
		{"a capacity is noise", "func f(n int) []int { return make([]int, 0, n+1) }", "Arithmetic", []string{"- switched capacity"}},
		{"only the chosen operator", "func f(a int) bool { return a+1 < 2 }", "ConditionalBoundary", []string{"<= switched"}},
		{"code that does not check", "func f(a int) int { return a + missing }", "Arithmetic", []string{"- separate"}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, m := range planAll(t, c.source, c.operator).Mutants {
				got = append(got, strings.TrimSpace(fmt.Sprint(m.Replacement, " ", m.Plan, " ", m.Noise)))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTheSwitchTurnsOnOneMutantAtATime(t *testing.T) {
	planned := planAll(t, `func f(a, b int) (int, int) { return a + b, a * b }
func main() {
	defer print(" cleared up")
	print(f(6, 3))
	for n := 0; n < 2; n = n + 1 {
	}
}`, "Arithmetic")
	binary := build(t, planned.Overlay)
	settings := []string{"0 0 0 "}
	for _, m := range planned.Mutants {
		settings = append(settings, fmt.Sprintf("%d %d 100 ", m.Site, m.Choice))
	}
	wants := []string{"918 cleared up", "318 cleared up", "92 cleared up", "918mutagate: endless loop\n cleared up"}
	for index, want := range wants {
		command := exec.Command(binary)
		command.Env = []string{"MUTAGATE_SWITCH=" + settings[index]}
		if output, _ := command.CombinedOutput(); !strings.HasPrefix(string(output), want) {
			t.Errorf("with %q: got %q, want %q", settings[index], output, want)
		}
	}
}

func build(t *testing.T, overlay map[string]string) string {
	dir := t.TempDir()
	arguments := []string{"build", "-o", "program"}
	for real, instrumented := range overlay {
		arguments = append(arguments, filepath.Base(real))
		if err := os.Link(instrumented, filepath.Join(dir, filepath.Base(real))); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.Command("go", arguments...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return filepath.Join(dir, "program")
}
