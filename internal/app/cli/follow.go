package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	opsv1alpha1 "github.com/crossplane/crossplane/apis/v2/ops/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/report"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	pollEvery = 500 * time.Millisecond
	// submitTimeout covers Crossplane's two minutes for an Operation.
	submitTimeout = 150 * time.Second
	barWidth      = 30
)

func poll(ctx context.Context, every time.Duration, done func() (bool, error)) error {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for {
		if finished, err := done(); finished || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-ticker.C:
		}
	}
}

// submit creates a one-off Operation and waits for its answer.
func (k *kube) submit(ctx context.Context, op *opsv1alpha1.Operation) (*report.RequestOutput, error) {
	operations, errResource := k.resource(cluster.Operation, "")
	object, errObject := pipeline.Manifest(op)
	if err := cmp.Or(errResource, errObject); err != nil {
		return nil, err
	}
	if _, err := operations.Create(ctx, object, metav1.CreateOptions{FieldManager: fieldManager}); apierrors.IsAlreadyExists(err) {
		return nil, fmt.Errorf("there is an Operation %s already; give the request another --name", op.Name)
	} else if err != nil {
		return nil, fmt.Errorf("cannot create Operation %s: %w", op.Name, err)
	}
	waiting, cancel := context.WithTimeoutCause(ctx, submitTimeout,
		fmt.Errorf("no answer from Operation %s, which may still run; check the function, and that Crossplane has --enable-operations", op.Name))
	defer cancel()
	var out report.Output
	var lastError string
	err := poll(waiting, pollEvery, func() (bool, error) {
		live, err := getAs[opsv1alpha1.Operation](ctx, k, cluster.Operation, "", op.Name)
		if err != nil {
			return false, err
		}
		lastError = cmp.Or(live.GetCondition("Synced").Message, lastError)
		_, refusal, refused := strings.Cut(lastError, "returned a fatal result: ")
		switch succeeded := live.GetCondition(opsv1alpha1.TypeSucceeded); {
		case succeeded.Status == corev1.ConditionTrue:
			out, _ = report.OutputOf(live)
			return true, nil
		case refused:
			// Left alone, it would be tried again, and might be stored after we have said that it was not.
			return false, errors.Join(errors.New(refusal), operations.Delete(ctx, op.Name, metav1.DeleteOptions{}))
		case succeeded.Status == corev1.ConditionFalse:
			return false, fmt.Errorf("the Operation %s failed: %s", op.Name, cmp.Or(lastError, succeeded.Message))
		}
		return false, nil
	})
	if err == nil && out.Request == nil {
		err = fmt.Errorf("the Operation %s succeeded without an answer; check --function", op.Name)
	}
	return out.Request, err
}

// follow shows a request's progress until nothing more will happen.
func (k *kube) follow(ctx context.Context, out io.Writer, pol *policy.Policy, name string) error {
	terminal := newScreen(out).terminal
	var request v1alpha1.Request
	shown := ""
	err := poll(ctx, pollEvery, func() (bool, error) {
		fleet, err := getAs[v1alpha1.MaintenanceFleet](ctx, k, cluster.Fleet, "", pol.Name)
		if err != nil {
			return false, err
		}
		at := slices.IndexFunc(fleet.Status.Requests, func(r v1alpha1.Request) bool { return r.Name == name })
		if at < 0 {
			return false, fmt.Errorf("fleet %s has no request %s", pol.Name, name)
		}
		request = fleet.Status.Requests[at]
		if line := progressBar(request.Progress); line != shown && terminal {
			_, _ = fmt.Fprint(out, "\r\x1b[K"+line) // As in say.
			shown = line
		} else if line != shown {
			say(out, "%s", line)
			shown = line
		}
		return request.Progress.Pending+request.Progress.InFlight == 0, nil
	})
	if terminal {
		say(out, "")
	}
	expires, _ := schedule.ParseUntil(request.Expires, pol.Zone)
	switch progress := request.Progress; {
	case err != nil:
		return err
	case progress.Failed+progress.Halted > 0:
		return fmt.Errorf("request %s: %d failed and %d were stopped by a halt; see kubectl get maintenancerecords -A -o wide", name, progress.Failed, progress.Halted)
	case request.Hotfix == nil && (progress.Held > 0 || progress.Succeeded == 0) && !request.Cancelled:
		return fmt.Errorf("request %s: %d succeeded and %d are held; see kubectl get maintenancerecords -A -o wide", name, progress.Succeeded, progress.Held)
	case request.Cancelled:
		return fmt.Errorf("request %s was cancelled", name)
	case !time.Now().Before(expires):
		return fmt.Errorf("request %s expired before it was done", name)
	}
	return nil
}

// printRestore says how a request's restore has ended, which names the copy that it made.
func (k *kube) printRestore(ctx context.Context, out io.Writer, pol *policy.Policy, instance, by string) error {
	namespace, name := names.Split(instance)
	record, err := getAs[v1alpha1.MaintenanceRecord](ctx, k, cluster.Record, pol.RecordNamespaceOf(namespace), names.Record(pol.Name, name))
	if err != nil {
		return err
	}
	history := record.Status.History
	if at := slices.IndexFunc(history, func(run v1alpha1.PastRun) bool { return run.RequestedBy == by }); at >= 0 {
		say(out, "%s", newScreen(out).paint("", history[at].Message))
	}
	return nil
}

func progressBar(p v1alpha1.RequestProgress) string {
	done := int(p.Succeeded + p.Failed)
	total := done + int(p.Pending+p.InFlight+p.Halted)
	failed := fmt.Sprint(p.Failed, " failed")
	if p.Reverted > 0 {
		failed += fmt.Sprintf(" (%d Reverted)", p.Reverted)
	}
	return fmt.Sprintf("%s  %d succeeded, %s, %d in flight, %d waiting", bar(done, total, barWidth), p.Succeeded, failed, p.InFlight, p.Pending+p.Halted)
}
