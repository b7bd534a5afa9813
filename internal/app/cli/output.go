package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// A format is the value of -o. The empty one is for people.
type format string

func (f *format) String() string { return string(*f) }
func (*format) Type() string     { return "json|yaml" }

func (f *format) Set(s string) error {
	chosen, ok := text.OneOf[format](s, "json", "yaml")
	if !ok {
		return errors.New("must be json or yaml")
	}
	*f = chosen
	return nil
}

func (f *format) bind(cmd *cobra.Command, usage string) {
	cmd.Flags().VarP(f, "output", "o", usage)
	completeFlag(cmd, "output", "json", "yaml")
}

func (f *format) write(out io.Writer, value any) error { return f.encode(out, value, text.Undirected) }

// encode filters the JSON, also for YAML, in which a space could change the structure.
func (f *format) encode(out io.Writer, value any, filter func(string) string) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if encoded = []byte(filter(string(encoded)) + "\n"); err == nil && *f != "json" {
		encoded, err = yaml.JSONToYAML(encoded)
	}
	if err == nil {
		_, err = out.Write(encoded)
	}
	if err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

// A list is Kubernetes' List.
type list struct {
	metav1.TypeMeta
	Items []any `json:"items"`
}

func newList(items []any) list { return list{metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, items} }

// verbatim is the filter for what will be applied to a cluster, whose data must not change.
func verbatim(s string) string { return s }

// writeManifests prints objects as people keep them in Git.
func (f *format) writeManifests(out io.Writer, values ...any) error {
	items := make([]any, len(values))
	for i, value := range values {
		object, err := pipeline.Manifest(value)
		if err != nil {
			return err
		}
		items[i] = object.Object
	}
	if *f == "json" && len(items) > 1 {
		return f.encode(out, newList(items), verbatim)
	}
	for i, item := range items {
		if i > 0 {
			say(out, "---")
		}
		if err := f.encode(out, item, verbatim); err != nil {
			return err
		}
	}
	return nil
}

// say prints a line for people. A closed pipe is no reason to fail a command that has done its work.
func say(out io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(out, text.Undirected(fmt.Sprintf(format, args...)))
}

// show prints one entry for each policy: as a list in a format, or for people with an empty line between them.
func show[T any](out io.Writer, f format, entries []T, forPeople func(screen, T)) error {
	if f != "" {
		return f.write(out, entries)
	}
	for i, entry := range entries {
		if i > 0 {
			say(out, "")
		}
		forPeople(newScreen(out), entry)
	}
	return nil
}
