package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

var loggers = []string{
	"log", "log/slog", "golang.org/x/exp/slog", "go.uber.org/zap", "github.com/sirupsen/logrus", "github.com/rs/zerolog",
	"github.com/rs/zerolog/log", "github.com/golang/glog", "github.com/go-logr/logr", "k8s.io/klog/v2",
}

var logVerbs = []string{"Print", "Log", "Trace", "Debug", "Info", "Warn", "Error", "Msg", "Send"}

// noise says why no test should have to notice a mutant, or nothing.
func (p *pkg) noise(m *mutant) string {
	if m.Operator == "BranchRemoval" {
		if !slices.ContainsFunc(bodyOf(m.node()), func(stmt ast.Stmt) bool { return !p.onlyLogs(stmt) }) {
			return "logging"
		}
		return ""
	}
	for i := len(m.path) - 1; i > 0; i-- {
		if stmt, ok := m.path[i].(ast.Stmt); ok {
			if p.onlyLogs(stmt) {
				return "logging"
			}
			break
		}
		if call, ok := m.path[i-1].(*ast.CallExpr); ok && p.capacityOf(call) == m.path[i] {
			return "the capacity of make"
		}
	}
	return ""
}

// onlyLogs leaves out Fatal and Panic, which end the flow of control, wherever in a chain of calls they stand.
func (p *pkg) onlyLogs(stmt ast.Stmt) bool {
	call := callOf(stmt)
	if call == nil {
		return false
	}
	function, ok := p.callee(call).(*types.Func)
	if !ok || function.Pkg() == nil || !slices.Contains(loggers, function.Pkg().Path()) {
		return false
	}
	chain := types.ExprString(call.Fun)
	isVerb := slices.ContainsFunc(logVerbs, func(verb string) bool { return strings.HasPrefix(function.Name(), verb) })
	return isVerb && !strings.Contains(chain, "Fatal") && !strings.Contains(chain, "Panic")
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
