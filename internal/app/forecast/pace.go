package forecast

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Durations are what a person says that things take. Each is nil to go by the past, or else by the usual time.
type Durations struct{ Backup, Upgrade, Hook, Rehearsal *time.Duration }

// The usual times. That of a backup or an upgrade is at most half of the policy's timeout.
const (
	usualBackup    = 5 * time.Minute
	usualUpgrade   = 2 * time.Minute
	usualHook      = time.Minute
	usualRehearsal = 20 * time.Minute
)

// check refuses a time with which every run would fail.
func (d Durations) check(pol *policy.Policy) error {
	switch {
	case d.Backup != nil && pol.Backup != nil && *d.Backup >= pol.Backup.Timeout:
		return fmt.Errorf("--backup-takes: every backup would outlast spec.backup.timeout of policy %s", pol.Name)
	case d.Upgrade != nil && *d.Upgrade >= pol.Verify.Timeout:
		return fmt.Errorf("--upgrade-takes: every change would outlast spec.verify.timeout of policy %s; to see what a failure does, use --fail",
			pol.Name)
	case d.Hook != nil && slices.ContainsFunc(pol.Hooks, func(h policy.Hook) bool { return *d.Hook >= h.Timeout }):
		return fmt.Errorf("--hook-takes: a hook of policy %s would outlast its timeout", pol.Name)
	}
	return nil
}

// A part is something whose duration the records show.
type part struct {
	// instance is empty for the whole fleet.
	instance string
	name     partName
	// of is what the run moves, as sortOf gives it.
	of string
}

// sortOf tells apart the runs that take times of their own.
func sortOf(to v1alpha1.Values) string {
	switch {
	case plan.IsUpkeep(to):
		return string(plan.GoalOf(to))
	case to.Version == "":
		return ofRevision
	}
	return ofVersion
}

const ofVersion, ofRevision = "version", "revision"

type partName uint8

const (
	// beforeWrite is the smoke test, the Before hooks and the backup. afterWrite is the rest of a run.
	beforeWrite partName = iota
	afterWrite
	rehearsing
)

// A pace says how long the runs of one policy take.
type pace struct {
	policy *policy.Policy
	given  Durations
	// gap is the time between two ticks.
	gap time.Duration
	// These are the given times, or else the usual ones.
	backup, upgrade, hook, rehearsal time.Duration
	// past has the median of each part, and samples how many of the fleet's went into that.
	past    map[part]time.Duration
	samples map[partName]int
}

func newPace(store *runner.Store, pol *policy.Policy, start *plan.Plan, given Durations, gap time.Duration) (*pace, error) {
	p := &pace{policy: pol, given: given, gap: gap, past: map[part]time.Duration{}, samples: map[partName]int{},
		upgrade:   *cmp.Or(given.Upgrade, new(min(usualUpgrade, pol.Verify.Timeout/2).Truncate(time.Second))),
		hook:      *cmp.Or(given.Hook, new(usualHook)),
		rehearsal: *cmp.Or(given.Rehearsal, new(usualRehearsal))}
	if pol.Backup != nil {
		p.backup = *cmp.Or(given.Backup, new(min(usualBackup, pol.Backup.Timeout/2).Truncate(time.Second)))
	}
	seen := map[part][]time.Duration{}
	for _, item := range start.Items {
		object, err := storedRecord(store, pol, item)
		if err != nil {
			return nil, err
		}
		// A record that cannot be read holds its instance, which the forecast shows.
		if record, err := cluster.As[v1alpha1.MaintenanceRecord](cmp.Or(object, &cluster.Object{})); err == nil {
			p.measure(record.Status, func(name partName, to v1alpha1.Values, took time.Duration) {
				for _, instance := range []string{item.Key(), ""} {
					key := part{instance, name, sortOf(to)}
					seen[key] = append(seen[key], max(took, 0))
				}
				if !plan.IsUpkeep(to) {
					p.samples[name]++
				}
			})
		}
	}
	for key, all := range seen {
		slices.Sort(all)
		p.past[key] = all[len(all)/2]
	}
	return p, nil
}

// measure goes through the planned runs and rehearsals that did all that the policy asks for, and went well.
func (p *pace) measure(s v1alpha1.RecordStatus, note func(partName, v1alpha1.Values, time.Duration)) {
	for _, run := range s.History {
		whole := !run.RecordLost && !run.Skips(v1alpha1.GateHooks) && (run.Backup != nil) == p.backsUp(run.To)
		if !plan.Is(run.Kind, plan.Planned) || run.Outcome != v1alpha1.OutcomeSucceeded || run.WrittenAt == nil || !whole {
			continue
		}
		if p.given.Backup == nil && p.given.Hook == nil {
			note(beforeWrite, run.To, run.WrittenAt.Sub(run.StartedAt.Time))
		}
		if p.given.Upgrade == nil && p.given.Hook == nil {
			note(afterWrite, run.To, run.FinishedAt.Sub(run.WrittenAt.Time))
		}
	}
	for _, past := range s.Rehearsed {
		if p.given.Rehearsal == nil && past.Outcome == v1alpha1.RehearsalPassed && past.To != (v1alpha1.Values{}) && !past.StartedAt.IsZero() {
			note(rehearsing, past.To, past.At.Sub(past.StartedAt.Time))
		}
	}
}

