package health

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// An Answer is what one query gave for the whole fleet.
type Answer struct {
	Query *policy.Query
	// Fault says why there is no whole answer.
	Fault string
	// ServerSays quotes the server about the fault. It may name any tenant, so only the fleet has it.
	ServerSays string

	series map[string]sample
	// controls are the control group's values, sorted.
	controls []float64
}

type sample struct {
	value float64
	count int
}

// NewAnswer has no series yet.
func NewAnswer(q *policy.Query, size int) *Answer {
	return &Answer{Query: q, series: make(map[string]sample, size)}
}

// Add takes in one series.
func (a *Answer) Add(label func(name string) string, value float64) {
	key := a.key(func(l policy.Label) string { return label(l.Name) })
	a.series[key] = sample{value, a.series[key].count + 1}
}

func (a *Answer) key(valueOf func(policy.Label) string) string {
	var key strings.Builder
	for _, label := range a.Query.Labels {
		// The separator is not valid UTF-8, so no value holds it.
		key.WriteString(valueOf(label) + "\xff")
	}
	return key.String()
}

// Labels are the values of the label expressions for one instance. Each is evaluated once.
type Labels struct {
	Vars   expr.Vars
	values map[*expr.Program]string
}

func (l *Labels) of(program *expr.Program) (string, error) {
	if value, known := l.values[program]; known {
		return value, nil
	}
	value, err := program.String(l.Vars)
	if err == nil {
		if l.values == nil {
			l.values = map[*expr.Program]string{}
		}
		l.values[program] = value
	}
	return value, err
}

// A Value is an instance's part of an answer.
type Value struct {
	Number float64
	// Missing says why there is no number. Series counts those that match.
	Missing string
	Series  int
	// Idle is true if the answer was whole, and has no series or NaN for the instance.
	Idle bool
}

// For finds an instance's value.
func (a *Answer) For(labels *Labels) Value {
	if a.Fault != "" {
		return Value{Missing: a.Describe()}
	}
	var fault error
	found := a.series[a.key(func(l policy.Label) string {
		value, err := labels.of(l.Value)
		if err != nil {
			fault = err
		}
		return value
	})]
	var problem string
	switch {
	case fault != nil:
		return Value{Missing: fault.Error()}
	case found.count == 0:
		problem = "has no series"
	case found.count > 1:
		problem = fmt.Sprintf("has %d series, and must have one,", found.count)
	case math.IsNaN(found.value):
		problem = "is NaN"
	default:
		return Value{Number: found.value, Series: 1}
	}
	var selector []string
	for _, l := range a.Query.Labels {
		value, _ := labels.of(l.Value)
		selector = append(selector, l.Name+"="+text.Quote(value))
	}
	return Value{Series: found.count, Idle: found.count <= 1,
		Missing: fmt.Sprintf("the metric %s %s for {%s}; its query is: %s", a.Query.Name, problem, text.Join(selector), a.promQL())}
}

// Describe says that the query has no whole answer, and why.
func (a *Answer) Describe() string {
	return fmt.Sprintf("the metric %s cannot be read: %s; its query is: %s", a.Query.Name, a.Fault, a.promQL())
}

func (a *Answer) promQL() string {
	return text.Clip(strings.Join(strings.Fields(a.Query.PromQL), " "), text.MaxMessage/4)
}

// SetControls gives the answer the values of the control group.
func (a *Answer) SetControls(controls []*Labels) {
	for _, labels := range controls {
		if v := a.For(labels); v.Missing == "" {
			a.controls = append(a.controls, v.Number)
		}
	}
	slices.Sort(a.controls)
}

// others is the median of the control group, and of how many values. An instance that is in the group leaves its own out.
func (a *Answer) others(own Value, isControl bool) (median float64, count int) {
	count, skipped := len(a.controls), len(a.controls)
	if isControl && own.Missing == "" {
		skipped, _ = slices.BinarySearch(a.controls, own.Number)
		count--
	}
	if count == 0 {
		return 0, 0
	}
	at := func(i int) float64 {
		if i >= skipped {
			i++
		}
		return a.controls[i]
	}
	return at((count-1)/2)/2 + at(count/2)/2, count
}
