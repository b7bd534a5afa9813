package cli_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/cli"
	"github.com/function-maintenance/function-maintenance/internal/app/view"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
)

// history keeps standard output and standard error apart.
func history(stdin string, args ...string) (out, notes string) {
	GinkgoHelper()
	var stdout, stderr strings.Builder
	cmd := cli.New()
	cmd.SetArgs(append([]string{"history", "-f", "-"}, args...))
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&stdout)
	cmd.SetErr(&stderr)
	Expect(cmd.Execute()).To(Succeed())
	return stdout.String(), stderr.String()
}

func listed[T any](stdin string, args ...string) (all []T) {
	GinkgoHelper()
	var same []T
	asJSON, _ := history(stdin, append(args, "-o", "json")...)
	asYAML, _ := history(stdin, append(args, "-o", "yaml")...)
	Expect(json.Unmarshal([]byte(asJSON), &all)).To(Succeed())
	Expect(yaml.UnmarshalStrict([]byte(asYAML), &same)).To(Succeed())
	Expect(same).To(Equal(all))
	return all
}

// recordOfRuns has a run on each day from 10 December on.
func recordOfRuns(runs int) string {
	var past []string
	for n := runs - 1; n >= 0; n-- {
		past = append(past, fmt.Sprintf(`{id: r%d, kind: Upgrade, outcome: Succeeded, startedAt: "2026-12-%[2]dT10:00:00Z", `+
			`finishedAt: "2026-12-%[2]dT10:20:00Z"}`, n, 10+n))
	}
	return `---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceRecord,
 metadata: {namespace: shop, name: postgres.cart, creationTimestamp: "2026-06-01T00:00:00Z"},
 spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: cart}},
 status: {history: [` + strings.Join(past, ", ") + "]}}\n"
}

func fleetWith(spec string) string {
	return `---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet, ` + spec + `
 metadata: {name: postgres, creationTimestamp: "2026-06-01T00:00:00Z"}, status: {tally: {since: "2026-06-01T00:00:00Z"}}}
`
}

var _ = Describe("The history in a record", func() {
	november := []string{"cart", "--since", "2026-11-01", "--until", "2026-11-30"}

	It("says No runs only of a period that the record still has", func() {
		Expect(output(recordOfRuns(9), append([]string{"history"}, november...)...)).To(HaveSuffix("\nNo runs.\n"))
		Expect(output(recordOfRuns(10), append([]string{"history"}, november...)...)).To(And(Not(ContainSubstring("No runs")),
			ContainSubstring("postgres shop/cart, before 2026-12-10T10:00:01Z: Its record keeps only its last 10 runs.")))
		Expect(output(recordOfRuns(0), "history", "cart", "--until", "2026-05-01")).NotTo(ContainSubstring("No runs"))
	})

	DescribeTable("does not speak for the time after its file was saved", func(fleet string, args ...string) {
		file, saved := filepath.Join(GinkgoT().TempDir(), "now.yaml"), time.Date(2026, time.December, 20, 0, 0, 0, 0, time.UTC)
		Expect(os.WriteFile(file, []byte(recordOfRuns(0)+fleet), 0o600)).To(Succeed())
		Expect(os.Chtimes(file, saved, saved)).To(Succeed())
		check := func(period ...string) (string, error) {
			return run("", slices.Concat([]string{"history", "-f", file, "--check"}, args, period)...)
		}
		Expect(check("--since", "2026-12-01", "--until", "2026-12-19")).To(HaveSuffix("No runs.\n"))
		for _, period := range [][]string{{"--since", "2026-12-01", "--until", "2026-12-24"}, {"--since", "2026-12-22"}} {
			out, err := check(period...)
			Expect(err).To(MatchError(ContainSubstring("not known to be complete")))
			Expect(out).To(ContainSubstring("from 2026-12-20T00:00:00Z on: "))
		}
	}, Entry("for an instance", "", "cart"), Entry("for a fleet", fleetWith("")))

	It("has a run that ended at midnight in only one of two periods that meet", func() {
		record := strings.Replace(recordOfRuns(1), "2026-12-10T10:20:00Z", "2026-12-11T00:00:00Z", 1)
		Expect(listed[view.PastRun](record, "--until", "2026-12-10")).To(BeEmpty())
		Expect(listed[view.PastRun](record, "--since", "2026-12-11")).To(HaveLen(1))
		Expect(listed[view.PastRun](record, "--until", "2026-12-11T00:00:00Z")).To(HaveLen(1))
	})

	It("says that a fleet has dropped actions, also where their bytes were the limit", func() {
		var spec v1alpha1.FleetSpec
		for n := range 150 {
			audit.Log(&spec, v1alpha1.Action{Action: v1alpha1.ActionHalt, Signature: v1alpha1.Signature{Reason: strings.Repeat("遅", 256)},
				At: metav1.NewTime(time.Date(2026, time.December, 1, 0, n, 0, 0, time.UTC))})
		}
		Expect(len(spec.Actions)).To(BeNumerically("<", 150))
		out, _ := history(recordOfRuns(0) + fleetWith("spec: "+string(Must(json.Marshal(spec)))+","))
		Expect(out).To(ContainSubstring("A fleet keeps only its last actions"))
	})

	It("does not speak for instances that have been deleted", func() {
		Expect(output(recordOfRuns(0), "history", "-n", "shop", "--since", "2026-11-01")).To(
			And(Not(ContainSubstring("No runs")), ContainSubstring("only of the instances that still exist")))
	})

	DescribeTable("says from when it is complete", func(args ...string) {
		out, notes := history(recordOfRuns(10), append([]string{"cart"}, args...)...)
		Expect(out + notes).To(ContainSubstring("This history is complete from 2026-12-10T10:00:01Z on"))
	}, Entry("as a table"), Entry("as JSON", "-o", "json"), Entry("as YAML", "-o", "yaml", "--actions"), Entry("as CSV", "-o", "csv"))

	It("has that in the CSV itself, after the columns that were there", func() {
		out, _ := history(recordOfRuns(10), "cart", "-o", "csv")
		rows := Must(csv.NewReader(strings.NewReader(out)).ReadAll())
		Expect(rows[0][13:]).To(Equal([]string{"SNAPSHOTS", "COMPLETENESS"}))
		Expect(rows[1][14]).To(HavePrefix("This history is complete from 2026-12-10"))
	})
})

