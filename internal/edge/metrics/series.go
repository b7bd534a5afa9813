package metrics

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// maxVersions bounds a label that tenants choose.
const maxVersions = 50

// A builder gathers the series of one policy.
type builder struct {
	policy string
	series []series
}

func (b *builder) add(f *family, value float64, labels ...string) {
	b.series = append(b.series, series{family: f, value: value, labels: append([]string{b.policy}, labels...)})
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

func (b *builder) tick(p *plan.Plan, perInstance bool) {
	fleet := p.Fleet.Status
	b.add(lastTick, float64(p.Now.Unix()))
	b.counters(p.Fleet.StoredTotals)
	if fleet.Reason != "" {
		b.add(fleetReason, 1, string(fleet.Reason))
	}
	if p.Standstill != nil {
		return
	}
	b.add(receivers, float64(len(cmp.Or(p.Policy.Spec.Notifications, &v1alpha1.Notifications{}).Receivers)))
	b.add(slots, float64(len(fleet.Slots)))
	b.add(budget, float64(fleet.Budget))
	if p.Policy.Spec.Rehearsal != nil {
		b.add(copies, float64(len(p.Copies)))
	}
	if v := p.Policy.Spec.Version; v != nil {
		b.add(sourceUp, flag(fleet.SourceError == ""), "versions")
		if v.EndOfLife != nil && v.EndOfLife.Product != "" {
			b.add(sourceUp, flag(fleet.EndOfLifeError == ""), "endOfLife")
		}
		if v.Advisories != nil && v.Advisories.OSV != nil {
			b.add(sourceUp, flag(fleet.AdvisoriesError == ""), "advisories")
		}
	}
	items := slices.DeleteFunc(slices.Clone(p.Items), func(item *plan.Item) bool { return !item.Counted() })
	b.census(items)
	b.lag(p, items)
	b.settings(p, items)
	b.tasks(p, items)
	if v := p.Policy.Spec.Version; v != nil && v.Advisories != nil {
		b.exposure(items)
	}
	for _, item := range items {
		if perInstance {
			b.instance(item)
		}
	}
}

// counters adds every series even at zero. Otherwise Prometheus' increase() would miss the first run that each one counts.
func (b *builder) counters(t v1alpha1.Totals) {
	b.add(sourceErrors, float64(t.SourceErrors))
	for _, kind := range plan.Kinds {
		for _, outcome := range plan.Outcomes {
			if kind.Class != plan.Foreign { // It takes no slot.
				b.add(runs, float64(t.Runs[plan.RunKey(kind.Name, outcome)]), string(kind.Name), string(outcome))
			}
		}
	}
	for _, phase := range inFlight {
		b.add(phases, 0, string(phase))
		b.series[len(b.series)-1].durations = new(t.Phases[phase])
	}
}

var inFlight = []v1alpha1.Phase{v1alpha1.PhaseBackingUp, v1alpha1.PhaseApplying, v1alpha1.PhaseVerifying, v1alpha1.PhaseRollingBack, v1alpha1.PhaseRestoring}

func (b *builder) census(items []*plan.Item) {
	states := map[[2]string]float64{}
	for _, phase := range append([]v1alpha1.Phase{v1alpha1.PhaseUpToDate, v1alpha1.PhaseWaiting, v1alpha1.PhaseSuspended, v1alpha1.PhaseFailed}, inFlight...) {
		states[[2]string{string(phase)}] = 0
	}
	versions := map[string]float64{}
	var near, reached, failing float64
	for _, item := range items {
		s := item.Status
		states[[2]string{string(cmp.Or(s.Phase, v1alpha1.PhaseWaiting)), string(s.Reason)}]++
		if s.Version.Current != "" {
			versions[s.Version.Current]++
		}
		if end := s.EndOfLife; end != nil {
			near, reached = near+flag(!end.Reached), reached+flag(end.Reached)
		}
		failing += flag(backupFails(&s))
	}
	for state, count := range states {
		b.add(instances, count, state[0], state[1])
	}
	common := slices.SortedFunc(maps.Keys(versions), func(a, b string) int { return cmp.Or(cmp.Compare(versions[b], versions[a]), cmp.Compare(a, b)) })
	for _, v := range common[:min(len(common), maxVersions)] {
		b.add(byVersion, versions[v], v)
	}
	b.add(endOfLife, near, "near")
	b.add(endOfLife, reached, "reached")
	b.add(backupFailing, failing)
}

func backupFails(s *v1alpha1.RecordStatus) bool {
	ofBackup := func(setback *v1alpha1.Setback) bool {
		return setback != nil && setback.Reason == v1alpha1.ReasonBackupFailed
	}
	return s.BackupSetback != nil || ofBackup(s.Setback) || ofBackup(s.SettingsSetback) ||
		slices.ContainsFunc(s.Tasks, func(task v1alpha1.TaskStatus) bool { return ofBackup(task.Setback) })
}

func (b *builder) exposure(items []*plan.Item) {
	bySeverity, unknown, first := map[string]float64{}, 0.0, time.Time{}
	for _, item := range items {
		if e := item.Exposure; e != nil {
			bySeverity[e.Severity]++
			unknown, first = unknown+flag(e.Unknown), slices.MinFunc([]time.Time{first, e.Deadline}, target.CompareDeadlines)
		}
	}
	for _, severity := range advisory.Severities {
		b.add(exposed, bySeverity[severity], severity)
	}
	if b.add(exposureUnknown, unknown); !first.IsZero() {
		b.add(fixDeadline, float64(first.Unix()))
	}
}

func (b *builder) lag(p *plan.Plan, items []*plan.Item) {
	var count float64
	var longest time.Duration
	targets := map[string]bool{}
	for _, item := range items {
		s := item.Status
		if !item.Behind() {
			continue
		}
		count, targets[s.Version.Target], targets[s.Revision.Target] = count+1, true, true
		if s.BehindSince != nil && s.Phase != v1alpha1.PhaseSuspended {
			longest = max(longest, p.Now.Sub(s.BehindSince.Time))
		}
	}
	b.add(behind, count)
	b.add(longestBehind, longest.Seconds())
	delete(targets, "")
	for name := range targets {
		b.add(halted, flag(slices.ContainsFunc(p.Fleet.Status.Targets, func(t v1alpha1.TargetStatus) bool { return t.Target == name && t.Halted != "" })), name)
	}
}

func (b *builder) instance(item *plan.Item) {
	s := item.Status
	b.add(instanceInfo, 1, item.Namespace, item.Name, string(s.Phase), string(s.Reason), s.Version.Current, s.Wave)
	if at, by := nextStart(item); at != nil {
		move := s.Version
		if s.Revision.Target != "" && (by == v1alpha1.BySchedule || item.AsksForDueUpgrade() && s.DueRequest.Upgrades[0].Version == "") {
			move = s.Revision
		}
		b.add(nextUpgrade, float64(at.Unix()), item.Namespace, item.Name, move.Current, move.Target, by)
	}
	if s.LastRestored != nil {
		b.add(lastRestore, float64(s.LastRestored.At.Unix()), item.Namespace, item.Name)
	}
	counts := map[plan.Asked]float64{}
	for _, asked := range item.Record.Asked {
		counts[asked]++
	}
	for asked, count := range counts {
		b.add(requested, count, item.Namespace, item.Name, asked.From, asked.To, map[bool]string{true: "landed", false: "rejected"}[asked.Written])
	}
}

func nextStart(item *plan.Item) (*metav1.Time, string) {
	s := item.Status
	switch request := item.TenantRequest(); {
	case s.Phase != v1alpha1.PhaseWaiting || s.Run != nil:
		return nil, ""
	case s.Request.Pending(), item.AsksForDueUpgrade():
		return request.At, v1alpha1.ByAnnotation
	case item.Unadmitted, !item.Behind() && len(item.Due) > 0:
		return nil, ""
	}
	return s.NextWindow, v1alpha1.BySchedule
}

func (b *builder) outbox(status v1alpha1.OutboxStatus, now time.Time) {
	b.add(lastNotify, float64(now.Unix()))
	for _, r := range status.Receivers {
		b.add(receiverUp, flag(r.Error == ""), r.Name)
		b.add(newsPending, float64(r.Pending), r.Name)
		b.add(newsDelivered, float64(r.Delivered), r.Name)
		b.add(deliveryErrors, float64(r.Errors), r.Name)
	}
}
