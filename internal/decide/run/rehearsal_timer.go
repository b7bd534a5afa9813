package run

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/function-maintenance/function-maintenance/internal/decide/backup"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// renderTimer makes a Job that completes at once without a pod. Kubernetes deletes it after its TTL, or with the instance, and the copy with it.
func (r rehearser) renderTimer(job, instance *cluster.Object) error {
	job.SetOwnerReferences(ownerOf(instance))
	// Velero would restore a copy without its owner.
	cluster.Set(job, "true", "metadata", "labels", backup.LabelVeleroExclude)
	err := cluster.SetJSON(job, "spec", batchv1.JobSpec{
		Completions: new(int32(0)), Parallelism: new(int32(0)), Template: corev1.PodTemplateSpec{Spec: timerPod(r.Policy.Rehearsal.TimerImage)},
	})
	cluster.Set(job, secondsBetween(r.Plan.Now, r.state.Expires.Add(r.Policy.Rehearsal.KeepFailedFor)), "spec", "ttlSecondsAfterFinished")
	return err
}

// timerPod is never made. It only has to pass admission: the restricted Pod Security Standard, and rules on registries and limits.
func timerPod(image string) corev1.PodSpec {
	little := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("16Mi")}
	return corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever, AutomountServiceAccountToken: new(false),
		SecurityContext: &corev1.PodSecurityContext{RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}},
		Containers: []corev1.Container{{
			Name: "timer", Image: image, Resources: corev1.ResourceRequirements{Requests: little, Limits: little},
			SecurityContext: &corev1.SecurityContext{
				AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		}},
	}
}

func secondsBetween(from, until time.Time) int64 { return max(int64(until.Sub(from)/time.Second), 0) }
