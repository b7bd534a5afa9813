package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // The function's image has no zone files.

	"k8s.io/utils/lru"
)

const (
	maxCachedZones = 1024
	secondsPerDay  = 24 * 60 * 60
	zoneCure       = "use UTC or a name such as Europe/Zurich"
)

var (
	offsetPattern   = regexp.MustCompile(`^(?:utc|gmt)? ?([+-])(\d\d?)(?::?([0-5]\d))?$`)
	zoneNamePattern = regexp.MustCompile(`^[a-z][\w+-]*(?:/[\w+-]+){0,2}$`)
	wordPattern     = regexp.MustCompile(`[a-z]+`)
	// A few abbreviations are in the zone database, but not with the meaning
	// that people expect: its EST has no summer time.
	abbreviationPattern = regexp.MustCompile(`^(?:[a-z]{1,3}t|[a-z]{2,3}[sd]t|msk|wib)$`)
)

// oddWords are the words in zone names that are not simply capitalised.
var oddWords = func() map[string]string {
	all := map[string]string{}
	for word := range strings.FieldsSeq(`es au of ComodRivadavia DumontDUrville McMurdo DeNoronha EasterIsland
		BajaNorte BajaSur IN ACT LHI NSW US GB NZ CHAT PRC ROC ROK SU GMT UTC UCT CST CDT EST EDT MST MDT PST PDT`) {
		all[strings.ToLower(word)] = word
	}
	return all
}()

type loadedZone struct {
	zone *time.Location
	err  error
}

// zones also remembers failures, which cost a search of the file system.
var zones = lru.New(maxCachedZones)

// LoadZone returns the zone with an IANA name, in any letter case, or with an
// offset such as +02:00 or UTC+2. The empty name is UTC.
func LoadZone(name string) (*time.Location, error) {
	if len(name) > MaxTextLength {
		return nil, fmt.Errorf("cannot use the time zone %s: %w", quote(name), errTooLong)
	}
	cached, _ := zones.Get(name)
	z, ok := cached.(loadedZone)
	if !ok {
		if z.zone, z.err = findZone(tidy(name)); z.err != nil {
			z.err = fmt.Errorf("cannot use the time zone %s: %w; %s", quote(name), z.err, zoneCure)
		}
		zones.Add(strings.Clone(name), z)
	}
	return z.zone, z.err
}

func findZone(name string) (*time.Location, error) {
	lower := strings.ToLower(name)
	switch lower {
	case "", "utc", "gmt", "ut", "z":
		return time.UTC, nil
	case "local", "localtime", "posixrules", "factory":
		return nil, errors.New("it depends on the machine")
	}
	if m := offsetPattern.FindStringSubmatch(lower); m != nil {
		offset := number(m[2])*3600 + number(m[3])*60
		if offset > 14*3600 {
			return nil, errors.New("an offset is at most 14 hours")
		}
		if m[1] == "-" {
			offset = -offset
		}
		return time.FixedZone(fmt.Sprintf("UTC%s%02d:%02d", m[1], number(m[2]), number(m[3])), offset), nil
	}
	if abbreviationPattern.MatchString(lower) {
		return nil, errors.New("an abbreviation is ambiguous")
	}
	if lower = strings.ReplaceAll(lower, " ", "_"); zoneNamePattern.MatchString(lower) {
		for _, spelling := range []string{wordPattern.ReplaceAllStringFunc(lower, capitalise), name} {
			if zone, err := time.LoadLocation(spelling); err == nil {
				return zone, nil
			}
		}
	}
	return nil, errors.New("there is no such zone")
}

func capitalise(word string) string {
	if odd, ok := oddWords[word]; ok {
		return odd
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

// zoneOr loads the zone that a text names, if it names one.
func zoneOr(name string, fallback *time.Location) (*time.Location, error) {
	if name == "" && fallback != nil {
		return fallback, nil
	}
	return LoadZone(strings.Trim(name, "()[]"))
}

// instant returns the first Unix time at which the zone's clocks show wall
// (seconds since their 1970) or later: the end of a skipped hour, and the first
// pass of a repeated one. time.Date promises neither.
func instant(wall int64, zone *time.Location) int64 {
	offsetAt := func(unix int64) int64 {
		_, offset := time.Unix(unix, 0).In(zone).Zone()
		return int64(offset)
	}
	before, after := offsetAt(wall-secondsPerDay), offsetAt(wall+secondsPerDay)
	if before == after || offsetAt(wall-before) == before {
		return wall - before
	}
	if offsetAt(wall-after) == after {
		return wall - after
	}
	gapEnd, _ := time.Unix(wall-before, 0).In(zone).ZoneBounds()
	return gapEnd.Unix()
}
