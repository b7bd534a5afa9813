package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

const (
	isExposed  = "Exposed: 1 instance."
	notExposed = "No instance is exposed"
	notKnown   = "It is not known whether an instance is exposed."
)

// expectAnswer also checks that exposure fails exactly if it does not know.
func expectAnswer(files, want string) string {
	GinkgoHelper()
	out, err := run(files, "exposure", frozen)
	Expect(out).To(ContainSubstring(want))
	Expect(err != nil).To(Equal(want == notKnown), "exposure ends with %v", err)
	return out
}

func ranging(kind, events string) string {
	record := OSVRecord("BIT-pg-2026-1", "High", "2026-01-01T00:00:00Z",
		strings.NewReplacer(">", "introduced=", "<", "fixed=").Replace(events))
	return strings.Replace(record, "SEMVER", kind, 1)
}

var _ = DescribeTable("exposure compares only what is on one scale", func(kind, events, version, want string) {
	expectAnswer(advised(feedOf("pg", ranging(kind, events)), on(version)), want)
},
	Entry("a fix that is a commit", "SEMVER", ">0 <0.0.0-20250521211231-e0ba4b480954", "11.2.2", notKnown),
	Entry("a commit after an old tag", "SEMVER", ">0 <1.9.2-0.20250521205822-0ba0b99665a9", "11.2.2", notKnown),
	Entry("a release before that tag", "SEMVER", ">0 <1.9.2-0.20250521205822-0ba0b99665a9", "1.9.0", isExposed),
	Entry("a release that follows the commit as a fix", "SEMVER", ">0 <0.0.0-20250806193240-9b0b5d4f345f >0.0.1 <2.3.2", "2.3.2", notExposed),
	Entry("years against counted versions", "SEMVER", ">2020.12.23 <2023.03.13", "14.1.0", notKnown),
	Entry("years against years", "SEMVER", ">2020.12.23 <2023.03.13", "RELEASE.2024-05-10T01-41-38Z", notExposed),
	Entry("Aurora's own version", "SEMVER", ">3.0.0 <3.5.2", "8.0.mysql_aurora.3.04.0", notKnown),
	Entry("the release before a security release", "SEMVER", ">11.2.0 <11.2.2-security-01", "11.2.2", isExposed),
	Entry("the same as Git spells it", "SEMVER", ">11.2.2 <11.2.2+security-01", "11.2.2", isExposed),
	Entry("the security release", "SEMVER", ">11.2.2 <11.2.2+security-01", "11.2.2-security-01-ubuntu", notExposed),
	Entry("an earlier security release", "SEMVER", ">11.2.0 <11.2.2-security-02", "11.2.2-security-01", isExposed),
	Entry("a rebuild against a security release", "SEMVER", ">11.2.0 <11.2.2-security-01", "11.2.2-debian-12-r5", notKnown),
	Entry("a range that ends where it begins", "SEMVER", ">0 <1.7.0 >1.8.0 <1.8.0 >7.0.0 <7.0.261", "2.0.0", notExposed),
	Entry("a fix at the lowest prerelease", "SEMVER", ">5.0.0 <5.0.8-0", "5.0.8", notExposed),
	Entry("a start at the lowest prerelease", "SEMVER", ">1.18.0-0 <1.18.1", "1.18.0-rc1", isExposed),
	Entry("a revision that SemVer takes for a prerelease", "SEMVER", ">0 <4.6.0-1", "4.6.0", notKnown),
	Entry("a later revision", "SEMVER", ">0 <4.6.0-1", "4.6.0-debian-12-r3", notExposed),
	Entry("the bare version against revision 0", "ECOSYSTEM", ">0 <7.2.11-r0", "7.2.11", notExposed),
	Entry("the bare version against revision 1", "ECOSYSTEM", ">0 <7.2.11-r1", "7.2.11", isExposed),
	Entry("letters that count", "ECOSYSTEM", ">0 <1.1.1k", "1.1.1a", notKnown),
	Entry("a kind of range that the schema lacks", "CALVER", ">0 <1.0.0", "2.0.0", notKnown),
)

var _ = Describe("exposure", func() {
	It("names a fix that no other range has", func() {
		Expect(exposedTo(feedOf("pg", ranging("SEMVER", ">4.0.0 <4.0.1 >4.0.1 <4.0.2")), "4.0.0")).To(ConsistOf("2026-1 High 4.0.2"))
	})

	DescribeTable("takes an upstream id for an alias", func(upstream, ignore string, want ...string) {
		record := strings.Replace(ranging("ECOSYSTEM", ">0"), `"aliases": ["CVE-2026-1"]`, `"upstream": [`+upstream+`]`, 1)
		Expect(exposedTo(feedOf("pg", record)+", ignore: ["+ignore+"]", "16.9")).To(ConsistOf(want))
	},
		Entry("in its name", `"CVE-1"`, "", "1 High"),
		Entry("in ignore", `"GHSA-a", "CVE-1"`, "{id: cve-1}"),
		Entry("unless the record gathers another flaw", `"CVE-1", "CVE-2"`, "{id: CVE-1}", "BIT-pg-2026-1 High"),
		Entry("if all that it gathers are ignored", `"CVE-1", "CVE-2"`, "{id: CVE-1}, {id: CVE-2}"),
	)

	It("lists what it knows beside what it does not", func() {
		commit := OSVRecord("BIT-pg-2026-2", "Low", "2026-01-01T00:00:00Z", "introduced=0 fixed=0.0.0-20250521211231-e0ba4b480954")
		found, err := exposure(advised(feedOf("pg", ranging("SEMVER", ">0 <16.10.0"), commit), on("16.9")))
		Expect(err).To(MatchError(ContainSubstring("16.9 cannot be compared with 0.0.0-20250521211231-e0ba4b480954, which CVE-2026-2 names")))
		Expect(found.Items).To(HaveExactElements(HaveField("Name", "CVE-2026-1")))
	})

	It("has status say what the tick could not judge", func() {
		files := advised(critical, on("latest"))
		stored := output(files, "plan", frozen, "-o", "yaml")
		Expect(output(files+"---\n"+stored, "status")).
			To(ContainSubstring("The exposure to advisories is unknown: 1 instance cannot be judged; shop/db-0: its version cannot be read"))
	})

	It("does not judge the tag of another image", func() {
		files := strings.Replace(advised(critical, on("example.org/other:99.1")),
			"    allow:", "    repositories: [example.org/pg]\n    allow:", 1)
		Expect(expectAnswer(files, notKnown)).To(ContainSubstring("its image is not of the source's repository"))
	})
})

