package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed switch.go.txt
var switchSource string

// The name sorts first, so the switch is ready before any other variable of the package, and delays none.
const switchFile = "0_mutagate_switch.go"

const maxRepairs = 20

// write saves the instrumented files. A site that does not compile gives its mutants builds of their own.
func (s *sites) write(overlay map[string]string) error {
	for round := 0; ; round++ {
		sources, culprits := s.instrument()
		if len(culprits) > 0 && round == maxRepairs {
			culprits = s.all
		}
		for _, culprit := range culprits {
			culprit.abandon()
		}
		if len(culprits) > 0 {
			continue
		}
		for name, src := range sources {
			overlay[filepath.Join(s.Dir, name)] = filepath.Join(s.Out, name)
			if err := os.WriteFile(filepath.Join(s.Out, name), src, 0o600); err != nil {
				return err
			}
		}
		return nil
	}
}

func (st *site) abandon() {
	st.unwritten = true
	for _, m := range st.mutants {
		if m.Edge = 0; st.kind != edgeSite {
			m.Plan = separate
		}
	}
}

func (s *sites) instrument() (sources map[string][]byte, culprits []*site) {
	live := slices.DeleteFunc(slices.Clone(s.all), func(st *site) bool { return st.unwritten })
	if len(live) == 0 {
		return nil, nil
	}
	slices.SortFunc(live, func(a, b *site) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(b.to, a.to), cmp.Compare(a.kind, b.kind))
	})
	filled := strings.NewReplacer("PACKAGE", s.types.Name(), "FIRST", fmt.Sprint(s.FirstSite), "SITES", fmt.Sprint(len(s.all))).Replace(switchSource)
	sources = map[string][]byte{switchFile: []byte(filled)}
	switchTree, _ := s.parse(switchFile, sources[switchFile])
	trees, renderers := []*ast.File{switchTree}, map[token.Pos]*renderer{}
	for _, f := range s.files {
		r := &renderer{fset: s.fset, file: f}
		r.pending = slices.DeleteFunc(slices.Clone(live), func(st *site) bool { return st.file != f })
		if len(r.pending) == 0 {
			trees = append(trees, f.tree)
			continue
		}
		r.render(f.tree.FileStart, f.tree.FileEnd)
		sources[f.name] = r.out.Bytes()
		tree, err := s.parse(f.name, sources[f.name])
		if list := (scanner.ErrorList{}); errors.As(err, &list) {
			return nil, []*site{r.nearest(list[0].Pos.Offset)}
		}
		trees, renderers[tree.FileStart] = append(trees, tree), r
	}
	_, problems := s.check(trees, nil)
	for _, problem := range problems {
		where := s.fset.File(problem.Pos)
		if where == nil || renderers[token.Pos(where.Base())] == nil {
			return nil, live
		}
		culprits = append(culprits, renderers[token.Pos(where.Base())].nearest(where.Offset(problem.Pos)))
	}
	return sources, culprits
}

type renderer struct {
	fset    *token.FileSet
	file    *file
	pending []*site
	out     bytes.Buffer
	written []extent // inner sites before outer ones
}

type extent struct {
	site       *site
	start, end int
}

func (r *renderer) nearest(offset int) *site {
	distance := func(e extent) int { return max(e.start-offset, offset-e.end, 0) }
	return slices.MinFunc(r.written, func(a, b extent) int { return cmp.Compare(distance(a), distance(b)) }).site
}

// render writes a stretch of the original source, with the sites in it.
func (r *renderer) render(from, to token.Pos) {
	for len(r.pending) > 0 && r.pending[0].from < to {
		st := r.pending[0]
		r.pending = r.pending[1:]
		r.out.WriteString(r.file.text(from, st.from))
		start := r.out.Len()
		r.renderSite(st)
		r.written = append(r.written, extent{st, start, r.out.Len()})
		from = st.to
	}
	r.out.WriteString(r.file.text(from, to))
}

