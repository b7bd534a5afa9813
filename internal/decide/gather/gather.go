// Package gather reduces instances and their records to the items of a plan.
//
//   - The instance: fields.go and related.go read its version and revision, and functions.go the Functions that the revision calls.
//   - Its health: health.go, metrics.go, and upkeep_evidence.go for the arrival of settings and tasks.
//   - Its past: record.go finds its soak and its watch, requests.go applies a retry, stamp.go notices a lost record,
//     and moved.go takes over the record of a former policy.
//   - What is due: settings.go, tasks.go, and unchanged.go for the fingerprints of an unchanged hotfix.
//   - Other policies: neighbours.go has their runs and failures, and rivals.go those for the same field.
//   - Calendars: calendars.go, rest.go, and sharing.go for the slots, runs and due work in their groups.
//
// expressions.go evaluates prechecks, groups and notices. Only Select has the objects, so a new target waits one tick for its answer.
package gather

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	// watchLead is how long a tick leaves a record to the watch that advanced it.
	watchLead = 3 * time.Second
	// maxAnnotation is the most of an annotation that is read. The parsers refuse far less.
	maxAnnotation = 4096
)

// A scope is the Operation that every part of a Gatherer reads for.
type scope struct {
	Plan      *plan.Plan
	Policy    *policy.Policy
	Requests  []request.Live
	reader    cluster.Reader
	calendars Calendars
	// slotsOf and slotIDs index the fleet's slots, so that no instance has to look through them all.
	slotsOf map[types.UID][]v1alpha1.Slot
	slotIDs sets.Set[string]
	turns   *turns
}

func (sc scope) granted(item *plan.Item) bool { return plan.GrantedIn(sc.slotsOf[item.UID], item) }

// A Gatherer reads the instances of one plan, one at a time.
type Gatherer struct {
	scope
	Neighbours *Neighbours
	Metrics    *Metrics

	past    *past
	related *relatedObjects
	// versions is made on first use, for spec.version.when.
	versions *target.Versions
}

// New returns the Gatherer of a plan that has its fleet and its ledger. All are the policies of the cluster.
func New(p *plan.Plan, pol *policy.Policy, all []*v1alpha1.MaintenancePolicy, calendars Calendars, reader cluster.Reader) *Gatherer {
	sc := scope{Plan: p, Policy: pol, Requests: request.Of(p, pol), reader: reader, calendars: calendars,
		slotsOf: map[types.UID][]v1alpha1.Slot{}, slotIDs: sets.New[string](), turns: &turns{}}
	for _, slot := range p.Fleet.Status.Slots {
		sc.slotsOf[slot.UID] = append(sc.slotsOf[slot.UID], slot)
		sc.slotIDs.Insert(slot.ID)
	}
	neighbours := &Neighbours{scope: sc, all: all, ofKind: othersOfKind(pol, all), rivals: map[string]*Rival{},
		reservations: map[types.UID][]reservation{}, failedUnder: map[types.UID]string{}, invalid: map[string]bool{},
		nearby: nearby{runsPending: map[string]error{}, records: map[string]recordsIn{}}}
	return &Gatherer{scope: sc, Neighbours: neighbours,
		Metrics: &Metrics{scope: sc, measured: map[*plan.Item]*measured{}},
		past:    &past{scope: sc, neighbours: neighbours, unsent: sets.New(p.Ledger.Unsent...)},
		related: &relatedObjects{scope: sc, composed: map[string]map[string][]*cluster.Object{}}}
}

func itemOf(object *cluster.Object) *plan.Item {
	return &plan.Item{Namespace: object.GetNamespace(), Name: object.GetName(),
		UID: object.GetUID(), ResourceVersion: object.GetResourceVersion()}
}

