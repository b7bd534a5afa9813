package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// An Item is one instance in a plan.
type Item struct {
	Namespace       string    `json:"namespace,omitempty"`
	Name            string    `json:"name"`
	UID             types.UID `json:"uid,omitempty"`
	ResourceVersion string    `json:"rv,omitempty"`

	Facts  Facts  `json:"facts,omitzero"`
	Record Record `json:"record,omitzero"`

	// Status is the record's next status, without the history.
	Status v1alpha1.RecordStatus `json:"status,omitzero"`

	// Holds are in order of precedence.
	Holds []Hold `json:"holds,omitempty"`
	// NoTarget says why there is no target. Unlike a hold, it stops nothing.
	NoTarget *Hold `json:"note,omitempty"`
	// Orders are what was asked for, apart from the schedule, the most urgent first.
	Orders []Order `json:"orders,omitempty"`
	// Due are the runs that have come due by themselves, in the order in which they go.
	Due []Order `json:"due,omitempty"`
	// Rehearse has the rehearsals that requests want, which are no runs of the instance.
	Rehearse []Order `json:"rehearse,omitempty"`
	// Copy is the copy of the rehearsal in progress, read as an instance. It is nil if there is none.
	Copy *Item `json:"copy,omitempty"`
	// ShownHold is the hold that the record of an idle instance shows. Without one, the instance is up to date.
	ShownHold *Hold `json:"verdict,omitempty"`
	// LeftOut says why a one-off Operation's request does not cover the instance.
	LeftOut string `json:"leftOut,omitempty"`
	// Remark follows the message of an idle instance. Only AddRemark sets it and its topic.
	Remark      string `json:"remark,omitempty"`
	RemarkTopic Topic  `json:"remarkTopic,omitempty"`
	// Overdue is true once maxDeferral has run out.
	Overdue bool `json:"overdue,omitempty"`
	// Overruled are the tasks whose deadline is so near that the policy's window applies to them.
	Overruled []Goal `json:"overruled,omitempty"`

	// Exposure is nil if the instance is known to have no flaw, or the policy has no advisories.
	Exposure *Exposure `json:"exposure,omitempty"`

	// Unadmitted is true where the waves hold the order that the record shows, even if a window does so first.
	Unadmitted bool `json:"unadmitted,omitempty"`
	// RollbackWaits is true if only the run in flight keeps a rollback from starting.
	RollbackWaits bool `json:"rollbackWaits,omitempty"`
	// Moved is true once the run has taken its one step of this Operation.
	Moved bool `json:"moved,omitempty"`
	// Granted is the kind of run for which this Operation gives the instance a slot.
	Granted v1alpha1.RunKind `json:"granted,omitempty"`
	// Untouched items are counted, but nothing is decided or written for them.
	Untouched bool `json:"untouched,omitempty"`

	Finished *v1alpha1.PastRun            `json:"finished,omitempty"`
	Writes   []*unstructured.Unstructured `json:"writes,omitempty"`
	Events   []Event                      `json:"events,omitempty"`
	// Untold is stored news whose Event did not land.
	Untold []v1alpha1.News `json:"untold,omitempty"`
}

// Exposure sums up the advisories that affect an instance.
type Exposure struct {
	// Severity is the worst. It is empty if none is known.
	Severity string `json:"severity,omitempty"`
	// Unknown is true if there may be more.
	Unknown bool `json:"unknown,omitempty"`
	// Deadline is the earliest. Fixable is the earliest of those that the instance's target meets.
	Deadline time.Time `json:"deadline,omitzero"`
	Fixable  *Deadline `json:"fixable,omitempty"`
}

// A Deadline is by when an advisory must be fixed.
type Deadline struct {
	Advisory string        `json:"advisory"`
	At       time.Time     `json:"at"`
	Within   time.Duration `json:"within"`
}

