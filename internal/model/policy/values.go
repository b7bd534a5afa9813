package policy

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// A Share is a count, or a percentage of a fleet.
type Share struct {
	N       int
	Percent bool
}

// ParseShare reads 5, "5" or "5%".
func ParseShare(v intstr.IntOrString) (Share, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(v.String()), "%")
	n, err := strconv.Atoi(strings.TrimSpace(digits))
	if err != nil || n < 1 || percent && n > 100 {
		return Share{}, errors.New("must be a count of at least 1, or a percentage from 1% to 100%")
	}
	return Share{N: n, Percent: percent}, nil
}

// Of is the share of total, rounded up.
func (s Share) Of(total int) int {
	if s.Percent {
		return (total*s.N + 99) / 100
	}
	return s.N
}

// A FieldPath leads to a field that may be written.
type FieldPath []string

// ParseFieldPath reads Crossplane's syntax: spec.version, metadata.labels[example.org/release].
func ParseFieldPath(s string) (FieldPath, error) {
	segments, err := fieldpath.Parse(strings.TrimPrefix(strings.TrimSpace(s), "."))
	if err != nil {
		return nil, errors.New("is not a field path such as spec.version: " + err.Error())
	}
	var path FieldPath
	for _, segment := range segments {
		if segment.Type != fieldpath.SegmentField || segment.Field == "*" {
			return nil, errors.New("must not lead into a list, because a write would replace the whole list")
		}
		path = append(path, segment.Field)
	}
	switch {
	case len(path) < 2 || path[0] == "status":
		return nil, errors.New("must lead to a field below spec, or to a label or an annotation")
	case path.InMetadata() && (len(path) != 3 || !slices.Contains([]string{"labels", "annotations"}, path[1])):
		return nil, errors.New("in metadata, must be a label or an annotation, such as metadata.labels[example.org/release]")
	case path.InMetadata() && strings.HasPrefix(path[2], v1alpha1.Group+"/"):
		return nil, errors.New("must not be one of the keys under " + v1alpha1.Group)
	}
	return path, nil
}

// InMetadata is true of a field whose change does not raise the generation.
func (p FieldPath) InMetadata() bool { return len(p) > 0 && p[0] == "metadata" }

func (p FieldPath) String() string {
	segments := make(fieldpath.Segments, len(p))
	for i, name := range p {
		segments[i] = fieldpath.Field(name)
	}
	return segments.String()
}
