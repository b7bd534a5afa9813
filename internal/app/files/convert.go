package files

import (
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// bytesPerValue makes an alias of a long text count as many values.
const bytesPerValue = 64

// A converter turns the nodes of one file into values. Each use of an anchor
// gets a copy of its own, so that the result can be changed in place.
type converter struct {
	aliased int
	// repeats is true once a mapping has had a key twice.
	repeats bool
}

func (c *converter) value(n *yaml.Node, depth int, inAlias bool) (any, error) {
	if depth > MaxDepth {
		return nil, at(n, "it is nested more than %d deep, or an anchor contains itself", MaxDepth)
	}
	if inAlias {
		if c.aliased += 1 + len(n.Value)/bytesPerValue; c.aliased > MaxAliasValues {
			return nil, at(n, "its aliases expand to more than %d values; write the objects out", MaxAliasValues)
		}
	}
	switch n.Kind {
	case yaml.AliasNode:
		return c.value(n.Alias, depth, true)
	case yaml.MappingNode:
		return c.mapping(n, depth, inAlias)
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, child := range n.Content {
			var err error
			if list[i], err = c.value(child, depth+1, inAlias); err != nil {
				return nil, err
			}
		}
		return list, nil
	default:
		return scalar(n)
	}
}

func (c *converter) mapping(n *yaml.Node, depth int, inAlias bool) (any, error) {
	object := make(map[string]any, len(n.Content)/2)
	var merged []any
	for i := 0; i+1 < len(n.Content); i += 2 {
		key := unaliased(n.Content[i])
		if key.Kind != yaml.ScalarNode {
			return nil, at(key, "a key is not text; if this is a template, render it first")
		}
		if err := checkSpaces(key, n.Content[i+1]); err != nil {
			return nil, err
		}
		if _, twice := object[key.Value]; twice {
			c.repeats = true
		}
		if inAlias || key != n.Content[i] {
			c.aliased += len(key.Value) / bytesPerValue
		}
		value, err := c.value(n.Content[i+1], depth+1, inAlias || key != n.Content[i])
		if err != nil {
			return nil, err
		}
		switch list, isList := value.([]any); {
		case key.Tag != "!!merge":
			object[key.Value] = value
		case isList:
			merged = append(merged, list...)
		default:
			merged = append(merged, value)
		}
	}
	// A mapping's own keys win, then those of the earlier merges.
	for _, value := range merged {
		defaults, ok := value.(map[string]any)
		if !ok {
			return nil, at(n, "<< can merge only mappings, as in <<: *defaults")
		}
		for key, value := range defaults {
			if _, set := object[key]; !set {
				object[key] = value
			}
		}
	}
	return object, nil
}

// oldBooleans are text in YAML 1.2, but kubectl reads YAML 1.1.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

func scalar(n *yaml.Node) (any, error) {
	switch n.ShortTag() {
	case "!!null":
		return nil, nil //nolint:nilnil // YAML's null.
	case "!!bool", "!!int", "!!float":
	default:
		if b, ok := oldBooleans[n.Value]; ok && n.Style == 0 {
			return spelled{n.Value, b}, nil
		}
		return n.Value, nil
	}
	var value any
	if n.Decode(&value) != nil {
		return nil, at(n, "a value does not fit its tag %s; remove the tag", n.Tag)
	}
	switch v := value.(type) {
	case int:
		value = int64(v)
	case uint64:
		value = float64(v)
	}
	if f, ok := value.(float64); ok {
		if math.IsInf(f, 0) || math.IsNaN(f) {
			return nil, at(n, "JSON has no number %s; put it in quotes", quote(n.Value))
		}
		if written, err := strconv.ParseFloat(n.Value, 64); err == nil && written == f && !strings.Contains(n.Value, "_") {
			return Decimal(n.Value), nil
		}
	} else if text, _ := textOf(value); text == n.Value {
		return value, nil
	}
	return spelled{n.Value, value}, nil
}
