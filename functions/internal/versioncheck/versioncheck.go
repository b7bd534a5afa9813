// Package versioncheck is the step VersionCheck.
package versioncheck

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/functions/internal/step"
	"github.com/function-maintenance/function-maintenance/internal/decide/gather"
	"github.com/function-maintenance/function-maintenance/internal/decide/request"
	"github.com/function-maintenance/function-maintenance/internal/decide/rollout/assess"
	"github.com/function-maintenance/function-maintenance/internal/decide/run"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

// A Step runs VersionCheck.
type Step struct{ Sources *source.Cache }

// Run reads the revisions and the source, and gives each instance its targets.
func (s Step) Run(ctx context.Context, c *step.Call, _ *v1alpha1.VersionCheck) error {
	p := c.Plan
	ctx, cancel := c.WithinHalf(ctx)
	defer cancel()
	if err := readRevisions(c); err != nil {
		return err
	}
	// A watch goes by the stored lists, so that it never disagrees with a tick. The last valid spec has no addresses to ask.
	asks := p.Can.SeeFleet && p.Policy.Invalid == ""
	var releases []version.Release
	if asks {
		releases = s.readVersions(ctx, c)
		s.readAdvisories(ctx, c)
	}
	catalog := target.NewCatalog(p, c.Policy)
	catalog.Check(p)
	catalog.Exposures().NoteJudgedBy(p, c.Policy)
	if p.Can.Oversee() {
		p.Fleet.Status.ExposureUnknown = catalog.Exposures().Summary(p.Items)
	}
	if asks && p.Can.Oversee() {
		s.readEndOfLife(ctx, c)
		target.MarkEndOfLife(p, c.Policy)
	}
	if err := request.CheckTargets(p, c.Policy, catalog, releases); err != nil {
		return err
	}
	request.Order(p, c.Policy, catalog)
	request.Version(p, c.Policy, catalog)
	run.OrderDue(c.Work())
	// Most ticks see no new request, and need no assessor here.
	assessor := sync.OnceValue(func() *assess.Assessor { return assess.New(p, c.Policy) })
	request.Due(p, c.Policy, catalog, func(item *plan.Item) []plan.Order { return assessor().Scheduled(item) })
	return nil
}

// readRevisions reads the Functions that the revisions call, too. No pipeline goes into the plan, because one can be large.
func readRevisions(c *step.Call) error {
	if c.Policy.Revision == nil {
		return nil
	}
	compositions := map[string]bool{}
	for _, item := range c.Plan.Items {
		compositions[item.Facts.Composition] = true
	}
	var pending error
	calls := map[string][]cluster.FunctionCall{}
	for _, name := range slices.Sorted(maps.Keys(compositions)) {
		// A tenant chooses the name, and one that is no label value would fail the whole Operation.
		if name == "" || len(validation.IsValidLabelValue(name)) > 0 {
			continue
		}
		revisions, err := c.List(cluster.CompositionRevision, "", map[string]string{cluster.LabelComposition: name})
		pending = cmp.Or(pending, err)
		for revision := range revisions {
			c.Plan.Revisions = append(c.Plan.Revisions, plan.RevisionOf(revision))
			calls[revision.GetName()] = cluster.FunctionCalls(revision)
		}
	}
	return cmp.Or(gather.Functions(c.Plan, c, calls), pending)
}

// readVersions brings the fleet's list up to date.
func (s Step) readVersions(ctx context.Context, c *step.Call) []version.Release {
	fleet, v := &c.Plan.Fleet.Status, c.Policy.Version
	wasDown := fleet.SourceError != ""
	if fleet.SourceError = ""; v == nil {
		fleet.Versions = nil
		return nil
	}
	if v.Source == nil {
		fleet.Versions = target.List(c.Plan, v, v.Listed, 0)
		return v.Listed
	}
	period := v.CacheFor
	if c.Plan.Admitted {
		period = 0
	}
	var releases []version.Release
	secret, err := c.Secret(v1alpha1.CredentialsSource, "spec.version.source.secretRef", c.Policy.Spec.Version.Source.SecretRef)
	creds := fetch.CredentialsFrom(secret)
	if err == nil {
		releases, err = s.Sources.Releases(ctx, v.Source, creds, c.Plan.Now, period)
	}
	if err != nil {
		fleet.SourceError = text.Clip(err.Error(), text.MaxMessage/2)
		if !wasDown {
			fleet.Totals.SourceErrors++
		}
		return nil
	}
	fleet.Versions = target.List(c.Plan, v, releases, v.CacheFor)
	s.readDigests(ctx, c, creds)
	s.readAppVersions(ctx, c, creds)
	return releases
}

