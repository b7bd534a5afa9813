package e2e_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/response"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/wire"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const (
	appcatRevision = "metadata.appcat.vshn.io/revision"

	appcatDefinition = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: appcat, labels: {rbac.crossplane.io/aggregate-to-crossplane: "true"}}
rules: [{apiGroups: [vshn.appcat.vshn.io, helm.crossplane.io], resources: ["*"], verbs: ["*"]}]
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xvshnredis.vshn.appcat.vshn.io}
spec:
  group: vshn.appcat.vshn.io
  names: {kind: XVSHNRedis, plural: xvshnredis}
  claimNames: {kind: VSHNRedis, plural: vshnredis}
  defaultCompositionUpdatePolicy: Manual
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {parameters: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
            status: {type: object, properties: {instanceNamespace: {type: string}, schedules: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`
	appcatComposition = `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: vshnredis.vshn.appcat.vshn.io
  labels: {metadata.appcat.vshn.io/serviceID: vshn-redis, metadata.appcat.vshn.io/revision: %s}
spec:
  compositeTypeRef: {apiVersion: vshn.appcat.vshn.io/v1, kind: XVSHNRedis}
  mode: Pipeline
  pipeline: [{step: redis, functionRef: {name: function-appcat}}]
`
)

var (
	appcatClaim = v1alpha1.TypeRef{APIVersion: "vshn.appcat.vshn.io/v1", Kind: "VSHNRedis"}
	helmRelease = v1alpha1.TypeRef{APIVersion: "helm.crossplane.io/v1beta1", Kind: "Release"}
)

// appcatComposer stands in for AppCat's composition function. Like it, it keeps the tag that the Release has,
// and puts a slot into the status: here, one that opened an hour ago.
type appcatComposer struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
	slot time.Time
}

func (c *appcatComposer) RunFunction(_ context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	namespace := "vshn-redis-" + wire.Object(req.GetObserved().GetComposite().GetResource()).GetName()
	observed := wire.Object(req.GetObserved().GetResources()["release"].GetResource())
	release := cluster.Update(helmRelease, "", "", "", "")
	cluster.Set(release, map[string]any{
		"namespace": namespace, "chart": map[string]any{"name": "redis"},
		"values": map[string]any{"replicas": 1, "image": map[string]any{"tag": cmp.Or(imageTag(observed), "7.2")}},
	}, "spec", "forProvider")
	composed, errComposed := wire.Struct(release.Object)
	composite, errComposite := wire.Struct(map[string]any{"status": map[string]any{"instanceNamespace": namespace, "schedules": map[string]any{
		"maintenance": map[string]any{"dayOfWeek": strings.ToLower(c.slot.Weekday().String()), "timeOfDay": c.slot.Format("15:04:05")},
	}}})
	rsp := response.To(req, 0)
	rsp.Desired = &fnv1.State{Composite: &fnv1.Resource{Resource: composite}, Resources: map[string]*fnv1.Resource{"release": {Resource: composed, Ready: fnv1.Ready_READY_TRUE}}}
	return rsp, errors.Join(errComposed, errComposite)
}

func imageTag(release *cluster.Object) string {
	return cluster.String(release, "spec", "forProvider", "values", "image", "tag")
}

// playProviderHelm marks each generation of each Release as synced. Ready never changes, and has no generation.
func playProviderHelm() {
	follow(helmRelease, nil, func(release *cluster.Object) {
		if c, _ := cluster.ConditionOf(release, "Synced"); c.ObservedGeneration != release.GetGeneration() {
			condition := fmt.Sprintf(`"status": "True", "reason": "Available", "lastTransitionTime": %q`, text.Time(release.GetCreationTimestamp().Time))
			patch := fmt.Appendf(nil, `{"status": {"conditions": [{"type": "Ready", %[1]s}, {"type": "Synced", %[1]s, "observedGeneration": %d}]}}`, condition, release.GetGeneration())
			_ = env.Client.Status().Patch(context.Background(), release, client.RawPatch(types.MergePatchType, patch)) // The spec would time out.
		}
	})
}

var _ = Describe("The policy that replaces AppCat's CronJobs", Label("compat"), func() {
	It("keeps unchanged claims working", func(ctx SpecContext) {
		requireUpstream("helm.crossplane.io_releases.yaml")
		opened := time.Now().UTC().Add(-time.Hour)
		Expect(env.InstallFunction(ctx, "function-appcat", &appcatComposer{slot: opened})).To(Succeed())
		playProviderHelm()
		publish := func(label string) {
			apply(appcatComposition, label)
			Eventually(func() []cluster.Object {
				return list(cluster.CompositionRevision, client.MatchingLabels{appcatRevision: label})
			}).Should(HaveLen(1))
		}
		publish("v3.60.1-v4.173.1")

		otherDay := strings.ToLower(opened.Add(72 * time.Hour).Weekday().String())
		const pinned = "compositionUpdatePolicy: Automatic, compositionRevisionSelector: {matchLabels: {" + appcatRevision + ": v3.60.1-v4.173.1}}, "
		claims := map[string]string{
			"plain":      "spec: {" + pinned + "parameters: {instances: 1}}",
			"other-day":  "spec: {" + pinned + "parameters: {maintenance: {dayOfWeek: " + otherDay + "}}}",
			"pinned-tag": "spec: {" + pinned + "parameters: {maintenance: {pinImageTag: 7.2.8}}}",
			"no-release": "spec: {" + pinned + "parameters: {maintenance: {disableAppcatRelease: true}}}",
			"asleep":     "spec: {" + pinned + "parameters: {instances: 0}}",
			"auto":       "spec: {" + pinned + "parameters: {maintenance: {dayOfWeek: " + otherDay + `, timeOfDay: "2:05:00"}}}`,
		}
		apply("{apiVersion: v1, kind: Namespace, metadata: {name: appcat}}\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: syn-appcat-control}}")
		for name, spec := range claims {
			apply(`{apiVersion: vshn.appcat.vshn.io/v1, kind: VSHNRedis, %s, metadata: {namespace: appcat, name: %s, labels: {metadata.appcat.vshn.io/autoUpdate: "%t"}}}`, spec, name, name == "auto")
		}
		claim := func(name string) *cluster.Object {
			return &list(appcatClaim, client.InNamespace("appcat"), client.MatchingFields{"metadata.name": name})[0]
		}
		for name := range claims {
			Eventually(func() string { return cluster.String(claim(name), "status", "instanceNamespace") }).ShouldNot(BeEmpty())
			namespace := cluster.String(claim(name), "status", "instanceNamespace")
			apply("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", namespace)
			Expect(env.K8up.CreateSchedule(ctx, namespace, name)).To(Succeed())
		}
		state := func(name string) func() string {
			return func() string {
				release := list(helmRelease, client.MatchingLabels{"crossplane.io/claim-name": name})[0]
				return cluster.String(claim(name), "spec", "compositionRevisionSelector", "matchLabels", appcatRevision) + " " + imageTag(&release)
			}
		}
		publish("v3.61.0-v4.174.0")

		registry := serve(`{"tags": ["7.2", "7.2.8", "7.2.10", "7.4", "7.4.0"]}`)
		switches := "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: syn-appcat-control, name: maintenance-config}, data: {vshn-redis.disableServiceMaint: %q, vshn-redis.disableAppcatRelease: %q}}"
		policy := quickened("predecessors/appcat-redis", "registry.example.org/redis}", strings.TrimPrefix(registry, "http://")+"/redis, plainHTTP: true}",
			"'/' + instance.status.instanceNamespace + '-redis.tar'", "'/data/data'", "maxConcurrent: 10%", "maxConcurrent: 100%\n    waves: [{name: all}]",
			"assumeArrival: true", "assumeArrival: true\n    stableFor: 1s")
		s := &scene{name: "vshn-redis"}
		DeferCleanup(env.Unmaintain, s.name)

		By("obeying both switches in maintenance-config")
		apply(switches, "True", "1")
		Expect(env.Maintain(ctx, policy)).To(Succeed())
		Eventually(s.fleet).Should(HaveField("Counts.Suspended", int32(len(claims))))

		By("giving the new revision at once to autoUpdate alone, while it is too young")
		apply(switches, "true", "no")
		Eventually(state("auto")).Should(Equal("v3.61.0-v4.174.0 7.2"))
		Eventually(s.status("auto")).Should(haveOutcomes(v1alpha1.OutcomeSucceeded))
		Expect(state("plain")()).To(Equal("v3.60.1-v4.173.1 7.2"))

		By("moving the revision label and the Release's tag, each unless it is switched off")
		apply(switches, "false", "false")
		apply("%s", strings.Replace(policy, "minimumAge: 7d", "minimumAge: 1s", 1))
		Eventually(s.status("plain")).Should(And(beUpToDateOn("7.2.10"), haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded)))
		for name, want := range map[string]string{
			"plain": "v3.61.0-v4.174.0 7.2.10", "pinned-tag": "v3.61.0-v4.174.0 7.2", "no-release": "v3.60.1-v4.173.1 7.2.10",
			"other-day": "v3.60.1-v4.173.1 7.2", "asleep": "v3.60.1-v4.173.1 7.2", "auto": "v3.61.0-v4.174.0 7.2",
		} {
			Eventually(state(name)).Should(Equal(want), name)
		}
		Expect(s.status("other-day")().NextWindow.Time).To(BeTemporally("==", opened.Add(72*time.Hour).Truncate(time.Minute)))
		Expect(s.status("auto")().NextWindow.UTC().Format("15:04")).To(Equal("02:05"))
		Expect(env.K8up.Backups(cluster.String(claim("plain"), "status", "instanceNamespace"))).To(HaveLen(2), "one before each change")
		release := list(helmRelease, client.MatchingLabels{"crossplane.io/claim-name": "plain"})[0]
		Expect(cluster.Field(&release, "spec", "forProvider", "values", "replicas")).To(BeEquivalentTo(1), "the other values stay")
	})
})
