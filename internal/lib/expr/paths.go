package expr

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
)

// MetricPaths lists what the expression reads below the variable metrics, such as [errors now].
// A path ends early where the rest is known only when the expression is evaluated.
func (p *Program) MetricPaths() [][]string {
	if p == nil {
		return nil
	}
	return p.metrics
}

func pathsBelow(checked *ast.AST, variable string) (paths [][]string) {
	for _, e := range ast.MatchDescendants(ast.NavigateAST(checked), ast.KindMatcher(ast.IdentKind)) {
		// The variable of a loop may have the same name.
		if e.AsIdent() != variable || !checked.GetType(e.ID()).IsExactType(typeOf[variable]) {
			continue
		}
		var path []string
		for parent, ok := e.Parent(); ok; parent, ok = parent.Parent() {
			name := fieldOf(parent)
			if name == "" {
				break
			}
			path = append(path, name)
		}
		paths = append(paths, path)
	}
	return paths
}

// fieldOf is the name in a.name, a.?name or a['name']. It is empty for any other expression.
func fieldOf(e ast.Expr) string {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().FieldName()
	}
	switch call := e.AsCall(); call.FunctionName() {
	case operators.Index, operators.OptIndex, operators.OptSelect:
		if key := call.Args()[1]; key.Kind() == ast.LiteralKind {
			name, _ := key.AsLiteral().Value().(string)
			return name
		}
	}
	return ""
}
