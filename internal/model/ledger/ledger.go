// Package ledger finds the writes that the API server rejects.
//
// Crossplane applies an Operation's writes in random order, stops at the first
// error, and does not tell the function. So each attempt leaves a Ledger in its
// Operation's status, and the next attempt compares it with what was applied.
package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const (
	// applyFailure starts the message of an Operation whose write failed.
	applyFailure = "cannot apply desired resource: "
	// ownSpecLeftOut is the answer to an Operation that created a record, lost its ledger in a crash, and
	// writes that record again. The next Operation is another field manager, and will not get it.
	ownSpecLeftOut = "is invalid: spec: Required value"

	// A write that was never in a failed attempt is taken to be bad once in 10,000 times.
	prior = 1e-4
	// bystanderRisk is that of a write which did not land because one of its kind was refused. It only marks the write as waiting.
	bystanderRisk = 2 * prior
	// overQuotaRisk is that of a write into a namespace whose quota has just refused another of its kind.
	overQuotaRisk = 0.9
	// An attempt may expect this many bad writes, which makes its outcome tell the most.
	riskPerAttempt = 0.7

	firstBackOff = 5 * time.Second
	maxBackOff   = 30 * time.Minute
	// raceBackOff is the longest wait after a lost race, so that a rollback has time to get through.
	raceBackOff = 30 * time.Second
	// refusalBackOff is the least wait after a refusal that will not pass by itself.
	refusalBackOff = 5 * time.Minute
	// A failed write that was not tried again this long after its back-off is forgotten.
	forgetAfter = time.Hour
	// One that failed only in passing is forgotten sooner, so that unrelated races do not add up.
	// It must still be known to the next tick, which may be five minutes away.
	forgetPassingAfter = 5*time.Minute + AttemptTimeout
	maxTracked         = 2000
)

// Key identifies an object in a Ledger: "Kind namespace/name".
func Key(kind, namespace, name string) string { return kind + " " + names.Key(namespace, name) }

// A Ledger is what one attempt tells the next.
type Ledger struct {
	// Sent are the writes of the attempt.
	Sent []string `json:"sent,omitempty"`
	// AppliedBefore are those that an earlier attempt of the same Operation
	// applied, so that the Operation's list says nothing about them.
	AppliedBefore []string `json:"appliedBefore,omitempty"`
	// Unsent are Events that were wanted and did not land. Unlike other writes, they would not be wanted again.
	Unsent []string `json:"unsent,omitempty"`
	// CreatedJobs are those that the last attempt is known to have created. One that is missing now was deleted.
	CreatedJobs []string `json:"createdJobs,omitempty"`
	// Suspects holds the probability that a write is bad.
	Suspects     map[string]float64     `json:"suspects,omitempty"`
	FailedWrites map[string]FailedWrite `json:"culprits,omitempty"`
	// OverQuota has, for "Kind namespace", when its quota last refused a write.
	OverQuota map[string]time.Time `json:"overQuota,omitempty"`
	// RefusedKinds are those of which this Operation has had a write refused. LastAttempt is true if it has no attempt after this one.
	RefusedKinds []string `json:"refusedKinds,omitempty"`
	LastAttempt  bool     `json:"lastAttempt,omitempty"`
	// SentAt is when Report returned the writes.
	SentAt time.Time `json:"sentAt,omitzero"`
	Pace   Pace      `json:"pace,omitzero"`
}

// A FailedWrite is a write that failed.
type FailedWrite struct {
	Strikes int       `json:"strikes"`
	Until   time.Time `json:"until"`
	Message string    `json:"message"`
	// Refused is true where trying again will not help: an admission policy, a quota, a schema.
	Refused bool `json:"refused,omitempty"`
}

// An Outcome is what Crossplane says about the attempt that wrote a Ledger.
type Outcome struct {
	// Applied accumulates over the attempts of one Operation.
	Applied []string
	// Succeeded and GaveUp are both false while the Operation is running.
	Succeeded, GaveUp bool
	// EndedAt is when it succeeded.
	EndedAt time.Time
	// Error is that of the last attempt. Crossplane drops it on giving up.
	Error string
	// OneAttemptLeft is true of a running Operation that gives up at its next failure.
	OneAttemptLeft bool
}

