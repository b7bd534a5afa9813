package pipeline

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/internal/model/advice"
)

// InitCommand is the command that prints All for the policies in some files.
func InitCommand(paths []string, o Options, watches bool) string {
	words := []string{"init"}
	for _, path := range paths {
		words = append(words, "-f", path)
	}
	if o.Schedule != "" && o.Schedule != DefaultSchedule {
		words = append(words, "--schedule", o.Schedule)
	}
	if o.Function != "" && o.Function != DefaultFunction {
		words = append(words, "--function", o.Function)
	}
	if len(o.WatchLabels) > 0 {
		words = append(words, "--watch-labels", labels.Set(o.WatchLabels).String())
	}
	if !watches {
		words = append(words, "--watches=false")
	}
	return advice.Plugin(words...)
}
