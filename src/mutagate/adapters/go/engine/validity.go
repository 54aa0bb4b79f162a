package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A validator type-checks one mutated declaration at a time, against a package whose other bodies are stubs.
type validator struct {
	*pkg
	stubs      []*ast.File
	importUses map[*file]map[any][]int // the offsets at which each import is used
}

func newValidator(p *pkg) *validator {
	v := &validator{pkg: p, importUses: map[*file]map[any][]int{}}
	for _, f := range p.files {
		stub := *f.tree
		stub.Decls = nil
		for _, decl := range f.tree.Decls {
			stub.Decls = append(stub.Decls, stubOf(decl))
		}
		v.stubs = append(v.stubs, &stub)
	}
	return v
}

// problem says why a mutant does not compile, or nothing.
func (v *validator) problem(m *mutant) string {
	if v.plainlyValid(m) {
		return ""
	}
	_, problem := v.checkMutated(m, v.stubs, nil)
	return problem
}

// checkMutated checks the given trees, one for each file, with the mutant's declaration replaced.
func (v *validator) checkMutated(m *mutant, others []*ast.File, info *types.Info) (*types.Package, string) {
	if v.strandsImport(m) {
		return nil, "an import is no longer used"
	}
	decl := m.path[0].(ast.Decl)
	header := m.file.tree.Name.End()
	for _, other := range m.file.tree.Decls {
		if gen, ok := other.(*ast.GenDecl); ok && gen.Tok == token.IMPORT {
			header = gen.End()
		}
	}
	mutated, err := v.parse(m.File, []byte(m.file.text(m.file.tree.FileStart, header)+"\n"+m.applied(decl.Pos(), decl.End())))
	if err != nil {
		return nil, "a syntax error"
	}
	trees := append(slices.Clone(others), mutated)
	own := slices.Index(v.files, m.file)
	rest := *trees[own]
	index := slices.Index(m.file.tree.Decls, decl)
	rest.Decls = slices.Delete(slices.Clone(rest.Decls), index, index+1)
	trees[own] = &rest
	checked, problems := v.check(trees, info)
	for _, problem := range problems {
		if isUnusedImport := strings.Contains(problem.Msg, `" imported `); !isUnusedImport { // the cutting causes those
			return nil, problem.Msg
		}
	}
	return checked, ""
}

// plainlyValid spares the type checker the commonest mutants, and the literals of large tables.
func (v *validator) plainlyValid(m *mutant) bool {
	switch m.Operator {
	case "IncrementDecrement":
		return true
	case "ConditionalBoundary", "ConditionalNegation":
		return !v.isConstant(m.node()) && m.file.src[m.End] == ' '
	case "IntegerLiteral", "BooleanLiteral":
		parent := m.path[len(m.path)-2]
		_, isElement := parent.(*ast.CompositeLit)
		if pair, ok := parent.(*ast.KeyValueExpr); isElement || ok && pair.Value == m.node() {
			name, ok := v.spell(v.info.TypeOf(m.node().(ast.Expr)), m.file, m.node().Pos())
			_, err := types.Eval(v.fset, v.types, m.node().Pos(), name+"("+m.Replacement+")")
			return ok && err == nil
		}
	}
	return false
}

func (v *validator) strandsImport(m *mutant) bool {
	if v.importUses[m.file] == nil {
		v.importUses[m.file] = v.findImportUses(m.file)
	}
	for _, offsets := range v.importUses[m.file] {
		if m.Start <= offsets[0] && offsets[len(offsets)-1] < m.End {
			return true
		}
	}
	return false
}

func (v *validator) findImportUses(f *file) map[any][]int {
	uses := map[any][]int{}
	selected := map[*ast.Ident]bool{}
	ast.Inspect(f.tree, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			selected[selector.Sel] = true
		}
		name, ok := node.(*ast.Ident)
		if !ok || selected[name] || v.info.Uses[name] == nil {
			return true
		}
		object := v.info.Uses[name]
		if _, ok := object.(*types.PkgName); ok {
			uses[object] = append(uses[object], f.offset(name.Pos()))
		} else if from := object.Pkg(); from != nil && from != v.types && object.Parent() == from.Scope() { // a dot import
			uses[from] = append(uses[from], f.offset(name.Pos()))
		}
		return true
	})
	return uses
}

func stubOf(decl ast.Decl) ast.Decl {
	switch d := decl.(type) {
	case *ast.FuncDecl:
		stub := *d
		if d.Body != nil {
			forever := &ast.ForStmt{For: d.Body.Lbrace, Body: &ast.BlockStmt{Lbrace: d.Body.Lbrace, Rbrace: d.Body.Rbrace}}
			stub.Body = &ast.BlockStmt{Lbrace: d.Body.Lbrace, List: []ast.Stmt{forever}, Rbrace: d.Body.Rbrace}
		}
		return &stub
	case *ast.GenDecl:
		stub := *d
		stub.Specs = slices.Clone(d.Specs)
		for i, spec := range d.Specs {
			if value, ok := spec.(*ast.ValueSpec); ok && len(value.Values) == 1 {
				stub.Specs[i] = &ast.ValueSpec{Names: value.Names, Type: value.Type, Values: []ast.Expr{emptied(value.Values[0])}}
			}
		}
		return &stub
	}
	return decl
}

// emptied drops the elements of a table, unless they decide its type.
func emptied(value ast.Expr) ast.Expr {
	literal, ok := value.(*ast.CompositeLit)
	if !ok {
		return value
	}
	if array, ok := literal.Type.(*ast.ArrayType); ok {
		if _, counted := array.Len.(*ast.Ellipsis); counted {
			return value
		}
	}
	return &ast.CompositeLit{Type: literal.Type, Lbrace: literal.Lbrace, Rbrace: literal.Rbrace}
}
