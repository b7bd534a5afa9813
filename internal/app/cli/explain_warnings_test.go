package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/function-maintenance/function-maintenance/internal/app/cli"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

func recordWith(status string) string {
	return `{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceRecord,
  metadata: {namespace: shop, name: postgres.db, labels: {maintenance.fn.crossplane.io/policy: postgres}},
  spec: {policy: postgres, instance: {apiVersion: db.example.org/v1, kind: Postgres, name: db, uid: db}}, status: {` + status + `}}`
}

const failedRecord = `phase: Failed, reason: Inconclusive, failure: {at: "2027-01-05T22:20:00Z", reason: Inconclusive, message: unknown},
  history: [{id: a, kind: Upgrade, outcome: Failed, startedAt: "2027-01-05T22:00:00Z", finishedAt: "2027-01-05T22:20:00Z"}]`

// runAgainst runs a command against an API server that has these answers, in YAML and by path, and forbids all else.
func runAgainst(answers map[string]string, args ...string) (string, error) {
	const ours = "maintenance.fn.crossplane.io"
	discovery := map[string]string{
		"/api":    `{versions: [v1]}`,
		"/api/v1": `{resources: [{name: events, kind: Event, namespaced: true}, {name: pods, kind: Pod, namespaced: true}]}`,
		"/apis": `{groups: [{name: ` + ours + `, versions: [{groupVersion: ` + ours + `/v1alpha1, version: v1alpha1}]},
  {name: batch, versions: [{groupVersion: batch/v1, version: v1}]}, {name: db.example.org, versions: [{groupVersion: db.example.org/v1, version: v1}]},
  {name: apiextensions.crossplane.io, versions: [{groupVersion: apiextensions.crossplane.io/v1, version: v1}]},
  {name: ops.crossplane.io, versions: [{groupVersion: ops.crossplane.io/v1alpha1, version: v1alpha1}]}]}`,
		"/apis/apiextensions.crossplane.io/v1": `{resources: [{name: compositeresourcedefinitions, kind: CompositeResourceDefinition}]}`,
		"/apis/batch/v1":                       `{resources: [{name: jobs, kind: Job, namespaced: true}]}`,
		"/apis/db.example.org/v1":              `{resources: [{name: postgreses, kind: Postgres, namespaced: true}]}`,
		"/apis/ops.crossplane.io/v1alpha1":     `{resources: [{name: operations, kind: Operation}, {name: cronoperations, kind: CronOperation}]}`,
		"/apis/" + ours + "/v1alpha1": `{resources: [{name: maintenancepolicies, kind: MaintenancePolicy}, {name: maintenancefleets, kind: MaintenanceFleet},
  {name: maintenancerecords, kind: MaintenanceRecord, namespaced: true}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		answer := discovery[r.URL.Path] + answers[r.URL.Path]
		if answer == "" {
			w.WriteHeader(http.StatusForbidden)
			answer = "{apiVersion: v1, kind: Status, status: Failure, reason: Forbidden, code: 403}"
		}
		_, _ = w.Write(Must(yaml.YAMLToJSON([]byte(answer))))
	}))
	defer server.Close()
	kubeconfig := filepath.Join(GinkgoT().TempDir(), "config")
	Expect(os.WriteFile(kubeconfig, nil, 0o600)).To(Succeed())

	var out strings.Builder
	cmd := cli.New()
	cmd.SetArgs(append(args, "--kubeconfig", kubeconfig, "--server", server.URL))
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	err := cmd.Execute()
	return out.String(), err
}

const ourAPI = "/apis/maintenance.fn.crossplane.io/v1alpha1/"

var _ = Describe("explain shows the Warning Events", func() {
	event := func(apiVersion, kind, name, at, message string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: Event, metadata: {namespace: shop, name: %[3]s.%[6]d}, type: Warning, reason: Failed,
  involvedObject: {apiVersion: %[1]s, kind: %[2]s, name: %[3]s}, lastTimestamp: "2027-01-05T%[4]s:00Z", message: %[5]q}`, apiVersion, kind, name, at, message, len(message))
	}
	job := func(name, instance, at string) string {
		return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: %s, creationTimestamp: "2027-01-05T%s:00Z",
  labels: {maintenance.fn.crossplane.io/policy: postgres}, annotations: {maintenance.fn.crossplane.io/instance: %s}}}`, name, at, instance)
	}
	owned := func(apiVersion, kind, name, owner string) string {
		return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {namespace: shop, name: %s, ownerReferences: [{controller: true, %s}]}}`, apiVersion, kind, name, owner)
	}
	explained := func(status string) string {
		return output(strings.Join([]string{policyFile, recordWith(status),
			`{apiVersion: db.example.org/v1, kind: Postgres, metadata: {namespace: shop, name: db, uid: db}, spec: {version: "16.10"}}`,
			job("smoke-db-1", "shop/db", "22:05"), job("hook-db-0", "shop/db", "20:00"), job("smoke-other-1", "shop/other", "22:05"),
			owned("apps/v1", "StatefulSet", "servers", "apiVersion: db.example.org/v1, kind: Postgres, name: db, uid: db"),
			owned("v1", "Pod", "servers-0", "apiVersion: apps/v1, kind: StatefulSet, name: servers, uid: servers"),
			owned("v1", "Pod", "db-1", "apiVersion: db.example.org/v1, kind: Postgres, name: other, uid: other"),
			event("batch/v1", "Job", "smoke-db-1", "22:06", "violates PodSecurity\x1b[2J\nTo unblock it"),
			event("v1", "Pod", "smoke-db-1-x7k2p", "22:07", "cannot pull the test"),
			event("v1", "Pod", "servers-0", "22:08", "cannot pull the server"),
			event("apps/v1", "StatefulSet", "servers", "22:09", "exceeded quota"),
			event("v1", "Pod", "servers-0", "21:00", "unrelated: before the run"),
			event("batch/v1", "Job", "hook-db-0", "22:06", "unrelated: an earlier run"),
			event("batch/v1", "Job", "smoke-other-1", "22:06", "unrelated: another's Job"),
			event("v1", "Pod", "db-1", "22:06", "unrelated: another's pod"),
		}, "\n---\n"), "explain", "shop/db", now)
	}

	It("of a failed run's Jobs, of their pods and of the instance's pods, as plain text", func() {
		Expect(explained(failedRecord)).To(And(
			MatchRegexp(`(?s)StatefulSet shop/servers +Failed +exceeded quota.*cannot pull the server.*cannot pull the test.*Job shop/smoke-db-1 +Failed +violates PodSecurity \[2J To unblock it`),
			Not(ContainSubstring("unrelated")), Not(ContainSubstring("\x1b"))))
	})

	It("of no pod of an instance whose run has succeeded", func() {
		Expect(explained(`phase: UpToDate, history: [{id: a, kind: Upgrade, outcome: Succeeded, startedAt: "2027-01-05T22:00:00Z"}]`)).NotTo(ContainSubstring("servers"))
	})

	It("only to someone who may read them", func() {
		out, err := runAgainst(map[string]string{
			ourAPI + "namespaces/shop/maintenancerecords": "{apiVersion: v1, kind: List, items: [" + recordWith(failedRecord) + "]}",
		}, "explain", "shop/db")
		Expect(err).NotTo(HaveOccurred())
		Expect(out).To(And(ContainSubstring("Failed, Inconclusive"), Not(ContainSubstring("WARNING"))))
	})
})
