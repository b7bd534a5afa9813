package cli_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var osvDirectory = flag.String("osv", "", "a directory with the twelve records of Bitnami's vulndb that are named here, to read in place of their ranges")

// These are the ranges of records in Bitnami's vulndb, in its order. > introduces a flaw, and < fixes it.
var published = [][3]string{
	{"BIT-postgresql-2024-10977", "Low", ">0 <12.21.0 >13.0.0 <13.17.0 >14.0.0 <14.14.0 >15.0.0 <15.9.0 >16.0.0 <16.5.0 >17.0.0 <17.1.0"},
	{"BIT-postgresql-2024-10979", "High", ">0 <13.17.0 >14.0.0 <14.14.0 >15.0.0 <15.9.0 >16.0.0 <16.5.0 >17.0.0 <17.1.0"},
	{"BIT-postgresql-2024-24213", "Critical", ">15.1.0 last_affected=15.1.0"},
	{"BIT-postgresql-2024-4317", "Medium", ">14.0.0 <14.12.0 >15.0.0 <15.7.0 >16.0.0 <16.3.0"},
	{"BIT-postgresql-2024-7348", "High", ">0 <12.20.0 >13.0.0 <13.16.0 >14.0.0 <14.13.0 >15.0.0 <15.8.0 >16.0.0 <16.4.0"},
	{"BIT-postgresql-2025-1094", "High", ">0 <13.19.0 >14.0.0 <14.16.0 >15.0.0 <15.11.0 >16.0.0 <16.7.0 >17.0.0 <17.3.0"},
	{"BIT-redis-2023-41056", "High", ">7.0.9 <7.0.15 >7.2.0 <7.2.4"},
	{"BIT-redis-2024-31449", "High", ">2.6.0 <6.2.16 >7.0.0 <7.2.8 >7.3.0 <7.4.1"},
	{"BIT-redis-2025-32023", "High", ">2.8.0 <6.2.19 >7.0.0 <7.2.10 >8.0.0 <8.0.3 >7.4.0 <7.4.5"},
	{"BIT-redis-2025-46686", "Low", ">0 <8.0.4"},
	{"BIT-redis-2025-49844", "Critical", ">0 <6.2.20 >7.0.0 <7.2.11 >7.3.0 <7.4.6 >8.0.0 <8.0.4 >8.1.0 <8.2.2"},
	{"BIT-redis-2026-23479", "High", ">7.2.0 <7.2.14 >7.3.0 <7.4.9 >8.0.0 <8.2.6 >8.3.0 <8.4.3 >8.5.0 <8.6.3"},
}

func publishedRecords() (records []string) {
	for _, r := range published {
		record := OSVRecord(r[0], r[1], "2025-10-03T00:00:00Z", strings.NewReplacer(">", "introduced=", "<", "fixed=").Replace(r[2]))
		if *osvDirectory != "" {
			record = string(Must(os.ReadFile(filepath.Join(*osvDirectory, r[0]+".json"))))
		}
		records = append(records, record)
	}
	return records
}

func feedOf(pkg string, records ...string) string {
	feed := NewFeed(records...)
	DeferCleanup(feed.Close)
	return fmt.Sprintf("osv: {ecosystem: Bitnami, package: %s, url: %q}", pkg, feed.URL)
}

func advised(advisories, fleet string) string {
	return strings.Replace(policyFile, "    allow: Minor", "    allow: Minor\n    advisories: {"+advisories+"}", 1) + fleet
}

func on(version string) string { return strings.Replace(instances(1), "16.9", version, 1) }

func exposure(files string, args ...string) (found view.Exposure, _ error) {
	GinkgoHelper()
	out, err := run(files, append([]string{"exposure", frozen, "-o", "json"}, args...)...)
	Expect(json.Unmarshal([]byte(out[max(strings.Index(out, "{"), 0):]), &found)).To(Succeed(), fmt.Sprint(out, err))
	return found, err
}

func exposedTo(advisories, version string) (names []string) {
	GinkgoHelper()
	found, err := exposure(advised(advisories, on(version)))
	Expect(err).NotTo(HaveOccurred())
	for _, x := range found.Items {
		names = append(names, strings.TrimSpace(strings.TrimPrefix(x.Name, "CVE-")+" "+x.Severity+" "+x.FixedIn))
	}
	return names
}

const critical = `list: [{id: CVE-1, severity: critical, published: "2027-01-01", fixed: ["16.10", "17.2"]}]`

