package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A validator tells whether a mutant compiles.
type validator struct {
	*pkg
	importUses map[*file]map[any][]int // the offsets at which each import is used
}

func newValidator(p *pkg) *validator {
	return &validator{pkg: p, importUses: map[*file]map[any][]int{}}
}

// problem says why a mutant does not compile, or nothing. The mutated declaration is added to the checked package
// with blank names, so the cost does not depend on the size of the package.
func (v *validator) problem(m *mutant) string {
	if v.plainlyValid(m) {
		return ""
	}
	mutated, problem := v.parseMutated(m)
	if problem != "" {
		return problem
	}
	blankNames(mutated.Decls[len(mutated.Decls)-1])
	return v.firstReal(v.checkInto(v.types, []*ast.File{mutated}, nil))
}

// checkWholePackage checks all files, with the mutant's declaration replaced.
func (v *validator) checkWholePackage(m *mutant, info *types.Info) (*types.Package, string) {
	mutated, problem := v.parseMutated(m)
	if problem != "" {
		return nil, problem
	}
	var trees []*ast.File
	for _, f := range v.files {
		rest := *f.tree
		rest.Decls = slices.DeleteFunc(slices.Clone(rest.Decls), func(decl ast.Decl) bool { return decl == m.path[0] })
		trees = append(trees, &rest)
	}
	checked, problems := v.check(append(trees, mutated), info)
	return checked, v.firstReal(problems)
}

// parseMutated gives a file with only the imports and the mutated declaration.
func (v *validator) parseMutated(m *mutant) (*ast.File, string) {
	if !v.KeepNames && v.strandsImport(m) {
		return nil, "an import is no longer used"
	}
	decl := m.path[0]
	mutated, err := v.parse(m.File, []byte(m.file.header()+"\n"+m.applied(decl.Pos(), decl.End())))
	if err != nil {
		return nil, "a syntax error"
	}
	return mutated, ""
}

func (v *validator) firstReal(problems []types.Error) string {
	for _, problem := range problems {
		isUnusedImport := strings.Contains(problem.Msg, `" imported `) // cutting the file apart causes those
		isUnusedName := strings.Contains(problem.Msg, "declared and not used")
		if !isUnusedImport && !(isUnusedName && v.KeepNames) {
			return problem.Msg
		}
	}
	return ""
}

func blankNames(decl ast.Decl) {
	switch d := decl.(type) {
	case *ast.FuncDecl:
		d.Name.Name = "_"
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.TypeSpec:
				s.Name.Name = "_"
			case *ast.ValueSpec:
				for _, name := range s.Names {
					name.Name = "_"
				}
			}
		}
	}
}

// plainlyValid spares the type checker the commonest mutants, and those of large tables.
func (v *validator) plainlyValid(m *mutant) bool {
	switch m.Operator {
	case "IncrementDecrement":
		return true
	case "FieldRemoval":
		return v.KeepNames
	case "ConditionalBoundary", "ConditionalNegation":
		return !v.isConstant(m.node()) && m.file.src[m.End] == ' '
	case "IntegerLiteral", "BooleanLiteral", "FloatLiteral", "StringLiteral":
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
