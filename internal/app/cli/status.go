package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const (
	watchEvery = 2 * time.Second
	// maxAttention keeps a whole fleet on one screen. The other formats have all.
	maxAttention = 10
)

func (a viewer) statusCommand() *cobra.Command {
	var flags snapshotFlags
	var output format
	var watch, check bool
	var contexts contextFlags
	cmd := &cobra.Command{
		Use:   "status [POLICY]",
		Short: "Show the fleet by policy and wave",
		Long: `Status reads the stored fleets and records. With -n it lists the instances in that namespace, and needs only the right
to read their records. It lists a restore that has failed for a week, or until one succeeds. It warns if no tick has
succeeded for 10 minutes.

--check fails on any reason on the fleet but ShortOfTime, even an approval, and on any Stalled record. It also fails on a
listed restore, on a tick that is gone or has not succeeded for 10 minutes, and on a calendar that selects the policy
and that the tick does not read. It can judge the tick only with the right to list CronOperations. It leaves a failed
scheduled backup to the alerts. With -o json, needsPerson lists what it has found.`,
		Example: `  kubectl maintenance status
  kubectl maintenance status redis --watch
  kubectl maintenance status redis --check
  kubectl maintenance status --contexts test,staging,production
  kubectl maintenance status redis -o json`,
		Args: args(0, 1),
		RunE: func(cmd *cobra.Command, given []string) error {
			if watch && len(flags.paths) > 0 {
				return errors.New("--watch follows a cluster, so it does not go with -f")
			}
			if watch && check {
				return errors.New("--watch does not end, so it does not go with --check")
			}
			if contexts.given() {
				return a.statusOfClusters(cmd, contexts, arg(given, 0), output, check)
			}
			w, err := a.open(cmd, flags)
			if err != nil {
				return err
			}
			if watch {
				return a.watchStatus(cmd.Context(), w, arg(given, 0), cmd.OutOrStdout(), output)
			}
			statuses, err := a.statuses(cmd.Context(), w, arg(given, 0))
			if err != nil {
				return err
			}
			if err := show(cmd.OutOrStdout(), output, statuses, printStatus); err != nil || !check {
				return err
			}
			return needPerson(statuses)
		},
	}
	flags.bindFiles(cmd)
	contexts.bind(cmd, a.app)
	output.bind(cmd, "Print a list with one entry for each policy")
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "Show it again whenever it changes, until interrupted")
	cmd.Flags().BoolVar(&check, "check", false, "Exit with 1 if a person is needed")
	return cmd
}

// needPerson is nil where time alone moves everything on.
func needPerson(statuses []view.Status) error {
	var needs []string
	for _, s := range statuses {
		if len(s.NeedsPerson) > 0 {
			needs = append(needs, "policy "+s.Policy+": "+some(s.NeedsPerson, maxAttention))
		}
	}
	if len(needs) == 0 {
		return nil
	}
	return errors.New("a person is needed for " + strings.Join(needs, "; for "))
}

func (a viewer) statuses(ctx context.Context, w *snapshot, name string) ([]view.Status, error) {
	statuses, err := a.fleetStatuses(ctx, w, name)
	if apierrors.IsForbidden(err) {
		return a.tenantStatuses(ctx, w, name)
	}
	return statuses, err
}

