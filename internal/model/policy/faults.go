package policy

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/cel-go/cel"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// faults reads fields and collects what is wrong with them, so that one pass names every fault.
type faults []string

func (f *faults) add(field, problem string) { *f = append(*f, field+": "+problem) }

func (f *faults) check(field string, err error) {
	if err != nil {
		f.add(field, err.Error())
	}
}

func (f *faults) err() error {
	if len(*f) == 0 {
		return nil
	}
	return errors.New(strings.Join(*f, "; "))
}

func (f *faults) duration(field string, d v1alpha1.Duration, unset time.Duration) time.Duration {
	if d == "" {
		return unset
	}
	parsed, err := schedule.ParseDuration(string(d))
	f.check(field, err)
	return parsed
}

// period is a duration that makes no sense as zero.
func (f *faults) period(field string, d v1alpha1.Duration, unset time.Duration) time.Duration {
	before := len(*f)
	parsed := f.duration(field, d, unset)
	if d != "" && parsed < time.Second && len(*f) == before {
		f.add(field, "must be at least 1s")
	}
	return parsed
}

func (f *faults) optional(field string, e v1alpha1.Expression, want *cel.Type, extra ...string) *expr.Program {
	if strings.TrimSpace(string(e)) == "" {
		return nil
	}
	program, err := expr.Compile(field, string(e), want, extra...)
	f.check(field, err)
	return program
}

func (f *faults) required(field string, e v1alpha1.Expression, want *cel.Type, extra ...string) *expr.Program {
	f.present(field, string(e))
	return f.optional(field, e, want, extra...)
}

func (f *faults) present(field, value string) {
	if strings.TrimSpace(value) == "" {
		f.add(field, "is required")
	}
}

func (f *faults) template(field string, raw runtime.RawExtension, extra ...string) *expr.Template {
	template, err := expr.CompileTemplate(field, raw.Raw, extra...)
	f.check(field, err)
	return template
}

func (f *faults) selector(field string, s *metav1.LabelSelector) labels.Selector {
	if s == nil {
		return labels.Everything()
	}
	selector, err := metav1.LabelSelectorAsSelector(s)
	if err != nil {
		f.check(field, err)
		return labels.Nothing()
	}
	return selector
}

func (f *faults) share(field string, v *intstr.IntOrString, unset Share) Share {
	if v == nil {
		return unset
	}
	share, err := ParseShare(*v)
	f.check(field, err)
	return share
}

func (f *faults) fieldPath(field, s string) FieldPath {
	path, err := ParseFieldPath(s)
	f.check(field, err)
	return path
}

func (f *faults) typeRef(field string, t v1alpha1.TypeRef) {
	gv, err := schema.ParseGroupVersion(t.APIVersion)
	if err != nil || len(validation.IsDNS1123Label(gv.Version)) > 0 || gv.Group != "" && len(validation.IsDNS1123Subdomain(gv.Group)) > 0 {
		f.add(field+".apiVersion", "must be a group and a version, such as db.example.org/v1")
	}
	if len(validation.IsDNS1035Label(strings.ToLower(t.Kind))) > 0 {
		f.add(field+".kind", "must be a kind, such as Redis")
	}
}

func (f *faults) namespace(field, name, unset string) string {
	if name == "" {
		return unset
	}
	if len(validation.IsDNS1123Label(name)) > 0 {
		f.add(field, text.Quote(name)+" is not a namespace's name")
	}
	return name
}

func (f *faults) key(field, key string) {
	if key != "" && len(validation.IsQualifiedName(key)) > 0 {
		f.add(field, text.Quote(key)+" is not a key such as example.org/name")
	}
}

func (f *faults) exactlyOne(field, choices string, set ...bool) {
	count := 0
	for _, isSet := range set {
		if isSet {
			count++
		}
	}
	if count != 1 {
		f.add(field, "set exactly one of "+choices)
	}
}

func choice[T ~string](f *faults, field, value string, unset T, choices ...T) T {
	if value == "" {
		return unset
	}
	chosen, ok := text.OneOf(value, choices...)
	if !ok {
		f.add(field, fmt.Sprintf("%s is not one of %s", text.Quote(value), text.Join(choices)))
	}
	return chosen
}

func index(field string, i int) string { return fmt.Sprintf("%s[%d]", field, i) }

func trimmed(values []string) []string {
	out := make([]string, len(values))
	for i, v := range values {
		out[i] = strings.TrimSpace(v)
	}
	return out
}
