package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const maxQuoted = 64

// Parse returns the objects in a stream of YAML or JSON documents. Empty
// documents are skipped, and a List gives its items.
func Parse(name string, data []byte) ([]Document, error) { return refuseRepeats(parse(name, data)) }

// parse only notes a key that appears twice within an object.
func parse(name string, data []byte) ([]Document, error) {
	if len(data) > MaxFileBytes {
		return nil, cannotRead(name, errTooLarge)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, cannotRead(name, errors.New("its encoding is damaged; save it as UTF-8"))
	}
	var (
		all    []Document
		c      converter
		number int
	)
	for root, err := range roots(data) {
		number++
		source := fmt.Sprintf("%s, document %d", name, number)
		if err != nil {
			return nil, cannotRead(source, showLine(err, data))
		}
		value, err := c.value(root, 0, false)
		if err != nil {
			return nil, cannotRead(source, showLine(err, data))
		}
		if value == nil {
			continue
		}
		if all, err = c.appendObjects(all, source, value, root); err != nil {
			return nil, showLine(err, data)
		}
	}
	return all, nil
}

// roots yields the top node of each document, and stops after an error.
func roots(data []byte) iter.Seq2[*yaml.Node, error] {
	if isJSON(data) {
		return jsonRoots(data)
	}
	return func(yield func(*yaml.Node, error) bool) {
		for d := yaml.NewDecoder(bytes.NewReader(data)); ; {
			var document yaml.Node
			switch err := d.Decode(&document); {
			case errors.Is(err, io.EOF):
				return
			case err != nil:
				yield(nil, syntaxError(err))
				return
			case !yield(document.Content[0], nil):
				return
			}
		}
	}
}

func (c *converter) appendObjects(all []Document, source string, value any, n *yaml.Node) ([]Document, error) {
	object, ok := value.(map[string]any)
	if !ok {
		return nil, cannotRead(source, at(n, "it is not a mapping; an object starts with apiVersion and kind, and several are separated by ---"))
	}
	if err := hidesObjects(n); err != nil {
		return nil, cannotRead(source, err)
	}
	for _, field := range []string{"apiVersion", "kind"} {
		if text, _ := object[field].(string); strings.TrimSpace(text) == "" {
			return nil, cannotRead(source, at(n, "it has no %s; every object needs one, as in apiVersion: v1, kind: ConfigMap", field))
		}
	}
	kind, _ := object["kind"].(string)
	itemKind, isList := strings.CutSuffix(kind, "List")
	metadata, _ := object["metadata"].(map[string]any)
	_, hasItems := object["items"]
	// An AllowList with a name is an object of its own.
	if !isList || itemKind != "" && (!hasItems || metadata["name"] != nil) {
		doc := Document{Source: source, Object: object}
		if c.repeats {
			doc.repeat = firstRepeat(n)
		}
		return append(all, doc), nil
	}
	items, ok := object["items"].([]any)
	if !ok && object["items"] != nil {
		return nil, cannotRead(source, at(n, "its items are not a list"))
	}
	for i, item := range items {
		// The API server leaves the type off the items of a typed list.
		if m, ok := item.(map[string]any); ok && itemKind != "" && m["kind"] == nil && m["apiVersion"] == nil {
			m["apiVersion"], m["kind"] = object["apiVersion"], itemKind
		}
		var err error
		if all, err = c.appendObjects(all, fmt.Sprintf("%s, item %d", source, i+1), item, itemNode(n, i)); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// itemNode finds an item's node, for the line number in errors. It falls back on the list's node.
func itemNode(list *yaml.Node, index int) *yaml.Node {
	for i := 0; i+1 < len(list.Content); i += 2 {
		if items := list.Content[i+1].Content; list.Content[i].Value == "items" && index < len(items) {
			return items[index]
		}
	}
	return list
}

func at(n *yaml.Node, format string, args ...any) error {
	return &lineError{line: n.Line, message: fmt.Sprintf("line %d: %s", n.Line, fmt.Sprintf(format, args...))}
}

func quote(s string) string { return text.QuoteBytes(s, maxQuoted) }
