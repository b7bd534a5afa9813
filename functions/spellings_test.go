package functions_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// offeringWith adds settings to spec.version. The versions are separated by spaces.
func offeringWith(settings, versions string) string {
	if settings != "" {
		settings += ", "
	}
	return strings.Replace(offering(strings.Fields(versions)...), "{", "{"+settings, 1)
}

func on(version string) string { return fmt.Sprintf("spec: {version: %q}", version) }

// settledOn runs one instance to its end, with a source that also lists its version.
func settledOn(current, settings, others string) *world {
	GinkgoHelper()
	w := newWorld(offeringWith(settings, current+" "+others))
	w.add("cart", on(current))
	w.settle()
	return w
}

var _ = Describe("A vendor's spelling", func() {
	DescribeTable("moves", func(current, settings, others, want string) {
		w := settledOn(current, settings, others)
		Expect(w.version("cart")).To(Equal(want))
		Expect(w.status("cart")).To(And(beUpToDateOn(want), haveOutcomes(v1alpha1.OutcomeSucceeded)))
	},
		EntryDescription("from %[1]s to %[4]s"),
		Entry(nil, "1.30.5-gke.900", "", "1.30.5-gke.1014001 1.30.6-gke.1125000 1.31.1-gke.1678000", "1.30.6-gke.1125000"),
		Entry(nil, "v1.18.3-eksbuild.1", "", "v1.18.3-eksbuild.2 v1.18.3-eksbuild.3", "v1.18.3-eksbuild.3"),
		Entry(nil, "8.0.mysql_aurora.3.05.2", "allow: Minor", "8.0.mysql_aurora.3.08.0 8.0.mysql_aurora.3.10.1", "8.0.mysql_aurora.3.10.1"),
		Entry(nil, "11.22-rds.20241121", "allow: Minor", "11.22-rds.20250220 12.22-rds.20250220", "11.22-rds.20250220"),
		Entry(nil, "8.0.36-28.1", "", "8.0.37-29.1 8.0.39-30.1 8.4.2-2.1", "8.0.39-30.1"),
		Entry(nil, "2.4.6-p6", "", "2.4.6-p9 2.4.6-p10 2.4.7-beta1", "2.4.6-p10"),
		Entry(nil, "2.4.6", "", "2.4.6-p1", "2.4.6-p1"),
		Entry(nil, "4.6.2-ls99", "", "4.6.2-ls100 4.6.3-ls104", "4.6.3-ls104"),
		Entry(nil, "v1.30.2-k3s2", "", "v1.30.3-k3s1 v1.30.4-k3s1", "v1.30.4-k3s1"),
		Entry(nil, "v1.30.2+k3s1", "", "v1.30.2+k3s2", "v1.30.2+k3s2"),
		Entry(nil, "v1.30.2+rke2r1", "", "v1.30.2+rke2r2 v1.30.3+k3s1", "v1.30.2+rke2r2"),
		Entry(nil, "17.0.4.1_1-jre", "", "17.0.5_8-jre 17.0.6_10-jre", "17.0.6_10-jre"),
		Entry(nil, "2022-CU9-ubuntu-22.04", "", "2022-CU12-ubuntu-22.04 2022-CU14-ubuntu-22.04", "2022-CU14-ubuntu-22.04"),
		Entry(nil, "2.1.0+aws", "", "2.1.1+aws 2.1.2+gcp", "2.1.1+aws"),
		Entry(nil, "MYSQL_8_0_36", "", "MYSQL_8_0_37 MYSQL_8_4 POSTGRES_16", "MYSQL_8_0_37"),
		Entry(nil, "distroless-v1.31.2", "", "distroless-v1.31.3 contrib-v1.31.4 v1.31.5", "distroless-v1.31.3"),
		Entry(nil, "RELEASE.2024-05-10T01-41-38Z", "allow: Major", "RELEASE.2025-02-07T23-21-09Z RELEASE.2025-03-12T18-04-18Z.fips", "RELEASE.2025-02-07T23-21-09Z"),
		Entry(nil, "8.4.0-1.1", "", "8.4.2-2.1", "8.4.2-2.1"),
		Entry(nil, "1.2.3+abc12d", "", "1.2.4+fe34ab", "1.2.4+fe34ab"),
		Entry(nil, "debian-12-7.2.4", "allow: Major", "debian-12-7.2.5 debian-13-7.2.4", "debian-12-7.2.5"),
		Entry(nil, "8.0.mysql_aurora.3.04.0", "allow: Minor, exclude: [8.0.mysql_aurora.3.10]", "8.0.mysql_aurora.3.05.2 8.0.mysql_aurora.3.10.1", "8.0.mysql_aurora.3.05.2"),
		Entry(nil, "6.2.4-alpine3.20", `pattern: '(?P<major>\d+)\.(?P<minor>\d+)\.(?P<patch>\d+)-alpine[\d.]+'`, "6.2.14-alpine3.9 6.2.14-alpine3.21", "6.2.14-alpine3.21"),
		Entry(nil, "13.16", `allow: Major, upTo: ["14.14", "15.9", "16.5"]`, "14.14 15.9 16.5", "16.5"),
		Entry(nil, "b41-1.2.3", `pattern: 'b(?P<build>\d+)-(?P<major>\d+)\.(?P<minor>\d+)\.(?P<patch>\d+)'`, "b7-1.2.4 b40-1.2.4 b99-1.3.0", "b40-1.2.4"),
		Entry(nil, "v2.3.0-41-g1c9e7ab", `pattern: 'v(?P<major>\d+)\.(?P<minor>\d+)\.(?P<patch>\d+)-(?P<build>\d+)-g\w+'`, "v2.3.1-7-gd04f6e2", "v2.3.1-7-gd04f6e2"),
	)

	DescribeTable("stays, and says what it passes over", func(current, settings, newer string, reason v1alpha1.Reason, why string) {
		w := settledOn(current, settings, newer)
		Expect(w.version("cart")).To(Equal(current))
		highest := newer[strings.LastIndex(newer, " ")+1:]
		Expect(w.status("cart")).To(And(beIn(v1alpha1.PhaseUpToDate, reason), say(highest+" is newer"), say(why)))
		Expect(w.fleet().Counts.PassingOver).To(BeEquivalentTo(1))
		Expect(w.tick()).To(BeZero())
	},
		EntryDescription("on %[1]s, beside %[3]s"),
		Entry(nil, "6.2.4-alpine3.13", "", "6.2.14-alpine3.20", v1alpha1.ReasonNewerOnOtherBase, "another base"),
		Entry(nil, "5.0.6", "allow: Major", "6.2 7.1", v1alpha1.ReasonNewerInOtherSpelling, "another spelling"),
		Entry(nil, "v2.3.0-41-g1c9e7ab", "", "v2.3.1-7-gd04f6e2", v1alpha1.ReasonNewerInOtherSpelling, "spec.version.pattern"),
		Entry(nil, "5.26.1", "allow: Major", "2025.01.0", v1alpha1.ReasonNewerInOtherSpelling, "another spelling"),
		Entry(nil, "15.8", `allow: Major, constraint: "<15"`, "15.9", v1alpha1.ReasonNewerRuledOut, "the constraint <15"),
		Entry(nil, "7.2.8", "exclude: [7.2.9]", "7.2.9", v1alpha1.ReasonNewerRuledOut, "excluded"),
		Entry(nil, "7.2.8", "", "7.4.0", v1alpha1.ReasonNewerRuledOut, "allow: Patch"),
		Entry(nil, "3.4.1-2.7", "", "3.4.2-3.9", v1alpha1.ReasonNewerOnOtherBase, "another base"),
		Entry(nil, "7.2.4-debian-12-r8", "", "7.2.4-debian-13-r0", v1alpha1.ReasonNewerOnOtherBase, "another base"),
		Entry(nil, "alpine3.19-1.2.3", "", "alpine3.20-1.2.5", v1alpha1.ReasonNewerOnOtherBase, "another base"),
		Entry(nil, "1.1.1k", "", "1.1.1w", v1alpha1.ReasonNewerOnOtherBase, "spec.version.pattern"),
		Entry(nil, "21.0.1+12", "", "21.0.1+13", v1alpha1.ReasonNewerInOtherSpelling, "spec.version.pattern"),
		Entry(nil, "104.1.0+up57.0.1", "", "104.1.0+up57.0.3", v1alpha1.ReasonNewerInOtherSpelling, "spec.version.pattern"),
		Entry(nil, "2.14.1-pg15", "", "2.14.1-pg16", v1alpha1.ReasonNewerOnOtherBase, "another base"),
		Entry(nil, "10.1.20-jdk17", "", "10.1.20-jdk21", v1alpha1.ReasonNewerOnOtherBase, "another base"),
		Entry(nil, "7.2.4-alpine3.19", "", "7.2.4-alpine3.20", v1alpha1.ReasonNewerOnOtherBase, "another base"),
		Entry(nil, "3.5.1-arm32v6", "", "3.5.1-arm32v7", v1alpha1.ReasonNewerOnOtherBase, "another base"),
		Entry(nil, "15-3.3", "allow: Major", "15-3.4", v1alpha1.ReasonNewerOnOtherBase, "another base"),
	)

	It("reads _ as a dot, so that 8_4 is no patch of 8_0", func() {
		w := settledOn("8_0", "", "8_4")
		Expect(w.version("cart")).To(Equal("8_0"))
		Expect(w.status("cart")).To(HaveField("Reason", v1alpha1.ReasonNotAllowed))
		Expect(settledOn("8_0", "allow: Minor", "8_4").version("cart")).To(Equal("8_4"))
	})

	It("gives no reason where nothing is newer", func() {
		w := settledOn("7.2.8", "", "7.2.7 7.2.8-alpine 7.2 7.2.9-rc1 latest-1 pr-1234 nightly-2024-05-10")
		Expect(w.status("cart")).To(beIn(v1alpha1.PhaseUpToDate, ""))
		Expect(w.fleet().Counts.PassingOver).To(BeZero())
	})

	It("is halted by its numbers under a pattern too", func() {
		w := newWorld(offeringWith(`pattern: '\d+-(?P<major>\d+)\.(?P<minor>\d+)\.(?P<patch>\d+)'`, "42-2.3.1"), "rollout: {halt: [{target: 2.3.1}]}")
		w.add("cart", on("41-2.3.0"))
		w.settle()
		Expect(w.status("cart")).To(wait(v1alpha1.ReasonRolloutHalted))
	})

	It("holds only the instance that does not match the pattern", func() {
		w := newWorld(offeringWith(`pattern: 'b(?P<build>\d+)-(?P<major>\d+)\.(?P<minor>\d+)'`, "b1-1.2 b2-1.2"))
		w.add("cart", on("b1-1.2"))
		w.add("odd", on("1.2"))
		w.settle()
		Expect(w.status("cart")).To(beUpToDateOn("b2-1.2"))
		Expect(w.status("odd")).To(And(wait(v1alpha1.ReasonInvalidVersion), say("does not match the policy's spec.version.pattern")))
	})

	DescribeTable("is refused in a policy, with a right one", func(settings, field, example string) {
		w := newWorld(offeringWith(settings, "7.2.9"))
		spec := Must(cluster.As[v1alpha1.MaintenancePolicy](Must(w.Store.Get(cluster.Policy, "", "redis")))).Spec
		Expect(policy.Compile("redis", spec)).Error().To(MatchError(And(ContainSubstring(field), ContainSubstring(example))))
	},
		EntryDescription("%[1]s"),
		Entry(nil, `pattern: '(?P<major>\d+'`, "spec.version.pattern", "(?P<major>"),
		Entry(nil, `pattern: '(\d+)'`, "spec.version.pattern", "(?P<major>"),
		Entry(nil, `pattern: '(?P<major>\d+)-(?P<rev>\d+)'`, "spec.version.pattern", "build"),
		Entry(nil, `stops: [seven]`, "spec.version.stops[0]", "7."),
		Entry(nil, `stops: [7-17]`, "spec.version.stops[0]", "7.17"),
		Entry(nil, `pattern: 'b(?P<major>\d+)'`, "spec.version.source.list[0].version", "does not match"),
		Entry(nil, `when: candidate`, "spec.version.when", "gives a string"),
		Entry(nil, `step: Patch`, "spec.version.step", "Minor"),
		Entry(nil, `when: "candidate +"`, "spec.version.when", "Syntax error"),
	)
})

