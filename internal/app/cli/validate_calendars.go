package cli

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func calendarsIn(set *files.Set, compiled map[string]*policy.Policy) setup.Calendars {
	c := setup.Calendars{Policies: slices.Clone(set.Policies), Compiled: maps.Clone(compiled), OnlyFiles: true,
		Source: func(name string) string { return cmp.Or(set.CalendarSource(name), "the cluster") }}
	for _, written := range set.Calendars {
		c.All = append(c.All, policy.CompileCalendar(written.Name, written.Spec))
	}
	return c
}

// addFromCluster adds the policies and the calendars that the files lack.
func (a installer) addFromCluster(cmd *cobra.Command, c *setup.Calendars) error {
	k, err := a.connect()
	if err != nil {
		return err
	}
	policies, errPolicies := listAs[v1alpha1.MaintenancePolicy](cmd.Context(), k, cluster.Policy, metav1.ListOptions{})
	calendars, errCalendars := k.list(cmd.Context(), cluster.Calendar, metav1.ListOptions{})
	if errors.Is(errCalendars, errNoKind) {
		errCalendars = nil
	}
	for _, stored := range policies {
		if !slices.ContainsFunc(c.Policies, func(p *v1alpha1.MaintenancePolicy) bool { return p.Name == stored.Name }) {
			c.Policies = append(c.Policies, stored)
			c.Compiled[stored.Name], _ = policy.Compile(stored.Name, stored.Spec) // An invalid one is for doctor to find.
		}
	}
	c.All, c.OnlyFiles = policy.ReadCalendars(calendars).With(c.All), false
	return cmp.Or(errPolicies, errCalendars)
}
