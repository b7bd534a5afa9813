package step

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// Secret is the data of the Secret that a field of the policy names, or nil if ref is nil. A pipeline passes it as a requirement
// of the step, which may be missing, or as credentials, without which Crossplane fails the whole Operation.
// The function never asks for a Secret itself, so it gets only those that the Operation names.
func (c *Call) Secret(name, field string, ref *v1alpha1.SecretRef) (map[string][]byte, error) {
	given, required := c.Given(v1alpha1.SecretRequirement(name))
	if !required || ref == nil {
		return c.Credentials(name), nil
	}
	object := First(given)
	if object == nil {
		return nil, fmt.Errorf("the Secret %s/%s, which %s names, was not found; create it, or make the policy's Operations anew if they name another", ref.Namespace, ref.Name, field)
	}
	secret, err := cluster.As[corev1.Secret](object)
	if err != nil {
		// The decoder's error may quote a value.
		return nil, fmt.Errorf("the Secret %s/%s, which %s names, cannot be read; create it anew", ref.Namespace, ref.Name, field)
	}
	return secret.Data, nil
}
