// Package queries sends a policy's queries, for Select and for doctor.
package queries

import (
	"context"
	"sync"

	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
	"github.com/function-maintenance/function-maintenance/internal/remote/prometheus"
)

// Ask sends queries together, each once. It gives nil for none.
func Ask(ctx context.Context, ask prometheus.Asker, server prometheus.Server, creds fetch.Credentials, queries []*policy.Query) health.Answers {
	if len(queries) == 0 {
		return nil
	}
	answers := make([]*health.Answer, len(queries))
	var group sync.WaitGroup
	for i, q := range queries {
		group.Go(func() {
			// No caller's recovery reaches this goroutine.
			defer func() {
				if recover() != nil {
					answers[i] = &health.Answer{Query: q, Fault: "its answer broke the reader; please report this"}
				}
			}()
			all, err := ask(ctx, server, creds, q.PromQL)
			if answers[i] = health.NewAnswer(q, len(all)); err != nil {
				answers[i].Fault, answers[i].ServerSays = err.Error(), prometheus.ServerSays(err)
			}
			for _, series := range all {
				answers[i].Add(series.Label, series.Value)
			}
		})
	}
	group.Wait()
	byQuery := health.Answers{}
	for _, answer := range answers {
		byQuery[answer.Query] = answer
	}
	return byQuery
}
