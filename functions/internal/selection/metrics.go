package selection

import (
	"context"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/edge/queries"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
	"github.com/function-maintenance/function-maintenance/internal/remote/prometheus"
)

func (s Step) ask(ctx context.Context, c *step.Call, wanted []*policy.Query) health.Answers {
	if len(wanted) == 0 {
		return nil
	}
	ask := s.Prometheus
	secret, err := c.Secret(v1alpha1.CredentialsMetrics, "spec.metrics.prometheus.secretRef", c.Policy.Spec.Metrics.Prometheus.SecretRef)
	if err != nil {
		ask = func(context.Context, prometheus.Server, fetch.Credentials, string) ([]prometheus.Series, error) {
			return nil, err
		}
	}
	ctx, cancel := c.WithinHalf(ctx)
	defer cancel()
	return queries.Ask(ctx, ask, c.Policy.Metrics.Server, fetch.CredentialsFrom(secret), wanted)
}
