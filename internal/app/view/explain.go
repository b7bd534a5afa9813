package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/gate"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/halt"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A Verdict is a gate's.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "Pass"
	Hold Verdict = "Hold"
	// Skipped gates do not apply to the run.
	Skipped Verdict = "Skipped"
	// Off gates are not in the policy.
	Off Verdict = "Off"
)

// Only explain has these, because a tick that does not run cannot store them.
const (
	gateTick     v1alpha1.Gate   = "Tick"
	reasonNoTick v1alpha1.Reason = "NoTick"
)

// A Gate is one line of an Explanation. A gate with several objections has several.
type Gate struct {
	Gate    v1alpha1.Gate   `json:"gate"`
	Verdict Verdict         `json:"verdict"`
	Reason  v1alpha1.Reason `json:"reason,omitempty"`
	Message string          `json:"message,omitempty"`
	// Unblock is the command that would end the hold.
	Unblock string `json:"unblock,omitempty"`
}

// An Explanation is what a tick would decide about an instance now.
type Explanation struct {
	Policy   string            `json:"policy"`
	Instance string            `json:"instance"`
	At       time.Time         `json:"at,omitzero"`
	Phase    v1alpha1.Phase    `json:"phase"`
	Reason   v1alpha1.Reason   `json:"reason,omitempty"`
	Message  string            `json:"message,omitempty"`
	Version  v1alpha1.Movement `json:"version,omitzero"`
	Revision v1alpha1.Movement `json:"revision,omitzero"`
	Wave     string            `json:"wave,omitempty"`
	// Calendars are those that bind the instance.
	Calendars []string `json:"calendars,omitempty"`
	// Stored is the record's phase and reason, where they are different.
	Stored string `json:"stored,omitempty"`
	// NextWindow is the first time at which windows, freezes and the notice allow a start.
	NextWindow *metav1.Time `json:"nextWindow,omitempty"`
	Outlook
	// FromRecord is true if only the record was read. There are no Gates then.
	FromRecord bool   `json:"fromRecord,omitempty"`
	Gates      []Gate `json:"gates"`
	// Offers are the choices after a failure, the safest first.
	Offers    []advice.Offer           `json:"offers,omitempty"`
	Run       *v1alpha1.Run            `json:"run,omitempty"`
	Request   *v1alpha1.UpgradeRequest `json:"request,omitempty"`
	EndOfLife string                   `json:"endOfLife,omitempty"`
	Notices   []v1alpha1.Notice        `json:"notices,omitempty"`
	// Warnings are the Events of the last run's Jobs and of the instance's pods, the newest first.
	Warnings []Warning `json:"warnings,omitempty"`
}

