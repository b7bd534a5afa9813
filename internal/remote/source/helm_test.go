package source_test

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

func chartAt(handler http.HandlerFunc, chart string) ([]version.Release, error) {
	return Must(source.NewHelm(serve(handler).URL, chart)).List(context.Background(), nil, anonymous)
}

func january(day int) time.Time { return time.Date(2027, time.January, day, 0, 0, 0, 0, time.UTC) }

const (
	yamlIndex = `apiVersion: v1
entries:
  other:
  - version: 9.0.0
    description: |
      redis:
      - version: 8.0.0
  "redis": # ours
    - version: 1.10
      created: 2027-01-01T00:00:00Z
      dependencies:
      - version: 7.0.0
# a comment

    - null
    - {version: v1.2.3, created: "2027-01-03T01:00:00+01:00"}
    - {version: v1.2.3, created: "2027-01-02T00:00:00Z"}
    - {version: 1.10, created: 2027-01-04}
    - {version: 2.0.0, removed: true}
    - {version: [3]}
    - {version: latest}
    -
      version: 2
  empty: []
generated: "2027-01-05T00:00:00Z"
`
	jsonIndex = `{"apiVersion":"v1","entries":{"other":[{"version":"9.0.0"}],"none":null,"redis":[null,7,
{"version":1.10,"created":"2027-01-04T00:00:00Z"},{"version":"v1.2.3","created":"2027-01-03T00:00:00Z"},
{"version":"2.0.0","removed":true},{"version":"2","created":5}],"empty":[]}}`
)

