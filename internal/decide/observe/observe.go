// Package observe reduces instances and their records to the items of a plan.
package observe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/decide/gate"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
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

// An Observer reads the instances of one plan.
type Observer struct {
	Plan   *plan.Plan
	Policy *policy.Policy
	Rivals []Rival
	// Others are all the policies of the cluster.
	Others   []*v1alpha1.MaintenancePolicy
	Requests []request.Live
	Reader   cluster.Reader

	// composed indexes each related kind by composite, once for the whole fleet.
	composed map[string]map[string][]*cluster.Object
	// slots and unsent index the fleet's slots and the ledger's Events.
	slots, unsent map[string]bool
	// versions is made on first use, for spec.version.when.
	versions    *target.Versions
	measured    map[*plan.Item]*measured
	lastChanges map[*plan.Item]*v1alpha1.Change
	// claims are those of other policies, by instance. It is nil if no other policy has the kind.
	claims map[types.UID][]claim
	// failedUnder names another policy that has left an instance Failed.
	failedUnder map[types.UID]string
	// invalid has the other policies whose fleets say that they are.
	invalid map[string]bool
}

// Item builds the plan's item for an instance. Record is nil if there is none. Composite is nil unless the instance is a bound claim.
// The item is nil if the instance is no concern of the policy. The only error is cluster.ErrPending.
func (o *Observer) Item(instance, composite *cluster.Object, record *v1alpha1.MaintenanceRecord) (*plan.Item, error) {
	set := labels.Set(instance.GetLabels())
	selected, errWhere := o.Policy.Selects(instance, o.Plan.Now)
	// The record of an instance that is being deleted may have been collected, and must not come back.
	if record == nil && instance.GetDeletionTimestamp() != nil || !selected && (record == nil || record.Status.Phase == v1alpha1.PhaseUnmanaged && record.Status.Run == nil) {
		return nil, nil //nolint:nilnil // As documented.
	}
	item := &plan.Item{Namespace: instance.GetNamespace(), Name: instance.GetName(), UID: instance.GetUID(), ResourceVersion: instance.GetResourceVersion()}
	if !selected {
		item.Facts.Unselected = true
		item.Hold(v1alpha1.GateSelection, v1alpha1.ReasonNotSelected, "policy "+o.Policy.Name+" no longer selects this instance")
	}
	if errWhere != nil {
		item.Hold(v1alpha1.GateSelection, v1alpha1.ReasonExpressionFailed, errWhere.Error())
	}
	contested := o.readRivals(item, instance, record)
	for i, wave := range o.Policy.Rollout.Waves {
		if wave.Selector.Matches(set) {
			item.Facts.Waves |= 1 << i
		}
	}
	s := subject{instance: instance, composite: composite, vars: expr.Vars{expr.Instance: instance.Object, expr.Now: o.Plan.Now}}
	if s.version = o.Policy.Version; record != nil {
		s.version = o.Policy.VersionFor(record.Status.Run)
	}
	pending := o.readRelated(item, &s)
	restored, errRestored := o.wasRestored(item, s, record)
	awaited := s.awaitsHolder(record)
	history := o.readRecord(item, record, restored || awaited)
	failureLost, errStamps := o.readStamps(item, s, history)
	if err := cmp.Or(pending, errRestored, errStamps, o.letGo(item, record)); err != nil {
		return nil, err
	}
	o.readSuspension(item, s)
	o.readWindow(item, s)
	o.readVersion(item, &s)
	o.warnOfReturn(item, record)
	o.readBlocksInGit(item)
	o.readWhen(item, s)
	o.readRevision(item, s)
	o.readHealth(item, s)
	if failureLost {
		o.failAgain(item)
	}
	o.retryFailure(item, s)
	o.readRequests(item, set, history)
	o.readNotices(item, s)
	o.readClaims(item, s)
	if contested && item.Facts.Claimed && item.Status.Run == nil {
		item.Facts.ChangedFrom = v1alpha1.Values{} // It is the rival's run, which verifies it.
	}
	o.readGroups(item, s)
	o.askAboutTargets(item, s, record)
	o.readRehearsals(item, s)
	o.keepForMetrics(item, s, record)
	item.Untouched = o.tooEarly(item) || awaited && (item.Status.Run == nil || o.Plan.Now.Before(item.Status.Run.Deadline.Time))
	if item.Status.Run == nil {
		// Ids do not compress, and most of a fleet is idle.
		item.Status.LastBackup = plan.Abridged(item.Status.LastBackup)
		if item.Facts.Stamp != plan.Adopted {
			item.Facts.Stamp = ""
		}
	}
	return item, nil
}

