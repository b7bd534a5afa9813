package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// A Copy is one that a rehearsal has made, and that still exists.
type Copy struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Of is the original.
	Of      types.UID `json:"of"`
	Created time.Time `json:"created,omitzero"`
	// DeletedAt is set once the copy is being deleted.
	DeletedAt time.Time `json:"deletedAt,omitzero"`
}

// CopyOf is "namespace/name" of the copy that a slot allows.
func CopyOf(slot v1alpha1.RehearsalSlot) string {
	namespace, name := names.Split(slot.Instance)
	return names.Key(namespace, names.Rehearsal(name, slot.ID))
}

// SlotOfCopy finds the slot that allows a copy, or returns nil.
func (f *Fleet) SlotOfCopy(existing Copy) *v1alpha1.RehearsalSlot {
	allows := func(slot v1alpha1.RehearsalSlot) bool {
		return CopyOf(slot) == names.Key(existing.Namespace, existing.Name)
	}
	if at := slices.IndexFunc(f.Status.Rehearsals, allows); at >= 0 {
		return &f.Status.Rehearsals[at]
	}
	return nil
}

// Rehearsals keeps the books of one instance's rehearsals: their results, their setbacks, and who has asked for them.
type Rehearsals struct{ item *Item }

// Rehearsals reads and writes through to the item.
func (i *Item) Rehearsals() Rehearsals { return Rehearsals{i} }

// KeepCopyUntil is zero unless the copy is that of a failure. One that is to be tried again makes way for the next try.
func (rs Rehearsals) KeepCopyUntil(name string, keepFailedFor time.Duration) time.Time {
	past := rs.find(func(r v1alpha1.PastRehearsal) bool { return r.Copy == name && r.Outcome != v1alpha1.RehearsalPassed })
	if past == nil {
		return time.Time{}
	}
	until := past.At.Add(keepFailedFor)
	again, _ := rs.Setback()
	if again.After(past.At.Time) && again.Before(until) && rs.item.Status.RehearsalSetback.At.Equal(&past.At) {
		return again
	}
	return until
}

// SameTarget leaves out the digest and the pin, which follow from the rest.
func SameTarget(a, b v1alpha1.Values) bool { return a.Version == b.Version && a.Revision == b.Revision }

// Of finds the last rehearsal of a target, or returns nil.
func (rs Rehearsals) Of(to v1alpha1.Values) *v1alpha1.PastRehearsal {
	return rs.find(func(r v1alpha1.PastRehearsal) bool { return SameTarget(r.To, to) })
}

// InSlot finds the result of a slot, or returns nil.
func (rs Rehearsals) InSlot(slot string) *v1alpha1.PastRehearsal {
	return rs.find(func(r v1alpha1.PastRehearsal) bool { return r.ID == slot })
}

// ForRequest finds the result of a request, or returns nil.
func (rs Rehearsals) ForRequest(by string) *v1alpha1.PastRehearsal {
	return rs.find(func(r v1alpha1.PastRehearsal) bool { return r.RequestedBy == by })
}

func (rs Rehearsals) find(matches func(v1alpha1.PastRehearsal) bool) *v1alpha1.PastRehearsal {
	if at := slices.IndexFunc(rs.item.Status.Rehearsed, matches); at >= 0 {
		return &rs.item.Status.Rehearsed[at]
	}
	return nil
}

// RehearsalFailures words each outcome but a pass.
var RehearsalFailures = map[v1alpha1.RehearsalOutcome]string{
	v1alpha1.RehearsalRestoreFailed: "the backup does not restore",
	v1alpha1.RehearsalUpgradeFailed: "the upgrade fails on this data",
	v1alpha1.RehearsalCopyFailed:    "the copy could not be made",
}

// DescribeRehearsal names a rehearsal by its target.
func DescribeRehearsal(to v1alpha1.Values) string {
	if to == (v1alpha1.Values{}) {
		return "the restore drill"
	}
	return "the rehearsal of " + Describe(to)
}

