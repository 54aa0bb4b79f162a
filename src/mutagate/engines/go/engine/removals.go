// The operators that keep statements from running. Where two would have the same effect, only one makes a mutant.

package main

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// removalOf is the operator that removes a statement, or nothing.
func removalOf(stmt ast.Stmt) string {
	if callOf(stmt) != nil {
		return "CallRemoval"
	}
	switch s := stmt.(type) {
	case *ast.ExprStmt:
		return "ReceiveRemoval"
	case *ast.SendStmt:
		return "SendRemoval"
	case *ast.GoStmt:
		return "GoRemoval"
	case *ast.AssignStmt:
		if s.Tok != token.DEFINE && !onlyUsesNames(s) {
			return "AssignmentRemoval"
		}
	}
	return ""
}

// onlyUsesNames is true of `_ = x`, which is written for the compiler.
func onlyUsesNames(assign *ast.AssignStmt) bool {
	for _, target := range assign.Lhs {
		if name, ok := target.(*ast.Ident); !ok || name.Name != "_" {
			return false
		}
	}
	return !slices.ContainsFunc(assign.Rhs, func(value ast.Expr) bool {
		switch value.(type) {
		case *ast.CallExpr, *ast.UnaryExpr:
			return true
		}
		return false
	})
}

func (fd *finder) remove(stmt ast.Stmt) {
	operator := removalOf(stmt)
	if operator == "" {
		return
	}
	if operator != "CallRemoval" && (fd.isPartOfHeader(stmt) || fd.isWholeBranch(stmt)) {
		return
	}
	fd.add(operator, stmt.Pos(), stmt.End(), "")
}

// isPartOfHeader is true of the step of a loop, of what a select waits for, and of the guard of a type switch.
func (fd *finder) isPartOfHeader(stmt ast.Stmt) bool {
	switch parent := fd.parent().(type) {
	case *ast.ForStmt:
		return parent.Post == stmt
	case *ast.CommClause:
		return parent.Comm == stmt
	case *ast.TypeSwitchStmt:
		return parent.Assign == stmt
	}
	return false
}

// isWholeBranch is whether emptying a branch removes this statement and no other.
func (fd *finder) isWholeBranch(stmt ast.Stmt) bool {
	if !fd.enabled("BranchRemoval") || !slices.Equal(bodyOf(fd.parent()), []ast.Stmt{stmt}) {
		return false
	}
	_, isInIf := fd.path[len(fd.path)-3].(*ast.IfStmt)
	return isInIf || isClause(fd.parent().(ast.Stmt))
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
	return len(body) > 1 || len(body) == 1 && (callOf(body[0]) == nil || !fd.enabled("CallRemoval"))
}

// isSkippedByAnother is whether the body is one statement, which another mutant already keeps from having any effect.
func (fd *finder) isSkippedByAnother(body []ast.Stmt) bool {
	if len(body) != 1 {
		return false
	}
	switch stmt := body[0].(type) {
	case *ast.IfStmt:
		return stmt.Init == nil && stmt.Else == nil && fd.enabled("ConditionFalse")
	case *ast.ForStmt, *ast.RangeStmt:
		return fd.enabled("LoopSkip")
	}
	return fd.enabled(removalOf(body[0]))
}

func (fd *finder) skipLoop(body *ast.BlockStmt) {
	if len(body.List) > 0 && !fd.isSkippedByAnother(body.List) {
		fd.insertFirst("LoopSkip", body, "break")
	}
}

// skipFunction makes a function return zero values at once. One that does nothing else anyway panics instead, which
// any test that calls it will notice.
func (fd *finder) skipFunction(signature *ast.FuncType, body *ast.BlockStmt) {
	if body == nil || len(body.List) == 0 {
		return
	}
	var zeros []string
	for _, result := range resultTypes(signature) {
		zeros = append(zeros, fd.zeroOf(result))
	}
	if len(zeros) == 0 && fd.isSkippedByAnother(body.List) {
		return
	}
	if ret, ok := body.List[0].(*ast.ReturnStmt); ok && (len(ret.Results) == len(zeros) || len(ret.Results) == 0) {
		nonZero := slices.DeleteFunc(slices.Clone(ret.Results), fd.isZeroLiteral)
		if len(nonZero) == 0 && !slices.ContainsFunc(ret.Results, fd.hasLiteralMutant) {
			fd.insertFirst("BodyPanic", body, `panic("mutant")`)
		}
		if len(nonZero) == 0 || len(nonZero) == 1 && fd.enabled("ReturnValue") {
			return
		}
	}
	fd.insertFirst("BodyRemoval", body, strings.TrimSpace("return "+strings.Join(zeros, ", ")))
}

// insertFirst edits only the opening brace, so an entry for the mutant outlasts changes to the rest of the block.
func (fd *finder) insertFirst(operator string, block *ast.BlockStmt, statement string) {
	fd.add(operator, block.Lbrace, block.Lbrace+1, "{ "+statement+";", block)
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
