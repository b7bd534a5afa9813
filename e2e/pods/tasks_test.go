package pods_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// installKind stands in for the CRD of a controller that does not run here. It accepts anything, also a status.
func installKind(group, kind string) {
	GinkgoHelper()
	apply("", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[3]s.%[1]s}, spec: {
  group: %[1]s, scope: Namespaced, names: {kind: %[2]s, plural: %[3]s}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, group, kind, strings.ToLower(kind)+"s")
}

// issue plays cert-manager. It returns a handshake that passes only with the new certificate, and when that was issued.
func (s *scene) issue(name string) (handshake func() error, notBefore time.Time) {
	GinkgoHelper()
	host := name + "." + s.name + ".svc.cluster.local"
	files := Must(machine.NewPKI(filepath.Join(GinkgoT().TempDir(), "pki"), host)).Files
	block, _ := pem.Decode(files[machine.CertFile])
	leaf, roots := Must(x509.ParseCertificate(block.Bytes)), x509.NewCertPool()
	Expect(roots.AppendCertsFromPEM(files[machine.CAFile])).To(BeTrue())
	apply(s.name, `{apiVersion: v1, kind: Secret, metadata: {name: %[1]s}, stringData: {tls.crt: %[2]q, tls.key: %[3]q}}
---
{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: %[1]s},
  status: {notBefore: %[4]q, notAfter: %[5]q, renewalTime: %[6]q}}`,
		name, files[machine.CertFile], files[machine.KeyFile],
		text.Time(leaf.NotBefore), text.Time(leaf.NotAfter), text.Time(leaf.NotAfter.Add(-renewBefore)))
	return func() error {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		dialer := tls.Dialer{Config: &tls.Config{RootCAs: roots, ServerName: host, MinVersion: tls.VersionTLS12}}
		conn, err := dialer.DialContext(ctx, "tcp", host+".:6380")
		if err != nil {
			return err
		}
		return conn.Close()
	}, leaf.NotBefore
}

const renewBefore = 30 * 24 * time.Hour

// withTLS gives the Redis of the test data a second port, with the certificate in the Secret of its name.
var withTLS = []string{
	"ports: [{port: 6379}]", "ports: [{name: plain, port: 6379}, {name: tls, port: 6380}]",
	"[redis-server,", `[redis-server, --tls-port, "6380", --tls-cert-file, /tls/tls.crt,
            --tls-key-file, /tls/tls.key, --tls-auth-clients, "no",`,
	"mountPath: /data}]", "mountPath: /data}, {name: tls, mountPath: /tls}]\n      volumes: [{name: tls, secret: {secretName: NAME}}]",
}

var _ = Describe("The example for a certificate", Label("changes", "certificate"), func() {
	It("restarts Redis in the window after a renewal, and Redis then serves the new certificate", func() {
		installKind("cert-manager.io", "Certificate")
		s := newScene("certificate")
		servesOld, _ := s.issue("cart")
		s.addRedis("cart", withTLS...)
		s.maintain(example("redis-certificate"), withoutVersion, outsideWindow())
		Eventually(s.status("cart")).Should(HaveField("Phase", v1alpha1.PhaseUpToDate))

		servesNew, notBefore := s.issue("cart")
		// The kubelet brings a pod's files up to date when the pod changes.
		kubectl("--namespace", s.name, "annotate", "pod/cart-0", "renewed=true")
		Eventually(kubectl).WithArguments("--namespace", s.name, "exec", "cart-0", "--", "cat", "/tls/tls.crt").
			Should(Equal(s.secret("cart", "tls.crt")))
		Eventually(s.status("cart")).Should(And(HaveField("Reason", v1alpha1.ReasonWindowClosed),
			HaveField("Tasks", HaveExactElements(HaveField("Deadline.Time", BeTemporally("==", notBefore.Add(renewBefore)))))))
		Expect(servesOld()).To(Succeed())

		s.maintain(example("redis-certificate"), withoutVersion)
		s.expectRuns("cart", "Task Succeeded")
		Eventually(servesNew).WithTimeout(20 * time.Second).Should(Succeed())
		Eventually(s.status("cart")).Should(And(HaveField("Phase", v1alpha1.PhaseUpToDate), haveRuns("Task Succeeded")))
	})
})

var _ = Describe("The policy that replaces AppCat's vacuum", Label("changes", "appcat", "slow"), func() {
	It("vacuums a claim that asks for it, in the claim's own slot", func() {
		installKind("vshn.appcat.vshn.io", "VSHNPostgreSQL")
		s, home := newScene("appcat"), newScene("appcat-instance")
		home.addCluster("postgresql", 1, "enableSuperuserAccess: true")
		home.writeTo("postgresql")
		opened := time.Now().UTC().Add(-time.Hour)
		condition := fmt.Sprintf(`status: "True", reason: Available, lastTransitionTime: %q`, text.Time(opened))
		for name, enabled := range map[string]bool{"asks": true, "does-not": false} {
			apply(s.name, `{apiVersion: vshn.appcat.vshn.io/v1, kind: VSHNPostgreSQL, metadata: {name: %s, labels: {scene: %s}},
  spec: {compositionRef: {name: vshnpostgrescnpg.vshn.appcat.vshn.io},
    parameters: {service: {vacuumEnabled: %t}, maintenance: {dayOfWeek: %s, timeOfDay: %q}}},
  status: {instanceNamespace: %s, conditions: [{type: Ready, %[7]s}, {type: Synced, %[7]s}]}}`,
				name, s.name, enabled, strings.ToLower(opened.Weekday().String()), opened.Format(time.TimeOnly), home.name, condition)
		}
		s.maintain(read("operations/predecessors/appcat-postgresql/policy.yaml"), withoutVersion, outsideWindow())
		s.expectRuns("asks", "Task Succeeded")
		home.connect("postgresql").expect(vacuumCount, "1")
		Expect(s.fleet().Counts.Instances).To(BeEquivalentTo(1))
	})
})
