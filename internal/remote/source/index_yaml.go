package source

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

const (
	maxEntryBytes = 1 << 20
	maxNodes      = 2_000_000
	maxDepth      = 100

	errExpands fetch.Fault = "the index nests too deeply or its YAML aliases expand too far; regenerate it with helm repo index"
	errLayout  fetch.Fault = "the index is damaged, or too large for its YAML layout; regenerate it with helm repo index"
)

func (x *index) readYAML(data []byte) error {
	root, err := parseYAML(data, errNotIndex)
	if err != nil {
		return err
	}
	for key, entries := range fields(root) {
		if key != "entries" {
			continue
		}
		x.hasEntries = true
		for chart, list := range fields(entries) {
			if !x.isChart(chart) {
				continue
			}
			if err := x.addYAML(list); err != nil {
				return err
			}
		}
	}
	return nil
}

// scanYAML finds the chart's entries by their indentation and parses them one
// at a time, so that memory does not grow with the index.
func (x *index) scanYAML(ctx context.Context, r io.Reader) error {
	var (
		entry                   []byte
		inEntries, inChart      bool
		chartIndent, itemIndent int
	)
	flush := func() error {
		if len(entry) == 0 {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return fetch.Explain(err)
		}
		list, err := parseYAML(entry, errLayout)
		if err != nil {
			return err
		}
		entry = entry[:0]
		return x.addYAML(list)
	}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxEntryBytes)
	for lines.Scan() {
		line := lines.Bytes()
		text := bytes.TrimLeft(line, " ")
		if len(text) == 0 || text[0] == '#' && len(entry) == 0 {
			continue
		}
		indent := len(line) - len(text)
		isItem := text[0] == '-' && (len(text) == 1 || text[1] == ' ')
		var err error
		switch {
		case text[0] == '#': // a comment, or a line of a quoted text
		case indent == 0:
			key, value := cutKey(text)
			inEntries, inChart, chartIndent = key == "entries", false, 0
			if x.hasEntries = x.hasEntries || inEntries; inEntries && bytes.HasPrefix(value, []byte("{")) {
				return errLayout
			}
			err = flush()
		case inEntries && !isItem && (chartIndent == 0 || indent == chartIndent):
			var key string
			key, line = cutKey(text)
			inChart, chartIndent, itemIndent = x.isChart(key), indent, 0
			err = flush()
		case inChart && isItem && (itemIndent == 0 || indent == itemIndent):
			itemIndent = indent
			err = flush()
		}
		if err != nil {
			return err
		}
		if inChart {
			if entry = append(append(entry, line...), '\n'); len(entry) > maxEntryBytes {
				return errLayout
			}
		}
	}
	if lines.Err() != nil {
		return errLayout
	}
	return flush()
}

func cutKey(line []byte) (key string, value []byte) {
	name, value, _ := bytes.Cut(line, []byte(":"))
	return strings.Trim(string(name), `"' `), bytes.TrimSpace(value)
}

func (x *index) addYAML(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode {
		return nil
	}
	for _, item := range list.Content {
		// A string field takes any scalar as it is spelled, so 1.10 stays 1.10.
		var e struct {
			Version, Created string
			Removed          bool
			Deprecated       any
			AppVersion       yaml.Node `yaml:"appVersion"`
		}
		if item.Decode(&e) != nil || e.Removed {
			continue
		}
		if err := x.add(e.Version, target(&e.AppVersion).Value, dateOf(e.Created), e.Deprecated == true); err != nil {
			return err
		}
	}
	return nil
}

// parseYAML returns the root of a document whose aliases are safe to follow.
func parseYAML(data []byte, malformed fetch.Fault) (*yaml.Node, error) {
	var document yaml.Node
	if yaml.Unmarshal(data, &document) != nil {
		return nil, malformed
	}
	if len(document.Content) == 0 {
		return &document, nil
	}
	// The budget follows the size, so that many small entries add up to no more
	// than one large one.
	if budget := min(maxNodes, 10*len(data)); !fits(&document, &budget, 0) {
		return nil, errExpands
	}
	return document.Content[0], nil
}

func fits(n *yaml.Node, budget *int, depth int) bool {
	if *budget--; *budget < 0 || depth > maxDepth {
		return false
	}
	for _, child := range target(n).Content {
		if !fits(child, budget, depth+1) {
			return false
		}
	}
	return true
}

func target(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// fields yields the keys and values of a mapping, and nothing for anything else.
func fields(n *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i].Value, target(n.Content[i+1])) {
				return
			}
		}
	}
}