// Item builds the plan's item for an instance. Record is nil if there is none. Composite is nil unless the instance is a bound claim.
// The item is nil if the instance is no concern of the policy. The only error is cluster.ErrPending.
func (g *Gatherer) Item(instance, composite *cluster.Object, record *v1alpha1.MaintenanceRecord) (*plan.Item, error) {
	set, meter := labels.Set(instance.GetLabels()), g.meterOf(instance, record)
	selected, errWhere := g.selects(g.Policy.Selector, g.Policy.Where, instance, meter)
	if errors.Is(errWhere, expr.ErrNoTime) {
		selected = record != nil && record.Status.Phase != v1alpha1.PhaseUnmanaged
	}
	// The record of an instance that is being deleted may have been collected, and must not come back.
	if record == nil && instance.GetDeletionTimestamp() != nil ||
		!selected && (record == nil || record.Status.Phase == v1alpha1.PhaseUnmanaged && record.Status.Run == nil) {
		return nil, nil //nolint:nilnil // As documented.
	}
	item := itemOf(instance)
	if !selected {
		item.Facts.Unselected = true
		item.Hold(v1alpha1.GateSelection, v1alpha1.ReasonNotSelected, "policy "+g.Policy.Name+" no longer selects this instance")
	}
	if errWhere != nil {
		item.Hold(v1alpha1.GateSelection, v1alpha1.ReasonExpressionFailed, errWhere.Error())
	}
	contested := g.Neighbours.readRivals(item, instance, record)
	for i, wave := range g.Policy.Rollout.Waves {
		if wave.Selector.Matches(set) {
			item.Facts.Waves |= 1 << i
		}
	}
	s := g.subject(instance, composite, meter)
	if record != nil {
		s.version = g.Policy.VersionFor(record.Status.Run)
	}
	pending := cmp.Or(g.related.read(item, &s), g.Neighbours.readNearby(item.Namespace))
	restored, errRestored := g.Neighbours.wasRestored(item, s, record)
	awaited := s.awaitsHolder(record)
	history, last := g.past.readRecord(item, record, restored || awaited)
	s.last = last
	failureLost, errStamps := g.past.readStamps(item, s, history)
	errFormer := g.Neighbours.letGo(item, record)
	if err := cmp.Or(pending, errRestored, errStamps, errFormer, g.readSettings(item, s, history)); err != nil {
		return nil, err
	}
	g.readSuspension(item, s)
	g.readWindow(item, s)
	g.readVersion(item, &s)
	g.warnOfReturn(item, record)
	g.past.readBlocksInGit(item)
	g.readWhen(item, s)
	g.readRevision(item, s)
	g.readRepeated(item, s, history)
	g.readHealth(item, s)
	g.readTasks(item, s)
	g.readUpkeepEvidence(item, s)
	if failureLost {
		g.past.failAgain(item)
	}
	g.past.retryFailure(item, s)
	g.past.readRequests(item, set, history)
	g.readFingerprints(item, s)
	g.readNotices(item, s)
	g.Neighbours.readReservations(item, s)
	if contested && item.Facts.Reserved && item.Status.Run == nil {
		item.Facts.ChangedFrom = v1alpha1.Values{} // It is the rival's run, which verifies it.
	}
	g.readGroups(item, s)
	g.readCalendars(item, s, set, record)
	g.askAboutTargets(item, s, record)
	g.readRehearsals(item, s)
	g.Metrics.keep(item, s, record)
	item.Untouched = g.tooEarly(item) || awaited && (item.Status.Run == nil || g.Plan.Now.Before(item.Status.Run.Deadline.Time))
	if item.Status.Run == nil {
		// Ids do not compress, and most of a fleet is idle.
		item.Status.LastBackup = plan.Abridged(item.Status.LastBackup)
		if !plan.AwaitsUpkeep(&item.Status) {
			item.Record.ChangedAt = time.Time{}
		}
		if item.Facts.Stamp != plan.Adopted {
			item.Facts.Stamp = ""
		}
	}
	return item, nil
}

// Orphan reduces a record whose instance is gone. The item is nil if the record already says so.
func (g *Gatherer) Orphan(record *v1alpha1.MaintenanceRecord) *plan.Item {
	if record.Status.Phase == v1alpha1.PhaseUnmanaged && record.Status.Run == nil || record.DeletionTimestamp != nil {
		return nil
	}
	item := &plan.Item{Namespace: record.Namespace, Name: record.Spec.Instance.Name}
	g.past.readRecord(item, record, false)
	item.Record.Name, item.Facts.Unselected, item.Status.Pending = record.Name, true, nil
	item.Hold(v1alpha1.GateSelection, v1alpha1.ReasonNotSelected, plan.GoneMessage)
	return item
}

