package repotest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/goldentest"
)

const apiGolden = "testdata/api.golden"

// The golden file lists the promised names. It must have all that the examples use. The public packages export
// more, for the command's own packages, and those names are free to change.
func TestAPIIsPromised(t *testing.T) {
	var public []string
	for _, p := range listPackages(t, "./...") {
		if p.Name != "main" && !strings.Contains(p.ImportPath, "/internal/") {
			public = append(public, p.ImportPath)
		}
	}
	// The examples import the log package, which the libraries need not.
	packages := listPackages(t, append([]string{"-deps", "-export", "log"}, public...)...)
	loader := compiledImporter(packages)
	recorded := strings.Split(read(t, "internal/testkit/repotest/"+apiGolden), "\n")
	inExamples := usedByExamples(t, loader, public)
	var promised []string
	for _, path := range public {
		p, err := loader.Import(path)
		check(t, err)
		a := api{of: p, lines: map[string]types.Object{}}
		for _, name := range p.Scope().Names() {
			a.addObject(p.Scope().Lookup(name))
		}
		for line, object := range a.lines {
			if inExamples[object] || slices.Contains(recorded, line) {
				promised = append(promised, line)
			}
		}
	}
	for _, line := range promised {
		if strings.Contains(line, "/internal/") {
			t.Errorf("only standard and public types can be promised: %s", line)
		}
	}
	goldentest.Promises(t, apiGolden, promised)
}

func usedByExamples(t *testing.T, loader types.Importer, packages []string) map[types.Object]bool {
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	for _, path := range packages {
		folder, _ := own(path)
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, inRoot(folder+"/example_test.go"), nil, 0)
		check(t, err)
		_, err = (&types.Config{Importer: loader}).Check(path+"_test", files, []*ast.File{file}, info)
		check(t, err)
	}
	used := map[types.Object]bool{}
	for _, object := range info.Uses {
		switch instance := object.(type) { // A generic type has a copy of its members for each instance.
		case *types.Func:
			object = instance.Origin()
		case *types.Var:
			object = instance.Origin()
		}
		used[object] = true
	}
	return used
}

// An api describes a package's exported names, one to a line, so that a compatible change only adds lines.
type api struct {
	of    *types.Package
	lines map[string]types.Object
}

func (a *api) add(object types.Object, format string, args ...any) {
	folder, _ := own(a.of.Path())
	a.lines[folder+": "+fmt.Sprintf(format, args...)] = object
}

// qualify spells out the path of an internal package, so that the test can refuse it.
func (a *api) qualify(other *types.Package) string {
	switch {
	case other == a.of:
		return ""
	case strings.Contains(other.Path(), "/internal/"):
		return other.Path()
	}
	return other.Name()
}

func (a *api) addObject(object types.Object) {
	if !object.Exported() {
		return
	}
	switch object := object.(type) {
	case *types.Const:
		a.add(object, "const %s %s = %s", object.Name(), a.text(object.Type()), object.Val().ExactString())
	case *types.Var:
		a.add(object, "var %s %s", object.Name(), a.text(object.Type()))
	case *types.Func:
		a.add(object, "func %s%s", object.Name(), a.signature(object.Signature()))
	case *types.TypeName:
		a.addType(object)
	}
}

func (a *api) addType(object *types.TypeName) {
	name := object.Name()
	named, ok := object.Type().(*types.Named)
	if !ok {
		a.add(object, "type %s = %s", name, a.text(types.Unalias(object.Type())))
		return
	}
	if structure, ok := named.Underlying().(*types.Struct); ok {
		a.add(object, "type %s struct", a.text(named))
		for i := range structure.NumFields() {
			if field := structure.Field(i); field.Exported() {
				typeAndTag := strings.TrimSpace(a.text(field.Type()) + " " + structure.Tag(i))
				a.add(field, "field %s.%s %s", name, field.Name(), typeAndTag)
			}
		}
	} else {
		// An interface is one line, since a new method breaks those who implement it.
		a.add(object, "type %s %s", a.text(named), a.text(named.Underlying()))
	}
	for method := range named.Methods() {
		if method.Exported() {
			signature := method.Signature()
			a.add(method, "method (%s) %s%s", a.text(signature.Recv().Type()), method.Name(), a.signature(signature))
		}
	}
}

func (a *api) text(t types.Type) string { return types.TypeString(t, a.qualify) }

// signature leaves out the names of parameters, which are free to change.
func (a *api) signature(s *types.Signature) string {
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var variables []*types.Var
		for v := range tuple.Variables() {
			variables = append(variables, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(variables...)
	}
	text := ""
	for p := range s.TypeParams().TypeParams() {
		text += fmt.Sprintf("[%s %s]", p, a.text(p.Constraint()))
	}
	bare := types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())
	return text + strings.TrimPrefix(a.text(bare), "func")
}
