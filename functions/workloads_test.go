package functions_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/forecast"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

var _ = Describe("A StatefulSet under the smallest policy", func() {
	var (
		w *world
		// pods has the version of each pod.
		pods []string
	)
	set := func() *cluster.Object { return Must(w.Store.Get(cluster.StatefulSet, "cart", "cart")) }
	// roll replaces one pod at a time from the last, and like Kubernetes only while all are ready.
	roll := func() {
		_, wanted, _ := strings.Cut(fmt.Sprint(Must(w.policy().Version.Field.Get(set()))), ":")
		count := func() (ready, updated, lastOutdated int) {
			for i, version := range pods {
				if !w.broken[version] {
					ready++
				}
				if version == wanted {
					updated++
				} else {
					lastOutdated = i
				}
			}
			return ready, updated, lastOutdated
		}
		if ready, updated, last := count(); ready == len(pods) && updated < len(pods) && cluster.String(set(), "spec", "updateStrategy", "type") != "OnDelete" {
			pods[last] = wanted
		}
		ready, updated, _ := count()
		w.setStatus(set(), fmt.Sprintf("{observedGeneration: %d, replicas: %d, readyReplicas: %d, updatedReplicas: %d, updateRevision: cart-%s}",
			set().GetGeneration(), len(pods), ready, updated, wanted))
	}
	start := func(strategy string, policy ...string) {
		w = newWorld("instances: {apiVersion: apps/v1, kind: StatefulSet}",
			`version: {fieldPath: "spec.template.spec.containers[name=redis].image", source: {list: [{version: 7.2.10}]}}`)
		w.edit(policy...)
		w.Store.Put(parse(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: cart, name: cart},
  spec: {replicas: 3, updateStrategy: {type: %s}, template: {spec: {containers: [{name: redis, image: "redis:7.2.8"}]}}}}`, strategy))
		pods, w.others = []string{"7.2.8", "7.2.8", "7.2.8"}, roll
		roll()
	}

	DescribeTable("is not blamed in its watch for a pod that is missing", func(minutes, times int, counts string, blamed bool) {
		start("RollingUpdate")
		w.settle()
		for range times {
			w.others = nil
			w.setStatus(set(), fmt.Sprintf("{observedGeneration: %d, replicas: 3, %s}", set().GetGeneration(), counts))
			w.during(time.Duration(minutes) * time.Minute)
			w.others = roll
			w.during(3 * time.Minute)
		}
		Expect(Must(beUnhalted().Match(w.fleet()))).To(Equal(!blamed))
	},
		Entry("briefly and often, as when it scales", 1, 4, "readyReplicas: 2, updatedReplicas: 3", false),
		Entry("for a restart", 5, 1, "readyReplicas: 2, updatedReplicas: 1", false),
		Entry("in a long roll", 40, 1, "readyReplicas: 2, updatedReplicas: 2", false),
		Entry("unless that lasts", 20, 1, "readyReplicas: 2, updatedReplicas: 3", true),
		Entry("unless all are", 4, 1, "updatedReplicas: 3", true),
	)

	It("is upgraded once all its pods are", func() {
		start("RollingUpdate", "verify: {stableFor: 0s}")
		w.until("cart", haveOutcomes(v1alpha1.OutcomeSucceeded))
		Expect(pods).To(HaveEach("7.2.10"))
		Expect(w.status("cart")).To(And(beUpToDateOn("7.2.10"), haveNote(BeEmpty())))
	})

	It("is upgraded in a forecast", func() {
		start("RollingUpdate")
		Expect(w.foresee(forecast.Options{For: day}).Runs).To(HaveExactElements(HaveField("Outcome", v1alpha1.OutcomeSucceeded)))
	})

	It("is not written to while a pod is not ready", func() {
		start("RollingUpdate")
		w.broken["7.2.8"] = true
		roll()
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonUnhealthy), say("0 of 3 pods ready")))
		Expect(w.written).NotTo(HaveKey("StatefulSet"))
	})

	It("is first offered the deletion of the pod that a rollback has left stuck, which cures it", func() {
		start("RollingUpdate")
		w.broken["7.2.10"] = true
		w.settle()
		Expect(w.explain("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed), say("2 of 3 pods ready"),
			say("run: kubectl delete pod -n cart -l 'statefulset.kubernetes.io/pod-name in (cart-0,cart-1,cart-2),controller-revision-hash!=cart-7.2.8'\nto go forward")))
		pods[2] = "7.2.8"
		w.until("cart", beIn(v1alpha1.PhaseWaiting))
	})

	It("serves again by itself with a Rollback hook", func() {
		start("RollingUpdate", hooking(`{name: unstick, when: Rollback, job: {spec: {version: "${target.version}"}}}`))
		w.broken["7.2.10"], w.others = true, func() {
			w.playJobs(func(job *cluster.Object) string {
				pods[2] = cluster.String(job, "spec", "version")
				return jobComplete
			})
			roll()
		}
		w.settle()
		Expect(w.status("cart")).To(And(wait(v1alpha1.ReasonRolledBack), haveOutcomes(v1alpha1.OutcomeRolledBack)))
	})

	DescribeTable("is not written to if the change would not reach all its pods", func(strategy, why string) {
		start(strategy)
		w.settle()
		Expect(w.status("cart")).To(And(HaveField("Phase", v1alpha1.PhaseWaiting), say(why)))
		Expect(w.written).NotTo(HaveKey("StatefulSet"))
	},
		Entry(nil, "OnDelete", "OnDelete"),
		Entry(nil, "RollingUpdate, rollingUpdate: {partition: 2}", "its partition leaves out the first 2"))

	It("blames no release that has reached no pod", func() {
		start("RollingUpdate")
		w.others = func() {
			if stopped := set(); stopped.GetAnnotations()[v1alpha1.AnnotationLastWrite] != "" && cluster.String(stopped, "spec", "updateStrategy", "type") != "OnDelete" {
				cluster.Set(stopped, "OnDelete", "spec", "updateStrategy", "type")
				w.Store.Put(stopped)
			}
			roll()
		}
		w.settle()
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive), say("0 of 3 pods updated"), say("OnDelete")))
		Expect(w.fleet()).To(beUnhalted())
		pods = []string{"7.2.10", "7.2.10", "7.2.10"}
		w.until("cart", beUpToDateOn("7.2.10"))
	})
})

var _ = DescribeTable("A composed StatefulSet counts for its composite", func(replicas int, counts string, want OmegaMatcher) {
	w := newWorld("verify: {composed: [{apiVersion: apps/v1, kind: StatefulSet}]}")
	w.add("cart", "spec: {crossplane: {resourceRefs: [{apiVersion: apps/v1, kind: StatefulSet, name: servers}]}}")
	report := func(counts string) {
		w.Store.Put(parse(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: cart, name: servers}, spec: {replicas: %d}, status: {observedGeneration: 1, %s}}`, replicas, counts))
	}
	report(fmt.Sprintf("readyReplicas: %[1]d, updatedReplicas: %[1]d", replicas))
	w.until("cart", HaveField("Version.Current", "7.2.10"))
	report(counts)
	w.settle()
	w.after(day)
	w.after(day)
	Expect(w.status("cart")).To(want)
},
	Entry("when it is ready", 3, "readyReplicas: 3, updatedReplicas: 3", beUpToDateOn("7.2.10")),
	Entry("when it is meant to have no pods", 0, "", beUpToDateOn("7.2.10")),
	Entry("when no pod is ready", 3, "updatedReplicas: 3", And(beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRollbackFailed), say(`composed StatefulSet "servers": it has 0 of 3 pods ready`))),
	Entry("when it is still replacing its pods", 3, "readyReplicas: 2, updatedReplicas: 2", beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive)),
	Entry("when no pod is updated", 3, "readyReplicas: 3", beIn(v1alpha1.PhaseFailed, v1alpha1.ReasonInconclusive)),
)
