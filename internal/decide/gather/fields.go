package gather

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// maxImage is well above the longest reference with a digest that a registry takes.
const maxImage = 1024

func (g *Gatherer) readVersion(item *plan.Item, s *subject) {
	v := s.version
	if v == nil {
		item.Status.Version = v1alpha1.Movement{}
		return
	}
	f := &item.Facts
	if s.holder == nil {
		f.Version.Fault = fmt.Sprintf("the %s that has the version (related.%s) was not found", v.Holder.Type.Kind, v.Holder.Name)
	}
	value, err := v.Field.Get(cmp.Or(s.holder, &cluster.Object{}))
	switch value := value.(type) {
	case string:
		image := v.Pattern.SplitImage(strings.TrimSpace(value))
		f.Version.Value, f.Repository, f.Digest = text.Clip(image.Tag, text.MaxQuoted), image.Repository, image.Digest
		if len(value) > maxImage {
			f.Version, f.Repository, f.Digest = plan.Fact{Fault: fmt.Sprintf("%s is longer than %d bytes", v.Field, maxImage)}, "", ""
		}
	case int64:
		f.Version.Value, f.Integer = strconv.FormatInt(value, 10), true
	case nil:
		if err != nil {
			f.Version.Fault = err.Error()
		}
	default:
		f.Version.Fault = fmt.Sprintf("%s is neither text nor a whole number; write the version in quotes", v.Field)
	}
	if ours := g.ourSpelling(item); ours != "" {
		s.spelled, f.Version.Value = f.Version.Value, ours
	}
	if parts := g.Policy.Spec.Version.Parts; parts > 0 {
		f.Padded = version.Pad(f.Version.Value, int(parts))
	}
	// A version that cannot be read is no change, and the record keeps the last one that could.
	if was := item.Status.Version.Current; f.Version.Known() && was != f.Version.Value {
		f.ChangedFrom.Version, item.Status.Version.Current = was, f.Version.Value
	}
	readDesired(f, *s)
	running, err := v.Running.String(s.vars)
	if err != nil && g.Plan.Can.AssumeMetrics && cluster.String(s.instance, "metadata", "annotations", plan.AnnotationFromGit) != "" {
		running, err = cmp.Or(f.Version.Value, f.Desired.Value), nil // A manifest from Git has no status, so it runs what it asks for.
	}
	if err != nil {
		f.Running.Fault = err.Error()
		item.HoldFor(plan.Release, plan.Waitf(v1alpha1.GateTarget, v1alpha1.ReasonExpressionFailed, "%s", err))
	}
	f.Running.Value = text.Clip(v.Pattern.SplitImage(strings.TrimSpace(running)).Tag, text.MaxQuoted)
}

// ourSpelling is the version as we wrote it, where admission has stored it in another way, such as with a v. Otherwise it is empty.
func (g *Gatherer) ourSpelling(item *plan.Item) string {
	var written []string
	if run := item.Status.Run; run != nil {
		written = append(written, run.To.Version, run.From.Version)
	}
	if lost := item.Record.LostRun; lost != "" {
		written = append(written, g.Plan.Slot(lost).To.Version)
	}
	if change := item.Record.Change; change != nil {
		written = append(written, change.To.Version, change.From.Version, item.Status.Version.Current)
	}
	if len(written) == 0 || slices.Contains(written, item.Facts.Version.Value) {
		return ""
	}
	has, errHas := g.Policy.Pattern().Parse(item.Facts.Version.Value)
	for _, ours := range written {
		if wrote, err := g.Policy.Pattern().Parse(ours); errHas == nil && err == nil && version.Same(has, wrote) {
			return ours
		}
	}
	return ""
}

func readDesired(f *plan.Facts, s subject) {
	desired, err := s.version.Desired.String(s.vars)
	if err != nil {
		number, errNumber := s.version.Desired.Int(s.vars)
		if errNumber != nil {
			f.Desired.Fault = err.Error()
			return
		}
		// A field that is not set gets the type of the one in Git.
		desired, f.Integer = strconv.FormatInt(number, 10), f.Integer || f.Version.Value == ""
	}
	f.Desired.Value = text.Clip(strings.TrimSpace(desired), text.MaxQuoted)
}