// A Warning is an Event of that type. Its words are somebody else's.
type Warning struct {
	At      time.Time `json:"at"`
	Object  string    `json:"object"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
}

type explainer struct {
	plan   *plan.Plan
	policy *policy.Policy
	item   *plan.Item
	order  plan.Order
	holds  []plan.Hold
	// halt is that of the order's target, if it has one.
	halt *halt.Halt
}

// Explain explains an item of a tick's finished plan.
func Explain(p *plan.Plan, pol *policy.Policy, item *plan.Item) Explanation {
	assessor, s := assess.New(p, pol), item.Status
	e := explainer{plan: p, policy: pol, item: item}
	e.order, e.holds = assessor.Next(item)
	for i, hold := range e.holds {
		if hold.Gate == v1alpha1.GateCalendar {
			e.holds[i].ForOperator = advice.Facts(p.CalendarFault.Message)
		}
	}
	for _, name := range plan.Targets(e.order.To) {
		e.halt = cmp.Or(e.halt, assessor.Halts.Of(name))
	}
	if plan.GoalOf(e.order.To) == plan.Settings {
		e.halt = assessor.Halts.Of(string(plan.Settings))
	}
	out := Explanation{
		Policy: pol.Name, Instance: item.Key(), At: p.Now, Phase: s.Phase, Reason: s.Reason, Message: e.message(),
		Version: s.Version, Revision: s.Revision, Calendars: calendarsOf(p, item),
		Wave: s.Wave, Run: s.Run, Request: item.TenantRequest(), Notices: s.Notices, Offers: e.offers(), Outlook: outlookOf(s),
	}
	if s.EndOfLife != nil {
		out.EndOfLife = plan.DescribeEndOfLife(*s.EndOfLife, pol.Zone)
	}
	if was := item.Record; was.Phase != "" && (was.Phase != s.Phase || was.Reason != s.Reason) {
		out.Stored = strings.TrimSuffix(string(was.Phase)+", "+string(was.Reason), ", ")
	}
	if r := item.TenantRequest(); r != nil && r.At != nil && r.At.After(p.Now) {
		out.NextWindow = r.At
	} else if out.NextWindow = assessor.Earliest(item, e.order); s.NextWindow != nil && out.NextWindow.Before(s.NextWindow) {
		out.NextWindow = s.NextWindow // A failed attempt waits for a later one.
	}
	for _, row := range plan.Gates {
		gate, before := row.Name, len(out.Gates)
		for _, hold := range e.holds {
			if hold.Gate == gate {
				out.Gates = append(out.Gates, Gate{Gate: gate, Verdict: Hold, Reason: hold.Reason, Message: cmp.Or(hold.ForOperator, hold.Message), Unblock: e.unblock(hold)})
				if hold.Message == out.Message {
					out.Message = cmp.Or(hold.ForOperator, hold.Message)
				}
			}
		}
		if len(out.Gates) == before && !row.Unlisted {
			verdict, message := e.clear(row)
			out.Gates = append(out.Gates, Gate{Gate: gate, Verdict: verdict, Message: message})
		}
	}
	return out
}

// WithoutTick puts a tick that does not run before all gates, whose verdicts are then only what a tick would decide.
func (e *Explanation) WithoutTick(why, command string) {
	e.Gates = slices.Insert(e.Gates, 0, Gate{Gate: gateTick, Verdict: Hold, Reason: reasonNoTick, Message: why, Unblock: command})
	if e.Phase == v1alpha1.PhaseWaiting {
		e.Reason, e.Message = reasonNoTick, "No tick runs, so nothing starts. The other gates show what a tick would decide."
	}
}

// clear words a gate that has no objection.
func (e explainer) clear(row plan.Gate) (Verdict, string) {
	pol, item, to := e.policy, e.item, plan.Describe(e.order.To)
	name, run := row.Name, item.Status.Run
	switch {
	case !row.Used(&pol.Spec, item):
		return Off, ""
	case e.order.Skips(name), name == v1alpha1.GateTenantSuspension && item.Overdue && !plan.IsUpkeep(e.order.To):
		return Skipped, "it does not apply to this run"
	case name == v1alpha1.GateHooks:
		return Pass, describeHooks(pol, run)
	case run != nil && run.WrittenAt != nil && name != v1alpha1.GateBackup:
		return Pass, "the change has been made"
	case to == "" && !row.Always && run == nil:
		return Skipped, "nothing is due"
	case !item.Applies(e.order, plan.Hold{Gate: name}) && !plan.Is(e.order.Kind, plan.Planned) && name != v1alpha1.GateBackup:
		return Skipped, "it does not apply to a " + strings.ToLower(string(e.order.Kind))
	}
	switch fleet := e.plan.Fleet.Status; name {
	case v1alpha1.GateTarget:
		if to == "" && pol.Version == nil && pol.Revision == nil {
			return Pass, "no setting is pending, and no task is due"
		} else if to == "" {
			return Pass, "there is nothing newer that the policy allows"
		}
		return Pass, to + ", asked for by " + e.order.By
	case v1alpha1.GateCalendar:
		return Pass, "each calendar that selects the policy is valid"
	case v1alpha1.GateRest:
		return e.describeRest()
	case v1alpha1.GateHealth:
		if len(pol.Metrics.Queries) > 0 {
			return Pass, "no query was sent; this goes by what the last tick has found"
		}
		return Pass, ""
	case v1alpha1.GateRehearsal:
		if past := item.Rehearsals().Of(e.order.To); past != nil {
			return Pass, "it passed at " + text.Time(past.At.Time)
		}
		return Skipped, "this change is not rehearsed"
	case v1alpha1.GateWaves:
		if len(pol.Rollout.Waves) == 0 {
			return Pass, "it goes first, or the first instance has proved " + to
		}
		return Pass, "wave " + item.Status.Wave + " may have " + to
	case v1alpha1.GateWindow:
		if slices.Contains(item.Overruled, plan.GoalOf(e.order.To)) {
			return Pass, "open for this task, because of its deadline"
		}
		if end, _ := gate.NewTimetables(e.plan, pol).Of(item).Open(e.plan.Now); !end.IsZero() {
			return Pass, "open until " + text.Time(end)
		}
		return Pass, "open"
	case v1alpha1.GateBudget:
		return Pass, fmt.Sprintf("%d of %s in use", len(fleet.Slots), text.Count(fleet.Budget, "slot"))
	case v1alpha1.GateBackup:
		if run != nil && run.Backup != nil && run.Backup.FinishedAt != nil {
			return Pass, "backup " + run.Backup.Name + " is proven"
		}
		if task := pol.TaskNamed(e.order.To.Task); task != nil && !task.Backup {
			return Skipped, "this task takes none"
		}
		return Pass, "the change waits until one is proven"
	default:
		return Pass, ""
	}
}

func describeHooks(pol *policy.Policy, run *v1alpha1.Run) string {
	var all []string
	for _, hook := range pol.Hooks {
		state := string(hook.When)
		for _, ran := range cmp.Or(run, &v1alpha1.Run{}).Hooks {
			if ran.Name == hook.Name {
				state += ", " + string(ran.State)
			}
		}
		all = append(all, hook.Name+" ("+state+")")
	}
	return text.Join(all)
}
