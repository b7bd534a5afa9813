// Package cli is the kubectl plugin.
package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/function-maintenance/function-maintenance/internal/lib/buildinfo"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// An app is what all commands share: the way to the cluster, and the namespace that was asked for.
type app struct {
	loading   *clientcmd.ClientConfigLoadingRules
	overrides *clientcmd.ConfigOverrides
}

// A viewer has the commands that show what maintenance has done and will do. They write nothing.
type viewer struct{ *app }

func (a viewer) commands() []*cobra.Command {
	return []*cobra.Command{a.statusCommand(), a.explainCommand(), a.historyCommand(), a.versionsCommand(),
		a.simulateCommand(), a.exposureCommand(), a.reportCommand(), a.planCommand(), a.diffCommand()}
}

// A steerer has the commands that change what maintenance does.
type steerer struct{ *app }

func (a steerer) commands() []*cobra.Command {
	return []*cobra.Command{a.suspendCommand(), a.resumeCommand(), a.askCommand(), a.hotfixCommand(), a.rollbackCommand(), a.restoreCommand(),
		a.rehearseCommand(), a.taskCommand(), a.reconfigureCommand(), a.cancelCommand(),
		a.rolloutCommand(), a.promoteCommand(), a.pruneCommand()}
}

// An installer has the commands that write and check the manifests of a policy.
type installer struct{ *app }

func (a installer) commands() []*cobra.Command {
	return []*cobra.Command{a.initCommand(), a.roleCommand(), a.validateCommand(), a.doctorCommand(), a.exportCommand()}
}

// New returns the root command.
func New() *cobra.Command {
	a := &app{loading: clientcmd.NewDefaultClientConfigLoadingRules(), overrides: &clientcmd.ConfigOverrides{}}
	root := &cobra.Command{
		Use:           "kubectl-maintenance",
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl maintenance"},
		Short:         "Plan and steer the maintenance of Crossplane-managed services",
		Version:       buildinfo.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.loading.ExplicitPath, "kubeconfig", "", "Path to the kubeconfig file")
	kubectlFlags := clientcmd.RecommendedConfigOverrideFlags("")
	kubectlFlags.ClusterOverrideFlags.APIServer.ShortName = "s"
	clientcmd.BindOverrideFlags(a.overrides, flags, kubectlFlags)
	// The rarer of kubectl's flags work, but would bury each command's own in its help.
	flags.VisitAll(func(f *pflag.Flag) {
		f.Hidden = !slices.Contains([]string{"kubeconfig", "context", "namespace", "as"}, f.Name)
	})

	root.AddCommand(slices.Concat(viewer{a}.commands(), steerer{a}.commands(), installer{a}.commands())...)
	a.completeArguments(root)
	return root
}

// Execute runs the root command, prints its error, and returns the exit code.
// As in kubectl, diff keeps 1 for a difference, so each of its errors is 2. So does promote --check.
func Execute(ctx context.Context, root *cobra.Command, arguments []string) int {
	root.SetArgs(arguments)
	ran, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errDifferent):
		return 1
	}
	say(root.ErrOrStderr(), "error: %s", err)
	if errors.Is(err, errUnconfirmed) {
		return 2
	}
	// An unknown flag before the command's name takes that name as its value.
	is := func(name string) bool { return ran.Name() == name || ran == root && slices.Contains(arguments, name) }
	// The arguments tell of --check even if the parser has stopped before it.
	if is(diffName) || is(promoteName) && (slices.Contains(arguments, "--check") || slices.Contains(arguments, "--check=true")) {
		return 2
	}
	return 1
}

// args checks the count of arguments, and shows the usage line if it is wrong.
func args(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, given []string) error {
		if len(given) < least || most >= 0 && len(given) > most {
			return fmt.Errorf("got %s; usage: %s", text.Count(len(given), "argument"), cmd.UseLine())
		}
		return nil
	}
}

// arg is an argument that may be absent.
func arg(given []string, i int) string {
	if i < len(given) {
		return strings.TrimSpace(given[i])
	}
	return ""
}
