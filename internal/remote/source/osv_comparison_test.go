package source_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

var osvRecords = flag.String("osv", "", "a directory of OSV records with SEMVER ranges, to compare our evaluation with the schema's")

// oneRecord is a feed with one record that needs no socket.
type oneRecord []byte

func (record oneRecord) RoundTrip(req *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	_, _ = fmt.Fprintf(w, `{"vulns": [%s]}`, []byte(record))
	rsp := w.Result()
	rsp.Request = req
	return rsp, nil
}

// asStored reads a record as a tick does, by way of the fleet. It is nil if the record is unreadable.
func asStored(record []byte, pkg schemaPackage) *advisory.Advisory {
	GinkgoHelper()
	feed := Must(source.NewOSV("http://127.0.0.1", pkg.Ecosystem, pkg.Name))
	entries := Must(feed.List(context.Background(), &http.Client{Transport: oneRecord(record)}, fetch.Credentials{}))
	var stored []advisory.Entry
	Expect(json.Unmarshal(Must(json.Marshal(entries)), &stored)).To(Succeed())
	Expect(stored).To(HaveLen(1))
	if stored[0].Unreadable {
		return nil
	}
	return Must(advisory.Read(stored[0], nil, time.UTC))
}

// around is a bound, and the versions just below and just above it.
func around(bound string) []string {
	v, ok := readSemantic(bound)
	if !ok {
		return []string{"0.0.0", "0.0.1"}
	}
	release := semanticVersion{numbers: v.numbers}
	probes := []string{bound, release.String(), release.String() + "-alpha", release.String() + "-rc.99"}
	if v.prerelease != "" {
		probes = append(probes, v.String()+".1")
	}
	above, below := release, release
	above.numbers[2]++
	for i := 2; i >= 0; i-- {
		if below.numbers[i]--; below.numbers[i] >= 0 {
			probes = append(probes, below.String())
			break
		}
		below.numbers[i] = 999
	}
	return append(probes, above.String(), above.String()+"-alpha")
}

// A probe is one version before the events of one package.
type probe struct {
	version string
	ranges  []schemaRange
}

func (p probe) anyEvent(is func(schemaEvent) bool) bool {
	return slices.ContainsFunc(p.ranges, func(r schemaRange) bool { return slices.ContainsFunc(r.Events, is) })
}

func (p probe) anyBound(is func(schemaEvent, semanticVersion) bool) bool {
	return p.anyEvent(func(e schemaEvent) bool {
		v, ok := readSemantic(e.version())
		return ok && is(e, v)
	})
}

var (
	namesCommit     = regexp.MustCompile(`\d{14}-[0-9a-f]{12}`)
	namesCounter    = regexp.MustCompile(`^(security|hotfix|sp|patch|r|p)[-.]?\d`)
	namesPrerelease = regexp.MustCompile(`(?i)^(alpha|beta|rc|dev|ea|preview|pre)([-.\d]|$)`)
)

// excuse says why our answer may differ from the schema's, or nothing if it may not. The comment of AdvisoriesPolicy.OSV has each reason.
func (p probe) excuse(ours string) string {
	v, _ := readSemantic(p.version)
	hasSuffix := func(is func(suffix string) bool) bool {
		return p.anyBound(func(_ schemaEvent, b semanticVersion) bool {
			return b.numbers == v.numbers && b.prerelease != "" && is(b.prerelease)
		})
	}
	isYear := func(x semanticVersion) bool { return x.numbers[0] >= 1970 }
	commitBelow := func(e schemaEvent, _ semanticVersion) bool {
		return namesCommit.MatchString(e.version()) && precedence(e.version(), p.version) <= 0
	}
	switch unknown := ours == "unknown"; {
	case unknown && p.anyEvent(func(e schemaEvent) bool { return e.version() != "0" && !semantic.MatchString(e.version()) }):
		return "a bound is no version"
	case unknown && (namesCommit.MatchString(p.version) || p.anyBound(commitBelow)):
		return "a release is compared with a commit"
	case unknown && !p.anyBound(func(_ schemaEvent, b semanticVersion) bool { return isYear(b) == isYear(v) }):
		return "only one side counts by years"
	case hasSuffix(namesCounter.MatchString):
		return "a bound counts fixes, and follows its release"
	case unknown && hasSuffix(func(suffix string) bool {
		return v.prerelease != "" || suffix != "0" && !namesPrerelease.MatchString(suffix)
	}):
		return "a suffix has two readings"
	case ours == "exposed" && slices.ContainsFunc(p.ranges, func(r schemaRange) bool { return endingFirst(r).includes(p.version) }):
		return "a range begins at the fix of another, and is listed first"
	}
	return ""
}

