// Command engine finds the mutants of one Go package, and writes a copy of the package that holds them all, each
// behind a run-time switch. It reads a request from the JSON file that it is given, and prints a response.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
)

type request struct {
	Dir         string
	ImportPath  string
	Files       []string          // every file that is compiled, relative to Dir
	TestFiles   []string          // the tests inside the package
	SeenOutside bool              // other packages are linked into the test binaries, and may use its constants
	Mutate      []string          // those of Files to mutate
	Exports     map[string]string // the export data of each import
	GoVersion   string
	GoArch      string
	Operators   []string
	KeepNoise   bool // test what no test should assert, too
	Isolate     bool // switch nothing, and leave even validity to the compiler
	Out         string
}

type response struct {
	Mutants   []*mutant
	Overlay   map[string]string
	Generated []string
	Problem   string // why the package could not be type-checked
}

// A plan says how a mutant is to be tested.
type plan string

const (
	switched plan = "switched"
	separate plan = "separate"
	invalid  plan = "invalid"
	ignored  plan = "ignored"
)

func main() {
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(requestPath string) error {
	data, err := os.ReadFile(requestPath)
	if err != nil {
		return err
	}
	var req request
	if err := json.Unmarshal(data, &req); err != nil {
		return err
	}
	res, err := analyse(req)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(res)
}

func analyse(req request) (*response, error) {
	p, err := load(req, req.Files)
	if err != nil {
		return nil, err
	}
	res := p.findMutants()
	if req.Isolate || p.typeError != nil {
		return res, nil
	}
	// Only the mutants of constants need the tests read, which takes as long again.
	seesTests := false
	if slices.ContainsFunc(res.Mutants, p.changesConstant) {
		if whole, err := load(req, slices.Concat(req.Files, req.TestFiles)); err == nil && whole.typeError == nil {
			p, res, seesTests = whole, whole.findMutants(), true
		}
	}
	sites := newSites(p)
	for _, m := range res.Mutants {
		switch {
		case m.Plan != separate || m.file.usesCgo():
		case seesTests && p.changesConstant(m):
			sites.placeConstant(m)
		default:
			sites.place(m)
		}
	}
	return res, sites.write(res.Overlay)
}

func (p *pkg) findMutants() *response {
	res := &response{Mutants: []*mutant{}, Overlay: map[string]string{}, Generated: []string{}}
	if p.typeError != nil {
		res.Problem = p.typeError.Error()
	}
	for _, f := range p.files {
		switch {
		case !f.wanted:
		case f.generated():
			res.Generated = append(res.Generated, f.name)
		default:
			res.Mutants = append(res.Mutants, p.mutantsOf(f)...)
		}
	}
	return res
}
