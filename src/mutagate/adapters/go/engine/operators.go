package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"math/big"
	"slices"
	"strings"
)

// A mutant replaces the bytes from Start to End. Allowlists store Operator, the span and Replacement.
type mutant struct {
	File        string
	Start, End  int
	Operator    string
	Replacement string
	Plan        plan
	Detail      string
	Site        int // the switch that turns it on,
	Choice      int // and the switch's position
	Edge        int // the probe that sees its comparison's operands equal, or 0

	file *file
	path []ast.Node // from the top-level declaration down to the mutated node
}

func (m *mutant) node() ast.Node { return m.path[len(m.path)-1] }

// applied is the source from one position to another, with the edit made.
func (m *mutant) applied(from, to token.Pos) string {
	return string(m.file.src[m.file.offset(from):m.Start]) + m.Replacement + string(m.file.src[m.End:m.file.offset(to)])
}

type swap struct {
	operator string
	to       token.Token
}

var swaps = map[token.Token][]swap{
	token.LSS:            {{"ConditionalBoundary", token.LEQ}, {"ConditionalNegation", token.GEQ}},
	token.LEQ:            {{"ConditionalBoundary", token.LSS}, {"ConditionalNegation", token.GTR}},
	token.GTR:            {{"ConditionalBoundary", token.GEQ}, {"ConditionalNegation", token.LEQ}},
	token.GEQ:            {{"ConditionalBoundary", token.GTR}, {"ConditionalNegation", token.LSS}},
	token.EQL:            {{"ConditionalNegation", token.NEQ}},
	token.NEQ:            {{"ConditionalNegation", token.EQL}},
	token.ADD:            {{"Arithmetic", token.SUB}},
	token.SUB:            {{"Arithmetic", token.ADD}},
	token.MUL:            {{"Arithmetic", token.QUO}},
	token.QUO:            {{"Arithmetic", token.MUL}},
	token.REM:            {{"Arithmetic", token.MUL}},
	token.INC:            {{"IncrementDecrement", token.DEC}},
	token.DEC:            {{"IncrementDecrement", token.INC}},
	token.LAND:           {{"Logical", token.LOR}},
	token.LOR:            {{"Logical", token.LAND}},
	token.AND:            {{"Bitwise", token.OR}},
	token.OR:             {{"Bitwise", token.AND}},
	token.XOR:            {{"Bitwise", token.AND}},
	token.AND_NOT:        {{"Bitwise", token.AND}},
	token.SHL:            {{"Bitwise", token.SHR}},
	token.SHR:            {{"Bitwise", token.SHL}},
	token.ADD_ASSIGN:     {{"Assignment", token.SUB_ASSIGN}, dropOperator},
	token.SUB_ASSIGN:     {{"Assignment", token.ADD_ASSIGN}, dropOperator},
	token.MUL_ASSIGN:     {{"Assignment", token.QUO_ASSIGN}, dropOperator},
	token.QUO_ASSIGN:     {{"Assignment", token.MUL_ASSIGN}, dropOperator},
	token.REM_ASSIGN:     {{"Assignment", token.MUL_ASSIGN}, dropOperator},
	token.AND_ASSIGN:     {{"BitwiseAssignment", token.OR_ASSIGN}, dropOperator},
	token.OR_ASSIGN:      {{"BitwiseAssignment", token.AND_ASSIGN}, dropOperator},
	token.XOR_ASSIGN:     {{"BitwiseAssignment", token.AND_ASSIGN}, dropOperator},
	token.AND_NOT_ASSIGN: {{"BitwiseAssignment", token.AND_ASSIGN}, dropOperator},
	token.SHL_ASSIGN:     {{"BitwiseAssignment", token.SHR_ASSIGN}, dropOperator},
	token.SHR_ASSIGN:     {{"BitwiseAssignment", token.SHL_ASSIGN}, dropOperator},
	token.BREAK:          {{"LoopControl", token.CONTINUE}},
	token.CONTINUE:       {{"LoopControl", token.BREAK}},
}

var dropOperator = swap{"SelfAssignment", token.ASSIGN}

type edit struct {
	start, end  int
	replacement string
}

type finder struct {
	*pkg
	file  *file
	path  []ast.Node
	seen  map[edit]bool
	found []*mutant
}

func (p *pkg) mutantsOf(f *file) []*mutant {
	fd := &finder{pkg: p, file: f, seen: map[edit]bool{}}
	for _, decl := range f.tree.Decls {
		ast.Inspect(decl, func(node ast.Node) bool {
			if node == nil {
				fd.path = fd.path[:len(fd.path)-1]
				return true
			}
			fd.path = append(fd.path, node)
			fd.visit(node)
			return true
		})
	}
	return fd.found
}