// A subject is an instance and, for a claim, its composite.
type subject struct {
	instance, composite *cluster.Object
	// holder has the version field. It is nil if that is a related object which is missing.
	holder *cluster.Object
	vars   expr.Vars
	meter  *expr.Meter
	// version says where the version is. It is nil if the policy follows none.
	version *policy.Version
	// spelled is the version as the instance has it, where that is another spelling of what we wrote.
	spelled string
	// last is the whole of the record's last change, or nil.
	last *v1alpha1.Change
}

func (g *Gatherer) subject(instance, composite *cluster.Object, meter *expr.Meter) subject {
	return subject{instance: instance, composite: composite, version: g.Policy.Version, meter: meter,
		vars: expr.Vars{expr.Instance: instance.Object, expr.Now: g.Plan.Now}.Metered(meter)}
}

// real is the object that Crossplane reconciles. A claim only echoes it.
func (s subject) real() *cluster.Object { return cmp.Or(s.composite, s.instance) }

// paused says what keeps a change from being applied. It is empty if nothing does.
func (s subject) paused() string {
	for _, object := range []*cluster.Object{s.instance, s.real(), cmp.Or(s.holder, s.instance)} {
		switch {
		case strings.EqualFold(annotation(object, cluster.AnnotationPaused), "true"):
			if object != s.instance {
				return plan.PausedByAnnotation + " on the " + object.GetKind()
			}
			return plan.PausedByAnnotation
		case cluster.IgnoresUpdates(object):
			return "the managementPolicies of the " + object.GetKind() + " lack Update, so a change would not be applied"
		}
	}
	return ""
}

func annotation(o *cluster.Object, key string) string {
	value := cluster.String(o, "metadata", "annotations", key)
	if len(value) > maxAnnotation {
		value = strings.ToValidUTF8(value[:maxAnnotation], "") + "…"
	}
	return strings.TrimSpace(value)
}

func (g *Gatherer) readSuspension(item *plan.Item, s subject) {
	f := &item.Facts
	f.Deleting = s.instance.GetDeletionTimestamp() != nil
	f.Paused, f.ScaledToZero = s.paused(), cluster.Has(s.instance, int64(0), "spec", "replicas")
	if value := cluster.Field(s.instance, "metadata", "annotations", v1alpha1.AnnotationSuspend); value != nil {
		f.Suspend = new(annotation(s.instance, v1alpha1.AnnotationSuspend))
		f.Suspended = gate.SuspendedByAnnotation(*f.Suspend, g.Plan.Now, g.Policy.Zone) != nil
		f.SuspendReason = text.Clip(annotation(s.instance, v1alpha1.AnnotationSuspendReason), text.MaxQuoted)
	}
	stamped := s.instance
	if run := item.Status.Run; run != nil && run.To.Version != "" && s.holder != nil {
		stamped = s.holder
	}
	f.Stamp = stampOn(stamped)
	for _, rule := range g.Policy.SuspendWhen {
		suspended, err := rule.Test.Bool(s.vars)
		if errors.Is(err, expr.ErrNoTime) {
			// It is left alone, but may be a control. One that was asleep must not look like an outage.
			suspended = item.Record.Reason == v1alpha1.ReasonSuspendedByRule
		}
		if err != nil {
			item.Hold(v1alpha1.GateSuspendWhen, v1alpha1.ReasonExpressionFailed, err.Error())
		}
		switch {
		case !suspended:
		case rule.Only == policy.OnlyVersion:
			f.VersionSuspendedBy = cmp.Or(f.VersionSuspendedBy, rule.Name)
		case rule.Only == policy.OnlyRevision:
			f.RevisionSuspendedBy = cmp.Or(f.RevisionSuspendedBy, rule.Name)
		default:
			f.SuspendedBy = rule.Name
			item.Holds = slices.DeleteFunc(item.Holds, func(h plan.Hold) bool { return h.Gate == v1alpha1.GateSuspendWhen })
			return
		}
	}
}

