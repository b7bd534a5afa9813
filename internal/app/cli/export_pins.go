package cli

import (
	"errors"
	"fmt"

	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/app/setup"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A pinChoice is the value of --pins.
type pinChoice string

const (
	// newestPins refuses any other pin. To leave it out instead would make Git remove it, and the instance take the newest revision at once.
	newestPins pinChoice = "newest"
	allPins    pinChoice = "all"
	noPins     pinChoice = "none"
)

func (c *pinChoice) String() string { return string(*c) }
func (*pinChoice) Type() string     { return "newest|all|none" }

func (c *pinChoice) Set(s string) error {
	chosen, ok := text.OneOf(s, newestPins, allPins, noPins)
	if !ok {
		return errors.New("must be newest, all or none")
	}
	*c = chosen
	return nil
}

// examine finds the pins that lead to no revision, here or in a new cluster, and tells whether they forbid the export.
func (c *pinChoice) examine(store *runner.Store, pol *policy.Policy, items []*plan.Item) (findings []setup.Finding, refused bool, _ error) {
	pins, err := readPins(store, pol)
	if err != nil {
		return nil, false, err
	}
	if findings = pins.Missing(items); *c != newestPins {
		return findings, false, nil
	}
	findings = append(findings, pins.Older(items)...)
	return findings, len(findings) > 0, nil
}

func readPins(store *runner.Store, pol *policy.Policy) (setup.Pins, error) {
	if pol.Revision == nil {
		return setup.NewPins(pol, nil), nil
	}
	revisions, err := store.List(cluster.CompositionRevision, "", nil)
	if err != nil {
		return setup.Pins{}, fmt.Errorf("cannot check the revision pins of policy %s: %w", pol.Name, err)
	}
	return setup.NewPins(pol, revisions), nil
}

// refusal is the error of an export that pins forbid.
func refusal(pol *policy.Policy, findings []setup.Finding) error {
	errs := []error{fmt.Errorf("the instances of policy %s were not exported, because --pins=newest refuses their revision pins", pol.Name)}
	for _, f := range findings {
		errs = append(errs, errors.New(f.Problem+"; "+f.Cure))
	}
	return errors.Join(errs...)
}
