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
	Upstream  []string `json:"upstream"`
	Published string   `json:"published"`
	Modified  string   `json:"modified"`
	Withdrawn string   `json:"withdrawn"`
	Affected  []struct {
		osvRating
		Package  osvPackage `json:"package"`
		Versions []string   `json:"versions"`
		Ranges   []osvRange `json:"ranges"`
	} `json:"affected"`
}

type osvRating struct {
	Severity []struct {
		Score string `json:"score"`
	} `json:"severity"`
	// Each database has its own form for this.
	DatabaseSpecific map[string]any `json:"database_specific"`
}

// advisory reduces a record to what it says of one package.
func (r osvRecord) advisory(pkg osvPackage) (out advisory.Entry, ours bool) {
	out.ID = text.Clip(cmp.Or(r.ID, "without an id"), maxIDLength)
	out.Aliases = clipIDs(r.Aliases[:min(len(r.Aliases), maxAliases)])
	// With only some of them, a policy that ignores those would ignore the others too.
	if len(r.Upstream) <= maxAliases {
		out.Upstream = clipIDs(r.Upstream)
	}
	published, _ := time.Parse(time.RFC3339, r.Published)
	if published.IsZero() {
		published, _ = time.Parse(time.RFC3339, r.Modified)
	}
	out.Published, out.Unreadable = text.Time(published), published.IsZero()
	ratings := []osvRating{r.osvRating}
	for _, affected := range r.Affected {
		// An ecosystem may name its release, as in Debian:12.
		if affected.Package.Name != pkg.Name || !strings.HasPrefix(affected.Package.Ecosystem+":", pkg.Ecosystem+":") {
			continue
		}
		ours, ratings = true, append(ratings, affected.osvRating)
		for _, each := range affected.Ranges {
			if each.Type != "GIT" {
				ranges, readable := each.pairs()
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

func clipIDs(ids []string) (clipped []string) {
	for _, id := range ids {
		clipped = append(clipped, text.Clip(id, maxIDLength))
	}
	return clipped
}

// notCovered has a range for each listed version that the others lack. A name that is no version is no instance's either.
func notCovered(so advisory.Entry, versions []string) (ranges []advisory.Range) {
	known, err := advisory.Read(so, nil, time.UTC)
	for _, name := range versions {
		if v, unreadable := version.Parse(name); unreadable == nil && err == nil {
			if len(so.Affected) == 0 || !known.Judge(v).Affected {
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
