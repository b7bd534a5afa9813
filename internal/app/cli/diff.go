package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/compositiondiff"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const diffName = "diff"

// comparedKinds are the kinds in the files that some part of diff compares. It warns of all others.
var comparedKinds = append([]v1alpha1.TypeRef{cluster.Policy, cluster.Calendar}, compositiondiff.Kinds...)

// errDifferent ends a diff that has found a difference. It is an answer, so nobody prints it.
var errDifferent = errors.New("there is a difference")

type diffFlags struct {
	paths, base []string
	now         string
	output      diffFormat
	// span and approve are for the forecasts.
	span    string
	approve bool
	compositionFlags
}

// A diffReport is all that diff has found. Each part adds its data, and its sections for people.
type diffReport struct {
	Policies     []*policyDiff                 `json:"policies"`
	Calendars    []*calendarDiff               `json:"calendars,omitempty"`
	Compositions []compositiondiff.Composition `json:"compositions"`
	Errors       []string                      `json:"errors"`
	// Warnings tell what in the files is not compared. A terminal has them from standard error.
	Warnings []string `json:"warnings,omitempty"`

	sections []section
	differs  bool
}

// fail records an error of one part. The other parts go on. A nil error is none.
func (r *diffReport) fail(err error) {
	if err != nil && !slices.Contains(r.Errors, err.Error()) {
		r.Errors = append(r.Errors, err.Error())
	}
}

func (r *diffReport) warn(cmd *cobra.Command, warning string) {
	if !slices.Contains(r.Warnings, warning) {
		say(cmd.ErrOrStderr(), "warning: %s", warning)
		r.Warnings = append(r.Warnings, warning)
	}
}

// A comparison is what the parts of diff share.
type comparison struct {
	cmd   *cobra.Command
	flags diffFlags
	// old is the cluster, or the files of --base. No part may change its objects.
	old *snapshot
	// proposed are the files of -f.
	proposed *files.Set
	report   *diffReport
	// oldCalendars and newCalendars are all those of each side.
	oldCalendars, newCalendars policy.Calendars
}

func (a viewer) diffCommand() *cobra.Command {
	var flags diffFlags
	cmd := &cobra.Command{
		Use:   diffName + " (-f FILE|DIR... | --revision NAME | --function NAME=ADDRESS)",
		Short: "Show what a change will do to every instance, before it is merged",
		Long:  diffHelp,
		Example: `  kubectl maintenance diff -f policy.yaml -f composition.yaml
  kubectl maintenance diff -f calendar.yaml
  kubectl maintenance diff --revision redis-3f1c2ab
  kubectl maintenance diff --function function-redis=localhost:9443
  kubectl maintenance diff --base dump.yaml -f policy.yaml -o markdown`,
		Args: args(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			report := &diffReport{Policies: []*policyDiff{}, Compositions: []compositiondiff.Composition{}, Errors: []string{}}
			c, err := a.openComparison(cmd, flags, report)
			if report.fail(err); err == nil {
				c.policies()
				c.compositions()
			}
			return cmp.Or(flags.output.write(cmd.OutOrStdout(), report), report.verdict())
		},
	}
	set := cmd.Flags()
	set.StringArrayVarP(&flags.paths, "filename", "f", nil, "The new state: a file or directory, or - for standard input")
	set.StringArrayVar(&flags.base, "base", nil, "Read the old state from this file or directory, and use no cluster")
	set.StringVar(&flags.now, "now", "", "Decide as of this time, such as 2027-01-05T22:00:00Z")
	set.StringVar(&flags.span, "for", "30d", "How far the forecasts look ahead")
	set.BoolVar(&flags.approve, "approve", false, "Assume that each wave is approved as soon as it needs it")
	flags.bind(cmd)
	set.VarP(&flags.output, "output", "o", "Print data, or a comment for a pull request")
	completeFlag(cmd, "output", diffJSON, diffMarkdown)
	return cmd
}

