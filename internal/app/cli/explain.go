package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
)

func (a viewer) explainCommand() *cobra.Command {
	var flags snapshotFlags
	var output format
	cmd := &cobra.Command{
		Use:   "explain [POLICY] INSTANCE",
		Short: "Show each gate's verdict on an instance, and the command that would unblock it",
		Long: `Explain runs the real steps on a copy of the fleet. It changes nothing. An INSTANCE is namespace/name, or a name. With
rights in one namespace only, it shows what the instance's record says.

The gates are in order of precedence, so the first that holds is usually the one on the record. Where a gate only makes
the instance wait, explain offers the hotfix that skips it. It adds no skip of the health gate, a suspension or the
backup. It does not run a step of your own. If such a step holds the instance, explain says that the record disagrees.
With the right to list CronOperations, it lists the gate Tick first if the tick is missing, paused or stalled. With -f,
a tick is assumed to run.

It also shows what controllers said about the last failures, and up to 10 Warning Events, where you may read them. Those
are of the Jobs of the last run or a rehearsal, and of their pods. While a run is verified, and after it has failed,
those of the instance's own pods and workloads are added. They are found by their owners, in the namespaces of the
record, the backup and the Jobs. Kubernetes keeps an Event for an hour by default.`,
		Example: `  kubectl maintenance explain shop/cart
  kubectl maintenance explain redis cart -n shop --now 2027-01-05T22:00:00Z -o yaml`,
		Args: args(1, 2),
		RunE: func(cmd *cobra.Command, given []string) error {
			name, typed := policyAndInstance(given)
			w, err := a.open(cmd, flags)
			if err != nil {
				return err
			}
			explanations, err := a.explain(cmd, w, name, typed)
			if apierrors.IsForbidden(err) {
				explanations, err = a.tenantExplanations(cmd.Context(), w, name, typed)
			}
			if err != nil {
				return err
			}
			for i, e := range explanations {
				explanations[i].Warnings = w.warnings(cmd.Context(), e.Policy, e.Instance)
			}
			return show(cmd.OutOrStdout(), output, explanations, printExplanation)
		},
	}
	flags.bind(cmd)
	output.bind(cmd, "Print a list with one entry for each policy that covers the instance")
	return cmd
}

func policyAndInstance(given []string) (name, instance string) {
	if len(given) == 1 {
		return "", arg(given, 0)
	}
	return arg(given, 0), arg(given, 1)
}

// means tells whether what a person typed is an instance. Without a namespace, in it or in -n, any namespace will do.
func (a *app) means(typed, key string) bool {
	wantedNamespace, wanted := names.Split(typed)
	namespace, name := names.Split(key)
	wantedNamespace = cmp.Or(wantedNamespace, a.overrides.Context.Namespace, namespace)
	return strings.EqualFold(name, wanted) && (namespace == "" || strings.EqualFold(namespace, wantedNamespace))
}

func (a viewer) explain(cmd *cobra.Command, w *snapshot, name, typed string) ([]view.Explanation, error) {
	policies, err := w.stored(name)
	if err != nil {
		return nil, err
	}
	var explanations []view.Explanation
	var found, unselected []string
	var trouble error
	for _, stored := range policies {
		// Another service's trouble must not stand in the way, so it counts only if the instance is not found.
		instances, err := runner.View{Store: w.Store}.List(stored.Spec.Instances.TypeRef, "", nil)
		trouble = cmp.Or(trouble, err)
		if !slices.ContainsFunc(slices.Collect(instances), func(o *cluster.Object) bool { return a.means(typed, names.Key(o.GetNamespace(), o.GetName())) }) {
			continue
		}
		pol, err := w.compile(stored)
		if err != nil {
			return nil, err
		}
		if err := w.takeInFiles(cmd, pol); err != nil {
			return nil, err
		}
		if err := w.hearEarlier(cmd, pol); err != nil {
			return nil, err
		}
		p, err := w.dryTick(cmd.Context(), pol)
		if err != nil {
			return nil, err
		}
		unselected = append(unselected, pol.Name)
		for _, item := range p.Items {
			if a.means(typed, item.Key()) && item.UID != "" {
				w.noteAssumptions(cmd, pol)
				e := view.Explain(p, pol, item)
				if f := w.stoppedTick(cmd, pol); f != nil {
					e.WithoutTick(f.Object+": "+f.Problem+"; "+f.Cure, f.Command)
				}
				explanations, found = append(explanations, e), append(found, item.Key())
			}
		}
	}
	switch found = slices.Compact(slices.Sorted(slices.Values(found))); {
	case len(found) > 1:
		return nil, fmt.Errorf("%s could be %s; write it as namespace/name", text.Quote(typed), some(found, 5))
	case len(found) == 1:
		return explanations, nil
	case len(unselected) > 0:
		return nil, fmt.Errorf("%s is not maintained: its labels do not match spec.instances.selector of policy %s", text.Quote(typed), text.Join(unselected))
	}
	return nil, cmp.Or(trouble, fmt.Errorf("no policy's kind has an instance %s; write it as namespace/name, and see kubectl get maintenancerecords -A", text.Quote(typed)))
}

