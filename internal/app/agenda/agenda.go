// Package agenda lists the runs that are to come as events, and writes those as an iCalendar file.
package agenda

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// An Event is one run. It says nothing of another instance.
type Event struct {
	UID                  string
	Summary, Description string
	Start, End           time.Time
	// Revised is when the instance's record was last written. The clock would make two exports of one state differ.
	Revised time.Time
}

// An instance numbers its own runs.
type instance struct {
	policy, key string
	record      *v1alpha1.MaintenanceRecord
	earlier     map[string]int
}

func newInstance(policy, key string, record *v1alpha1.MaintenanceRecord) *instance {
	return &instance{policy: policy, key: key, record: cmp.Or(record, &v1alpha1.MaintenanceRecord{}), earlier: map[string]int{}}
}

// FromForecast has an event for each run of a forecast. Records are those of its policy, and may be missing.
func FromForecast(f *forecast.Forecast, records []*v1alpha1.MaintenanceRecord) (events []Event) {
	instances := map[string]*instance{}
	for _, record := range records {
		instances[view.InstanceOf(record)] = newInstance(f.Policy, view.InstanceOf(record), record)
	}
	for _, run := range f.Runs {
		if run.Outcome == v1alpha1.OutcomeCancelled {
			continue
		}
		if instances[run.Instance] == nil {
			instances[run.Instance] = newInstance(f.Policy, run.Instance, nil)
		}
		caveat := "This is a forecast, so the time may change."
		if run.Outcome != v1alpha1.OutcomeSucceeded {
			caveat += " In it, the run ends as " + string(run.Outcome) + "."
		}
		events = append(events, instances[run.Instance].event(run, caveat))
	}
	return events
}

// unknownLength is that of an event from a record, which does not say how long a run takes.
const unknownLength = 30 * time.Minute

// FromRecord has the run in flight, and the next run of each kind for which the record has a date before until.
// Under mode: Observe no next run comes.
func FromRecord(record *v1alpha1.MaintenanceRecord, until time.Time) (events []Event) {
	i, s := newInstance(record.Spec.Policy, view.InstanceOf(record), record), &record.Status
	add := func(start *metav1.Time, kind v1alpha1.RunKind, from, to v1alpha1.Values) {
		if start != nil && start.Time.Before(until) {
			events = append(events, i.event(forecast.Run{Kind: kind, From: from, To: to, Start: start.Time, End: start.Add(unknownLength)},
				"This is the earliest start that the instance's record gives. The run may come later, and its length is not known."))
		}
	}
	if s.Phase == v1alpha1.PhaseUnmanaged {
		return nil
	}
	running := cmp.Or(s.Run, &v1alpha1.Run{})
	if s.Run != nil && running.CalledOff == nil && !plan.Is(running.Kind, plan.Routine) {
		add(&running.StartedAt, running.Kind, running.From, running.To)
	}
	if s.ObserveOnly {
		return events
	}
	if m := s.Revision; m.Target != "" {
		add(s.NotBefore, v1alpha1.RunUpgrade, v1alpha1.Values{Revision: m.Current}, v1alpha1.Values{Revision: m.Target})
	}
	if m := s.Version; m.Target != "" {
		add(s.NotBefore, v1alpha1.RunUpgrade, v1alpha1.Values{Version: m.Current}, v1alpha1.Values{Version: m.Target})
	}
	start, from, to := datedSettings(s)
	add(start, v1alpha1.RunReconfigure, from, to)
	for _, task := range s.Tasks {
		if task.Name != running.To.Task {
			add(plan.TaskStart(s, task), v1alpha1.RunTask, v1alpha1.Values{}, v1alpha1.Values{Task: task.Name})
		}
	}
	return events
}

func datedSettings(s *v1alpha1.RecordStatus) (start *metav1.Time, from, to v1alpha1.Values) {
	var applied, desired []v1alpha1.SettingValue
	for _, pending := range s.Pending {
		if pending.NotBefore != nil {
			start = pending.NotBefore
			applied = append(applied, v1alpha1.SettingValue{Name: pending.Name, Value: plan.ValueOf(pending.From)})
			desired = append(desired, v1alpha1.SettingValue{Name: pending.Name, Value: plan.ValueOf(pending.To)})
		}
	}
	from.Settings, to.Settings = v1alpha1.NewSettingValues(applied), v1alpha1.NewSettingValues(desired)
	return start, from, to
}

// event must be called in the order of the runs.
func (i *instance) event(run forecast.Run, caveat string) Event {
	what, done := i.identity(run)
	turn := strconv.Itoa(done + i.earlier[what])
	i.earlier[what]++
	change := view.Change(run.Kind, run.From, run.To)
	description := fmt.Sprintf("%s of %s under policy %s: %s\n%s", run.Kind, i.key, i.policy, change, caveat)
	if message := advice.Facts(i.record.Status.Message); message != "" {
		description += "\nIts record says: " + message
	}
	// The instance's UID keeps the namesakes of two clusters apart in one person's calendar.
	uid := names.Hash(i.policy, i.key, string(i.record.Spec.Instance.UID)) + "-" + names.Hash(what, turn) + "@" + v1alpha1.Group
	return Event{UID: uid, Summary: text.Clip(i.key+": "+change, text.MaxQuoted), Description: description,
		Start: run.Start, End: run.End, Revised: cluster.LastEdit(i.record)}
}

// identity tells a run from the instance's others by what it starts from, so that neither a new date nor a new target changes it.
// Done counts those like it that are over.
func (i *instance) identity(run forecast.Run) (what string, done int) {
	switch s := &i.record.Status; {
	case run.To.Task != "":
		if task := (&plan.Item{Status: v1alpha1.RecordStatus{Tasks: s.Tasks}}).Task(run.To.Task); task != nil {
			done = int(task.Turns)
		}
		return v1alpha1.TaskTarget + run.To.Task, done
	case run.Kind == v1alpha1.RunReconfigure:
		return "settings after " + text.Time(plan.TimeOf(s.ReconfiguredAt)), 0
	}
	return string(run.Kind) + " from " + cmp.Or(run.From.Version, run.From.Revision), 0
}
