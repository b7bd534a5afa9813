package gitops_test

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	ops "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	"github.com/google/cel-go/cel"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	lua "github.com/yuin/gopher-lua"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

func TestGitOps(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "GitOps")
}

func load[T any](path string) (into T) {
	GinkgoHelper()
	Expect(yaml.Unmarshal(Must(os.ReadFile(path)), &into)).To(Succeed())
	return into
}

// stored is an object with one top-level field, as JSON gives it.
func stored(field string, value any) (object map[string]any) {
	GinkgoHelper()
	Expect(json.Unmarshal(Must(json.Marshal(map[string]any{field: value})), &object)).To(Succeed())
	return object
}

func toLua(l *lua.LState, value any) lua.LValue {
	table := l.NewTable()
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			table.RawSetString(key, toLua(l, item))
		}
	case []any:
		for _, item := range v {
			table.Append(toLua(l, item))
		}
	case string:
		return lua.LString(v)
	case float64:
		return lua.LNumber(v)
	case bool:
		return lua.LBool(v)
	default:
		return lua.LNil
	}
	return table
}

// argo runs a kind's script without the string and math libraries, as Argo CD does, and returns "status: message".
func argo(group, kind string, object map[string]any) string {
	GinkgoHelper()
	script := load[struct{ Data map[string]string }]("argocd/argocd-cm.yaml").Data["resource.customizations.health."+group+"_"+kind]
	Expect(script).NotTo(BeEmpty())
	l := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer l.Close()
	for _, open := range []lua.LGFunction{lua.OpenBase, lua.OpenTable} {
		Expect(l.CallByParam(lua.P{Fn: l.NewFunction(open), Protect: true})).To(Succeed())
	}
	l.SetGlobal("obj", toLua(l, object))
	Expect(l.DoString(script)).To(Succeed())
	return l.GetField(l.Get(-1), "status").String() + ": " + lua.LVAsString(l.GetField(l.Get(-1), "message"))
}

type kustomization struct {
	Spec struct {
		HealthCheckExprs []struct{ APIVersion, Kind, Failed, Current string }
		Ignore           []struct {
			Target struct{ Group, Kind string }
			Paths  []string
		}
	}
}

// flux evaluates a kind's expressions in Flux's order, with the object's top-level fields as variables.
func flux(kind string, object map[string]any) string {
	GinkgoHelper()
	env := Must(cel.NewEnv(cel.Variable("status", cel.DynType)))
	holds := func(expression string) bool {
		ast, issues := env.Compile(expression)
		Expect(issues.Err()).To(Succeed())
		result, _, err := Must(env.Program(ast)).Eval(object)
		return Must(result, err).Value() == true
	}
	for _, check := range load[kustomization]("flux/redis.yaml").Spec.HealthCheckExprs {
		switch {
		case check.Kind != kind || check.APIVersion != ops.SchemeGroupVersion.String():
		case holds(check.Failed):
			return "Failed"
		case holds(check.Current):
			return "Current"
		default:
			return "InProgress"
		}
	}
	return "Unchecked"
}

