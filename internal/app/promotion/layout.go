package promotion

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A layout is what the YAML library does not remember of a file.
type layout struct {
	indent                    int
	indentsLists, crlf, start bool
}

// emptyLine is a comment that stands in for one, because the library keeps comments and drops empty lines.
const emptyLine = "#promote:empty-line"

var (
	emptyLines    = regexp.MustCompile(`(?m)^\n* *` + emptyLine + `$`)
	documentStart = regexp.MustCompile(`\A---\r?\n`)
)

// keepLayout also marks the empty lines above the keys of the document.
func keepLayout(document *yaml.Node, content []byte) layout {
	l := layout{crlf: bytes.Contains(content, []byte("\r\n")), start: documentStart.Match(content)}
	lines := strings.Split(string(content), "\n")
	var visit func(mapping *yaml.Node)
	visit = func(mapping *yaml.Node) {
		for i := 0; i < len(mapping.Content); i += 2 {
			key, value := mapping.Content[i], mapping.Content[i+1]
			above := key.Line - 2
			if key.HeadComment != "" {
				above -= strings.Count(key.HeadComment, "\n") + 1
			}
			if above >= 0 && above < len(lines) && strings.TrimSpace(lines[above]) == "" {
				key.HeadComment = strings.TrimSuffix(emptyLine+"\n"+key.HeadComment, "\n")
			}
			switch {
			case value.Style == yaml.FlowStyle:
			case value.Kind == yaml.SequenceNode:
				l.indentsLists = value.Column > key.Column
			case value.Kind == yaml.MappingNode:
				l.indent = cmp.Or(l.indent, value.Column-key.Column)
				visit(value)
			}
		}
	}
	if root := document.Content[0]; root.Style != yaml.FlowStyle {
		visit(root)
	}
	return l
}

func (l layout) encode(document *yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	if l.start {
		out.WriteString("---\n")
	}
	encoder := yaml.NewEncoder(&out)
	if encoder.SetIndent(max(l.indent, 2)); !l.indentsLists {
		encoder.CompactSeqIndent()
	}
	if err := cmp.Or(encoder.Encode(document), encoder.Close()); err != nil {
		return nil, err
	}
	content := emptyLines.ReplaceAll(out.Bytes(), nil)
	if l.crlf {
		content = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
	}
	return content, nil
}
