package functions_test

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/prometheus/common/model"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
	"github.com/function-maintenance/function-maintenance/internal/remote/prometheus"
)

// A fakePrometheus has one series for each instance, with the value 0.01.
type fakePrometheus struct {
	down bool
	// series replace that one, by the instance's name or else by its version.
	series map[string][]float64
	asked  atomic.Int64
}

func (w *world) answer(_ context.Context, _ prometheus.Server, _ fetch.Credentials, _ string) (all []prometheus.Series, _ error) {
	if w.prometheus.asked.Add(1); w.prometheus.down {
		return nil, errors.New("the connection was refused")
	}
	for _, o := range w.list(redis) {
		values, special := w.prometheus.series[o.GetName()]
		if !special {
			if values, special = w.prometheus.series[cluster.String(o, "spec", "version")]; !special {
				values = []float64{0.01}
			}
		}
		for _, value := range values {
			all = append(all, prometheus.Series{Labels: model.Metric{"service": model.LabelValue(o.GetName())}, Value: value})
		}
	}
	return all, nil
}