// Settle learns from the outcome, and returns the Ledger with which the next attempt starts.
func (l Ledger) Settle(o Outcome, now time.Time) Ledger {
	next := Ledger{Suspects: map[string]float64{}, FailedWrites: map[string]FailedWrite{}, OverQuota: map[string]time.Time{}}
	maps.Copy(next.Suspects, l.Suspects)
	maps.Copy(next.FailedWrites, l.FailedWrites)
	maps.Copy(next.OverQuota, l.OverQuota)
	if next.Pace = l.Pace; o.Succeeded {
		next.Pace = l.Pace.after(len(l.Sent), l.SentAt, o.EndedAt)
	}
	if !o.Succeeded && !o.GaveUp {
		next.AppliedBefore, next.RefusedKinds, next.LastAttempt = o.Applied, slices.Clone(l.RefusedKinds), o.OneAttemptLeft
	}
	applied, before := sets.New(o.Applied...), sets.New(l.AppliedBefore...)
	var unapplied []string
	for _, key := range l.Sent {
		if o.Succeeded || applied.Has(key) && !before.Has(key) {
			delete(next.Suspects, key)
			delete(next.FailedWrites, key)
			delete(next.OverQuota, quotaOf(key))
			if strings.HasPrefix(key, "Job ") {
				next.CreatedJobs = append(next.CreatedJobs, key)
			}
		} else {
			unapplied = append(unapplied, key)
		}
	}
	next.Unsent = events(slices.Concat(l.Unsent, unapplied))
	if message, failed := strings.CutPrefix(o.Error, applyFailure); failed || o.GaveUp {
		if blamed := next.suspect(named(unapplied, message), message, now); next.FailedWrites[blamed].Refused {
			next.noteRefusal(blamed, unapplied, now)
		}
	}
	maps.DeleteFunc(next.FailedWrites, func(_ string, c FailedWrite) bool {
		return now.After(c.Until.Add(forgetAfter)) || !c.Lasting() && now.After(c.Until.Add(forgetPassingAfter))
	})
	maps.DeleteFunc(next.OverQuota, func(_ string, at time.Time) bool { return now.After(at.Add(forgetAfter)) })
	trim(next.OverQuota)
	trim(next.FailedWrites)
	trim(next.Suspects)
	return next
}

// named narrows keys to those that the API server's message names, if it names any.
func named(keys []string, message string) []string {
	var byName, byNamespace []string
	for _, key := range keys {
		_, object, _ := strings.Cut(key, " ")
		namespace, name := names.Split(object)
		switch {
		case containsAny(message, `"`+name+`"`, "("+namespace+"/"+name+";", "/"+namespace+"/"+name+" "):
			byName = append(byName, key)
		case strings.Contains(message, `namespaces "`+namespace+`" not found`):
			byNamespace = append(byNamespace, key)
		}
	}
	for _, narrowed := range [][]string{byName, byNamespace} {
		if len(narrowed) > 0 {
			return narrowed
		}
	}
	return keys
}

// suspect notes that at least one of keys is bad, and returns that one if it can tell which.
func (l Ledger) suspect(keys []string, message string, now time.Time) (blamed string) {
	// A failed write that was given another chance is by far the likeliest.
	if at := slices.IndexFunc(keys, func(key string) bool { return l.risk(key) == 1 }); at >= 0 || len(keys) == 1 {
		if len(keys) > 1 {
			message = "" // It may be about another tenant's object, so the write keeps the message that it has.
		}
		l.recordFailure(keys[max(at, 0)], message, now)
		return keys[max(at, 0)]
	}
	allGood := 1.0
	for _, key := range keys {
		allGood *= 1 - l.risk(key)
	}
	for _, key := range keys {
		l.Suspects[key] = min(l.risk(key)/(1-allGood), 0.99)
	}
	return ""
}

func (l Ledger) recordFailure(key, message string, now time.Time) {
	delete(l.Suspects, key)
	c := l.FailedWrites[key]
	c.Strikes++
	c.Message = cmp.Or(text.Clip(text.Scrub(message), 400), c.Message, "the write failed; the Events of the tick's Operations say why")
	ownDoing := strings.Contains(c.Message, v1alpha1.KindRecord) && strings.Contains(c.Message, ownSpecLeftOut)
	c.Refused = !ownDoing && containsAny(c.Message, " is forbidden", " is invalid", "denied the request", "denied request", "typed patch object", `namespaces "`)
	wait, longest := firstBackOff, maxBackOff
	switch {
	case c.Refused:
		wait = refusalBackOff
	case c.Strikes <= 2 && c.lostRace():
		// A fresh read settles it.
		wait = 0
	case c.lostRace():
		longest = raceBackOff
	}
	c.Until = now.Add(c.backOff(wait, longest))
	l.FailedWrites[key] = c
}

