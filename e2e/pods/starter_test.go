package pods_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

var _ = Describe("What init prints for a live instance", Label("starter"), func() {
	enforced := func(kind, instance string) string {
		GinkgoHelper()
		printed := cli("init", "--kind", kind, "--instance", instance)
		Expect(printed).To(ContainSubstring("mode: Observe"))
		return strings.Replace(printed, "mode: Observe", "", 1)
	}

	It("upgrades a Cluster, after a backup to its object store that restores", func() {
		s := newPostgreSQLScene("first-cluster")
		s.addCluster("orders", 1, "backup: {barmanObjectStore: "+s.objectStore()+"}")
		client := s.writeTo("orders")
		s.maintain(enforced(clusters, s.name+"/orders"), offering("16.14", "17.10"))
		s.expectRestorable("orders", s.expectUpgraded("orders", "barmanObjectStore"), client)
	})

	It("upgrades a StatefulSet", func() {
		s := newScene("first-statefulset")
		s.addRedis("cart")
		s.maintain(enforced("StatefulSet", s.name+"/cart"), offering("7.2.11"))
		Expect(s.outcome("cart", 1)).To(And(endAs(v1alpha1.OutcomeSucceeded), HaveField("Backup.Name", Not(BeEmpty()))))
		s.redis("cart").expectToRun("7.2.11")
	})
})
