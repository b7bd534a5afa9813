package run

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// noteBefore stores how the instance is before its change.
// It tells whether that has added anything, which must be stored ahead of the write.
func (d *driver) noteBefore(alsoObjecting ...string) (added bool) {
	noted, f := &d.run.Evidence, &d.item.Facts
	// What passes a gate before the write is no excuse after it.
	waived := plan.Is(d.run.Kind, plan.Planned) && d.run.Skips(v1alpha1.GateHealth)
	for _, name := range slices.Concat(f.Objecting, alsoObjecting) {
		if (waived || health.IsWellKnown(name)) && !slices.Contains(noted.FailedBefore, name) {
			noted.FailedBefore, added = append(noted.FailedBefore, name), true
		}
	}
	switch dated := noted.ConditionsDatedAt; {
	case f.LastTransition.IsZero(), noted.Redated:
	case dated == nil:
		noted.ConditionsDatedAt = &metav1.Time{Time: f.LastTransition}
	case f.LastTransition.After(dated.Time):
		noted.Redated, added = true, true
	}
	if d.run.Kind == v1alpha1.RunUpgrade && d.run.To.Revision != "" && noted.Composed == nil && f.Composed != nil {
		noted.Composed, added = f.Composed, true
	}
	return added
}

// tryEvidence judges an instance just before its write, and notes its pod templates. The only error is cluster.ErrPending.
func (d *driver) tryEvidence() (_ plan.Signal, added bool, _ error) {
	signal := health.Of(d.item, health.BeforeRun)
	reading, err := d.readComposed()
	if lacksRights(err) && d.run.Kind == v1alpha1.RunRollback {
		return signal, d.noteBefore(), nil
	} else if err != nil {
		return signal, false, err
	}
	composed := health.Judge(reading.Signals, health.AfterChange)
	if composed.Verdict == plan.Unhealthy {
		added = d.noteBefore(string(plan.FromComposed))
	} else {
		added = d.noteBefore()
	}
	if signal.Verdict == plan.Healthy {
		signal = composed
	}
	replacesPods := d.run.To.Version != "" || plan.IsUpkeep(d.run.To)
	if noted := &d.run.Evidence; replacesPods && len(reading.PodTemplates) > 0 && noted.PodTemplates == nil {
		noted.PodTemplates, added = reading.PodTemplates, true
	}
	return signal, added, nil
}

func (d *driver) readComposed() (health.ComposedReading, error) {
	kinds := d.Policy.Verify.Composed
	if len(kinds) == 0 && !health.HasWorkload(d.item.Facts.Composed) {
		return health.ComposedReading{}, nil
	}
	want := health.Expectation{Noted: d.run.Evidence}
	if d.run.WrittenAt != nil {
		want.Since = d.run.EvidenceFrom.Time
	}
	composite, err := d.composite()
	reading, pending := health.Composed(d.Reader, composite, kinds, want)
	return reading, cmp.Or(err, pending)
}

func (d *driver) composite() (*cluster.Object, error) {
	if kind := d.Plan.Fleet.Status.Composite; kind != nil {
		return d.Reader.Get(kind.TypeRef, "", d.item.Facts.Composite)
	}
	return d.Instance(d.item)
}

// noteArrival stores the first sign that the service has the change.
func (v *verification) noteArrival() {
	noted, f := &v.run.Evidence, &v.item.Facts
	// This lasts, because the condition stays down while the pods start again.
	// Item.Sleeps would not do: it is also true under a suspended policy, whose instances really restart.
	noted.DownOnPurpose = noted.DownOnPurpose || f.Away && (f.ScaledToZero || f.SuspendedBy != "")
	// A condition that was down already has not gone away because of the change.
	noted.WentAway = noted.WentAway ||
		f.Away && !f.InOutage && !noted.DownOnPurpose && !slices.Contains(noted.FailedBefore, string(plan.FromCondition))
	if noted.ArrivedAt == nil && (f.Arrived || v.podsWereReplaced()) {
		noted.ArrivedAt = v.Plan.Time()
	}
}

// podsWereReplaced is true once a composed workload has rolled out another pod template than it had before the write.
func (v *verification) podsWereReplaced() bool {
	if len(v.composed.Signals) > 0 ||
		slices.ContainsFunc(v.item.Facts.Health, func(s plan.Signal) bool { return s.Source != plan.FromMetric }) {
		return false
	}
	for name, before := range v.run.Evidence.PodTemplates {
		if now, exists := v.composed.PodTemplates[name]; exists && now != before {
			return true
		}
	}
	return false
}

// awaitsArrival is false of a run that changes no value, and of the rollback of a failure, whose evidence is that the harm ends.
func awaitsArrival(run *v1alpha1.Run) bool {
	return run.Evidence.ArrivedAt == nil && run.To != v1alpha1.Values{} && run.Phase != v1alpha1.PhaseRollingBack && !taskUndone(run)
}

// removed lists the composed resources that a revision has taken away, and their kinds.
func removed(item *plan.Item, run *v1alpha1.Run) (resources, kinds []string) {
	for _, name := range run.Evidence.Composed {
		if !slices.Contains(item.Facts.Composed, name) {
			kind, _, _ := strings.Cut(name, " ")
			resources, kinds = append(resources, name), append(kinds, kind)
		}
	}
	slices.Sort(kinds)
	return resources, slices.Compact(kinds)
}

// removalsAccepted tells whether a person has resumed a revision after it had removed resources of these kinds.
func removalsAccepted(p *plan.Plan, revision string, kinds []string) bool {
	accepted := cmp.Or(p.Fleet.Target(revision), &v1alpha1.TargetStatus{}).AcceptedRemovals
	return !slices.ContainsFunc(kinds, func(kind string) bool { return !slices.Contains(accepted, kind) })
}

// quote keeps a controller's words for explain. They must go into no message, because Events and news repeat those.
func (d *driver) quote(about, words string) {
	d.item.Quote(v1alpha1.Quote{At: *d.Plan.Time(), About: about, Message: words})
}

// quoteInstance is for the words of the instance or, in a rehearsal, of its copy.
func (d *driver) quoteInstance(words string) {
	d.quote(d.Policy.Spec.Instances.Kind+" "+d.item.Key(), words)
}

// quoteWork waits for an object to fail or to be late, because words about its progress would rewrite the record each time.
func (d *driver) quoteWork(state work.State, object *cluster.Object, words string) {
	if state == work.Failed || state == work.Running && d.late() {
		d.quote(object.GetKind()+" "+names.Key(object.GetNamespace(), object.GetName()), words)
	}
}