func (c FailedWrite) backOff(first, longest time.Duration) time.Duration {
	return min(first<<min(max(c.Strikes-1, 0), 10), longest)
}

// RefusedBy tells whether the write was last refused no later than a time.
func (c FailedWrite) RefusedBy(t time.Time) bool {
	return c.Refused && !c.Until.Add(-c.backOff(refusalBackOff, maxBackOff)).After(t)
}

func (l Ledger) risk(key string) float64 {
	if c, ok := l.FailedWrites[key]; ok && (c.Lasting() || c.Strikes > 1 && !c.lostRace()) {
		return 1
	}
	if _, full := l.OverQuota[quotaOf(key)]; full {
		return max(l.Suspects[key], overQuotaRisk)
	}
	return max(l.Suspects[key], prior)
}

// Written is the set of what earlier attempts of this Operation have applied.
func (l Ledger) Written() sets.Set[string] { return sets.New(l.AppliedBefore...) }

// Rejection returns the failed write at key while its back-off lasts, unless it failed only in passing.
func (l Ledger) Rejection(key string, now time.Time) (FailedWrite, bool) {
	c, ok := l.FailedWrites[key]
	return c, ok && c.Lasting() && now.Before(c.Until)
}

// Lasting is true of a failure that is more than a passing conflict.
func (c FailedWrite) Lasting() bool {
	return c.Refused || c.Strikes >= 3 && !c.lostRace() || c.Strikes >= 8
}

// KeepsLosingRaces is true of a write to an object that changes faster than an Operation can read and write it.
func (c FailedWrite) KeepsLosingRaces() bool { return c.Strikes >= 3 && c.lostRace() }

func (c FailedWrite) lostRace() bool {
	return strings.Contains(c.Message, "the object has been modified")
}

// Admit chooses which of the wanted writes to risk in this attempt: none that
// is backed off from, and of the suspects so few that a failure tells them apart.
func (l Ledger) Admit(wanted []string, now time.Time) map[string]bool {
	admitted := make(map[string]bool, len(wanted))
	var doubtful []string
	for _, key := range wanted {
		switch {
		case now.Before(l.FailedWrites[key].Until):
		case l.LastAttempt && slices.Contains(l.RefusedKinds, kindOf(key)):
			// Crossplane drops the last attempt's error, so a failure would teach nothing. The other kinds get through instead.
		case l.risk(key) > prior:
			doubtful = append(doubtful, key)
		default:
			admitted[key] = true
		}
	}
	slices.SortStableFunc(doubtful, func(a, b string) int { return cmp.Compare(l.risk(a), l.risk(b)) })
	total := 0.0
	for i, key := range doubtful {
		if total += l.risk(key); total > riskPerAttempt && i > 0 {
			break
		}
		admitted[key] = true
	}
	return admitted
}

// Sending is the Ledger that an attempt leaves behind. Suspects that are no longer wanted are dropped.
func (l Ledger) Sending(sent, wanted []string) Ledger {
	isSent, isWanted := sets.New(sent...), sets.New(wanted...)
	out := Ledger{Sent: sent, Suspects: maps.Clone(l.Suspects), FailedWrites: l.FailedWrites,
		OverQuota: l.OverQuota, RefusedKinds: l.RefusedKinds, Pace: l.Pace}
	out.Unsent = slices.DeleteFunc(events(slices.Clone(wanted)), func(key string) bool { return isSent.Has(key) })
	maps.DeleteFunc(out.Suspects, func(key string, _ float64) bool { return !isWanted.Has(key) })
	for _, key := range l.AppliedBefore {
		if isSent.Has(key) {
			out.AppliedBefore = append(out.AppliedBefore, key)
		}
	}
	return out
}

func events(keys []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, "Event ") })
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// trim keeps an Operation's status small. What is dropped is learnt again.
func trim[V any](m map[string]V) {
	if len(m) > maxTracked {
		for _, key := range slices.Sorted(maps.Keys(m))[maxTracked:] {
			delete(m, key)
		}
	}
}
