package oracle

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/function-maintenance/function-maintenance/e2e/apps"
	"github.com/function-maintenance/function-maintenance/e2e/harness"
	"github.com/function-maintenance/function-maintenance/e2e/machine"
	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

// Rights are the roles that we ship for diff, and what their file says to add for the kinds of package apps. They go by namespace.
func Rights(namespace string) map[string][]rbacv1.PolicyRule {
	rights := apps.Parse[map[string][]rbacv1.PolicyRule](`
"": [{apiGroups: [%s], resources: ["*"], verbs: [get, list]}]
%s:
  - {apiGroups: [""], resources: [configmaps, secrets, persistentvolumeclaims], verbs: [get]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [get]}`, apps.Group, namespace)
	for document := range bytes.SplitSeq(Must(machine.ReadFile(checkout.Root(), "operations/gitops/diff/rbac.yaml")), []byte("\n---\n")) {
		role := apps.Parse[rbacv1.Role]("%s", document)
		rights[role.Namespace] = append(rights[role.Namespace], role.Rules...)
	}
	return rights
}

// AllReads is the right to read anything.
func AllReads() map[string][]rbacv1.PolicyRule {
	return map[string][]rbacv1.PolicyRule{"": {{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"get", "list"}}}}
}

// A Reader is a user of its own, so that the API server's audit log tells its requests from all others.
type Reader struct {
	harness.User
	name, auditLog string
}

// NewReader makes a ServiceAccount with some rights, and a kubeconfig for it from the admin's.
func NewReader(ctx context.Context, c client.Client, kubeconfig, auditLog string, rights map[string][]rbacv1.PolicyRule) *Reader {
	GinkgoHelper()
	Expect(client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: machine.AuditedNamespace}}))).To(Succeed())
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: machine.AuditedNamespace, GenerateName: "reader-"}}
	Expect(c.Create(ctx, account)).To(Succeed())
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}}
	for namespace, rules := range rights {
		meta := metav1.ObjectMeta{Namespace: namespace, Name: account.Name + ":" + namespace}
		role := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: meta.Name}
		var binding client.Object = &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: subjects}
		if namespace == "" {
			binding = &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: subjects}
		}
		Expect(errors.Join(c.Create(ctx, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules}), c.Create(ctx, binding))).To(Succeed())
	}
	var token authenticationv1.TokenRequest
	Expect(c.SubResource("token").Create(ctx, account, &token)).To(Succeed())
	config, path := Must(clientcmd.LoadFromFile(kubeconfig)), filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	config.AuthInfos = map[string]*clientcmdapi.AuthInfo{config.Contexts[config.CurrentContext].AuthInfo: {Token: token.Status.Token}}
	Expect(clientcmd.WriteToFile(*config, path)).To(Succeed())
	return &Reader{harness.NewUser(path, "kubectl"), "system:serviceaccount:" + account.Namespace + ":" + account.Name, auditLog}
}

// Requests is the API server's own count of the reader's requests, granted or not, by their verb and resource.
func (r *Reader) Requests() map[string]int {
	GinkgoHelper()
	counts := map[string]int{}
	for line := range bytes.Lines(Must(machine.ReadFile(r.auditLog))) {
		// Another reader's line may be half written.
		if !bytes.Contains(line, []byte(`"`+r.name+`"`)) {
			continue
		}
		var event struct {
			Verb      string
			ObjectRef struct{ Resource, Subresource string }
		}
		Expect(json.Unmarshal(line, &event)).To(Succeed())
		counts[event.Verb+" "+filepath.Join(event.ObjectRef.Resource, event.ObjectRef.Subresource)]++
	}
	return counts
}

// Writes are the Requests that could change something. Kubernetes calls the opening of a port-forward "create".
func (r *Reader) Writes() (writes []string) {
	for request := range r.Requests() {
		if verb, _, _ := strings.Cut(request, " "); !slices.Contains([]string{"get", "list"}, verb) && request != "create pods/portforward" {
			writes = append(writes, request)
		}
	}
	return writes
}

// An Answer is what one diff has said.
type Answer struct {
	Compositions []Prediction `json:"compositions"`
	Exit         int          `json:"-"`
	// Printed is its output and its errors.
	Printed string `json:"-"`
}

// Diff runs diff -o json, on a file with these manifests if there are any.
func (r *Reader) Diff(ctx context.Context, manifests string, flags ...string) Answer {
	GinkgoHelper()
	answer, out := r.run(ctx, manifests, append(flags, "--output=json"))
	if len(out) > 0 {
		Expect(json.Unmarshal(out, &answer)).To(Succeed(), answer.Printed)
	}
	return answer
}

// Print is Diff in another format.
func (r *Reader) Print(ctx context.Context, manifests string, flags ...string) Answer {
	GinkgoHelper()
	answer, _ := r.run(ctx, manifests, flags)
	return answer
}

// run fails the spec if diff has tried to write, or has shown the value of a Secret.
func (r *Reader) run(ctx context.Context, manifests string, flags []string) (Answer, []byte) {
	GinkgoHelper()
	if manifests != "" {
		file := filepath.Join(GinkgoT().TempDir(), "change.yaml")
		Expect(os.WriteFile(file, []byte(manifests), 0o600)).To(Succeed())
		flags = append(flags, "-f", file)
	}
	var stderr strings.Builder
	cmd := r.Command(ctx, append([]string{"diff"}, flags...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		Expect(err).NotTo(HaveOccurred())
	}
	printed := string(out) + stderr.String()
	Expect(r.Requests()).NotTo(BeEmpty(), "The audit log must have the reads.\n%s", printed)
	Expect(r.Writes()).To(BeEmpty())
	for _, secret := range []string{apps.Secret, base64.StdEncoding.EncodeToString([]byte(apps.Secret)), "PRIVATE KEY"} {
		Expect(printed).NotTo(ContainSubstring(secret))
	}
	return Answer{Exit: cmd.ProcessState.ExitCode(), Printed: printed}, out
}