var _ = Describe("The exposure of a chart", func() {
	serve := func(pages map[string]string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if page, found := pages[r.URL.Path]; found {
				_, _ = fmt.Fprint(w, page)
			} else {
				http.NotFound(w, r)
			}
		}))
		DeferCleanup(server.Close)
		return server.URL
	}
	index := func(text string) func() string {
		return func() string {
			return fmt.Sprintf("helm: {url: %q, chart: redis}", serve(map[string]string{"/index.yaml": text}))
		}
	}
	registry := func(apps map[string]string) func() string {
		return func() string {
			pages := map[string]string{"/v2/charts/redis/tags/list": `{"tags": ["20.1.0", "20.2.0"]}`}
			for chart, app := range apps {
				digest := "sha256:" + strings.Repeat(strings.ReplaceAll(chart, ".", ""), 16)
				pages["/v2/charts/redis/manifests/"+chart] = `{"config": {"mediaType": "application/vnd.cncf.helm.config.v1+json", "digest": "` +
					digest + `"}}`
				pages["/v2/charts/redis/blobs/"+digest] = `{"name": "redis", "appVersion": "` + app + `"}`
			}
			return fmt.Sprintf("oci: {repository: %s/charts/redis, chart: true, plainHTTP: true}", strings.TrimPrefix(serve(pages), "http://"))
		}
	}
	charted := func(source, advisories, version string) string {
		return strings.Replace(advised(advisories, on(version)), `list: [{version: "16.9"}, {version: "16.10"}]`, source, 1)
	}
	redisFlaw := func() string {
		return feedOf("redis", OSVRecord("BIT-redis-2025-49844", "Critical", "2026-12-31T00:00:00Z", "introduced=7.3.0 fixed=7.4.6"))
	}
	const both = "entries:\n  redis:\n  - {version: 20.1.0, appVersion: 7.4.0}\n  - {version: 20.2.0, appVersion: 7.4.6}\n"

	DescribeTable("is that of its appVersion, also in the forecast", func(source func() string) {
		advisories := redisFlaw() + ", fixWithin: {Critical: 72h}, expedite: {skip: [Window, Freeze]}"
		Expect(expectAnswer(charted(source(), advisories, "20.1.0"), isExposed)).
			To(MatchRegexp(`20.1.0 \(app 7.4.0\) +CVE-2025-49844 +Critical .* 7.4.6 +2027-01-01T\S+ +yes`))
		expectAnswer(charted(source(), advisories, "v20.2.0"), notExposed)
	},
		Entry("in an index", index(both)),
		Entry("in an index as JSON",
			index(`{"entries": {"redis": [{"version": "20.1.0", "appVersion": "7.4.0"}, {"version": "20.2.0", "appVersion": "7.4.6"}]}}`)),
		Entry("in a registry", registry(map[string]string{"20.1.0": "7.4.0", "20.2.0": "7.4.6"})),
		Entry("in a list", func() string {
			return "list: [{version: 20.1.0, appVersion: 7.4.0}, {version: 20.2.0, appVersion: 7.4.6}]"
		}),
	)

	DescribeTable("is unknown", func(source func() string, why string) {
		Expect(expectAnswer(charted(source(), redisFlaw(), "20.1.0"), notKnown)).To(ContainSubstring(why))
	},
		Entry("without an appVersion", index("entries: {redis: [{version: 20.1.0}]}"), "the source gives none for 20.1.0"),
		Entry("with one that is no version",
			index("entries: {redis: [{version: 20.1.0, appVersion: latest}]}"), "the source gives none for 20.1.0"),
		Entry("once the index has dropped it",
			index("entries: {redis: [{version: 20.2.0, appVersion: 7.4.6}]}"), "the source does not list 20.1.0"),
		Entry("while the registry does not give it", registry(nil), `cannot get the appVersion of the chart "20.1.0"`),
	)

	It("is unknown where only the field's name shows the chart", func() {
		files := strings.NewReplacer("spec.version", "spec.chartVersion", "spec: {version:", "spec: {chartVersion:").
			Replace(charted("list: [{version: 20.1.0}]", redisFlaw(), "20.1.0"))
		expectAnswer(files, notKnown)
	})

	It("foresees no fix in a chart whose appVersion is not known", func() {
		found, _ := exposure(charted(registry(map[string]string{"20.1.0": "7.4.0"})(), redisFlaw(), "20.1.0"))
		Expect(found.Items).To(HaveExactElements(HaveField("ExpectedAt", BeZero())))
	})

	It("is that of its own version for an advisory about the chart", func() {
		own := `list: [{id: X, published: "2026-01-01", chart: true, fixed: [20.2.0]}]`
		expectAnswer(charted(index(both)(), own, "20.1.0"), isExposed)
		expectAnswer(charted(index("entries: {redis: [{version: 20.2.0}]}")(), own, "20.2.0"), notExposed)
	})
})
