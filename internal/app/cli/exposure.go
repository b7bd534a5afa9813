package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

func (a viewer) exposureCommand() *cobra.Command {
	var flags forecastFlags
	var output format
	var contexts contextFlags
	cmd := &cobra.Command{
		Use:   "exposure [POLICY]",
		Short: "Show who is exposed to a security advisory, and when that ends",
		Long: `Exposure exits non-zero if an instance will miss a deadline, or if the exposure is not known. Its forecast is that of simulate.

With -o it prints items, one for each instance and advisory. A field without a value is left out.
  instance, policy, version      Who has the flaw. For a chart, appVersion is what it installs
  id, aliases, severity          Which flaw it is
  since                          The publication, or the later time at which the instance was created or got an affected version
  deadline, fixedIn, expectedAt  When the fix is due, its version, and when the forecast has it verified
  missesDeadline, heldBy         Whether that will be too late, and the reason on the instance's record
  until                          When the fix was verified. A fixed instance is listed while its record has that run`,
		Example: `  kubectl maintenance exposure redis
  kubectl maintenance exposure --contexts test,production
  kubectl maintenance exposure redis --approve -o json`,
		Args: args(0, 1),
		RunE: func(cmd *cobra.Command, given []string) error {
			if contexts.given() {
				return a.exposureOfClusters(cmd, contexts, flags, arg(given, 0), output)
			}
			all, err := a.exposures(cmd, flags, arg(given, 0))
			if err != nil {
				return err
			}
			if output == "" {
				printExposure(newScreen(cmd.OutOrStdout()), all)
			} else if err := output.write(cmd.OutOrStdout(), all); err != nil {
				return err
			}
			return verdictOn(all)
		},
	}
	flags.bind(cmd)
	contexts.bind(cmd, a.app)
	output.bind(cmd, "Print an item for each instance and advisory")
	return cmd
}

// exposures judges the policy of this name or, without a name, all that have advisories.
func (a viewer) exposures(cmd *cobra.Command, flags forecastFlags, name string) (view.Exposure, error) {
	w, ticks, err := a.openForecast(cmd, &flags, name)
	if err != nil {
		return view.Exposure{}, err
	}
	for _, t := range ticks {
		if t.policy.Advisories() == nil {
			say(cmd.ErrOrStderr(), "warning: policy %s has no advisories, so its instances are not judged", t.policy.Name)
		}
	}
	if ticks = slices.DeleteFunc(ticks, func(t tickResult) bool { return t.policy.Advisories() == nil }); len(ticks) == 0 {
		return view.Exposure{},
			errors.New("the exposure is unknown, because no policy that was read has advisories; set spec.version.advisories")
	}
	all := view.Exposure{Items: []view.Exposed{}, Assumptions: map[string][]string{}}
	for _, t := range ticks {
		found, err := a.exposure(cmd, w, t, flags.options)
		if err != nil {
			return view.Exposure{}, err
		}
		before := all.Judged
		for _, item := range t.plan.Items {
			if item.Counted() && a.inNamespace(item.Key()) {
				all.Judged++
			}
		}
		if all.Judged > before {
			all.Policies = append(all.Policies, t.policy.Name)
		}
		maps.Copy(all.Assumptions, found.Assumptions)
		all.Items, all.Unknown = append(all.Items, found.Items...), append(all.Unknown, found.Unknown...)
	}
	if all.Judged == 0 {
		all.Unknown = append(all.Unknown,
			view.Doubt{Policy: ticks[0].policy.Name, Why: "no instance was found; check the namespace, the selector and the files"})
	}
	all.Narrow(a.inNamespace)
	return all, nil
}

func (a viewer) exposure(cmd *cobra.Command, w *snapshot, t tickResult, o forecast.Options) (view.Exposure, error) {
	past, err := a.past(cmd.Context(), w, t)
	if err != nil {
		return view.Exposure{}, err
	}
	now := view.ExposureOf(t.plan, t.policy, past, nil)
	if !slices.ContainsFunc(now.Items, func(x view.Exposed) bool { return x.Until.IsZero() }) {
		return now, nil
	}
	if fault := t.plan.Fleet.Status.SourceError; fault != "" {
		say(cmd.ErrOrStderr(), "warning: there is no forecast for policy %s: %s", t.policy.Name, fault)
		return now, nil
	}
	// A shorter forecast could not tell who makes the last deadline.
	for _, x := range now.Items {
		if x.Until.IsZero() && x.Deadline.After(t.plan.Now) {
			o.For = min(max(o.For, x.Deadline.Sub(t.plan.Now)), forecast.MaxSpan)
		}
	}
	f, err := w.foresee(cmd.Context(), t, o)
	if err != nil {
		return now, err
	}
	foreseen := view.ExposureOf(t.plan, t.policy, past, f)
	foreseen.Assumptions = map[string][]string{t.policy.Name: f.Assumptions}
	return foreseen, nil
}

