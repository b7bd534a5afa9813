package setup

import (
	"cmp"
	"maps"
	"slices"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"

	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// An Advisor gives findings their commands.
type Advisor struct {
	Policies  map[string]*policy.Policy
	Pipelines []*Pipeline
}

// InCluster adds commands that mend a live cluster. The flags make kubectl reach the cluster that was examined.
func (a Advisor) InCluster(findings []Finding, flags []string) []Finding {
	kubectl := func(args ...string) string { return advice.Kubectl(slices.Concat(flags, args)...) }
	findings = slices.Clone(findings)
	for i := range findings {
		f := &findings[i]
		if f.kubectl != nil {
			f.Command = kubectl(f.kubectl...)
		}
		if f.plugin != nil {
			f.Command = advice.Plugin(slices.Concat(f.plugin, flags)...)
		}
		switch {
		case f.grants:
			f.Command = advice.Plugin(slices.Concat([]string{"role", f.regenerates}, flags)...) + " | " + kubectl("apply", "-f", "-")
		case a.madeInCluster(f.regenerates):
			f.Cure = "the Helm chart makes its Operations within a minute; if it does not, install the chart or read the Events of its Operations"
			f.Command = kubectl("get", "events", "-n", "default", "--field-selector", "type=Warning")
		case a.curedByPlainInit(f):
			f.Command = kubectl("get", "maintenancepolicy", f.regenerates, "-o", "yaml") + " | " + advice.Plugin("init", "-f", "-") +
				" | " + kubectl("apply", "-f", "-")
			if changed := a.changedWatches(f.regenerates); len(changed) > 0 {
				f.Command = kubectl(append([]string{"delete", "watchoperation", "--ignore-not-found"}, changed...)...) + " && " + f.Command
			}
		}
	}
	return findings
}

// madeInCluster is true of a policy that asks for its Operations, and has no tick from Git.
func (a Advisor) madeInCluster(name string) bool {
	pol := a.Policies[name]
	return pol != nil && pol.Spec.Operations != nil &&
		!slices.ContainsFunc(a.Pipelines, func(p *Pipeline) bool { return p.Policy == name && p.IsTick() && !pipeline.MadeInCluster(p.object) })
}

// InFiles adds the commands that print a policy's Operations. File is "" for a policy that was not read from a file.
func (a Advisor) InFiles(findings []Finding, file func(policy string) string) []Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		f := &findings[i]
		if a.curedByPlainInit(f) && file(f.regenerates) != "" {
			f.Command = advice.Plugin("init", "-f", file(f.regenerates))
		}
	}
	return findings
}

// curedByPlainInit is true where init without flags would undo no choice of the user's. Otherwise it adds to the cure what to keep.
func (a Advisor) curedByPlainInit(f *Finding) bool {
	pol := a.Policies[f.regenerates]
	if pol == nil {
		return false
	}
	pipelines := slices.DeleteFunc(slices.Clone(a.Pipelines), func(p *Pipeline) bool {
		return p.Policy != pol.Name || !p.IsCron() && !p.isWatch()
	})
	plain := pipeline.OptionsOf(pol)
	flagged := func(p *Pipeline) bool {
		return p.Function != pipeline.DefaultFunction || p.IsCron() && p.schedule() != cmp.Or(plain.Schedule, pipeline.DefaultSchedule) ||
			p.watchesInstances() && plain.WatchLabels == nil && len(pol.Settings) == 0
	}
	switch {
	case slices.ContainsFunc(pipelines, (*Pipeline).handmade):
		f.Cure += ", but carry over the steps and the names that you have given its Operations"
	case slices.ContainsFunc(pipelines, flagged), len(pipelines) > 0 && !slices.ContainsFunc(pipelines, (*Pipeline).isWatch):
		f.Cure += ", with the flags in the first line of its last output; add --watches to go on watching all instances"
	default:
		return true
	}
	return false
}

// changedWatches would come to watch something else, which Crossplane heeds only in a new WatchOperation.
func (a Advisor) changedWatches(name string) (changed []string) {
	pol := a.Policies[name]
	for _, p := range a.Pipelines {
		if wanted := p.counterpart(pipeline.Watches(pol, pipeline.OptionsOf(pol))); wanted != nil && !sameWatch(p.watch(), wanted.Spec.Watch) {
			changed = append(changed, p.Name())
		}
	}
	return changed
}

// handmade is true of a pipeline that init's output would rob of steps, or would not replace.
func (p *Pipeline) handmade() bool {
	role := "tick"
	if p.notifies {
		role = "notify"
	}
	return p.hasOwnSteps || p.IsCron() && p.Name() != names.Operation(p.Policy, role) || p.watch().Namespace != ""
}

func sameWatch(a, b opsv1alpha1.WatchSpec) bool {
	return a.APIVersion == b.APIVersion && a.Kind == b.Kind && maps.Equal(a.MatchLabels, b.MatchLabels)
}
