package files

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// repeatedKeys lists the keys that a mapping has for the second time. It does not look into the values.
func repeatedKeys(n *yaml.Node) (repeated []*yaml.Node) {
	if n = unaliased(n); n.Kind != yaml.MappingNode {
		return nil
	}
	seen := make(map[string]bool, len(n.Content)/2)
	for i := 0; i < len(n.Content); i += 2 {
		key := unaliased(n.Content[i])
		if seen[key.Value] && key.Tag != "!!merge" {
			repeated = append(repeated, n.Content[i])
		}
		seen[key.Value] = true
	}
	return repeated
}

// firstRepeat is an error for a key that appears twice at any depth. The converter must have passed the node, which bounds its aliases.
func firstRepeat(n *yaml.Node) error {
	if repeated := repeatedKeys(n); len(repeated) > 0 {
		return appearsTwice(repeated[0])
	}
	for _, child := range unaliased(n).Content {
		if err := firstRepeat(child); err != nil {
			return err
		}
	}
	return nil
}

// hidesObjects is an error for a repeated key by which whole objects would be lost, as when a --- is missing.
func hidesObjects(n *yaml.Node) error {
	for _, key := range repeatedKeys(n) {
		if slices.Contains([]string{"apiVersion", "kind", "items"}, unaliased(key).Value) {
			return appearsTwice(key)
		}
	}
	return nil
}

func appearsTwice(key *yaml.Node) error {
	return at(key, "the key %s appears twice; remove one, or put --- between two objects", quote(unaliased(key).Value))
}

func unaliased(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// refuseRepeats is for callers that read every object.
func refuseRepeats(documents []Document, err error) ([]Document, error) {
	for _, doc := range documents {
		if doc.repeat != nil {
			return nil, cannotRead(doc.Source, doc.repeat)
		}
	}
	return documents, err
}
