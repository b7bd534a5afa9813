package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const askForCalendars = "ask for the right to list maintenancecalendars." + v1alpha1.Group

func warnOnce(out io.Writer) func(string) {
	said := sets.New[string]()
	return func(warning string) {
		if !said.Has(warning) {
			said.Insert(warning)
			say(out, "warning: %s", warning)
		}
	}
}

// listCalendars finds none in a cluster without their CRD. For someone who may not list them, it goes by the fleets.
func (w *snapshot) listCalendars(ctx context.Context) ([]*cluster.Object, error) {
	objects, err := w.kube.list(ctx, cluster.Calendar, metav1.ListOptions{})
	if errors.Is(err, errNoKind) {
		return nil, nil
	}
	if !apierrors.IsForbidden(err) {
		return objects, err
	}
	fleets, errFleets := listAs[v1alpha1.MaintenanceFleet](ctx, w.kube, cluster.Fleet, metav1.ListOptions{})
	if errFleets != nil {
		return nil, errFleets
	}
	for _, fleet := range fleets {
		if names := fleet.Status.Calendars.Names; len(names) > 0 {
			return nil, fmt.Errorf("the answer would leave out calendar %s, which binds policy %s; %s: %w",
				text.Join(names), fleet.Name, askForCalendars, err)
		}
	}
	w.warn("you may not list calendars, so this assumes that there is none. No fleet names one. To be sure, " + askForCalendars)
	return nil, nil
}

// assumeCalendarsRead lets calendars from Git bind a dump from before their installation. Those of a dump bind as they did there.
func (w *snapshot) assumeCalendarsRead(object *cluster.Object) {
	if cluster.TypeOf(object) == cluster.Fleet && cluster.Field(object, "status", "calendars", "names") == nil &&
		!slices.ContainsFunc(w.files.Calendars, func(c *v1alpha1.MaintenanceCalendar) bool { return c.UID != "" }) {
		cluster.Set(object, true, "status", "calendars", "read")
	}
}

// calendars are all that the snapshot has, valid or not.
func (w *snapshot) calendars() (policy.Calendars, error) {
	objects, err := w.Store.List(cluster.Calendar, "", nil)
	return policy.ReadCalendars(objects), err
}

// calendarsOf are those that select a policy.
func (w *snapshot) calendarsOf(name string) (policy.Calendars, error) {
	stored, errPolicy := w.Store.Get(cluster.Policy, "", name)
	all, err := w.calendars()
	return all.Selecting(cmp.Or(stored, &cluster.Object{}).GetLabels()), cmp.Or(errPolicy, err)
}

// fleetStatus is empty where there is no fleet that can be read. The steps report why.
func (w *snapshot) fleetStatus(name string) v1alpha1.FleetStatus {
	if object, _ := w.Store.Get(cluster.Fleet, "", name); object != nil {
		if fleet, err := cluster.As[v1alpha1.MaintenanceFleet](object); err == nil {
			return fleet.Status
		}
	}
	return v1alpha1.FleetStatus{}
}

// unreadCalendars says which calendars select a policy and do not bind it, or nothing.
func (w *snapshot) unreadCalendars(name string) string {
	if !view.IgnoresCalendars(w.fleetStatus(name)) {
		return ""
	}
	selecting, _ := w.calendarsOf(name) // None of them binds, so the answer is true without them.
	return view.Unread(name, selecting.Names())
}

// checkCalendars comes before a preview. It warns where the policy's calendars are not those that the user may expect.
func (w *snapshot) checkCalendars(name string) error {
	fleet := w.fleetStatus(name)
	if view.IgnoresCalendars(fleet) {
		if warning := w.unreadCalendars(name); warning != "" {
			w.warn(warning)
		}
		return nil
	}
	all, err := w.calendars()
	missing := sets.List(sets.New(fleet.Calendars.Names...).Delete(all.Names()...))
	if len(missing) > 0 && w.files != nil {
		w.warn(fmt.Sprintf("the files lack calendar %s, which binds policy %s, so its freezes, its rest and its groups are missing; "+
			"add the output of: kubectl get maintenancecalendars -o yaml", text.Join(missing), name))
	}
	return err
}

// sharesGroups is true of two policies that one calendar with a spread selects.
func (w *snapshot) sharesGroups(name string, other *v1alpha1.MaintenancePolicy) bool {
	selecting, _ := w.calendarsOf(name) // checkCalendars reports that.
	return selecting.Selecting(other.Labels).HaveSpreads()
}

// hearEarlier lets the policies that go before one in its groups say what they have due. In a live cluster their ticks have done that.
func (w *snapshot) hearEarlier(cmd *cobra.Command, pol *policy.Policy) error {
	if w.atPresent || view.IgnoresCalendars(w.fleetStatus(pol.Name)) {
		return nil
	}
	calendars, errCalendars := w.calendars()
	all, _ := w.stored("") // A policy that cannot be read has nothing due.
	order := calendars.OrderOf(all)
	for _, stored := range all {
		earlier, invalid := w.compile(stored)
		if invalid != nil || earlier.Observe || !order.PrecedesAnywhere(earlier.Name, pol.Name) {
			continue
		}
		if err := w.hear(cmd, earlier); err != nil {
			w.warn(fmt.Sprintf("policy %s goes first in the groups of a calendar, and what it has due is taken from its last tick: %s",
				earlier.Name, err))
		}
	}
	return errCalendars
}

func (w *snapshot) hear(cmd *cobra.Command, pol *policy.Policy) error {
	if err := w.takeInOther(cmd, pol); err != nil {
		return err
	}
	p, err := w.fork().dryTick(cmd.Context(), pol)
	if err != nil {
		return err
	}
	fleet, errFleet := w.Store.Get(cluster.Fleet, "", pol.Name)
	told, errTold := cluster.From(p.Fleet.Status.Calendars)
	if err := cmp.Or(errFleet, errTold); err != nil {
		return err
	}
	fleet = cmp.Or(fleet, cluster.Update(cluster.Fleet, "", pol.Name, "", ""))
	cluster.Set(fleet, told.Object, "status", "calendars")
	w.Store.Put(fleet)
	return nil
}