func (fd *finder) visit(node ast.Node) {
	switch n := node.(type) {
	case *ast.BinaryExpr:
		if !fd.info.Types[n].IsType() && !fd.info.Types[n.Y].IsType() && !isTilde(n.Y) { // not a union of types
			fd.swapToken(n.OpPos, n.Op)
		}
	case *ast.IncDecStmt:
		fd.swapToken(n.TokPos, n.Tok)
	case *ast.AssignStmt:
		fd.swapToken(n.TokPos, n.Tok)
	case *ast.BranchStmt:
		fd.swapToken(n.TokPos, n.Tok)
	case *ast.UnaryExpr:
		switch n.Op {
		case token.SUB, token.ADD:
			fd.add("UnarySign", n.OpPos, n.OpPos+1, swaps[n.Op][0].to.String())
		case token.NOT:
			fd.add("NegationRemoval", n.OpPos, n.OpPos+1, "")
		}
	case *ast.Ident:
		if opposite, ok := map[string]string{"true": "false", "false": "true"}[n.Name]; ok && fd.info.Uses[n] == types.Universe.Lookup(n.Name) {
			fd.add("BooleanLiteral", n.Pos(), n.End(), opposite)
		}
	case *ast.BasicLit:
		if n.Kind == token.INT {
			fd.add("IntegerLiteral", n.Pos(), n.End(), successor(n.Value))
		}
	case *ast.ExprStmt, *ast.DeferStmt:
		if callOf(n.(ast.Stmt)) != nil {
			fd.add("CallRemoval", n.Pos(), n.End(), "")
		}
	case *ast.ReturnStmt:
		fd.dropErrors(n)
	case *ast.IfStmt:
		fd.force(n.Cond)
		fd.empty(n.Body)
		if block, ok := n.Else.(*ast.BlockStmt); ok {
			fd.empty(block)
		}
	case *ast.CaseClause:
		if isConditionCase(fd.path) {
			for _, condition := range n.List {
				fd.force(condition)
			}
		}
		fd.emptyClause(n.Body)
	case *ast.CommClause:
		fd.emptyClause(n.Body)
	}
}

// add records a mutant of the node being visited or, if one is given, of that child of it.
func (fd *finder) add(operator string, from, to token.Pos, replacement string, child ...ast.Node) {
	change := edit{fd.file.offset(from), fd.file.offset(to), replacement}
	if !slices.Contains(fd.Operators, operator) || fd.seen[change] || fd.file.text(from, to) == replacement {
		return
	}
	fd.seen[change] = true
	m := &mutant{
		File: fd.file.name, Start: change.start, End: change.end, Operator: operator, Replacement: replacement,
		Plan: separate, file: fd.file, path: slices.Concat(fd.path, child),
	}
	if why := fd.noise(m); why != "" && !fd.KeepNoise {
		m.Plan, m.Detail = ignored, why
	}
	fd.found = append(fd.found, m)
}

func (fd *finder) swapToken(pos token.Pos, tok token.Token) {
	for _, s := range swaps[tok] {
		fd.add(s.operator, pos, pos+token.Pos(len(tok.String())), s.to.String())
	}
}

func (fd *finder) force(condition ast.Expr) {
	fd.add("ConditionTrue", condition.Pos(), condition.End(), "true", condition)
	fd.add("ConditionFalse", condition.Pos(), condition.End(), "false", condition)
}

func (fd *finder) empty(block *ast.BlockStmt) {
	if fd.worthEmptying(block.List) {
		fd.add("BranchRemoval", block.Pos(), block.End(), "{}", block)
	}
}

func (fd *finder) emptyClause(body []ast.Stmt) {
	if fd.worthEmptying(body) {
		fd.add("BranchRemoval", body[0].Pos(), body[len(body)-1].End(), "")
	}
}

// worthEmptying is false where removing a call makes the same edit.
func (fd *finder) worthEmptying(body []ast.Stmt) bool {
	return len(body) > 1 || len(body) == 1 && (callOf(body[0]) == nil || !slices.Contains(fd.Operators, "CallRemoval"))
}

func (fd *finder) dropErrors(ret *ast.ReturnStmt) {
	var results *ast.FieldList
	for _, node := range fd.path {
		switch function := node.(type) {
		case *ast.FuncDecl:
			results = function.Type.Results
		case *ast.FuncLit:
			results = function.Type.Results
		}
	}
	if results == nil || results.NumFields() != len(ret.Results) {
		return
	}
	values := ret.Results
	for _, field := range results.List {
		count := max(len(field.Names), 1)
		if name, ok := field.Type.(*ast.Ident); ok && name.Name == "error" {
			for _, value := range values[:count] {
				fd.add("ErrorToNil", value.Pos(), value.End(), "nil")
			}
		}
		values = values[count:]
	}
}

func callOf(stmt ast.Stmt) *ast.CallExpr {
	switch s := stmt.(type) {
	case *ast.ExprStmt:
		call, _ := ast.Unparen(s.X).(*ast.CallExpr)
		return call
	case *ast.DeferStmt:
		return s.Call
	}
	return nil
}

// isConditionCase is whether path ends in a case of a switch that has no tag.
func isConditionCase(path []ast.Node) bool {
	statement, ok := path[len(path)-3].(*ast.SwitchStmt)
	return ok && statement.Tag == nil
}

func isTilde(expr ast.Expr) bool {
	unary, ok := expr.(*ast.UnaryExpr)
	return ok && unary.Op == token.TILDE
}

// successor adds one to an integer literal, and keeps its base.
func successor(literal string) string {
	value, _ := new(big.Int).SetString(literal, 0)
	value.Add(value, big.NewInt(1))
	if len(literal) < 2 || literal[0] != '0' {
		return value.String()
	}
	if base, ok := map[string]int{"0x": 16, "0b": 2, "0o": 8}[strings.ToLower(literal[:2])]; ok {
		return literal[:2] + value.Text(base)
	}
	return "0" + value.Text(8)
}
