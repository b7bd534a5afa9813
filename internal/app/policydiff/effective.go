package policydiff

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

// always stands in spec.schedule.windows for always: true.
const always = "always"

// effective is a policy's spec with its defaults written out, and with one spelling for each value.
// A field that it does not know stays as it is written, so at worst two spellings of it count as a difference.
func effective(p *policy.Policy) v1alpha1.PolicySpec {
	s := p.Spec.DeepCopy()
	tidy(reflect.ValueOf(s))
	if s.Mode = ""; p.Observe {
		s.Mode = "Observe"
	}
	s.Instances.RecordNamespace, s.Instances.Plural = p.RecordNamespace, otherPlural(s.Instances.TypeRef)
	for i, rule := range p.SuspendWhen {
		s.SuspendWhen[i].Only = rule.Only
	}
	if s.Schedule.Always {
		s.Schedule.Always, s.Schedule.Windows = false, []string{always}
	}
	s.Schedule.TimeZone = p.Zone.String()
	s.Schedule.MinRemaining, s.Schedule.Notice = duration(p.Timetable.MinRemaining), duration(p.NoticePeriod)
	s.Requests.MinimumLead, s.Requests.Announce, s.Requests.Grace = duration(p.MinimumLead), duration(p.Announce), duration(p.Grace)
	s.Requests.AnnounceReason = cmp.Or(s.Requests.AnnounceReason, policy.DefaultAnnounceReason)
	s.OnFailure, s.OnMinorFailure, s.OnMajorFailure = p.OnFailure, p.OnMinorFailure, p.OnMajorFailure
	if r := s.Revision; r != nil {
		r.MinimumAge, r.Exclude = duration(p.Revision.MinimumAge), p.Revision.Exclude
		copy(r.UpTo, p.Revision.UpTo)
	}
	if s.Version != nil {
		effectiveVersion(s.Version, p.Version)
	}
	if p.Backup != nil {
		effectiveBackup(s.Backup, p.Backup)
	}
	effectiveRollout(&s.Rollout, p.Rollout)
	effectiveVerify(s, p.Verify)
	effectiveSurroundings(s, p)
	effectiveUpkeep(s, p)
	return *s
}

// tidy respells all durations and expressions, wherever they are.
func tidy(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		tidy(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			tidy(v.Index(i))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				tidy(value)
			}
		}
	case reflect.String:
		switch typed := v.Interface().(type) {
		case v1alpha1.Expression:
			v.SetString(strings.TrimSpace(string(typed)))
		case v1alpha1.Duration:
			if d, err := schedule.ParseDuration(string(typed)); err == nil {
				v.SetString(string(duration(d)))
			}
		}
	default:
	}
}

func duration(d time.Duration) v1alpha1.Duration {
	return v1alpha1.Duration(schedule.FormatDuration(d))
}

func share(s policy.Share) *intstr.IntOrString {
	switch {
	case s.N == 0:
		return nil
	case s.Percent:
		return new(intstr.FromString(strconv.Itoa(s.N) + "%"))
	}
	return new(intstr.FromString(strconv.Itoa(s.N)))
}

// count is for numbers that the spec has held as int32.
func count(n int) *int32 { return new(int32(n)) } //nolint:gosec // See above.

// otherPlural is empty where the plural is the usual one.
func otherPlural(t v1alpha1.TypeRef) string {
	if t.Plural == pipeline.Resource(v1alpha1.TypeRef{APIVersion: t.APIVersion, Kind: t.Kind}) {
		return ""
	}
	return t.Plural
}

// spelled is the choice that a valid value names. The first choice is the default.
func spelled(value string, choices ...string) string {
	if value == "" {
		return choices[0]
	}
	chosen, _ := text.OneOf(value, choices...)
	return cmp.Or(chosen, value)
}

func trim(lists ...[]string) {
	for _, list := range lists {
		for i := range list {
			list[i] = strings.TrimSpace(list[i])
		}
	}
}

func effectiveVersion(s *v1alpha1.VersionPolicy, v *policy.Version) {
	s.FieldPath, s.Step, s.Allow = v.Field.String(), string(v.Path.Step), string(v.Rules.Allow)
	s.MinimumAge, s.Source.CacheFor = duration(v.MinimumAge), duration(v.CacheFor)
	trim(s.Exclude, s.UpTo, s.Stops)
	s.Repositories = v.Repositories[len(v.Repositories)-len(s.Repositories):]
	for i, listed := range v.Listed {
		entry := &s.Source.List[i]
		if entry.Version, entry.AppVersion = listed.Version, listed.AppVersion; entry.Released != "" {
			entry.Released = text.Time(listed.Released)
		}
	}
	if e := s.EndOfLife; e != nil {
		e.WarnBefore, e.URL = duration(v.EndOfLife.WarnBefore), otherSite(e.URL, source.EndOfLifeSite)
		for i, date := range v.EndOfLife.Dates {
			e.Dates[i].Cycle, e.Dates[i].Date = date.Cycle, text.Time(date.Date.Time)
		}
	}
	if s.Advisories == nil {
		// A new block is then judged field by field, because it may let a fix skip gates.
		s.Advisories = &v1alpha1.AdvisoriesPolicy{}
		return
	}
	a := s.Advisories
	a.FixWithin, a.Expedite.Skip = map[string]v1alpha1.Duration{}, v.Advisories.Skip
	for severity, within := range v.Advisories.FixWithin {
		a.FixWithin[severity] = duration(within)
	}
	for i, listed := range a.List {
		if severity, known := advisory.Severity(listed.Severity); known {
			a.List[i].Severity = severity
		}
	}
	if a.OSV != nil {
		a.OSV.URL = otherSite(a.OSV.URL, source.OSVSite)
	}
}