func (a viewer) past(ctx context.Context, w *snapshot, t tickResult) (view.Past, error) {
	past := view.Past{Runs: map[string][]v1alpha1.PastRun{}, Created: map[string]time.Time{}}
	records, errRecords := a.records(ctx, w, t.policy.Name)
	instances, errInstances := w.Store.List(t.policy.Spec.Instances.TypeRef, "", nil)
	for _, record := range records {
		past.Runs[view.InstanceOf(record)] = record.Status.History
	}
	for _, item := range t.plan.Items {
		if item.Finished != nil {
			past.Runs[item.Key()] = append([]v1alpha1.PastRun{*item.Finished}, past.Runs[item.Key()]...)
		}
	}
	for _, instance := range instances {
		// The store dates a file without a time as created now.
		if created := instance.GetCreationTimestamp().Time; w.kube != nil || created.Before(w.now) {
			past.Created[names.Key(instance.GetNamespace(), instance.GetName())] = created
		}
	}
	return past, cmp.Or(errRecords, errInstances)
}

func instancesOf(e view.Exposure, matches func(view.Exposed) bool) (keys []string) {
	for _, x := range e.Items {
		if matches(x) {
			keys = append(keys, x.Instance)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

func verdictOn(e view.Exposure) (err error) {
	if late := instancesOf(e, func(x view.Exposed) bool { return x.Misses }); len(late) > 0 {
		err = fmt.Errorf("%s will miss a deadline: %s", text.Count(len(late), "instance"), some(late, 5))
	}
	if len(e.Unknown) > 0 {
		err = errors.Join(err, errors.New("the exposure is unknown: "+describeDoubt(e.Unknown[0])))
	}
	return err
}

func describeDoubt(d view.Doubt) string {
	return text.Clip(cmp.Or(d.Instance, "policy "+d.Policy)+": "+d.Why, text.MaxMessage)
}

func printExposure(out screen, e view.Exposure) {
	at := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return stamp(&metav1.Time{Time: t})
	}
	open := [][]string{{"INSTANCE", "VERSION", "ADVISORY", "SEVERITY", "SINCE", "DEADLINE", "FIXED IN", "EXPECTED", "IN TIME", "HELD BY"}}
	for _, x := range e.Items {
		inTime := map[bool]string{true: "no", false: "yes"}[x.Misses]
		if x.Deadline.IsZero() {
			inTime = ""
		}
		if x.AppVersion != "" {
			x.Version += " (app " + x.AppVersion + ")"
		}
		if x.Until.IsZero() {
			open = append(open, []string{x.Instance, x.Version, x.Name, x.Severity, at(x.Since), at(x.Deadline), cmp.Or(x.FixedIn, "no fix"), at(x.ExpectedAt), inTime, x.HeldBy})
		}
	}
	if len(open) > 1 {
		out.table(open)
		say(out, "")
	}
	for _, name := range slices.Sorted(maps.Keys(e.Assumptions)) {
		printAssumptions(out, name, e.Assumptions[name])
	}
	for _, doubt := range e.Unknown {
		say(out, "%s", out.paint(red, "Unknown: "+describeDoubt(doubt)))
	}
	summary := "No instance is exposed, of " + text.Count(e.Judged, "instance") + " judged."
	if exposed := instancesOf(e, func(x view.Exposed) bool { return x.Until.IsZero() }); len(exposed) > 0 {
		summary = "Exposed: " + text.Count(len(exposed), "instance") + "."
		if len(e.Unknown) > 0 {
			summary += " There may be more."
		}
	} else if len(e.Unknown) > 0 {
		summary = "It is not known whether an instance is exposed."
	}
	if fixed := instancesOf(e, func(x view.Exposed) bool { return !x.Until.IsZero() }); len(fixed) > 0 {
		summary += " Fixed earlier: " + text.Count(len(fixed), "instance") + "; -o yaml says when."
	}
	say(out, "%s", out.paint(bold, summary))
}
