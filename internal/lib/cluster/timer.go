package cluster

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SetTimer makes a Job one that completes at once without a pod. Kubernetes deletes it after its TTL, and with it what it owns.
// That is the only way in which an Operation can have something deleted.
func SetTimer(job *Object, image string) error {
	return SetJSON(job, "spec", batchv1.JobSpec{
		Completions: new(int32(0)), Parallelism: new(int32(0)), Template: corev1.PodTemplateSpec{Spec: timerPod(image)},
	})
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

// SetTTL has a timer that was made at one time go at another. It returns the seconds between them.
func SetTTL(job *Object, made, until time.Time) int64 {
	seconds := max(int64(until.Sub(made)/time.Second), 0)
	Set(job, seconds, "spec", "ttlSecondsAfterFinished")
	return seconds
}

// OwnedBy does not block the owner's deletion, so a create with it needs no further right under OwnerReferencesPermissionEnforcement.
func OwnedBy(owner *Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: owner.GetUID()}}
}
