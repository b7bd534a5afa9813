package health

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Answers are by query. They are nil in an Operation that sends none.
type Answers map[*policy.Query]*Answer

// Of is the answers if they cover some queries, and else nil.
func (a Answers) Of(queries []*policy.Query) Answers {
	if slices.ContainsFunc(queries, func(q *policy.Query) bool { return a[q] == nil }) {
		return nil
	}
	return a
}

// A Measured instance is one whose metrics are read.
type Measured struct {
	Labels
	Answers Answers
	// Control is true of a member of the control group.
	Control bool
}

// A Trial is a change on which the metrics are to give evidence.
type Trial struct {
	// Target is the CEL variable.
	Target map[string]string
	Before []v1alpha1.MetricValue
	// From is when the change arrived or, while nothing shows that, when it was written. Now is the present.
	From, Now time.Time
	// Upgrade is false of a rollback, a restore and someone else's change. These go on without a metric that is missing.
	Upgrade bool
}

// CountsFrom is the time from which metrics tell of a change: it has arrived, or else was written, and the instance has its traffic back.
func CountsFrom(noted v1alpha1.Evidence, written time.Time) time.Time {
	from := cmp.Or(noted.ArrivedAt, &metav1.Time{Time: written}).Time
	if serving := noted.ServingSince; serving != nil && serving.After(from) {
		return serving.Time
	}
	return from
}

// A MetricReading is what the checks of the metrics say about one instance.
type MetricReading struct {
	Signal plan.Signal
	// Unjudged says why a check was left out.
	Unjudged string
	// Shared describes a check that has turned false for the control group too.
	Shared string
}

// numbers is one metric in CEL. A field that is not known is absent.
type numbers = map[string]float64

// Baseline is what a run stores before its change.
func (m *Measured) Baseline(queries []*policy.Query) (baseline []v1alpha1.MetricValue) {
	for _, q := range queries {
		value, stored := m.finite(q), v1alpha1.MetricValue{Name: q.Name}
		if value.Missing == "" {
			stored.Value = store(value.Number)
		}
		if others, count := m.Answers[q].others(value, m.Control); count > 0 {
			stored.Others = store(others)
		}
		baseline = append(baseline, stored)
	}
	return baseline
}

// Lacking says why the baseline is not enough to start a run, or nothing if it is.
func (m *Measured) Lacking(queries []*policy.Query) string {
	for _, q := range queries {
		if value := m.finite(q); value.Missing != "" && (!q.Optional || !value.Idle) {
			return value.Missing
		}
	}
	return ""
}

// FalseAlready names a check that fails before any change. One that reads before has nothing to compare with yet.
func (m *Measured) FalseAlready(checks []policy.MetricTest, target map[string]string) string {
	for _, check := range checks {
		if slices.ContainsFunc(check.Uses, func(use policy.MetricUse) bool { return use.Reads(policy.MetricBefore) }) {
			continue
		}
		// The message leaves out the values, which would change the record in every tick.
		if values, _, _ := m.Try(check, target); values != "" {
			return fmt.Sprintf("check %q is false before any change, so it could not judge one", check.Name)
		}
	}
	return ""
}

// finite takes an infinite value for NaN, because every value would pass a comparison with it.
func (m *Measured) finite(q *policy.Query) Value {
	value := m.Answers[q].For(&m.Labels)
	if math.IsInf(value.Number, 0) {
		value.Missing, value.Idle = "the metric "+q.Name+" is infinite; its query is: "+m.Answers[q].promQL(), true
	}
	return value
}

func store(n float64) string { return strconv.FormatFloat(n, 'g', -1, 64) }

func (t Trial) before(q *policy.Query) (stored v1alpha1.MetricValue) {
	if at := slices.IndexFunc(t.Before, func(v v1alpha1.MetricValue) bool { return v.Name == q.Name }); at >= 0 {
		return t.Before[at]
	}
	return stored
}

// Judge tries the checks. Minimum is how many values the control group needs to tell of an outage.
func (m *Measured) Judge(checks []policy.MetricTest, trial Trial, minimum int) MetricReading {
	var reading MetricReading
	var signals []plan.Signal
	for _, check := range checks {
		signal, unjudged := m.check(check, trial)
		if unjudged != "" {
			reading.Unjudged = cmp.Or(reading.Unjudged, fmt.Sprintf("check %q was left out, because %s", check.Name, unjudged))
			continue
		}
		if signal.Verdict == plan.Unhealthy && reading.Shared == "" {
			reading.Shared = m.failsOnControls(check, trial, minimum)
		}
		signal.Source = plan.FromMetric
		signals = append(signals, signal)
	}
	reading.Signal = Judge(signals, AfterChange)
	return reading
}

func (m *Measured) check(check policy.MetricTest, trial Trial) (_ plan.Signal, unjudged string) {
	unknown := func(why string) (plan.Signal, string) {
		if !trial.Upgrade {
			return plan.Signal{}, why
		}
		return plan.Signal{Message: fmt.Sprintf("check %q is unknown: %s", check.Name, why)}, ""
	}
	var settled time.Time
	for _, use := range check.Uses {
		answer := m.Answers[use.Query]
		stillIdle := use.Optional && answer != nil && answer.For(&m.Labels).Idle
		if trial.before(use.Query).Value == "" && (use.Reads(policy.MetricBefore) || stillIdle) {
			return plan.Signal{}, "the metric " + use.Name + " had no value before the change"
		}
		if answer != nil && answer.Fault != "" && !trial.Upgrade {
			return plan.Signal{}, answer.Describe()
		}
		settled = slices.MaxFunc([]time.Time{settled, trial.From.Add(use.Settle)}, time.Time.Compare)
	}
	switch {
	case trial.Now.Before(settled):
		return plan.Signal{Settling: true, Message: fmt.Sprintf("check %q waits for its metrics to settle, until %s", check.Name, text.Time(settled))}, ""
	case m.Answers == nil:
		return plan.Signal{Unasked: true, Message: "the next tick reads its metrics"}, ""
	}
	switch falseWith, missing, err := m.evaluate(check, trial); {
	case missing != "":
		return unknown(missing)
	case err != nil:
		return unknown(err.Error())
	case falseWith != "":
		return plan.Signal{Verdict: plan.Unhealthy, Message: fmt.Sprintf("check %q is false: %s", check.Name, falseWith)}, ""
	}
	return plan.Signal{Verdict: plan.Healthy}, ""
}