var _ = Describe("Health", func() {
	synced, broken, paused := xpv2.ReconcileSuccess(), xpv2.ReconcileError(errors.New("forbidden")), xpv2.ReconcilePaused()

	DescribeTable("of Crossplane's kinds", func(kind, inArgo, inFlux string, conditions ...xpv2.Condition) {
		object := stored("status", xpv2.ConditionedStatus{Conditions: conditions})
		Expect(argo(ops.Group, kind, object)).To(HavePrefix(inArgo))
		Expect(flux(kind, object)).To(Equal(inFlux))
	},
		func(kind, inArgo, _ string, _ ...xpv2.Condition) string { return kind + " " + inArgo },
		Entry(nil, "Operation", "Progressing", "InProgress"),
		Entry(nil, "Operation", "Progressing: Running", "InProgress", ops.Running(), ops.ValidPipeline()),
		Entry(nil, "Operation", "Progressing: forbidden", "InProgress", ops.Running(), broken),
		Entry(nil, "Operation", "Suspended", "InProgress", paused),
		Entry(nil, "Operation", "Healthy", "Current", ops.Complete(), synced),
		Entry(nil, "Operation", "Degraded: limit reached", "Failed", ops.Failed("limit reached"), ops.ValidPipeline(), synced),
		Entry(nil, "CronOperation", "Progressing", "InProgress"),
		Entry(nil, "CronOperation", "Healthy", "Current", ops.ScheduleActive(), synced),
		Entry(nil, "CronOperation", "Degraded: bad cron", "Failed", ops.ScheduleInvalid("bad cron"), synced),
		Entry(nil, "CronOperation", "Degraded: forbidden", "Failed", ops.ScheduleActive(), broken),
		Entry(nil, "CronOperation", "Suspended", "Failed", ops.SchedulePaused(), paused),
		Entry(nil, "WatchOperation", "Progressing", "InProgress"),
		Entry(nil, "WatchOperation", "Healthy", "Current", ops.WatchActive(), synced),
		Entry(nil, "WatchOperation", "Degraded: no such kind", "Failed", ops.WatchFailed("no such kind"), synced),
		Entry(nil, "WatchOperation", "Degraded: forbidden", "Failed", ops.WatchActive(), broken),
		Entry(nil, "WatchOperation", "Suspended", "Failed", ops.WatchPaused(), paused),
	)

	It("is progressing without a status", func() {
		for _, kind := range []string{"Operation", "CronOperation", "WatchOperation"} {
			Expect(argo(ops.Group, kind, nil)).To(HavePrefix("Progressing"), kind)
		}
		for _, kind := range []string{v1alpha1.KindFleet, v1alpha1.KindRecord} {
			Expect(argo(v1alpha1.Group, kind, nil)).To(HavePrefix("Progressing"), kind)
		}
	})

	It("of a policy follows its suspension", func() {
		Expect(argo(v1alpha1.Group, v1alpha1.KindPolicy, stored("spec", v1alpha1.PolicySpec{}))).To(HavePrefix("Healthy"))
		Expect(argo(v1alpha1.Group, v1alpha1.KindPolicy, stored("spec", v1alpha1.PolicySpec{Suspend: true}))).To(HavePrefix("Suspended"))
	})

	DescribeTable("of a fleet", func(want string, state plan.State, status v1alpha1.FleetStatus) {
		status.Conditioned = plan.Standing{State: state}.Show(status.Conditioned, 1, time.Time{})
		Expect(argo(v1alpha1.Group, v1alpha1.KindFleet, stored("status", status))).To(Equal(want))
	},
		EntryDescription("%[1]s"),
		Entry(nil, "Healthy: 2 of 3 up to date", plan.AtRest,
			v1alpha1.FleetStatus{Counts: v1alpha1.Counts{Instances: 3, UpToDate: 2, Waiting: 1}}),
		Entry(nil, "Progressing: 2 in flight", plan.Working, v1alpha1.FleetStatus{Counts: v1alpha1.Counts{InFlight: 2}}),
		Entry(nil, "Degraded: 1 failed", plan.Broken, v1alpha1.FleetStatus{Counts: v1alpha1.Counts{InFlight: 2, Failed: 1}}),
		Entry(nil, "Degraded: RolloutHalted: why", plan.Broken, v1alpha1.FleetStatus{Reason: v1alpha1.ReasonRolloutHalted, Message: "why"}),
		Entry(nil, "Suspended: ApprovalNeeded: why", plan.AtRest, v1alpha1.FleetStatus{Reason: v1alpha1.ReasonApprovalNeeded, Message: "why"}),
		Entry(nil, "Suspended: Every instance is suspended", plan.AtRest,
			v1alpha1.FleetStatus{Counts: v1alpha1.Counts{Instances: 2, Suspended: 2}}),
	)

	DescribeTable("of a record", func(phase v1alpha1.Phase, reason v1alpha1.Reason, want string) {
		status := v1alpha1.RecordStatus{Phase: phase, Reason: reason, Message: "why"}
		if phase == v1alpha1.PhaseBackingUp || phase == v1alpha1.PhaseVerifying {
			status.Run = &v1alpha1.Run{Phase: phase}
		}
		status.Conditioned = plan.StandingOf(&status).Show(status.Conditioned, 1, time.Time{})
		Expect(argo(v1alpha1.Group, v1alpha1.KindRecord, stored("status", status))).To(Equal(want + ": why"))
	},
		EntryDescription("%s %s is %s"),
		Entry(nil, v1alpha1.PhaseUpToDate, nil, "Healthy"),
		Entry(nil, v1alpha1.PhaseUnmanaged, v1alpha1.ReasonNotSelected, "Healthy"),
		Entry(nil, v1alpha1.PhaseWaiting, v1alpha1.ReasonWindowClosed, "Healthy"),
		Entry(nil, v1alpha1.PhaseWaiting, v1alpha1.ReasonReverted, "Degraded"),
		Entry(nil, v1alpha1.PhaseWaiting, v1alpha1.ReasonRehearsalFailed, "Degraded"),
		Entry(nil, v1alpha1.PhaseWaiting, v1alpha1.ReasonBackupFailed, "Degraded"),
		Entry(nil, v1alpha1.PhaseSuspended, v1alpha1.ReasonSuspended, "Suspended"),
		Entry(nil, v1alpha1.PhaseSuspended, v1alpha1.ReasonInvalidSuspension, "Degraded"),
		Entry(nil, v1alpha1.PhaseBackingUp, v1alpha1.ReasonBackupFailed, "Progressing"),
		Entry(nil, v1alpha1.PhaseVerifying, nil, "Progressing"),
		Entry(nil, v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed, "Degraded"),
	)
})

var _ = It("ignores what the example's policy writes, in Argo CD and in Flux alike", func() {
	policy := load[v1alpha1.MaintenancePolicy]("../examples/redis/policy.yaml").Spec
	group, _, _ := strings.Cut(policy.Instances.APIVersion, "/")
	pointer := func(path string) string { return "/" + strings.ReplaceAll(path, ".", "/") }
	written := ConsistOf(pointer(policy.Version.FieldPath), pointer(policy.Backup.K8up.Stop.FieldPath),
		"/spec/crossplane/compositionRevisionRef", "/spec/crossplane/compositionUpdatePolicy",
		"/metadata/annotations/"+strings.ReplaceAll(v1alpha1.AnnotationLastWrite, "/", "~1"))
	instances := And(HaveField("Group", group), HaveField("Kind", policy.Instances.Kind))

	application := load[struct {
		Spec struct {
			IgnoreDifferences []struct {
				Group, Kind  string
				JSONPointers []string
			}
			SyncPolicy struct{ SyncOptions []string }
		}
	}]("argocd/application.yaml").Spec
	Expect(application.IgnoreDifferences).To(ConsistOf(And(instances, HaveField("JSONPointers", written))))
	Expect(application.SyncPolicy.SyncOptions).To(ContainElement("RespectIgnoreDifferences=true"))
	Expect(load[kustomization]("flux/redis.yaml").Spec.Ignore).To(ConsistOf(And(HaveField("Target", instances), HaveField("Paths", written))))
})