// Orphan reduces a record whose instance is gone. The item is nil if the record already says so.
func (o *Observer) Orphan(record *v1alpha1.MaintenanceRecord) *plan.Item {
	if record.Status.Phase == v1alpha1.PhaseUnmanaged && record.Status.Run == nil || record.DeletionTimestamp != nil {
		return nil
	}
	item := &plan.Item{Namespace: record.Namespace, Name: record.Spec.Instance.Name}
	o.readRecord(item, record, false)
	item.Record.Name, item.Facts.Unselected = record.Name, true
	item.Hold(v1alpha1.GateSelection, v1alpha1.ReasonNotSelected, plan.GoneMessage)
	return item
}

// A subject is an instance and, for a claim, its composite.
type subject struct {
	instance, composite *cluster.Object
	// holder has the version field. It is nil if that is a related object which is missing.
	holder *cluster.Object
	vars   expr.Vars
	// version says where the version is. It is nil if the policy follows none.
	version *policy.Version
	// spelled is the version as the instance has it, where that is another spelling of what we wrote.
	spelled string
}

// real is the object that Crossplane reconciles. A claim only echoes it.
func (s subject) real() *cluster.Object { return cmp.Or(s.composite, s.instance) }

// paused says what keeps a change from being applied. It is empty if nothing does.
func (s subject) paused() string {
	for _, object := range []*cluster.Object{s.instance, s.real(), cmp.Or(s.holder, s.instance)} {
		switch {
		case strings.EqualFold(annotation(object, cluster.AnnotationPaused), "true"):
			return "the annotation " + cluster.AnnotationPaused + " is set"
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

func (o *Observer) readSuspension(item *plan.Item, s subject) {
	f := &item.Facts
	f.Deleting = s.instance.GetDeletionTimestamp() != nil
	f.Paused, f.ScaledToZero = s.paused(), cluster.Has(s.instance, int64(0), "spec", "replicas")
	if value := cluster.Field(s.instance, "metadata", "annotations", v1alpha1.AnnotationSuspend); value != nil {
		f.Suspend = new(annotation(s.instance, v1alpha1.AnnotationSuspend))
		f.Suspended = gate.SuspendedByAnnotation(*f.Suspend, o.Plan.Now, o.Policy.Zone) != nil
		f.SuspendReason = text.Clip(annotation(s.instance, v1alpha1.AnnotationSuspendReason), text.MaxQuoted)
	}
	stamped := s.instance
	if run := item.Status.Run; run != nil && run.To.Version != "" && s.holder != nil {
		stamped = s.holder
	}
	f.Stamp = stampOn(stamped)
	for _, rule := range o.Policy.SuspendWhen {
		suspended, err := rule.Test.Bool(s.vars)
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
			f.SuspendedBy, item.Holds = rule.Name, slices.DeleteFunc(item.Holds, func(h plan.Hold) bool { return h.Gate == v1alpha1.GateSuspendWhen })
			return
		}
	}
}

func (o *Observer) readWindow(item *plan.Item, s subject) {
	f := &item.Facts
	f.TargetVersion, f.TargetTime = annotation(s.instance, v1alpha1.AnnotationTargetVersion), annotation(s.instance, v1alpha1.AnnotationTargetTime)
	if other := o.Policy.Spec.Requests; f.TargetVersion == "" && f.TargetTime == "" {
		f.TargetVersion, f.TargetTime = annotation(s.instance, other.VersionAnnotation), annotation(s.instance, other.TimeAnnotation)
		f.OtherKeys = f.TargetVersion != "" || f.TargetTime != ""
	}
	f.TargetVersion, f.TargetTime = text.Clip(f.TargetVersion, text.MaxQuoted), text.Clip(f.TargetTime, text.MaxQuoted)
	if f.Window.Value = annotation(s.instance, v1alpha1.AnnotationWindow); f.Window.Value != "" {
		return
	}
	window, err := o.Policy.FromInstance.String(s.vars)
	if err != nil {
		f.Window.Fault = err.Error()
	}
	if f.Window.Value = strings.TrimSpace(window); len(f.Window.Value) > maxAnnotation {
		f.Window.Value, f.Window.Fault = "", "spec.schedule.fromInstance gives more than 4096 bytes"
	}
}

// tooEarly is true where a watch is ahead of what this Operation has read.
func (o *Observer) tooEarly(item *plan.Item) bool {
	watched := item.Status.Watched
	if item.Status.Watched = nil; watched == nil {
		return false
	}
	age := o.Plan.Now.Sub(watched.At.Time)
	if age < 0 || age >= plan.LateWriteGrace {
		return false
	}
	if o.Plan.Can.Oversee() && age < watchLead && item.Status.Run != nil {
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
		Record: plan.Record{Stored: plan.Stored{Digest: outdated}, Phase: v1alpha1.PhaseWaiting},
	}
}
