package main

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
)

type file struct {
	name   string
	src    []byte
	tree   *ast.File
	base   int // the token.Pos of the first byte
	wanted bool
}

func (f *file) offset(pos token.Pos) int { return int(pos) - f.base }

func (f *file) text(from, to token.Pos) string { return string(f.src[f.offset(from):f.offset(to)]) }

func (f *file) generated() bool { return ast.IsGenerated(f.tree) }

func (f *file) usesCgo() bool {
	return slices.ContainsFunc(f.tree.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
}

// header is the source up to the end of the imports.
func (f *file) header() string {
	end := f.tree.Name.End()
	for _, decl := range f.tree.Decls {
		gen, ok := decl.(*ast.GenDecl)
		if !ok || gen.Tok != token.IMPORT {
			break
		}
		end = gen.End()
	}
	return f.text(f.tree.Package, end)
}

type pkg struct {
	request
	fset      *token.FileSet
	files     []*file
	importer  types.Importer
	types     *types.Package
	info      *types.Info
	typeError error
}

func load(req request, names []string) (*pkg, error) {
	p := &pkg{request: req, fset: token.NewFileSet()}
	p.importer = importer.ForCompiler(p.fset, "gc", func(path string) (io.ReadCloser, error) {
		if req.Exports[path] == "" {
			return nil, fmt.Errorf("%s does not build", path)
		}
		return os.Open(req.Exports[path])
	})
	var trees []*ast.File
	for _, name := range names {
		src, err := os.ReadFile(filepath.Join(req.Dir, name))
		if err != nil {
			return nil, err
		}
		tree, err := p.parse(name, src)
		if err != nil {
			return nil, err
		}
		p.files = append(p.files, &file{name, src, tree, int(tree.FileStart), slices.Contains(req.Mutate, name)})
		trees = append(trees, tree)
	}
	p.info = &types.Info{
		Types:     map[ast.Expr]types.TypeAndValue{},
		Defs:      map[*ast.Ident]types.Object{},
		Uses:      map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{},
	}
	var problems []types.Error
	if p.types, problems = p.check(trees, p.info); len(problems) > 0 {
		p.typeError = problems[0]
	}
	return p, nil
}

func (p *pkg) parse(name string, src []byte) (*ast.File, error) {
	return parser.ParseFile(p.fset, filepath.Join(p.Dir, name), src, parser.ParseComments|parser.SkipObjectResolution)
}

func (p *pkg) check(trees []*ast.File, info *types.Info) (*types.Package, []types.Error) {
	checked := types.NewPackage(p.ImportPath, "")
	return checked, p.checkInto(checked, trees, info)
}

// checkInto adds files to a package, which may be one that has been checked before.
func (p *pkg) checkInto(target *types.Package, trees []*ast.File, info *types.Info) []types.Error {
	var problems []types.Error
	config := &types.Config{
		Importer:    p.importer,
		GoVersion:   p.GoVersion,
		Sizes:       types.SizesFor("gc", p.GoArch),
		FakeImportC: true,
		Error:       func(err error) { problems = append(problems, err.(types.Error)) },
	}
	_ = types.NewChecker(config, p.fset, target, info).Files(trees) // the first of the problems
	return problems
}

func (p *pkg) isConstant(node ast.Node) bool {
	expr, ok := node.(ast.Expr)
	return ok && p.info.Types[expr].Value != nil
}

// callee is the function, method or builtin that a call names, if it names one.
func (p *pkg) callee(call *ast.CallExpr) types.Object {
	switch fun := ast.Unparen(call.Fun).(type) {
	case *ast.Ident:
		return p.info.Uses[fun]
	case *ast.SelectorExpr:
		return p.info.Uses[fun.Sel]
	}
	return nil
}

// calleeName is the full name of what a call names, such as "min", "fmt.Errorf" or "(time.Time).After".
func (p *pkg) calleeName(call *ast.CallExpr) string {
	switch callee := p.callee(call).(type) {
	case *types.Builtin:
		return callee.Name()
	case *types.Func:
		return callee.FullName()
	}
	return ""
}

func (p *pkg) callsBuiltin(call *ast.CallExpr, names ...string) bool {
	builtin, ok := p.callee(call).(*types.Builtin)
	return ok && slices.Contains(names, builtin.Name())
}

// spell returns source text that means t at pos, if the file's imports and what is shadowed there allow one.
func (p *pkg) spell(t types.Type, f *file, pos token.Pos) (string, bool) {
	if t == nil {
		return "", false
	}
	t = types.Default(t)
	text := types.TypeString(t, func(other *types.Package) string {
		for _, spec := range f.tree.Imports {
			if name := p.info.PkgNameOf(spec); name != nil && name.Imported() == other && name.Name() != "." {
				return name.Name()
			}
		}
		return ""
	})
	meant, err := types.Eval(p.fset, p.types, pos, text)
	return text, err == nil && meant.IsType() && types.Identical(meant.Type, t)
}