// Try tries a check that must pass before an upgrade. An optional query spares an instance that is idle.
func (m *Measured) Try(check policy.MetricTest, target map[string]string) (falseWith, unknown string, _ error) {
	if slices.ContainsFunc(check.Uses, func(use policy.MetricUse) bool { return use.Optional && m.Answers[use.Query].For(&m.Labels).Idle }) {
		return "", "", nil
	}
	return m.evaluate(check, Trial{Target: target})
}

// evaluate gives the values with which a test is false, or the first thing that it lacks for a result. With neither, it has passed.
func (m *Measured) evaluate(test policy.MetricTest, trial Trial) (falseWith, missing string, _ error) {
	metrics := map[string]numbers{}
	for _, use := range test.Uses {
		answer, known := m.Answers[use.Query], numbers{}
		value := answer.For(&m.Labels)
		if answer.Fault != "" {
			return "", value.Missing, nil
		}
		if value.Missing == "" {
			known[policy.MetricNow] = value.Number
		} else if use.Reads(policy.MetricNow) {
			missing = cmp.Or(missing, value.Missing)
		}
		if others, count := answer.others(value, m.Control); count > 0 {
			known[policy.MetricOthers] = others
		} else if use.Reads(policy.MetricOthers) {
			missing = cmp.Or(missing, "no instance outside a run has a value of the metric "+use.Name+", so there are no others to compare with")
		}
		if before, err := strconv.ParseFloat(trial.before(use.Query).Value, 64); err == nil {
			known[policy.MetricBefore] = before
		}
		metrics[use.Name] = known
	}
	switch passed, err := test.Test.Bool(m.Vars.With(expr.Target, trial.Target).With(expr.Metrics, metrics)); {
	case err != nil && missing != "":
		return "", missing, nil
	case err != nil, passed:
		return "", "", err
	}
	return describe(test, metrics), "", nil
}

// failsOnControls puts the median of the control group to a check that an instance has failed.
// If that passed before the change and fails now, half of those that we have not touched are as ill.
func (m *Measured) failsOnControls(check policy.MetricTest, trial Trial, minimum int) string {
	then, now := map[string]numbers{}, map[string]numbers{}
	for _, use := range check.Uses {
		answer := m.Answers[use.Query]
		others, count := answer.others(answer.For(&m.Labels), m.Control)
		before, err := strconv.ParseFloat(trial.before(use.Query).Others, 64)
		if err != nil || count < minimum {
			return ""
		}
		then[use.Name] = numbers{policy.MetricNow: before, policy.MetricBefore: before, policy.MetricOthers: before}
		now[use.Name] = numbers{policy.MetricNow: others, policy.MetricBefore: before, policy.MetricOthers: others}
	}
	vars := m.Vars.With(expr.Target, trial.Target)
	passedThen, _ := check.Test.Bool(vars.With(expr.Metrics, then))
	passesNow, err := check.Test.Bool(vars.With(expr.Metrics, now))
	if !passedThen || passesNow || err != nil {
		return ""
	}
	for _, known := range now {
		delete(known, policy.MetricOthers)
	}
	return fmt.Sprintf("check %q has turned false for the median of the instances that no run is changing: %s", check.Name, describe(check, now))
}

// describe reads like: errors is 0.031; it was 0.010 before, and is 0.011 on the others.
func describe(test policy.MetricTest, metrics map[string]numbers) string {
	var all []string
	for _, use := range test.Uses {
		known := metrics[use.Name]
		format := formatFor(known)
		said := use.Name + " has no value"
		if now, ok := known[policy.MetricNow]; ok {
			said = use.Name + " is " + format(now)
		}
		var beside []string
		if before, ok := known[policy.MetricBefore]; ok {
			beside = append(beside, "was "+format(before)+" before")
		}
		if others, ok := known[policy.MetricOthers]; ok {
			beside = append(beside, "is "+format(others)+" on the others")
		}
		all = append(all, strings.TrimSuffix(said+"; it "+strings.Join(beside, ", and "), "; it "))
	}
	return strings.Join(all, "; ")
}

// formatFor gives all the numbers of a metric the same decimals: enough for two digits of the smallest, or three from 1 up.
func formatFor(known numbers) func(float64) string {
	decimals := 0
	for _, n := range known {
		n = math.Abs(n)
		if n >= 1 {
			decimals = max(decimals, 2-int(math.Log10(min(n, 1000))))
		} else if n > 0 {
			decimals = max(decimals, 1-int(math.Floor(math.Log10(n)+1e-9)))
		}
	}
	return func(n float64) string {
		if decimals > 9 || math.Abs(n) > 1e12 {
			return strconv.FormatFloat(n, 'g', 3, 64)
		}
		return strconv.FormatFloat(n, 'f', decimals, 64)
	}
}
