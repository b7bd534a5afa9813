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

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/cli"
)

func pruned(instance, succeeded, failed string) (deleted []string, printed string) {
	GinkgoHelper()
	return prunedIn("db.example.org", "dump", instance, succeeded, failed)
}

// prunedIn runs prune against a stand-in for an API server. It holds the instance shop/db, and three old Dumps of an instance.
func prunedIn(group, method, instance, succeeded, failed string) (deleted []string, printed string) {
	GinkgoHelper()
	const ours = v1alpha1.APIVersion
	theirs := group + "/v1"
	var dumps []string
	for day := 1; day <= 3; day++ {
		dumps = append(dumps, fmt.Sprintf(`{"status": {"of": "db"}, "metadata": {"namespace": "shop", "name": "backup-%d",
			"creationTimestamp": "2020-01-0%[1]dT00:00:00Z", "annotations": {%q: %q}}, "spec": {"method": %q}}`,
			day, v1alpha1.AnnotationInstance, instance, method))
	}
	list := func(apiVersion, kind string, items ...string) string {
		return fmt.Sprintf(`{"apiVersion": %q, "kind": "%sList", "items": [%s]}`, apiVersion, kind, strings.Join(items, ","))
	}
	answers := map[string]string{
		"/api": `{}`,
		"/apis": fmt.Sprintf(`{"groups": [{"name": %q, "versions": [{"groupVersion": %q, "version": "v1alpha1"}]},
			{"name": %q, "versions": [{"groupVersion": %q, "version": "v1"}]}]}`, v1alpha1.Group, ours, group, theirs),
		"/apis/" + ours: `{"resources": [{"name": "maintenancepolicies", "kind": "MaintenancePolicy"},
			{"name": "maintenancerecords", "kind": "MaintenanceRecord", "namespaced": true}]}`,
		"/apis/" + theirs: `{"resources": [{"name": "postgreses", "kind": "Postgres", "namespaced": true},
			{"name": "dumps", "kind": "Dump", "namespaced": true}]}`,
		"/apis/" + ours + "/maintenancepolicies/postgres": fmt.Sprintf(`{"apiVersion": %q, "kind": "MaintenancePolicy",
			"metadata": {"name": "postgres"}, "spec": {"instances": {"apiVersion": %q, "kind": "Postgres"}, "schedule": {"always": true},
			"revision": {}, "backup": {"custom": {"apiVersion": %[2]q, "kind": "Dump", "spec": {}, "succeeded": %q, "failed": %q}}}}`,
			ours, theirs, succeeded, failed),
		"/apis/" + ours + "/maintenancerecords": list(ours, "MaintenanceRecord"),
		"/apis/" + theirs + "/postgreses":       list(theirs, "Postgres", `{"metadata": {"namespace": "shop", "name": "db"}}`),
		"/apis/" + theirs + "/dumps":            list(theirs, "Dump", dumps...),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		answer := answers[r.URL.Path]
		if r.Method == http.MethodDelete {
			deleted, answer = append(deleted, filepath.Base(r.URL.Path)), `{"apiVersion": "v1", "kind": "Status", "status": "Success"}`
		}
		_, _ = w.Write([]byte(answer))
	}))
	defer server.Close()
	kubeconfig := filepath.Join(GinkgoT().TempDir(), "config")
	Expect(os.WriteFile(kubeconfig, nil, 0o600)).To(Succeed())

	var out strings.Builder
	cmd := cli.New()
	cmd.SetArgs([]string{"prune", "postgres", "--keep", "1", "--kubeconfig", kubeconfig, "--server", server.URL})
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	Expect(cmd.Execute()).To(Succeed())
	return deleted, out.String()
}

var _ = Describe("prune with a custom backend", func() {
	const ofInstance = "resource.status.of == instance.metadata.name"

	DescribeTable("deletes what --keep does not need", func(instance, succeeded, failed string, want ...string) {
		deleted, printed := pruned(instance, succeeded, failed)
		Expect(deleted).To(Equal(want))
		Expect(printed).NotTo(ContainSubstring("warning"))
	},
		Entry("succeeded reads instance", "shop/db", ofInstance, "", "backup-2", "backup-1"),
		Entry("succeeded reads now", "shop/db", "timestamp(resource.metadata.creationTimestamp) < now", "", "backup-2", "backup-1"),
		Entry("failed reads instance", "shop/db", "true", ofInstance+" && resource.metadata.name == 'backup-3'", "backup-3", "backup-1"),
		Entry("failed reads a field that a good backup lacks", "shop/db", "true", "resource.status.error != ''", "backup-2", "backup-1"),
		Entry("no test needs the instance that is gone", "shop/gone", "true", "", "backup-2", "backup-1"),
	)

	DescribeTable("keeps a backup that it cannot judge, and says why", func(instance, succeeded, failed, why string) {
		deleted, printed := pruned(instance, succeeded, failed)
		Expect(deleted).To(BeEmpty())
		Expect(printed).To(ContainSubstring("warning: Dump shop/backup-1 of %q is kept: %s", instance, why))
	},
		Entry("succeeded reads an instance that is gone", "shop/gone", ofInstance, "", "the instance is gone, and spec.backup.custom.succeeded"),
		Entry("failed reads an instance that is gone", "shop/gone", "true", ofInstance, "the instance is gone, and spec.backup.custom.failed"),
		Entry("only the newest can be judged", "shop/db", "resource.metadata.name == 'backup-3' || resource.status.done", "",
			"spec.backup.custom.succeeded cannot be evaluated: no such key: done"),
	)
})

var _ = DescribeTable("prune says that VolumeSnapshots may stay", func(group, method string, says bool) {
	deleted, printed := prunedIn(group, method, "shop/db", "true", "")
	Expect(deleted).To(HaveLen(2))
	Expect(strings.Contains(printed, "snapshotOwnerReference: backup")).To(Equal(says), printed)
},
	Entry("after CloudNativePG's backups by snapshot", "postgresql.cnpg.io", "volumeSnapshot", true),
	Entry("not after its other backups", "postgresql.cnpg.io", "plugin", false),
	Entry("not after another operator's", "db.example.org", "volumeSnapshot", false),
)
