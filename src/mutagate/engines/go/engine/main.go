// Command engine finds the mutants of one Go package, and writes a copy of the package that holds the wanted ones,
// each behind a run-time switch. It reads two lines of JSON, and answers each with one:
//
//  1. a request, answered with a listing of the mutants;
//  2. the indexes of the wanted mutants, answered with a plan for each.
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
	KeepNames   bool // a mutant is valid even if it leaves a variable, a label or an import unused
	Isolate     bool // switch nothing, and leave even validity to the compiler
	FirstSite   int  // several packages are linked into one binary, so each has its own range of switches
	Out         string
}

type listing struct {
	Mutants   []*mutant
	Generated []string
	Problem   string // why the package could not be parsed or type-checked
}

type plans struct {
	Mutants []*mutant
	Overlay map[string]string
}

// A plan says how a mutant is to be tested.
type plan string

const (
	switched plan = "switched"
	separate plan = "separate"
	invalid  plan = "invalid"
)

func main() {
	if err := run(json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(in *json.Decoder, out *json.Encoder) error {
	var req request
	if err := in.Decode(&req); err != nil {
		return err
	}
	p, err := load(req, req.Files)
	if err != nil {
		return out.Encode(listing{Problem: err.Error()})
	}
	listed := p.list()
	if err := out.Encode(listed); err != nil {
		return err
	}
	var wanted []int
	if err := in.Decode(&wanted); err != nil {
		return err
	}
	planned, err := p.plan(listed, wanted)
	if err != nil {
		return err
	}
	return out.Encode(planned)
}

func (p *pkg) list() listing {
	var listed listing
	if p.typeError != nil {
		listed.Problem = p.typeError.Error()
	}
	for _, f := range p.files {
		switch {
		case !f.wanted:
		case f.generated():
			listed.Generated = append(listed.Generated, f.name)
		default:
			listed.Mutants = append(listed.Mutants, p.mutantsOf(f)...)
		}
	}
	return listed
}

func (l listing) pick(indexes []int) []*mutant {
	var picked []*mutant
	for _, index := range indexes {
		picked = append(picked, l.Mutants[index])
	}
	return picked
}

func (p *pkg) plan(listed listing, wanted []int) (plans, error) {
	planned := plans{Mutants: listed.pick(wanted), Overlay: map[string]string{}}
	if p.Isolate || p.typeError != nil {
		return planned, nil
	}
	// Only the mutants of constants need the tests read, which takes as long again.
	seesTests := false
	if slices.ContainsFunc(planned.Mutants, p.changesConstant) {
		if whole, err := load(p.request, slices.Concat(p.Files, p.TestFiles)); err == nil && whole.typeError == nil {
			p, planned.Mutants, seesTests = whole, whole.list().pick(wanted), true
		}
	}
	sites := newSites(p)
	for _, m := range planned.Mutants {
		switch {
		case m.file.usesCgo():
		case seesTests && p.changesConstant(m):
			sites.placeConstant(m)
		default:
			sites.place(m)
		}
	}
	return planned, sites.write(planned.Overlay)
}