// endingFirst is another order that the schema allows: where a fix ends a range, it precedes the other events of its version.
func endingFirst(r schemaRange) schemaRange {
	events := slices.Clone(r.Events)
	slices.SortStableFunc(events, func(a, b schemaEvent) int { return precedence(a.version(), b.version()) })
	for i, event := range events {
		first := slices.IndexFunc(events, func(e schemaEvent) bool { return precedence(e.version(), event.version()) == 0 })
		lower := slices.DeleteFunc(slices.Clone(events[:first]), func(e schemaEvent) bool { return e.Limit != "" })
		if event.Fixed != "" && events[first].Fixed == "" && (schemaRange{Events: lower}).includes(event.Fixed) {
			copy(events[first+1:], events[first:i])
			events[first] = event
		}
	}
	return schemaRange{Events: events}
}

// A tally has the outcome of a comparison.
type tally struct {
	records, withdrawn, comparisons, unknown int
	// excused counts the differences by kind, and examples has one of each.
	excused   map[string]int
	examples  map[string]string
	unexcused []string
}

func newTally() *tally { return &tally{excused: map[string]int{}, examples: map[string]string{}} }

func (t *tally) compare(text []byte) {
	GinkgoHelper()
	var record schemaRecord
	Expect(json.Unmarshal(text, &record)).To(Succeed())
	if t.records++; record.Withdrawn != "" {
		t.withdrawn++
		return
	}
	ranges, versions := map[schemaPackage][]schemaRange{}, map[schemaPackage][]string{}
	for _, affected := range record.Affected {
		pkg, bounds := affected.Package, slices.Clone(affected.Versions)
		for _, r := range affected.Ranges {
			Expect(r.Type).To(Equal("SEMVER"), "the schema itself orders only these, and %s has another type", record.ID)
			ranges[pkg] = append(ranges[pkg], r)
			for _, event := range r.Events {
				bounds = append(bounds, event.version())
			}
		}
		for _, bound := range bounds {
			versions[pkg] = append(versions[pkg], around(bound)...)
		}
	}
	for pkg, names := range versions {
		stored := asStored(text, pkg)
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			t.add(record.ID, probe{name, ranges[pkg]}, answerOf(stored, name), answers[record.isVulnerable(pkg, name)])
		}
	}
}

var answers = map[bool]string{true: "exposed", false: "not exposed"}

func answerOf(stored *advisory.Advisory, name string) string {
	if v, err := version.Parse(name); err == nil && stored != nil {
		if verdict := stored.Judge(v); verdict.Affected || verdict.Clear() {
			return answers[verdict.Affected]
		}
	}
	return "unknown"
}

func (t *tally) add(id string, p probe, ours, schema string) {
	if t.comparisons++; ours == schema {
		return
	} else if ours == "unknown" {
		t.unknown++
	}
	excuse, example := p.excuse(ours), id+" at "+p.version
	if excuse == "" {
		t.unexcused = append(t.unexcused, fmt.Sprintf("%s is %s, and by the schema %s: %+v", example, ours, schema, p.ranges))
		return
	}
	kind := fmt.Sprintf("%s, and by the schema %s: %s", ours, schema, excuse)
	t.excused[kind], t.examples[kind] = t.excused[kind]+1, example
}

