package cluster

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// StuckPods are those that a controller does not replace by itself. With neither names nor a selector, there are none.
type StuckPods struct {
	Namespace string   `json:"namespace,omitempty"`
	Names     []string `json:"names,omitempty"`
	Selector  string   `json:"selector,omitempty"`
}

// maxPodNames is how many bytes of a message the names of pods may take.
const maxPodNames = 250

var cloudNativePGCluster = v1alpha1.TypeRef{APIVersion: "postgresql.cnpg.io/v1", Kind: "Cluster"}

// StuckPodsOf finds the pods that keep a rollback from working, from the status of their owner. It is nil if that does not show them.
func StuckPodsOf(o *Object) *StuckPods {
	switch pods, isWorkload := PodCountsOf(o); {
	case SameKind(TypeOf(o), cloudNativePGCluster):
		return unreadyInstances(o)
	case !isWorkload || !pods.Current:
	case pods.Updated >= pods.Wanted:
		return &StuckPods{}
	case TypeOf(o) == StatefulSet:
		return outdatedPods(o, pods)
	}
	return nil
}

// outdatedPods selects by name and revision, because the set's own selector may also match the pods of another.
func outdatedPods(set *Object, pods PodCounts) *StuckPods {
	revision, existing := String(set, "status", "updateRevision"), Int(set, "status", "replicas")
	switch outdated := existing - pods.Updated; {
	case outdated <= 0:
		return &StuckPods{}
	case outdated > existing-pods.Ready:
		return nil // Some of them serve, and must not all go at once.
	case revision == "" || len(validation.IsValidLabelValue(revision)) > 0 || pods.Wanted > maxPodNames/int64(len(set.GetName()+"-00,")):
		return nil
	}
	var names []string
	for i := range pods.Wanted {
		names = append(names, fmt.Sprintf("%s-%d", set.GetName(), Int(set, "spec", "ordinals", "start")+i))
	}
	return &StuckPods{Namespace: set.GetNamespace(),
		Selector: fmt.Sprintf("%s in (%s),%s!=%s",
			appsv1.StatefulSetPodNameLabel, strings.Join(names, ","), appsv1.StatefulSetRevisionLabel, revision)}
}

func unreadyInstances(database *Object) *StuckPods {
	var names []string
	for _, state := range []string{"replicating", "failed"} {
		listed, _, _ := unstructured.NestedStringSlice(database.Object, "status", "instancesStatus", state)
		names = append(names, listed...)
	}
	foreign := func(name string) bool {
		return !strings.HasPrefix(name, database.GetName()+"-") || len(validation.IsDNS1123Subdomain(name)) > 0
	}
	if len(names) == 0 || slices.ContainsFunc(names, foreign) || len(strings.Join(names, " ")) > maxPodNames {
		return nil
	}
	return &StuckPods{Namespace: database.GetNamespace(), Names: slices.Sorted(slices.Values(names))}
}