// otherSite is empty where the address is the usual one.
func otherSite(address, usual string) string {
	if address = strings.TrimSuffix(strings.TrimSpace(address), "/"); address == usual {
		return ""
	}
	return address
}

func effectiveBackup(s *v1alpha1.BackupPolicy, b *policy.Backup) {
	s.ReuseWithin, s.Timeout = duration(b.ReuseWithin), duration(b.Timeout)
	if v := s.Velero; v != nil {
		v.ServerNamespace, v.Volumes = cmp.Or(v.ServerNamespace, "velero"), spelled(v.Volumes, "Snapshot", "FileSystem", "None")
	}
	if c := s.CloudNativePG; c != nil {
		c.Method = spelled(c.Method, "barmanObjectStore", "volumeSnapshot", "plugin")
	}
}

func effectiveRollout(s *v1alpha1.RolloutPolicy, r policy.Rollout) {
	s.MaxConcurrent, s.HaltAfter, s.OnSoakFailure = share(r.MaxConcurrent), count(r.HaltAfter), r.OnSoakFailure
	for i, spread := range r.Spread {
		s.Spread[i].Name, s.Spread[i].MaxConcurrent = spread.Name, share(spread.MaxConcurrent)
	}
	for i := range s.Waves {
		wave, compiled := &s.Waves[i], r.Waves[i]
		wave.Size, wave.Soak, wave.HaltAfter = share(compiled.Size), duration(compiled.Soak), share(compiled.HaltAfter)
		if wave.Approval, wave.ApprovalFor = compiled.Approval != "", ""; compiled.Approval != version.Patch {
			wave.ApprovalFor = string(compiled.Approval)
		}
	}
}

func effectiveVerify(spec *v1alpha1.PolicySpec, v policy.Verify) {
	s := &spec.Verify
	if s.Conditions = v.Conditions; v.DefaultConditions && cluster.IsWorkload(spec.Instances.TypeRef) {
		s.Conditions = []string{}
	}
	s.StableFor, s.Timeout, s.WatchFor = duration(v.StableFor), duration(v.Timeout), duration(v.WatchFor)
	s.Outage.Enabled, s.Outage.Share = new(v.Outage.Enabled), share(v.Outage.Share).String()
	s.Outage.Minimum, s.Outage.Timeout = count(v.Outage.Minimum), duration(v.Outage.Timeout)
}

// effectiveSurroundings is for what goes on around a change: hooks, rehearsals, queries, news and Operations.
func effectiveSurroundings(s *v1alpha1.PolicySpec, p *policy.Policy) {
	for i, hook := range p.Hooks {
		s.Hooks[i].Name, s.Hooks[i].When, s.Hooks[i].Timeout = hook.Name, string(hook.When), duration(hook.Timeout)
	}
	if r := s.Rehearsal; r != nil {
		r.ValidFor, r.KeepFailedFor = duration(p.Rehearsal.ValidFor), duration(p.Rehearsal.KeepFailedFor)
		r.MaxConcurrent, r.TimerImage = count(p.Rehearsal.MaxConcurrent), p.Rehearsal.TimerImage
	}
	for i, compiled := range p.Metrics.Queries {
		query := &s.Metrics.Queries[i]
		query.Name, query.Query, query.Settle = compiled.Name, compiled.PromQL, duration(compiled.Settle)
	}
	for i, compiled := range p.Receivers {
		receiver := &s.Notifications.Receivers[i]
		receiver.Format, receiver.DigestEvery = compiled.Format, duration(compiled.DigestEvery)
		if receiver.News = compiled.News; len(receiver.News) == 0 {
			receiver.News = policy.NewsKinds
		}
		// A day and the kind ask for the same thing.
		if compiled.Summary != nil {
			receiver.Summary = compiled.Summary.String()
			receiver.News = slices.DeleteFunc(slices.Clone(receiver.News), func(k v1alpha1.NewsKind) bool { return k == v1alpha1.NewsSummary })
		}
	}
	if o := s.Operations; o != nil {
		o.Schedule = cmp.Or(strings.TrimSpace(o.Schedule), pipeline.DefaultSchedule)
	}
}

func effectiveUpkeep(s *v1alpha1.PolicySpec, p *policy.Policy) {
	for i, setting := range p.Settings {
		s.Settings[i].Name, s.Settings[i].FieldPath = setting.Name, setting.Field.String()
	}
	for i, task := range p.Tasks {
		s.Tasks[i].Name = task.Name
		if task.Object != nil {
			s.Tasks[i].Timeout = duration(task.Object.Timeout)
		} else {
			s.Tasks[i].Set.FieldPath = task.Field.String()
		}
	}
	if o := s.Operations; o != nil && o.WatchLabels == nil && len(p.Settings) > 0 {
		o.WatchLabels = map[string]string{}
	}
}
