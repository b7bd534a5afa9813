package promotion

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// A File is a patch as Git has it. People may have added fields and comments to it, so it is edited, and not written anew.
type File struct {
	Patch    Patch
	document yaml.Node
	layout   layout
}

var (
	versionsPath  = []string{"spec", "version", "upTo"}
	revisionsPath = []string{"spec", "revision", "upTo"}
	haltsPath     = []string{"spec", "rollout", "promoted", "halt"}
)

// ReadFile reads the patch for a policy. A file that is empty gives one that does nothing yet.
func ReadFile(content []byte, name string) (*File, error) {
	f := &File{}
	documents, comments, err := readDocuments(content)
	if err != nil {
		return nil, err
	}
	if len(documents) == 0 {
		blank, err := kubeyaml.Marshal(Patch{}.Manifest(name))
		if err != nil {
			return nil, err
		}
		if len(content) > 0 {
			blank = slices.Concat(content, []byte("\n"), blank) // It has only comments.
		}
		return ReadFile(blank, name)
	}
	if len(documents) > 1 {
		return nil, errors.New("it has several documents; move the others to a file of their own")
	}
	f.document = documents[0]
	f.document.FootComment = strings.TrimSpace(f.document.FootComment + "\n" + comments)
	if kind := child(f.document.Content[0], "kind"); kind == nil || kind.Value != v1alpha1.KindPolicy {
		return nil, errors.New("its kind is not " + v1alpha1.KindPolicy + "; give the file another name")
	}
	f.layout = keepLayout(&f.document, content)
	return f, cmp.Or(readList(f, versionsPath, &f.Patch.Versions), readList(f, revisionsPath, &f.Patch.Revisions),
		readList(f, haltsPath, &f.Patch.Halts))
}

// readDocuments leaves out the empty ones, as kustomize and kubectl do, and gives their comments.
func readDocuments(content []byte) (documents []yaml.Node, comments string, _ error) {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, comments, nil
		} else if err != nil {
			return nil, "", err
		}
		root := document.Content[0]
		if root.Tag != "!!null" || root.Value != "" {
			documents = append(documents, document)
			continue
		}
		for _, comment := range []string{document.HeadComment, root.HeadComment, root.LineComment, root.FootComment, document.FootComment} {
			comments = strings.TrimSpace(comments + "\n" + comment)
		}
	}
}

// Edit gives the file's content with another patch in it.
func (f *File) Edit(p Patch) ([]byte, error) {
	err := cmp.Or(writeList(f, versionsPath, p.Versions), writeList(f, revisionsPath, p.Revisions), writeList(f, haltsPath, p.Halts))
	if err != nil {
		return nil, err
	}
	return f.layout.encode(&f.document)
}

func child(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

func readList[T any](f *File, path []string, into *[]T) error {
	node := f.document.Content[0]
	for i, key := range path {
		// Decoding finds a key that appears twice, and a value of the wrong type.
		var fields map[string]yaml.Node
		if err := node.Decode(&fields); err != nil {
			return fmt.Errorf("%s cannot be reached: %w", strings.Join(path, "."), err)
		}
		_, exists := fields[key]
		if node = child(node, key); !exists {
			return nil
		}
		if node == nil || node.Kind == yaml.AliasNode || node.Anchor != "" {
			return fmt.Errorf("%s is shared through an anchor, so an edit would reach further; write it out", strings.Join(path[:i+1], "."))
		}
	}
	if err := node.Decode(into); err != nil {
		return fmt.Errorf("%s is not a list that promote can read: %w", strings.Join(path, "."), err)
	}
	return nil
}

// writeList keeps the entries that stay as they are written, and in their order. It leaves the file alone for a nil list.
func writeList[T comparable](f *File, path []string, wanted []T) error {
	if wanted == nil {
		return nil
	}
	list := ensureList(f.document.Content[0], path)
	missing, wasEmpty := slices.Clone(wanted), len(list.Content) == 0
	var dropped []*yaml.Node
	list.Content = slices.DeleteFunc(list.Content, func(node *yaml.Node) bool {
		var entry T
		stays := node.Decode(&entry) == nil && slices.Contains(wanted, entry)
		if missing = slices.DeleteFunc(missing, func(other T) bool { return other == entry }); !stays {
			dropped = append(dropped, node)
		}
		return !stays
	})
	for i, entry := range missing {
		// This way has the API's names of the fields, and quotes whatever Kubernetes would not read as text.
		encoded, err := kubeyaml.Marshal(entry)
		var document yaml.Node
		if err := cmp.Or(err, yaml.Unmarshal(encoded, &document)); err != nil {
			return err
		}
		node := document.Content[0]
		if i < len(dropped) && node.Kind == yaml.ScalarNode { // A cap that moves keeps its comments.
			node.HeadComment, node.LineComment, node.FootComment = dropped[i].HeadComment, dropped[i].LineComment, dropped[i].FootComment
		}
		list.Content = append(list.Content, node)
	}
	// An empty list can only be written as [], which is nobody's choice of style. A comment after it needs the bracket.
	if wasEmpty && list.LineComment == "" {
		list.Style = 0
	}
	return nil
}

func ensureList(node *yaml.Node, path []string) *yaml.Node {
	for _, key := range path {
		become(node, yaml.MappingNode)
		if child(node, key) == nil {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{})
		}
		node = child(node, key)
	}
	become(node, yaml.SequenceNode)
	return node
}

// become fills in a value that is new or null. ReadFile has refused any other of the wrong kind.
func become(node *yaml.Node, kind yaml.Kind) {
	if node.Kind != kind {
		node.Kind, node.Tag, node.Value = kind, "", ""
	}
}
