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
	ID        string
	Aliases   []string
	Severity  string
	Published time.Time

	// fixes count only if there are no ranges.
	fixes  []version.Version
	ranges []span
}

// A span has nil for an end that is open.
type span struct{ introduced, fixed, lastAffected, limit *version.Version }

// Read checks an advisory. The error begins with the field.
func Read(spec v1alpha1.Advisory, pattern *version.Pattern, zone *time.Location) (*Advisory, error) {
	a := &Advisory{ID: strings.TrimSpace(spec.ID), Aliases: spec.Aliases}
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
	bound := func(field, typed string) *version.Version {
		if typed = strings.TrimSpace(typed); typed == "" {
			return nil
		}
		v, unreadable := pattern.ParseTyped(typed)
		if unreadable != nil && err == nil {
			err = fmt.Errorf("%s: %w", field, unreadable)
		}
		return &v
	}
	for i, fix := range spec.Fixed {
		if v := bound(fmt.Sprintf("fixed[%d]", i), fix); v != nil {
			a.fixes = append(a.fixes, *v)
		}
	}
	slices.SortFunc(a.fixes, version.Compare)
	for i, r := range spec.Affected {
		at := fmt.Sprintf("affected[%d].", i)
		a.ranges = append(a.ranges, span{bound(at+"introduced", r.Introduced), bound(at+"fixed", r.Fixed), bound(at+"lastAffected", r.LastAffected), bound(at+"limit", r.Limit)})
	}
	return a, err
}

// Is tells whether the advisory has an id, or has it as an alias.
func Is(id string, spec v1alpha1.Advisory) bool {
	_, is := text.OneOf(id, append([]string{strings.TrimSpace(spec.ID)}, spec.Aliases...)...)
	return is
}

// Name is the id that most people know.
func (a *Advisory) Name() string {
	if at := slices.IndexFunc(a.Aliases, isCVE); at >= 0 && !isCVE(a.ID) {
		return a.Aliases[at]
	}
	return a.ID
}

func isCVE(id string) bool { return strings.HasPrefix(id, "CVE-") }

// Affects tells whether a version has the flaw, and names the next one that does not, if that is known.
func (a *Advisory) Affects(v version.Version) (affected bool, fixedIn string) {
	if len(a.ranges) == 0 {
		return a.belowFix(v)
	}
	var fix *version.Version
	for _, r := range a.ranges {
		if !r.has(v) {
			continue
		}
		if affected = true; r.fixed != nil && (fix == nil || version.Compare(*r.fixed, *fix) > 0) {
			fix = r.fixed
		}
	}
	if fix == nil {
		return affected, ""
	}
	return true, fix.String()
}

// BeginsWithin is true of a short version, such as 16, that is not affected as 16.0 but is as some later 16.x.
func (a *Advisory) BeginsWithin(v version.Version) bool {
	affected, _ := a.Affects(v)
	return !affected && slices.ContainsFunc(a.ranges, func(r span) bool {
		return r.introduced != nil && v.Spans(*r.introduced) && version.CompareToBound(v, *r.introduced) < 0
	})
}

func (r span) has(v version.Version) bool {
	below := func(bound *version.Version) bool { return bound == nil || version.CompareToBound(v, *bound) < 0 }
	return (r.introduced == nil || !below(r.introduced)) && below(r.fixed) && below(r.limit) &&
		(r.lastAffected == nil || version.CompareToBound(v, *r.lastAffected) <= 0)
}

// belowFix goes by the fix of the version's own release line, or else by the next one above it.
func (a *Advisory) belowFix(v version.Version) (bool, string) {
	fixes, nearest := a.fixes, 1
	for i, fix := range a.fixes {
		if common := version.OnLineOf(v, fix); common >= nearest {
			fixes, nearest = a.fixes[i:i+1], common
		}
	}
	for _, fix := range fixes {
		if version.CompareToBound(v, fix) < 0 {
			return true, fix.String()
		}
	}
	return len(fixes) == 0, ""
}
