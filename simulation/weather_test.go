package simulation_test

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/prometheus/common/model"

	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
	"github.com/function-maintenance/function-maintenance/internal/remote/prometheus"
)

const (
	settle = 10 * time.Second
	// The error rate of a service that is well, and of one that is not.
	usualRate, highRate = 0.01, 0.05
)

// weather is what happens to a whole cluster, whatever the release.
type weather struct {
	// In a blackout no service is Ready. In a brownout all stay Ready, and have errors.
	blackout, brownout, prometheusDown bool
	backupsFail                        bool
	// noisy versions stay Ready and have errors, and mute ones have no metrics.
	noisy, mute map[string]bool
	// asking is the Operation whose first step runs.
	asking *operation
}

// weatherIsDue prefers a time when a run is being verified.
func (w *world) weatherIsDue() bool {
	if !w.judged {
		return false
	}
	for _, name := range w.instances {
		if run := w.record(name).Status.Run; run != nil && run.WrittenAt != nil && !w.blackout && !w.brownout && !w.prometheusDown {
			return w.chance(8)
		}
	}
	return w.chance(2)
}

func (w *world) changeWeather() {
	if w.blackout || w.brownout || w.prometheusDown {
		w.blackout, w.brownout, w.prometheusDown = false, false, false
	} else {
		*pick(w, &w.blackout, &w.blackout, &w.brownout, &w.prometheusDown) = true
	}
	w.log("blackout: %t, brownout: %t, Prometheus is down: %t", w.blackout, w.brownout, w.prometheusDown)
	w.eachUpgrade(trouble, w.instances...)
	for _, name := range w.instances {
		w.reconcile(name)
	}
}

// answer plays Prometheus.
func (w *world) answer(context.Context, prometheus.Server, fetch.Credentials, string) (all []prometheus.Series, _ error) {
	if w.prometheusDown {
		return nil, errors.New("the connection was refused")
	}
	rates := map[string]float64{}
	for _, instance := range w.live() {
		name, version, rate := instance.GetName(), w.servers[instance.GetUID()].runs, usualRate
		if w.noisy[version] || w.brownout {
			rate = highRate
		}
		switch {
		case w.mute[version], w.isAsleep(name):
		case w.now.Before(w.drained[name]):
			// Without traffic a ratio is NaN, and after a while there is no series.
			if w.drained[name].Sub(w.now) > drainLasts-5*time.Minute {
				all = append(all, prometheus.Series{Labels: model.Metric{"service": model.LabelValue(name)}, Value: math.NaN()})
			}
		default:
			rates[name] = rate
			all = append(all, prometheus.Series{Labels: model.Metric{"service": model.LabelValue(name)}, Value: rate})
		}
	}
	w.asking.rates = rates
	return all, nil
}