func (a viewer) fleetStatuses(ctx context.Context, w *snapshot, name string) ([]view.Status, error) {
	policies, err := w.stored(name)
	if err != nil {
		return nil, err
	}
	var statuses []view.Status
	ticks, allTicks := w.ticks(policies)
	for _, pol := range policies {
		object, errFleet := w.Store.Get(cluster.Fleet, "", pol.Name)
		records, errRecords := a.records(ctx, w, pol.Name)
		if err := cmp.Or(errFleet, errRecords); err != nil {
			return nil, err
		}
		fleet := &v1alpha1.MaintenanceFleet{Status: v1alpha1.FleetStatus{Reason: "NoTick", Message: "no tick has stored a fleet; see kubectl maintenance doctor, or plan for a preview"}}
		if object != nil {
			if fleet, err = cluster.As[v1alpha1.MaintenanceFleet](object); err != nil {
				return nil, err
			}
		}
		status := view.StatusOf(pol, fleet, records, w.now)
		status.NoteUnread(w.unreadCalendars(pol.Name))
		if a.overrides.Context.Namespace != "" {
			status.Instances = explainRecords(records)
		}
		if tick := ticks[pol.Name]; tick != nil {
			status.Ticked(tick.GetCreationTimestamp().Time, lastSuccess(tick), w.now)
		} else if allTicks && object != nil {
			status.LacksTick()
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

// ticks has the tick of each policy that succeeded last, whatever its name.
// Files may lack one, and not everyone who may read records may read CronOperations.
func (w *snapshot) ticks(policies []*v1alpha1.MaintenancePolicy) (ticks map[string]*cluster.Object, all bool) {
	ticks = map[string]*cluster.Object{}
	objects, err := w.Store.List(cluster.CronOperation, "", nil)
	for _, object := range objects {
		read := readPipelines([]*cluster.Object{object})
		for _, pol := range policies {
			isTick := object.GetName() == pipeline.TickName(pol.Name) || len(read) > 0 && read[0].IsTick() && read[0].Policy == pol.Name
			if other := ticks[pol.Name]; isTick && (other == nil || lastSuccess(object).After(lastSuccess(other))) {
				ticks[pol.Name] = object
			}
		}
	}
	return ticks, err == nil && w.kube != nil
}

// lastSuccess is zero before the first.
func lastSuccess(tick *cluster.Object) time.Time {
	last, _ := time.Parse(time.RFC3339, cluster.String(tick, "status", "lastSuccessfulTime"))
	return last
}

// watchStatus lists the records again only when a fleet has changed, or has been quiet for a while.
func (a viewer) watchStatus(ctx context.Context, w *snapshot, name string, out io.Writer, output format) error {
	var seen, shown string
	var readAt time.Time
	err := poll(ctx, watchEvery, func() (bool, error) {
		fleets, err := w.kube.list(ctx, cluster.Fleet, metav1.ListOptions{})
		if apierrors.IsForbidden(err) {
			err, seen = nil, "" // A tenant's few records are read each time.
		}
		if err == nil && plan.Fingerprint(fleets) == seen && time.Since(readAt) < 15*watchEvery {
			return false, nil
		}
		var statuses []view.Status
		w.now = time.Now().UTC().Truncate(time.Second)
		if w.reload(ctx); err == nil {
			statuses, err = a.statuses(ctx, w, name)
		}
		if err != nil {
			return false, err
		}
		// The records of a tick land after its fleet as often as before it, so a change is read twice.
		if plan.Fingerprint(statuses) == shown {
			seen, readAt = plan.Fingerprint(fleets), time.Now()
			return false, nil
		}
		switch {
		case output == "" && newScreen(out).terminal:
			_, _ = fmt.Fprint(out, "\x1b[H\x1b[2J") // As in say.
		case shown != "" && output != "json":
			say(out, "---")
		}
		shown = plan.Fingerprint(statuses)
		return false, show(out, output, statuses, printStatus)
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // An interrupt is how a watch ends.
	}
	return err
}

// statusStops words the fleet's reason and its halts.
func statusStops(s view.Status, withReason bool) (lines []string) {
	switch reason := string(s.Reason) + ": " + s.Message; {
	case s.Reason == "", !withReason:
	case s.Reason == v1alpha1.ReasonShortOfTime:
		lines = append(lines, "Warning: "+reason)
	default:
		lines = append(lines, reason)
	}
	for _, halt := range s.Halts {
		if halt.Message() != s.Message {
			lines = append(lines, string(halt.Reason)+": "+halt.Message())
		}
	}
	return lines
}

// statusDoubts words what a status may lack.
func statusDoubts(s view.Status) (lines []string) {
	if s.Warning != "" {
		lines = append(lines, "Warning: "+s.Warning)
	}
	if s.UnreadCalendars != "" {
		lines = append(lines, "Warning: "+s.UnreadCalendars)
	}
	if s.AdvisoriesError != "" {
		lines = append(lines, "The exposure to advisories is unknown: "+s.AdvisoriesError)
	}
	return lines
}

func printStatus(out screen, s view.Status) {
	c := s.Counts
	say(out, "%s  %s up to date", out.paint(bold, s.Policy), bar(int(c.UpToDate), int(c.Instances), barWidth))
	budget := fmt.Sprintf(" (budget %d)", s.Budget)
	if s.FromRecords {
		budget = ""
	}
	line := fmt.Sprintf("%d in flight%s, %d waiting, %d suspended, %d failed", c.InFlight, budget, c.Waiting, c.Suspended, c.Failed)
	if s.FailedRestores > 0 {
		line += ", " + text.Count(s.FailedRestores, "failed restore")
	}
	if s.LastTick != nil {
		line += "; last tick " + text.Time(*s.LastTick)
	}
	say(out, "%s", line)
	if len(s.Calendars) > 0 {
		say(out, "%s", out.paint("", "Calendars: "+text.Join(s.Calendars)))
	}
	if c.Unhealthy > 0 {
		say(out, "%d of those that are up to date are unhealthy", c.Unhealthy)
	}
	if c.PassingOver > 0 && !s.FromRecords {
		say(out, "%d of those that are up to date will not take something newer; to see what, run: %s",
			c.PassingOver, advice.Plugin("versions", s.Policy))
	}
	var unapproved []string
	for _, wave := range s.Waves {
		unapproved = append(unapproved, wave.Unapproved...)
	}
	// The table of waves says which of them needs an approval.
	for _, line := range statusStops(s, s.Reason != v1alpha1.ReasonApprovalNeeded || len(unapproved) == 0) {
		say(out, "%s", out.paint(red, line))
	}
	if len(s.AlsoHalted) > 0 {
		say(out, "%s", out.paint("", "Halted too, with no instance waiting for it: "+strings.Join(s.AlsoHalted, ", ")))
	}
	for _, line := range statusDoubts(s) {
		say(out, "%s", out.paint(red, line))
	}
	printInstances(out, s.Instances)
	waves := [][]string{{"WAVE", "UP TO DATE", "IN FLIGHT", "FAILED", "NEXT WINDOW", "STATE"}}
	for _, wave := range s.Waves {
		c := wave.Counts
		waves = append(waves, []string{wave.Name, bar(int(c.UpToDate), int(c.Instances), barWidth/2),
			fmt.Sprint(c.InFlight), fmt.Sprint(c.Failed), stamp(wave.NextWindow), wave.State})
	}
	out.section(waves)
	if len(s.Waves) == 0 && len(s.Targets) > 0 {
		say(out, "%s", out.paint("", strings.TrimSuffix("Moving to "+some(s.Targets, 5)+"; next window "+stamp(s.NextWindow), "; next window ")))
	}
	for _, canary := range s.Canaries {
		say(out, "%s", out.paint("", canary.Target+" soaks on its canary until "+text.Time(canary.SoaksUntil)))
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(unapproved))) {
		say(out, "To approve %s, run: %s", name, advice.Plugin("rollout", "approve", s.Policy, name))
	}
	upkeep := [][]string{{"SETTING OR TASK", "WAITING", "HELD", "NOT BEFORE", "DEADLINE"}}
	for _, u := range s.Upkeep {
		upkeep = append(upkeep, []string{u.Name, fmt.Sprint(u.Waiting), fmt.Sprint(u.Held), stamp(u.NotBefore), stamp(u.Deadline)})
	}
	out.section(upkeep)
	reasons := [][]string{{"REASON", "INSTANCES"}}
	for _, reason := range slices.SortedFunc(maps.Keys(s.Reasons), func(a, b v1alpha1.Reason) int {
		return cmp.Or(cmp.Compare(s.Reasons[b], s.Reasons[a]), cmp.Compare(a, b))
	}) {
		reasons = append(reasons, []string{string(reason), fmt.Sprint(s.Reasons[reason])})
	}
	out.section(reasons)
	requests := [][]string{{"REQUEST", "PROGRESS"}}
	for _, request := range s.Requests {
		requests = append(requests, []string{request.Name, progressBar(request.Progress)})
	}
	out.section(requests)
	attention := [][]string{{"NEEDS ATTENTION", "REASON", "MESSAGE"}}
	for _, entry := range s.Attention[:min(len(s.Attention), maxAttention)] {
		attention = append(attention, []string{entry.Instance, entry.Reason, entry.Message})
	}
	out.section(attention)
	if len(s.Attention) > maxAttention {
		say(out, "and %d more; -o yaml lists all", len(s.Attention)-maxAttention)
	}
}
