package gather

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Metrics judges the instances by the policy's queries.
type Metrics struct {
	scope
	measured map[*plan.Item]*measured
}

// A measured instance is kept until the whole fleet has been read, because only then is it known whether a query is needed.
type measured struct {
	health.Measured
	// trial is nil unless the metrics are to judge a change.
	trial *health.Trial
	// target is the CEL variable.
	target map[string]string
	// heldFor is the record's message, if it waits for a baseline.
	heldFor string
	// hadTarget is true if the record has a target.
	hadTarget bool
}

// inLine are the reasons of an instance that every gate has let through, but for that of the metrics and the budget.
var inLine = []v1alpha1.Reason{v1alpha1.ReasonQueued, v1alpha1.ReasonBudgetFull,
	v1alpha1.ReasonMetricsUnknown, v1alpha1.ReasonMetricsFailing, v1alpha1.ReasonObserving}

func (ms *Metrics) keep(item *plan.Item, s subject, record *v1alpha1.MaintenanceRecord) {
	if len(ms.Policy.Metrics.Queries) == 0 {
		item.Status.Metrics, item.Status.Accepted = nil, false
		return
	}
	m := &measured{Measured: health.Measured{Labels: health.Labels{Vars: s.vars}},
		trial: ms.trial(item, s.last), target: s.expectation(item).Target()}
	if m.trial != nil {
		m.trial.Target, m.trial.Now = m.target, ms.Plan.Now
	}
	reason := item.Record.Reason
	if (reason == v1alpha1.ReasonMetricsUnknown || reason == v1alpha1.ReasonMetricsFailing) && item.Status.Run == nil {
		m.heldFor = record.Status.Message
	}
	m.hadTarget = record != nil && (record.Status.Version.Target+record.Status.Revision.Target != "" || plan.AwaitsUpkeep(&record.Status))
	m.hadTarget = m.hadTarget || len(item.Record.Requests) > 0 && len(ms.Policy.Tasks) > 0
	ms.measured[item] = m
}

// trial finds the change that is being verified, has failed, or is watched.
func (ms *Metrics) trial(item *plan.Item, last *v1alpha1.Change) *health.Trial {
	run := item.Status.Run
	switch {
	case len(ms.Policy.Verify.MetricChecks) == 0, run != nil && ms.Policy.Drained(run):
		return nil
	case run != nil && run.Phase == v1alpha1.PhaseRollingBack && item.Has(plan.Expected(run)):
		return &health.Trial{Before: run.Before, From: ms.countsFrom(item, run.Evidence, run.RolledBackAt)}
	case run != nil && run.Phase != v1alpha1.PhaseBackingUp && item.Has(run.To) && (run.To.Task == "" || run.WrittenAt != nil):
		return &health.Trial{Before: run.Before, From: ms.countsFrom(item, run.Evidence, run.WrittenAt), Upgrade: plan.Is(run.Kind, plan.Planned)}
	case item.Changing():
		return nil
	}
	if failure := item.Status.Failure; (failure == nil || !failure.Recoverable) && !item.Watched(ms.Plan.Now) &&
		(!item.Status.Accepted || item.Upgraded() == nil) {
		return nil
	}
	if last == nil {
		return &health.Trial{}
	}
	if item.HookFailed() && ms.Policy.HasHooks(policy.Finally) && last.Evidence.ServingSince == nil {
		return nil // It may still be drained.
	}
	return &health.Trial{Before: last.Before, From: ms.countsFrom(item, last.Evidence, last.WrittenAt), Upgrade: item.Upgraded() != nil}
}

// countsFrom is the arrival of a change, because the metrics from before that are the old version's. Until then it is the write.
func (ms *Metrics) countsFrom(item *plan.Item, noted v1alpha1.Evidence, written *metav1.Time) time.Time {
	if noted.ArrivedAt == nil && item.Facts.Arrived && (item.Changing() || item.Status.Failure != nil && item.Status.Failure.AwaitsArrival) {
		return ms.Plan.Now
	}
	return health.CountsFrom(noted, cmp.Or(written, ms.Plan.Time()).Time)
}

// needsBaseline is true of an instance whose change is about to be written, unless a Before hook may have drained it.
func (ms *Metrics) needsBaseline(item *plan.Item) bool {
	if run := item.Status.Run; run != nil {
		return plan.Is(run.Kind, plan.Planned) && run.WrittenAt == nil && run.Ending == nil && run.Before == nil && !run.NeedsFinally
	}
	return ms.Plan.Granted(item)
}

// Queries are those that some instance needs now. Only a tick sends any.
func (ms *Metrics) Queries() []*policy.Query {
	if !ms.Plan.Can.Query {
		return nil
	}
	var verifies, asks bool
	for item, m := range ms.measured {
		near := slices.Contains(inLine, item.Record.Reason) || ms.needsBaseline(item)
		verifies = verifies || m.trial != nil || near
		asks = asks || near || m.hadTarget && item.Record.Phase != v1alpha1.PhaseSuspended &&
			(item.Status.Run == nil || item.Status.Run.WrittenAt == nil)
	}
	var checks []policy.MetricTest
	if verifies {
		checks = ms.Policy.Verify.MetricChecks
	}
	if asks {
		checks = slices.Concat(checks, metricQuestions(ms.Policy))
	}
	return policy.QueriesOf(checks)
}

