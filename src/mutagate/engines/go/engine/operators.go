package main

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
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
	Noise       string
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

var textOpposites = [][2]string{
	{"HasPrefix", "HasSuffix"}, {"TrimPrefix", "TrimSuffix"}, {"CutPrefix", "CutSuffix"}, {"TrimLeft", "TrimRight"},
	{"ToUpper", "ToLower"}, {"Index", "LastIndex"}, {"IndexByte", "LastIndexByte"},
}

// By what stands before the name in a function's full name. The builtins have nothing there.
var opposites = map[string][][2]string{
	"":             {{"min", "max"}},
	"math.":        {{"Min", "Max"}, {"Floor", "Ceil"}},
	"slices.":      {{"Min", "Max"}, {"MinFunc", "MaxFunc"}},
	"strings.":     textOpposites,
	"bytes.":       textOpposites,
	"unicode.":     {{"ToUpper", "ToLower"}, {"IsUpper", "IsLower"}},
	"(time.Time).": {{"Before", "After"}},
}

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
			fd.dropOperands(n)
		}
	case *ast.IncDecStmt:
		fd.swapToken(n.TokPos, n.Tok)
	case *ast.AssignStmt:
		fd.swapToken(n.TokPos, n.Tok)
		fd.remove(n)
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
		if opposite, ok := map[string]string{"true": "false", "false": "true"}[n.Name]; ok && fd.isPredeclared(n) {
			fd.add("BooleanLiteral", n.Pos(), n.End(), opposite)
		}
	case *ast.BasicLit:
		fd.changeLiteral(n)
	case *ast.CallExpr:
		fd.callOpposite(n)
	case *ast.KeyValueExpr:
		fd.dropField(n)
	case *ast.ExprStmt, *ast.DeferStmt, *ast.SendStmt, *ast.GoStmt:
		fd.remove(n.(ast.Stmt))
	case *ast.ReturnStmt:
		fd.replaceResults(n)
	case *ast.FuncDecl:
		fd.skipFunction(n.Type, n.Body)
	case *ast.FuncLit:
		if enclosingFunction(fd.path[:len(fd.path)-1]) == nil {
			fd.skipFunction(n.Type, n.Body)
		}
	case *ast.ForStmt:
		fd.skipLoop(n.Body)
	case *ast.RangeStmt:
		fd.skipLoop(n.Body)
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

func (fd *finder) parent() ast.Node { return fd.path[len(fd.path)-2] }

func (fd *finder) enabled(operator string) bool { return slices.Contains(fd.Operators, operator) }

// add records a mutant of the node being visited or, if one is given, of that child of it.
func (fd *finder) add(operator string, from, to token.Pos, replacement string, child ...ast.Node) {
	change := edit{fd.file.offset(from), fd.file.offset(to), replacement}
	if !fd.enabled(operator) || fd.seen[change] || fd.file.text(from, to) == replacement {
		return
	}
	fd.seen[change] = true
	m := &mutant{
		File: fd.file.name, Start: change.start, End: change.end, Operator: operator, Replacement: replacement,
		Plan: separate, file: fd.file, path: slices.Concat(fd.path, child),
	}
	m.Noise = fd.noise(m)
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

// dropOperands puts the operator's neutral value in place of each operand. In a chain, only the ends count.
func (fd *finder) dropOperands(expr *ast.BinaryExpr) {
	if !isLogical(expr) {
		return
	}
	for _, operand := range []ast.Expr{expr.X, expr.Y} {
		if inner, ok := ast.Unparen(operand).(*ast.BinaryExpr); !ok || inner.Op != expr.Op {
			fd.add("OperandRemoval", operand.Pos(), operand.End(), strconv.FormatBool(expr.Op == token.LAND), operand)
		}
	}
}

// callOpposite renames the function of a call.
func (fd *finder) callOpposite(call *ast.CallExpr) {
	name, ok := call.Fun.(*ast.Ident)
	if selector, isSelector := call.Fun.(*ast.SelectorExpr); isSelector {
		name, ok = selector.Sel, true
	}
	if !ok {
		return
	}
	owner := strings.TrimSuffix(fd.calleeName(call), name.Name)
	for _, pair := range opposites[owner] {
		if index := slices.Index(pair[:], name.Name); index >= 0 && fd.calleeName(call) != "" {
			fd.add("OppositeCall", name.Pos(), name.End(), pair[1-index])
		}
	}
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
