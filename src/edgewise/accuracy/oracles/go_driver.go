// Prints what go/types binds in a project, as JSON. The argument is the root; standard input lists the files.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"unicode/utf8"
)

type target struct {
	Path  string `json:"path"`
	Line  int    `json:"line"`
	Start int    `json:"start"`
	Name  string `json:"name"`
}

type site struct {
	Kind    string   `json:"kind"`
	Path    string   `json:"path"`
	Line    int      `json:"line"`
	Column  int      `json:"column"`
	Name    string   `json:"name"`
	Targets []target `json:"targets"`
}

type module struct {
	path, folder string
	listed       map[string]string
}

type variant struct {
	folder    string
	withTests bool
}

var (
	root       string
	fileSet    = token.NewFileSet()
	paths      = map[string]string{} // of the project's files, from absolute to relative
	folders    = map[string]bool{}
	texts      = map[string][]byte{}
	modules    = map[string]*module{}
	packages   = map[variant]*types.Package{}
	moduleLine = regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`)

	relativePath = regexp.MustCompile(`\s("\.[^"]*"|\.\S*)`)

	concrete   []*types.Named
	contracts  []contract
	incomplete = map[types.Type]bool{}

	truth struct {
		Oracle   string   `json:"oracle"`
		Sites    []site   `json:"sites"`
		Unjudged int      `json:"unjudged"`
		Warnings []string `json:"warnings"`
	}
)

// An interface of the project. Its name is nil if it has none.
type contract struct {
	name *types.TypeName
	of   types.Type
}

func main() {
	root = os.Args[1]
	var listed []string
	if err := json.NewDecoder(os.Stdin).Decode(&listed); err != nil {
		panic(err)
	}
	for _, path := range listed {
		paths[filepath.Join(root, path)] = path
		folders[filepath.Dir(filepath.Join(root, path))] = true
	}
	truth.Oracle, truth.Sites, truth.Warnings = "go/types "+strings.TrimPrefix(runtime.Version(), "go"), []site{}, []string{}
	done := map[string]bool{}
	for _, path := range listed {
		if folder := filepath.Dir(filepath.Join(root, path)); !done[folder] {
			done[folder] = true
			load(folder, moduleOf(folder))
			found, _ := build.ImportDir(folder, 0)
			check(folder, found.XTestGoFiles, moduleOf(folder), true)
		}
	}
	relate()
	json.NewEncoder(os.Stdout).Encode(truth)
}

// The module around a folder, with the folder of each package that the go command finds for it.
func moduleOf(folder string) *module {
	if modules[folder] != nil {
		return modules[folder]
	}
	found := &module{folder: folder, listed: map[string]string{}}
	text, _ := os.ReadFile(filepath.Join(folder, "go.mod"))
	if match := moduleLine.FindSubmatch(text); match != nil {
		found.path = string(match[1])
		command := exec.Command("go", "list", "-e", "-deps", "-test", "-f", "{{.ImportPath}}\t{{.Dir}}", "./...")
		var complaint strings.Builder
		command.Dir, command.Stderr = folder, &complaint
		command.Env = append(os.Environ(), "GOWORK="+copyWorkspace(folder))
		output, err := command.Output()
		if err != nil {
			first, _, _ := strings.Cut(complaint.String(), "\n")
			truth.Warnings = append(truth.Warnings, fmt.Sprintf("the dependencies of %s are unknown: %s", found.path, first))
		}
		for _, line := range strings.Split(string(output), "\n") {
			if path, place, _ := strings.Cut(line, "\t"); place != "" {
				found.listed[path] = place
			}
		}
	} else if parent := filepath.Dir(folder); parent != folder {
		found = moduleOf(parent)
	}
	modules[folder] = found
	return found
}

// A copy of a module's go.work in the working directory, since the go command writes go.work.sum beside it.
func copyWorkspace(folder string) string {
	text, err := os.ReadFile(filepath.Join(folder, "go.work"))
	if parent := filepath.Dir(folder); err != nil && parent != folder {
		return copyWorkspace(parent)
	} else if err != nil {
		return "off"
	}
	text = relativePath.ReplaceAllFunc(text, func(match []byte) []byte {
		return fmt.Appendf(nil, "%c%q", match[0], filepath.Join(folder, strings.Trim(string(match[1:]), `"`)))
	})
	copied, _ := filepath.Abs("copy.work")
	sums, _ := os.ReadFile(filepath.Join(folder, "go.work.sum"))
	if err := cmp.Or(os.WriteFile(copied, text, 0o600), os.WriteFile(copied+".sum", sums, 0o600)); err != nil {
		panic(err)
	}
	return copied
}

func (m *module) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	standard := filepath.Join(build.Default.GOROOT, "src")
	places := []string{m.listed[path], filepath.Join(standard, path), filepath.Join(standard, "vendor", path)}
	if inner, ok := strings.CutPrefix(path+"/", m.path+"/"); ok {
		places = append(places, filepath.Join(m.folder, inner))
	}
	if own := filepath.Join(m.folder, path); m.path == "std" && folders[own] {
		places = []string{own}
	}
	for _, place := range places {
		if status, err := os.Stat(place); err == nil && status.IsDir() {
			if loaded := load(place, m); loaded != nil {
				return loaded, nil
			}
		}
	}
	return nil, fmt.Errorf("%s is missing", path)
}

