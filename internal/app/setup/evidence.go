package setup

import (
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// Evidence warns of a policy whose runs may all be inconclusive, and of instances among objects that its evidence would hold.
func Evidence(pol *policy.Policy, objects []*cluster.Object) (findings []Finding) {
	warn := func(problem, cure string) { findings = append(findings, OfPolicy(pol.Name, problem, cure).asWarning()) }
	if !pol.CanShowArrival() {
		warn("it names nothing that shows a new version to have arrived, so a run is inconclusive unless the restart shows in a condition or in a composed workload",
			policy.ArrivalCure)
	}
	if v := pol.Spec.Version; v != nil && strings.TrimSpace(string(v.Running)) == "instance."+strings.TrimSpace(v.FieldPath) {
		warn("spec.version.running reads the field that we write, so a version that never arrives would pass", "make it read the status in which the service reports its version")
	}
	findings = append(findings, upkeepEvidence(pol)...)
	var reported []*cluster.Object
	for _, o := range objects {
		if cluster.SameKind(cluster.TypeOf(o), pol.Spec.Instances.TypeRef) && len(cluster.ConditionTypes(o)) > 0 {
			reported = append(reported, o)
		}
	}
	if len(reported) == 0 || pol.Verify.DefaultConditions && cluster.IsWorkload(pol.Spec.Instances.TypeRef) {
		return findings
	}
	for _, name := range pol.Verify.Conditions {
		if !slices.ContainsFunc(reported, func(o *cluster.Object) bool { _, found := cluster.ConditionOf(o, name); return found }) {
			warn("no instance in the files has the condition "+name+", so no upgrade would start", health.CureForMissing(reported[0]))
		}
	}
	readsRevision := slices.ContainsFunc(pol.Spec.Verify.Checks, func(c v1alpha1.Check) bool { return strings.Contains(string(c.Expression), "target.revision") })
	if pol.Revision != nil && !readsRevision && !pol.Verify.AssumeArrival && !slices.ContainsFunc(reported, func(o *cluster.Object) bool { return cluster.ObservedGeneration(o) != 0 }) {
		warn("its instances report no observedGeneration, so nothing shows that one is synced on a new revision, and such a run is inconclusive",
			"add a check to spec.verify.checks that compares the instance's status with target.revision; to do without, add this to spec.verify: assumeArrival: true")
	}
	return findings
}

// upkeepEvidence warns of the settings and the tasks whose arrival nothing can show, and of evidence that is none.
func upkeepEvidence(pol *policy.Policy) (findings []Finding) {
	warn := func(problem, cure string) { findings = append(findings, OfPolicy(pol.Name, problem, cure).asWarning()) }
	const doubt, without = ", so a run is inconclusive unless the restart shows in a condition or in a composed workload",
		"; to do without, add this to spec.verify: assumeArrival: true"
	for i, setting := range pol.Settings {
		spec := pol.Spec.Settings[i]
		switch running := strings.TrimSpace(string(spec.Running)); {
		case running == "instance."+setting.Field.String(), running == strings.TrimSpace(string(spec.Desired)):
			warn("running of the setting "+setting.Name+" reads a field of the spec, so it does not show what the service has",
				"make it read the status in which the service reports that value")
		case running == "" && !pol.Verify.AssumeArrival && !pol.ShowsInPods(setting.Field):
			warn("nothing shows that the setting "+setting.Name+" has arrived"+doubt, "give it running: the status field with that value"+without)
		}
	}
	for _, task := range pol.Tasks {
		if task.Object == nil && task.Every > 0 && !pol.Verify.AssumeArrival && !pol.ShowsInPods(task.Field) {
			warn("nothing shows that the task "+task.Name+" was done"+doubt, "in place of every, give it a when that the work makes false"+without)
		}
	}
	return findings
}