var _ = Describe("Aurora's own version", func() {
	aurora := func(numbers string) string { return "8.0.mysql_aurora." + numbers }
	offered := aurora("3.04.4") + " " + aurora("3.05.2") + " " + aurora("3.10.1")

	DescribeTable("has minors", func(rules, rollout, want string) {
		w := newWorld(offeringWith(rules, offered), rollout)
		w.add("cart", on(aurora("3.04.0")))
		w.settle()
		Expect(w.version("cart")).To(Equal(aurora(want)))
	},
		Entry("that Patch keeps", "allow: Patch", "{}", "3.04.4"),
		Entry("that Minor leaves", "allow: Minor", "{}", "3.10.1"),
		Entry("that a step does not skip", "step: Minor", "{}", "3.05.2"),
		Entry("that have a cap each", "upTo: ["+aurora("3.10.1")+"]", "{}", "3.04.0"),
		Entry("that a cap of bare numbers covers", `upTo: ["8.0"]`, "{}", "3.04.4"),
		Entry("that need an approval, which a patch does not", "allow: Minor", "rollout: {waves: [{name: all, approvalFor: Minor}]}", "3.04.4"),
	)

	It("takes one hotfix for each minor", func() {
		w := newWorld(offeringWith("onRequestOnly: true", offered))
		w.add("old", on(aurora("3.04.0")))
		w.add("new", on(aurora("3.10.0")))
		w.settle()
		w.request(fmt.Sprintf("hotfix: {versions: [%s, %s]}", aurora("3.04.4"), aurora("3.10.1")))
		w.settle()
		Expect([]string{w.version("old"), w.version("new")}).To(Equal([]string{aurora("3.04.4"), aurora("3.10.1")}))
	})
})