func (a *app) openComparison(cmd *cobra.Command, flags diffFlags, report *diffReport) (*comparison, error) {
	switch {
	case len(flags.paths) == 0 && !flags.given():
		return nil, errors.New("name the new files with -f, a revision with --revision, or a local function with --function")
	case slices.Contains(flags.paths, "-") && slices.Contains(flags.base, "-"):
		return nil, errors.New("-f and --base cannot both read standard input; give one of them a file")
	}
	proposed, err := readProposed(cmd, flags.paths, report)
	if err != nil {
		return nil, err
	}
	old, err := a.open(cmd, snapshotFlags{paths: flags.base, now: flags.now, policiesOnly: true})
	if err == nil {
		old.warn = func(warning string) { report.warn(cmd, warning) } // A comment must have them too.
	}
	return &comparison{cmd: cmd, flags: flags, old: old, proposed: proposed, report: report}, err
}

// readProposed reads the new state, and tells what in it will not be compared.
func readProposed(cmd *cobra.Command, paths []string, report *diffReport) (*files.Set, error) {
	set, err := files.Read(paths, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	for _, warning := range append(set.UnquotedWarnings(), files.Summarize(set.Warnings)...) {
		report.warn(cmd, warning)
	}
	compared, others := 0, map[string]bool{}
	for _, doc := range set.Documents {
		if object := (&cluster.Object{Object: doc.Object}); isCompared(object) {
			compared++
		} else {
			others[text.Clip(object.GetKind(), text.MaxQuoted)] = true
		}
	}
	kinds := some(slices.Sorted(maps.Keys(others)), 20)
	switch {
	case compared == 0 && len(paths) > 0:
		return nil, fmt.Errorf("the files hold nothing to compare, only %s; name a policy, a calendar or a Composition with -f",
			cmp.Or(kinds, "empty documents"))
	case len(others) > 0:
		report.warn(cmd, "these kinds in the files are not compared: "+kinds)
	}
	return set, nil
}

func isCompared(object *cluster.Object) bool {
	return isOneOf(comparedKinds, object) || runner.RequestIn(object) != nil
}

func isOneOf(kinds []v1alpha1.TypeRef, object *cluster.Object) bool {
	return slices.ContainsFunc(kinds, func(t v1alpha1.TypeRef) bool { return cluster.SameKind(t, cluster.TypeOf(object)) })
}

// verdict repeats the first error, because the report may have gone to a file.
func (r *diffReport) verdict() error {
	switch {
	case len(r.Errors) > 0:
		return fmt.Errorf("the comparison is incomplete: %s", text.Clip(some(r.Errors, 1), text.MaxMessage))
	case r.differs:
		return errDifferent
	}
	return nil
}

// A diffFormat is the value of diff's -o. The empty one is for a terminal.
type diffFormat string

const (
	diffJSON     diffFormat = "json"
	diffMarkdown diffFormat = "markdown"
)

func (f *diffFormat) String() string { return string(*f) }
func (*diffFormat) Type() string     { return "json|markdown" }

func (f *diffFormat) Set(s string) error {
	chosen, ok := text.OneOf(s, diffJSON, diffMarkdown)
	if !ok {
		return errors.New("must be json or markdown")
	}
	*f = chosen
	return nil
}

func (f *diffFormat) write(out io.Writer, r *diffReport) error {
	o := outline{errors: r.Errors, sections: r.sections, differs: r.differs}
	var page string
	switch *f {
	case diffJSON:
		data := format(diffJSON)
		return data.write(out, r)
	case diffMarkdown:
		warnings := section{heading: phrasef("Warnings about the files")}
		for _, warning := range r.Warnings {
			warnings.entries = append(warnings.entries, entry{says: phraseOf(warning)})
		}
		o.sections = append([]section{warnings}, o.sections...)
		page = o.markdown()
	default:
		page = o.terminal(newScreen(out))
	}
	if _, err := io.WriteString(out, page); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}
