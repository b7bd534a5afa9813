package standin

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/function-maintenance/function-maintenance/e2e/controlplane"
	"github.com/function-maintenance/function-maintenance/e2e/database"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

const jobTimeout = time.Minute

// Jobs plays the Job controller and the kubelet in each namespace that has a real server, and leaves other Jobs alone.
// In every namespace it completes a Job that asks for no completions, as the Job controller does.
//
// It runs the command of a Job's first container once, as a local process with no isolation. The image, such as
// "redis:7.2.8", picks the installed programs that come first on the PATH. The server is at DB_SERVICE_HOST and
// DB_SERVICE_PORT, where a kubelet would put a Service named "db".
type Jobs struct {
	client    client.Client
	databases *database.Host

	mu   sync.Mutex
	pods []Pod
}

// A Pod is one run of a Job's command.
type Pod struct {
	Namespace, Image string
	Succeeded        bool
	// Output is what the command printed, followed by its error if it failed.
	Output string

	job types.UID
}

// RunJobs runs the stand-in until the control plane stops.
func RunJobs(ctx context.Context, cp *controlplane.ControlPlane, databases *database.Host) (*Jobs, error) {
	j := &Jobs{client: cp.Client, databases: databases}
	return j, cp.RunControllers(ctx, "jobs", func(mgr manager.Manager) error {
		return builder.ControllerManagedBy(mgr).For(&batchv1.Job{}).Complete(reconcile.AsReconciler(mgr.GetClient(), j))
	})
}

// Pods returns the runs in a namespace, oldest first.
func (j *Jobs) Pods(namespace string) []Pod {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(j.pods), func(p Pod) bool { return p.Namespace != namespace })
}

// Reconcile runs a Job that has not ended, and writes the result to its status.
func (j *Jobs) Reconcile(ctx context.Context, job *batchv1.Job) (reconcile.Result, error) {
	unchanged, server := client.MergeFrom(job.DeepCopy()), j.serverOf(job)
	switch {
	case len(job.Status.Conditions) > 0:
		return reconcile.Result{}, nil
	case ptr.Deref(job.Spec.Completions, 1) == 0:
		job.Status = endedStatus(job.CreationTimestamp, true)
		job.Status.Succeeded = 0
	case server == nil:
		return reconcile.Result{}, nil
	default:
		job.Status = endedStatus(job.CreationTimestamp, j.runOnce(ctx, job, server).Succeeded)
	}
	return reconcile.Result{}, client.IgnoreNotFound(j.client.Status().Patch(ctx, job, unchanged))
}

// serverOf is the copy that a Job's variable DB_INSTANCE names, or else the server of its namespace.
func (j *Jobs) serverOf(job *batchv1.Job) *database.Server {
	for _, variable := range job.Spec.Template.Spec.Containers[0].Env {
		if copied := j.databases.Server(database.CopyKey(job.Namespace, variable.Value)); copied != nil && variable.Name == "DB_INSTANCE" {
			return copied
		}
	}
	return j.databases.Server(job.Namespace)
}

// runOnce remembers each run, so that a stale read or a failed write does not run a command again.
func (j *Jobs) runOnce(ctx context.Context, job *batchv1.Job, server *database.Server) Pod {
	for _, pod := range j.Pods(job.Namespace) {
		if pod.job == job.UID {
			return pod
		}
	}
	container := job.Spec.Template.Spec.Containers[0] // The API server requires one.
	output, err := j.run(ctx, job.Namespace, container, server)
	if err != nil {
		output += strings.TrimPrefix(err.Error(), "env: ")
	}
	pod := Pod{Namespace: job.Namespace, Image: container.Image, Succeeded: err == nil, Output: strings.TrimSpace(output), job: job.UID}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.pods = append(j.pods, pod)
	return pod
}

func (j *Jobs) run(ctx context.Context, namespace string, container corev1.Container, server *database.Server) (string, error) {
	programs, err := j.databases.Programs(container.Image)
	if err != nil {
		return "", err
	}
	if len(container.Command) == 0 {
		return "", errors.New("the container has no command, and there is no image to take one from")
	}
	env := []string{
		"PATH=" + programs + ":/usr/bin:/bin",
		"DB_SERVICE_HOST=" + controlplane.WorkloadHost, "DB_SERVICE_PORT=" + server.Port,
	}
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
			var secret corev1.Secret
			if err := j.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: from.SecretKeyRef.Name}, &secret); err != nil {
				return "", err
			}
			variable.Value = string(secret.Data[from.SecretKeyRef.Key])
		}
		env = append(env, variable.Name+"="+variable.Value)
	}
	ctx, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()
	// env looks the command up on the container's PATH instead of ours.
	return machine.Command{Path: "/usr/bin/env", Args: slices.Concat(container.Command, container.Args), Env: env}.Output(ctx)
}

// endedStatus has the pair of conditions that the API server requires of a Job that has ended.
func endedStatus(started metav1.Time, succeeded bool) batchv1.JobStatus {
	now := metav1.Now()
	conditions := func(reason string, kinds ...batchv1.JobConditionType) (all []batchv1.JobCondition) {
		for _, kind := range kinds {
			all = append(all, batchv1.JobCondition{Type: kind, Status: corev1.ConditionTrue, Reason: reason, LastTransitionTime: now})
		}
		return all
	}
	if !succeeded {
		return batchv1.JobStatus{
			StartTime: &started, Failed: 1,
			Conditions: conditions(batchv1.JobReasonBackoffLimitExceeded, batchv1.JobFailureTarget, batchv1.JobFailed),
		}
	}
	return batchv1.JobStatus{
		StartTime: &started, CompletionTime: &now, Succeeded: 1,
		Conditions: conditions(batchv1.JobReasonCompletionsReached, batchv1.JobSuccessCriteriaMet, batchv1.JobComplete),
	}
}
