package cli_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("explain shows what a record's message leaves out", func() {
	const db = `{apiVersion: db.example.org/v1, kind: Postgres, metadata: {namespace: shop, name: db, uid: db}, spec: {version: "16.4"}}`

	It("to an operator: the instance that has halted the target", func() {
		fleet := `{apiVersion: maintenance.fn.crossplane.io/v1alpha1, kind: MaintenanceFleet, metadata: {name: postgres},
  status: {targets: [{target: "16.10", failures: [{instance: acme-bank/payments, run: a, at: "2027-01-05T10:00:00Z"}]}]}}`
		Expect(output(policyFile+"\n---\n"+db+"\n---\n"+fleet, "explain", "shop/db", now)).To(
			And(ContainSubstring("it failed on acme-bank/payments"), Not(ContainSubstring("failed on an instance"))))
	})

	It("to a tenant: what a controller has said", func() {
		record := recordWith(failedRecord + `, quotes: [{at: "2027-01-05T22:20:00Z", about: Postgres shop/db, message: the data is too new}]`)
		Expect(runAgainst(map[string]string{ourAPI + "namespaces/shop/maintenancerecords": "{apiVersion: v1, kind: List, items: [" + record + "]}"},
			"explain", "shop/db")).To(MatchRegexp(`Postgres shop/db +ControllerSaid +the data is too new`))
	})
})
