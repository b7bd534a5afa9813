package cli

import (
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// stoppedTick is doctor's finding about a policy whose tick does not run. It is nil for files, and for someone who may not read ticks.
func (w *snapshot) stoppedTick(cmd *cobra.Command, pol *policy.Policy) *setup.Finding {
	if w.kube == nil {
		return nil
	}
	ticks, err := w.Store.List(cluster.CronOperation, "", nil)
	if err != nil {
		return nil
	}
	// The watches and the Operations only make the advice more exact.
	watches, _ := w.Store.List(cluster.WatchOperation, "", nil)
	operationsOf := func(tick string) []*cluster.Object {
		ofTick := metav1.ListOptions{LabelSelector: pipeline.LabelCronOperation + "=" + tick}
		operations, _ := w.kube.list(cmd.Context(), cluster.Operation, ofTick)
		return operations
	}
	advisor := setup.Advisor{Policies: map[string]*policy.Policy{pol.Name: pol}, Pipelines: readPipelines(append(ticks, watches...))}
	// A tick is judged by the real time, whatever --now says.
	findings := advisor.InCluster(setup.Stopped(pol.Name, advisor.Pipelines, operationsOf, time.Now()), clusterFlags(cmd))
	if len(findings) == 0 {
		return nil
	}
	return &findings[0]
}