// Record is what the plan keeps of a stored record, beside its status.
type Record struct {
	Stored
	// Name is set only where it is not the one that the instance would get.
	Name   string          `json:"name,omitempty"`
	Phase  v1alpha1.Phase  `json:"phase,omitempty"`
	Reason v1alpha1.Reason `json:"reason,omitempty"`
	// UpToDate is the stored condition, which a scheduled backup leaves as it is.
	UpToDate bool `json:"upToDate,omitempty"`
	// Held is the record's hold, where that depends on other instances. It is read only by a watch, which cannot see them.
	Held *Hold `json:"held,omitempty"`
	// Message and Window are read only by a watch, which leaves the date as it is while they stay the same.
	Message string `json:"message,omitempty"`
	Window  string `json:"window,omitempty"`
	// Next is the target of the slot, or else of the record. It is for an Operation that cannot see why a tick has picked that.
	Next v1alpha1.Values `json:"next,omitzero"`
	// Inherited is the record whose status this one takes over with its next write. All else here is read from that.
	Inherited *FormerRecord `json:"inherited,omitempty"`
	// OfNamesake is true where the stored record is that of an earlier instance of the same name.
	OfNamesake bool `json:"ofNamesake,omitempty"`
	// Run and LastSlot are as stored: only stored facts free a slot.
	Run      string `json:"run,omitempty"`
	LastSlot string `json:"lastSlot,omitempty"`
	// Rehearsing is the id of the rehearsal in progress, as stored. LastRehearsal is as stored too.
	Rehearsing    string `json:"rehearsing,omitempty"`
	LastRehearsal string `json:"lastRehearsal,omitempty"`
	// ChangedAt is the end of the last run that changed the instance or its data. It is read only with a run, or with upkeep to do.
	ChangedAt time.Time `json:"changedAt,omitzero"`
	// Change is the last upgrade or rollback that reached the instance.
	Change *Change `json:"change,omitempty"`
	// Earlier is the last upgrade of the field that Change has not moved, if Change came in its watch.
	// If Change is a failed unchanged hotfix, it is the last upgrade of either field.
	Earlier *Change `json:"earlier,omitempty"`
	// Unchanged is the last upgrade that was written, if that is an unchanged hotfix.
	Unchanged *Change `json:"unchanged,omitempty"`
	// Halted are the targets that the record waited for under a halt. They are read only while the fleet has no status.
	Halted []string `json:"halted,omitempty"`
	// FailedTargets are the upgrades and tasks in the history that count against their targets.
	FailedTargets []Change `json:"failedTargets,omitempty"`
	// LostRun is the slot of a run that has begun, although the record does not have the run.
	LostRun string `json:"lostRun,omitempty"`
	// LostFailure is the run of a failure that the fleet lists, in the Operation that finds that the record has lost it.
	LostFailure string `json:"lostFailure,omitempty"`
	// LostGoingBack is true if that run had already written the old values back.
	LostGoingBack bool `json:"lostGoingBack,omitempty"`
	// Unconfirmed is an upgrade that was given up while its version could not be read, and whose stamp the instance has.
	Unconfirmed *v1alpha1.RunSummary `json:"unconfirmed,omitempty"`
	// Failed is the run that left the instance in the phase Failed, while the history has it.
	Failed *FailedRun `json:"failed,omitempty"`
	// Spent is the run that ended in a slot which the fleet still holds.
	Spent *v1alpha1.PastRun `json:"spent,omitempty"`
	// Asked are the upgrades on request that got as far as their write.
	Asked []Asked `json:"asked,omitempty"`
	// Requests has an entry, by requestedBy, for each request that selects the instance.
	Requests map[string]*Served `json:"requests,omitempty"`
}

// Asked is one upgrade on request, for the metrics.
type Asked struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Written bool   `json:"written,omitempty"`
}

// Served is what a record's history says about one request.
type Served struct {
	// Outcome is empty until a run for the request has ended.
	Outcome v1alpha1.Outcome `json:"outcome,omitempty"`
	// Reverted is what the run had written, if that is its outcome.
	Reverted *v1alpha1.Values `json:"reverted,omitempty"`
	// Outdated says why the rendering behind an unchanged hotfix no longer holds for the instance.
	Outdated string `json:"outdated,omitempty"`
	// Undo is the upgrade that a rollback request undoes. Backup is the backup from before it, or the one to restore.
	Undo   *Change          `json:"undo,omitempty"`
	Backup *v1alpha1.Backup `json:"backup,omitempty"`
	// Newer is a backup from before settings or a task that came after the last upgrade. A restore that names none may mean that.
	Newer string `json:"newer,omitempty"`
	// OrHotfix is an unchanged hotfix that came after Undo, and that a rollback without a target may mean as well.
	OrHotfix *Change `json:"orHotfix,omitempty"`
	// SetAside is the first run of a restore that has made way for a rollback. CopySeen is true if its copy has existed.
	SetAside string `json:"setAside,omitempty"`
	CopySeen bool   `json:"copySeen,omitempty"`
}

