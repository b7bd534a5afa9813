package policy

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/cel-go/cel"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

// A versionCompiler reads spec.version. Its dates are in the policy's zone.
type versionCompiler struct {
	*faults
	zone *time.Location
}

func (f versionCompiler) version(v *v1alpha1.VersionPolicy) *Version {
	if v == nil {
		return nil
	}
	const at = "spec.version"
	out := &Version{
		Field:         f.fieldPath(at+".fieldPath", v.FieldPath),
		Running:       f.optional(at+".running", v.Running, expr.String, expr.Related),
		Desired:       f.optional(at+".desired", v.Desired, cel.DynType, expr.Related),
		OnRequestOnly: v.OnRequestOnly,
		EndOfLife:     f.endOfLife(v.EndOfLife),
		MinimumAge:    f.duration(at+".minimumAge", v.MinimumAge, 0),
		When:          f.optional(at+".when", v.When, expr.Bool, expr.Related, expr.Current, expr.Candidate),
	}
	var err error
	out.Pattern, err = version.NewPattern(v.Pattern)
	if f.check(at+".pattern", err); err != nil {
		return out // The other fields cannot be read without it.
	}
	out.Advisories = f.advisories(v.Advisories, out.Pattern)
	out.UpTo, out.Capped = f.versions(at+".upTo", v.UpTo, out.Pattern), v.UpTo != nil
	out.Path = version.Path{Step: choice(f.faults, at+".step", v.Step, "", version.Minor, version.Major),
		Stops: f.stops(v.Stops, out.Pattern)}
	usual := version.Patch
	if out.Desired != nil {
		usual = version.Major // Someone has chosen the version already.
		if strings.TrimSpace(string(v.Desired)) == "instance."+out.Field.String() && v.Object == "" {
			f.add(at+".desired", "reads the field that fieldPath names; fieldPath must be a second field that is not in Git, such as spec.appliedVersion")
		}
	}
	allow := choice(f.faults, at+".allow", v.Allow, cmp.Or(out.Path.Step, usual), version.Patch, version.Minor, version.Major)
	if allow != "" {
		out.Rules, err = version.NewRules(out.Pattern, allow, v.Constraint, v.Exclude, v.Prereleases)
		var rule *version.RuleError
		switch {
		case !errors.As(err, &rule):
			f.check(at, err)
		case rule.Field == "exclude":
			f.check(index(at+".exclude", rule.Index), rule.Err)
		default:
			f.check(at+"."+rule.Field, rule.Err)
		}
	}
	if v.Parts != 0 && (v.Parts < 2 || v.Parts > 6) {
		f.add(at+".parts", "must be from 2 to 6")
	}
	f.source(out, v.Source)
	out.OfChart = v.Source.Helm != nil || v.Source.OCI != nil && v.Source.OCI.Chart || chartField.MatchString(v.FieldPath) ||
		slices.ContainsFunc(out.Listed, func(r version.Release) bool { return r.AppVersion != "" })
	out.Repositories = f.repositories(v)
	return out
}

// chartField finds a chart whose source does not say that it is one, as in spec.forProvider.chart.version or spec.chartVersion.
var chartField = regexp.MustCompile(`(?i)chart(?:\.spec)?\.?version\s*$`)

func (f *faults) versions(field string, texts []string, pattern *version.Pattern) []version.Version {
	var out []version.Version
	for i, s := range trimmed(texts) {
		v, err := pattern.ParseTyped(s)
		f.check(index(field, i), err)
		out = append(out, v)
	}
	return out
}

// dashedLine is a slip such as 7-17, which would read as a build of 7.
var dashedLine = regexp.MustCompile(`^\d+-\d+$`)

func (f versionCompiler) stops(texts []string, pattern *version.Pattern) (stops []version.Version) {
	for i, s := range trimmed(texts) {
		// 7.17 already stands for every 7.17.x.
		stop, err := pattern.ParseTyped(strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(s, ".x"), ".X"), ".*"))
		if err != nil || dashedLine.MatchString(s) {
			f.add(index("spec.version.stops", i), text.Quote(s)+` is not a version or a release line; write it like "7.17" or "16.11.10"`)
		}
		stops = append(stops, stop)
	}
	return stops
}

// NoVersion fills a list that would be empty. It is of a variant that nobody runs.
const NoVersion = "0.0.0-simulated"

func (f versionCompiler) source(out *Version, s v1alpha1.VersionSource) {
	const at = "spec.version.source"
	f.exactlyOne(at, "list, oci and helm", len(s.List) > 0, s.OCI != nil, s.Helm != nil)
	out.CacheFor = f.period(at+".cacheFor", s.CacheFor, 15*time.Minute)
	var err error
	switch {
	case s.OCI != nil && s.OCI.Chart:
		out.Source, err = source.NewChart(s.OCI.Repository, s.OCI.PlainHTTP)
		f.check(at+".oci.repository", err)
	case s.OCI != nil:
		out.Source, err = source.NewOCI(s.OCI.Repository, s.OCI.PlainHTTP)
		f.check(at+".oci.repository", err)
	case s.Helm != nil:
		out.Source, err = source.NewHelm(s.Helm.URL, s.Helm.Chart)
		f.check(at+".helm", err)
	}
	for i, listed := range s.List {
		release := version.Release{Version: strings.TrimSpace(listed.Version), AppVersion: strings.TrimSpace(listed.AppVersion)}
		_, err := out.Pattern.Parse(release.Version)
		if release.Version == NoVersion {
			err = nil
		}
		if image := out.Pattern.SplitImage(release.Version); image.Repository != "" {
			err = errors.New("is a whole image reference; list only its tag, " + text.Quote(image.Tag))
		}
		f.check(index(at+".list", i)+".version", err)
		if release.AppVersion != "" {
			_, err = version.Parse(release.AppVersion)
			f.check(index(at+".list", i)+".appVersion", err)
		}
		if listed.Released != "" {
			release.Released, err = schedule.ParseInstant(listed.Released, f.zone)
			f.check(index(at+".list", i)+".released", err)
		}
		out.Listed = append(out.Listed, release)
	}
}
