package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A site is a piece of code that is written out once for each of its mutants, and once as it was. Since each copy is
// compiled just as the edited file would be, constants stay constants and operands keep their order of evaluation.
type site struct {
	kind      siteKind
	file      *file
	from, to  token.Pos
	node      ast.Node
	types     []string // those that its form has to name
	id        int
	mutants   []*mutant
	values    []string // of a useSite, one for each mutant
	unwritten bool
}

// Of two sites on the same bytes, the kind that is listed first goes around the other.
type siteKind int

const (
	entrySite     siteKind = iota // the opening brace of a function or a loop
	bodySite                      // the statements of a branch
	statementSite                 // any statement that declares nothing
	defineSite                    // a, b := ...
	postSite                      // the third clause of a for
	valueSite                     // the value in a var declaration
	fieldSite                     // the value of a field in a table
	conditionSite                 // a condition, or the right side of && or ||
	useSite                       // a constant expression whose value the mutant of a const declaration changes
	constantSite                  // a whole constant expression, where a variable may stand
	edgeSite                      // a comparison whose operands are safe to compute twice; it only observes
)

type siteKey struct {
	kind siteKind
	node ast.Node
}

type sites struct {
	*validator
	all    []*site
	byNode map[siteKey]*site
	uses   []use
}

func newSites(p *pkg) *sites {
	return &sites{validator: newValidator(p), byNode: map[siteKey]*site{}}
}

// place decides a mutant's plan. One that has no safe site keeps a build of its own.
func (s *sites) place(m *mutant) {
	if m.Detail = s.problem(m); m.Detail != "" {
		m.Plan = invalid
		return
	}
	home := s.siteFor(m)
	if home == nil {
		return
	}
	home.mutants = append(home.mutants, m)
	m.Plan, m.Site, m.Choice = switched, home.id, len(home.mutants)
	if m.Operator == "ConditionalBoundary" && s.canProbe(m) {
		probe := s.at(edgeSite, m.file, m.node())
		probe.mutants = append(probe.mutants, m)
		m.Edge = probe.id
	}
}

func (s *sites) siteFor(m *mutant) *site {
	if m.Operator == "BranchRemoval" {
		return s.bodyFor(m)
	}
	if block, ok := m.node().(*ast.BlockStmt); ok {
		found := s.at(entrySite, m.file, block)
		found.to = block.Lbrace + 1
		return found
	}
	if found := s.fieldFor(m); found != nil {
		return found
	}
	path, constant := m.path, -1
	for i := len(path) - 1; i > 0; i-- {
		if s.mustBeConstant(path[i], path[:i]) {
			return nil
		}
		if _, isExpr := path[i].(ast.Expr); !isExpr {
			break
		}
		if s.isConstant(path[i]) {
			constant = i
		}
	}
	if constant >= 0 {
		if found := s.constantFor(m, path[constant].(ast.Expr), path[constant-1]); found != nil {
			return found
		}
		path = path[:constant+1]
	}
	for i := len(path) - 1; i > 0; i-- {
		node, parent := path[i], path[i-1]
		loop, _ := parent.(*ast.ForStmt)
		_, isLabelled := parent.(*ast.LabeledStmt)
		stmt, _ := node.(ast.Stmt)
		switch {
		case isCondition(node, path[:i]):
			return s.at(conditionSite, m.file, node)
		case loop != nil && loop.Post == node:
			return s.at(postSite, m.file, node)
		case isValueSpec(parent):
			return s.valueFor(m, node, parent.(*ast.ValueSpec))
		case stmt != nil && !isClause(stmt) && (isLabelled || slices.Contains(bodyOf(parent), stmt)):
			return s.statementFor(m, stmt)
		}
	}
	return nil
}

func (s *sites) at(kind siteKind, f *file, node ast.Node, types ...string) *site {
	key := siteKey{kind, node}
	if s.byNode[key] == nil {
		s.byNode[key] = &site{kind: kind, file: f, from: node.Pos(), to: node.End(), node: node, types: types, id: s.nextID()}
		s.all = append(s.all, s.byNode[key])
	}
	return s.byNode[key]
}

func (s *sites) nextID() int { return s.FirstSite + len(s.all) }

func (s *sites) bodyFor(m *mutant) *site {
	body := bodyOf(m.node())
	if last, ok := body[len(body)-1].(*ast.BranchStmt); ok && last.Tok == token.FALLTHROUGH {
		return s.statementFor(m, m.path[len(m.path)-3].(ast.Stmt))
	}
	found := s.at(bodySite, m.file, m.node())
	found.from, found.to = body[0].Pos(), body[len(body)-1].End()
	return found
}

