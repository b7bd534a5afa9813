package observe

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A measured instance is kept until the whole fleet has been read, because only then is it known whether a query is needed.
type measured struct {
	health.Measured
	// trial is nil unless the metrics are to judge a change.
	trial *health.Trial
	// heldFor is the record's message, if it waits for a baseline.
	heldFor string
}

// inLine are the reasons of an instance that every gate has let through, but for that of the metrics and the budget.
var inLine = []v1alpha1.Reason{v1alpha1.ReasonQueued, v1alpha1.ReasonBudgetFull, v1alpha1.ReasonMetricsUnknown, v1alpha1.ReasonObserving}

func (o *Observer) keepForMetrics(item *plan.Item, s subject, record *v1alpha1.MaintenanceRecord, history []v1alpha1.PastRun) {
	if len(o.Policy.Metrics.Queries) == 0 {
		item.Status.Metrics = nil
		return
	}
	m := &measured{Measured: health.Measured{Labels: health.Labels{Vars: s.vars}}, trial: o.trial(item, history)}
	if m.trial != nil {
		m.trial.Target, m.trial.Now = expectation(item, s).Target(), o.Plan.Now
	}
	if item.Record.Reason == v1alpha1.ReasonMetricsUnknown && item.Status.Run == nil {
		m.heldFor = record.Status.Message
	}
	if o.measured == nil {
		o.measured = map[*plan.Item]*measured{}
	}
	o.measured[item] = m
}

// trial finds the change that is being verified, has failed, or soaks.
func (o *Observer) trial(item *plan.Item, history []v1alpha1.PastRun) *health.Trial {
	run := item.Status.Run
	switch {
	case len(o.Policy.Verify.MetricChecks) == 0:
		return nil
	case run != nil && run.Phase == v1alpha1.PhaseRollingBack && item.Has(run.From):
		return &health.Trial{Before: run.Before, WrittenAt: cmp.Or(run.RolledBackAt, o.Plan.Time()).Time}
	case run != nil && run.Phase != v1alpha1.PhaseBackingUp && item.Has(run.To):
		return &health.Trial{Before: run.Before, WrittenAt: cmp.Or(run.WrittenAt, o.Plan.Time()).Time, Upgrade: run.Kind == v1alpha1.RunUpgrade}
	case run != nil && run.Kind != v1alpha1.RunBackup:
		return nil
	}
	failure := item.Status.Failure
	if (failure == nil || !failure.Recoverable) && !health.Soaking(o.Plan, o.Policy, item) {
		return nil
	}
	at := slices.IndexFunc(history, func(past v1alpha1.PastRun) bool { return past.WrittenAt != nil && past.Kind == v1alpha1.RunUpgrade })
	if at < 0 {
		return &health.Trial{}
	}
	last := history[at]
	return &health.Trial{Before: last.Before, WrittenAt: last.WrittenAt.Time, Upgrade: item.Has(last.To)}
}

// needsBaseline is true of an instance whose upgrade is about to be written.
func (o *Observer) needsBaseline(item *plan.Item) bool {
	if run := item.Status.Run; run != nil {
		return run.Kind == v1alpha1.RunUpgrade && run.WrittenAt == nil && run.Before == nil
	}
	return o.Plan.Granted(item)
}

// Queries are those that some instance needs now. Only a tick sends any.
func (o *Observer) Queries() []*policy.Query {
	if o.Plan.Mode != plan.Tick || o.Plan.Preview {
		return nil
	}
	for item, m := range o.measured {
		if m.trial != nil || slices.Contains(inLine, item.Record.Reason) || o.needsBaseline(item) {
			return policy.QueriesOf(o.Policy.Verify.MetricChecks)
		}
	}
	return nil
}

// Compare judges the instances by the answers to Queries, and against one another. It is called once all have been read.
func (o *Observer) Compare(answers health.Answers) {
	p := o.Plan
	var controls []*plan.Item
	if p.Mode == plan.Tick {
		controls, p.Fleet.Status.MetricsError = health.ControlGroup(p, o.Policy), o.metricsError(answers)
	}
	if p.Measured = answers != nil; p.Measured {
		labels := make([]*health.Labels, len(controls))
		for i, item := range controls {
			o.measured[item].Control, labels[i] = true, &o.measured[item].Labels
		}
		for _, answer := range answers {
			answer.SetControls(labels)
		}
	}
	var shared string
	queries := policy.QueriesOf(o.Policy.Verify.MetricChecks)
	for _, item := range p.Items {
		if m := o.measured[item]; m != nil {
			m.Answers = answers
			o.readBaseline(item, m, queries)
			shared = cmp.Or(shared, o.readMetrics(item, m))
		}
	}
	// The CLI sends no query, so it cannot tell that an outage of the metrics is over.
	if p.Mode == plan.Tick && (!p.Preview || len(queries) == 0) {
		health.FindOutage(p, o.Policy, controls, shared)
	}
	health.ExcuseOutage(p, o.Policy)
}

func (o *Observer) metricsError(answers health.Answers) string {
	if o.Plan.Preview && len(o.Policy.Metrics.Queries) > 0 {
		return o.Plan.Fleet.Status.MetricsError
	}
	for _, q := range o.Policy.Metrics.Queries {
		if answer := answers[q]; answer != nil && answer.Fault != "" {
			return text.Clip(answer.Describe(), text.MaxMessage)
		}
	}
	return ""
}

func (o *Observer) readBaseline(item *plan.Item, m *measured, queries []*policy.Query) {
	if m.Answers == nil {
		item.Facts.NoBaseline = m.heldFor
		return
	}
	item.Facts.NoBaseline = text.Clip(m.Lacking(queries), text.MaxMessage)
	if o.needsBaseline(item) {
		item.Facts.Baseline = m.Baseline(queries)
	}
}

// readMetrics adds the signal of the metrics. The record keeps it for the Operations that send no query.
func (o *Observer) readMetrics(item *plan.Item, m *measured) (shared string) {
	s := &item.Status
	if m.trial == nil {
		s.Metrics = nil
		return ""
	}
	reading := m.Judge(o.Policy.Verify.MetricChecks, *m.trial, o.Policy.Verify.Outage.Minimum)
	signal := reading.Signal
	signal.Message = text.Clip(signal.Message, text.MaxMessage)
	switch {
	case signal.Verdict == plan.Healthy, signal.Settling:
		s.Metrics = nil
	case !signal.Unasked:
		s.Metrics = &v1alpha1.MetricFinding{Unhealthy: signal.Verdict == plan.Unhealthy, Message: signal.Message}
	case o.Plan.Mode == plan.OneOff:
		// It follows the soaks too, and must not judge them by an old finding.
	case s.Metrics != nil && s.Metrics.Unhealthy:
		signal.Verdict, signal.Message = plan.Unhealthy, s.Metrics.Message
	case s.Metrics != nil:
		signal.Message = s.Metrics.Message
	case s.Failure == nil && (s.Run == nil || s.Run.Kind == v1alpha1.RunBackup):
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
