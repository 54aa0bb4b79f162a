package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strconv"
)

// A constant cannot be switched, but the places that use it can. The type checker works out what each of them
// becomes under the mutant, in the package's own tests too.

// A use is a whole constant expression outside any const declaration.
type use struct {
	file      *file
	expr      ast.Expr
	canSwitch bool
}

func declaresConstants(node ast.Node) bool {
	decl, ok := node.(*ast.GenDecl)
	return ok && decl.Tok == token.CONST
}

// changesConstant leaves out the joining of strings, whose mutants never compile.
func (p *pkg) changesConstant(m *mutant) bool {
	expr, ok := m.node().(ast.Expr)
	if !ok || !declaresConstants(m.path[0]) || !p.isConstant(expr) {
		return false
	}
	return m.Operator != "Arithmetic" || p.info.Types[expr].Value.Kind() != constant.String
}

// placeConstant leaves the mutant a build of its own unless every changed use can be switched.
func (s *sites) placeConstant(m *mutant) {
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	mutated, problem := s.checkWholePackage(m, info)
	if problem != "" {
		m.Plan, m.Detail = invalid, problem
		return
	}
	if s.SeenOutside && s.changesExport(mutated) {
		return
	}
	var changed []use
	for _, u := range s.constantUses() {
		before, after := s.info.Types[u.expr], info.Types[u.expr]
		if after.Value == nil || before.Type.String() != after.Type.String() {
			return
		}
		if before.Value.ExactString() == after.Value.ExactString() {
			continue
		}
		if _, named := s.spell(before.Type, u.file, u.expr.Pos()); !named || !u.canSwitch || literal(after.Value) == "" {
			return
		}
		changed = append(changed, u)
	}
	own := &site{id: s.nextID(), unwritten: true}
	s.all = append(s.all, own)
	m.Plan, m.Site, m.Choice = switched, own.id, 1
	for _, u := range changed {
		name, _ := s.spell(s.info.TypeOf(u.expr), u.file, u.expr.Pos())
		st := s.at(useSite, u.file, u.expr, name)
		st.mutants, st.values = append(st.mutants, m), append(st.values, literal(info.Types[u.expr].Value))
	}
}

func (s *sites) changesExport(mutated *types.Package) bool {
	for _, name := range s.types.Scope().Names() {
		if before, ok := s.types.Scope().Lookup(name).(*types.Const); ok && before.Exported() {
			if before.Val().ExactString() != mutated.Scope().Lookup(name).(*types.Const).Val().ExactString() {
				return true
			}
		}
	}
	return false
}

func (s *sites) constantUses() []use {
	if s.uses != nil {
		return s.uses
	}
	for _, f := range s.files {
		var path []ast.Node
		ast.Inspect(f.tree, func(node ast.Node) bool {
			switch {
			case node == nil:
				path = path[:len(path)-1]
			case declaresConstants(node):
				return false
			case s.isConstant(node):
				s.uses = append(s.uses, use{f, node.(ast.Expr), !f.usesCgo() && !s.mustBeConstant(node, path)})
				return false
			default:
				path = append(path, node)
			}
			return true
		})
	}
	return s.uses
}

func literal(value constant.Value) string {
	if whole := constant.ToInt(value); whole.Kind() == constant.Int {
		return whole.ExactString()
	}
	switch value.Kind() {
	case constant.Bool, constant.String:
		return value.ExactString()
	case constant.Float:
		rounded, _ := constant.Float64Val(value)
		return strconv.FormatFloat(rounded, 'g', -1, 64)
	}
	return ""
}