// A project's package is checked together with its tests, so that each type exists once. Tests may import each
// other's packages, and then one of those is checked again without.
func load(folder string, m *module) *types.Package {
	key := variant{folder, folders[folder]}
	loaded, begun := packages[key]
	if begun && loaded == nil {
		key.withTests = false
		loaded, begun = packages[key]
	}
	if !begun {
		packages[key] = nil
		found, _ := build.ImportDir(folder, 0)
		names := found.GoFiles
		if key.withTests {
			names, m = append(names, found.TestGoFiles...), moduleOf(folder)
		}
		loaded = check(folder, names, m, key.withTests)
		packages[key] = loaded
	}
	return loaded
}

func check(folder string, names []string, m *module, judged bool) *types.Package {
	var files []*ast.File
	for _, name := range names {
		path := filepath.Join(folder, name)
		text, _ := os.ReadFile(path)
		if judged {
			texts[path] = text
		}
		if file, _ := parser.ParseFile(fileSet, path, text, parser.SkipObjectResolution); file != nil {
			files = append(files, file)
		}
	}
	if files == nil {
		return nil
	}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}, Defs: map[*ast.Ident]types.Object{}}
	info.Types = map[ast.Expr]types.TypeAndValue{}
	config := types.Config{Importer: m, IgnoreFuncBodies: !judged, FakeImportC: true, Error: func(error) {}}
	checked, _ := config.Check(folder+":"+files[0].Name.Name, fileSet, files, info)
	for _, file := range files {
		if judged {
			walk(file, info)
		}
	}
	return checked
}

// Add a site, with no target if the object is nil or lies outside the project.
func add(kind string, at token.Pos, name string, object types.Object) {
	place := fileSet.PositionFor(at, false)
	if paths[place.Filename] == "" {
		return
	}
	before := bytes.TrimPrefix(texts[place.Filename][place.Offset-place.Column+1:place.Offset], []byte("\ufeff"))
	made := site{kind, paths[place.Filename], place.Line, utf8.RuneCount(before) + 1, name, []target{}}
	if object != nil {
		if home := fileSet.PositionFor(object.Pos(), false); paths[home.Filename] != "" {
			made.Targets = []target{{paths[home.Filename], home.Line, home.Line, object.Name()}}
		}
	}
	truth.Sites = append(truth.Sites, made)
}

// The last name of a callee or a type, and whether an index or type arguments follow it.
func lastName(expression ast.Expr) (*ast.Ident, bool) {
	switch node := expression.(type) {
	case *ast.Ident:
		return node, false
	case *ast.SelectorExpr:
		return node.Sel, false
	case *ast.ParenExpr:
		return lastName(node.X)
	case *ast.IndexExpr:
		name, _ := lastName(node.X)
		return name, true
	case *ast.IndexListExpr:
		name, _ := lastName(node.X)
		return name, true
	}
	return nil, false
}

func walk(file *ast.File, info *types.Info) {
	roles := map[*ast.Ident]string{}
	named := map[ast.Expr]bool{}
	assign := func(role string, targets ...ast.Expr) {
		for _, each := range targets {
			if name, indexed := lastName(each); name != nil && !indexed {
				roles[name] = role
			}
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.AssignStmt:
			if node.Tok == token.ASSIGN || node.Tok == token.DEFINE {
				assign("write", node.Lhs...)
			} else {
				assign("update", node.Lhs...)
			}
		case *ast.IncDecStmt:
			assign("update", node.X)
		case *ast.RangeStmt:
			assign("write", node.Key, node.Value)
		case *ast.CompositeLit:
			setFields(node, info, roles)
		case *ast.CallExpr:
			if name, indexed := lastName(node.Fun); name != nil {
				switch info.Uses[name].(type) {
				case nil:
					truth.Unjudged++
				case *types.Func:
					roles[name] = "call"
				case *types.Var, *types.Builtin:
					if !indexed {
						add("call", name.Pos(), name.Name, nil)
					}
				}
			}
		case *ast.TypeSpec:
			named[node.Type] = true
			declare(node, info, roles)
		case *ast.InterfaceType:
			if of := info.TypeOf(node); !named[node] && of != nil {
				contracts = append(contracts, contract{nil, of})
			}
		case *ast.Ident:
			role := roles[node]
			switch object := info.Uses[node].(type) {
			case *types.Func:
				add(cmp.Or(role, "reference"), node.Pos(), node.Name, object)
			case *types.Var, *types.Const:
				access(node, role, object)
			case *types.TypeName:
				parameter, isParameter := object.Type().(*types.TypeParam)
				if object.Pkg() != nil && !(isParameter && parameter.Obj() == object) {
					add(cmp.Or(role, "type_ref"), node.Pos(), node.Name, object)
				}
			}
		}
		return true
	})
}