// digestsWait is for all digests together. Those that are missing then are fetched by the next tick.
const digestsWait = 10 * time.Second

// readDigests stores each digest once, so that every instance gets the image that the first wave has proven.
func (s Step) readDigests(ctx context.Context, c *step.Call, creds fetch.Credentials) {
	ctx, cancel := context.WithTimeout(ctx, digestsWait)
	defer cancel()
	listed, v := c.Plan.Fleet.Status.Versions, c.Policy.Version
	for _, tag := range target.DigestsWanted(c.Plan, v) {
		digest := source.DigestOf(v.Source, tag)
		if digest == nil || ctx.Err() != nil {
			continue
		}
		entry := &listed[slices.IndexFunc(listed, func(a v1alpha1.AvailableVersion) bool { return a.Version == tag })]
		answer, err := s.Sources.Releases(ctx, digest, creds, c.Plan.Now, v.CacheFor)
		if err != nil {
			entry.DigestError = text.Clip(err.Error(), text.MaxMessage/2)
		} else {
			entry.Digest, entry.DigestError = answer[0].Digest, ""
		}
	}
}

// maxAppVersionErrors ends a tick's questions early, because a registry counts each as a pull.
const maxAppVersionErrors = 3

// readAppVersions stores the appVersion of each chart in a registry once. It waits no longer than readDigests does.
func (s Step) readAppVersions(ctx context.Context, c *step.Call, creds fetch.Credentials) {
	ctx, cancel := context.WithTimeout(ctx, digestsWait)
	defer cancel()
	listed, v, failed := c.Plan.Fleet.Status.Versions, c.Policy.Version, 0
	for _, name := range target.AppVersionsWanted(c.Plan, v) {
		chart := source.AppVersionOf(v.Source, name)
		if chart == nil || ctx.Err() != nil || failed == maxAppVersionErrors {
			continue
		}
		entry := &listed[slices.IndexFunc(listed, func(a v1alpha1.AvailableVersion) bool { return a.Version == name })]
		answer, err := s.Sources.Releases(ctx, chart, creds, c.Plan.Now, v.CacheFor)
		if err != nil {
			entry.AppVersionError, failed = text.Clip(err.Error(), text.MaxMessage/2), failed+1
		} else {
			entry.AppVersion, entry.AppVersionError = answer[0].AppVersion, ""
		}
	}
}

const (
	endOfLifeCacheFor = 12 * time.Hour
	// endOfLifeWait is short, because nothing waits for the dates. A slower answer serves the next tick.
	endOfLifeWait = 2 * time.Second
)

// readEndOfLife brings the fleet's dates up to date. While they cannot be read, the stored ones count.
func (s Step) readEndOfLife(ctx context.Context, c *step.Call) {
	fleet, v := &c.Plan.Fleet.Status, c.Policy.Version
	if fleet.EndOfLifeError = ""; v == nil || v.EndOfLife == nil || v.EndOfLife.Source == nil {
		fleet.EndOfLife = nil
		return
	}
	ctx, cancel := context.WithTimeout(ctx, endOfLifeWait)
	defer cancel()
	cycles, err := s.Sources.Releases(ctx, v.EndOfLife.Source, fetch.Credentials{}, c.Plan.Now, endOfLifeCacheFor)
	if err != nil {
		fleet.EndOfLifeError = text.Clip(err.Error(), text.MaxMessage/2)
		return
	}
	fleet.EndOfLife = target.EndOfLifeDates(cycles)
}

// advisoriesWait is short, because ordinary maintenance must go on. A slower answer serves the next tick.
const advisoriesWait = 5 * time.Second

// readAdvisories brings the fleet's advisories up to date. While they cannot be read, the stored ones count.
func (s Step) readAdvisories(ctx context.Context, c *step.Call) {
	fleet, advisories := &c.Plan.Fleet.Status, c.Policy.Advisories()
	if advisories == nil || advisories.Feed == nil {
		fleet.Advisories, fleet.AdvisoriesError = nil, ""
		return
	}
	if !c.Plan.Can.AssumeMetrics {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, advisoriesWait)
		defer cancel()
	}
	records, err := s.Sources.Advisories(ctx, advisories.Feed, c.Plan.Now, c.Policy.Version.CacheFor)
	if err != nil {
		fleet.AdvisoriesError = text.Clip(err.Error(), text.MaxMessage/2)
		return
	}
	target.StoreAdvisories(c.Plan, c.Policy.Version, records)
}
