package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// historyFlags are those of history.
type historyFlags struct {
	snapshotFlags
	since, until, outcome, output        string
	withActions, withCompleteness, check bool
}

func (a viewer) historyCommand() *cobra.Command {
	var flags historyFlags
	cmd := &cobra.Command{
		Use:   "history [POLICY] [INSTANCE]",
		Short: "Show the audit trail: who asked for what, who approved it, and how it ended",
		Long: `A record keeps its last 10 runs, and goes with its instance. So history says from when it is complete. With -o, that
goes to standard error. For more, give it archived CloudEvents with -f. Dates are in UTC.

With -n, it needs no more than the right to read that namespace's records. With -n, or without the right to read the
fleet, the answer holds only for instances that still exist, and --check passes only if you name one. Saved objects
prove nothing after the date of their newest file. A copy or a pipe hides that date, so save them just before you ask.
The fleet does not count a change by someone else, so only its record, its news or the next run shows it. An instance
that is deleted during a run, or before its news is delivered, leaves a gap. A run shows as unknown if ten more ended
before its news was delivered. Events without previous and tally prove no completeness.

A run's actions are its request, the approval of its wave, and the last resume and retry that concerned it. "NAME in
Git" is an entry of the policy that has by. An entry without at comes last, and is in no period. "Git or kubectl" is an
Operation that names nobody, and "unknown" is an edit of the fleet without a name. A fleet keeps 200 actions in at most
96 KiB, and each request until a week after it expires.

-f reads one event in a file, JSON lines or an array, in any order, and lists each run once. In a directory it reads all
files below it that are not hidden. It accepts gzip, UTF-16, a byte order mark and CRLF, and up to 256 MiB in an
unpacked file. An event's data may be an object, a string or data_base64. A damaged line is an error.

The CSV has the time and the snapshots that prove each backup, and its last column says how complete it is. Text that a
spreadsheet would take for a formula gets a ' in front.`,
		Example: `  kubectl maintenance history redis --since 7d
  kubectl maintenance history redis --since 2027-01-01 --until 2027-03-31 -f archive/ --check -o csv
  kubectl maintenance history redis shop/cart -o yaml
  kubectl maintenance history -n shop --outcome RolledBack`,
		Args: args(0, 2),
		RunE: func(cmd *cobra.Command, given []string) error { return a.history(cmd, flags, given) },
	}
	flags.bind(cmd)
	cmd.Flags().Lookup("filename").Usage = "Read archived CloudEvents and objects from this file or directory, or - for standard input, " +
		"and use no cluster"
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "json or yaml for a list of the runs, or csv for the timeline")
	cmd.Flags().BoolVar(&flags.withActions, "actions", false, "With json or yaml, print the timeline of runs and of people's actions")
	cmd.Flags().BoolVar(&flags.withCompleteness, "completeness", false,
		"With json or yaml, print an object that has the list under items, and says whether it is complete")
	cmd.Flags().BoolVar(&flags.check, "check", false, "Exit with 1 unless the history is complete for the whole period")
	cmd.Flags().StringVar(&flags.since, "since", "", "Only what happened within this duration, or since this date or time")
	cmd.Flags().StringVar(&flags.until, "until", "", "Only what happened up to this long ago, this time, or the end of this date")
	cmd.Flags().StringVar(&flags.outcome, "outcome", "",
		"Only runs with this outcome: "+text.Join(plan.Outcomes)+". RolledBack includes rollbacks on request")
	completeFlag(cmd, "outcome", plan.Outcomes...)
	completeFlag(cmd, "output", "json", "yaml", "csv")
	return cmd
}

func (a viewer) history(cmd *cobra.Command, flags historyFlags, given []string) error {
	wanted, known := text.OneOf(flags.outcome, plan.Outcomes...)
	if flags.outcome != "" && !known {
		return fmt.Errorf("--outcome: %s is not one of %s", text.Quote(flags.outcome), text.Join(plan.Outcomes))
	}
	chosen, isFormat := text.OneOf[format](flags.output, "", "json", "yaml", "csv")
	if !isFormat {
		return fmt.Errorf("--output: %s must be json, yaml or csv", text.Quote(flags.output))
	}
	w, trail, err := a.openTrail(cmd, flags.snapshotFlags)
	if err != nil {
		return err
	}
	within, err := period(flags.since, flags.until, w.now)
	if err != nil {
		return err
	}
	// A tenant has no right to read policies.
	policies, _ := w.stored("")
	scope, err := a.scopeOf(w, trail, policies, given)
	if err != nil {
		return err
	}
	if trail.Fleets, err = readFleets(cmd, w, policies, scope); err != nil {
		return err
	}
	timeline := view.Timeline(trail.Runs(scope), actionsOf(trail, policies, scope))
	if untimed := slices.DeleteFunc(slices.Clone(timeline), func(e view.Entry) bool { return !e.At().IsZero() }); len(untimed) > 0 &&
		flags.since+flags.until != "" {
		say(cmd.ErrOrStderr(), "note: this leaves out %s without a readable time; run history without --since and --until to see all",
			text.Count(len(untimed), "action"))
	}
	answer := historyAnswer{Completeness: trail.Completeness(scope, within), timeline: slices.DeleteFunc(timeline, func(e view.Entry) bool {
		return !within.Has(e.At()) || known && (e.Run == nil || !endedAs(*e.Run, wanted))
	})}
	if err := answer.print(cmd, chosen, flags); err != nil {
		return err
	}
	if flags.check && !answer.Complete {
		return errors.New("the history is not known to be complete for this period; the lines above say what it lacks")
	}
	return nil
}

// endedAs counts a rollback on request as RolledBack too, as the news does.
func endedAs(run view.PastRun, outcome v1alpha1.Outcome) bool {
	return run.Outcome == outcome || outcome == v1alpha1.OutcomeRolledBack && plan.RolledBack(run.Kind, run.Outcome)
}

// lastSecond leaves out the midnight that ends a date, or a run that ended then would be in the next period too.
func lastSecond(typed string, zone *time.Location) (time.Time, error) {
	end, err := schedule.ParseUntil(typed, zone)
	if start, _ := schedule.ParseInstant(typed, zone); end.After(start) {
		end = end.Add(-time.Second)
	}
	return end, err
}

// period reads --since and --until.
func period(since, until string, now time.Time) (view.Period, error) {
	read := func(flag, typed string, parse func(string, *time.Location) (time.Time, error)) (time.Time, error) {
		if typed == "" {
			return time.Time{}, nil
		}
		if d, err := schedule.ParseDuration(typed); err == nil {
			return now.Add(-d), nil
		}
		at, err := parse(typed, time.UTC)
		if err != nil {
			err = fmt.Errorf("--%s takes a duration such as 7d, a date or a time: %w", flag, err)
		}
		return at, err
	}
	from, errSince := read("since", since, schedule.ParseInstant)
	to, errUntil := read("until", until, lastSecond)
	if errSince == nil && !to.IsZero() && to.Before(from) {
		errUntil = fmt.Errorf("--until is %s, which is before --since", text.Time(to))
	}
	return view.Period{From: from, Until: to}, cmp.Or(errSince, errUntil)
}
