package cli

import (
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func (a viewer) planCommand() *cobra.Command {
	var flags snapshotFlags
	var output format
	cmd := &cobra.Command{
		Use:   "plan [POLICY]",
		Short: "Show what would start now, and why the rest waits",
		Long: `Plan runs the real steps on a copy of the objects. It changes nothing. -f can read back what -o prints.

With -f, this and the other commands still ask a remote source of versions. A hotfix, rollback or restore Operation
among the files counts as applied. A manifest without a status counts as healthy. A missing fleet does not count as
StateLost. Calendars bind even if the files have a fleet from before calendars were installed.

In a directory, only files that end in .yaml, .yml or .json are read, and hidden ones are passed over. A kustomization
or a link to a directory is not followed. Of two objects with one kind, namespace and name, the later counts. A key that
appears twice is an error, except on an object that no policy reads. Warnings tell what is left out, and do not change
the exit code.`,
		Example: `  kubectl maintenance plan redis
  kubectl maintenance plan -f policy.yaml -f instances/ --now 2027-01-05T22:00:00Z -o json`,
		Args: args(0, 1),
		RunE: func(cmd *cobra.Command, given []string) error {
			w, err := a.open(cmd, flags)
			if err != nil {
				return err
			}
			policies, err := w.policies(arg(given, 0))
			if err != nil {
				return err
			}
			var items []any
			for _, pol := range policies {
				if err := w.takeInFiles(cmd, pol); err != nil {
					return err
				}
				if err := w.hearEarlier(cmd, pol); err != nil {
					return err
				}
				p, err := runner.Plan(cmd.Context(), w.Runner, pol)
				if err != nil {
					return err
				}
				w.noteAssumptions(cmd, pol)
				for _, warning := range p.Warnings {
					say(cmd.ErrOrStderr(), "warning: %s", warning)
				}
				if output == "" {
					printPlan(cmd.OutOrStdout(), p, w.now, a.overrides.Context.Namespace)
				}
				items = append(items, p.Fleet)
				for _, record := range p.Records {
					items = append(items, record)
				}
			}
			if output == "" {
				return nil
			}
			return output.write(cmd.OutOrStdout(), newList(items))
		},
	}
	flags.bind(cmd)
	output.bind(cmd, "Print a List of the fleet and the records as they would be stored")
	return cmd
}

func printPlan(out io.Writer, p *runner.Preview, now time.Time, namespace string) {
	status := p.Fleet.Status
	counts := status.Counts
	say(out, "Policy %s at %s: %s, %d would start now", p.Fleet.Name, text.Time(now), text.Count(counts.Instances, "instance"), len(p.Started))
	say(out, "%d up to date, %d waiting, %d in flight (budget %d), %d suspended, %d failed",
		counts.UpToDate, counts.Waiting, counts.InFlight, status.Budget, counts.Suspended, counts.Failed)
	if status.Reason != "" {
		say(out, "%s: %s", status.Reason, status.Message)
	}
	rows := [][]string{{"NAMESPACE", "INSTANCE", "PHASE", "REASON", "CURRENT", "TARGET", "NEXT WINDOW", "MESSAGE"}}
	for _, record := range p.Records {
		if namespace != "" && record.Namespace != namespace {
			continue
		}
		s := record.Status
		current := v1alpha1.Values{Version: s.Version.Current}
		if s.Revision.Target != "" || current.Version == "" {
			current.Revision = s.Revision.Current
		}
		target := plan.Describe(v1alpha1.Values{Version: s.Version.Target, Revision: s.Revision.Target})
		targets := slices.DeleteFunc(append([]string{target}, view.Awaited(s.Pending, s.Tasks)...), func(t string) bool { return t == "" })
		rows = append(rows, []string{record.Namespace, record.Spec.Instance.Name, string(s.Phase), string(s.Reason),
			plan.Describe(current), text.Join(targets), stamp(s.NextWindow), s.Message})
	}
	newScreen(out).section(rows)
	say(out, "")
}
