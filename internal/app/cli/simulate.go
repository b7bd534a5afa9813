package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// forecastFlags are the question that simulate and report ask.
type forecastFlags struct {
	snapshotFlags
	options forecast.Options
	span    string

	backupTakes, upgradeTakes, hookTakes, rehearsalTakes string
}

func (f *forecastFlags) bind(cmd *cobra.Command) {
	f.snapshotFlags.bind(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.span, "for", "30d", "How far to look ahead")
	flags.StringSliceVar(&f.options.Release, "release", nil, "What if this version appeared now, or as VERSION@TIME later")
	flags.StringSliceVar(&f.options.Fail, "fail", nil, "What if this version or revision failed verification wherever it is tried")
	flags.BoolVar(&f.options.Approve, "approve", false, "Assume that each wave is approved as soon as it needs it")
	const byPast = " (default: as in the records' past runs, or else "
	flags.StringVar(&f.backupTakes, "backup-takes", "", "How long a backup takes"+byPast+"5m)")
	flags.StringVar(&f.upgradeTakes, "upgrade-takes", "", "How long a task takes, and an instance to become healthy after a change"+byPast+"2m)")
	flags.StringVar(&f.hookTakes, "hook-takes", "", "How long each hook and smoke test takes"+byPast+"1m)")
	flags.StringVar(&f.rehearsalTakes, "rehearsal-takes", "", "How long a rehearsal takes"+byPast+"20m)")
}

func (f *forecastFlags) parse() error {
	var errs []error
	read := func(flag, typed string) *time.Duration {
		if typed == "" && flag != "for" {
			return nil
		}
		d, err := schedule.ParseDuration(typed)
		if err == nil && d > forecast.MaxSpan {
			err = errors.New("must be at most 366d")
		} else if err == nil && d < time.Minute && flag == "for" {
			err = errors.New("must be at least 1m")
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("--%s: %w", flag, err))
		}
		return &d
	}
	f.options.For = *read("for", f.span)
	f.options.Takes = forecast.Durations{Backup: read("backup-takes", f.backupTakes), Upgrade: read("upgrade-takes", f.upgradeTakes),
		Hook: read("hook-takes", f.hookTakes), Rehearsal: read("rehearsal-takes", f.rehearsalTakes)}
	return errors.Join(errs...)
}

// openForecast looks at the policies that a forecast is to start from.
func (a *app) openForecast(cmd *cobra.Command, f *forecastFlags, name string) (*snapshot, []tickResult, error) {
	if err := f.parse(); err != nil {
		return nil, nil, err
	}
	w, ticks, err := a.dryTicks(cmd, f.snapshotFlags, name)
	if len(ticks) > 1 && len(f.options.Release)+len(f.options.Fail) > 0 {
		return nil, nil, errors.New("--release and --fail are about one service; name its policy")
	}
	return w, ticks, err
}

// foresee is the one forecast, from which every command has its dates.
func (w *snapshot) foresee(ctx context.Context, start tickResult, o forecast.Options) (*forecast.Forecast, error) {
	return w.ahead.Make(ctx, w.function, w.Runner, start.policy, start.plan, o)
}

func printAssumptions(out screen, policy string, assumptions []string) {
	say(out, "The forecast for policy %s assumes:", policy)
	for _, assumption := range assumptions {
		say(out, "  %s", out.paint(dim, assumption))
	}
	say(out, "")
}

func (a viewer) simulateCommand() *cobra.Command {
	var flags forecastFlags
	var output forecastFormat
	cmd := &cobra.Command{
		Use:   "simulate [POLICY]",
		Short: "Foresee when each instance will be changed, and when the rollout ends",
		Long: `Simulate runs the real steps forward on a copy of the objects, with a fake clock, for up to 366 days. It changes
nothing. A straggler is an instance that starts more than a day after the rest of its wave, or not at all.

A run or a rehearsal takes as long as the median of those that succeeded in the instance's record, or else in the fleet.
The default time of a backup or an upgrade is at most half of the policy's timeout. The source is read once. Other
policies run on the same clock if they select the same instances, or share the groups of a calendar. With a cron line in
operations.schedule, ticks come at its longest interval.

-o ics prints a file by RFC 5545, with one tentative event for each run that has a date. A policy with mode: Observe has
none. With -n the file has nothing of another namespace. An import removes no event that has left the file, so publish
the file and subscribe to it.

An event keeps its id when its date or its target changes, and each turn of a task has its own. The ids change if the
instance is created anew or the policy is renamed. Those of settings and tasks also change if the record is lost. Two
files of one state are the same, unless a run can start at once. With ticks less often than each minute, their times may
differ by one interval.

Someone who may read only one namespace gets the next run of each kind from its records, as an event of 30 minutes at
its earliest start. Someone who may read all records, but lacks another right of the forecast, gets that file only with
-n.`,
		Example: `  kubectl maintenance simulate redis --for 30d
  kubectl maintenance simulate redis --release 7.2.11 --fail 7.2.11
  kubectl maintenance simulate -n shop -o ics > maintenance.ics
  kubectl maintenance simulate -f policy.yaml -f instances/ --now 2027-01-04 -o json`,
		Args: args(0, 1),
		RunE: func(cmd *cobra.Command, given []string) error {
			if output.format == icsFormat {
				return a.exportCalendar(cmd, &flags, arg(given, 0))
			}
			_, all, err := a.forecasts(cmd, &flags, arg(given, 0))
			if err != nil {
				return err
			}
			return show(cmd.OutOrStdout(), output.format, all, printForecast)
		},
	}
	flags.bind(cmd)
	cmd.Flags().VarP(&output, "output", "o", "Print a list with one forecast for each policy, or with ics a calendar file")
	completeFlag(cmd, "output", "json", "yaml", icsFormat)
	return cmd
}

