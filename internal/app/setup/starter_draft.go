package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// placeholder stands where only a person can decide. It is no version, repository, field path or expression, so validate refuses it.
const placeholder = "<fill in>"

// A draft is a policy's file, edited as a tree so that its comments stay and a cluster's text cannot become structure.
// Paths are below the policy, as in spec.version.allow.
type draft struct {
	// documents start with the policy.
	documents []*yaml.Node
	// err is the first of any edit.
	err error
}

func readDraft(file []byte) (*draft, error) {
	d, decoder := &draft{}, yaml.NewDecoder(bytes.NewReader(file))
	for {
		document := &yaml.Node{}
		switch err := decoder.Decode(document); {
		case errors.Is(err, io.EOF):
			return d, nil
		case err != nil:
			return nil, fmt.Errorf("cannot read the example: %w", err)
		}
		d.documents = append(d.documents, document)
	}
}

// find returns the mapping that has a path's last key, and that key's place in it. The place is -1 if the path is missing.
func (d *draft) find(path string) (parent *yaml.Node, at int) {
	parent = d.documents[0].Content[0]
	for i, key := range strings.Split(path, ".") {
		if i > 0 {
			parent = parent.Content[at+1]
		}
		if at = keyIn(parent, key); at < 0 {
			break
		}
	}
	return parent, at
}

func keyIn(mapping *yaml.Node, key string) int {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func (d *draft) has(path string) bool {
	_, at := d.find(path)
	return at >= 0
}

// get is "" for anything but a scalar.
func (d *draft) get(path string) string {
	if parent, at := d.find(path); at >= 0 {
		return parent.Content[at+1].Value
	}
	return ""
}

// keySequence places the keys that a draft gains. Others go last.
var keySequence = []string{"mode", "operations", "instances", "apiVersion", "kind", "plural", "selector", "where", "related", "suspendWhen", "schedule",
	"revision", "version", "fieldPath", "running", "source", "step", "allow", "minimumAge", "onFailure", "backup", "rehearsal", "rollout", "verify",
	"conditions", "checks", "composed", "stableFor"}

// set keeps the comment of a key that exists.
func (d *draft) set(path string, value any) {
	if !d.has(path) {
		d.add(path)
	}
	var document yaml.Node
	encoded, err := json.Marshal(value)
	if err == nil {
		err = yaml.Unmarshal(encoded, &document)
	}
	if err != nil {
		d.err = cmp.Or(d.err, fmt.Errorf("cannot write %s: %w", path, err))
		return
	}
	walk(document.Content[0], restyle)
	parent, at := d.find(path)
	parent.Content[at+1] = document.Content[0]
}

func (d *draft) add(path string) {
	dot := strings.LastIndex(path, ".")
	if !d.has(path[:dot]) {
		d.add(path[:dot])
	}
	above, at := d.find(path[:dot])
	parent, key := above.Content[at+1], path[dot+1:]
	parent.Style, at = 0, len(parent.Content)
	if rank := slices.Index(keySequence, key); rank >= 0 {
		for _, later := range keySequence[rank:] {
			if place := keyIn(parent, later); place >= 0 {
				at = min(at, place)
			}
		}
	}
	parent.Content = slices.Insert(parent.Content, at, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{Kind: yaml.MappingNode})
}

// needsQuotes matches what could read as something else than text, also in the older YAML of kubectl.
var needsQuotes = regexp.MustCompile(`(?i)^[^a-z]|^(y|n|yes|no|on|off)$|: | #`)

// restyle makes JSON read like the rest of the file.
func restyle(n *yaml.Node) {
	switch n.Style = 0; {
	case n.Tag == "!!str" && needsQuotes.MatchString(n.Value):
		n.Style = yaml.DoubleQuotedStyle
	case n.Kind == yaml.SequenceNode && len(n.Content) > 0 && n.Content[0].Kind == yaml.ScalarNode:
		n.Style = yaml.FlowStyle
	}
}

func walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		walk(child, visit)
	}
}

func (d *draft) remove(path string) {
	if parent, at := d.find(path); at >= 0 {
		parent.Content = slices.Delete(parent.Content, at, at+2)
	}
}

// explain replaces the comment above a key.
func (d *draft) explain(path string, lines ...string) {
	if parent, at := d.find(path); at >= 0 {
		parent.Style, parent.Content[at].HeadComment = 0, comment(lines)
	}
}

// note adds to the comment above a key.
func (d *draft) note(path string, lines ...string) {
	if parent, at := d.find(path); at >= 0 {
		parent.Style, parent.Content[at].HeadComment = 0, strings.TrimSpace(parent.Content[at].HeadComment+"\n"+comment(lines))
	}
}

// ask leaves a value to the reader.
func (d *draft) ask(path string, lines ...string) {
	d.set(path, placeholder)
	d.explain(path, lines...)
}

func comment(lines []string) string {
	marked := make([]string, len(lines))
	for i, line := range lines {
		marked[i] = "# " + text.Clip(line, text.MaxMessage)
	}
	return strings.Join(marked, "\n")
}

// replace changes a text wherever a value has it, also inside expressions and in the other documents.
func (d *draft) replace(old, replacement string) {
	for _, document := range d.documents {
		walk(document, func(n *yaml.Node) {
			if n.Kind == yaml.ScalarNode && old != "" {
				n.Value = strings.ReplaceAll(n.Value, old, replacement)
			}
		})
	}
}

// narrow adds a test to instances.where.
func (d *draft) narrow(test string, why ...string) {
	const path = "spec.instances.where"
	switch where := d.get(path); {
	case where == placeholder:
		return
	case strings.ContainsAny(where, "|") || strings.Contains(where, " ? "):
		test = "(" + where + ") && " + test
	case where != "":
		test = where + " && " + test
	}
	d.set(path, test)
	d.note(path, why...)
}

// write puts a heading in place of the example's own.
func (d *draft) write(out io.Writer, heading []string) error {
	policy := d.documents[0]
	policy.HeadComment, policy.Content[0].Content[0].HeadComment = "", comment(heading)
	var file bytes.Buffer
	encoder := yaml.NewEncoder(&file)
	encoder.SetIndent(2)
	for _, document := range d.documents {
		d.err = cmp.Or(d.err, encoder.Encode(document))
	}
	if err := cmp.Or(d.err, encoder.Close()); err != nil {
		return err
	}
	_, err := file.WriteTo(out)
	return err
}