// warnOfReturn tells of an instance that was created anew on a lower version than its old record has.
func (g *Gatherer) warnOfReturn(item *plan.Item, record *v1alpha1.MaintenanceRecord) {
	if record == nil || record.Spec.Instance.UID == item.UID {
		return
	}
	was, errWas := g.Policy.Pattern().Parse(record.Status.Version.Current)
	is, errIs := g.Policy.Pattern().Parse(cmp.Or(item.Facts.Version.Value, item.Facts.Desired.Value))
	if errWas == nil && errIs == nil && version.Compare(is, was) < 0 && !is.Spans(was) {
		item.Warn("MaintenanceCameBackLower", fmt.Sprintf("the instance was created anew on %s, but last had %s; "+
			"%[1]s may be unable to read its data, so check it, and bring the version in Git up to date", is, was))
	}
}

// readWhen evaluates spec.version.when for the versions that are known by now. Only Select has the objects that it reads,
// so a version that a source lists for the first time is judged by the next Operation.
func (g *Gatherer) readWhen(item *plan.Item, s subject) {
	if s.version == nil || s.version.When == nil {
		return
	}
	if g.versions == nil {
		g.versions = target.Known(g.Plan, g.Policy.Version)
	}
	f, vars := &item.Facts, s.vars.With(expr.Current, item.Facts.Version.Value)
	for _, candidate := range g.versions.Candidates(item.Version()) {
		vars[expr.Candidate] = candidate
		switch allowed, err := s.version.When.Bool(vars); {
		case err != nil:
			item.HoldFor(plan.Release,
				plan.NewHold(v1alpha1.GateTarget, v1alpha1.ReasonExpressionFailed, fmt.Sprintf("for the candidate %s, %s", candidate, err)))
			return
		case allowed:
			f.WhenTrue = append(f.WhenTrue, candidate)
		default:
			f.WhenFalse = append(f.WhenFalse, candidate)
		}
	}
}

func (g *Gatherer) readRevision(item *plan.Item, s subject) {
	if s.composite != nil {
		item.Facts.Composite = s.composite.GetName()
	}
	if g.Policy.Revision == nil {
		item.Status.Revision = v1alpha1.Movement{}
		return
	}
	// What a claim leaves unset, its composite decides.
	field := func(path ...string) string {
		own, _ := cluster.Machinery(s.instance, path...).(string)
		inherited, _ := cluster.Machinery(s.real(), path...).(string)
		return text.Clip(cmp.Or(own, inherited), validation.DNS1123SubdomainMaxLength)
	}
	f := &item.Facts
	f.Legacy, f.Composition, f.Pinning = cluster.Legacy(s.instance), field("compositionRef", "name"), plan.Unpinned
	running, _ := cluster.Machinery(s.real(), "compositionRevisionRef", "name").(string)
	f.Revision = text.Clip(running, validation.DNS1123SubdomainMaxLength)
	own, _ := cluster.Machinery(s.instance, "compositionRevisionRef", "name").(string)
	f.Lagging = own != f.Revision
	var err error
	if f.Immediate, err = g.Policy.Revision.ImmediateWhen.Bool(s.vars); err != nil {
		item.HoldFor(plan.Release, plan.Waitf(v1alpha1.GateTarget, v1alpha1.ReasonExpressionFailed, "%s", err))
	}
	selector, _ := cluster.Machinery(s.instance, "compositionRevisionSelector", "matchLabels").(map[string]any)
	pin, _ := selector[g.Policy.Revision.PinLabel].(string)
	switch {
	case field("compositionUpdatePolicy") == "Manual":
		f.Pinning, f.Revision = plan.PinnedByRef, field("compositionRevisionRef", "name")
	case pin != "":
		f.Pinning, f.Pin = plan.PinnedByLabel, text.Clip(pin, validation.LabelValueMaxLength)
	}
	if f.Pinning != plan.PinnedByRef {
		f.Selector = map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(selector))[:min(len(selector), maxSelectorLabels)] {
			if value, _ := selector[key].(string); key != g.Policy.Revision.PinLabel {
				f.Selector[text.Clip(key, 320)] = text.Clip(value, validation.LabelValueMaxLength)
			}
		}
	}
	if was := item.Status.Revision.Current; was != f.Revision && f.Pinning != plan.Unpinned {
		f.ChangedFrom.Revision = was
	}
	item.Status.Revision = v1alpha1.Movement{Current: f.Revision}
}

// maxSelectorLabels keeps one instance from filling the plan.
const maxSelectorLabels = 16
