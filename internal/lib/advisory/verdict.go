package advisory

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/internal/lib/version"
)

// A Verdict is what an advisory says of one version. The zero Verdict says that the version does not have the flaw.
type Verdict struct {
	Affected bool
	// FixedIn is the next version without the flaw, if that is known.
	FixedIn string
	// Floating is true of a short version, such as 16, that is not affected as 16.0 but is as some later 16.x.
	Floating bool
	// Unlike is a bound that the version cannot be compared with, so that it may have the flaw or not.
	Unlike string
}

// Clear is true only of a version that is known not to have the flaw.
func (v Verdict) Clear() bool { return v == Verdict{} }

// Judge tells whether a version has the flaw.
func (a *Advisory) Judge(v version.Version) Verdict {
	verdict := a.inRanges(v)
	if len(a.ranges) == 0 {
		verdict = a.belowFix(v)
	}
	if !verdict.Clear() {
		return verdict
	}
	if bound := version.OffScale(v, a.bounds); bound != nil {
		return Verdict{Unlike: bound.String()}
	}
	return Verdict{Floating: slices.ContainsFunc(a.ranges, func(r span) bool {
		return r.introduced != nil && r.introduced.Place(v).Most < 0 && v.Spans(r.introduced.Version)
	})}
}

func (a *Advisory) inRanges(v version.Version) (verdict Verdict) {
	var fix *version.Bound
	for _, r := range a.ranges {
		switch possible, unlike := r.has(v); {
		case !possible:
		case unlike != nil:
			verdict.Unlike = unlike.String()
		default:
			verdict.Affected = true
			if r.fixed != nil && (fix == nil || version.CompareBounds(*r.fixed, *fix) > 0) {
				fix = r.fixed
			}
		}
	}
	if !verdict.Affected {
		return verdict
	}
	return Verdict{Affected: true, FixedIn: a.firstFixFrom(fix)}
}

// firstFixFrom passes over a fix that another range has, as when one begins where the other ends.
func (a *Advisory) firstFixFrom(fix *version.Bound) string {
	for fix != nil {
		at := slices.IndexFunc(a.ranges, func(r span) bool {
			possible, unlike := r.has(fix.Version)
			return possible && unlike == nil && (r.fixed == nil || version.CompareBounds(*r.fixed, *fix) > 0)
		})
		if at < 0 {
			return fix.String()
		}
		fix = a.ranges[at].fixed
	}
	return ""
}

// has tells whether a version may be in the range. Unlike is the end that keeps this from being certain.
func (r span) has(v version.Version) (possible bool, unlike *version.Bound) {
	possible = true
	within := func(end *version.Bound, least, most int) {
		if end == nil || !possible {
			return
		}
		order := end.Place(v)
		if possible = order.Most >= least && order.Least <= most; order.Least < least || order.Most > most {
			unlike = cmp.Or(unlike, end)
		}
	}
	within(r.introduced, 0, 1)
	within(r.fixed, -1, -1)
	within(r.limit, -1, -1)
	within(r.lastAffected, -1, 0)
	return possible, unlike
}

// belowFix goes by the fix of the version's own release line, or else by the next one above it.
func (a *Advisory) belowFix(v version.Version) Verdict {
	fixes, nearest := a.fixes, 1
	for i, fix := range a.fixes {
		if common := version.OnLineOf(v, fix.Version); common >= nearest {
			fixes, nearest = a.fixes[i:i+1], common
		}
	}
	for _, fix := range fixes {
		if order := fix.Place(v); order.Most < 0 {
			return Verdict{Affected: true, FixedIn: fix.String()}
		} else if order.Least < 0 {
			return Verdict{Unlike: fix.String()}
		}
	}
	return Verdict{Affected: len(fixes) == 0}
}
