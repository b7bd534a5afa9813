package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

// completeArguments gives each command completion for the POLICY, TASK and INSTANCE of its usage line.
func (a *app) completeArguments(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		a.completeArguments(sub)
	}
	takesPolicy, takesInstance := strings.Contains(cmd.Use, "POLICY") && !strings.Contains(cmd.Use, "-f POLICY"), strings.Contains(cmd.Use, "INSTANCE")
	if !takesPolicy {
		return
	}
	cmd.ValidArgsFunction = func(cmd *cobra.Command, given []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		// A shell has no place for an error, so any failure only leaves fewer words to offer.
		ctx, cancel := context.WithTimeout(cmd.Context(), 5*time.Second)
		defer cancel()
		cmd.SetContext(ctx)
		paths, _ := cmd.Flags().GetStringArray("filename")
		w, err := a.open(cmd, snapshotFlags{paths: slices.DeleteFunc(paths, func(path string) bool { return path == "-" })})
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		var words []string
		policies, _ := w.stored(arg(given, 0))
		for _, pol := range policies {
			if len(given) == 0 {
				words = append(words, pol.Name)
			}
			if len(given) == 1 && strings.Contains(cmd.Use, "POLICY TASK") {
				for _, task := range pol.Spec.Tasks {
					words = append(words, task.Name)
				}
				continue
			}
			if takesInstance && (len(given) > 0 || strings.Contains(cmd.Use, "[POLICY] INSTANCE")) {
				instances, _ := w.Store.List(pol.Spec.Instances.TypeRef, a.overrides.Context.Namespace, nil)
				for _, instance := range instances {
					words = append(words, names.Key(instance.GetNamespace(), instance.GetName()))
				}
			}
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}

func completeFlag[T ~string](cmd *cobra.Command, flag string, values ...T) {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = string(value)
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}
