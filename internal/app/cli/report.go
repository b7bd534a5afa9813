package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/function-maintenance/function-maintenance/internal/app/view"
)

func (a viewer) reportCommand() *cobra.Command {
	var flags forecastFlags
	var html bool
	var path string
	cmd := &cobra.Command{
		Use:   "report [POLICY] --html",
		Short: "Write one page with the coming weeks, the spread of versions and past runs",
		Long: `The page shows the coming weeks, the freezes of each calendar, the advisories, the spread of versions, past runs and
each instance. It loads nothing from the network, and needs a browser from 2024 or later. Its forecast is that of
simulate.`,
		Example: `  kubectl maintenance report --html > report.html
  kubectl maintenance report redis --html --for 6w --approve --to redis.html`,
		Args: args(0, 1),
		RunE: func(cmd *cobra.Command, given []string) error {
			name := arg(given, 0)
			// No policy's name has a dot, so this is "--html report.html".
			if strings.Contains(name, ".") && path == "" {
				name, path = "", name
			}
			if !html {
				return errors.New("give --html, which is the one format; for data, use status, history, versions or simulate with -o json")
			}
			if path == "" && newScreen(cmd.OutOrStdout()).terminal {
				return errors.New("the page would go to the terminal; give --to FILE, or redirect it")
			}
			policies, err := a.pages(cmd, &flags, name)
			if err != nil {
				return err
			}
			if path == "" {
				return view.WritePage(cmd.OutOrStdout(), policies)
			}
			var written bytes.Buffer
			if err := view.WritePage(&written, policies); err != nil {
				return err
			}
			if err := os.WriteFile(path, written.Bytes(), 0o666); err != nil { //nolint:gosec // The umask decides, as for a redirection.
				return fmt.Errorf("cannot write the page: %w", err)
			}
			say(cmd.ErrOrStderr(), "wrote %s", path)
			return nil
		},
	}
	flags.bind(cmd)
	cmd.Flags().BoolVar(&html, "html", false, "Write HTML")
	cmd.Flags().StringVar(&path, "to", "", "The file to write; by default, standard output")
	return cmd
}

func (a viewer) pages(cmd *cobra.Command, flags *forecastFlags, name string) ([]view.PolicyPage, error) {
	w, ticks, err := a.openForecast(cmd, flags, name)
	if err != nil {
		return nil, err
	}
	var policies []view.PolicyPage
	for _, l := range ticks {
		records, errRecords := a.records(cmd.Context(), w, l.policy.Name)
		past, err := a.past(cmd.Context(), w, l)
		if err := cmp.Or(errRecords, err); err != nil {
			return nil, err
		}
		p := view.PolicyPageOf(l.plan, l.policy, view.History(records), flags.options.For)
		p.Forecast, err = w.foresee(cmd.Context(), l, flags.options)
		switch {
		case err != nil && l.plan.Fleet.Status.SourceError == "":
			return nil, err
		case err != nil:
			p.ForecastError = "So there is no forecast."
		}
		if l.policy.Advisories() != nil {
			p.Exposure = new(view.ExposureOf(l.plan, l.policy, past, p.Forecast))
		}
		p.Narrow(a.inNamespace)
		policies = append(policies, p)
	}
	return policies, nil
}
