// Package metrics exports what the last tick, and the last Notify, of each policy saw.
// Counters are read from the fleet and the outbox, so every replica reports the same ones.
package metrics

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// staleAfter is twice the longest gap between ticks. It ends the series of a
// policy that is gone, and those of a replica that no longer gets the calls.
const staleAfter = 2 * plan.MaxGap

// Fleets is a prometheus.Collector. A nil one ignores what it is told.
type Fleets struct {
	perInstance bool
	now         func() time.Time

	mu              sync.Mutex
	policies        sample
	ticks, outboxes map[string]sample
}

// A sample is the series of one moment.
type sample struct {
	at     time.Time
	series []series
}

// A series is far smaller than a prometheus.Metric, of which thousands would be kept between scrapes.
type series struct {
	family *family
	labels []string
	value  float64
	// durations is set for a histogram.
	durations *v1alpha1.Durations
}

// New returns a collector. Without perInstance, the number of its series does not grow with the fleet.
func New(perInstance bool, now func() time.Time) *Fleets {
	return &Fleets{perInstance: perInstance, now: now, ticks: map[string]sample{}, outboxes: map[string]sample{}}
}

// Policies tells which policies exist, so that a policy that never ticks has a series, and a deleted policy has none.
func (f *Fleets) Policies(existing []string) {
	if f == nil {
		return
	}
	s, exists := sample{at: f.now()}, sets.New(existing...)
	for _, name := range existing {
		s.series = append(s.series, series{family: policyInfo, labels: []string{name}, value: 1})
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.policies = s
	for _, samples := range []map[string]sample{f.ticks, f.outboxes} {
		maps.DeleteFunc(samples, func(name string, _ sample) bool { return !exists.Has(name) })
	}
}

// Ticked replaces a policy's series with those of a tick's finished plan.
func (f *Fleets) Ticked(p *plan.Plan) {
	if f == nil || !p.Can.Oversee() {
		return
	}
	if p.Idle {
		f.idled(p)
		return
	}
	name, b := p.Policy.Name, &builder{policy: p.Policy.Name}
	b.tick(p, f.perInstance)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ticks[name] = sample{at: f.now(), series: b.series}
	if p.Standstill != nil && p.Standstill.Reason == v1alpha1.ReasonPolicyMissing {
		delete(f.ticks, name)
		delete(f.outboxes, name)
		f.policies.series = slices.DeleteFunc(slices.Clone(f.policies.series), func(s series) bool { return s.labels[0] == name })
	}
}

// idled keeps the series of the last full pass, with the time of this tick.
func (f *Fleets) idled(p *plan.Plan) {
	f.mu.Lock()
	defer f.mu.Unlock()
	all := slices.Clone(f.ticks[p.Policy.Name].series)
	for i := range all {
		if all[i].family == lastTick {
			all[i].value = float64(p.Now.Unix())
		}
	}
	f.ticks[p.Policy.Name], f.policies.at = sample{at: f.now(), series: all}, f.now()
}

// Notified replaces a policy's series with those of its stored outbox.
func (f *Fleets) Notified(name string, outbox v1alpha1.OutboxStatus) {
	if f == nil {
		return
	}
	b := &builder{policy: name}
	b.outbox(outbox, f.now())
	f.mu.Lock()
	defer f.mu.Unlock()
	f.outboxes[name] = sample{at: f.now(), series: b.series}
}

// Describe implements prometheus.Collector.
func (*Fleets) Describe(out chan<- *prometheus.Desc) {
	for _, family := range families {
		out <- family.desc
	}
}

// Collect implements prometheus.Collector.
func (f *Fleets) Collect(out chan<- prometheus.Metric) {
	// The registry calls this in a goroutine without recovery, where a panic would end the process.
	defer func() {
		if cause := recover(); cause != nil {
			out <- prometheus.NewInvalidMetric(policyInfo.desc, fmt.Errorf("cannot collect the series: %v", cause))
		}
	}()
	f.mu.Lock()
	samples := slices.Concat([]sample{f.policies}, slices.Collect(maps.Values(f.ticks)), slices.Collect(maps.Values(f.outboxes)))
	f.mu.Unlock()
	for _, sample := range samples {
		stale := f.now().Sub(sample.at) > staleAfter
		for _, s := range sample.series {
			if stale && s.family != lastTick && s.family != lastNotify {
				continue
			}
			// Only a label that is not UTF-8 fails, and it must not take the other series with it.
			if metric, err := s.metric(); err == nil {
				out <- metric
			}
		}
	}
}

func (s series) metric() (prometheus.Metric, error) {
	if d := s.durations; d != nil {
		return prometheus.NewConstHistogram(s.family.desc, uint64(max(d.Count, 0)), float64(d.Seconds), plan.Cumulative(*d), s.labels...)
	}
	return prometheus.NewConstMetric(s.family.desc, s.family.kind, s.value, s.labels...)
}