// A use of a field, or of a package's variable or constant. An embedded field is named after its type, and is none.
func access(name *ast.Ident, role string, object types.Object) {
	variable, _ := object.(*types.Var)
	isField := variable != nil && variable.IsField()
	if isField && variable.Embedded() || !isField && (object.Pkg() == nil || object.Parent() != object.Pkg().Scope()) {
		return
	}
	if role != "write" {
		add("read", name.Pos(), name.Name, object)
	}
	if role == "write" || role == "update" {
		add("write", name.Pos(), name.Name, object)
	}
}

// A struct's key is written, and is no read of anything. An element without a key has no name, and is not judged.
func setFields(literal *ast.CompositeLit, info *types.Info, roles map[*ast.Ident]string) {
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			key, _ := pair.Key.(*ast.Ident)
			if field, ok := info.Uses[key].(*types.Var); ok && field.IsField() {
				roles[key] = "write"
				add("read", key.Pos(), key.Name, nil)
			}
		}
	}
}

func declare(spec *ast.TypeSpec, info *types.Info, roles map[*ast.Ident]string) {
	name, _ := info.Defs[spec.Name].(*types.TypeName)
	if name == nil {
		return
	}
	var members []*ast.Field
	switch written := spec.Type.(type) {
	case *ast.StructType:
		members = written.Fields.List
	case *ast.InterfaceType:
		members = written.Methods.List
	}
	for _, member := range members {
		written := member.Type
		if pointer, ok := written.(*ast.StarExpr); ok {
			written = pointer.X
		}
		if embedded, _ := lastName(written); embedded != nil && member.Names == nil {
			roles[embedded] = "inherits"
			incomplete[name.Type()] = incomplete[name.Type()] || info.Uses[embedded] == nil
		}
	}
	_, literal := spec.Type.(*ast.InterfaceType)
	if types.IsInterface(name.Type()) && (literal || !name.IsAlias()) {
		contracts = append(contracts, contract{name, name.Type()})
	} else if defined, ok := name.Type().(*types.Named); ok && !name.IsAlias() {
		concrete = append(concrete, defined)
	}
}

// A generic type with the given arguments, or else with its own parameters.
func instance(generic types.Type, arguments *types.TypeParamList) types.Type {
	named, ok := generic.(*types.Named)
	if !ok || named.TypeParams().Len() == 0 {
		return generic
	}
	if arguments.Len() != named.TypeParams().Len() {
		arguments = named.TypeParams()
	}
	given := make([]types.Type, arguments.Len())
	for i := range given {
		given[i] = arguments.At(i)
	}
	made, _ := types.Instantiate(nil, named, given, false)
	return made
}

// Adds which interfaces each type implements, and which of their methods each method stands for. Where a missing
// dependency or the choice of type arguments decides that, the type and its methods are not judged.
func relate() {
	overridden := map[token.Pos]map[token.Pos]*types.Func{}
	open := map[token.Pos]bool{}
	for _, named := range concrete {
		pointer := types.NewPointer(instance(named, nil))
		offered := types.NewMethodSet(pointer)
		var implemented []types.Object
		for _, each := range contracts {
			wanted := instance(each.of, named.TypeParams()).Underlying().(*types.Interface)
			var own []types.Object
			for i := 0; i < wanted.NumMethods(); i++ {
				if found := offered.Lookup(wanted.Method(i).Pkg(), wanted.Method(i).Name()); found != nil {
					own = append(own, found.Obj())
				}
			}
			if len(own) == 0 || len(own) < wanted.NumMethods() {
				open[named.Obj().Pos()] = open[named.Obj().Pos()] || incomplete[named]
				continue
			}
			holds := types.Implements(pointer, wanted) || types.Implements(pointer.Elem(), wanted)
			generic, _ := each.of.(*types.Named)
			undecided := incomplete[named] || incomplete[each.of] || (!holds && generic != nil && generic.TypeParams().Len() > 0)
			open[named.Obj().Pos()] = open[named.Obj().Pos()] || undecided
			for i, method := range own {
				open[method.Pos()] = open[method.Pos()] || undecided
				if holds {
					if overridden[method.Pos()] == nil {
						overridden[method.Pos()] = map[token.Pos]*types.Func{}
					}
					overridden[method.Pos()][wanted.Method(i).Pos()] = wanted.Method(i)
				}
			}
			if holds && each.name != nil {
				implemented = append(implemented, each.name)
			}
		}
		if name := named.Obj(); !open[name.Pos()] && !incomplete[named] {
			addEach("implements", name, implemented)
		}
	}
	for _, named := range concrete {
		for i := 0; i < named.NumMethods(); i++ {
			if method := named.Method(i); !open[method.Pos()] && !incomplete[named] {
				var targets []types.Object
				for _, each := range overridden[method.Pos()] {
					targets = append(targets, each)
				}
				addEach("overrides", method, targets)
			}
		}
	}
}

func addEach(kind string, at types.Object, targets []types.Object) {
	if targets == nil {
		targets = []types.Object{nil}
	}
	for _, each := range targets {
		add(kind, at.Pos(), at.Name(), each)
	}
}
