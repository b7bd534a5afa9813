// Package view sums up fleets, records and plans for people: what status, history, versions, explain and report show.
package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Status is one policy's fleet as it is stored.
type Status struct {
	Policy  string          `json:"policy"`
	Reason  v1alpha1.Reason `json:"reason,omitempty"`
	Message string          `json:"message,omitempty"`
	// LastTick is when the tick last succeeded, where its CronOperation can be read.
	LastTick *time.Time `json:"lastTick,omitempty"`
	// Warning is set if that is so long ago that the rest may be out of date.
	Warning string `json:"warning,omitempty"`
	// Calendars select the policy, as its last tick has found. UnreadCalendars warns of those that its ticks do not read.
	Calendars       []string `json:"calendars,omitempty"`
	UnreadCalendars string   `json:"unreadCalendars,omitempty"`
	// Halts are those of the whole policy and of targets that matter, also those that no tick has seen yet.
	Halts []halt.Halt `json:"halts,omitempty"`
	// AlsoHalted are the failed targets that no instance has or waits for.
	AlsoHalted []string `json:"alsoHalted,omitempty"`
	Progress
	Budget  int32                     `json:"budget"`
	Waves   []Wave                    `json:"waves,omitempty"`
	Reasons map[v1alpha1.Reason]int32 `json:"reasons,omitempty"`
	// Canaries are those in their soak, under a policy without waves.
	Canaries []Canary `json:"canaries,omitempty"`
	// Upkeep has the settings and the tasks that some record lists.
	Upkeep []Upkeep `json:"upkeep,omitempty"`
	// Requests are those with instances still to go, or with one that was reverted.
	Requests []v1alpha1.Request `json:"requests,omitempty"`
	// Attention lists the instances that have failed, are unhealthy in a soak, or have a notice or an end of life.
	Attention []Attention `json:"attention,omitempty"`
	// NeedsPerson lists what does not move on by itself: the fleet's reason, and each instance with its reason.
	NeedsPerson []string `json:"needsPerson,omitempty"`
	// FailedRestores counts the instances whose last restore has failed lately, and that are not in the phase Failed for it.
	FailedRestores int `json:"failedRestores,omitempty"`
	// AdvisoriesError is set while the exposure of an instance is unknown.
	AdvisoriesError string `json:"advisoriesError,omitempty"`
	// Instances are listed only for one namespace.
	Instances []Explanation `json:"instances,omitempty"`
	// FromRecords is true if the policy and the fleet may not be read, so that the budget and the halts are missing.
	FromRecords bool `json:"fromRecords,omitempty"`
}

// Progress counts instances by phase.
type Progress struct {
	Counts v1alpha1.Counts `json:"counts"`
	// Targets are those that the instances have yet to reach.
	Targets []string `json:"targets,omitempty"`
	// NextWindow is the first that any of them waits for.
	NextWindow *metav1.Time `json:"nextWindow,omitempty"`
}

// A Wave is a part of a fleet.
type Wave struct {
	Name string `json:"name"`
	Progress
	// State says what the wave, or the next one, waits for.
	State string `json:"state,omitempty"`
	// Unapproved are the targets that State shows as waiting for an approval.
	Unapproved []string `json:"unapproved,omitempty"`
}

// A Canary keeps a target from the other instances until its soak ends.
type Canary struct {
	Target     string    `json:"target"`
	SoaksUntil time.Time `json:"soaksUntil"`
}

// Attention is something about one instance that a person should know.
type Attention struct {
	Instance string `json:"instance"`
	Reason   string `json:"reason"`
	Message  string `json:"message"`
}

// InstanceOf is "namespace/name" of a record's instance, or its name alone if it is cluster-scoped.
func InstanceOf(record *v1alpha1.MaintenanceRecord) string {
	if record.Spec.Instance.ClusterScoped {
		return record.Spec.Instance.Name
	}
	return names.Key(record.Namespace, record.Spec.Instance.Name)
}

