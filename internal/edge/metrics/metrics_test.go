package metrics_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/function-maintenance/function-maintenance/internal/edge/metrics"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "internal/edge/metrics")
}

var _ = It("fails only the scrape when collecting panics", func() {
	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.New(false, func() time.Time { panic("no clock") }))
	_, err := registry.Gather()
	Expect(err).To(MatchError(ContainSubstring("cannot collect the series: no clock")))
})
