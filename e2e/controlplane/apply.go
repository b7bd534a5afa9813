package controlplane

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	xpextv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
)

// Apply applies the objects of a YAML stream in order, server-side and by force. It returns once its CRDs and
// XRDs are served, and Crossplane holds the rights of its aggregated ClusterRoles. A kind that is not known
// yet is waited for; any other rejection is returned at once.
func (cp *ControlPlane) Apply(ctx context.Context, stream []byte) error {
	var applied []*unstructured.Unstructured
	for decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(stream), 4096); ; {
		var obj *unstructured.Unstructured // Stays nil for an empty document.
		if err := decoder.Decode(&obj); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("cannot parse a manifest: %w", err)
		}
		if obj == nil {
			continue
		}
		if err := cp.apply(ctx, obj); err != nil {
			return fmt.Errorf("cannot apply %s %q: %w", obj.GetKind(), obj.GetName(), err)
		}
		applied = append(applied, obj)
	}
	for _, obj := range applied {
		what := fmt.Sprintf("%s %q", obj.GetKind(), obj.GetName())
		if err := cp.Await(ctx, what, func(ctx context.Context) error { return cp.inEffect(ctx, obj) }); err != nil {
			return err
		}
	}
	return nil
}

func (cp *ControlPlane) applyFiles(ctx context.Context, pattern string) error {
	files, err := readGlob(pattern)
	if err != nil {
		return err
	}
	return cp.Apply(ctx, bytes.Join(files, []byte("\n---\n")))
}

func (cp *ControlPlane) apply(ctx context.Context, obj *unstructured.Unstructured) error {
	var namespaced bool
	if err := cp.Await(ctx, "its kind", func(context.Context) (err error) {
		namespaced, err = cp.Client.IsObjectNamespaced(obj)
		return err
	}); err != nil {
		return err
	}
	if namespaced && obj.GetNamespace() == "" {
		obj.SetNamespace(metav1.NamespaceDefault)
	}
	return cp.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(obj), client.FieldOwner("e2e"), client.ForceOwnership)
}

func (cp *ControlPlane) inEffect(ctx context.Context, obj *unstructured.Unstructured) error {
	switch kind := obj.GetKind(); {
	case kind == "CustomResourceDefinition":
		return cp.served(ctx, obj.GetName())
	case kind == xpextv1.CompositeResourceDefinitionKind:
		return cp.established(ctx, obj.GetName())
	case kind == "ClusterRole" && obj.GetLabels()[AggregateLabel] == "true":
		return cp.granted(ctx, obj.GetName())
	}
	return nil
}

// served asks discovery, which lags behind a CRD's Established condition.
func (cp *ControlPlane) served(ctx context.Context, name string) error {
	crd := &extv1.CustomResourceDefinition{}
	if err := cp.Client.Get(ctx, client.ObjectKey{Name: name}, crd); err != nil {
		return err
	}
	for _, version := range crd.Spec.Versions {
		if !version.Served {
			continue
		}
		kind := schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
		if _, err := cp.Client.RESTMapper().RESTMapping(kind, version.Name); err != nil {
			return err
		}
	}
	cp.noticeKind(string(crd.UID))
	return nil
}

func (cp *ControlPlane) established(ctx context.Context, name string) error {
	xrd := &xpextv1.CompositeResourceDefinition{}
	if err := cp.Client.Get(ctx, client.ObjectKey{Name: name}, xrd); err != nil {
		return err
	}
	err := errors.Join(isTrue(xrd.Status.GetCondition(xpextv1.TypeEstablished)), cp.served(ctx, name))
	if err != nil || !xrd.OffersClaim() {
		return err
	}
	return errors.Join(isTrue(xrd.Status.GetCondition(xpextv1.TypeOffered)), cp.served(ctx, xrd.Spec.ClaimNames.Plural+"."+xrd.Spec.Group))
}

func (cp *ControlPlane) granted(ctx context.Context, name string) error {
	if !cp.HasControllerManager {
		return cp.Client.Get(ctx, client.ObjectKey{Name: standInBindingName(name)}, &rbacv1.ClusterRoleBinding{})
	}
	var role, aggregate rbacv1.ClusterRole
	if err := errors.Join(
		cp.Client.Get(ctx, client.ObjectKey{Name: name}, &role),
		cp.Client.Get(ctx, client.ObjectKey{Name: crossplaneName}, &aggregate),
	); err != nil {
		return err
	}
	for _, rule := range role.Rules {
		if !slices.ContainsFunc(aggregate.Rules, func(r rbacv1.PolicyRule) bool { return equality.Semantic.DeepEqual(r, rule) }) {
			return errors.New("its rules are not aggregated")
		}
	}
	return nil
}

func isTrue(c xpv2.Condition) error {
	if c.Status != corev1.ConditionTrue {
		return fmt.Errorf("%s is %s: %s %s", c.Type, c.Status, c.Reason, c.Message)
	}
	return nil
}

// readGlob reads the files of the repository that match a pattern.
func readGlob(pattern string) ([][]byte, error) {
	paths, err := filepath.Glob(filepath.Join(checkout.Root(), pattern))
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", pattern, err)
	}
	files := make([][]byte, len(paths))
	for i, path := range paths {
		if files[i], err = machine.ReadFile(path); err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", pattern, err)
		}
	}
	return files, nil
}
