package setup

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// Crossplane's memory in MiB, from the measurements in docs/performance.md.
const (
	idleMiB = 93
	// heldPerFieldMiB is for the copies of a field in the cache, in a list from it, and in a request.
	heldPerFieldMiB = 400.0 / (1 << 20)
	perWatchedMiB   = 0.6
	// Go lets its heap grow to twice what it holds. Near the chart's GOMEMLIMIT it collects sooner, but still needs some room.
	atEase, underPressure = 2, 1.15
)

// A Load is what Crossplane holds for the ticks.
type Load struct {
	Instances int
	fields    int
}

// Hold adds objects that a tick reads.
func (l *Load) Hold(objects []*cluster.Object) {
	for _, o := range objects {
		l.fields += cluster.CountFields(o.Object)
	}
}

func (l *Load) mib(room float64) float64 { return idleMiB + room*heldPerFieldMiB*float64(l.fields) }

// PeakMiB is what Crossplane is likely to use, if its limit lets it.
func (l *Load) PeakMiB(deployments []*cluster.Object, pipelines []*Pipeline) float64 {
	forWatches := perWatchedMiB * float64(watchedBy(pipelines))
	peak := l.mib(atEase) + forWatches
	if _, limit := memoryLimit(deployments); limit > 0 {
		return min(peak, max(limit, l.mib(underPressure)+forWatches))
	}
	return peak
}

// memoryLimit is 0 where there is none.
func memoryLimit(deployments []*cluster.Object) (deployment string, mib float64) {
	name, core := crossplaneCore(deployments)
	if core == nil {
		return "", 0
	}
	return name, float64(core.Resources.Limits.Memory().Value()) / (1 << 20)
}

func (p *Pipeline) watched() int {
	count, _ := cluster.Field(p.object, "status", "watchingResources").(int64)
	return int(count)
}

func watchedBy(pipelines []*Pipeline) (count int) {
	for _, p := range pipelines {
		count += p.watched()
	}
	return count
}

// Memory compares Crossplane's memory limit with its least need when it starts, and runs an Operation for each watched object.
func Memory(deployments []*cluster.Object, pipelines []*Pipeline, load *Load) []Finding {
	name, limit := memoryLimit(deployments)
	watched, forTicks := watchedBy(pipelines), load.mib(underPressure)
	need := forTicks + perWatchedMiB*float64(watched)
	if limit == 0 || need <= limit {
		return nil
	}
	watches := slices.DeleteFunc(slices.Clone(pipelines), func(p *Pipeline) bool { return p.watched() == 0 })
	slices.SortStableFunc(watches, func(a, b *Pipeline) int { return cmp.Compare(b.watched(), a.watched()) })
	finding := Finding{
		Object: "Deployment " + name,
		Problem: fmt.Sprintf("with %s and %s, Crossplane needs about %.0f MiB each time that it starts, but its limit is %.0f MiB",
			text.Count(load.Instances, "instance"), text.Count(watched, "watched object"), math.Ceil(need), limit),
		Cure: fmt.Sprintf("raise the Helm value resourcesCrossplane.limits.memory to %.0fMi", math.Ceil(need*1.5)),
	}
	if forTicks > limit {
		return []Finding{finding}
	}
	if pipeline.MadeInCluster(watches[0].object) {
		finding.Cure += "; or narrow spec.operations.watchLabels of policy " + watches[0].Policy + ", or take it out unless the policy has settings"
		return []Finding{finding}
	}
	finding.Cure += "; or delete the widest watches, whose work the tick also does, " +
		"and run init without --watches, or with narrower --watch-labels, from now on"
	remove := []string{"delete", "watchoperation"}
	for _, p := range watches {
		if need > limit {
			remove, need = append(remove, p.Name()), need-perWatchedMiB*float64(p.watched())
		}
	}
	return []Finding{finding.runs(remove...)}
}