// Compare judges the instances by the answers to Queries, and against one another. It is called once all have been read.
func (ms *Metrics) Compare(answers health.Answers) {
	p := ms.Plan
	var group health.Controls
	if p.Can.Oversee() {
		group, p.Fleet.Status.MetricsError = health.ControlGroup(p, ms.Policy.Verify.WatchFor), ms.metricsError(answers)
	}
	if answers != nil {
		controls := group.All()
		labels := make([]*health.Labels, len(controls))
		for i, item := range controls {
			ms.measured[item].Control, labels[i] = true, &ms.measured[item].Labels
		}
		for _, answer := range answers {
			answer.SetControls(labels)
		}
	}
	var shared string
	queries := policy.QueriesOf(ms.Policy.Verify.MetricChecks)
	ofChecks, ofQuestions := answers.Of(queries), answers.Of(policy.QueriesOf(metricQuestions(ms.Policy)))
	p.Measured = ofChecks != nil
	for _, item := range p.Items {
		if m := ms.measured[item]; m != nil {
			m.Answers = ofQuestions
			// Once a Before hook has run, the traffic may be gone. These checks passed before it, and are not asked again.
			for i := range item.Facts.Answers {
				if run := item.Status.Run; run == nil || !run.NeedsFinally {
					ms.answerByMetrics(item, m, &item.Facts.Answers[i])
				}
			}
			m.Answers = ofChecks
			ms.readBaseline(item, m, queries)
			shared = cmp.Or(shared, ms.readMetrics(item, m))
		}
	}
	// The CLI sends no query, so it cannot tell that an outage of the metrics is over.
	if p.Can.Oversee() && (!p.Can.AssumeMetrics || len(queries) == 0) {
		p.Unread, _ = ms.turns.unread()
		health.FindOutage(p, ms.Policy, group, shared)
	}
	health.ExcuseOutage(p, ms.Policy)
}

func (ms *Metrics) metricsError(answers health.Answers) string {
	if ms.Plan.Can.AssumeMetrics && len(ms.Policy.Metrics.Queries) > 0 {
		return ms.Plan.Fleet.Status.MetricsError
	}
	for _, q := range ms.Policy.Metrics.Queries {
		if answer := answers[q]; answer != nil && answer.Fault != "" {
			if answer.ServerSays != "" {
				return text.Clip(answer.Describe()+"; the server says "+answer.ServerSays, text.MaxMessage)
			}
			return text.Clip(answer.Describe(), text.MaxMessage)
		}
	}
	return ""
}

func (ms *Metrics) readBaseline(item *plan.Item, m *measured, queries []*policy.Query) {
	if m.Answers == nil {
		item.Facts.NoBaseline, item.Facts.MetricsFail = m.heldFor, item.Record.Reason == v1alpha1.ReasonMetricsFailing
		return
	}
	item.Facts.NoBaseline = text.Clip(m.Lacking(queries), text.MaxMessage)
	if item.Facts.NoBaseline == "" &&
		(slices.Contains(inLine, item.Record.Reason) || m.hadTarget && !item.Changing() || ms.needsBaseline(item)) {
		item.Facts.NoBaseline = m.FalseAlready(ms.Policy.Verify.MetricChecks, m.target)
		item.Facts.MetricsFail = item.Facts.NoBaseline != ""
		if item.Facts.MetricsFail && ms.needsBaseline(item) {
			item.Facts.Objecting = append(item.Facts.Objecting, string(plan.FromMetric))
		}
	}
	if ms.needsBaseline(item) {
		item.Facts.Baseline = m.Baseline(queries)
	}
}

// readMetrics adds the signal of the metrics. The record keeps it for the Operations that send no query.
func (ms *Metrics) readMetrics(item *plan.Item, m *measured) (shared string) {
	s := &item.Status
	if m.trial == nil {
		s.Metrics, s.Accepted = nil, false
		return ""
	}
	reading := m.Judge(ms.Policy.Verify.MetricChecks, *m.trial, ms.Policy.Verify.Outage.Minimum)
	signal := reading.Signal
	if s.Run != nil {
		signal = health.AsBefore(signal, s.Run.Evidence)
	}
	signal.Message = text.Clip(signal.Message, text.MaxMessage)
	if last := s.Metrics; last != nil && !last.Unhealthy && s.Run == nil && s.Failure == nil && ms.retried(item, last.Since) {
		s.Accepted = true
	}
	switch {
	case signal.Verdict == plan.Healthy, signal.Settling:
		s.Metrics, s.Accepted = nil, false
	case !signal.Unasked:
		s.Metrics = ms.finding(s.Metrics, signal)
	case !ms.Plan.Can.Write:
		// It follows the soaks too, and must not judge them by an old finding.
	case s.Metrics != nil && s.Metrics.Unhealthy:
		signal.Verdict, signal.Message = plan.Unhealthy, s.Metrics.Message
	case s.Metrics != nil:
		signal.Message = s.Metrics.Message
	case s.Failure == nil && !item.Changing():
		return ""
	}
	if signal.Verdict != plan.Healthy {
		item.Facts.Health = append(item.Facts.Health, signal)
	}
	if s.Run != nil {
		item.Facts.Unjudged = text.Clip(reading.Unjudged, text.MaxMessage/2)
	}
	return reading.Shared
}

func (ms *Metrics) finding(last *v1alpha1.MetricFinding, signal plan.Signal) *v1alpha1.MetricFinding {
	found := &v1alpha1.MetricFinding{Unhealthy: signal.Verdict == plan.Unhealthy, Since: *ms.Plan.Time(), Message: signal.Message}
	if last != nil {
		found.Since, found.WasUnhealthy = last.Since, !found.Unhealthy && (last.Unhealthy || last.WasUnhealthy)
	}
	return found
}
