package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

var loggers = []string{
	"log", "log/slog", "golang.org/x/exp/slog", "go.uber.org/zap", "github.com/sirupsen/logrus", "github.com/rs/zerolog",
	"github.com/rs/zerolog/log", "github.com/golang/glog", "github.com/go-logr/logr", "k8s.io/klog/v2",
}

var logVerbs = []string{"Print", "Log", "Trace", "Debug", "Info", "Warn", "Error", "Msg", "Send"}

// The functions whose string arguments are only read by people.
var errorMakers = []string{
	"panic", "errors.New", "fmt.Errorf", "github.com/pkg/errors.New", "github.com/pkg/errors.Errorf",
	"github.com/pkg/errors.Wrap", "github.com/pkg/errors.Wrapf", "golang.org/x/xerrors.New", "golang.org/x/xerrors.Errorf",
}

// noise names the built-in rule that a mutant falls under by its types, or nothing. The gate decides which rules hold.
func (p *pkg) noise(m *mutant) string {
	if _, isBlock := m.node().(*ast.BlockStmt); isBlock || m.Operator == "BranchRemoval" {
		if !slices.ContainsFunc(bodyOf(m.node()), func(stmt ast.Stmt) bool { return !p.onlyLogs(stmt) }) {
			return "logging"
		}
		return ""
	}
	if m.Operator == "StringLiteral" && p.isErrorText(m.path) {
		return "error-message"
	}
	for i := len(m.path) - 1; i > 0; i-- {
		if stmt, ok := m.path[i].(ast.Stmt); ok {
			if p.onlyLogs(stmt) {
				return "logging"
			}
			break
		}
		if call, ok := m.path[i-1].(*ast.CallExpr); ok && p.capacityOf(call) == m.path[i] {
			return "capacity"
		}
	}
	return ""
}

// isErrorText is false of a literal that an Error method returns whole, which may be that method's only mutant.
func (p *pkg) isErrorText(path []ast.Node) bool {
	if call := p.callWithText(path); call != nil {
		function, ok := p.callee(call).(*types.Func)
		isFatalLog := ok && function.Pkg() != nil && slices.Contains(loggers, function.Pkg().Path()) && endsTheFlow(call)
		if isFatalLog || slices.Contains(errorMakers, p.calleeName(call)) {
			return true
		}
	}
	method, ok := path[0].(*ast.FuncDecl)
	_, isReturnedWhole := path[len(path)-2].(*ast.ReturnStmt)
	return ok && method.Recv != nil && method.Name.Name == "Error" && !isReturnedWhole && isInReturn(path)
}

func isInReturn(path []ast.Node) bool {
	return slices.ContainsFunc(path, func(node ast.Node) bool {
		_, ok := node.(*ast.ReturnStmt)
		return ok
	})
}

// callWithText is the call that the string at the end of path is passed to, perhaps joined or formatted first.
func (p *pkg) callWithText(path []ast.Node) *ast.CallExpr {
	for i := len(path) - 2; i > 0; i-- {
		switch node := path[i].(type) {
		case *ast.ParenExpr:
		case *ast.BinaryExpr:
			if node.Op != token.ADD {
				return nil
			}
		case *ast.CallExpr:
			if !strings.HasPrefix(p.calleeName(node), "fmt.Sprint") {
				return node
			}
		default:
			return nil
		}
	}
	return nil
}

// endsTheFlow is true of Fatal and Panic, wherever in a chain of calls they stand.
func endsTheFlow(call *ast.CallExpr) bool {
	chain := types.ExprString(call.Fun)
	return strings.Contains(chain, "Fatal") || strings.Contains(chain, "Panic")
}

func (p *pkg) onlyLogs(stmt ast.Stmt) bool {
	call := callOf(stmt)
	if call == nil {
		return false
	}
	function, ok := p.callee(call).(*types.Func)
	if !ok || function.Pkg() == nil || !slices.Contains(loggers, function.Pkg().Path()) {
		return false
	}
	isVerb := slices.ContainsFunc(logVerbs, func(verb string) bool { return strings.HasPrefix(function.Name(), verb) })
	return isVerb && !endsTheFlow(call)
}

func (p *pkg) capacityOf(call *ast.CallExpr) ast.Node {
	if !p.callsBuiltin(call, "make") || p.info.TypeOf(call) == nil {
		return nil
	}
	if _, isMap := p.info.TypeOf(call).Underlying().(*types.Map); len(call.Args) == 3 || isMap && len(call.Args) == 2 {
		return call.Args[len(call.Args)-1]
	}
	return nil
}

// bodyOf is the list of statements that a node holds directly.
func bodyOf(node ast.Node) []ast.Stmt {
	switch n := node.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}
