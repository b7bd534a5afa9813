package simulation_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const (
	// askingPercent is of the seeds whose tenants ask for what is due.
	askingPercent = 20
	// grace is the default.
	grace = time.Hour

	reachedOnRequest = "a run for what a tenant has asked for as due"
)

// askers have dice of their own, so that the seeds without them play as they would if there were no such request. Those have none.
type askers struct{ dice *rand.Rand }

func newAskers(seed uint64) askers {
	if dice := rand.New(rand.NewPCG(seed, 0xd0e)); dice.IntN(100) < askingPercent {
		return askers{dice}
	}
	return askers{}
}

func (a askers) now(percent int) bool { return a.dice != nil && a.dice.IntN(100) < percent }

// askForDue asks for one of some waits from now or for the next window, mistypes that, or withdraws. What it sets is often left over.
func (w *world) askForDue(name string, waits ...time.Duration) {
	o, key := w.instance(name), v1alpha1.AnnotationRequest(w.policyName)
	if o == nil {
		return
	}
	values := []string{"", "now", v1alpha1.NextWindow + " " + text.Time(w.clock())}
	for _, wait := range waits {
		values = append(values, text.Time(w.clock().Add(wait)))
	}
	annotations := labels.Merge(o.GetAnnotations(), labels.Set{key: values[w.askers.dice.IntN(len(values))]})
	w.log("%s asks for what is due at %q", name, annotations[key])
	if annotations[key] == "" {
		delete(annotations, key)
	}
	o.SetAnnotations(annotations)
	w.put(o)
}

func (w *world) askInStorm() {
	name := w.instances[w.askers.dice.IntN(len(w.instances))]
	w.meddled = w.meddled || name == w.instances[0]
	w.eachUpgrade(spend, name)
	w.askForDue(name, 0, 0, 0, 0, 3*time.Minute, 20*time.Minute)
}

// askForDue comes after the tick that shows what is due. A tenant who asks gives up the dates that it was told.
// By going first, it may also let the others follow sooner than their records have said.
func (t *tenants) askForDue() {
	if t.askers.dice == nil {
		return
	}
	t.minute()
	t.read()
	for _, name := range t.instances {
		if t.askers.now(50) {
			t.world.askForDue(name, time.Minute, 5*time.Hour, 30*time.Hour)
			clear(t.expected[name])
			clear(t.notBefore)
		}
	}
}

func atTenantsTime(run *v1alpha1.Run) bool {
	return run.RequestedBy == v1alpha1.ByAnnotation && slices.Contains(run.SkippedGates, v1alpha1.GateWindow)
}

// skippedOnRequest has all that a tenant's request may pass. checkTenantAsked judges its claim to a time.
func skippedOnRequest(run *v1alpha1.Run, gate v1alpha1.Gate) bool {
	return gate == v1alpha1.GateNotice || gate == v1alpha1.GateWindow && atTenantsTime(run)
}

// checkTenantAsked makes sure that the annotation stands, and that a run outside the window comes neither early nor long after its time.
func (w *world) checkTenantAsked(op *operation, instance *cluster.Object, run *v1alpha1.Run) {
	if run.RequestedBy != v1alpha1.ByAnnotation {
		return
	}
	w.reached[reachedOnRequest]++
	name, s := instance.GetName(), convert[v1alpha1.MaintenanceRecord](w, op.seen[instance.GetName()].record).Status
	asked := instance.GetAnnotations()[v1alpha1.AnnotationRequest(op.fleet.Name)]
	if !atTenantsTime(run) {
		w.require(1, strings.HasPrefix(asked, v1alpha1.NextWindow), "%s is changed on request, but asks for %q", name, asked)
		return
	}
	at, err := time.Parse(time.RFC3339, asked)
	w.require(1, err == nil && !run.StartedAt.Time.Before(at), "%s is changed on request, but asks for %q", name, asked)
	follows := slices.ContainsFunc(s.History, func(past v1alpha1.PastRun) bool {
		return past.RequestedBy == v1alpha1.ByAnnotation && !past.StartedAt.Time.Before(at) && run.StartedAt.Sub(past.FinishedAt.Time) <= grace
	})
	w.require(1, follows || run.StartedAt.Sub(at) <= grace, "%s is changed for a request of %s, which is left over", name, asked)
}