var _ = Describe("exposure", func() {
	DescribeTable("reads real ranges", func(pkg, version string, want ...string) {
		Expect(exposedTo(feedOf(pkg, publishedRecords()...), version)).To(ConsistOf(want))
	},
		Entry(nil, "redis", "7.2.4", "2024-31449 High 7.2.8", "2025-32023 High 7.2.10", "2025-46686 Low 8.0.4", "2025-49844 Critical 7.2.11", "2026-23479 High 7.2.14"),
		Entry(nil, "redis", "7.2.11", "2025-46686 Low 8.0.4", "2026-23479 High 7.2.14"),
		Entry(nil, "redis", "7.2.11-alpine", "2025-46686 Low 8.0.4", "2026-23479 High 7.2.14"),
		Entry(nil, "redis", "8.0.1", "2025-32023 High 8.0.3", "2025-46686 Low 8.0.4", "2025-49844 Critical 8.0.4", "2026-23479 High 8.2.6"),
		Entry(nil, "postgresql", "16.3", "2024-7348 High 16.4.0", "2024-10977 Low 16.5.0", "2024-10979 High 16.5.0", "2025-1094 High 16.7.0"),
		Entry(nil, "postgresql", "16.5", "2025-1094 High 16.7.0"),
		Entry(nil, "postgresql", "16.5.0-debian-12-r9", "2025-1094 High 16.7.0"),
		Entry(nil, "postgresql", "15.1.0-debian-11-r3", "2024-24213 Critical", "2024-4317 Medium 15.7.0", "2024-7348 High 15.8.0",
			"2024-10977 Low 15.9.0", "2024-10979 High 15.9.0", "2025-1094 High 15.11.0"),
	)

	DescribeTable("reads the rest of the format", func(fields, affected string, want ...string) {
		record := `{"id": "X", "modified": "2026-01-01T00:00:00.5Z", ` + fields + `"affected": [{"package": {"ecosystem": "Bitnami", "name": "pg"}, ` + affected + `},
			{"package": {"ecosystem": "Bitnami", "name": "other"}, "versions": ["16.9"]}]}`
		Expect(exposedTo(feedOf("pg", record), "16.9")).To(ConsistOf(want))
	},
		Entry("listed versions", "", `"versions": ["16.9.0", "nightly"]`, "X Unknown"),
		Entry("another package's", "", `"versions": ["16.8"]`),
		Entry("a withdrawn record", `"withdrawn": "2026-02-01T00:00:00Z", `, `"versions": ["16.9"]`),
		Entry("CVSS 3", `"severity": [{"score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}], `, `"versions": ["16.9"]`, "X Critical"),
		Entry("CVSS 4", "", `"versions": ["16.9"], "severity": [{"score": "CVSS:4.0/AV:N/AC:L/AT:N/PR:L/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N"}]`, "X High"),
		Entry("Git beside the ecosystem", `"database_specific": {"severity": "MODERATE"}, `,
			`"ranges": [{"type": "GIT", "events": [{"introduced": "abc"}]}, {"type": "ECOSYSTEM", "events": [{"fixed": "16.10"}, {"introduced": "0"}]}]`, "X Medium 16.10"),
		Entry("a limit", "", `"ranges": [{"type": "SEMVER", "events": [{"introduced": "16.0.0"}, {"limit": "16.9.0"}]}]`),
		Entry("a start where a fix is", "", `"ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}, {"introduced": "16.9.0"}, {"fixed": "16.9.0"}]}]`, "X Unknown"),
	)

	DescribeTable("reads the fixes in a list by release line", func(fixed, version string, want ...string) {
		Expect(exposedTo(`list: [{id: X, published: "2026-01-01", fixed: [`+fixed+`]}]`, version)).To(ConsistOf(want))
	},
		Entry(nil, "7.4.6, 7.2.11", "7.2.10", "X Unknown 7.2.11"),
		Entry(nil, "7.4.6, 7.2.11", "7.2.12"),
		Entry(nil, "7.4.6, 7.2.11", "7.0.15", "X Unknown 7.2.11"),
		Entry(nil, "7.4.6, 7.2.11", "7.4", "X Unknown 7.4.6"),
		Entry(nil, "7.4.6, 7.2.11", "8.0.0"),
		Entry(nil, "16.5.0, 17.1.0", "16.7"),
		Entry(nil, "", "16.7", "X Unknown"),
	)

	It("leaves out what the policy ignores, and takes the policy's word over the feed's", func() {
		Expect(exposedTo(feedOf("postgresql", publishedRecords()...)+`, ignore: [{id: cve-2024-7348}, {id: BIT-postgresql-2024-10977}, {id: " CVE-2024-10979"}],
      list: [{id: CVE-2025-1094, severity: Low, published: "2026-01-01", fixed: ["16.4"]}]`, "16.3")).To(ConsistOf("2025-1094 Low 16.4"))
	})

	It("says when the exposure ends, and fails for those who miss the deadline", func() {
		fleet := instances(1) + annotated("held", `~suspend: "true"`)
		found, err := exposure(advised(critical+", fixWithin: {Critical: 7d}", fleet))
		Expect(err).To(MatchError("1 instance will miss a deadline: shop/held"))
		newYear := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
		Expect(found.Items).To(HaveExactElements(
			And(HaveField("Instance", "shop/db-0"), HaveField("Since", newYear), HaveField("Deadline", newYear.AddDate(0, 0, 7)), HaveField("FixedIn", "16.10"),
				HaveField("ExpectedAt", BeTemporally("~", newYear.Add(4*24*time.Hour+22*time.Hour), 15*time.Minute)), HaveField("Misses", false)),
			And(HaveField("ExpectedAt", BeZero()), HaveField("HeldBy", HavePrefix("Suspended")), HaveField("Misses", true))))

		_, err = exposure(advised(critical+", fixWithin: {Critical: 72h}", instances(1)))
		Expect(err).To(HaveOccurred())
		Expect(output(advised(critical+", fixWithin: {Critical: 72h}, expedite: {skip: [window, Freeze]}", instances(1)), "exposure", frozen)).
			To(MatchRegexp(`shop/db-0 +16.9 +CVE-1 +Critical .* 2027-01-01T12:\S+ +yes`))
	})

	It("says until when an instance was exposed", func() {
		found, err := exposure(advised(critical+", fixWithin: {Critical: 1h}", on("16.10")+`---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceRecord, metadata: {namespace: shop, name: postgres.db-0},
 spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: db-0}},
 status: {history: [{kind: Upgrade, from: {version: "16.9"}, to: {version: "16.10"}, outcome: Succeeded, finishedAt: "2027-01-01T09:00:00Z"}]}}`))
		Expect(found.Items, err).To(HaveExactElements(HaveField("Until", time.Date(2027, 1, 1, 9, 0, 0, 0, time.UTC))))
	})

	DescribeTable("is unknown, and never safe", func(advisories func() string, version, why string) {
		out, err := run(advised(advisories(), on(version)), "exposure", frozen)
		Expect(err).To(MatchError(ContainSubstring(why)))
		Expect(out).To(ContainSubstring("It is not known whether"))
	},
		Entry("for a package without records", func() string { return feedOf("Redis", publishedRecords()...) }, "16.9", "no record of that package"),
		Entry("for a feed that is down", func() string { return strings.TrimSuffix(feedOf("pg"), `"}`) + `/down"}` }, "16.9", "answered 503"),
		Entry("for a range that cannot be read", func() string {
			return feedOf("pg", OSVRecord("BIT-pg-1", "Low", "2026-01-01T00:00:00Z", "introduced=soon"))
		}, "16.9", "BIT-pg-1 cannot be read"),
		Entry("for a version that stands for several", func() string {
			return `list: [{id: X, published: "2026-01-01", affected: [{introduced: "16.2", fixed: "16.10"}]}]`
		}, "16", "16 stands for several versions"),
		Entry("for a version that cannot be read", func() string { return critical }, "latest", "shop/db-0: its version cannot be read"),
	)

	It("needs evidence of the fix", func() {
		reporting := func(running string) string {
			return strings.Replace(advised(critical, strings.Replace(on("16.10"), "status: {", "status: {"+running, 1)), "    allow:", "    running: instance.status.version\n    allow:", 1)
		}
		Expect(output(reporting(`version: "16.9", `), "exposure", frozen)).To(ContainSubstring("it still runs 16.9, not 16.10"))
		_, err := exposure(reporting(""))
		Expect(err).To(MatchError(ContainSubstring("the exposure is unknown")))
		_, err = exposure(reporting(`version: "16.10", `), "-n", "shpo")
		Expect(err).To(MatchError(ContainSubstring("no instance was found")))
	})

	DescribeTable("names what is wrong with a policy", func(advisories, fault string) {
		_, err := run(advised(advisories, instances(1)), "exposure")
		Expect(err).To(MatchError(ContainSubstring("spec.version.advisories" + fault)))
	},
		Entry(nil, "", ": set osv, list or both"),
		Entry(nil, "list: [{id: X}]", ".list[0].published: is required"),
		Entry(nil, `list: [{id: X, published: "2026-01-01", fixed: [soon]}]`, ".list[0].fixed[0]: "),
		Entry(nil, `list: [{id: X, published: "2026-01-01", affected: [{introduced: "16.10", fixed: "16.1"}]}]`,
			".list[0].affected[0]: it ends at"),
		Entry(nil, `list: [{id: X, published: "2026-01-01", affected: [{introduced: "16.2", lastAffected: "16"}]}]`,
			".list[0].affected[0]: it ends at"),
		Entry(nil, critical+", fixWithin: {Severe: 1d}", `.fixWithin: "Severe" is not one of Critical`),
		Entry(nil, critical+", fixWithin: {High: 1d}, expedite: {skip: [Halt]}", ".expedite.skip[0]: "),
		Entry(nil, critical+", expedite: {soak: 1h}", ".expedite: applies only"),
	)
})
