package cli

import (
	"cmp"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// dryRun shows whom a request would cover and, for a hotfix, when it would end.
func (w *snapshot) dryRun(cmd *cobra.Command, pol *policy.Policy, request *policy.Request, op opsv1alpha1.OperationSpec) error {
	if err := cmp.Or(w.takeInFiles(cmd, pol), w.takeInOthers(cmd, pol)); err != nil {
		return err
	}
	pipeline.WithoutProbes(&op)
	result, err := w.Run(cmd.Context(), op)
	if err != nil {
		return err
	}
	printCoverage(cmd, result.Output.Request, "dry run, nothing was stored")
	if request.Spec.Hotfix == nil || result.Output.Request.Covered == 0 {
		w.noteAssumptions(cmd, pol)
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
	span := min(request.Expires.Sub(w.now)+time.Hour, forecast.MaxSpan)
	f, err := w.foresee(cmd.Context(), tickResult{pol, start}, forecast.Options{For: span})
	if err != nil {
		say(cmd.ErrOrStderr(), "warning: it is not known when the hotfix would end: %s", err)
		return nil
	}
	out := newScreen(cmd.OutOrStdout())
	say(out, "")
	printAssumptions(out, pol.Name, f.Assumptions)
	printHotfixEnd(out, f, request, report.Covered(start, pol, request.By()))
	return nil
}

// printHotfixEnd keeps apart those that are left out now, and that the hotfix will still reach once the reason for that is gone.
func printHotfixEnd(out screen, f *forecast.Forecast, request *policy.Request, covered map[string]bool) {
	var ends time.Time
	var late []string
	reached := map[string]bool{}
	for _, run := range f.Runs {
		switch {
		case run.RequestedBy != request.By() || run.Outcome != v1alpha1.OutcomeSucceeded:
		case covered[run.Instance]:
			reached[run.Instance], ends = true, plan.Latest(ends, run.End)
		default:
			late = append(late, run.Instance+" at "+text.Time(run.Start))
		}
	}
	if len(reached) == len(covered) {
		say(out, "By the forecast, it would end at %s.", text.Time(ends))
	} else {
		say(out, "By the forecast, it would not end: it reaches %d of %s before it expires at %s.",
			len(reached), text.Count(len(covered), "instance"), text.Time(request.Expires))
		for _, approval := range f.Approvals {
			say(out, "%s", out.paint("", "Wave "+approval.Wave+" would need an approval of "+approval.Target+" by "+text.Time(approval.Due)+"."))
		}
	}
	if len(late) > 0 {
		say(out, "%s", out.paint("", "While it is open, it would also reach some that are left out now: "+some(late, 10)+"."))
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
