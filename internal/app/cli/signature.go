package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var selfSubjectReviews = schema.GroupVersionResource{Group: "authentication.k8s.io", Version: "v1", Resource: "selfsubjectreviews"}

// user asks the API server who is calling.
func (k *kube) user(ctx context.Context) (string, error) {
	question := &cluster.Object{}
	question.SetGroupVersionKind(selfSubjectReviews.GroupVersion().WithKind("SelfSubjectReview"))
	answer, err := k.dynamic.Resource(selfSubjectReviews).Create(ctx, question, metav1.CreateOptions{})
	if err != nil {
		return "", fmt.Errorf("the API server does not say who you are: %w", err)
	}
	return cluster.String(answer, "status", "userInfo", "username"), nil
}

// sign starts the action of a command. One without a name goes on, because a halt must not wait.
func (k *kube) sign(cmd *cobra.Command, kind v1alpha1.ActionKind) v1alpha1.Action {
	by, err := k.user(cmd.Context())
	if err != nil {
		say(cmd.ErrOrStderr(), "warning: this is stored without your name, because %s", err)
	}
	reason, _ := cmd.Flags().GetString("reason")
	return v1alpha1.Action{Action: kind, At: metav1.NewTime(time.Now().UTC().Truncate(time.Second)),
		Signature: v1alpha1.Signature{By: by, Reason: text.Clip(strings.TrimSpace(reason), text.MaxQuoted)}}
}

func bindReason(cmd *cobra.Command) {
	cmd.Flags().String("reason", "", "Why; kept in the history with your name")
}