// DescribeFailedRehearsal says what failed, and why.
func DescribeFailedRehearsal(past v1alpha1.PastRehearsal) string {
	return fmt.Sprintf("%s failed, because %s: %s", DescribeRehearsal(past.To), RehearsalFailures[past.Outcome], past.Cause)
}

// EventOfRehearsal tells of a result. Only a failure is news.
func EventOfRehearsal(past v1alpha1.PastRehearsal) Event {
	if past.Outcome == v1alpha1.RehearsalPassed {
		return Event{Reason: "MaintenanceRehearsed", Target: Describe(past.To), Message: DescribeRehearsal(past.To) + " has passed"}
	}
	return Event{Kind: v1alpha1.NewsWarning, Reason: "MaintenanceRehearsalFailed", Target: Describe(past.To),
		Message: DescribeFailedRehearsal(past), Warning: true}
}

// FailedDrill describes a restore drill that has failed, or is empty if there is none or a backup has been restored since.
func FailedDrill(s *v1alpha1.RecordStatus) string {
	at := slices.IndexFunc(s.Rehearsed, func(r v1alpha1.PastRehearsal) bool { return r.To == v1alpha1.Values{} })
	if at < 0 || s.Rehearsed[at].Outcome == v1alpha1.RehearsalPassed || s.LastRestored != nil && s.LastRestored.At.After(s.Rehearsed[at].At.Time) {
		return ""
	}
	return DescribeFailedRehearsal(s.Rehearsed[at])
}

// Rehearsed gives the variables current and target of a rehearsal's expressions. They have an image only where the field holds one.
func (f *Facts) Rehearsed(from, to v1alpha1.Values) (current, target map[string]any) {
	if to.Version == "" {
		to.Version, to.Digest = from.Version, from.Digest
	}
	current = map[string]any{"version": from.Version, "revision": from.Revision, "pin": from.Pin}
	target = map[string]any{"version": to.Version, "revision": cmp.Or(to.Revision, from.Revision)}
	if f.Repository != "" {
		current["image"], target["image"] = f.FieldValue(from), f.FieldValue(to)
	}
	return current, target
}

const (
	// maxRehearsed is for how many targets a record keeps a result, and for how many requests that are over.
	maxRehearsed = 5

	firstRehearsalWait, longestRehearsalWait = 15 * time.Minute, 24 * time.Hour
	// urgentRehearsalWait is the longest for an instance that is overdue, or whose target fixes an advisory with a deadline.
	urgentRehearsalWait = time.Hour
	// manySetbacks in a row are unlikely to have a passing cause.
	manySetbacks = 3
)

// Setback is until when the next rehearsal is put off, and why. The time may be past, and is zero without a setback.
func (rs Rehearsals) Setback() (until time.Time, why string) {
	s := rs.item.Status.RehearsalSetback
	if s == nil {
		return until, ""
	}
	until = s.Until.Time
	if soon := s.At.Add(urgentRehearsalWait); soon.Before(until) && rs.pressed() {
		until = soon
	}
	return until, s.Message
}

func (rs Rehearsals) pressed() bool {
	return rs.item.Overdue || rs.item.Exposure != nil && rs.item.Exposure.Fixable != nil
}

// NeedPerson is true once several rehearsals in a row of an urgent upgrade have come to no verdict. They are still tried again.
// The upgrade never goes ahead unrehearsed, because the tenant may not be to blame.
func (rs Rehearsals) NeedPerson(now time.Time, maxDeferral time.Duration) bool {
	s := &rs.item.Status
	deferred := maxDeferral > 0 && s.BehindSince != nil && now.Sub(s.BehindSince.Time) >= maxDeferral
	return (deferred || rs.pressed()) && s.RehearsalSetback != nil && s.RehearsalSetback.Count >= manySetbacks
}

// MayStart is false while a setback puts an order off. A request to rehearse waits only for a setback of its own.
func (rs Rehearsals) MayStart(order Order, now time.Time) bool {
	until, _ := rs.Setback()
	return !now.Before(until) || rs.AskedBy(order.By) && rs.item.Status.RehearsalSetback.RequestedBy != order.By
}

