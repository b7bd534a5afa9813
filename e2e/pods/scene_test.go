package pods_test

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// A scene is a tenant's namespace, and a policy of the same name that covers the instances with its label.
type scene struct{ name string }

// newScene makes a namespace that enforces Pod Security's strictest level.
func newScene(name string) *scene {
	GinkgoHelper()
	s := &scene{name}
	apply("", "{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}}", name)
	DeferCleanup(func(ctx SpecContext) {
		if CurrentSpecReport().Failed() {
			out, err := user.Paste(ctx, fmt.Sprintf(`kubectl get maintenancefleet %[1]s -o jsonpath='{.status.message}{"\n"}'
				kubectl get maintenancerecords -A -l %[2]s=%[1]s -o jsonpath='{range .items[*]}{.status}{"\n"}{end}'
				kubectl -n %[1]s get pods,jobs,clusters.postgresql.cnpg.io,backups.postgresql.cnpg.io
				kubectl -n %[1]s get events --field-selector type=Warning
				kubectl -n %[1]s logs -l '!none' --all-containers --prefix --ignore-errors --tail 4
				kubectl -n %[3]s logs -l job-name --prefix --ignore-errors --tail 4`, name, v1alpha1.LabelPolicy, crossplaneNamespace))
			GinkgoWriter.Println(out, err)
		}
		kubectl("delete", "maintenancepolicy/"+name, "namespace/"+name, "--ignore-not-found", "--wait=false")
	})
	return s
}

func example(name string) string { return read("operations/examples/" + name + "/policy.yaml") }

// maintain applies a file with a policy, and the role that the file's header asks for. The policy is changed only so
// that a spec can wait for it: it is due now, its times are short, and it covers this scene alone. Each patch is merged into its spec.
func (s *scene) maintain(file string, patches ...string) {
	GinkgoHelper()
	patches = append([]string{fmt.Sprintf(`{instances: {selector: {matchLabels: {scene: %s}}}, operations: {schedule: "@every 4s"},
  schedule: {always: true, windows: null, minRemaining: null}, version: {minimumAge: null}, verify: {stableFor: 5s}}`, s.name)}, patches...)
	var stream []string
	for _, document := range Must(files.Parse("policy", []byte(regexp.MustCompile(`soak: \w+`).ReplaceAllString(file, "soak: 5s")))) {
		object := cluster.Object{Object: document.Object}
		manifest := Must(object.MarshalJSON())
		if object.GetKind() == v1alpha1.KindPolicy {
			for _, patch := range patches {
				manifest = Must(jsonpatch.MergePatch(manifest, fmt.Appendf(nil, `{"metadata": {"name": %q}, "spec": %s}`, s.name, Must(yaml.YAMLToJSON([]byte(patch))))))
			}
			Expect(object.UnmarshalJSON(manifest)).To(Succeed())
			WithoutCanary(object.Object)
			manifest = Must(object.MarshalJSON())
			Expect(string(manifest)).NotTo(MatchRegexp(`"repository":"[^"]*\.io/`), "The remote source must be replaced.")
		}
		stream = append(stream, string(manifest))
	}
	apply("", "%s", strings.Join(stream, "\n---\n"))
	shell("kubectl maintenance role " + s.name + " | kubectl apply -f -")
}

// offering is a patch that makes these versions the source.
func offering(versions ...string) string {
	var list []map[string]string
	for _, version := range versions {
		list = append(list, map[string]string{"version": version})
	}
	return fmt.Sprintf("version: {source: {oci: null, list: %s}}", Must(json.Marshal(list)))
}

// givingUpAfter is a patch for a spec that waits for a failure. The time must still be enough for the way back.
func givingUpAfter(timeout string) string { return "verify: {timeout: " + timeout + "}" }

// status is for Eventually.
func (s *scene) status(instance string) func() v1alpha1.RecordStatus {
	return func() v1alpha1.RecordStatus {
		return Must(harness.Records(context.Background(), kube, s.name))[instance].Status
	}
}

func (s *scene) fleet() v1alpha1.FleetStatus {
	var fleet v1alpha1.MaintenanceFleet
	Expect(client.IgnoreNotFound(kube.Get(context.Background(), client.ObjectKey{Name: s.name}, &fleet))).To(Succeed())
	return fleet.Status
}

// outcome waits until an instance has had so many runs, and returns the last.
func (s *scene) outcome(instance string, runs int) v1alpha1.PastRun {
	GinkgoHelper()
	Eventually(s.status(instance)).Should(HaveField("History", HaveLen(runs)))
	return s.status(instance)().History[0]
}

func (s *scene) get(object, jsonPath string) string {
	GinkgoHelper()
	return kubectl("--namespace", s.name, "get", object, "--output=jsonpath="+jsonPath)
}

func (s *scene) secret(name, key string) string {
	GinkgoHelper()
	var secret corev1.Secret
	Expect(kube.Get(context.Background(), client.ObjectKey{Namespace: s.name, Name: name}, &secret)).To(Succeed())
	return string(secret.Data[key])
}

func (s *scene) expectUntouched(object string) {
	GinkgoHelper()
	Expect(s.get(object, "{.metadata.annotations}")).NotTo(ContainSubstring(v1alpha1.AnnotationLastWrite), object)
}

// expectOneCanary waits until a release has failed on one of two instances and was rolled back, and returns their names.
func (s *scene) expectOneCanary(release, a, b string) (canary, spared string) {
	GinkgoHelper()
	Eventually(func() []v1alpha1.PastRun { return append(s.status(a)().History, s.status(b)().History...) }).ShouldNot(BeEmpty())
	if canary, spared = a, b; len(s.status(a)().History) == 0 {
		canary, spared = b, a
	}
	Expect(s.outcome(canary, 1)).To(And(endAs(v1alpha1.OutcomeRolledBack), HaveField("To.Version", release)))
	Eventually(s.status(spared)).Should(And(HaveField("Reason", v1alpha1.ReasonRolloutHalted), HaveField("History", BeEmpty())))
	return canary, spared
}

// doctor is its findings, and is for Eventually.
func (s *scene) doctor() string {
	out, _ := user.CLI(context.Background(), "doctor", s.name) // A finding is an error too.
	return out
}

// expectInconclusive waits for a first run that is neither rolled back nor held against its target.
func (s *scene) expectInconclusive(instance, why string) {
	GinkgoHelper()
	Expect(s.outcome(instance, 1)).To(And(endAs(v1alpha1.OutcomeFailed), HaveField("Inconclusive", BeTrue()), mention(why)))
	Consistently(s.fleet).WithTimeout(8 * time.Second).WithPolling(time.Second).Should(And(HaveField("Reason", BeEmpty()),
		HaveField("Targets", Not(ContainElement(HaveField("Failures", Not(BeEmpty())))))))
}

func endAs(outcome v1alpha1.Outcome) OmegaMatcher { return HaveField("Outcome", outcome) }

func mention(part string) OmegaMatcher { return HaveField("Message", ContainSubstring(part)) }
