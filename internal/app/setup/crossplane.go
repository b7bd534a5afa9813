package setup

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// EnableOperations is the cure for a Crossplane without the feature gate.
const EnableOperations = "start Crossplane with --enable-operations (the Helm value args={--enable-operations})"

// crossplaneCore finds the container that runs Crossplane's controllers, and names its Deployment. It is nil if there is none.
func crossplaneCore(deployments []*cluster.Object) (string, *corev1.Container) {
	for _, object := range deployments {
		deployment, err := cluster.As[appsv1.Deployment](object)
		if err != nil {
			continue
		}
		for _, container := range deployment.Spec.Template.Spec.Containers {
			if words := slices.Concat(container.Command, container.Args); slices.Contains(words, "core") && slices.Contains(words, "start") {
				return deployment.Name, &container
			}
		}
	}
	return "", nil
}

// Gate checks the arguments of Crossplane's Deployment, where there is one to be seen.
func Gate(deployments []*cluster.Object) []Finding {
	name, core := crossplaneCore(deployments)
	enables := func(arg string) bool {
		return strings.HasPrefix(arg, "--enable-operations") && arg != "--enable-operations=false"
	}
	if core == nil || slices.ContainsFunc(slices.Concat(core.Command, core.Args), enables) {
		return nil
	}
	return []Finding{{Object: "Deployment " + name, Problem: "Operations are turned off", Cure: EnableOperations}}
}
