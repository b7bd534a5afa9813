package setup

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"

	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const (
	// settleTime is how long Crossplane may take to notice a new object.
	settleTime = 30 * time.Second
	// attemptTime is how long Crossplane gives one attempt at an Operation.
	attemptTime = 2 * time.Minute
)

// CheckLive finds what a CronOperation's status shows. Operations are those that it has made.
func (p *Pipeline) CheckLive(operations []*cluster.Object, now time.Time) []Finding {
	created := p.object.GetCreationTimestamp().Time
	scheduling, reconciled := cluster.ConditionOf(p.object, "Scheduling")
	gap, errSchedule := p.gap(now)
	switch {
	case errSchedule != nil && p.IsTick():
		return nil // Check reports it.
	case errSchedule != nil:
		return []Finding{p.patchable("spec.schedule: "+errSchedule.Error(), useDefaultSchedule, defaultScheduleSpec)}
	case p.object.GetAnnotations()[cluster.AnnotationPaused] == "true" || reconciled && !scheduling.True():
		return []Finding{p.paused()}
	case !reconciled && now.Sub(created) > settleTime:
		return []Finding{p.finding("Crossplane has never looked at it", EnableOperations)}
	}
	if name := p.takenName(); name != "" {
		return []Finding{p.collision(name)}
	}
	lastSuccess := p.statusTime("lastSuccessfulTime")
	for _, op := range operations {
		synced, ok := cluster.ConditionOf(op, "Synced")
		// A lost race is routine, and the next attempt settles it.
		lostRace := strings.Contains(synced.Message, "the object has been modified")
		if ok && !synced.True() && !lostRace && op.GetCreationTimestamp().After(lastSuccess) {
			return []Finding{p.finding("its Operations fail: "+text.Clip(synced.Message, text.MaxMessage), "mend what the error names")}
		}
	}
	if since := cmp.Or(lastSuccess, created); overdue(since, gap, now) {
		return []Finding{p.stalled(operations, since, now)}
	}
	return nil
}

func overdue(lastSuccess time.Time, gap time.Duration, now time.Time) bool {
	return now.Sub(lastSuccess) > 3*gap+plan.LateWriteGrace
}

// Stopped finds why no tick of a policy runs. It finds nothing while one does, even if an attempt has just failed.
func Stopped(policy string, pipelines []*Pipeline, operationsOf func(tick string) []*cluster.Object, now time.Time) (findings []Finding) {
	for _, p := range pipelines {
		if !p.IsTick() || p.Policy != policy {
			continue
		}
		gap, err := p.gap(now)
		if err != nil {
			findings = append(findings, p.patchable("spec.schedule: "+err.Error(), useDefaultSchedule, defaultScheduleSpec))
			continue
		}
		var operations []*cluster.Object
		if overdue(p.statusTime("lastSuccessfulTime"), gap, now) {
			operations = operationsOf(p.Name())
		}
		found := p.CheckLive(operations, now)
		if len(found) == 0 {
			return nil
		}
		findings = append(findings, found...)
	}
	if len(findings) == 0 {
		return []Finding{noTick(policy)}
	}
	return findings
}

func (p *Pipeline) statusTime(field string) time.Time {
	at, _ := time.Parse(time.RFC3339, cluster.String(p.object, "status", field))
	return at
}

func (p *Pipeline) paused() Finding {
	limit, _ := cluster.Field(p.object, "spec", "successfulHistoryLimit").(int64)
	return p.finding("it is paused, or was: Crossplane does not notice when the annotation goes",
		"remove "+cluster.AnnotationPaused+", and change the spec so that Crossplane looks again; to stop maintenance, set spec.suspend on the policy",
	).runs(p.patch(fmt.Sprintf(`{"metadata":{"annotations":{%q:null}},"spec":{"successfulHistoryLimit":%d}}`, cluster.AnnotationPaused, limit+1))...)
}

// takenName is the name that Crossplane tries to give the next Operation again and again, or "".
// The error alone proves nothing: a passing one stays in the status until the next tick.
func (p *Pipeline) takenName() string {
	synced, _ := cluster.ConditionOf(p.object, "Synced")
	next, err := pipeline.NextTick(p.schedule(), cmp.Or(p.statusTime("lastScheduleTime"), p.object.GetCreationTimestamp().Time))
	name := fmt.Sprintf("%s-%d", p.Name(), next.Unix())
	if err != nil || synced.True() || !strings.Contains(synced.Message, `"`+name+`" already exists`) {
		return ""
	}
	return name
}

func (p *Pipeline) collision(name string) Finding {
	problem := "it has stalled: Crossplane keeps trying to create the Operation " + name + ", which already exists"
	if pipeline.IsCronLine(p.schedule()) {
		return p.patchable(problem, useDefaultSchedule+"; deleting that Operation helps only until the next time", defaultScheduleSpec)
	}
	return p.finding(problem, "delete that Operation, and check that Crossplane's clock agrees with the API server's").
		runs("delete", "operation", name)
}

func (p *Pipeline) stalled(operations []*cluster.Object, since, now time.Time) Finding {
	problem := "it has stalled: none of its Operations has succeeded since " + text.Time(since)
	for _, op := range operations {
		c, _ := cluster.ConditionOf(op, "Succeeded")
		if c.Reason == string(opsv1alpha1.ReasonPipelineRunning) && now.Sub(c.LastTransition) > attemptTime {
			return p.finding(problem, "delete the Operation that stays Running, which keeps the next one from starting").
				runs("delete", "operation", op.GetName())
		}
	}
	return p.finding(problem, "check that Crossplane runs, and mend what the Events of the Operations name").
		runs("get", "events", "-n", "default", "--field-selector", "involvedObject.kind=Operation,type=Warning")
}