// StatusOf sums up a policy's records. It does not need the policy to be valid.
func StatusOf(pol *v1alpha1.MaintenancePolicy, stored *v1alpha1.MaintenanceFleet, records []*v1alpha1.MaintenanceRecord, now time.Time) Status {
	fleet := stored.Status
	out := Status{Policy: pol.Name, Reason: fleet.Reason, Message: fleet.Message, Budget: fleet.Budget, Reasons: map[v1alpha1.Reason]int32{}}
	out.Calendars = fleet.Calendars.Names
	out.AdvisoriesError = cmp.Or(fleet.AdvisoriesError, fleet.ExposureUnknown)
	zone, err := schedule.LoadZone(pol.Spec.Schedule.TimeZone)
	if err != nil {
		zone = time.UTC
	}
	for _, wave := range pol.Spec.Rollout.Waves {
		out.Waves = append(out.Waves, Wave{Name: wave.Name})
	}
	var marks []Attention
	for _, record := range records {
		s := record.Status
		if s.Phase == v1alpha1.PhaseUnmanaged {
			continue
		}
		if out.add(s); s.Reason != "" {
			out.Reasons[s.Reason]++
		}
		if s.Wave != "" {
			at := slices.IndexFunc(out.Waves, func(w Wave) bool { return w.Name == s.Wave })
			if at < 0 {
				at, out.Waves = len(out.Waves), append(out.Waves, Wave{Name: s.Wave})
			}
			out.Waves[at].add(s)
		}
		if s.Phase == v1alpha1.PhaseFailed || s.Reason == v1alpha1.ReasonUnhealthyInSoak || s.Reason == v1alpha1.ReasonRehearsalFailed ||
			s.Reason == v1alpha1.ReasonMetricsFailing || s.Phase == v1alpha1.PhaseUpToDate && s.Reason == v1alpha1.ReasonUnhealthy && !fleet.Outage.Lasts() ||
			(s.Reason == v1alpha1.ReasonUnknownInSoak || s.Reason == v1alpha1.ReasonMetricsUnknown) && fleet.MetricsError == "" && !fleet.Outage.Lasts() {
			out.Attention = append(out.Attention, Attention{InstanceOf(record), string(s.Reason), s.Message})
		}
		if standing := plan.StandingOf(&s); standing.State == plan.Broken {
			out.needs(record, standing.Reason)
		}
		for _, held := range out.addUpkeep(record) {
			if s.Phase != v1alpha1.PhaseFailed {
				out.Attention = append(out.Attention, held)
			}
			if plan.StandingOf(&s).State != plan.Broken && s.Run == nil {
				out.needs(record, v1alpha1.Reason(held.Reason))
			}
		}
		if restore := failedRestore(s, now); restore != nil {
			out.needs(record, v1alpha1.ReasonRestoreFailed)
			out.FailedRestores++
			out.Attention = append(out.Attention, Attention{InstanceOf(record), string(v1alpha1.ReasonRestoreFailed), restore.Message})
		}
		if drill := plan.FailedDrill(&record.Status); drill != "" {
			marks = append(marks, Attention{InstanceOf(record), string(v1alpha1.ReasonRehearsalFailed), drill})
		}
		if s.Preflight != nil {
			marks = append(marks, Attention{InstanceOf(record), string(v1alpha1.ReasonPreflightFailed), s.Preflight.Message})
		}
		for _, notice := range s.Notices {
			marks = append(marks, Attention{InstanceOf(record), string(v1alpha1.NewsNotice), notice.Message})
		}
		if s.EndOfLife != nil {
			marks = append(marks, Attention{InstanceOf(record), string(v1alpha1.NewsEndOfLife), plan.DescribeEndOfLife(*s.EndOfLife, zone)})
		}
	}
	out.Attention = append(out.Attention, marks...)
	halts := halt.New(pol.Name, pol.Spec, stored.Spec, &fleet, now)
	out.addHalts(halts.All(), fleet, pol.Spec.Tasks)
	for i := range out.Waves {
		out.Waves[i].describe(pol.Spec.Rollout.Waves, fleet, halts, out.Targets)
	}
	if len(pol.Spec.Rollout.Waves) == 0 {
		out.addCanaries(fleet, halts)
	}
	// A tenant sees no fleet, and a halt or an approval is not the tenant's to lift or give.
	if out.stops() {
		out.NeedsPerson = slices.Insert(out.NeedsPerson, 0, string(out.Reason))
	}
	out.Requests = slices.DeleteFunc(slices.Clone(fleet.Requests), func(r v1alpha1.Request) bool {
		return r.Progress.Pending+r.Progress.InFlight+r.Progress.Halted+r.Progress.Reverted == 0
	})
	return out
}

// stops is false of ShortOfTime, which passes by itself. If it lasts, an alert says so.
func (s *Status) stops() bool { return s.Reason != "" && s.Reason != v1alpha1.ReasonShortOfTime }

func (s *Status) addCanaries(fleet v1alpha1.FleetStatus, halts halt.Halts) {
	for _, t := range fleet.Targets {
		for _, canary := range t.Canaries {
			if canary.SoakingSince != nil && !canary.Soaked && slices.Contains(s.Targets, t.Target) && halts.Of(t.Target) == nil {
				s.Canaries = append(s.Canaries, Canary{t.Target, canary.SoakingSince.Add(policy.ShortenedSoak(policy.CanarySoak, &t)).UTC()})
			}
		}
	}
}

func (s *Status) needs(record *v1alpha1.MaintenanceRecord, reason v1alpha1.Reason) {
	s.NeedsPerson = append(s.NeedsPerson, InstanceOf(record)+" ("+string(reason)+")")
}

// showRestoreFor is how long a failed restore needs attention, unless another follows it.
const showRestoreFor = 7 * 24 * time.Hour

// failedRestore is the last restore, if it has failed and the record's failure does not say so.
func failedRestore(s v1alpha1.RecordStatus, now time.Time) *v1alpha1.PastRun {
	at := slices.IndexFunc(s.History, func(run v1alpha1.PastRun) bool {
		return run.Kind == v1alpha1.RunRestore && run.Outcome != v1alpha1.OutcomeCancelled
	})
	if at < 0 || s.History[at].Outcome == v1alpha1.OutcomeSucceeded || now.Sub(s.History[at].FinishedAt.Time) > showRestoreFor ||
		s.Failure != nil && s.Failure.At.Equal(&s.History[at].FinishedAt) {
		return nil
	}
	return &s.History[at]
}

