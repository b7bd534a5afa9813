package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions"
	"github.com/function-maintenance/function-maintenance/internal/app/files"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

func (a installer) validateCommand() *cobra.Command {
	var paths []string
	var output format
	var againstCluster bool
	cmd := &cobra.Command{
		Use:     "validate -f FILE|DIR...",
		Short:   "Check policies, their Operations and calendars without a cluster",
		Example: "  kubectl maintenance validate -f maintenance/\n  kubectl maintenance validate -f calendar.yaml --against-cluster",
		Args:    args(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(paths) == 0 {
				return errors.New("name the files with -f")
			}
			set, err := files.Read(paths, cmd.InOrStdin())
			if err != nil {
				return err
			}
			policies, findings := compileAll(set.Policies, set.Source)
			pipelines := readPipelines(set.Objects())
			if len(set.Policies)+len(set.Calendars)+len(pipelines) == 0 {
				return errors.New("the files hold no MaintenancePolicy, no MaintenanceCalendar, and no Operation that calls our steps")
			}
			findings = append(findings, unquoted(set)...)
			for _, w := range set.Warnings {
				findings = append(findings, setup.Finding{Object: w.Object, Problem: w.Problem, Cure: w.Cure, Warning: true})
			}
			for _, name := range slices.Sorted(maps.Keys(policies)) {
				findings = slices.Concat(findings, setup.Evidence(policies[name], set.Objects()), setup.Idle(policies[name]), setup.Rehearsal(policies[name], set.Objects()))
			}
			for _, p := range pipelines {
				findings = append(findings, p.Check(policies[p.Policy], time.Now())...)
			}
			findings = append(findings, setup.Unpaired(set.Policies, pipelines)...)
			findings = append(findings, setup.Overlaps(policies, set.Policies)...)
			calendars := calendarsIn(set, policies)
			if againstCluster {
				if err := a.addFromCluster(cmd, &calendars); err != nil {
					return err
				}
			}
			findings = append(findings, calendars.Check()...)
			advisor := setup.Advisor{Policies: policies, Pipelines: pipelines}
			findings = advisor.InFiles(findings, set.File)
			checked := fmt.Sprintf("policies: %d, pipelines: %d", len(set.Policies), len(pipelines))
			if len(calendars.All) > 0 {
				checked += fmt.Sprintf(", calendars: %d", len(calendars.All))
			}
			return printFindings(cmd.OutOrStdout(), output, findings, checked)
		},
	}
	cmd.Flags().StringArrayVarP(&paths, "filename", "f", nil, "File or directory, or - for standard input")
	cmd.Flags().BoolVar(&againstCluster, "against-cluster", false, "Check the calendars together with the cluster's policies and calendars")
	output.bind(cmd, "Print the findings as data")
	return cmd
}

func compileAll(stored []*v1alpha1.MaintenancePolicy, source func(name string) string) (map[string]*policy.Policy, []setup.Finding) {
	policies := map[string]*policy.Policy{}
	var findings []setup.Finding
	for _, s := range stored {
		if pol, err := policy.Compile(s.Name, s.Spec); err != nil {
			findings = append(findings, setup.OfPolicy(s.Name, err.Error(), "mend these fields in "+source(s.Name)))
		} else {
			policies[s.Name] = pol
			findings = append(findings, setup.Backups(pol)...)
		}
	}
	return policies, findings
}

// unquoted only warns of the metadata of other objects, since those may never be applied.
func unquoted(set *files.Set) (findings []setup.Finding) {
	for _, u := range set.Unquoted {
		findings = append(findings, setup.Finding{Object: u.Object, Problem: u.Problem(), Cure: u.Cure(), Warning: u.Place == files.InMetadata})
	}
	return findings
}

func readPipelines(objects []*cluster.Object) (pipelines []*setup.Pipeline) {
	read := functions.New(functions.Options{}).Input
	for _, object := range objects {
		if p := setup.ReadPipeline(object, read); p != nil {
			pipelines = append(pipelines, p)
		}
	}
	return pipelines
}

// printFindings puts the warnings last, and fails if there are other findings.
func printFindings(out io.Writer, output format, findings []setup.Finding, checked string) error {
	faults := slices.DeleteFunc(slices.Clone(findings), func(f setup.Finding) bool { return f.Warning })
	warnings := slices.DeleteFunc(slices.Clone(findings), func(f setup.Finding) bool { return !f.Warning })
	findings = append(append([]setup.Finding{}, faults...), warnings...)
	switch {
	case output != "":
		if err := output.write(out, findings); err != nil {
			return err
		}
	case len(findings) == 0:
		say(out, "Nothing found (%s)", checked)
	default:
		if len(faults) == 0 {
			say(out, "Nothing found but %s (%s)", text.Count(len(warnings), "warning"), checked)
		}
		for _, f := range findings {
			printFinding(out, f)
		}
	}
	if len(faults) > 0 {
		return errors.New(text.Count(len(faults), "finding"))
	}
	return nil
}

func printFinding(out io.Writer, f setup.Finding) {
	prefix := ""
	if f.Warning {
		prefix = "warning: "
	}
	say(out, "%s%s: %s\n  cure: %s", prefix, f.Object, f.Problem, f.Cure)
	if f.Command != "" {
		say(out, "  run: %s", f.Command)
	}
}
