package run

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// noteBefore stores how the instance is before its change. It tells whether that has added anything, which must be stored ahead of the write.
func (d *driver) noteBefore() (added bool) {
	noted, f := &d.run.Evidence, &d.item.Facts
	// What passes a gate before the write is no excuse after it.
	waived := d.run.Kind == v1alpha1.RunUpgrade && d.run.Skips(v1alpha1.GateHealth)
	for _, name := range f.Objecting {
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
	if _, lacking := errors.AsType[noRights](err); lacking && d.run.Kind == v1alpha1.RunRollback {
		return signal, d.noteBefore(), nil
	} else if err != nil {
		return signal, false, err
	}
	composed := health.Judge(reading.Signals, health.AfterChange)
	if composed.Verdict == plan.Unhealthy {
		d.item.Facts.Objecting = append(slices.Clip(d.item.Facts.Objecting), string(plan.FromComposed))
	}
	if signal.Verdict == plan.Healthy {
		signal = composed
	}
	added = d.noteBefore()
	if noted := &d.run.Evidence; d.run.To.Version != "" && len(reading.PodTemplates) > 0 && noted.PodTemplates == nil {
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

func (d *driver) composed() (plan.Signal, error) {
	reading, err := d.readComposed()
	return health.Judge(reading.Signals, health.AfterChange), err
}

func (d *driver) composite() (*cluster.Object, error) {
	if kind := d.Plan.Fleet.Status.Composite; kind != nil {
		return d.Reader.Get(kind.TypeRef, "", d.item.Facts.Composite)
	}
	return d.Instance(d.item)
}

// noteArrival stores the first sign that the service has the change.
func (d *driver) noteArrival(composed health.ComposedReading) {
	noted, f := &d.run.Evidence, &d.item.Facts
	// A condition that was down already has not gone away because of the change.
	noted.WentAway = noted.WentAway || f.Away && !f.InOutage && !slices.Contains(noted.FailedBefore, string(plan.FromCondition))
	if noted.ArrivedAt == nil && (f.Arrived || d.podsWereReplaced(composed)) {
		noted.ArrivedAt = d.Plan.Time()
	}
}

// podsWereReplaced is true once a composed workload has rolled out another pod template than it had before the write.
func (d *driver) podsWereReplaced(composed health.ComposedReading) bool {
	if len(composed.Signals) > 0 || slices.ContainsFunc(d.item.Facts.Health, func(s plan.Signal) bool { return s.Source != plan.FromMetric }) {
		return false
	}
	for name, before := range d.run.Evidence.PodTemplates {
		if now, exists := composed.PodTemplates[name]; exists && now != before {
			return true
		}
	}
	return false
}

// awaitsArrival is false of a run that changes no value, and of the rollback of a failure, whose evidence is that the harm ends.
func (d *driver) awaitsArrival() bool {
	return d.run.Evidence.ArrivedAt == nil && d.run.To != v1alpha1.Values{} && d.run.Phase != v1alpha1.PhaseRollingBack
}

func (d *driver) arrival() (plan.Signal, error) {
	if d.awaitsArrival() && !d.Policy.Verify.AssumeArrival {
		return health.NoArrival(d.Policy, d.run.To), nil
	}
	return plan.Signal{Verdict: plan.Healthy}, nil
}

// removed lists the composed resources that a revision has taken away, and their kinds.
func (d *driver) removed() (resources, kinds []string) {
	for _, name := range d.run.Evidence.Composed {
		if !slices.Contains(d.item.Facts.Composed, name) {
			kind, _, _ := strings.Cut(name, " ")
			resources, kinds = append(resources, name), append(kinds, kind)
		}
	}
	slices.Sort(kinds)
	return resources, slices.Compact(kinds)
}

// removalsAccepted tells whether a person has resumed a revision after it had removed resources of these kinds.
func (d *driver) removalsAccepted(revision string, kinds []string) bool {
	accepted := cmp.Or(d.Plan.Fleet.Target(revision), &v1alpha1.TargetStatus{}).AcceptedRemovals
	return !slices.ContainsFunc(kinds, func(kind string) bool { return !slices.Contains(accepted, kind) })
}
