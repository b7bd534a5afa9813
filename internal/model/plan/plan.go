// Package plan is what the steps of a pipeline hand to one another: the facts
// about a fleet, and the decisions taken so far.
//
// gates.go lists the gates in their order, and kinds.go the kinds of run. hold.go says what a hold means, and reasons.go what is usual
// for each reason. goal.go tells the release from the settings and the tasks. capabilities.go says what an Operation can know and do.
package plan

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/ledger"
)

// MaxInstances is the most that one policy may cover.
const MaxInstances = 15_000

// MaxSlots bounds the runs in flight, and with them the fleet and each response.
const MaxSlots = 1000

// A Mode is the kind of Operation that a plan belongs to.
type Mode string

// The modes.
const (
	// Tick sees the whole fleet and may write anything.
	Tick Mode = "Tick"
	// Watch sees one instance, and grants no slot.
	Watch Mode = "Watch"
	// OneOff sees the whole fleet, and writes only the fleet.
	OneOff Mode = "OneOff"
)

// A Plan is one Operation's view of a fleet.
type Plan struct {
	Mode Mode         `json:"mode"`
	Can  Capabilities `json:"can"`
	// RehearsalEnds is set only with Can.AssumeSuccess, where the plan stays in memory.
	RehearsalEnds func(*Item) time.Time `json:"-"`
	// Now is read once, so that all steps agree.
	Now      time.Time `json:"now"`
	TimeLeft TimeLeft  `json:"timeLeft,omitzero"`
	// Unread counts the instances for whose expressions there was no time.
	Unread int `json:"unread,omitempty"`
	// Steps are those that have run.
	Steps []string `json:"-"`

	Policy Policy `json:"policy"`
	Fleet  Fleet  `json:"fleet"`

	Calendars     []Calendar     `json:"calendars,omitempty"`
	CalendarFault *CalendarFault `json:"calendarFault,omitempty"`
	Sharing       Sharing        `json:"sharing,omitzero"`

	// Standstill is set when nothing may be decided at all.
	Standstill *Hold `json:"standstill,omitempty"`

	// Measured is true if this Operation has sent the queries of the checks.
	Measured bool `json:"measured,omitempty"`
	// Unprobed are kinds that runs read, and for which the tick has no probe. Crossplane may have no rights for them.
	Unprobed []v1alpha1.TypeRef `json:"unprobed,omitempty"`

	// MissingRights are those that Crossplane is known to lack. Their kinds are among the unprobed.
	MissingRights []v1alpha1.Right `json:"missingRights,omitempty"`

	// LacksOwnSteps is true of a tick that does not have the steps of spec.operations.
	LacksOwnSteps bool `json:"lacksOwnSteps,omitempty"`

	// SkipIdle is true of a tick that may end early. Idle is true once it has.
	SkipIdle bool `json:"skipIdle,omitempty"`
	Idle     bool `json:"idle,omitempty"`

	// Request is what a one-off Operation asks for, and Admitted whether that is news to the fleet.
	Request  *v1alpha1.RequestSpec `json:"request,omitempty"`
	Admitted bool                  `json:"admitted,omitempty"`

	Items []*Item `json:"instances,omitempty"`
	// Gone lists, for a watch, the slot holders that no longer exist.
	Gone []types.UID `json:"gone,omitempty"`

	// Copies are read only by a tick.
	Copies []Copy `json:"copies,omitempty"`

	// Functions are read only where Can.FollowsFunctions. Report stores them, in the same write as their news.
	Functions []Function `json:"functions,omitempty"`

	Revisions []Revision    `json:"revisions,omitempty"`
	Ledger    ledger.Ledger `json:"ledger,omitzero"`
	// Cached is set where the ledger comes from Crossplane's cache, and so may lack the last attempt of this Operation.
	Cached *CachedOperations `json:"cached,omitempty"`
}

// CachedOperations is what Crossplane's cache shows of a tick's Operations.
type CachedOperations struct {
	// Managers are the field managers of those that have not ended. There are none while the cache lacks this one.
	Managers []string `json:"managers,omitempty"`
}

// Policy is the MaintenancePolicy as it was read.
type Policy struct {
	Name string              `json:"name"`
	UID  types.UID           `json:"uid,omitempty"`
	Spec v1alpha1.PolicySpec `json:"spec"`
	// Invalid says what is wrong with the policy in the cluster. Spec is then the last valid one.
	Invalid string `json:"invalid,omitempty"`
}

// Fleet is the MaintenanceFleet, with a status that the steps change.
type Fleet struct {
	Stored
	Generation int64                `json:"generation,omitempty"`
	Spec       v1alpha1.FleetSpec   `json:"spec,omitzero"`
	Status     v1alpha1.FleetStatus `json:"status"`
	// StoredMessage tells whether a standstill is news.
	StoredMessage string `json:"storedMessage,omitempty"`
	// StoredTotals are what the metrics report: this Operation's write may yet fail.
	StoredTotals v1alpha1.Totals `json:"storedTotals,omitzero"`
}

// Counted is false of a fleet that is new or has lost its status. RolloutGate always stores a budget.
func (f *Fleet) Counted() bool { return f.Status.Budget > 0 }

// Stored identifies an object of ours as it was read. It is zero if there was none.
type Stored struct {
	UID             types.UID `json:"uid,omitempty"`
	ResourceVersion string    `json:"rv,omitempty"`
	// Fingerprint tells whether a write would change anything.
	Fingerprint string `json:"digest,omitempty"`
}