func printExplanation(out screen, e view.Explanation) {
	asOf := " at " + text.Time(e.At)
	if e.FromRecord {
		asOf = ", as its record says"
	}
	say(out, "%s under policy %s%s: %s", out.paint(bold, e.Instance), e.Policy, asOf,
		out.paint(tones[string(e.Phase)], strings.TrimSuffix(string(e.Phase)+", "+string(e.Reason), ", ")))
	fact := func(name, value string) {
		if value != "" {
			say(out, "%-13s%s", name+":", out.paint("", value))
		}
	}
	fact("Revision", describeMovement(e.Revision))
	fact("Version", describeMovement(e.Version))
	for _, pending := range e.Pending {
		fact("Pending", view.DescribePending(pending))
	}
	for _, task := range e.Tasks {
		fact("Task", view.DescribeTask(task))
	}
	fact("Wave", e.Wave)
	fact("Calendars", text.Join(e.Calendars))
	fact("Window", describeWindow(e.Outlook))
	switch {
	case e.NextWindow == nil && e.FromRecord:
	case e.NextWindow == nil:
		fact("Next window", "none")
	case e.NextWindow.After(e.At):
		fact("Next window", stamp(e.NextWindow))
	default:
		fact("Next window", "now")
	}
	if !e.NotBefore.Equal(e.NextWindow) {
		fact("Not before", stamp(e.NotBefore))
	}
	if e.DeferralEndsAt != nil {
		fact("Deferral", "ends at "+stamp(e.DeferralEndsAt))
	}
	if !slices.ContainsFunc(e.Gates, func(g view.Gate) bool { return g.Message == e.Message }) {
		fact("Message", e.Message)
	}
	if run := e.Run; run != nil {
		fact("Run", fmt.Sprintf("%s since %s, %s until %s at the latest", view.Change(run.Kind, run.From, run.To), stamp(&run.StartedAt), run.Phase, stamp(&run.Deadline)))
	}
	if e.Stored != "" {
		fact("Its record", e.Stored+"; that is from the last tick, or from a step of your own")
	}
	fact("End of life", e.EndOfLife)
	for _, notice := range e.Notices {
		fact("Notice", notice.Message)
	}
	rows := [][]string{{"GATE", "VERDICT", "DETAIL"}}
	var commands []string
	for _, gate := range e.Gates {
		rows = append(rows, []string{string(gate.Gate), string(gate.Verdict), gate.Message})
		offered := slices.ContainsFunc(e.Offers, func(o advice.Offer) bool { return o.Command == gate.Unblock })
		if gate.Unblock != "" && !offered && !slices.Contains(commands, gate.Unblock) {
			commands = append(commands, gate.Unblock)
		}
	}
	out.section(rows)
	warnings := [][]string{{"WARNING AT", "OBJECT", "REASON", "MESSAGE"}}
	for _, warning := range e.Warnings {
		warnings = append(warnings, []string{text.Time(warning.At), warning.Object, warning.Reason, warning.Message})
	}
	out.section(warnings)
	for _, offer := range e.Offers {
		say(out, "\nTo %s:\n  %s", out.paint("", offer.Purpose), out.paint(cyan, offer.Command))
	}
	if len(commands) > 0 {
		say(out, "\nTo unblock it:")
	}
	for _, command := range commands {
		say(out, "  %s", out.paint(cyan, command))
	}
}
