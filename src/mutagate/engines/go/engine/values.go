// The operators that put one value in place of another.

package main

import (
	"bytes"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

const otherText = `"mutant"`

var formatVerb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

func (fd *finder) changeLiteral(literal *ast.BasicLit) {
	switch literal.Kind {
	case token.INT:
		fd.add("IntegerLiteral", literal.Pos(), literal.End(), successor(literal.Value))
	case token.FLOAT:
		fd.add("FloatLiteral", literal.Pos(), literal.End(), largerFloat(literal.Value))
	case token.STRING:
		fd.changeString(literal)
	}
}

func (fd *finder) changeString(literal *ast.BasicLit) {
	switch fd.parent().(type) {
	case *ast.ImportSpec, *ast.Field: // a path, or a tag
		return
	}
	// The parser drops the carriage returns of a raw string from its value, and so from its length.
	start := fd.file.offset(literal.Pos())
	end := literal.End()
	if fd.file.src[start] == '`' {
		end = literal.Pos() + token.Pos(bytes.IndexByte(fd.file.src[start+1:], '`')+2)
	}
	replacement := `""`
	if fd.isZeroLiteral(literal) {
		replacement = otherText
	}
	fd.add("StringLiteral", literal.Pos(), end, replacement)

	if call := fd.callWithText(fd.path); call == nil || fd.calleeName(call) != "fmt.Errorf" {
		return
	}
	text := fd.file.text(literal.Pos(), end)
	for _, span := range formatVerb.FindAllStringIndex(text, -1) {
		if verb, wraps := strings.CutSuffix(text[span[0]:span[1]], "w"); wraps {
			fd.add("ErrorWrap", literal.Pos()+token.Pos(span[0]), literal.Pos()+token.Pos(span[1]), verb+"v")
		}
	}
}

// replaceResults leaves a returned literal to the operators for literals.
func (fd *finder) replaceResults(ret *ast.ReturnStmt) {
	results := resultTypes(enclosingFunction(fd.path))
	if len(results) != len(ret.Results) {
		return
	}
	for i, value := range ret.Results {
		if name, ok := results[i].(*ast.Ident); ok && name.Name == "error" {
			fd.add("ErrorToNil", value.Pos(), value.End(), "nil")
			continue
		}
		if fd.isZeroLiteral(value) || fd.hasLiteralMutant(value) {
			continue
		}
		for _, replacement := range fd.otherValues(value, fd.zeroOf(results[i])) {
			fd.add("ReturnValue", value.Pos(), value.End(), replacement)
		}
	}
}

// otherValues are the zero value and, for a boolean or in place of a constant that is zero, one that is not.
func (fd *finder) otherValues(value ast.Expr, zero string) []string {
	nonZero := map[string]string{"0": "1", `""`: otherText, "false": "true"}[zero]
	known := fd.info.Types[value].Value
	switch {
	case known != nil && known.ExactString() == zero:
		return []string{nonZero}
	case known == nil && zero == "false":
		return []string{zero, nonZero}
	}
	return []string{zero}
}

// dropField takes the comma too. A literal value is left to its own operator.
func (fd *finder) dropField(field *ast.KeyValueExpr) {
	key, _ := field.Key.(*ast.Ident)
	if variable, ok := fd.info.Uses[key].(*types.Var); !ok || !variable.IsField() {
		return
	}
	if fd.isZeroLiteral(field.Value) || fd.hasLiteralMutant(field.Value) {
		return
	}
	end := field.End()
	after := fd.file.src[fd.file.offset(end):]
	if rest := bytes.TrimLeft(after, " \t"); rest[0] == ',' {
		end += token.Pos(len(after) - len(rest) + 1)
	}
	fd.add("FieldRemoval", field.Pos(), end, "")
}

func (p *pkg) isPredeclared(name *ast.Ident) bool {
	return p.info.Uses[name] == types.Universe.Lookup(name.Name)
}

func (p *pkg) hasLiteralMutant(value ast.Expr) bool {
	switch v := value.(type) {
	case *ast.BasicLit:
		return v.Kind == token.INT || v.Kind == token.FLOAT || v.Kind == token.STRING
	case *ast.Ident:
		return (v.Name == "true" || v.Name == "false") && p.isPredeclared(v)
	}
	return false
}

// isZeroLiteral is true of nil, false, 0, "" and a struct literal with no fields.
func (p *pkg) isZeroLiteral(value ast.Expr) bool {
	switch v := value.(type) {
	case *ast.BasicLit:
		text := constant.MakeFromLiteral(v.Value, v.Kind, 0).ExactString()
		return text == "0" || text == `""`
	case *ast.Ident:
		return v.Name == "nil" || v.Name == "false"
	case *ast.CompositeLit:
		return len(v.Elts) == 0 && v.Type != nil && strings.HasSuffix(p.zeroOf(v.Type), "{}")
	}
	return false
}

// zeroOf spells the zero value of a type as people would.
func (p *pkg) zeroOf(typeName ast.Expr) string {
	meant := p.info.TypeOf(typeName)
	anyZero := "*new(" + types.ExprString(typeName) + ")"
	if _, isParameter := meant.(*types.TypeParam); isParameter || meant == nil {
		return anyZero
	}
	switch t := meant.Underlying().(type) {
	case *types.Struct, *types.Array:
		return types.ExprString(typeName) + "{}"
	case *types.Basic:
		switch {
		case t.Info()&types.IsBoolean != 0:
			return "false"
		case t.Info()&types.IsString != 0:
			return `""`
		case t.Info()&types.IsNumeric != 0:
			return "0"
		}
		return anyZero
	}
	return "nil"
}

func enclosingFunction(path []ast.Node) *ast.FuncType {
	var signature *ast.FuncType
	for _, node := range path {
		switch function := node.(type) {
		case *ast.FuncDecl:
			signature = function.Type
		case *ast.FuncLit:
			signature = function.Type
		}
	}
	return signature
}

// resultTypes has one type for each result, also where several share one in the source.
func resultTypes(signature *ast.FuncType) []ast.Expr {
	if signature.Results == nil {
		return nil
	}
	var results []ast.Expr
	for _, field := range signature.Results.List {
		for range max(len(field.Names), 1) {
			results = append(results, field.Type)
		}
	}
	return results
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

// largerFloat adds one, or doubles a number so large that a float32 would lose the one.
func largerFloat(literal string) string {
	value, _ := constant.Float64Val(constant.MakeFromLiteral(literal, token.FLOAT, 0))
	step := 1.0
	if value > 1e7 {
		step = value
	}
	text := strconv.FormatFloat(value+step, 'g', 15, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}
