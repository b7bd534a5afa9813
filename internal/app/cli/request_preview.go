package cli

import (
	"slices"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// dryRun shows whom a request would cover and, for a hotfix, when it would end.
func (w *snapshot) dryRun(cmd *cobra.Command, pol *policy.Policy, request *policy.Request, op opsv1alpha1.OperationSpec) error {
	w.assumeFleet(pol.Name)
	pipeline.WithoutProbes(&op)
	result, err := w.Run(cmd.Context(), op)
	if err != nil {
		return err
	}
	covered := result.Output.Request.Covered
	if printCoverage(cmd, result.Output.Request, "dry run, nothing was stored"); request.Spec.Hotfix == nil || covered == 0 {
		return nil
	}
	for _, write := range result.Writes {
		if err := w.Store.Apply(write); err != nil {
			return err
		}
	}
	start, err := w.dryTick(cmd.Context(), pol)
	if err != nil {
		return err
	}
	// A run that starts just before the request expires ends after it.
	f, err := forecast.Make(cmd.Context(), w.Store, pol, start, forecast.Options{For: min(request.Expires.Sub(w.now)+time.Hour, forecast.MaxSpan)})
	if err != nil {
		say(cmd.ErrOrStderr(), "warning: it is not known when the hotfix would end: %s", err)
		return nil
	}
	printHotfixEnd(newScreen(cmd.OutOrStdout()), f, request, covered)
	return nil
}

func printHotfixEnd(out screen, f *forecast.Forecast, request *policy.Request, covered int) {
	runs := slices.DeleteFunc(f.Runs, func(run forecast.Run) bool {
		return run.RequestedBy != request.By() || run.Outcome != v1alpha1.OutcomeSucceeded
	})
	if len(runs) >= covered {
		say(out, "By the forecast, it would end at %s.", text.Time(slices.MaxFunc(runs, func(a, b forecast.Run) int { return a.End.Compare(b.End) }).End))
		return
	}
	say(out, "By the forecast, it would not end: it reaches %d of %s before it expires at %s.", len(runs), text.Count(covered, "instance"), text.Time(request.Expires))
	for _, approval := range f.Approvals {
		say(out, "%s", out.paint("", "Wave "+approval.Wave+" would need an approval of "+approval.Target+" by "+text.Time(approval.Due)+"."))
	}
}

func printCoverage(cmd *cobra.Command, request *report.RequestOutput, state string) {
	out := cmd.OutOrStdout()
	if request.Warning != "" {
		say(cmd.ErrOrStderr(), "warning: %s", text.Clip(request.Warning, text.MaxMessage))
	}
	say(out, "Request %s (%s): %d covered, %d left out", request.Name, state, request.Covered, request.LeftOut)
	rows := [][]string{{"INSTANCE", "COVERED", "FROM", "TO", "WHY"}}
	for _, entry := range request.CoveredInstances {
		rows = append(rows, []string{entry.Instance, "yes", entry.From, entry.To, entry.Why})
	}
	for _, entry := range request.LeftOutInstances {
		rows = append(rows, []string{entry.Instance, "no", entry.From, entry.To, entry.Why})
	}
	if len(rows) > 1 {
		newScreen(out).table(rows)
	}
	if more := request.Covered + request.LeftOut - (len(rows) - 1); more > 0 {
		say(out, "and %d more", more)
	}
}
