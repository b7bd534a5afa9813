// Package twin compiles many changes of a program at once, for tests that must each notice one of them.
//
// It makes an overlay in which a changed function or variable is present twice, and an environment variable picks the copy.
// The files on disk stay as they are, so the product has no such switch.
package twin

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Env is the variable that holds the index of the change that is in force. Unset, none is.
const Env = "TWIN"

// picker is added to each changed package.
const picker = `package %s

import "os"

var twinInForce = os.Getenv("` + Env + `")

func twinPick[T any](index string, changed func() T, original T) T {
	if twinInForce == index {
		return changed()
	}
	return original
}
`

// A Change replaces a text that occurs once in a file.
type Change struct{ Path, Old, New string }

// Alone is the overlay that has only this change, with nothing to pick.
func (c Change) Alone() (map[string]string, error) {
	source, err := os.ReadFile(c.Path)
	if err != nil {
		return nil, err
	}
	if count := strings.Count(string(source), c.Old); count != 1 {
		return nil, fmt.Errorf("%s has %q %d times, and must have it once", c.Path, c.Old, count)
	}
	return map[string]string{c.Path: strings.Replace(string(source), c.Old, c.New, 1)}, nil
}

// An insertion adds text at an offset of the original file.
type insertion struct {
	at   int
	text string
}

// Overlay returns the new text of each file, and the changes that it holds. It leaves out those that have to be compiled alone:
// of a constant, a type, a signature or an import, and those that do not apply or parse.
func Overlay(changes map[int]Change) (files map[string]string, held map[int]Change) {
	files, held = map[string]string{}, map[int]Change{}
	insertions := map[string][]insertion{}
	for _, index := range slices.Sorted(maps.Keys(changes)) {
		c := changes[index]
		original, changed := parseBoth(c)
		if changed == nil {
			continue
		}
		if added := twinOf(index, c, original, changed); added != nil {
			held[index], insertions[c.Path], files[c.Path] = c, append(insertions[c.Path], added...), original.text
			files[filepath.Join(filepath.Dir(c.Path), "twin_picker.go")] = fmt.Sprintf(picker, original.Name.Name)
		}
	}
	for path, all := range insertions {
		slices.SortStableFunc(all, func(a, b insertion) int { return b.at - a.at })
		for _, added := range all {
			files[path] = files[path][:added.at] + added.text + files[path][added.at:]
		}
	}
	return files, held
}

var blamed = regexp.MustCompile(`\btwin_(\d+)\.go:\d+`)

// Blamed lists the changes in whose copies the compiler has found errors.
func Blamed(output []byte) (indexes []int) {
	for _, match := range blamed.FindAllSubmatch(output, -1) {
		index, _ := strconv.Atoi(string(match[1]))
		indexes = append(indexes, index)
	}
	return indexes
}

type file struct {
	*ast.File
	text string
}

func (f *file) offset(pos token.Pos) int       { return int(pos - f.FileStart) }
func (f *file) span(from, to token.Pos) string { return f.text[f.offset(from):f.offset(to)] }

func parse(text string) *file {
	tree, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	return &file{File: tree, text: text}
}

func parseBoth(c Change) (original, changed *file) {
	alone, errAlone := c.Alone()
	source, err := os.ReadFile(c.Path)
	if original = parse(string(source)); errAlone != nil || err != nil || original == nil {
		return nil, nil
	}
	return original, parse(alone[c.Path])
}

// twinOf returns what to add to the original for one change, or nil.
func twinOf(index int, c Change, original, changed *file) []insertion {
	from := original.FileStart + token.Pos(strings.Index(original.text, c.Old))
	holds := func(node ast.Node) bool { return node.Pos() <= from && from+token.Pos(len(c.Old)) <= node.End() }
	at := slices.IndexFunc(original.Decls, func(decl ast.Decl) bool { return holds(decl) })
	if at < 0 || len(changed.Decls) != len(original.Decls) {
		return nil
	}
	// The copies go to the end, so that the original keeps its line numbers. Their own file name tells whose error is whose.
	appended := func(text string) insertion {
		return insertion{len(original.text), fmt.Sprintf("\n//line twin_%d.go:1\n%s\n", index, text)}
	}
	shifted := func(end token.Pos) token.Pos { return end + token.Pos(len(c.New)-len(c.Old)) }
	name := "twin" + strconv.Itoa(index)
	switch decl := original.Decls[at].(type) {
	case *ast.FuncDecl:
		call := callOf(name, decl)
		// A call of recover would not work from a copy.
		if call == "" || !holds(decl.Body) || strings.Contains(original.span(decl.Pos(), decl.End()), "recover()") {
			return nil
		}
		return []insertion{
			{original.offset(decl.Body.Lbrace) + 1, fmt.Sprintf(` if twinInForce == "%d" { %s };`, index, call)},
			appended(changed.span(decl.Pos(), decl.Name.Pos()) + name + changed.span(decl.Name.End(), shifted(decl.End()))),
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			values, _ := spec.(*ast.ValueSpec)
			if decl.Tok != token.VAR || len(values.Values) != 1 || !holds(values.Values[0]) {
				continue
			}
			// Only a literal spells out the type that the copy must return.
			if table, ok := values.Values[0].(*ast.CompositeLit); ok && from > table.Lbrace {
				return []insertion{
					{original.offset(table.Pos()), fmt.Sprintf(`twinPick("%d", %s, `, index, name)},
					{original.offset(table.End()), ")"},
					appended(fmt.Sprintf("func %s() %s { return %s }", name, original.span(table.Pos(), table.Lbrace),
						changed.span(table.Pos(), shifted(table.End())))),
				}
			}
		}
	}
	return nil
}

// callOf is the statement that hands a function's call over to its copy. It is empty if an argument has no name to pass it by.
func callOf(name string, decl *ast.FuncDecl) string {
	if decl.Recv != nil {
		receiver := namesOf(decl.Recv)
		if receiver == "" {
			return ""
		}
		name = receiver + "." + name
	}
	if decl.Type.TypeParams != nil {
		name += "[" + namesOf(decl.Type.TypeParams) + "]"
	}
	arguments := namesOf(decl.Type.Params)
	switch {
	case arguments == "" && len(decl.Type.Params.List) > 0:
		return ""
	case decl.Type.Results == nil:
		return name + "(" + arguments + "); return"
	}
	return "return " + name + "(" + arguments + ")"
}

func namesOf(fields *ast.FieldList) string {
	var names []string
	for _, field := range fields.List {
		for _, name := range field.Names {
			if name.Name == "_" {
				return ""
			}
			names = append(names, name.Name)
		}
		if _, variadic := field.Type.(*ast.Ellipsis); variadic && len(names) > 0 {
			names[len(names)-1] += "..."
		}
	}
	return strings.Join(names, ", ")
}