func (g *Gatherer) readWindow(item *plan.Item, s subject) {
	f := &item.Facts
	f.TargetVersion = annotation(s.instance, v1alpha1.AnnotationTargetVersion)
	f.TargetTime = annotation(s.instance, v1alpha1.AnnotationTargetTime)
	if other := g.Policy.Spec.Requests; f.TargetVersion == "" && f.TargetTime == "" {
		f.TargetVersion, f.TargetTime = annotation(s.instance, other.VersionAnnotation), annotation(s.instance, other.TimeAnnotation)
		f.OtherKeys = f.TargetVersion != "" || f.TargetTime != ""
	}
	f.TargetVersion, f.TargetTime = text.Clip(f.TargetVersion, text.MaxQuoted), text.Clip(f.TargetTime, text.MaxQuoted)
	f.DueAt = text.Clip(annotation(s.instance, v1alpha1.AnnotationRequest(g.Policy.Name)), text.MaxQuoted)
	if f.Window.Value = annotation(s.instance, v1alpha1.AnnotationWindow); f.Window.Value != "" {
		return
	}
	window, err := g.Policy.FromInstance.String(s.vars)
	if err != nil {
		f.Window.Fault = err.Error()
	}
	if f.Window.Value = strings.TrimSpace(window); len(f.Window.Value) > maxAnnotation {
		f.Window.Value, f.Window.Fault = "", "spec.schedule.fromInstance gives more than 4096 bytes"
	}
}

// tooEarly is true where a watch is ahead of what this Operation has read.
func (g *Gatherer) tooEarly(item *plan.Item) bool {
	watched := item.Status.Watched
	item.Status.Watched = nil
	if watched == nil {
		return false
	}
	age := g.Plan.Now.Sub(watched.At.Time)
	if age < 0 || age >= plan.LateWriteGrace {
		return false
	}
	if g.Plan.Can.Oversee() && age < watchLead && item.Status.Run != nil {
		return true
	}
	seen, errSeen := strconv.ParseUint(watched.InstanceVersion, 10, 64)
	have, errHave := strconv.ParseUint(item.ResourceVersion, 10, 64)
	return errSeen == nil && errHave == nil && have < seen
}

// Unreadable is the item of an instance whose record cannot be read.
func Unreadable(instance *cluster.Object) *plan.Item {
	return &plan.Item{
		Namespace: instance.GetNamespace(), Name: instance.GetName(), UID: instance.GetUID(), Untouched: true,
		Record: plan.Record{Stored: plan.Stored{Fingerprint: outdated}, Phase: v1alpha1.PhaseWaiting},
	}
}

// ofInputs marks a fingerprint of what a copy is made from. Earlier releases stored one of the whole spec, and their rehearsals carry on.
const ofInputs = "inputs-"

// readRehearsals notes what a rehearsal would be of.
func (g *Gatherer) readRehearsals(item *plan.Item, s subject) {
	rules, f := g.Policy.Rehearsal, &item.Facts
	if rules == nil {
		item.Status.Rehearsed, item.Status.RehearsalSetback = nil, nil
		return
	}
	if setback := item.Status.RehearsalSetback; setback != nil {
		if setback.To != (v1alpha1.Values{}) && item.Has(setback.To) || g.retried(item, setback.At, plan.Targets(setback.To)...) {
			item.Status.RehearsalSetback = nil
		}
	}
	f.Spec = ofInputs + plan.Fingerprint([]any{f.Values(), rules.Inputs(s.instance)})
	if r := item.Status.Rehearsal; r != nil && !strings.HasPrefix(r.Spec, ofInputs) {
		item.Status.Rehearsal = r.DeepCopy()
		item.Status.Rehearsal.Spec = f.Spec
	}
}

// Copy reads the copy of an instance's rehearsal as an instance is read in a run. The only error is cluster.ErrPending.
func (g *Gatherer) Copy(item *plan.Item, object, composite *cluster.Object) error {
	copied := itemOf(object)
	copied.Status.Run = &item.Status.Rehearsal.Run
	s := g.subject(object, composite, g.turns.meters[item.UID])
	pending := g.related.read(copied, &s)
	g.readVersion(copied, &s)
	g.readRevision(copied, s)
	g.readHealth(copied, s)
	copied.Facts.Deleting = object.GetDeletionTimestamp() != nil
	copied.Status, copied.Holds, item.Copy = v1alpha1.RecordStatus{}, nil, copied
	return pending
}