// AskedBy tells whether a requester wants only a rehearsal, and has no result yet.
func (rs Rehearsals) AskedBy(by string) bool {
	return slices.ContainsFunc(rs.item.Rehearse, func(o Order) bool { return o.By == by })
}

// PutOff notes that the rehearsal in progress comes to no verdict. The wait doubles each time, and is at least atLeast.
func (rs Rehearsals) PutOff(now time.Time, atLeast time.Duration, message string) {
	run, before := rs.item.Status.Rehearsal.Run, cmp.Or(rs.item.Status.RehearsalSetback, &v1alpha1.RehearsalSetback{}).Count
	wait := min(max(firstRehearsalWait<<min(max(before, 0), 10), atLeast), longestRehearsalWait)
	rs.item.Status.RehearsalSetback = &v1alpha1.RehearsalSetback{Count: before + 1,
		At: metav1.NewTime(now), Until: metav1.NewTime(now.Add(wait)),
		Message: text.Clip(message, 3*text.MaxMessage/4), RequestedBy: run.RequestedBy, To: run.To}
}

// CallOff ends a rehearsal without a result. The first in a row may start again at once.
func (rs Rehearsals) CallOff(why string, now time.Time) {
	message := DescribeRehearsal(rs.item.Status.Rehearsal.Run.To) + " is called off: " + why
	rs.item.AddEvent(Event{Reason: "MaintenanceRehearsalCancelled", Message: message})
	rs.PutOff(now, 0, message)
	if setback := rs.item.Status.RehearsalSetback; setback.Count == 1 {
		setback.Until = setback.At
	}
	rs.item.Status.Rehearsal, rs.item.Moved = nil, true
}

// AddResult stores the result of the rehearsal in progress, and one for each request that it serves too:
// those that were stored before it began and are for the same target or, once it has restored its backup, for none.
func (rs Rehearsals) AddResult(past v1alpha1.PastRehearsal, requests []v1alpha1.Request) {
	open := map[string]time.Time{}
	for _, request := range requests {
		if request.Rehearse != nil && !request.Cancelled && !request.Finished {
			open[v1alpha1.ByRequest+request.Name] = request.StoredAt.Time
		}
	}
	r, results := rs.item.Status.Rehearsal, []v1alpha1.PastRehearsal{past}
	restored := r.Step == v1alpha1.RehearsalApplying || r.Step == v1alpha1.RehearsalVerifying
	for _, order := range rs.item.Rehearse {
		served := v1alpha1.PastRehearsal{ID: past.ID, At: past.At, Outcome: v1alpha1.RehearsalPassed, To: order.To, RequestedBy: order.By}
		switch {
		case order.By == past.RequestedBy, open[order.By].After(r.Run.StartedAt.Time):
		case SameTarget(order.To, past.To):
			served.Outcome, served.Cause = past.Outcome, past.Cause
			results = append(results, served)
		case restored && order.To == v1alpha1.Values{}:
			results = append(results, served)
		}
	}
	rs.item.Status.Rehearsed = keptResults(append(results, rs.item.Status.Rehearsed...), open)
}

// keptResults are the newest of some targets, all that an open request counts, and some of requests that are over.
func keptResults(results []v1alpha1.PastRehearsal, open map[string]time.Time) (kept []v1alpha1.PastRehearsal) {
	var targets, ofRequests int
	for at, result := range results {
		sameTarget := func(newer v1alpha1.PastRehearsal) bool { return SameTarget(newer.To, result.To) }
		repeats := func(newer v1alpha1.PastRehearsal) bool {
			return sameTarget(newer) && newer.RequestedBy == result.RequestedBy
		}
		outdated := slices.ContainsFunc(results[:at], sameTarget)
		if outdated {
			result.Spec = "" // An older pass must not count again when a retry clears the newer result.
		}
		switch _, counted := open[result.RequestedBy]; {
		case slices.ContainsFunc(results[:at], repeats):
			continue
		case counted:
		case !outdated && targets < maxRehearsed:
			targets++
		case strings.HasPrefix(result.RequestedBy, v1alpha1.ByRequest) && ofRequests < maxRehearsed:
			ofRequests++
		default:
			continue
		}
		kept = append(kept, result)
	}
	return kept
}
