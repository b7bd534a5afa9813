package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A sampler reads a live instance and what surrounds it.
type sampler struct {
	*kube
	setup.Sample
	// err is the first that is not about a missing object, kind or right.
	err error
}

// starter prints a policy for a kind. Instance is "" unless the user has chosen one.
func (a installer) starter(cmd *cobra.Command, kind, instance string) error {
	k, err := a.connect()
	if err != nil {
		return err
	}
	ctx, s := cmd.Context(), &sampler{kube: k}
	if s.Kind, err = k.findKind(ctx, kind); err != nil {
		return err
	}
	if instance == "" {
		s.All = s.all(ctx, s.Kind.TypeRef, a.overrides.Context.Namespace)
		s.Instance = setup.Choose(s.All)
	} else {
		namespace, name := names.Split(strings.TrimSpace(instance))
		if s.Instance, err = k.get(ctx, s.Kind.TypeRef, cmp.Or(namespace, k.namespace), name); err != nil {
			return err
		}
		s.All = s.all(ctx, s.Kind.TypeRef, a.overrides.Context.Namespace)
	}
	if s.Instance != nil {
		s.readSurroundings(ctx)
	}
	if s.err != nil {
		return s.err
	}
	return setup.Starter(cmd.OutOrStdout(), s.Sample)
}

func (k *kube) findKind(ctx context.Context, typed string) (setup.Kind, error) {
	xrds, err := k.list(ctx, cluster.XRD, metav1.ListOptions{})
	if err != nil && !errors.Is(err, errNoKind) {
		return setup.Kind{}, err
	}
	// One API group that is down does not hide the others.
	served, err := k.discovery.ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return setup.Kind{}, fmt.Errorf("cannot list the cluster's kinds: %w", err)
	}
	return setup.FindKind(typed, xrds, served)
}

func (s *sampler) readSurroundings(ctx context.Context) {
	// The schema only adds hints, so the right to read it is not missed.
	s.CRD, _ = s.get(ctx, cluster.CRD, "", s.Kind.CRDName())
	if namespace, _ := setup.DataNamespace(s.Instance); namespace != "" {
		s.K8upSchedules = s.all(ctx, policy.K8upSchedule, namespace)
		s.VolumeClaims = s.all(ctx, policy.VolumeClaim, namespace)
		s.VeleroSchedules = s.all(ctx, setup.VeleroSchedule, "")
		s.SnapshotClasses = s.all(ctx, setup.SnapshotClass, "")
	}
	if s.Kind.Behind != nil {
		if composite := s.one(ctx, *s.Kind.Behind, "", cluster.CompositeName(s.Instance)); cluster.Binds(composite, s.Instance) {
			s.Composite = composite
		}
	} else if s.Kind.Composite {
		s.Composite = s.Instance
	}
	if s.Composite == nil {
		return
	}
	for _, ref := range setup.ResourceRefs(s.Composite) {
		// The core kinds tell nothing that is needed, and Secrets are among them.
		if ref.GroupVersionKind().Group == "" {
			continue
		}
		t := cluster.TypeOf(ref)
		o := s.one(ctx, t, cmp.Or(s.Composite.GetNamespace(), cluster.String(ref, "namespace")), cluster.String(ref, "name"))
		if mapping, err := s.mapping(t); err == nil && o != nil {
			s.Composed = append(s.Composed, setup.Composed{Object: o, Plural: mapping.Resource.Resource})
		}
	}
}

func (s *sampler) one(ctx context.Context, t v1alpha1.TypeRef, namespace, name string) *cluster.Object {
	if name == "" {
		return nil
	}
	o, err := s.get(ctx, t, namespace, name)
	s.note(t, err)
	return o
}

func (s *sampler) all(ctx context.Context, t v1alpha1.TypeRef, namespace string) []*cluster.Object {
	objects, err := s.listIn(ctx, t, namespace, metav1.ListOptions{})
	s.note(t, err)
	return objects
}

func (s *sampler) note(t v1alpha1.TypeRef, err error) {
	switch kind := cluster.GVK(t).GroupKind().String(); {
	case apierrors.IsForbidden(err):
		if !slices.Contains(s.Unread, kind) {
			s.Unread = append(s.Unread, kind)
		}
	case !apierrors.IsNotFound(err) && !errors.Is(err, errNoKind):
		s.err = cmp.Or(s.err, err)
	}
}
