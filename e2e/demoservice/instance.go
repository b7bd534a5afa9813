package demoservice

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/e2e/database"
)

// A Kind is a kind of instance, in db.example.org/v1.
type Kind string

// The kinds of instance.
const (
	Redis        Kind = "Redis"        // A namespaced composite.
	ClusterRedis Kind = "ClusterRedis" // A cluster-scoped composite.
	XPostgreSQL  Kind = "XPostgreSQL"  // A legacy composite.
	PostgreSQL   Kind = "PostgreSQL"   // The claim of an XPostgreSQL.
)

// GVK returns the kind with its group and version.
func (k Kind) GVK() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "db.example.org", Version: "v1", Kind: string(k)}
}

func (k Kind) composite() Kind {
	if k == PostgreSQL {
		return XPostgreSQL
	}
	return k
}

// Engine returns what a real server of this kind runs.
func (k Kind) Engine() database.Engine {
	if k.composite() == XPostgreSQL {
		return database.PostgreSQL
	}
	return database.Redis
}

// An Instance describes a composite or a claim.
type Instance struct {
	Kind                Kind   // Unset, Redis.
	Namespace, Name     string // No namespace for a cluster-scoped kind.
	Labels, Annotations map[string]string
	Version, Window     string
	Replicas            *int64 // Unset, 1.
	// Real runs a real server, in one of the versions that package database has. A namespace may have one of each engine,
	// but the stand-ins for K8up and for Jobs know only the first.
	Real bool
	// PgUpgrade has a real PostgreSQL server run pg_upgrade for a new major version.
	PgUpgrade bool

	UpdatePolicy     string // Unset, Manual.
	Composition      string // Unset, the kind's default.
	Revision         string // Unset, the newest.
	RevisionSelector map[string]string
}

// Object returns the instance as it would be created.
func (i Instance) Object() *unstructured.Unstructured {
	kind := cmp.Or(i.Kind, Redis)
	spec := map[string]any{}
	machinery := spec
	if kind.composite() != XPostgreSQL {
		machinery = map[string]any{}
		spec["crossplane"] = machinery
	}
	for field, value := range map[string]string{"version": i.Version, "window": i.Window} {
		if value != "" {
			spec[field] = value
		}
	}
	if i.Replicas != nil {
		spec["replicas"] = *i.Replicas
	}
	if i.Real {
		spec["real"] = true
	}
	if i.PgUpgrade {
		spec["pgUpgrade"] = true
	}
	machinery["compositionUpdatePolicy"] = cmp.Or(i.UpdatePolicy, "Manual")
	for field, name := range map[string]string{"compositionRef": i.Composition, "compositionRevisionRef": i.Revision} {
		if name != "" {
			machinery[field] = map[string]any{"name": name}
		}
	}
	if i.RevisionSelector != nil {
		labels := map[string]any{}
		for key, value := range i.RevisionSelector {
			labels[key] = value
		}
		machinery["compositionRevisionSelector"] = map[string]any{"matchLabels": labels}
	}

	obj := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	obj.SetGroupVersionKind(kind.GVK())
	obj.SetNamespace(i.Namespace)
	obj.SetName(i.Name)
	obj.SetLabels(i.Labels)
	obj.SetAnnotations(i.Annotations)
	return obj
}

// Create creates instances, and their namespaces if need be. It does not wait for them.
func (s *Service) Create(ctx context.Context, instances ...Instance) error {
	ensured := map[string]bool{"": true}
	for _, i := range instances {
		if !ensured[i.Namespace] {
			err := s.cp.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: i.Namespace}})
			if client.IgnoreAlreadyExists(err) != nil {
				return fmt.Errorf("cannot create namespace %q: %w", i.Namespace, err)
			}
			ensured[i.Namespace] = true
		}
		if err := s.cp.Client.Create(ctx, i.Object()); err != nil {
			return fmt.Errorf("cannot create instance %q: %w", i.Name, err)
		}
	}
	return nil
}

// Get returns an instance as it is now.
func (s *Service) Get(ctx context.Context, i Instance) (*unstructured.Unstructured, error) {
	obj := i.Object()
	if err := s.cp.Client.Get(ctx, client.ObjectKeyFromObject(obj), obj); err != nil {
		return nil, fmt.Errorf("cannot get instance %q: %w", i.Name, err)
	}
	return obj, nil
}

// AwaitReady waits until each instance is Ready and Synced, and runs the version that its spec now asks for.
func (s *Service) AwaitReady(ctx context.Context, instances ...Instance) error {
	for _, i := range instances {
		if err := s.cp.Await(ctx, fmt.Sprintf("instance %q", i.Name), func(ctx context.Context) error { return s.ready(ctx, i) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) ready(ctx context.Context, i Instance) error {
	obj, err := s.Get(ctx, i)
	if err != nil {
		return err
	}
	var now instanceState
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &now); err != nil {
		return err
	}
	for _, condition := range []string{conditionSynced, conditionReady} {
		if !holds(now.Status.Conditions, condition, now.Generation) {
			return fmt.Errorf("it is not %s: %v", condition, now.Status.Conditions)
		}
	}
	if now.Status.Version != now.Spec.Version {
		return fmt.Errorf("it runs %q, not %q", now.Status.Version, now.Spec.Version)
	}
	return nil
}

// instanceState is what this package reads of a composite or a claim.
type instanceState struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Real        bool                    `json:"real"`
		Version     string                  `json:"version"`
		Applied     string                  `json:"appliedVersion"`
		Replicas    int64                   `json:"replicas"`
		RestoreFrom string                  `json:"restoreFrom"`
		PgUpgrade   bool                    `json:"pgUpgrade"`
		ClaimRef    *corev1.ObjectReference `json:"claimRef"`
	} `json:"spec"`
	Status status `json:"status"`
}

// holds reports whether a condition is true of the given generation.
func holds(conditions []metav1.Condition, condition string, generation int64) bool {
	c := meta.FindStatusCondition(conditions, condition)
	return c != nil && c.Status == metav1.ConditionTrue && c.ObservedGeneration == generation
}
