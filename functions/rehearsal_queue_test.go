package functions_test

import (
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// awaitRehearsals ticks until so many more rehearsals have been given a place, and returns those.
func (s *stage) awaitRehearsals(count int) (granted []v1alpha1.RehearsalSlot) {
	GinkgoHelper()
	for range 40 * count {
		before := s.fleetOf("redis").Rehearsals
		s.tick()
		for _, slot := range s.fleet().Rehearsals {
			if !slices.ContainsFunc(before, func(old v1alpha1.RehearsalSlot) bool { return old.ID == slot.ID }) {
				granted = append(granted, slot)
			}
		}
		if len(granted) >= count {
			break
		}
	}
	Expect(granted).To(HaveLen(count))
	return granted
}

func beForInstances(all ...string) OmegaMatcher {
	var each []any
	for _, name := range all {
		each = append(each, HaveField("Instance", names.Key(name, name)))
	}
	return HaveExactElements(each...)
}

const (
	oneCopy      = ", maxConcurrent: 1"
	onWednesdays = `schedule: {windows: ["Wed 12:00+8h"]}`
)

var _ = Describe("A copy that does not go away", func() {
	var (
		s     *stage
		stuck *cluster.Object
		// mostCounted is the most copies that there have been at once, without those that are overdue.
		mostCounted int
	)
	// start returns once the deletion of the copy of the instance "stuck" has begun, which a finalizer keeps from ending.
	start := func(more string) {
		GinkgoHelper()
		s, stuck, mostCounted = newStage(rehearsing(more), offering("7.2.10")), nil, 0
		s.others = func() {
			before, counted := s.copies(), 0
			s.play()
			for _, o := range before {
				if since := o.GetDeletionTimestamp(); since == nil || s.now.Sub(since.Time) < time.Hour {
					counted++
				}
				if o.GetNamespace() == "stuck" && Must(s.Store.Get(redis, "stuck", o.GetName())) == nil {
					if o.GetDeletionTimestamp() == nil {
						cluster.Set(o, text.Time(s.now), "metadata", "deletionTimestamp")
					}
					s.Store.Put(o)
					stuck = o
				}
			}
			mostCounted = max(mostCounted, counted)
		}
		s.add("stuck")
		s.until("stuck", Satisfy(func(v1alpha1.RecordStatus) bool { return stuck != nil }))
	}

	DescribeTable("keeps its place for an hour, and then the fleet names it", func(hotfix bool) {
		start(oneCopy)
		overdue := stuck.GetDeletionTimestamp().Add(time.Hour)
		s.add("cart")
		s.settle()
		if hotfix {
			s.request("{hotfix: {versions: [7.2.10]}, instances: [cart/cart]}")
		}
		s.now = overdue.Add(-5 * time.Minute)
		s.during(4 * time.Minute)
		Expect(s.status("cart")).To(And(HaveField("Rehearsal", BeNil()), rehearsed()))
		s.during(30 * time.Minute)
		Expect(s.version("cart")).To(Equal("7.2.10"))
		Expect(s.fleet()).To(say(stuck.GetName()))
		Expect(mostCounted).To(Equal(1))
	}, Entry("ahead of an upgrade", false), Entry("ahead of a hotfix", true))

	It("keeps its instance from another rehearsal until it has gone", func() {
		start(", maxConcurrent: 2")
		s.settle()
		s.edit(offering("7.2.10", "7.2.11"))
		s.during(10 * time.Minute)
		s.now = s.now.Add(2 * time.Hour)
		s.during(10 * time.Minute)
		Expect(s.copies()).To(HaveLen(1))
		Expect(s.version("stuck")).To(Equal("7.2.10"))
		s.others = s.play
		s.during(30 * time.Minute)
		Expect(s.version("stuck")).To(Equal("7.2.11"))
		Expect(s.fleet().Message).To(BeEmpty())
	})

	DescribeTable("is one of at most 20 that do not count", func(copies int, version string) {
		start(oneCopy)
		for i := range copies - 1 {
			o := stuck.DeepCopy()
			o.SetName(fmt.Sprint(stuck.GetName(), "-", i))
			o.SetUID("")
			s.Store.Put(o)
		}
		s.settle()
		s.now = s.now.Add(time.Hour)
		s.add("cart")
		s.during(25 * time.Minute)
		Expect(s.version("cart")).To(Equal(version))
		Expect(s.fleet()).To(say("stuck/rehearse-"))
	}, Entry("so 20 hold nobody", 20, "7.2.10"), Entry("so the 21st takes a place", 21, "7.2.8"))
})

var _ = Describe("The kept copy of a failed rehearsal", func() {
	keeping := func(specs ...string) *stage {
		GinkgoHelper()
		s := newStage(append(specs, rehearsing(oneCopy+", keepFailedFor: 6h"))...)
		s.add("allergic")
		s.allergic["allergic"] = true
		s.until("allergic", wait(v1alpha1.ReasonRehearsalFailed))
		s.add("cart")
		return s
	}

	DescribeTable("makes way for an upgrade", func(specs ...string) {
		s := keeping(specs...)
		s.during(30 * time.Minute)
		Expect(s.status("cart")).To(rehearsed(v1alpha1.RehearsalPassed))
		Expect(s.status("allergic")).To(And(wait(v1alpha1.ReasonRehearsalFailed), rehearsed(v1alpha1.RehearsalUpgradeFailed)))
		Expect(s.mostCopies).To(Equal(1))
	},
		Entry("that could start now"),
		Entry("that has a deadline, ahead of its window", onWednesdays, advising(flaw, "")),
	)

	DescribeTable("stays for keepFailedFor", func(drill bool, specs ...string) {
		s := keeping(specs...)
		if drill {
			s.patch("cart", on("7.2.10"))
			s.settle()
			s.request("{name: drill, rehearse: {}, instances: [cart/cart]}")
		}
		s.during(5 * time.Minute)
		s.now = s.now.Add(5 * time.Hour)
		s.during(5 * time.Minute)
		Expect(s.copies()).To(HaveExactElements(HaveField("GetNamespace()", "allergic")))
		s.now = s.now.Add(time.Hour)
		s.until("cart", rehearsed(v1alpha1.RehearsalPassed))
		Expect(s.mostCopies).To(Equal(1))
	},
		Entry("ahead of an upgrade whose window is days away", false, onWednesdays),
		Entry("ahead of a drill", true),
	)
})

var _ = Describe("The queue for rehearsals", func() {
	It("gives each instance its turn, and an upgrade, although a release comes out during each rehearsal", func() {
		released := []string{"7.2.9"}
		s := newStage(rehearsing(oneCopy), offering(released...))
		all := s.addMany("db", 3)
		var granted []string
		for i := range all {
			granted = append(granted, s.awaitRehearsals(1)[0].Instance)
			s.during(3 * time.Minute)
			released = append(released, fmt.Sprint("7.2.", 10+i))
			s.edit(offering(released...))
		}
		Expect(granted).To(ConsistOf("db-000/db-000", "db-001/db-001", "db-002/db-002"))
		s.during(20 * time.Minute)
		Expect(s.on("7.2.8")).To(BeEmpty())
	})

	It("takes first the instance that has been behind for longest", func() {
		s := newStage(rehearsing(oneCopy))
		s.add("first")
		s.awaitRehearsals(1)
		waiting := []string{"c", "a", "d", "b"}
		for _, name := range waiting {
			s.add(name)
			s.tick()
		}
		Expect(s.awaitRehearsals(4)).To(beForInstances(waiting...))
	})

	DescribeTable("puts an upgrade before a drill", func(drilled string, specs ...string) {
		s := newStage(append(specs, rehearsing(oneCopy), offering("7.2.8"))...)
		s.addMany("db", 2)
		s.add("cart", on("7.4.0"))
		s.settle()
		s.request("{name: drill, rehearse: {}, instances: [" + drilled + "]}")
		s.edit(offering("7.2.8", "7.4.1"))
		Expect(s.awaitRehearsals(1)).To(And(beForInstances("cart"), HaveEach(HaveField("To.Version", "7.4.1"))))
	},
		Entry("of others", "db-000/db-000, db-001/db-001"),
		Entry("of the same instance", "cart/cart"),
		Entry("also ahead of its window", "db-000/db-000, db-001/db-001", onWednesdays),
	)

	It("drills first the instance whose backup was never restored, and then the one restored longest ago", func() {
		s := newStage(rehearsing(oneCopy), offering("7.2.8"))
		for _, name := range []string{"a", "b", "c", "never"} {
			s.add(name)
		}
		s.settle()
		for _, name := range []string{"b", "c", "a"} {
			s.request(fmt.Sprintf("{name: drill-%[1]s, rehearse: {}, instances: [%[1]s/%[1]s]}", name))
			s.rest()
		}
		s.request("{name: all, rehearse: {}}")
		Expect(s.awaitRehearsals(4)).To(beForInstances("never", "b", "c", "a"))
	})
})

var _ = Describe("A rehearsed target", func() {
	DescribeTable("when a newer one comes out during its rehearsal", func(offered []string, route ...string) {
		s := newStage(rehearsing(""), offering("7.2.9"))
		s.add("cart")
		s.until("cart", HaveField("Rehearsal", And(Not(BeNil()), HaveField("CopySeen", true))))
		s.edit(offering(offered...))
		s.rest()
		Expect(s.route("cart")).To(Equal(route))
	},
		Entry("is still taken", []string{"7.2.9", "7.2.10"}, "7.2.9", "7.2.10"),
		Entry("is not taken if the source has withdrawn it", []string{"7.2.10"}, "7.2.10"),
	)

	It("is taken in a window that is too short to rehearse a newer one", func() {
		s := newStage(rehearsing(""), offering("7.2.9"), `schedule: {windows: ["Tue 12:00+8m"]}`)
		s.add("cart")
		s.rest()
		Expect(s.status("cart")).To(rehearsed(v1alpha1.RehearsalPassed))
		s.now = monday.Add(day)
		s.edit(offering("7.2.9", "7.2.10"))
		s.rest()
		Expect(s.route("cart")).To(HaveExactElements("7.2.9"))
	})
})

var _ = It("A watch leaves the record that names a copy which does not go away", func() {
	s := newStage(offering("7.2.10"), rehearsing(""))
	s.add("cart")
	s.until("cart", Satisfy(func(v1alpha1.RecordStatus) bool { return len(s.copies()) > 0 }))
	stuck := s.copies()[0]
	cluster.Set(stuck, text.Time(s.now), "metadata", "deletionTimestamp")
	s.Store.Put(stuck)
	s.others = nil
	s.during(5 * time.Minute)
	s.after(3 * time.Hour)
	Expect(s.status("cart")).To(wait(v1alpha1.ReasonCopyLeft))
	s.expectQuiet()
})

var _ = It("An instance that is suspended until a date gets no copy before then, and so no setback", func() {
	s := newStage(rehearsing(""))
	s.add("cart", annotation("suspend", "2027-03-02T12:00:00Z"))
	s.during(20 * time.Minute)
	Expect(s.fleet().Rehearsals).To(BeEmpty())
	Expect(s.status("cart")).To(And(HaveField("RehearsalSetback", BeNil()), HaveField("LastRehearsal", BeEmpty())))
	s.now = monday.Add(day)
	s.until("cart", beUpToDateOn("7.2.10"))
})