func (p *pace) backsUp(to v1alpha1.Values) bool {
	task := p.policy.TaskNamed(to.Task)
	return p.policy.Backup != nil && (task == nil || task.Backup)
}

// ofPast prefers the instance's own runs to those of the fleet.
func (p *pace) ofPast(item *plan.Item, name partName, run *v1alpha1.Run) (time.Duration, bool) {
	if took, known := p.past[part{item.Key(), name, sortOf(run.To)}]; known {
		return took, true
	}
	took, known := p.past[part{"", name, sortOf(run.To)}]
	return took, known
}

// hooks is how long those of one place take.
func (p *pace) hooks(run *v1alpha1.Run, place policy.When) (total time.Duration) {
	for _, hook := range p.policy.Hooks {
		if hook.When == place && !run.Skips(v1alpha1.GateHooks) {
			total += p.hook
		}
	}
	return total
}

func (p *pace) smokeTest() time.Duration {
	if p.policy.Verify.SmokeTest == nil {
		return 0
	}
	return p.hook
}

// before is the time from the start of a run to its write.
func (p *pace) before(item *plan.Item, run *v1alpha1.Run) time.Duration {
	skipsBackup := run.Skips(v1alpha1.GateBackup) && p.policy.Backup != nil || run.Unchanged()
	if took, known := p.ofPast(item, beforeWrite, run); known && !skipsBackup {
		return took
	}
	total := p.smokeTest() + p.hooks(run, policy.Before)
	if !skipsBackup && p.backsUp(run.To) {
		total += p.backup
	}
	// Only a tick sees a group, so the first hook and the write each wait for one.
	if item.Status.Groups != nil && !run.Skips(v1alpha1.GateSpread) {
		total += p.gap
		if p.policy.HasHooks(policy.Before) {
			total += p.gap
		}
	}
	return total
}

// after is the time from the write of a run to its end.
func (p *pace) after(item *plan.Item, run *v1alpha1.Run) time.Duration {
	if took, known := p.ofPast(item, afterWrite, run); known && !run.Skips(v1alpha1.GateHooks) {
		return took
	}
	pol, verify := p.policy, p.policy.Verify
	hooked := !run.Skips(v1alpha1.GateHooks)
	verification := max(verify.StableFor, p.smokeTest())
	if run.Unchanged() {
		return verify.Settle() + verification // Nothing restarts.
	}
	total := max(p.upgrade, verify.Settle()) + verification + p.hooks(run, policy.After)
	if hooked && pol.HasHooks(policy.After) {
		total += verification
	}
	if hooked && pol.HasHooks(policy.Before) && pol.HasHooks(policy.Finally) {
		total += p.hooks(run, policy.Finally)
		if len(verify.MetricChecks) > 0 {
			total += verify.Settle() + verification // The metrics settle only once the traffic is back.
		}
	}
	return total
}

func (p *pace) ofRehearsal(item *plan.Item) time.Duration {
	if took, known := p.ofPast(item, rehearsing, &item.Status.Rehearsal.Run); known {
		return took
	}
	return p.rehearsal
}

// assumptions say where the times come from.
func (p *pace) assumptions() (all []string) {
	pol := p.policy
	say := func(applies bool, name partName, what, sample string, usual string) {
		switch median := max(p.past[part{name: name, of: ofVersion}], p.past[part{name: name, of: ofRevision}]); {
		case p.samples[name] > 0 && applies:
			all = append(all, fmt.Sprintf("%s takes as long as the instance's record shows, or else %s, the median of %s.",
				what, schedule.FormatDuration(median.Round(time.Second)), text.Count(p.samples[name], sample)))
		case applies:
			all = append(all, usual)
		}
	}
	takes := func(what string, d time.Duration) string { return what + " takes " + schedule.FormatDuration(d) + "." }
	say(pol.Backup != nil, beforeWrite, "The part of a run before the change, with its backup,", "past upgrade", takes("Each backup", p.backup))
	say(true, afterWrite, "The part of a run after the change", "past upgrade", takes("Each change", p.upgrade))
	if (len(pol.Hooks) > 0 || pol.Verify.SmokeTest != nil) && min(p.samples[beforeWrite], p.samples[afterWrite]) == 0 {
		all = append(all, takes("Each hook and smoke test", p.hook))
	}
	if len(pol.Settings)+len(pol.Tasks) > 0 {
		all = append(all, "A change of settings and a task take as long as their past runs, or else "+schedule.FormatDuration(p.upgrade)+".")
	}
	say(pol.Rehearsal != nil, rehearsing, "A rehearsal", "past rehearsal", takes("Each rehearsal", p.rehearsal))
	return all
}