var _ = Describe("a Helm source", func() {
	// Padding takes an index past the size that is parsed in one piece.
	large := func(index string) string { return strings.Repeat("\n", 3<<20) + index }

	DescribeTable("reads an index", func(index string) {
		Expect(chartAt(answering(index), "redis")).To(Equal([]version.Release{
			{Version: "1.10", Released: january(4)}, {Version: "v1.2.3", Released: january(3)}, {Version: "2"},
		}))
		Expect(chartAt(answering(index), "valkey")).Error().To(MatchError(And(ContainSubstring(`"valkey"`), ContainSubstring("no such chart"))))
		Expect(chartAt(answering(index), "empty")).Error().To(MatchError(ContainSubstring("no usable version")))
	},
		Entry("in YAML", yamlIndex),
		Entry("in large YAML", large(yamlIndex)),
		Entry("in large YAML from Windows", "\ufeff"+large(strings.ReplaceAll(yamlIndex, "\n", "\r\n"))),
		Entry("in JSON", jsonIndex),
		Entry("in large JSON", jsonIndex+large("")),
	)

	It("reads 50 MB", func() {
		Expect(chartAt(func(w http.ResponseWriter, _ *http.Request) {
			entries := strings.Repeat("  - version: 1.0.0\n    description: "+strings.Repeat("x", 963)+"\n", 1000)
			_, _ = io.WriteString(w, "entries:\n")
			for i := range 50 {
				_, _ = fmt.Fprintf(w, "  chart%d:\n%s  - version: 2.0.%[1]d\n", i, entries)
			}
		}, "chart49")).To(Equal([]version.Release{{Version: "1.0.0"}, {Version: "2.0.49"}}))
	})

	bomb := "entries:\n  redis:\n  - version: 1.0.0\n    a0: &a0 [x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("    a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	DescribeTable("fails", func(handler http.HandlerFunc, cause string) {
		Expect(chartAt(handler, "redis")).Error().To(MatchError(ContainSubstring(cause)))
	},
		Entry("on a web page", answering("<html>hello</html>"), "not a Helm index"),
		Entry("on nothing", answering(""), "not a Helm index"),
		Entry("on half a large JSON index", answering(jsonIndex[:200]+large("")), "not a Helm index"),
		Entry("on an alias bomb", answering(bomb), "aliases"),
		Entry("on an alias bomb in a large index", answering(large(bomb)), "aliases"),
		Entry("on an announced size", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(source.MaxIndexBytes+1))
		}, "larger than 64 MiB"),
		Entry("on a size that compression hid", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			z, line := Must(gzip.NewWriterLevel(w, gzip.BestSpeed)), []byte(strings.Repeat("#", 1<<16)+"\n")
			_, _ = io.WriteString(z, yamlIndex)
			for range 1025 {
				_, _ = z.Write(line)
			}
			_ = z.Close()
		}, "larger than 64 MiB"),
	)

	It("sends credentials and the query, and repeats neither", func(ctx SpecContext) {
		s := serve(func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password != "hunter2" || r.RequestURI != "/stable/index.yaml?sig=hunter2" {
				w.WriteHeader(http.StatusForbidden)
			}
			answering(yamlIndex)(w, r)
		})
		for _, path := range []string{"/stable", "/stable/", "/stable/index.yaml"} {
			src := Must(source.NewHelm(s.URL+path+"?sig=hunter2", "redis"))
			Expect(src.List(ctx, nil, fetch.Credentials{Username: "me", Password: "hunter2"})).To(HaveLen(3))
			Expect(src.List(ctx, nil, anonymous)).Error().To(MatchError(And(ContainSubstring("403"), Not(ContainSubstring("hunter2")))))
			Expect(src.Key()).NotTo(ContainSubstring("hunter2"))
		}
	})

	DescribeTable("is refused", func(url, chart, cause string) {
		Expect(source.NewHelm(url, chart)).Error().To(MatchError(And(ContainSubstring(cause), Not(ContainSubstring("hunter2")))))
	},
		EntryDescription("%q %q: %s"),
		Entry(nil, "oci://registry.example.org/charts", "redis", "use the oci source"),
		Entry(nil, "https://me:hunter2@charts.example.org", "redis", "Secret"),
		Entry(nil, "charts.example.org", "redis", "https://"), Entry(nil, "https://charts.example.org", " ", "without a chart"),
	)

	Describe("on a real index", func() {
		highest := func(releases []version.Release, constraint string, age int) string {
			var offered []version.Version
			for _, r := range releases {
				if age == 0 || !r.Released.After(time.Date(2026, time.July, 1-age, 0, 0, 0, 0, time.UTC)) {
					offered = append(offered, Must(version.Parse(r.Version)))
				}
			}
			return Must(version.NewRules(nil, version.Major, constraint, nil, false)).Upgrades(Must(version.Parse("0.0.0")), offered)[0].String()
		}

		DescribeTable("finds the same, whole or entry by entry", func(chart string, count int, want string) {
			index := string(UpstreamData("cnpg-charts-index.yaml"))
			releases := Must(chartAt(answering(index), chart))
			Expect(releases).To(HaveLen(count))
			Expect(highest(releases, "", 0)).To(Equal(want))
			Expect(chartAt(answering(large(index)), chart)).To(Equal(releases))
		},
			EntryDescription("%[1]s"),
			Entry(nil, "cloudnative-pg", 45, "0.29.0"), // 46 entries, one of them twice
			Entry(nil, "cluster", 26, "0.8.1"), Entry(nil, "cnpg-sandbox", 6, "0.6.1"),
			Entry(nil, "pgbench", 1, "0.1.0"), Entry(nil, "plugin-barman-cloud", 7, "0.7.0"),
		)

		DescribeTable("selects", func(constraint string, age int, want string) {
			releases := Must(chartAt(answering(string(UpstreamData("cnpg-charts-index.yaml"))), "cloudnative-pg"))
			Expect(highest(releases, constraint, age)).To(Equal(want))
			Expect(releases).To(ContainElement(HaveField("Version", "0.23.0-rc1")))
		},
			EntryDescription("%q, %d days old: %s"),
			Entry(nil, "0.21.x", 0, "0.21.6"), Entry(nil, "0.23.x", 0, "0.23.2"), Entry(nil, "0.28.x", 0, "0.28.3"),
			Entry(nil, "<0.23.0", 0, "0.22.1"), Entry(nil, "", 7, "0.28.3"), Entry(nil, "", 30, "0.28.2"),
		)
	})
})