// releasedData and releasedEvent are in the form that release 39f5d70 sends.
func releasedData(n int) string {
	return fmt.Sprintf(`{"policy":"postgres","news":[{"id":"00000000000%[1]d","kind":"Succeeded","at":"2026-10-0%[1]dT10:20:00Z",`+
		`"message":"upgraded","target":"16.%[1]d","runID":"old%[1]d","reason":"MaintenanceSucceeded","instance":"shop/cart",`+
		`"run":{"id":"old%[1]d",`+
		`"kind":"Upgrade","startedAt":"2026-10-0%[1]dT10:00:00Z","to":{"version":"16.%[1]d"},"actions":[{"action":"Approve","by":"ada"}],`+
		`"backup":{"name":"backup-%[1]d"},"finishedAt":"2026-10-0%[1]dT10:20:00Z","outcome":"Succeeded"}}]}`, n)
}

func releasedEvent(data string) string {
	return `{"specversion":"1.0","id":"e","source":"/apis/maintenance.fn.crossplane.io/v1alpha1/maintenancepolicies/postgres",` +
		`"type":"io.crossplane.fn.maintenance.Succeeded","subject":"shop/cart","datacontenttype":"application/json",` + data + "}"
}

var _ = Describe("An archive", func() {
	one, two := releasedEvent(`"data":`+releasedData(1)), releasedEvent(`"data":`+releasedData(2))
	const foreign = `{"specversion":"1.0","id":7,"type":"com.example.push","data":"text"}`
	both := HaveExactElements(And(HaveField("Backup.Name", "backup-2"), HaveField("Actions", ConsistOf(HaveField("By", "ada")))),
		HaveField("ID", "old1"))
	zipped := func(s string) string {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		Must(w.Write([]byte(s)))
		Expect(w.Close()).To(Succeed())
		return out.String()
	}

	DescribeTable("is read as people keep it", func(content func() string) { Expect(listed[view.PastRun](content())).To(both) },
		Entry("as lines", func() string { return one + "\n\n" + two + "\n" }),
		Entry("as a batch", func() string { return "[" + two + ",\n" + one + "]" }),
		Entry("as files from Windows that were joined", func() string { return "\ufeff" + one + "\r\n\ufeff" + two + "\r\n" }),
		Entry("as UTF-16", func() string {
			return Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(one + two))
		}),
		Entry("packed", func() string { return zipped(one) + zipped(two) }),
		Entry("among the events of others, and twice", func() string { return foreign + one + "[" + foreign + "," + two + "]" + one }),
		Entry("with data that a broker has encoded", func() string {
			return releasedEvent(`"data_base64":"`+base64.StdEncoding.EncodeToString([]byte(releasedData(1)))+`"`) +
				releasedEvent(`"data":`+string(Must(json.Marshal(releasedData(2)))))
		}))

	It("is read from a directory, whatever its files are named, and merged with the records there", func() {
		dir := GinkgoT().TempDir()
		Expect(os.Mkdir(filepath.Join(dir, "2026"), 0o700)).To(Succeed())
		for name, content := range map[string]string{"2026/4f1c09be72aa": one, "b.jsonl.gz": zipped(two), "README.md": "# Events",
			".part": one[:40], "empty.jsonl": "", "records.yaml": recordOfRuns(1)} {
			Expect(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)).To(Succeed())
		}
		Expect(listed[view.PastRun]("", "-f", dir)).To(HaveExactElements(HaveField("ID", "r0"), HaveField("ID", "old2"), HaveField("ID", "old1")))
		_, notes := history("", "-f", dir)
		Expect(notes).To(ContainSubstring("README.md"))
	})

	It("is read beside a dump that is packed too", func() {
		dir := GinkgoT().TempDir()
		Expect(os.WriteFile(filepath.Join(dir, "now.yaml.gz"), []byte(zipped(recordOfRuns(1))), 0o600)).To(Succeed())
		for _, path := range []string{dir, filepath.Join(dir, "now.yaml.gz")} {
			Expect(listed[view.PastRun](one, "-f", path)).To(HaveExactElements(HaveField("ID", "r0"), HaveField("ID", "old1")))
		}
	})

	It("of the last release claims no completeness", func() {
		out, err := run(one+two, "history", "--since", "2026-10-01", "--until", "2026-10-02", "--check")
		Expect(err).To(MatchError(ContainSubstring("not known to be complete")))
		Expect(out).To(And(ContainSubstring("for any part of the period"), ContainSubstring("ada (approve)")))
	})

	It("shows a run of which it has only the end, unless another delivery has all of it", func() {
		bare := strings.Replace(one, `"run":`, `"other":`, 1)
		Expect(output(bare, "history")).To(And(MatchRegexp(`shop/cart +unknown +Succeeded +- .* upgraded`),
			ContainSubstring("lacks its approver")))
		Expect(listed[view.PastRun](bare + two + one + strings.Replace(bare, `"runID":"old1",`, "", 1))).To(both)
	})

	It("is narrowed to a namespace", func() {
		Expect(listed[view.PastRun](one+two+strings.ReplaceAll(one, "shop/cart", "bank/db"), "-n", "shop")).To(both)
	})

	DescribeTable("is refused where it is damaged", func(content, want string) {
		_, err := run(content, "history")
		Expect(err).To(MatchError(ContainSubstring(want)))
	},
		Entry("by a line that was cut", one+"\r\n\r\n"+two[:90]+"\n"+one, "standard input: line 3: the JSON that begins here is damaged"),
		Entry("in its first line", one[:90]+"\n"+two, "line 1: "),
		Entry("by the loss of the data", releasedEvent(`"data":{}`), `the data of event "e" is damaged`),
		Entry("or holds nothing of ours", foreign, "no CloudEvent of ours"))
})

var _ = DescribeTable("Characters that change the direction of text reach no output", func(args ...string) {
	const message = `message: "before\u202e\u2066after\u200f", outcome: Failed`
	record := strings.Replace(recordOfRuns(1), "outcome: Succeeded", message, 1)
	out := output(policyFile+strings.Replace(instances(1), "db-0", "cart", 1)+record, args...)
	Expect(out).To(And(ContainSubstring("before  after"), Not(MatchRegexp(`(?i)[\x{202e}\x{2066}\x{200f}]|\\u(202e|2066|200f)`))))
},
	Entry("a table", "history"), Entry("CSV", "history", "-o", "csv"), Entry("JSON", "history", "-o", "json"),
	Entry("YAML", "history", "-o", "yaml"), Entry("the page", "report", "--html", now))
