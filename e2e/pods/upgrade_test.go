package pods_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
)

var _ = Describe("helm upgrade", Label("helm", "slow"), Serial, func() {
	It("from the last release carries a run in flight to its end, and doctor finds a package that cannot be fetched", func(ctx SpecContext) {
		s := newPostgreSQLScene("released")
		s.addCluster("orders", 1, withPlugin)

		By("installing the release on a cluster that has nothing of ours")
		chart, pkg := publishReleased(ctx)
		kubectl("delete", "maintenancepolicies", "--all")
		Eventually(kubectl).WithArguments("get", "maintenanceoperationsets", "--output=name").Should(BeEmpty())
		// Kubernetes may make an aggregated role anew if it goes together with its parts, and Helm would wait for it in vain.
		kubectl("delete", "clusterrole", "function-maintenance:bound")
		shell("helm uninstall maintenance --wait -n " + crossplaneNamespace + " && kubectl delete -f operations/chart/install/crds")
		helm("install", chart, pkg, "")
		awaitFunction("function-maintenance", pkg)

		// The release has no hooks for a rollback. The run cannot end while it must stay healthy for an hour.
		s.writeTo("orders")
		s.maintain(example("cloudnativepg"), offering("16.14"), "{hooks: null, verify: {stableFor: 1h, timeout: 2h, unknownWhen: null}}")
		Eventually(s.status("orders")).Should(HaveField("Phase", v1alpha1.PhaseVerifying))
		inFlight := s.status("orders")().Run.ID

		By("upgrading, with less memory")
		helm("upgrade", harness.ChartDir(), currentPackage, "--set function.memoryLimit=128Mi")
		awaitFunction("function-maintenance", currentPackage)
		s.maintain(example("cloudnativepg"), offering("16.14"))
		Expect(s.expectUpgraded("orders", "plugin").ID).To(Equal(inFlight))
		Eventually(s.doctor).Should(HavePrefix("Nothing found"))

		By("upgrading to a package that is not there")
		helm("upgrade", harness.ChartDir(), currentPackage+"-typo", "")
		Eventually(s.doctor).Should(And(ContainSubstring("v0.2.0-typo"), ContainSubstring("MANIFEST_UNKNOWN")))
	})
})
