package simulation_test

import (
	"context"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// This file has a person who knows only what the fleet, the records and the explain that they offer say, and promise 14.

// A command is one of kubectl maintenance rollout, as a message offers it.
type command struct{ verb, policy, subject string }

const retry, resume, approve = "retry", "resume", "approve"

var offered = regexp.MustCompile(`kubectl maintenance rollout (retry|resume|approve) ([\w-]+)(?: (r\d+/r\d+|task/\w+|[\w.-]*\d))?`)

func commandsIn(message string) (all []command) {
	for _, match := range offered.FindAllStringSubmatch(message, -1) {
		all = append(all, command{verb: match[1], policy: match[2], subject: match[3]})
	}
	return all
}

// checkOffers makes sure that all which a tenant can read offers only commands that it may run, on its own instance, and explain first.
func (w *world) checkOffers(write *cluster.Object) {
	if t := cluster.TypeOf(write); t != cluster.Record &&
		(t != cluster.Event || cluster.String(write, "involvedObject", "kind") == v1alpha1.KindPolicy) {
		return
	}
	own := write.GetNamespace()
	testkit.EachText(testkit.Unpacked(write), func(message string) {
		for i, c := range testkit.CommandsIn(message) {
			kind := testkit.TenantKindOf(c)
			w.require(14, kind != "", "the %s of %s offers %q, which a tenant may not run", write.GetKind(), own, c)
			w.require(14, (i == 0) == (kind == "explain"), "the %s of %s does not offer explain first: %s", write.GetKind(), own, message)
			w.require(14, strings.HasSuffix(c, " "+names.Key(own, own)) || strings.Contains(c, " "+own+" -n "+own+" "),
				"the %s of %s offers %q, which is for another instance", write.GetKind(), own, c)
		}
	})
}

var offersExplain = regexp.MustCompile(`kubectl maintenance explain ([\w-]+) (r\d+/r\d+)`)

// explained pastes the explain that a record's message offers, with the platform team's rights. It returns what that says of
// the record's own reason. Without that offer the person learns nothing, and explain's ways past other holds are not taken.
func (w *world) explained(message string) string {
	match := offersExplain.FindStringSubmatch(message)
	if match == nil {
		return ""
	}
	stored := convert[v1alpha1.MaintenancePolicy](w, w.view(cluster.Update(cluster.Policy, "", match[1], "", "")))
	pol, err := policies.Compile(match[1], stored.Spec)
	if err != nil {
		return "" // Explain names the field to mend.
	}
	cli := functions.New(functions.Options{Now: w.clock, Preview: true})
	copied := runner.NewStore(w.clock, func(t v1alpha1.TypeRef) ([]*cluster.Object, error) { return w.truth.List(t, "", nil) })
	p, err := runner.DryTick(context.Background(), cli, runner.Runner{Store: copied}, pol)
	w.require(14, err == nil, "%s fails: %v", match[0], err)
	at := slices.IndexFunc(p.Items, func(item *plan.Item) bool { return item.Key() == match[2] })
	if at < 0 {
		return ""
	}
	e := view.Explain(p, pol, p.Items[at])
	said := []string{e.Message}
	for _, offer := range e.Offers {
		said = append(said, offer.Command)
	}
	for _, gate := range e.Gates {
		if gate.Reason == e.Reason && strings.Contains(gate.Unblock, "rollout retry") {
			said = append(said, gate.Unblock)
		}
	}
	all := strings.Join(said, "\n")
	for _, c := range commandsIn(all) {
		w.require(14, c.verb != retry || c.subject == match[2], "%s offers to retry %q", match[0], c.subject)
		w.require(14, c.verb != approve || c.subject != "", "%s offers to approve nothing", match[0])
	}
	return all
}

// follow runs the commands with these verbs that a message offers.
func (w *world) follow(message string, verbs ...string) {
	for _, c := range commandsIn(message) {
		if !slices.Contains(verbs, c.verb) || c.subject == pendingMajor || w.followed[c].round == w.round+1 {
			continue
		}
		w.log("a person runs %v", c)
		w.require(14, slices.Contains(w.activePolicies(), c.policy), "%v is offered, and there is no such policy", c)
		w.checkHelps(c)
		w.decideFor(c.policy, func(spec *v1alpha1.FleetSpec) { w.execute(c, spec) })
	}
}

// A streak counts the rounds in a row in which a command was run. Round is the one after the last of them.
type streak struct{ round, count int }

// checkHelps makes sure that a command is not offered again and again although it was run. One tick may lose a race with the person.
func (w *world) checkHelps(c command) {
	s := w.followed[c]
	if s.round != w.round || !w.calm || !w.now.After(w.calmSince.Add(w.setBack)) {
		s.count = 0
	}
	w.followed[c] = streak{round: w.round + 1, count: s.count + 1}
	w.require(14, s.count < 3, "%v was run before each of three ticks, and is still offered", c)
}

// execute edits a fleet's spec as the CLI does.
func (w *world) execute(c command, spec *v1alpha1.FleetSpec) {
	switch c.verb {
	case approve:
		spec.Approve = append(slices.Clone(spec.Approve), v1alpha1.Approval{Target: c.subject})
		w.approvals[strings.TrimPrefix(c.subject, "v")] = true
	case retry:
		spec.Retry = slices.DeleteFunc(slices.Clone(spec.Retry), func(r v1alpha1.Retry) bool { return r.Instance == c.subject })
		spec.Retry = append(spec.Retry, v1alpha1.Retry{Instance: c.subject, At: metav1.NewTime(w.clock())})
		if _, name := names.Split(c.subject); c.policy == w.policyName {
			w.retried[name] = w.clock()
			w.eachUpgrade(spend, name)
		}
	case resume:
		spec.Halt = slices.DeleteFunc(slices.Clone(spec.Halt), func(h v1alpha1.Halt) bool { return h.Target == c.subject })
		status := w.fleetOf(c.policy).Status
		for _, halt := range status.InheritedHalts {
			if halt.Target == c.subject {
				spec.LiftedHalts = append(slices.Clone(spec.LiftedHalts), halt.ID)
			}
		}
		switch {
		case c.subject != "":
			spec.Resume = append(slices.Clone(spec.Resume), v1alpha1.Resume{Target: c.subject, At: text.Time(w.clock())})
			w.resumed[strings.TrimPrefix(c.subject, "v")] = w.clock()
			w.eachUpgrade(spend, w.instances...)
		case status.StateLostAt != nil && c.policy != w.policyName:
			spec.StateLossAccepted = status.StateLostAt
		case status.StateLostAt != nil:
			w.acceptLoss(spec)
		}
	}
}

// messageOn is what a person learns from a record under the policy's present name.
// It is empty until the record of the former policy is taken over. That may offer commands for the old name, as nothing has run since.
func (w *world) messageOn(name string) string {
	if record := w.record(name); record.Spec.Policy == w.policyName {
		return w.explained(record.Status.Message)
	}
	return ""
}

// giveApprovals reads the records too, as kubectl maintenance status does.
func (w *world) giveApprovals() {
	w.follow(w.fleet().Status.Message, approve)
	for _, name := range w.instances {
		if w.record(name).Status.Reason == v1alpha1.ReasonApprovalNeeded {
			w.follow(w.messageOn(name), approve)
		}
	}
}

// attend does, once the faults have stopped, what only a person can do.
func (w *world) attend() {
	w.round++
	fleet := w.fleet().Status
	if fleet.Reason != "" {
		w.giveApprovals()
	}
	// A path cannot go round a halted hop, and a new name of the policy brings the halts of the old one along.
	if fleet.StateLostAt != nil || w.onPath || len(fleet.InheritedHalts) > 0 {
		w.follow(fleet.Message, resume)
	}
	for _, t := range fleet.Targets {
		if t.Halted != "" && strings.HasPrefix(t.Target, "task/") {
			w.follow(advice.Plugin("rollout", resume, w.policyName, t.Target), resume)
		}
	}
	if w.twoPolicies && w.fleetOf(addon).Status.StateLostAt != nil {
		w.follow(w.fleetOf(addon).Status.Message, resume)
	}
	w.attendSiblings()
	for _, name := range w.instances {
		s := w.record(name).Status
		w.startAfterRestore(name)
		if s.Run == nil && s.Reason == v1alpha1.ReasonRestoreFailed {
			// Its message offers only to restore again. This person keeps the data as it is, and has started the service.
			w.follow(advice.Plugin("rollout", retry, w.policyName, names.Key(name, name)), retry)
		}
		if s.Run == nil && w.needsPerson(s) {
			w.follow(w.messageOn(name), retry)
		}
		if s.Run == nil && w.onPath {
			w.follow(w.messageOn(name), resume)
		}
		if other := w.addonRecord(name).Status; other.Run == nil && other.UnknownStamp != nil {
			w.follow(w.explained(other.Message), retry)
		}
	}
}

// needsPerson is false where ticks must mend an instance by themselves, whatever its message offers.
func (w *world) needsPerson(s v1alpha1.RecordStatus) bool {
	switch {
	case s.UnknownStamp != nil, s.Reason == v1alpha1.ReasonRehearsalFailed, w.onPath && len(s.Blocked) > 0,
		s.Reason == v1alpha1.ReasonTaskFailed:
		return true
	case s.Failure == nil:
		return false
	}
	// Only a run reads a Job or the workload, so nothing later makes up for those, nor for an arrival that the policy cannot see.
	return w.hooked || w.rules.smokeTested || w.rules.composed || w.rules.proof == "" && !w.revisions ||
		len(s.History) > 0 && isUpkeep(s.History[0].Kind)
}
