package simulation_test

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTableSubtree("A guard of settings", caughtBySimulation,
	Entry("the window of a setting", Label("settings"), "internal/decide/gate/window.go", "if hold := c.closed(cal); hold != nil {",
		"if hold := c.closed(cal); hold != nil && (item.WantsRelease() || len(item.Status.Pending) == 0) {"),
	Entry("the run for each pending value", Label("settings"), "internal/model/policy/settings.go",
		"if setting == nil || ", "if setting == nil || setting.OneWay || "),
	Entry("the edit that comes during a run", Label("settings"), "internal/decide/gather/settings.go",
		"\tcase same:", "\tcase same, r.item.Status.Run != nil && r.item.Status.Run.WrittenAt != nil:"),
	Entry("the value that is no longer desired", Label("settings"), "internal/decide/gather/settings.go", "\tr.holdOutdatedRun()\n", ""),
	Entry("the block of a value that has failed", Label("settings"), "internal/decide/run/settings.go",
		"for _, v := range all {", "for _, v := range all[:0] {"),
	Entry("the value that goes one way", Label("settings"), "internal/model/plan/settings.go", "if changed[at].OneWay {", "if false {"),
	Entry("the backup before a setting", Label("settings"), "internal/model/plan/kinds.go",
		"Class: Planned, Writes: true, BacksUp: true}", "Class: Planned, Writes: true}"),
)

var _ = DescribeTableSubtree("A guard of tasks", caughtBySimulation,
	Entry("the window of a task", Label("tasks"), "internal/decide/gate/window.go", "if hold := c.closed(cal); hold != nil {",
		"if hold := c.closed(cal); hold != nil && (item.WantsRelease() || len(plan.DueTasks(&item.Status)) == 0) {"),
	Entry("the second turn of a task", Label("tasks"), "internal/decide/gather/tasks.go",
		"turnHasCome := ", "turnHasCome := status.SucceededAt == nil && "),
	Entry("the turn that a run spends", Label("tasks"), "internal/decide/run/task.go",
		"plan.SetNextTurn(status, turn, task.Every)", "plan.SetNextTurn(status, now, task.Every)"),
	Entry("the task whose when stays true", Label("tasks"), "internal/decide/gather/tasks.go",
		"(!isTrue || status.Failure != nil)", "!isTrue"),
	Entry("the task whose record is lost", Label("tasks"), "internal/decide/run/lost_record.go", " && run.Kind != v1alpha1.RunTask {", " {"),
	Entry("the result of a task's object", Label("tasks"), "internal/decide/run/task_object.go",
		"case state == work.Succeeded:", "case state != work.Running:"),
	Entry("the backup before a task", Label("tasks"), "internal/decide/run/backing_up.go", "&& task.Backup", "&& false"),
	Entry("the tenant's word until a deadline is near", Label("tasks"), "internal/decide/gate/tasks.go",
		"case !c.plan.Now.Before(last):", "default:"),
)

// The seeds reach these too seldom, so each names the specs in functions/ that must notice.
var _ = DescribeTableSubtree("A guard of settings and tasks that specs reach", caughtBySpecs,
	Entry("the release that is not blamed for new settings", "falls ill after its new settings", "internal/decide/rollout/failure/watch.go",
		" && !item.Reconfigured(item.Record.Change.FinishedAt)", ""),
	Entry("the edit that comes after a request", "only what was pending by then", "internal/decide/request/request.go",
		"l.Stored.StoredAt.Add(listedWithin)", "time.Time{}"),
	Entry("the turn that a failure names", "names its new turn", "internal/decide/gather/tasks.go",
		"if status.Failure != nil {", "if false {"),
	Entry("the turn of a task that is accepted", "accepts it without evidence in its turn", "internal/decide/run/task.go",
		"if task.Every > 0 && plan.", "if false && plan."),
	Entry("the request for a task that is accepted", "accepts it without evidence on request", "internal/decide/gather/requests.go",
		" && !plan.TaskLeftUnverified(&run.RunSummary)", ""),
	Entry("the request for a task under a clock that is set back", "clock is set back after that", "internal/decide/gather/requests.go",
		"run.Kind == v1alpha1.RunTask &&", "false &&"),
)
