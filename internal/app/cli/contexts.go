package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/internal/app/view"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// contextFlags name the clusters that a command shows side by side.
type contextFlags struct {
	typed   []string
	timeout string
}

func (f *contextFlags) bind(cmd *cobra.Command, a *app) {
	cmd.Flags().StringArrayVar(&f.typed, "contexts", nil, "Show these contexts of the kubeconfig side by side, such as test,production")
	cmd.Flags().StringVar(&f.timeout, "contexts-timeout", "1m", "How long the clusters of --contexts have to answer")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("contexts",
		func(_ *cobra.Command, _ []string, typed string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
			known, _ := a.contexts() // A shell has no place for an error.
			for _, name := range known {
				words = append(words, typed[:strings.LastIndex(typed, ",")+1]+name)
			}
			return words, cobra.ShellCompDirectiveNoFileComp
		}))
}

func (f *contextFlags) given() bool { return len(f.typed) > 0 }

// ofOneCluster are the flags that would show one cluster under several names, or send one cluster's credentials to all.
var ofOneCluster = []string{"filename", "watch", "context", "cluster", "server", "user", "token", "username", "password",
	"client-certificate", "client-key", "certificate-authority", "tls-server-name"}

// parse gives the contexts in the order in which they were typed, each one once.
func (f *contextFlags) parse(cmd *cobra.Command) (names []string, timeout time.Duration, err error) {
	for _, name := range ofOneCluster {
		if cmd.Flags().Changed(name) {
			return nil, 0, fmt.Errorf("--contexts does not go with --%s, which is for one cluster", name)
		}
	}
	typed := strings.Join(f.typed, ",")
	for name := range strings.SplitSeq(typed, ",") {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, 0, errors.New("--contexts names no context; give some, as in --contexts test,production")
	}
	if timeout, err = schedule.ParseDuration(f.timeout); err != nil || timeout <= 0 {
		return nil, 0, fmt.Errorf("--contexts-timeout must be a time above zero, such as 30s, and not %s", text.Quote(f.timeout))
	}
	return names, timeout, nil
}

func (a *app) contexts() ([]string, error) {
	config, err := a.loading.Load()
	if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	return slices.Sorted(maps.Keys(config.Contexts)), nil
}

// inContext shares nothing with a, so that the clusters can be asked at once.
func (a *app) inContext(name string) viewer {
	loading, overrides := *a.loading, *a.overrides
	overrides.CurrentContext = name
	return viewer{&app{loading: &loading, overrides: &overrides}}
}

// A question is what a command asks of one cluster, and how it shows and judges the answers.
type question[T any] struct {
	ask   func(viewer, *cobra.Command) (T, error)
	print func(screen, []view.Cluster[T])
	// verdict is the error with which the command would end in that cluster alone. It may be nil.
	verdict func(T) error
}

// putTo asks all clusters at once, shows what they say, and fails if one is unknown.
func (q question[T]) putTo(a *app, cmd *cobra.Command, flags contextFlags, output format) error {
	names, timeout, err := flags.parse(cmd)
	if err != nil {
		return err
	}
	known, err := a.contexts()
	if err != nil {
		return err
	}
	// The shell splits "--contexts a, b", and b would pass for a policy.
	if stray := arg(cmd.Flags().Args(), 0); slices.Contains(known, stray) && strings.HasSuffix(flags.typed[len(flags.typed)-1], ",") {
		return fmt.Errorf("--contexts ends at a space; write --contexts %s", strings.Join(append(names, stray), ","))
	}
	ctx, cancel := context.WithTimeoutCause(cmd.Context(), timeout,
		fmt.Errorf("it has not answered within %s; --contexts-timeout gives it longer", flags.timeout))
	defer cancel()
	clusters, answers := make([]view.Cluster[T], len(names)), make([]answer[T], len(names))
	var all sync.WaitGroup
	for i, name := range names {
		if slices.Contains(known, name) {
			all.Go(func() { answers[i] = q.await(ctx, a.inContext(name)) })
		} else {
			answers[i].err = fmt.Errorf("the kubeconfig has no such context; it has %s: %s", text.Count(len(known), "context"), some(known, 10))
		}
	}
	all.Wait()
	var failed error
	for i, name := range names {
		for line := range strings.Lines(answers[i].remarks) {
			say(cmd.ErrOrStderr(), "%s: %s", name, strings.TrimSuffix(line, "\n"))
		}
		if clusters[i].Context = name; answers[i].err != nil {
			clusters[i].Unknown = text.Scrub(answers[i].err.Error())
			failed = errors.Join(failed, fmt.Errorf("context %s is unknown: %s", name, clusters[i].Unknown))
			continue
		}
		if clusters[i].Result = &answers[i].result; q.verdict != nil {
			if err := q.verdict(answers[i].result); err != nil {
				failed = errors.Join(failed, fmt.Errorf("context %s: %w", name, err))
			}
		}
	}
	if output != "" {
		return errors.Join(output.write(cmd.OutOrStdout(), clusters), failed)
	}
	q.print(newScreen(cmd.OutOrStdout()), clusters)
	return failed
}

type answer[T any] struct {
	result T
	err    error
	// remarks are what the command has written to standard error.
	remarks string
}

// await does not wait for the question to notice the deadline, because discovery and credential plugins never do.
func (q question[T]) await(ctx context.Context, a viewer) answer[T] {
	done := make(chan answer[T], 1)
	go func() {
		var remarks bytes.Buffer
		cmd := &cobra.Command{}
		cmd.SetContext(ctx)
		cmd.SetErr(&remarks)
		result, err := q.ask(a, cmd)
		done <- answer[T]{result, err, remarks.String()}
	}()
	select {
	case got := <-done:
		// Some reads are optional, so an answer that the deadline has cut short may look whole.
		if ctx.Err() == nil {
			return got
		}
	case <-ctx.Done():
	}
	return answer[T]{err: context.Cause(ctx)}
}
