package setup

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// OldestCrossplane is the oldest release that is tested. The package and the chart declare the same.
// In v2.0.2 and before, a namespaced composite is not told when what it composes changes, so its Ready is stale evidence.
const OldestCrossplane = "v2.1.0"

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

// imageVersion is the release in an image's tag, as Crossplane writes it. It leaves out a distribution's suffix.
var imageVersion = regexp.MustCompile(`:(v\d+\.\d+\.\d+)[^/:]*(@.*)?$`)

// TooOld checks the tag of Crossplane's image. It finds nothing where there is no Deployment to be seen, or the tag is no version.
func TooOld(deployments []*cluster.Object) []Finding {
	name, core := crossplaneCore(deployments)
	if core == nil {
		return nil
	}
	match := imageVersion.FindStringSubmatch(core.Image)
	if match == nil {
		return nil
	}
	if running, err := semver.NewVersion(match[1]); err != nil || !running.LessThan(semver.MustParse(OldestCrossplane)) {
		return nil
	}
	return []Finding{{Object: "Deployment " + name, Problem: "its image is of Crossplane " + match[1] + ", which is too old",
		Cure: "upgrade Crossplane to " + OldestCrossplane + " or later"}}
}
