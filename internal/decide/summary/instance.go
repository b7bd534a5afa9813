package summary

import (
	"cmp"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// The reasons that are the Summary's own.
const (
	// reasonInFlight is that of a run which has begun.
	reasonInFlight = "InFlight"
	// reasonNextTurn is that of a task which is not due yet.
	reasonNextTurn = "NextTurn"

	unknownRecord   = "NoRecord"
	unknownBefore   = "RecordTooYoung"
	unknownDropped  = "RunsDropped"
	unknownExposure = "ExposureUnknown"
)

const (
	// lookAhead is how near a task's turn or a freeze must be to be told.
	lookAhead = 7 * 24 * time.Hour
	// maxWord bounds a version or a reason, which a tenant or a foreign step may have written.
	maxWord = 128
)

// An instance is the little that any Summary needs of a record.
type instance struct {
	// maintained is false of one that the policy has let go. Only its runs still count.
	maintained bool
	runs       []endedRun
	// recordedSince is when the record began, and wholeSince the time from which its history has dropped no run.
	recordedSince, wholeSince time.Time

	standing, exposed, next []fact
	exposureKnown           bool
}

type endedRun struct {
	fact
	outcome v1alpha1.Outcome
}

func (f *Facts) read(record *v1alpha1.MaintenanceRecord) *instance {
	s := &record.Status
	in := &instance{maintained: s.Phase != v1alpha1.PhaseUnmanaged, recordedSince: plan.RecordedSince(record)}
	for _, run := range plan.PastRuns(s) {
		topic := topicOf(run.Kind, run.To)
		if run.Outcome != v1alpha1.OutcomeSucceeded {
			topic.Reason = string(run.Outcome)
		}
		if run.Outcome == v1alpha1.OutcomeFailed && run.Inconclusive {
			topic.Reason = string(v1alpha1.ReasonInconclusive)
		}
		in.runs = append(in.runs, endedRun{fact{topic, run.FinishedAt.Time}, run.Outcome})
	}
	for place, run := range s.History {
		if !plan.FollowsOn(s.History, place) {
			in.wholeSince = cmp.Or(run.StartedAt, run.FinishedAt).Time
			break
		}
	}
	if in.maintained {
		in.standing = standing(s)
		in.next = next(s, in.standing, f.now)
		in.exposed, in.exposureKnown = f.exposure(s.JudgedBy)
	}
	return in
}

// topicOf names settings without their values.
func topicOf(kind v1alpha1.RunKind, to v1alpha1.Values) Topic {
	var settings []string
	for _, setting := range to.Settings.List() {
		settings = append(settings, setting.Name)
	}
	release := plan.Describe(v1alpha1.Values{Version: to.Version, Revision: to.Revision})
	return Topic{Kind: kind, Target: word(cmp.Or(release, to.Task, text.Join(settings)))}
}

func word[T ~string](s T) string { return text.Clip(string(s), maxWord) }

// standing lists what needs a person. A record shows only one reason, so settings, tasks and backups are asked too.
func standing(s *v1alpha1.RecordStatus) (all []fact) {
	add := func(kind v1alpha1.RunKind, name string, reason v1alpha1.Reason, since time.Time) {
		all = append(all, fact{Topic{Kind: kind, Target: word(name), Reason: word(reason)}, since})
	}
	for _, setting := range s.Pending {
		if setting.Reason != "" {
			add(v1alpha1.RunReconfigure, setting.Name, setting.Reason, time.Time{})
		}
	}
	for _, task := range s.Tasks {
		if task.Failure != nil {
			add(v1alpha1.RunTask, task.Name, task.Failure.Reason, task.Failure.At.Time)
		} else if task.Unreadable != "" {
			add(v1alpha1.RunTask, task.Name, v1alpha1.ReasonExpressionFailed, time.Time{})
		}
	}
	if setback := s.BackupSetback; setback != nil {
		add(v1alpha1.RunBackup, "", setback.Reason, setback.At.Time)
	}
	for _, blocked := range s.Blocked {
		if blocked.Target == s.Version.Target || blocked.Target == s.Revision.Target {
			add(v1alpha1.RunUpgrade, blocked.Target, blocked.Reason, blocked.At.Time)
		}
	}
	switch shown := plan.StandingOf(s); {
	case s.Failure != nil:
		add("", "", s.Failure.Reason, s.Failure.At.Time)
	case shown.State == plan.Broken && shown.Reason != v1alpha1.ReasonExposed && !hasReason(all, shown.Reason):
		add("", "", shown.Reason, time.Time{})
	}
	return all
}

func hasReason(facts []fact, reason v1alpha1.Reason) bool {
	return slices.ContainsFunc(facts, func(f fact) bool { return f.Reason == string(reason) })
}

func (f *Facts) exposure(by *v1alpha1.JudgedBy) (_ []fact, known bool) {
	if f.exposures == nil {
		return nil, false
	}
	found, known := f.exposures.OfRecord(by)
	flaw, deadline := target.Worst(found)
	if flaw == nil {
		return nil, known
	}
	version := by.Version
	if len(f.exposures.OfVersion(version)) == 0 {
		version = by.UnverifiedFrom
	}
	topic := Topic{Target: word(version), Advisory: word(flaw.Name()), Severity: flaw.Severity, Advisories: len(found)}
	return []fact{{topic, deadline}}, known
}