// An Order is a run that someone wants.
type Order struct {
	Kind          v1alpha1.RunKind `json:"kind"`
	To            v1alpha1.Values  `json:"to,omitzero"`
	By            string           `json:"by"`
	Justification string           `json:"justification,omitempty"`
	Skip          []v1alpha1.Gate  `json:"skip,omitempty"`
	Note          string           `json:"note,omitempty"`
	// Deadline is that of the task, or of the most pressing advisory that the order fixes.
	Deadline time.Time `json:"deadline,omitzero"`
	// Since is when upkeep came due.
	Since time.Time `json:"since,omitzero"`
	// Actions are set only when the run starts.
	Actions []v1alpha1.Action `json:"-"`
	// Backup is the one from before the upgrade that a rollback undoes.
	Backup *v1alpha1.Backup `json:"backup,omitempty"`
	// Source is the backup to restore.
	Source *v1alpha1.Backup `json:"source,omitempty"`
}

// Skips tells whether the order passes a gate unasked.
func (o *Order) Skips(gate v1alpha1.Gate) bool {
	return slices.Contains(o.Skip, gate) || IsUpkeep(o.To) && Gates[max(RankOf(gate), 0)].OfRelease
}

// Scheduled is the schedule's order for an upgrade, for settings or for a task.
func Scheduled(to v1alpha1.Values, skip ...v1alpha1.Gate) Order {
	return Order{Kind: plannedKind(to), By: v1alpha1.BySchedule, To: to, Skip: skip}
}

// OrderOf is the order that a run carries out.
func OrderOf(run *v1alpha1.Run) Order {
	return Order{Kind: run.Kind, To: run.To, By: run.RequestedBy, Justification: run.Justification, Skip: run.SkippedGates, Note: run.Note}
}

// Key is "namespace/name", or the name of a cluster-scoped instance.
func (i *Item) Key() string { return names.Key(i.Namespace, i.Name) }

// SameTenant is true of two instances in one namespace. Each cluster-scoped instance is a tenant of its own.
func (i *Item) SameTenant(other *Item) bool {
	return i == other || i.Namespace != "" && i.Namespace == other.Namespace
}

// GoneMessage is said of a record whose instance is gone.
const GoneMessage = "the instance no longer exists, or is no longer of the policy's kind"

// Gone is true of an item that stands for a record alone.
func (i *Item) Gone() bool { return i.UID == "" }

// Counted is true of the instances that the policy selects, and of those that it still answers for: in a run, or broken by one.
func (i *Item) Counted() bool {
	failure := i.Status.Failure
	return !i.Facts.Unselected || i.Status.Run != nil || failure != nil && failure.Deselected && !i.Gone()
}

// Inconclusive is true of an instance whose last run ended without evidence either way.
func (i *Item) Inconclusive() bool {
	return i.Status.Failure != nil && i.Status.Failure.Reason == v1alpha1.ReasonInconclusive
}

// HookFailed is true of an instance that needs a person only because of a hook.
func (i *Item) HookFailed() bool {
	return i.Status.Failure != nil && i.Status.Failure.Reason == v1alpha1.ReasonHookFailed
}

// Changing is true of an instance whose run is more than a scheduled backup.
func (i *Item) Changing() bool { return i.Status.Run != nil && !Is(i.Status.Run.Kind, Routine) }

// Version is the one from which targets are judged.
func (i *Item) Version() string { return cmp.Or(i.Facts.Padded, i.Facts.Version.Value) }

