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

// Function checks the revisions of the Function that a pipeline calls.
func Function(name string, revisions []*cluster.Object) []Finding {
	finding := func(problem, cure string) Finding {
		return Finding{Object: "Function " + name, Problem: problem, Cure: cure}
	}
	for _, revision := range revisions {
		if revision.GetLabels()["pkg.crossplane.io/package"] != name || cluster.String(revision, "spec", "desiredState") != "Active" {
			continue
		}
		for _, health := range []string{"RevisionHealthy", "RuntimeHealthy"} {
			if c, ok := cluster.ConditionOf(revision, health); ok && !c.True() {
				return []Finding{finding(c.String(), "mend what its revision's conditions name").runs("describe", "functionrevision", revision.GetName())}
			}
		}
		capabilities, _ := cluster.Field(revision, "status", "capabilities").([]any)
		if cluster.String(revision, "status", "endpoint") == "" || !slices.Contains(capabilities, any("operation")) {
			return []Finding{finding("it has no endpoint, or lacks the capability operation", "install this project's package, as docs/install.md shows")}
		}
		return nil
	}
	return []Finding{finding("it is not installed, or has no active revision",
		"install the Helm chart, with function.package set to where you pushed it")}
}
