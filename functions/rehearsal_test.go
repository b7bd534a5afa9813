package functions_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const copyTemplate = `{spec: {version: "${current.version}", restoreFrom: "${backup.snapshots[0].id}", size: "${instance.spec.?size}"}}`

func rehearsing(more string) string {
	return `{backup: {k8up: {paths: "['/data/data']"}, timeout: 10m, reuseWithin: 1d}, verify: {timeout: 10m}, rehearsal: {copy: ` + copyTemplate +
		`, restored: "resource.status.?restoredFrom.orValue('') == backup.snapshots[0].id"` + more + "}}"
}

// A stage is a world with a provider that restores copies, and with Kubernetes' clean-up of Jobs.
type stage struct {
	*world
	// damaged has the namespaces whose backups do not restore, and allergic those whose data no other version reads.
	damaged, allergic map[string]bool
	mostCopies        int
}

func newStage(specs ...string) *stage {
	s := &stage{world: newWorld(specs...), damaged: map[string]bool{}, allergic: map[string]bool{}}
	s.says, s.others = "it cannot read the data", s.play
	return s
}

func (s *stage) copies() (found []*cluster.Object) {
	for _, o := range s.list(redis) {
		if policy.IsCopy(o) {
			found = append(found, o)
		}
	}
	return found
}

func (s *stage) play() {
	s.mostCopies = max(s.mostCopies, len(s.copies()))
	for _, job := range s.list(cluster.Job) {
		ttl, _ := time.ParseDuration(fmt.Sprint(cluster.Field(job, "spec", "ttlSecondsAfterFinished"), "s"))
		if strings.HasPrefix(job.GetName(), "rehearse-") && !s.now.Before(job.GetCreationTimestamp().Add(ttl)) {
			s.Store.Delete(job)
		}
	}
	for _, o := range s.copies() {
		namespace := o.GetNamespace()
		if Must(s.Store.Get(cluster.Job, namespace, o.GetOwnerReferences()[0].Name)) == nil {
			s.Store.Delete(o)
			continue
		}
		s.broken[o.GetName()] = s.damaged[namespace] || s.allergic[namespace] && cluster.String(o, "spec", "version") != "7.2.8"
		if !s.damaged[namespace] && cluster.Field(o, "status", "restoredFrom") == nil {
			cluster.Set(o, cluster.String(o, "spec", "restoreFrom"), "status", "restoredFrom")
			s.Store.Put(o)
		}
	}
}

// rest ticks until no rehearsal is in progress either.
func (s *stage) rest() {
	GinkgoHelper()
	for range 100 {
		if s.settle(); !slices.ContainsFunc(s.fleet().Rehearsals, func(slot v1alpha1.RehearsalSlot) bool {
			return slot.EndedAt == nil || s.now.Sub(slot.EndedAt.Time) < 4*time.Minute
		}) {
			return
		}
	}
	Fail(fmt.Sprintf("the rehearsals do not end: %s", Must(json.Marshal(s.list(cluster.Record)))))
}

func rehearsed(outcomes ...v1alpha1.RehearsalOutcome) OmegaMatcher {
	var each []any
	for _, outcome := range outcomes {
		each = append(each, HaveField("Outcome", outcome))
	}
	return HaveField("Rehearsed", HaveExactElements(each...))
}

