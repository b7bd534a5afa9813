package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const (
	maxSettings = 16
	// MaxValueBytes bounds the JSON of a setting's value, and of the value that a task sets.
	MaxValueBytes = 4 << 10
)

// A Setting is a tenant's value, and the field through which it reaches the service.
type Setting struct {
	Name    string
	Field   FieldPath
	Desired *expr.Program
	// Running is nil where the policy does not say how to read it.
	Running *expr.Program
	OneWay  bool
}

// SettingNamed finds a setting, or returns nil.
func (p *Policy) SettingNamed(name string) *Setting {
	return lookup.First(p.Settings, func(s Setting) bool { return s.Name == name })
}

// SettingOf finds the setting that has the field of a stored value, whatever its name is by now. It is nil if there is none.
func (p *Policy) SettingOf(v v1alpha1.SettingValue) *Setting {
	return lookup.First(p.Settings, func(s Setting) bool { return s.Field.String() == v.FieldPath })
}

// With is the setting with a value, as a run stores it.
func (s *Setting) With(value any) v1alpha1.SettingValue {
	return v1alpha1.SettingValue{Name: s.Name, FieldPath: s.Field.String(), Value: value, OneWay: s.OneWay}
}

// In finds the value that a run has for the setting's field, or returns nil.
func (s *Setting) In(values v1alpha1.Values) *v1alpha1.SettingValue {
	return lookup.First(values.Settings.List(), func(v v1alpha1.SettingValue) bool { return v.FieldPath == s.Field.String() })
}

// maxBytesOfRun keeps ten runs within one record.
const maxBytesOfRun = 16 << 10

// NextSettings is the schedule's order for the values that were pending by a time, or for all if that is zero.
// It is false if there are none.
func (p *Policy) NextSettings(item *plan.Item, pendingBy time.Time) (order plan.Order, found bool) {
	var values []v1alpha1.SettingValue
	var since time.Time
	room := maxBytesOfRun
	for _, pending := range item.Status.Pending {
		setting := p.SettingNamed(pending.Name)
		if setting == nil || pending.Reason != "" || !pendingBy.IsZero() && pending.Since.After(pendingBy) {
			continue
		}
		// Those that do not fit get the next run.
		if room -= max(len(pending.From.Raw), len(pending.To.Raw)); room < 0 {
			break
		}
		values, since = append(values, setting.With(plan.ValueOf(pending.To))), plan.Latest(since, pending.Since.Time)
	}
	order = plan.Scheduled(v1alpha1.Values{Settings: v1alpha1.NewSettingValues(item.OneWrite(values))})
	order.Since = since
	return order, len(values) > 0
}

// FieldOf is where a stored value belongs.
func FieldOf(value v1alpha1.SettingValue) FieldPath {
	path, _ := ParseFieldPath(value.FieldPath) // It is that of a valid policy.
	return path
}

// HoldsSecret is true of a value that no record may have.
func HoldsSecret(v v1alpha1.SettingValue) bool {
	field := FieldOf(v)
	return text.HoldsSecret(v.Name, v.Value) || len(field) > 0 && text.HoldsSecret(field[len(field)-1], v.Value)
}

// ShowsInPods tells whether a change of a field makes an instance replace its pods, which its counts then show.
func (p *Policy) ShowsInPods(field FieldPath) bool {
	return cluster.IsWorkload(p.Spec.Instances.TypeRef) && field.InPodTemplate()
}

func (f *faults) settings(specs []v1alpha1.Setting) (settings []Setting) {
	if len(specs) > maxSettings {
		f.add("spec.settings", fmt.Sprintf("must be at most %d; one setting can hold a whole map", maxSettings))
		return nil
	}
	for i, spec := range specs {
		at := index("spec.settings", i)
		s := Setting{Name: f.word(at+".name", spec.Name), Field: f.fieldPath(at+".fieldPath", spec.FieldPath), OneWay: spec.OneWay,
			Desired: f.required(at+".desired", spec.Desired, expr.Any, expr.Related),
			Running: f.optional(at+".running", spec.Running, expr.Any, expr.Related)}
		switch {
		case slices.ContainsFunc(settings, func(other Setting) bool { return strings.EqualFold(other.Name, s.Name) }):
			f.add(at+".name", "another setting is named "+text.Quote(s.Name))
		case s.Desired.Reads(expr.Now):
			f.add(at+".desired", "must not read now; for what comes due with time, use a task")
		case strings.TrimSpace(string(spec.Desired)) == "instance."+s.Field.String():
			f.add(at+".desired", "reads the field that is written; give the tenant one field, and the service another, such as spec.applied."+s.Name)
		}
		settings = append(settings, s)
	}
	return settings
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

// word is a name that messages and commands can have without quotes.
func (f *faults) word(field, name string) string {
	name = strings.TrimSpace(name)
	if !plainName.MatchString(name) {
		f.add(field, text.Quote(name)+" must be at most 63 letters, digits, dots, hyphens and underscores, and begin with a letter or a digit")
	}
	return name
}