// forecasts plays each whole fleet, and then keeps the rows that -n covers.
func (a viewer) forecasts(cmd *cobra.Command, flags *forecastFlags, name string) (*snapshot, []*forecast.Forecast, error) {
	w, ticks, err := a.openForecast(cmd, flags, name)
	if err != nil {
		return nil, nil, err
	}
	var all []*forecast.Forecast
	for _, l := range ticks {
		f, err := w.foresee(cmd.Context(), l, flags.options)
		if err != nil {
			return nil, nil, err
		}
		f.Narrow(a.inNamespace)
		all = append(all, f)
	}
	return w, all, nil
}

// printOverview is the few lines that people pass on, in the policy's time zone.
func printOverview(out screen, f *forecast.Forecast) {
	zone, err := schedule.LoadZone(f.Zone)
	if err != nil {
		zone = time.UTC
	}
	local := func(t time.Time) string { return view.LocalTime(t, zone) }
	say(out, "Policy %s from %s until %s (%s)", out.paint(bold, f.Policy), local(f.From), local(f.Until), zone)
	for _, wave := range f.Waves {
		line := "no run"
		if wave.Runs > 0 {
			line = fmt.Sprintf("%s to %s, %s", local(wave.Start), local(wave.End), text.Count(wave.Runs, "run"))
		}
		if wave.Unfinished > 0 {
			line += "; " + text.Count(wave.Unfinished, "instance") + " left over"
		}
		say(out, "  %s: %s", out.paint("", map[bool]string{true: "All instances", false: "Wave " + wave.Name}[wave.Name == ""]), line)
	}
	for _, approval := range f.Approvals {
		say(out, "  %s is due by %s; the earlier waves end %s",
			out.paint("", "The approval of "+approval.Target+" for wave "+approval.Wave), local(approval.Due), local(approval.From))
	}
	if len(f.Stragglers) > 0 {
		say(out, "  Stragglers: %s", out.paint("", some(f.Stragglers, 10)))
	}
}

// printForecast has its conclusion last, where a long list leaves it on the screen.
func printForecast(out screen, f *forecast.Forecast) {
	printOverview(out, f)
	rows, succeeded := [][]string{{"START", "END", "INSTANCE", "WAVE", "CHANGE", "OUTCOME"}}, 0
	for _, run := range f.Runs {
		if run.Outcome == v1alpha1.OutcomeSucceeded {
			succeeded++
		}
		rows = append(rows, []string{text.Time(run.Start), text.Time(run.End), run.Instance, run.Wave, view.Change(run.Kind, run.From, run.To), string(run.Outcome)})
	}
	out.section(rows)
	out.section(routeRows(f.Routes))
	unfinished := func(title string, all []forecast.Unfinished) {
		rows := [][]string{{title, "WAVE", "REASON", "MESSAGE"}}
		for _, u := range all {
			rows = append(rows, []string{u.Instance, u.Wave, string(u.Reason), u.Message})
		}
		out.section(rows)
	}
	unfinished("LATER", f.Later)
	unfinished("NEVER, UNLESS SOMEONE ACTS", f.Never)
	say(out, "")
	printAssumptions(out, f.Policy, f.Assumptions)
	summary := fmt.Sprintf("%s, of which %d succeed.", text.Count(len(f.Runs), "run"), succeeded)
	switch {
	case len(f.Later) > 0:
		summary += fmt.Sprintf(" The rollout does not end by %s: %d come later.", text.Time(f.Until), len(f.Later))
	case f.Ends != nil && slices.ContainsFunc(f.Runs, func(run forecast.Run) bool { return run.End.After(*f.Ends) }):
		summary += " The last ends at " + text.Time(*f.Ends) + ", apart from the later turns of tasks."
	case f.Ends != nil && len(f.Never) == 0:
		summary += " The rollout ends at " + text.Time(*f.Ends) + "."
	case f.Ends != nil:
		summary += " The last ends at " + text.Time(*f.Ends) + "."
	}
	if len(f.Never) > 0 {
		summary += " " + text.Count(len(f.Never), "instance") + " would never be maintained."
	}
	say(out, "%s", out.paint(bold, summary))
}