var _ = Describe("A rehearsal", func() {
	const friday = `schedule: {windows: ["Fri 12:00+8h"]}`

	It("comes ahead of the window, takes no slot, and leaves nothing behind", func() {
		s := newStage(rehearsing(""), friday, "hooks: [{name: drain, when: Before, job: {spec: {}}}]")
		s.add("cart", annotation("window", "Fri 12:00+8h"), "metadata: {labels: {env: prod}, annotations: {crossplane.io/external-name: cart-1}}")
		s.until("cart", HaveField("Rehearsal", And(Not(BeNil()), HaveField("Step", v1alpha1.RehearsalVerifying))))
		Expect(s.status("cart")).To(And(wait(v1alpha1.ReasonRehearsing), HaveField("Run", BeNil()), haveNextWindow("2027-03-05T12:00:00Z")))
		Expect(s.fleet()).To(And(HaveField("Slots", BeEmpty()), HaveField("Counts.Instances", BeEquivalentTo(1))))
		Expect(s.watch("cart")).To(BeZero())
		copied := s.copies()[0]
		Expect(copied.GetLabels()).NotTo(HaveKey("env"))
		Expect(copied.GetAnnotations()).NotTo(Or(HaveKey(policy.AnnotationExternalName), HaveKey(v1alpha1.AnnotationWindow)))
		Expect([]string{cluster.String(copied, "spec", "version"), s.version("cart")}).To(Equal([]string{"7.2.10", "7.2.8"}))

		s.rest()
		Expect(s.status("cart")).To(And(wait(v1alpha1.ReasonWindowClosed), rehearsed(v1alpha1.RehearsalPassed), HaveField("News", BeEmpty())))
		Expect(slices.Concat(s.copies(), s.list(cluster.Job))).To(BeEmpty())
		Expect(s.fleet().Rehearsals).To(BeEmpty())
		Expect(scrape(s.metrics, "instance_last_restore")).To(HaveLen(1))
	})

	It("is followed by a run with a backup of its own", func() {
		s := newStage(rehearsing(""))
		s.add("cart")
		s.rest()
		Expect(s.status("cart")).To(beUpToDateOn("7.2.10"))
		Expect(s.status("cart").History[0].Backup.Name).NotTo(Equal(s.status("cart").LastRestored.Backup))
	})

	It("tells the failures apart, holds only those instances, and keeps their copies for a time", func() {
		s := newStage(rehearsing(", maxConcurrent: 3"), "rollout: {maxConcurrent: 100%, waves: [{name: canary, selector: {matchLabels: {env: test}}}, {name: rest}]}")
		s.add("allergic", inTest)
		s.add("damaged", inTest)
		s.add("good", inTest)
		s.addMany("rest", 3)
		s.allergic["allergic"], s.damaged["damaged"] = true, true
		s.rest()
		Expect(s.status("allergic")).To(And(wait(v1alpha1.ReasonRehearsalFailed), say("the upgrade fails on this data"), haveQuoted(s.says), HaveField("LastRestored", Not(BeNil()))))
		Expect(s.status("damaged")).To(And(wait(v1alpha1.ReasonRehearsalFailed), say("the backup does not restore"), haveQuoted(s.says), HaveField("LastRestored", BeNil())))
		Expect([]string{s.version("allergic"), s.version("damaged"), s.version("rest-002")}).To(Equal([]string{"7.2.8", "7.2.8", "7.2.10"}))
		Expect([]any{s.mostCopies, len(s.copies()), s.fleet().Reason}).To(Equal([]any{3, 2, v1alpha1.Reason("")}))

		s.damaged["damaged"] = false
		s.decide("retry: [{instance: damaged/damaged, at: %q}]", text.Time(s.now))
		s.rest()
		Expect(s.version("damaged")).To(Equal("7.2.10"))
		Expect(s.copies()).To(HaveLen(1))
		s.now = s.status("allergic").Rehearsed[0].At.Add(day + time.Minute)
		s.play()
		Expect(s.copies()).To(BeEmpty())

		s.allergic["allergic"] = false
		s.edit(offering("7.2.8", "7.2.10", "7.2.11"))
		s.rest()
		Expect(s.version("allergic")).To(Equal("7.2.11"))
	})

	DescribeTable("makes no copy that is wrong", func(template, cause string) {
		s := newStage(strings.Replace(rehearsing(""), copyTemplate, template, 1))
		s.add("cart", "spec: {secret: cart, bound: {resourceRef: {name: cart-x}}, writeConnectionSecretToRef: {name: cart}}")
		s.rest()
		Expect(s.status("cart")).To(And(rehearsed(v1alpha1.RehearsalCopyFailed), say("the copy could not be made"), say(cause)))
	},
		Entry("with the original's Secret", `{spec: {writeConnectionSecretToRef: {name: "${name == '' ? '' : instance.spec.secret}"}}}`, "the original's connection Secret"),
		Entry("bound to the original's composite", `{spec: "${instance.spec.bound}"}`, "spec.resourceRef"),
		Entry("from a field that is missing", `{spec: {size: "${instance.spec.size}"}}`, "no such key"),
		Entry("on another version", `{spec: {version: 7.2.10}}`, "it has 7.2.10, but the instance has 7.2.8"),
	)

	It("proves nothing with an empty copy", func() {
		s := newStage(strings.Replace(rehearsing(""), "${backup.snapshots[0].id}", "nothing", 1))
		s.add("cart")
		s.rest()
		Expect(s.status("cart")).To(And(rehearsed(v1alpha1.RehearsalRestoreFailed), say("spec.rehearsal.restored is false")))
	})

	It("counts for what the copy is made from, and for validFor", func() {
		s := newStage(rehearsing(", validFor: 2d"), friday)
		s.add("cart")
		s.rest()
		Expect(s.status("cart").Rehearsed).To(BeEmpty())
		for range 2 {
			s.now = s.now.Add(day)
			s.rest()
		}
		first := s.status("cart").Rehearsed[0]
		s.patch("cart", "spec: {size: large}")
		s.react()
		s.rest()
		second := s.status("cart").Rehearsed[0]
		Expect(second.ID).NotTo(Equal(first.ID))
		s.now = s.now.Add(30 * time.Hour)
		s.rest()
		Expect(s.status("cart").Rehearsed[0].ID).NotTo(Equal(second.ID), "a pass that would run out early in the window is renewed")
	})

	It("calls off a run whose instance has changed since", func() {
		s := newStage(rehearsing(""))
		s.add("cart")
		s.until("cart", beIn(v1alpha1.PhaseBackingUp))
		s.patch("cart", "spec: {size: large}")
		s.rest()
		Expect(s.status("cart")).To(haveOutcomes(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeCancelled))
	})

	It("is left out where when is false, and for a hotfix that skips it", func() {
		s := newStage(rehearsing(`, when: "target.version.startsWith('7.4')"`), offering("7.2.10", "7.4.1"))
		s.add("patch")
		s.add("cart", "spec: {version: 7.4.0}")
		s.allergic["cart"], s.damaged["cart"] = true, true
		s.rest()
		Expect(s.status("patch")).To(And(HaveField("Version.Current", "7.2.10"), rehearsed()))
		Expect(s.status("cart")).To(wait(v1alpha1.ReasonRehearsalFailed))
		s.request("{hotfix: {versions: [7.4.1]}, instances: [cart/cart], skip: [Rehearsal]}")
		s.rest()
		Expect(s.version("cart")).To(Equal("7.4.1"))
	})

	It("comes ahead of a tenant's own time", func() {
		s := newStage(rehearsing(""), friday)
		s.add("cart", annotation("target-version", "7.2.9"), annotation("target-time", "2027-03-03T09:00:00Z"))
		s.rest()
		Expect(s.status("cart").Rehearsed).To(HaveExactElements(HaveField("To.Version", "7.2.9")))
	})

	It("ends with a suspension, and lets its copy go", func() {
		s := newStage(rehearsing(""))
		s.add("cart")
		s.until("cart", HaveField("Rehearsal", And(Not(BeNil()), HaveField("CopySeen", true))))
		s.patch("cart", annotation("suspend", "true"))
		s.rest()
		Expect(s.status("cart")).To(And(beIn(v1alpha1.PhaseSuspended), HaveField("Rehearsal", BeNil()), rehearsed()))
		Expect(s.copies()).To(BeEmpty())
	})

	It("loses its copy when no tick comes, and is then no failure", func() {
		s := newStage(rehearsing(", keepFailedFor: 1h"))
		s.add("cart")
		s.until("cart", HaveField("Rehearsal", And(Not(BeNil()), HaveField("CopySeen", true))))
		s.now = s.now.Add(92 * time.Minute)
		s.play()
		Expect(s.copies()).To(BeEmpty())
		s.rest()
		Expect(s.status("cart")).To(And(beUpToDateOn("7.2.10"), rehearsed(v1alpha1.RehearsalPassed)))
	})

	It("on request tries any line, or only the restore, and changes no instance", func() {
		s := newStage(rehearsing(", keepFailedFor: 0s"), offering("7.2.8", "8.0.1", "8.0.2"))
		s.add("allergic")
		s.add("good")
		s.add("ahead", "spec: {version: 8.0.2}")
		s.allergic["allergic"] = true
		s.settle()
		Expect(s.refusal("rehearse: {version: '9'}")).To(MatchError(ContainSubstring("does not list 9")))
		Expect(s.request("rehearse: {version: '8'}")).To(And(HaveField("Covered", 2), HaveField("LeftOutInstances", ConsistOf(HaveField("Why", "8.0.2 is not higher than 8.0.2")))))
		s.rest()
		Expect(s.fleet().Requests[0]).To(And(HaveField("Finished", true), HaveField("Progress", v1alpha1.RequestProgress{Succeeded: 1, Failed: 1})))
		Expect(s.status("allergic")).To(And(beIn(v1alpha1.PhaseUpToDate), HaveField("Rehearsed", ConsistOf(HaveField("To.Version", "8.0.2")))))
		s.request("{name: drill, rehearse: {}}")
		s.rest()
		Expect(s.fleet().Requests[1].Progress).To(Equal(v1alpha1.RequestProgress{Succeeded: 3}))
		Expect([]string{s.version("allergic"), s.version("good")}).To(HaveEach("7.2.8"))
	})

	It("that has failed is done again after a retry, whatever had passed before", func() {
		s := newStage(rehearsing(", keepFailedFor: 0s"), friday)
		s.add("cart")
		s.settle()
		s.request("{name: first, rehearse: {version: 7.2.10}}")
		s.rest()
		s.allergic["cart"] = true
		s.request("{name: second, rehearse: {version: 7.2.10}}")
		s.rest()
		s.request("{name: second, cancel: true}")
		s.now = s.now.Add(4 * day)
		s.decide("retry: [{instance: cart/cart, at: %q}]", text.Time(s.now))
		s.rest()
		Expect(s.status("cart")).To(wait(v1alpha1.ReasonRehearsalFailed))
	})

	It("offers no backup for a restore that it could not restore, and keeps saying so", func() {
		s := newStage(rehearsing(""), offering("7.2.8"))
		s.add("cart")
		s.settle()
		s.damaged["cart"] = true
		s.request("{name: drill, rehearse: {}}")
		s.rest()
		Expect(s.status("cart")).To(And(HaveField("LastBackup", BeNil()), say("the restore drill failed, because the backup does not restore")))
		s.damaged["cart"] = false
		s.request("{name: again, rehearse: {}}")
		s.rest()
		Expect(s.status("cart")).To(And(HaveField("LastBackup", Not(BeNil())), Not(say("drill"))))
	})

	It("for a hotfix goes ahead of a drill of the fleet", func() {
		s := newStage(rehearsing(", maxConcurrent: 1"), offering("7.2.8", "7.4.1"))
		s.addMany("rest", 4)
		s.add("cart", "spec: {version: 7.4.0}", annotation("suspend", "true"))
		s.settle()
		s.request("{name: drill, rehearse: {}}")
		s.request("{name: fix, hotfix: {versions: [7.4.1]}, instances: [cart/cart], skip: [TenantSuspension]}")
		for range 100 {
			if s.tick(); s.version("cart") == "7.4.1" {
				break
			}
		}
		Expect(s.version("cart")).To(Equal("7.4.1"))
		Expect(s.fleet().Requests[0].Progress.Pending).To(BeNumerically(">=", 2))
	})

	It("on request fetches the digest for a line", func() {
		s := newStage(strings.Replace(rehearsing(""), "current.version", "current.image", 1),
			"version: {fieldPath: spec.version, repositories: [db/queue], source: {oci: {"+registry("7.2.8", "8.0.1", "8.0.2")+"}}}")
		s.add("cart", "spec: {version: 'db/queue:7.2.8@"+digestOf("7.2.8")+"'}")
		s.settle()
		s.request("rehearse: {version: '8'}")
		s.rest()
		Expect(s.status("cart").Rehearsed).To(HaveExactElements(And(HaveField("To.Digest", digestOf("8.0.2")), HaveField("Outcome", v1alpha1.RehearsalPassed))))
	})

	It("is called off if the ticks stop between the timer and the copy", func() {
		s := newStage(rehearsing(""))
		s.add("cart")
		s.until("cart", HaveField("Rehearsal", And(Not(BeNil()), HaveField("Run.Sent", Not(BeNil())))))
		s.now = s.now.Add(15 * time.Minute)
		s.rest()
		Expect(s.status("cart")).To(And(beUpToDateOn("7.2.10"), rehearsed(v1alpha1.RehearsalPassed)))
	})

	It("keeps from the copy the labels by which Crossplane finds the original's resources", func() {
		labels := `{metadata: {labels: {tier: small, crossplane.io/composite: cart, crossplane.io/claim-name: cart}}, spec:`
		s := newStage(strings.Replace(rehearsing(""), "copy: {spec:", "copy: "+labels, 1))
		s.add("cart")
		s.until("cart", HaveField("Rehearsal", And(Not(BeNil()), HaveField("CopySeen", true))))
		Expect(s.copies()[0].GetLabels()).To(And(HaveKey("tier"), Not(HaveKey(HavePrefix("crossplane.io/")))))
	})

	It("of a version does not wait for a revision that has failed its own", func() {
		pinned := `copy: {spec: {crossplane: {compositionUpdatePolicy: Manual, compositionRef: {name: redis}, compositionRevisionRef: {name: "${current.revision}"}}, `
		s := newStage(strings.Replace(rehearsing(", keepFailedFor: 0s"), "copy: {spec: {", pinned, 1), "revision: {}")
		s.revision("redis-a", 1, day, "")
		s.revision("redis-b", 2, day, "")
		s.broken["redis-b"] = true
		s.add("cart", pinnedTo("redis-a"))
		s.rest()
		Expect(s.status("cart").Rehearsed).To(ContainElement(And(HaveField("To.Revision", "redis-b"), HaveField("Outcome", v1alpha1.RehearsalUpgradeFailed))))
		Expect([]string{s.revisionOfCart(), s.version("cart")}).To(Equal([]string{"redis-a", "7.2.10"}))
	})

	It("does not blame the data for a smoke test whose result is lost", func() {
		s := newStage(rehearsing(""), "verify: {timeout: 10m, smokeTest: {spec: {template: {spec: {containers: [{name: a, image: b}]}}}}}")
		s.add("cart")
		s.until("cart", HaveField("Rehearsal", And(Not(BeNil()), HaveField("Step", v1alpha1.RehearsalVerifying))))
		for range 30 {
			s.tick()
			for _, job := range s.list(cluster.Job) {
				if cluster.Field(job, "spec", "completions") == nil {
					s.Store.Delete(job)
				}
			}
		}
		Expect(s.status("cart")).To(And(rehearsed(v1alpha1.RehearsalCopyFailed), HaveField("RehearsalSetback", say("smoke test"))))
	})

	It("is skipped by the hotfix that is offered for a service that is down", func() {
		s := newStage(rehearsing(""))
		s.add("cart")
		s.until("cart", beIn(v1alpha1.PhaseApplying))
		s.broken["7.2.8"], s.broken["7.2.10"] = true, true
		s.settle()
		Expect(s.explain("cart").Message).To(MatchRegexp(`hotfix redis cart/cart --version 7.2.10 --skip \S*Rehearsal`))
	})

	It("is refused for a cluster-scoped kind", func() {
		s := newStage(rehearsing(""))
		s.Store.Put(parse("{apiVersion: db.example.org/v1, kind: Redis, metadata: {name: shared}, spec: {version: 7.2.8}}"))
		s.tick()
		Expect(s.fleet()).To(And(HaveField("Reason", v1alpha1.ReasonInvalidPolicy), say("could not be cleaned up")))
	})
})
