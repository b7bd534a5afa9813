package cli_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var _ = Describe("The status of a rollout that waits for an approval", func() {
	policy := strings.Replace(policyFile, "maxConcurrent: 2", "waves: [{name: rest, approval: true}]", 1)
	fleet := `
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceFleet
metadata: {name: postgres}
status:
  budget: 1
  reason: ApprovalNeeded
  message: "wave rest needs approval; run: kubectl maintenance rollout approve postgres 16.10"
  targets: [{target: "16.10", waves: [{name: rest, unapproved: true}]}]
`
	record := `
---
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceRecord
metadata: {namespace: shop, name: postgres.cart, labels: {` + v1alpha1.LabelPolicy + `: postgres}}
spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: cart}}
status: {phase: Waiting, reason: ApprovalNeeded, wave: rest, version: {current: "16.9", target: "16.10"}}
`

	DescribeTable("says so once, with the command", func(objects string) {
		said := output(policy+objects, "status")
		Expect(strings.Count(said, "needs approval")).To(Equal(1), said)
		Expect(strings.Count(said, "kubectl maintenance rollout approve postgres 16.10")).To(Equal(1), said)
	},
		Entry("where a wave shows it", fleet+record),
		Entry("where only the fleet does", fleet))
})

var _ = DescribeTable("The status of a rollout without waves", func(canary, spec string, tells bool) {
	said := output(policyFile+`---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet, metadata: {name: postgres}, spec: {`+spec+`},
 status: {budget: 1, targets: [{target: "16.10", canaries: [{instance: shop/first, `+canary+`}]}]}}
---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceRecord, metadata: {namespace: shop, name: postgres.cart},
 spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: cart}},
 status: {phase: Waiting, reason: CanarySoaking, version: {current: "16.9", target: "16.10"}}}`, "status")
	if tells {
		Expect(said).To(ContainSubstring("16.10 soaks on its canary until 2027-01-05T23:10:00Z"))
	} else {
		Expect(said).NotTo(ContainSubstring("soaks on"))
	}
},
	Entry("has the end of the canary's soak", `soakingSince: "2027-01-05T22:10:00Z"`, "", true),
	Entry("has none before it begins", "soaked: false", "", false),
	Entry("has none once it is over", `soakingSince: "2027-01-05T22:10:00Z", soaked: true`, "", false),
	Entry("has none under a halt", `soakingSince: "2027-01-05T22:10:00Z"`, `halt: [{target: "16.10"}]`, false))

var _ = DescribeTable("status --check", func(ofFleet, ofRecord, want string) {
	objects := policyFile + `---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet, metadata: {name: postgres},
 status: {budget: 1, ` + ofFleet + `}}
---
{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceRecord, metadata: {namespace: shop, name: postgres.cart},
 spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: cart}}, status: {` + ofRecord + `}}`
	out, err := run(objects, "status", "--check")
	Expect(out).To(Equal(output(objects, "status")), "without the flag it says the same, and succeeds")
	if want == "" {
		Expect(err).NotTo(HaveOccurred())
	} else {
		Expect(err).To(MatchError("a person is needed for policy postgres: " + want))
	}
},
	Entry("passes a closed window", "", "phase: Waiting, reason: WindowClosed", ""),
	Entry("passes a run", "", "phase: Verifying, reason: Unhealthy, run: {phase: Verifying}", ""),
	Entry("passes a suspension", "", "phase: Suspended, reason: Suspended", ""),
	Entry("fails on a failed instance", "", "phase: Failed, reason: RollbackFailed", "shop/cart (RollbackFailed)"),
	Entry("fails on a failed backup", "", "phase: Waiting, reason: BackupFailed", "shop/cart (BackupFailed)"),
	Entry("fails on an approval", "reason: ApprovalNeeded", "phase: Waiting, reason: ApprovalNeeded", "ApprovalNeeded"),
	Entry("fails on a source that is down", "reason: SourceUnavailable", "phase: UpToDate", "SourceUnavailable"))

var _ = DescribeTable("status --check in a cluster", func(name string, lastSuccess time.Duration, want string) {
	listOf := func(item string) string { return "{apiVersion: v1, kind: List, items: [" + item + "]}" }
	ticks := listOf(fmt.Sprintf(`{apiVersion: ops.crossplane.io/v1alpha1, kind: CronOperation, metadata: {name: %s},
  spec: {schedule: "@every 1m", operationTemplate: {spec: {pipeline: [
    {step: select, input: {apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: Select, policy: postgres}}]}}},
  status: {lastSuccessfulTime: %q}}`, name, text.Time(time.Now().Add(-lastSuccess))))
	if special, is := map[string]string{"none": listOf(""), "forbidden": ""}[name]; is {
		ticks = special
	}
	_, err := runAgainst(map[string]string{
		ourAPI + "maintenancepolicies": listOf(string(Must(yaml.YAMLToJSON([]byte(policyFile))))),
		ourAPI + "maintenancerecords":  listOf(""),
		ourAPI + "maintenancefleets": listOf(`{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet,
  metadata: {name: postgres}, status: {budget: 1}}`),
		"/apis/ops.crossplane.io/v1alpha1/cronoperations": ticks,
	}, "status", "--check")
	if want == "" {
		Expect(err).NotTo(HaveOccurred())
	} else {
		Expect(err).To(MatchError("a person is needed for policy postgres: " + want))
	}
},
	Entry("fails once the tick has been deleted", "none", time.Duration(0), "NoRecentTick"),
	Entry("fails on a stalled tick of another name", "ours", 24*time.Hour, "NoRecentTick"),
	Entry("passes a running tick of another name", "ours", -time.Hour, ""),
	Entry("passes for someone who may not read ticks", "forbidden", time.Duration(0), ""))