func (r *renderer) renderSite(st *site) {
	turn := fmt.Sprintf("mutagateAt(%d)", st.id)
	switch st.kind {
	case entrySite:
		fmt.Fprintf(&r.out, "{ if %s != 0 %s };", turn, st.mutants[0].Replacement)
	case fieldSite:
		r.around(st, st.from, fmt.Sprintf("func() (mutagateZero %s) { if %s != 0 { return }; return ", st.types[0], turn), " }()")
	case bodySite:
		r.around(st, st.from, "if "+turn+" == 0 { ", " }")
	case statementSite:
		r.around(st, st.from, r.branches(st, st.from, "")+"{ ", " }")
	case postSite:
		r.around(st, st.from, "func() { "+r.branches(st, st.from, "")+"{ ", " } }()")
	case valueSite:
		r.around(st, st.from, "func() "+st.types[0]+" { "+r.branches(st, st.from, "return ")+"{ return ", " } }()")
	case defineSite:
		r.renderDefine(st)
	case conditionSite:
		// Comparisons give an untyped result, which a named boolean type accepts as well.
		copies := r.copies(st, st.from, "mutagateState.choice == %d && (%s)")
		opening := fmt.Sprintf("(%s != 0 && (%s) || mutagateState.site != %d && (", turn, strings.Join(copies, " || "), st.id)
		r.around(st, st.from, opening, "))")
	case constantSite:
		copies := r.copies(st, st.from, "%d: %s, ")
		r.around(st, st.from, fmt.Sprintf("([...]%s{%s0: ", st.types[0], strings.Join(copies, "")), "}["+turn+"])")
	case useSite:
		var values, turns []string
		for i, m := range st.mutants {
			values = append(values, fmt.Sprintf("%d: %s, ", i+1, st.values[i]))
			turns = append(turns, fmt.Sprintf("%d*mutagateAt(%d)", i+1, m.Site))
		}
		r.around(st, st.from, fmt.Sprintf("([...]%s{%s0: ", st.types[0], strings.Join(values, "")), "}["+strings.Join(turns, "+")+"])")
	case edgeSite:
		comparison := st.node.(*ast.BinaryExpr)
		left, right := r.file.text(st.from, comparison.X.End()), r.file.text(comparison.Y.Pos(), st.to)
		r.around(st, st.from, fmt.Sprintf("((mutagateState.site > 0 || mutagateEdge(%d, %s == %s) == 0) && ", st.id, left, right), ")")
	}
}

// renderDefine assigns to temporaries in the branches, and declares the names after them.
func (r *renderer) renderDefine(st *site) {
	assign := st.node.(*ast.AssignStmt)
	var declarations string
	var targets, names, values []string
	for i, target := range assign.Lhs {
		temporary := "_"
		if st.types[i] != "" {
			temporary = fmt.Sprintf("mutagate%d_%d", st.id, i)
			declarations += fmt.Sprintf("var %s %s; ", temporary, st.types[i])
			names, values = append(names, target.(*ast.Ident).Name), append(values, temporary)
		}
		targets = append(targets, temporary)
	}
	from, lead := assign.Rhs[0].Pos(), strings.Join(targets, ", ")+" = "
	closing := fmt.Sprintf(" }; %s := %s", strings.Join(names, ", "), strings.Join(values, ", "))
	r.around(st, from, declarations+r.branches(st, from, lead)+"{ "+lead, closing)
}

// around writes the site's original code, from `from` on, between two pieces of text.
func (r *renderer) around(st *site, from token.Pos, opening, closing string) {
	r.out.WriteString(opening + r.rewind(st, from))
	r.render(from, st.to)
	r.out.WriteString(closing)
}

// branches is an if-else chain over the site's mutants, which ends in an open else.
func (r *renderer) branches(st *site, from token.Pos, lead string) string {
	chain := strings.Join(r.copies(st, from, "mutagateChoice == %d { "+lead+"%s } else "), "if ")
	return fmt.Sprintf("if mutagateChoice := mutagateAt(%d); %s", st.id, chain)
}

func (r *renderer) copies(st *site, from token.Pos, format string) []string {
	var copies []string
	for _, m := range st.mutants {
		copies = append(copies, fmt.Sprintf(format, m.Choice, r.rewind(st, from)+m.applied(from, st.to)))
	}
	return copies
}

// rewind starts each copy of a site of several lines on the site's own line, so that runtime.Caller is not misled.
func (r *renderer) rewind(st *site, from token.Pos) string {
	if !strings.Contains(r.file.text(st.from, st.to), "\n") {
		return ""
	}
	return fmt.Sprintf("/*line :%d:1*/", r.fset.Position(from).Line)
}