// VersionMismatch warns of restoring a backup that another version wrote. It is empty if the two are the same, or one is unknown.
func (i *Item) VersionMismatch(b *v1alpha1.Backup) string {
	if b == nil || b.Version == "" || i.Facts.Version.Value == "" || b.Version == i.Facts.Version.Value {
		return ""
	}
	return fmt.Sprintf("backup %s was taken on %s, but the instance has %s; a restore does not change the version, and one version may not read the other's data",
		b.Name, b.Version, i.Facts.Version.Value)
}

// Has tells whether the instance asks for these values.
func (i *Item) Has(v v1alpha1.Values) bool {
	have := i.Facts.Values()
	switch {
	case v.Version != "" && v.Version != have.Version, v.Digest != "" && v.Digest != have.Digest, !i.hasSettings(v.Settings):
		return false
	case v.Pin != "":
		return v.Pin == have.Pin
	}
	return v.Revision == "" || v.Revision == have.Revision
}

// Current is the instance's side of the fields that are set in v.
func (i *Item) Current(v v1alpha1.Values) v1alpha1.Values {
	var out v1alpha1.Values
	if v.Version != "" {
		out.Version, out.Digest = i.Facts.Version.Value, i.Facts.Digest
	}
	if v.Revision != "" {
		out.Revision, out.Pin = i.Facts.Revision, i.Facts.Pin
	}
	if !v.Settings.IsZero() {
		out.Settings = v1alpha1.NewSettingValues(i.appliedTo(v.Settings))
	}
	return out
}

// Wants tells whether the instance has a run, or anything to run for.
func (i *Item) Wants() bool {
	return i.Status.Run != nil || len(i.Orders)+len(i.Due) > 0 || i.Behind()
}

// WantsRelease is Wants without the upkeep.
func (i *Item) WantsRelease() bool {
	return i.Status.Run != nil && !IsUpkeep(i.Status.Run.To) || i.Behind() || i.HasReleaseOrder()
}

// HasReleaseOrder tells whether someone has asked for more than upkeep.
func (i *Item) HasReleaseOrder() bool {
	return slices.ContainsFunc(i.Orders, func(o Order) bool { return !IsUpkeep(o.To) })
}

// Adoptable tells whether the policy wants to pin the instance.
func (i *Item) Adoptable() bool {
	return i.NoTarget.Is(v1alpha1.ReasonAdopting)
}

// NeedsPin is Adoptable, or true of an instance with a setting whose field is not set.
func (i *Item) NeedsPin() bool { return i.Adoptable() || !i.Facts.Unpinned.IsZero() }

// Behind tells whether the schedule has a target for the instance.
func (i *Item) Behind() bool { return i.Status.Version.Target != "" || i.Status.Revision.Target != "" }

// OrderBy finds the order of one requester.
func (i *Item) OrderBy(by string) (Order, bool) {
	if at := slices.IndexFunc(i.Orders, func(o Order) bool { return o.By == by }); at >= 0 {
		return i.Orders[at], true
	}
	return Order{}, false
}

// Blocked finds the entry that keeps a target off this instance.
func (i *Item) Blocked(target string) (v1alpha1.BlockedTarget, bool) {
	at := slices.IndexFunc(i.Status.Blocked, func(b v1alpha1.BlockedTarget) bool { return b.Target == target })
	if at < 0 {
		return v1alpha1.BlockedTarget{}, false
	}
	return i.Status.Blocked[at], true
}

// Targets lists the revision and the version in v, or its task. Settings are no target, because each instance has its own.
func Targets(v v1alpha1.Values) []string {
	if v.Task != "" {
		return []string{string(GoalOf(v))}
	}
	return slices.DeleteFunc([]string{v.Revision, v.Version}, func(s string) bool { return s == "" })
}

// Describe words v for a message.
func Describe(v v1alpha1.Values) string {
	var parts []string
	if v.Revision != "" {
		parts = append(parts, "revision "+v.Revision)
	}
	if v.Version != "" {
		parts = append(parts, v.Version)
	}
	if !v.Settings.IsZero() {
		parts = append(parts, describeSettings(v.Settings))
	}
	if v.Task != "" {
		parts = append(parts, "task "+v.Task)
	}
	return strings.Join(parts, " with ")
}
