package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"

	"go.yaml.in/yaml/v3"
)

// isJSON reports whether data is one JSON object or several in a row. A YAML
// parser would refuse the latter, and some of JSON's escapes.
func isJSON(data []byte) bool {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return false
	}
	for d := json.NewDecoder(bytes.NewReader(data)); ; {
		if err := d.Decode(&struct{}{}); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

// jsonRoots yields valid JSON as YAML nodes, so that both get the same checks.
func jsonRoots(data []byte) iter.Seq2[*yaml.Node, error] {
	return func(yield func(*yaml.Node, error) bool) {
		r := jsonReader{Decoder: json.NewDecoder(bytes.NewReader(data)), data: data, line: 1}
		r.UseNumber()
		for r.More() {
			if n, err := r.node(); !yield(n, err) || err != nil {
				return
			}
		}
	}
}

type jsonReader struct {
	*json.Decoder
	data   []byte
	offset int64
	line   int
}

func (r *jsonReader) node() (*yaml.Node, error) {
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	r.line += bytes.Count(r.data[r.offset:r.InputOffset()], []byte("\n"))
	r.offset = r.InputOffset()
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}
	switch token := token.(type) {
	case nil:
		n.Value = "null"
	case string:
		n.Value, n.Tag, n.Style = token, "!!str", yaml.DoubleQuotedStyle
	case json.Delim:
		if n.Kind = yaml.MappingNode; token == '[' {
			n.Kind = yaml.SequenceNode
		}
		for r.More() {
			child, err := r.node()
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		_, err = r.Token()
	default:
		n.Value = fmt.Sprint(token)
	}
	return n, err
}
