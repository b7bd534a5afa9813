package source

import (
	"cmp"
	"slices"
	"strings"
	"time"

	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"

	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
)

// Limits of one record, which the fleet stores.
const (
	maxIDLength = 100
	maxAliases  = 10
	maxRanges   = 100
)

// An osvRecord is the part of OSV's schema that tells who is affected, and how badly.
type osvRecord struct {
	osvRating
	ID        string   `json:"id"`
	Aliases   []string `json:"aliases"`
	Published string   `json:"published"`
	Modified  string   `json:"modified"`
	Withdrawn string   `json:"withdrawn"`
	Affected  []struct {
		osvRating
		Package  osvPackage `json:"package"`
		Versions []string   `json:"versions"`
		Ranges   []struct {
			Type   string     `json:"type"`
			Events []osvEvent `json:"events"`
		} `json:"ranges"`
	} `json:"affected"`
}

type osvRating struct {
	Severity []struct {
		Score string `json:"score"`
	} `json:"severity"`
	// Each database has its own form for this.
	DatabaseSpecific map[string]any `json:"database_specific"`
}

type osvEvent struct {
	Introduced   string `json:"introduced"`
	Fixed        string `json:"fixed"`
	LastAffected string `json:"last_affected"`
	Limit        string `json:"limit"`
}

// advisory reduces a record to what it says of one package.
func (r osvRecord) advisory(pkg osvPackage) (out advisory.Entry, ours bool) {
	out.ID = text.Clip(cmp.Or(r.ID, "without an id"), maxIDLength)
	for _, alias := range r.Aliases[:min(len(r.Aliases), maxAliases)] {
		out.Aliases = append(out.Aliases, text.Clip(alias, maxIDLength))
	}
	published, err := time.Parse(time.RFC3339, cmp.Or(r.Published, r.Modified))
	out.Published, out.Unreadable = text.Time(published), err != nil
	ratings := []osvRating{r.osvRating}
	for _, affected := range r.Affected {
		// An ecosystem may name its release, as in Debian:12.
		if affected.Package.Name != pkg.Name || !strings.HasPrefix(affected.Package.Ecosystem+":", pkg.Ecosystem+":") {
			continue
		}
		ours, ratings = true, append(ratings, affected.osvRating)
		for _, each := range affected.Ranges {
			if each.Type != "GIT" {
				ranges, readable := rangesOf(each.Events)
				out.Affected, out.Unreadable = append(out.Affected, ranges...), out.Unreadable || !readable
			}
		}
		out.Affected = append(out.Affected, notCovered(out, affected.Versions)...)
	}
	if out.Severity = severityOf(ratings); out.Unreadable || len(out.Affected) == 0 || len(out.Affected) > maxRanges {
		out.Affected, out.Unreadable = nil, true
	}
	return out, ours
}

// rangesOf sorts the events, which feeds do not, and pairs each start with its end.
func rangesOf(events []osvEvent) (ranges []advisory.Range, readable bool) {
	type step struct {
		osvEvent
		at version.Version
	}
	var steps []step
	var limit step
	for _, event := range events {
		at, err := version.Parse(cmp.Or(event.Introduced, event.Fixed, event.LastAffected, event.Limit))
		switch {
		case event.Limit == "*":
			limit.Limit = "*"
		case err != nil:
			return nil, false
		case event.Limit == "":
			steps = append(steps, step{event, at})
		case limit.Limit != "*" && version.Compare(at, limit.at) > 0:
			limit = step{event, at}
		}
	}
	// At one version, a fix comes before a new start, and a start before the last affected.
	slices.SortStableFunc(steps, func(a, b step) int {
		return cmp.Or(version.Compare(a.at, b.at), cmp.Compare(b.Fixed, a.Fixed), cmp.Compare(b.Introduced, a.Introduced))
	})
	open := false
	for _, s := range steps {
		switch {
		case s.Introduced != "" && !open:
			ranges, open = append(ranges, advisory.Range{Introduced: s.Introduced, Limit: strings.Trim(limit.Limit, "*")}), true
			if s.Introduced == "0" {
				ranges[len(ranges)-1].Introduced = ""
			}
		case s.Introduced == "" && open:
			ranges[len(ranges)-1].Fixed, ranges[len(ranges)-1].LastAffected, open = s.Fixed, s.LastAffected, false
		}
	}
	return ranges, true
}

// notCovered has a range for each listed version that the others lack. A name that is no version is no instance's either.
func notCovered(so advisory.Entry, versions []string) (ranges []advisory.Range) {
	known, err := advisory.Read(so, nil, time.UTC)
	for _, name := range versions {
		if v, unreadable := version.Parse(name); unreadable == nil && err == nil {
			if covered, _ := known.Affects(v); !covered || len(so.Affected) == 0 {
				ranges = append(ranges, advisory.Range{Introduced: name, LastAffected: name})
			}
		}
	}
	return ranges
}

// severityOf takes the database's own word, or else the highest CVSS score.
func severityOf(ratings []osvRating) string {
	highest := 0.0
	for _, rating := range ratings {
		word, _ := rating.DatabaseSpecific["severity"].(string)
		if severity, known := advisory.Severity(word); known && severity != advisory.Unknown {
			return severity
		}
		for _, severity := range rating.Severity {
			highest = max(highest, scoreOf(severity.Score))
		}
	}
	word, _ := cvss31.Rating(highest)
	severity, _ := advisory.Severity(word)
	return cmp.Or(severity, advisory.Unknown)
}

func scoreOf(vector string) float64 {
	if v, err := cvss40.ParseVector(vector); err == nil {
		return v.Score()
	}
	if v, err := cvss31.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	if v, err := cvss30.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	return 0
}

// merge adds an advisory, or joins it with another database's record of the same flaw.
func merge(all []advisory.Entry, found advisory.Entry) []advisory.Entry {
	at := slices.IndexFunc(all, func(a advisory.Entry) bool { return slices.Contains(a.Aliases, found.ID) || a.ID == found.ID })
	if at < 0 || found.Unreadable || all[at].Unreadable {
		return append(all, found)
	}
	same := &all[at]
	same.Affected, same.Published = append(same.Affected, found.Affected...), min(same.Published, found.Published)
	same.Severity = slices.MinFunc([]string{same.Severity, found.Severity}, advisory.CompareSeverity)
	return all
}
