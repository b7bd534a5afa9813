// Package advisory tells which versions have a known flaw.
package advisory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
)

// Severities are in order, the worst first.
var Severities = []string{"Critical", "High", "Medium", "Low", Unknown}

// Unknown is the severity of an advisory that gives none.
const Unknown = "Unknown"

// Severity reads one as people and feeds spell it.
func Severity(typed string) (string, bool) {
	if _, moderate := text.OneOf(typed, "Moderate"); moderate {
		return "Medium", true
	}
	return text.OneOf(typed, Severities...)
}

// CompareSeverity puts the worse one first.
func CompareSeverity(a, b string) int {
	return cmp.Compare(slices.Index(Severities, a), slices.Index(Severities, b))
}

// An Entry is an advisory as text. A policy lists it, a feed is reduced to it, and the fleet stores it.
type Entry = v1alpha1.Advisory

// A Range is one of an entry's ranges of versions.
type Range = v1alpha1.AffectedRange

// An Advisory is an entry that has been read.
type Advisory struct {
	ID string
	// Aliases has the upstream ids too.
	Aliases   []string
	Severity  string
	Published time.Time
	// OfChart is true where the versions are a chart's own.
	OfChart bool

	name string
	// fixes count only if there are no ranges.
	fixes  []version.Bound
	ranges []span
	// bounds has the fixes, or the ends of all ranges.
	bounds []version.Bound
}

// A span has nil for an end that is open.
type span struct{ introduced, fixed, lastAffected, limit *version.Bound }

// Read checks an advisory. The error begins with the field.
func Read(spec v1alpha1.Advisory, pattern *version.Pattern, zone *time.Location) (*Advisory, error) {
	a := &Advisory{ID: strings.TrimSpace(spec.ID), Aliases: slices.Concat(spec.Aliases, spec.Upstream),
		OfChart: spec.Chart, name: nameOf(spec)}
	var known bool
	var err error
	if a.Severity, known = Severity(cmp.Or(spec.Severity, Unknown)); !known {
		return nil, fmt.Errorf("severity: %s is not one of %s", text.Quote(spec.Severity), text.Join(Severities))
	}
	switch {
	case a.ID == "":
		return nil, errors.New("id: is required")
	case spec.Published == "":
		return nil, errors.New(`published: is required, because a deadline counts from it; write it like "2025-10-03"`)
	case spec.Unreadable:
		return nil, errors.New("unreadable: only the function sets this")
	case len(spec.Fixed) > 0 && len(spec.Affected) > 0:
		return nil, errors.New("fixed: set either fixed or affected")
	}
	if a.Published, err = schedule.ParseInstant(spec.Published, zone); err != nil {
		return nil, fmt.Errorf("published: %w", err)
	}
	bound := func(field, typed string, semver bool) *version.Bound {
		if typed = strings.TrimSpace(typed); typed == "" {
			return nil
		}
		b, unreadable := pattern.ParseBound(typed, semver)
		if unreadable != nil && err == nil {
			err = fmt.Errorf("%s: %w", field, unreadable)
		}
		a.bounds = append(a.bounds, b)
		return &b
	}
	for i, fix := range spec.Fixed {
		if b := bound(fmt.Sprintf("fixed[%d]", i), fix, false); b != nil {
			a.fixes = append(a.fixes, *b)
		}
	}
	slices.SortFunc(a.fixes, version.CompareBounds)
	for i, r := range spec.Affected {
		end := func(field, typed string) *version.Bound {
			return bound(fmt.Sprintf("affected[%d].%s", i, field), typed, r.Semver)
		}
		read := span{end("introduced", r.Introduced), end("fixed", r.Fixed), end("lastAffected", r.LastAffected), end("limit", r.Limit)}
		if last := cmp.Or(read.fixed, read.lastAffected); err == nil && last != nil && read.introduced != nil &&
			last.Numbers() != read.introduced.Numbers() && version.CompareBounds(*last, *read.introduced) < 0 {
			err = fmt.Errorf("affected[%d]: it ends at %s, below its start at %s, and so would expose nobody; correct one of the two",
				i, last, read.introduced)
		}
		a.ranges = append(a.ranges, read)
	}
	return a, err
}

// IDs are an entry's id and its aliases.
func IDs(spec Entry) []string { return append([]string{spec.ID}, spec.Aliases...) }

// Covered tells whether some ids stand for all that an entry is about.
// An upstream id counts as an alias, but one CVE does not stand for an entry that gathers several.
func Covered(spec Entry, ids []string) bool {
	named := func(id string) bool {
		return slices.ContainsFunc(ids, func(typed string) bool { return strings.EqualFold(strings.TrimSpace(typed), strings.TrimSpace(id)) })
	}
	return slices.ContainsFunc(IDs(spec), named) ||
		slices.ContainsFunc(spec.Upstream, named) && !slices.ContainsFunc(spec.Upstream, func(id string) bool { return isCVE(id) && !named(id) })
}

// Name is the id that most people know.
func (a *Advisory) Name() string { return a.name }

func nameOf(spec Entry) string {
	ids := IDs(spec)
	if cves := slices.DeleteFunc(slices.Clone(spec.Upstream), func(id string) bool { return !isCVE(id) }); len(cves) == 1 {
		ids = append(ids, cves[0])
	}
	return strings.TrimSpace(ids[max(slices.IndexFunc(ids, isCVE), 0)])
}

func isCVE(id string) bool { return strings.HasPrefix(strings.TrimSpace(id), "CVE-") }

// Outweighs tells whether fixing one severity is worth bringing in another. A flaw that nobody has rated may well be High.
func Outweighs(fixed, brought string) bool {
	if brought == Unknown {
		brought = "High"
	}
	return CompareSeverity(fixed, brought) < 0
}
