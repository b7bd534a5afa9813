package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/internal/app/agenda"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const icsFormat format = "ics"

// A forecastFormat is a format, or a calendar file.
type forecastFormat struct{ format }

func (*forecastFormat) Type() string { return "json|yaml|ics" }

func (f *forecastFormat) Set(s string) error {
	chosen, ok := text.OneOf(s, "json", "yaml", icsFormat)
	if !ok {
		return errors.New("must be json, yaml or ics")
	}
	f.format = chosen
	return nil
}

// exportCalendar writes the forecast as a calendar file. Notes go to standard error, so that the file stays valid.
func (a viewer) exportCalendar(cmd *cobra.Command, flags *forecastFlags, name string) error {
	if flags.now == "" {
		// A forecast's ticks count from now, so each export would otherwise have other seconds in its dates.
		flags.now = text.Time(time.Now().Truncate(time.Minute).Add(time.Minute))
	}
	events, err := a.foreseenEvents(cmd, flags, name)
	if o := flags.options; apierrors.IsForbidden(err) && len(o.Release)+len(o.Fail) == 0 && !o.Approve {
		events, err = a.recordedEvents(cmd, flags, name, err)
	}
	if err != nil {
		return err
	}
	return agenda.WriteICS(cmd.OutOrStdout(), events)
}

func (a viewer) foreseenEvents(cmd *cobra.Command, flags *forecastFlags, name string) (events []agenda.Event, _ error) {
	w, forecasts, err := a.forecasts(cmd, flags, name)
	if err != nil {
		return nil, err
	}
	for _, f := range forecasts {
		stored, errPolicy := w.stored(f.Policy)
		records, errRecords := w.recordsIn(cmd.Context(), "", f.Policy)
		if err := cmp.Or(errPolicy, errRecords); err != nil {
			return nil, err
		}
		// Its forecast assumes that it is enforced, and an event has no place for assumptions.
		if policy.Observes(stored[0].Spec) {
			say(cmd.ErrOrStderr(), "note: policy %s has mode: Observe, so it has no events; simulate without -o shows what it would do", f.Policy)
			continue
		}
		events = append(events, agenda.FromForecast(f, records)...)
		if left := len(f.Later) + len(f.Never); left > 0 {
			say(cmd.ErrOrStderr(), "note: policy %s has runs without a date for %s; simulate without -o says why",
				f.Policy, text.Count(left, "instance"))
		}
	}
	return events, nil
}

// recordedEvents is for someone who may read only the records of one namespace. Refusal is why they get no forecast.
func (a viewer) recordedEvents(cmd *cobra.Command, flags *forecastFlags, name string, refusal error) (events []agenda.Event, _ error) {
	w, err := a.open(cmd, flags.snapshotFlags)
	if err != nil {
		return nil, err
	}
	// Someone who asks for all namespaces, and sees them, must not publish the calendar of one in their place.
	if a.overrides.Context.Namespace == "" {
		if _, err := w.recordsIn(cmd.Context(), "", name); !apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("%w; for the dates in the records of one namespace, give -n", refusal)
		}
	}
	records, namespace, err := a.tenantRecords(cmd.Context(), w, name, "")
	if err != nil {
		return nil, err
	}
	if len(records) == 0 && name != "" {
		return nil, fmt.Errorf("namespace %s has no maintenance record of policy %s; check the name and -n", namespace, text.Quote(name))
	}
	observing := sets.New[string]()
	for _, record := range records {
		events = append(events, agenda.FromRecord(record, w.now.Add(flags.options.For))...)
		if record.Status.ObserveOnly {
			observing.Insert(record.Spec.Policy)
		}
	}
	for _, name := range sets.List(observing) {
		say(cmd.ErrOrStderr(), "note: policy %s has mode: Observe, so it starts no run", name)
	}
	say(cmd.ErrOrStderr(), "note: you may not read all that a forecast needs, so this calendar has the dates of the records in namespace %s. "+
		"Those are the earliest starts of the next runs, and a run without a date is left out", namespace)
	return events, nil
}
