package simulation_test

import (
	"slices"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// rules are a policy, in a form that the oracle can read without the product's help.
type rules struct {
	// dropped are the versions that the source does not list for now.
	versions, excluded, dropped []string
	budget                      int
	// halts is onFailure: Halt. Mornings is a window from 06:00 to 12:30.
	backup, waves, halts, notice, mornings, frozen, suspended bool
}

const (
	ownWindow = "12:00-12:20"
	notice    = 3 * time.Minute
)

// open tells whether an instance with this annotation may be changed at a time.
func (r rules) open(annotation string, at time.Time) bool {
	minute := at.Hour()*60 + at.Minute()
	switch {
	case annotation == ownWindow:
		return minute >= 12*60 && minute < 12*60+20
	case annotation != "":
		return false
	}
	return !r.mornings || minute >= 6*60 && minute < 12*60+30
}

func (r rules) spec() v1alpha1.PolicySpec {
	spec := v1alpha1.PolicySpec{
		Instances: v1alpha1.Instances{TypeRef: redis}, Suspend: r.suspended,
		Schedule: v1alpha1.Schedule{Always: !r.mornings},
		Version:  &v1alpha1.VersionPolicy{FieldPath: "spec.version", Exclude: r.excluded},
		Rollout:  v1alpha1.RolloutPolicy{MaxConcurrent: new(intstr.FromInt(r.budget))},
		Verify:   v1alpha1.VerifyPolicy{StableFor: "20s", Timeout: "90s"},
	}
	for _, v := range append([]string{gitVersion}, r.versions...) {
		if !slices.Contains(r.dropped, v) {
			spec.Version.Source.List = append(spec.Version.Source.List, v1alpha1.ListedVersion{Version: v})
		}
	}
	if r.mornings {
		spec.Schedule.Windows = []string{"06:00-12:30"}
	}
	if r.frozen {
		spec.Schedule.Freezes = []v1alpha1.Freeze{{From: "2027-01-01", Until: "2028-12-31"}}
	}
	if r.notice {
		spec.Schedule.Notice = v1alpha1.Duration(notice.String())
	}
	if r.halts {
		spec.OnFailure = v1alpha1.FailureActionHalt
	}
	if r.waves {
		spec.Rollout.Waves = []v1alpha1.Wave{{Name: "first", Soak: "30s", Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"name": "r0"}}}}
	}
	if r.backup {
		spec.Backup = &v1alpha1.BackupPolicy{Timeout: "10m", Custom: &v1alpha1.CustomBackup{Task: v1alpha1.Task{
			TypeRef: backupKind, Spec: runtime.RawExtension{Raw: []byte(`{"of": "${instance.metadata.uid}"}`)},
			Succeeded: "resource.?status.phase.orValue('') == 'done'", Failed: "resource.?status.phase.orValue('') == 'failed'"}}}
	}
	return spec
}

var policies = policy.NewCache()

func (w *world) policy() *policy.Policy { return must(policies.Compile("redis", w.rules.spec())) }

func (w *world) storePolicy() {
	o := cluster.Update(cluster.Policy, "", "redis", "policy", "")
	must(0, cluster.SetJSON(o, "spec", w.rules.spec()))
	w.put(o)
	w.mostSlots = max(w.mostSlots, w.rules.budget)

	tick := pipeline.Tick(w.policy(), pipeline.Options{}).Spec.OperationTemplate.Spec
	// Rights are not simulated, and with the probes each change of the backup would need a new pipeline.
	required := tick.Pipeline[0].Requirements
	required.RequiredResources = slices.DeleteFunc(required.RequiredResources, func(s opsv1alpha1.RequiredResourceSelector) bool { return s.Namespace != nil })
	w.pipelines = map[bool]opsv1alpha1.OperationSpec{true: tick, false: pipeline.Watches(w.policy(), pipeline.Options{})[0].Spec.OperationTemplate.Spec}
}