// addHalts gives only the name of a failed target that no instance has or waits for, because those pile up.
func (s *Status) addHalts(all []halt.Halt, fleet v1alpha1.FleetStatus, tasks []v1alpha1.RecurringTask) {
	ofTask := func(h halt.Halt) bool {
		return slices.ContainsFunc(tasks, func(t v1alpha1.RecurringTask) bool { return v1alpha1.TaskTarget+t.Name == h.Target })
	}
	for _, halt := range all {
		runs := slices.ContainsFunc(fleet.Targets, func(t v1alpha1.TargetStatus) bool { return t.Target == halt.Target && t.Running > 0 })
		if halt.Failed && !runs && !ofTask(halt) && !slices.Contains(s.Targets, halt.Target) {
			s.AlsoHalted = append(s.AlsoHalted, halt.Target)
		} else {
			s.Halts = append(s.Halts, halt)
		}
	}
	if len(s.Halts) > 0 && s.Halts[0].Target == "" {
		s.NextWindow = nil
	}
	// The stored message may offer to lift a halt that someone has just lifted.
	if s.Reason == v1alpha1.ReasonRolloutHalted || s.Reason == v1alpha1.ReasonStateLost {
		s.Reason, s.Message = "", ""
	}
	for _, halt := range s.Halts {
		if !s.stops() && (halt.Target == "" || halt.Failed || ofTask(halt) || slices.ContainsFunc(s.Targets, halt.Stops)) {
			s.Reason, s.Message = halt.Reason, halt.Message()
		}
	}
}

// Ticked notes when the tick last succeeded, and warns if that is long ago. Last is zero if it never has.
func (s *Status) Ticked(created, last, now time.Time) {
	since := "it was created at " + text.Time(created)
	if !last.IsZero() {
		s.LastTick, since = &last, text.Time(last)
	}
	if now.Sub(cmp.Or(last, created)) > 2*plan.MaxGap {
		s.outOfDate("no tick has succeeded since " + since)
	}
}

// LacksTick warns of a fleet that has outlived its CronOperation.
func (s *Status) LacksTick() { s.outOfDate("no CronOperation runs this policy") }

func (s *Status) outOfDate(why string) {
	s.NeedsPerson = slices.Insert(s.NeedsPerson, 0, "NoRecentTick")
	s.Warning = advice.Message(why+", so this may be out of date, and runs in flight may stand still", advice.Doctor(s.Policy, "find out why"))
}

func (p *Progress) add(s v1alpha1.RecordStatus) {
	report.Count(&p.Counts, s)
	for _, name := range []string{s.Revision.Target, s.Version.Target} {
		if at, known := slices.BinarySearch(p.Targets, name); name != "" && !known {
			p.Targets = slices.Insert(p.Targets, at, name)
		}
	}
	if s.NextWindow != nil && (p.NextWindow == nil || s.NextWindow.Before(p.NextWindow)) {
		p.NextWindow = s.NextWindow
	}
}

// describe also drops the next window of a wave that may start nothing in it.
func (wave *Wave) describe(specs []v1alpha1.Wave, fleet v1alpha1.FleetStatus, halts halt.Halts, wanted []string) {
	var states []string
	rolling := false
	for _, t := range fleet.Targets {
		at := slices.IndexFunc(t.Waves, func(w v1alpha1.WaveStatus) bool { return w.Name == wave.Name })
		behind, halted := slices.Contains(wave.Targets, t.Target), halts.Of(t.Target) != nil
		switch {
		case behind && halted:
			states = append(states, t.Target+" is halted")
		case behind && (at < 0 || !reached(t.Waves[:at])):
			states = append(states, t.Target+" waits for an earlier wave")
		case behind && t.Waves[at].Unapproved:
			states = append(states, t.Target+" needs approval")
			wave.Unapproved = append(wave.Unapproved, t.Target)
		case behind:
			states, rolling = append(states, t.Target+" is rolling out"), true
		case at >= 0 && slices.Contains(wanted, t.Target) && !halted && t.Waves[at].SoakingSince != nil && !t.Waves[at].Soaked:
			for _, spec := range specs {
				if soak, err := schedule.ParseDuration(string(spec.Soak)); spec.Name == wave.Name && err == nil {
					states = append(states, t.Target+" soaks until "+text.Time(t.Waves[at].SoakingSince.Add(policy.ShortenedSoak(soak, &t))))
				}
			}
		}
	}
	if wave.State = strings.Join(states, "; "); len(states) > 0 && !rolling {
		wave.NextWindow = nil
	}
}

func reached(earlier []v1alpha1.WaveStatus) bool {
	return !slices.ContainsFunc(earlier, func(w v1alpha1.WaveStatus) bool { return !w.Soaked })
}
