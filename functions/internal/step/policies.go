package step

import (
	"context"

	"github.com/function-maintenance/function-maintenance/internal/edge/roster"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// Policies are all in the cluster. The only error is cluster.ErrPending, with which the list is empty.
func (c *Call) Policies(ctx context.Context, known *roster.Roster, need roster.Need) (*roster.List, error) {
	if c.Direct != nil {
		known = nil
	}
	if need.Now, need.Underway = c.Now, c.HasAsked(); !c.HasListed(cluster.Policy) {
		if list := known.Recall(ctx, need); list != nil {
			return list, nil
		}
	}
	objects, err := c.List(cluster.Policy, "", nil)
	list := roster.Read(objects, c.Now)
	if err == nil {
		known.Store(list)
	}
	return list, err
}
