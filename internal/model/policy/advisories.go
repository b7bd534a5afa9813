package policy

import (
	"maps"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

// Advisories say which versions have a known flaw, and how a fix is hurried.
type Advisories struct {
	// Feed is nil where all are Listed in the policy.
	Feed      *source.OSV
	Listed    []*advisory.Advisory
	FixWithin map[string]time.Duration
	Skip      []v1alpha1.Gate
	// Soak is nil where the waves keep their own.
	Soak *time.Duration

	// ignored has the ids that the policy ignores. Replaced also has those of its own list.
	ignored, replaced []string
}

// Takes is false of a record of the feed that the policy ignores, or has its own for.
func (a *Advisories) Takes(record v1alpha1.Advisory) bool {
	return !advisory.Covered(record, a.replaced)
}

// Advisories is nil where the policy has none.
func (p *Policy) Advisories() *Advisories {
	if p.Version == nil {
		return nil
	}
	return p.Version.Advisories
}

func (f versionCompiler) advisories(spec *v1alpha1.AdvisoriesPolicy, pattern *version.Pattern) *Advisories {
	if spec == nil {
		return nil
	}
	const at = "spec.version.advisories"
	out := &Advisories{FixWithin: map[string]time.Duration{}, Soak: f.soak(at+".expedite.soak", spec.Expedite.Soak)}
	if spec.OSV != nil {
		var err error
		out.Feed, err = source.NewOSV(spec.OSV.URL, spec.OSV.Ecosystem, spec.OSV.Package)
		f.check(at+".osv", err)
	} else if len(spec.List) == 0 {
		f.add(at, "set osv, list or both")
	}
	for _, ignored := range spec.Ignore {
		out.ignored, out.replaced = append(out.ignored, ignored.ID), append(out.replaced, ignored.ID)
	}
	for i, listed := range spec.List {
		out.replaced = append(out.replaced, advisory.IDs(listed)...)
		switch read, err := advisory.Read(listed, pattern, f.zone); {
		case err != nil:
			*f.faults = append(*f.faults, index(at+".list", i)+"."+err.Error())
		case !advisory.Covered(listed, out.ignored):
			out.Listed = append(out.Listed, read)
		}
	}
	for _, typed := range slices.Sorted(maps.Keys(spec.FixWithin)) {
		severity, known := advisory.Severity(typed)
		if !known {
			f.add(at+".fixWithin", text.Quote(typed)+" is not one of "+text.Join(advisory.Severities))
		} else if out.FixWithin[severity] > 0 {
			f.add(at+".fixWithin", "has "+severity+" twice; keep one")
		}
		out.FixWithin[severity] = f.period(at+".fixWithin."+typed, spec.FixWithin[typed], 0)
	}
	for i, gate := range spec.Expedite.Skip {
		out.Skip = append(out.Skip, choice(f.faults, index(at+".expedite.skip", i), string(gate), "", plan.SkippableGates()...))
	}
	if len(spec.FixWithin) == 0 && (len(out.Skip) > 0 || out.Soak != nil) {
		f.add(at+".expedite", "applies only to advisories with a deadline; set fixWithin, such as {Critical: 72h}")
	}
	return out
}

// soak tells a soak of zero from none.
func (f *faults) soak(field string, d v1alpha1.Duration) *time.Duration {
	if d == "" {
		return nil
	}
	return new(f.duration(field, d, 0))
}
