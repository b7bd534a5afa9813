package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/archive"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// A PastRun is one entry of the audit trail.
type PastRun struct {
	Policy   string `json:"policy"`
	Instance string `json:"instance"`
	v1alpha1.PastRun
	// OnlyEnd is true where an archive tells only when and how the run ended.
	OnlyEnd bool `json:"onlyEnd,omitempty"`
}

// History lists the runs that records hold, the newest first.
func History(records []*v1alpha1.MaintenanceRecord) []PastRun {
	runs := []PastRun{}
	for _, record := range records {
		for _, run := range record.Status.History {
			runs = append(runs, PastRun{Policy: record.Spec.Policy, Instance: InstanceOf(record), PastRun: run})
		}
	}
	slices.SortStableFunc(runs, func(a, b PastRun) int { return b.FinishedAt.Compare(a.FinishedAt.Time) })
	return runs
}

// A Trail is all that is known of the past.
type Trail struct {
	Records []*v1alpha1.MaintenanceRecord
	// Fleets are by policy. Those that cannot be read are missing.
	Fleets  map[string]*v1alpha1.MaintenanceFleet
	Archive archive.Archive
	// Saved is true of objects from files. They tell nothing of what has happened since.
	Saved bool
	// Written is when those files were last written, so the objects are no newer.
	Written time.Time
	// horizon is when the objects were saved at the latest. It is set only if a later time is asked about.
	horizon time.Time
}

// Runs lists each run of a scope once, the newest first. One that a renamed policy has taken over is under the name that it ran under.
func (t Trail) Runs(scope Scope) []PastRun {
	var all []PastRun
	for _, run := range t.Archive.Runs {
		all = append(all, PastRun{Policy: run.Policy, Instance: run.Instance, PastRun: run.PastRun, OnlyEnd: run.OnlyEnd})
	}
	type key struct {
		instance, id string
		end          int64
	}
	runs, seen := []PastRun{}, map[key]bool{}
	all = append(all, History(t.Records)...)
	for _, onlyEnd := range []bool{false, true} {
		for _, run := range all {
			k := key{run.Instance, run.ID, run.FinishedAt.Unix()}
			if run.OnlyEnd == onlyEnd && !seen[k] && scope.Has(run.Policy, run.Instance) {
				// The oldest events have no id of a run.
				runs, seen[k], seen[key{run.Instance, "", k.end}] = append(runs, run), true, true
			}
		}
	}
	slices.SortStableFunc(runs, func(a, b PastRun) int {
		return cmp.Or(b.FinishedAt.Compare(a.FinishedAt.Time), cmp.Compare(a.Instance, b.Instance), b.StartedAt.Compare(a.StartedAt.Time))
	})
	return runs
}

// A Scope is what a history is asked about.
type Scope struct {
	Policies []string
	// Covers is nil where all instances are meant.
	Covers func(instance string) bool
	// OneInstance is true where an instance was named. Namespace is true where only one namespace's records were read.
	OneInstance, Namespace bool
}

// Has tells whether an instance of a policy is meant.
func (s Scope) Has(policy, instance string) bool {
	return slices.Contains(s.Policies, policy) && (s.Covers == nil || s.Covers(instance))
}

// Change words what a run did.
func Change(kind v1alpha1.RunKind, from, to v1alpha1.Values) string {
	if to == (v1alpha1.Values{}) {
		return strings.ToLower(string(kind))
	}
	if to.Task != "" {
		return plan.Describe(to)
	}
	return plan.Describe(from) + " → " + plan.Describe(to)
}

// An Entry of the timeline is a run, or else what a person did.
type Entry struct {
	Policy string           `json:"policy"`
	Run    *PastRun         `json:"run,omitempty"`
	Action *v1alpha1.Action `json:"action,omitempty"`
}

// At is when the run ended, or when the person acted. It is zero if that is not known.
func (e Entry) At() time.Time {
	if e.Run != nil {
		return e.Run.FinishedAt.Time
	}
	return e.Action.At.Time
}

// Timeline merges runs with the actions of each policy and with their own, the newest first.
func Timeline(runs []PastRun, actions map[string][]v1alpha1.Action) []Entry {
	entries, seen := []Entry{}, map[string]bool{}
	add := func(policy string, all []v1alpha1.Action) {
		for _, action := range all {
			// A run may lack the reason that the fleet has.
			bare := action
			bare.Reason = ""
			if key := policy + plan.Fingerprint(bare); !seen[key] {
				entries, seen[key] = append(entries, Entry{Policy: policy, Action: &action}), true
			}
		}
	}
	for _, run := range runs {
		entries = append(entries, Entry{Policy: run.Policy, Run: &run})
	}
	for _, policy := range slices.Sorted(maps.Keys(actions)) {
		add(policy, actions[policy])
	}
	for _, run := range runs {
		add(run.Policy, run.Actions)
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.At().Compare(a.At()) })
	return entries
}

// Who names the person behind an action, and says so if it came from Git.
func Who(a v1alpha1.Action) string {
	if a.By != "" && a.Source != "" {
		return a.By + " in " + a.Source
	}
	return cmp.Or(a.By, a.Source, "unknown")
}

// What words an action.
func What(a v1alpha1.Action) string {
	what := strings.TrimSpace(strings.ToLower(string(a.Action)) + " " + cmp.Or(a.Request, a.Target))
	if a.Wave != "" {
		what += " for wave " + a.Wave
	}
	return what
}