func (s *sites) constantFor(m *mutant, expr ast.Expr, parent ast.Node) *site {
	// & binds tighter than |, so the edited text may group with what stands around it.
	if _, isOperand := parent.(*ast.BinaryExpr); isOperand && m.Operator == "Bitwise" {
		return nil
	}
	if name, ok := s.spell(s.info.TypeOf(expr), m.file, expr.Pos()); ok {
		return s.at(constantSite, m.file, expr, name)
	}
	return nil
}

func (s *sites) valueFor(m *mutant, value ast.Node, spec *ast.ValueSpec) *site {
	if len(spec.Names) != 1 || seesItsFrame(m.file, value) {
		return nil
	}
	if name, ok := s.spell(s.info.TypeOf(spec.Names[0]), m.file, value.Pos()); ok {
		return s.at(valueSite, m.file, value, name)
	}
	return nil
}

// fieldFor keeps a whole table from being copied for each field of each row.
func (s *sites) fieldFor(m *mutant) *site {
	field, ok := m.node().(*ast.KeyValueExpr)
	if !ok || !slices.ContainsFunc(m.path[:len(m.path)-2], isCompositeLiteral) || seesItsFrame(m.file, field) {
		return nil
	}
	if name, ok := s.spell(s.info.TypeOf(field.Key), m.file, field.Pos()); ok {
		return s.at(fieldSite, m.file, field.Value, name)
	}
	return nil
}

// seesItsFrame is whether code may notice that it was moved into a function literal.
func seesItsFrame(f *file, node ast.Node) bool {
	text := f.text(node.Pos(), node.End())
	return strings.Contains(text, "recover(") || strings.Contains(text, "Caller")
}

func (s *sites) statementFor(m *mutant, stmt ast.Stmt) *site {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok || assign.Tok != token.DEFINE {
		return s.at(statementSite, m.file, stmt)
	}
	names := make([]string, len(assign.Lhs))
	for i, target := range assign.Lhs {
		if target.(*ast.Ident).Name == "_" {
			continue
		}
		if names[i], ok = s.spell(s.info.TypeOf(target), m.file, stmt.Pos()); !ok {
			return nil
		}
	}
	return s.at(defineSite, m.file, stmt, names...)
}

// mustBeConstant is whether the language allows no variable in the node's place.
func (s *sites) mustBeConstant(node ast.Node, above []ast.Node) bool {
	switch parent := above[len(above)-1].(type) {
	case *ast.ArrayType:
		return true
	case *ast.GenDecl:
		return parent.Tok != token.VAR
	case *ast.KeyValueExpr:
		literal := s.info.TypeOf(above[len(above)-2].(ast.Expr))
		_, isMap := literal.Underlying().(*types.Map)
		return parent.Key == node && !isMap
	}
	return false
}

// canProbe is whether the comparison's operands have no effects, and are evaluated apart from all that has.
func (s *sites) canProbe(m *mutant) bool {
	safe := !s.isConstant(m.node()) && !strings.Contains(m.file.text(m.node().Pos(), m.node().End()), "\n")
	ast.Inspect(m.node(), func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.CallExpr:
			safe = safe && (s.callsBuiltin(n, "len", "cap", "min", "max") || s.info.Types[n.Fun].IsType())
		case *ast.UnaryExpr:
			safe = safe && n.Op != token.ARROW
		}
		return safe
	})
	for i := len(m.path) - 1; safe; i-- {
		switch parent := m.path[i-1].(type) {
		case *ast.ParenExpr, *ast.UnaryExpr:
		case *ast.BinaryExpr:
			return isLogical(parent)
		case *ast.ReturnStmt:
			return len(parent.Results) == 1
		case *ast.AssignStmt:
			_, isName := parent.Lhs[0].(*ast.Ident)
			return len(parent.Lhs) == 1 && isName
		default:
			return isCondition(m.path[i], m.path[:i])
		}
	}
	return false
}

func isCondition(node ast.Node, above []ast.Node) bool {
	switch parent := above[len(above)-1].(type) {
	case *ast.IfStmt:
		return parent.Cond == node
	case *ast.ForStmt:
		return parent.Cond == node
	case *ast.BinaryExpr:
		return parent.Y == node && isLogical(parent)
	case *ast.CaseClause:
		_, isExpr := node.(ast.Expr)
		return isExpr && isConditionCase(above)
	}
	return false
}

func isLogical(expr *ast.BinaryExpr) bool { return expr.Op == token.LAND || expr.Op == token.LOR }

func isValueSpec(node ast.Node) bool {
	_, ok := node.(*ast.ValueSpec)
	return ok
}

func isCompositeLiteral(node ast.Node) bool {
	_, ok := node.(*ast.CompositeLit)
	return ok
}

func isClause(stmt ast.Stmt) bool {
	switch stmt.(type) {
	case *ast.CaseClause, *ast.CommClause:
		return true
	}
	return false
}