func (t *tally) String() string {
	lines := []string{fmt.Sprintf("%d records, %d withdrawn, %d comparisons, %d unknown", t.records, t.withdrawn, t.comparisons, t.unknown)}
	for _, kind := range slices.Sorted(maps.Keys(t.excused)) {
		lines = append(lines, fmt.Sprintf("%6d %s (%s)", t.excused[kind], kind, t.examples[kind]))
	}
	return strings.Join(lines, "\n")
}

// drawRecord uses few versions, so that events often meet at one. Its events are in no order.
func drawRecord(dice *rand.Rand, id int) []byte {
	draw := func() string {
		return fmt.Sprintf("%d.%d.%d%s", 1+dice.IntN(2), dice.IntN(2), dice.IntN(2),
			[]string{"", "", "", "-rc.1", "-beta.2", "+incompatible"}[dice.IntN(6)])
	}
	record := schemaRecord{ID: fmt.Sprint("X-", id), Modified: "2026-01-01T00:00:00Z"}
	for range 1 + dice.IntN(2) {
		r := schemaRange{Type: "SEMVER", Events: []schemaEvent{{Introduced: []string{"0", draw(), draw()}[dice.IntN(3)]}}}
		lastAffected := dice.IntN(3) == 0
		for range dice.IntN(6) {
			r.Events = append(r.Events, []schemaEvent{{Introduced: draw()}, {Introduced: draw()},
				{Limit: []string{"*", draw(), draw()}[dice.IntN(3)]},
				{Fixed: draw()}, {Fixed: draw()}, {Fixed: draw()}}[dice.IntN(6)])
			if last := &r.Events[len(r.Events)-1]; lastAffected {
				last.Fixed, last.LastAffected = "", last.Fixed
			}
		}
		dice.Shuffle(len(r.Events), func(i, j int) { r.Events[i], r.Events[j] = r.Events[j], r.Events[i] })
		affected := schemaAffected{Package: schemaPackage{"Go", []string{"a", "a", "b"}[dice.IntN(3)]}, Ranges: []schemaRange{r}}
		if dice.IntN(4) == 0 {
			affected.Versions = []string{fmt.Sprintf("%d.0.%d", 1+dice.IntN(3), dice.IntN(2))}
		}
		record.Affected = append(record.Affected, affected)
	}
	return Must(json.Marshal(record))
}

var _ = Describe("Our evaluation of OSV records", func() {
	It("is the schema's on drawn records", func() {
		t, dice := newTally(), rand.New(rand.NewPCG(1, 1))
		for id := range 1000 {
			t.compare(drawRecord(dice, id))
		}
		Expect(t.unexcused[:min(len(t.unexcused), 3)]).To(BeEmpty())
		Expect(t.unknown).To(BeZero())
		Expect(t.comparisons).To(BeNumerically(">", 10_000))
	})

	It("is the schema's on a whole database, but for the differences that the docs explain", func() {
		if *osvRecords == "" {
			Skip("it needs a directory of records: make advisories OSV=DIRECTORY")
		}
		t, files := newTally(), os.DirFS(*osvRecords)
		Expect(fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(path, ".json") {
				// Go's repository leaves the dates to be filled in when it is published.
				t.compare(bytes.ReplaceAll(Must(fs.ReadFile(files, path)), []byte(`"0001-01-01T`), []byte(`"2020-01-01T`)))
			}
			return err
		})).To(Succeed())
		AddReportEntry("comparison", t.String())
		Expect(t.comparisons).NotTo(BeZero(), "the directory has no records")
		Expect(t.unexcused[:min(len(t.unexcused), 10)]).To(BeEmpty(), "%d differences have no excuse", len(t.unexcused))
	})
})