// Exists is false of an object that has yet to be created.
func (s Stored) Exists() bool { return s.Fingerprint != "" }

// Begin starts a write that fails unless the object is still as it was read, or still missing.
func (s Stored) Begin(t v1alpha1.TypeRef, namespace, name string) *cluster.Object {
	if s.Exists() {
		return cluster.Update(t, namespace, name, s.UID, s.ResourceVersion)
	}
	return cluster.Create(t, namespace, name)
}

// A FormerRecord is an instance's record under another policy, as it was read.
type FormerRecord struct {
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	ResourceVersion string `json:"rv"`
}

// A Revision is a CompositionRevision.
type Revision struct {
	Name        string            `json:"name"`
	Composition string            `json:"composition"`
	Number      int64             `json:"number"`
	Created     time.Time         `json:"created"`
	Labels      map[string]string `json:"labels,omitempty"`
}

// RevisionOf reduces a CompositionRevision.
func RevisionOf(o *cluster.Object) Revision {
	number, _ := cluster.Field(o, "spec", "revision").(int64)
	set := o.GetLabels()
	return Revision{Name: o.GetName(), Composition: set[cluster.LabelComposition], Number: number,
		Created: o.GetCreationTimestamp().UTC(), Labels: set}
}

// Time is Now as the API stores it.
func (p *Plan) Time() *metav1.Time { return &metav1.Time{Time: p.Now} }

// StandStill gives up on all decisions, so that only the reason is written.
func (p *Plan) StandStill(reason v1alpha1.Reason, message string) {
	p.Standstill = &Hold{Gate: v1alpha1.GateSelection, Reason: reason, Message: message}
	for _, item := range p.Items {
		p.Revoke(item)
	}
	p.Items, p.Revisions, p.Functions = nil, nil, nil
}

// Revoke takes back a grant of this Operation, before it is stored.
func (p *Plan) Revoke(item *Item) {
	if item.Granted != "" {
		p.Fleet.Status.Slots = slices.DeleteFunc(p.Fleet.Status.Slots, func(slot v1alpha1.Slot) bool { return slot.UID == item.UID })
		item.Granted = ""
	}
}

// Missing returns the first of steps that did not run in its place.
func (p *Plan) Missing(steps []string) (string, bool) {
	ran := p.Steps
	for _, step := range steps {
		i := slices.Index(ran, step)
		if i < 0 {
			return step, true
		}
		ran = ran[i+1:]
	}
	return "", false
}

// Slot finds a stored grant, or returns nil.
func (p *Plan) Slot(id string) *v1alpha1.Slot {
	if at := slices.IndexFunc(p.Fleet.Status.Slots, func(s v1alpha1.Slot) bool { return s.ID == id }); at >= 0 {
		return &p.Fleet.Status.Slots[at]
	}
	return nil
}

// Granted tells whether the fleet holds a slot for a planned run that the instance has yet to take up.
func (p *Plan) Granted(item *Item) bool { return GrantedIn(p.Fleet.Status.Slots, item) }

// GrantedIn is Granted among some of the fleet's slots.
func GrantedIn(slots []v1alpha1.Slot, item *Item) bool {
	return slices.ContainsFunc(slots, func(s v1alpha1.Slot) bool {
		return s.UID == item.UID && Is(s.Kind, Planned) && s.ID != item.Record.LastSlot
	})
}

// ValuesOf puts the name of a target into its field.
func (p *Plan) ValuesOf(name string) v1alpha1.Values {
	if task, isTask := strings.CutPrefix(name, v1alpha1.TaskTarget); isTask {
		return v1alpha1.Values{Task: task}
	}
	if _, isRevision := p.Revision(name); isRevision {
		return v1alpha1.Values{Revision: name}
	}
	return v1alpha1.Values{Version: name}
}

// Revision finds a revision by name.
func (p *Plan) Revision(name string) (Revision, bool) {
	i := slices.IndexFunc(p.Revisions, func(r Revision) bool { return r.Name == name })
	if i < 0 {
		return Revision{}, false
	}
	return p.Revisions[i], true
}

// Fingerprint stands for the JSON of an object's status.
func Fingerprint(status any) string {
	encoded, _ := json.Marshal(status) //nolint:errchkjson // API types always encode.
	return names.Hash(string(encoded))
}

// RecordFingerprint leaves out the parts of a status that are no reason for a write by themselves.
func RecordFingerprint(status v1alpha1.RecordStatus) string {
	status.History, status.News, status.ScheduledBackup = nil, nil, nil
	status.LastChange, status.EarlierUpgrades, status.Conditioned = nil, nil, v1alpha1.Conditioned{}
	status.Watched, status.LastBackup = nil, Abridged(status.LastBackup)
	return Fingerprint(status)
}

// Abridged is a backup without its name and its snapshots. Report puts the stored ones back.
func Abridged(b *v1alpha1.Backup) *v1alpha1.Backup {
	if b == nil {
		return nil
	}
	return &v1alpha1.Backup{FinishedAt: b.FinishedAt}
}

// Selected are the instances that the policy covers.
func (p *Plan) Selected() []*Item {
	return slices.DeleteFunc(slices.Clone(p.Items), func(item *Item) bool { return item.Facts.Unselected })
}
