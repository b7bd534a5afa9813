package setup

import (
	"maps"
	"slices"
	"time"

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
	Now       time.Time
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
		if a.madeInCluster(f.regenerates) {
			if f.grants {
				f.Command = advice.Plugin(slices.Concat([]string{"role", f.regenerates}, flags)...) + " | " + kubectl("apply", "-f", "-")
			} else {
				f.Cure = "the Helm chart makes its Operations within a minute; if it does not, install the chart or read the Events of its Operations"
				f.Command = kubectl("get", "events", "-n", "default", "--field-selector", "type=Warning")
			}
			continue
		}
		run, ok := a.initRun(f)
		if !ok {
			continue
		}
		f.Command = kubectl("get", "maintenancepolicy", f.regenerates, "-o", "yaml") + " | " + run.command("-") + " | " + kubectl("apply", "-f", "-")
		if len(run.changedWatches) > 0 {
			f.Command = kubectl(append([]string{"delete", "watchoperation", "--ignore-not-found"}, run.changedWatches...)...) + " && " + f.Command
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
		if run, ok := a.initRun(f); ok && file(f.regenerates) != "" {
			f.Command = run.command(file(f.regenerates))
		}
	}
	return findings
}

// everyMinute is not carried over: the default does the same, and cannot stall.
const everyMinute = "* * * * *"

// An initRun is how init must be run to keep the choices of its last run.
type initRun struct {
	options pipeline.Options
	watches bool
	// changedWatches would come to watch something else, which Crossplane notices only in a new WatchOperation.
	changedWatches []string
}

func (r initRun) command(path string) string {
	return pipeline.InitCommand([]string{path}, r.options, r.watches)
}

// initRun reads init's flags back from the policy's pipelines. It is false where init's output is no whole cure.
func (a Advisor) initRun(f *Finding) (initRun, bool) {
	pol := a.Policies[f.regenerates]
	if pol == nil {
		return initRun{}, false
	}
	pipelines := slices.DeleteFunc(slices.Clone(a.Pipelines), func(p *Pipeline) bool {
		return p.Policy != pol.Name || !p.IsCron() && !p.isWatch()
	})
	if slices.ContainsFunc(pipelines, (*Pipeline).handmade) {
		f.Cure += ", but carry over the steps and the names that you have given its Operations"
		return initRun{}, false
	}
	run := initRun{watches: len(pipelines) == 0}
	for _, p := range pipelines {
		run.options.Function = p.Function
		if gap, err := p.gap(a.Now); p.IsTick() && err == nil && gap <= pipeline.MaxGap && p.schedule() != everyMinute {
			run.options.Schedule = p.schedule()
		}
		if p.watchesInstances() {
			run.watches, run.options.WatchLabels = true, p.watch().MatchLabels
			maps.DeleteFunc(run.options.WatchLabels, func(key, _ string) bool {
				_, selects := pol.MatchLabels()[key]
				return selects
			})
		}
	}
	for _, p := range pipelines {
		wanted := p.counterpart(pipeline.Watches(pol, run.options))
		if wanted != nil && !sameWatch(p.watch(), wanted.Spec.Watch) {
			run.changedWatches = append(run.changedWatches, p.Name())
		}
	}
	return run, true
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
