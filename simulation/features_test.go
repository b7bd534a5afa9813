package simulation_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A feature is drawn for each seed, without regard to the others.
type feature struct {
	word string
	// percent is lower for one that makes a seed cost more.
	percent int
	flag    func(*shape) *bool
	// A feature that is outside the policy can meet the smallest one. A plain seed has none that is heavy.
	outside, heavy bool
	// dice are not the first for a later feature, so that the seeds without it play as they would if there were no such feature.
	dice int
}

const upkeepDice, calendarDice, slowDice = 1, 2, 3

const (
	wordRevisions, wordRelated, wordRehearsals = "revisions", "related", "rehearsals"
	wordIdle, wordObserver, wordTwoPolicies    = "idle ticks", "observer", "two policies"
	wordSettings, wordTasks, wordNoRelease     = "settings", "tasks", "no release"
	wordCalendars, wordSlow                    = "calendars", "slow cluster"

	reachedIdle = "a seed with a tick that ended early"

	smallestPercent, weeksPercent = 15, 4
	// noReleasePercent is of the storms with settings or tasks.
	noReleasePercent = 12
)

var features = []feature{
	{word: "waves", percent: 30, flag: func(s *shape) *bool { return &s.inWaves }},
	{word: "approvals", percent: 17, flag: func(s *shape) *bool { return &s.approved }},
	{word: "paths", percent: 12, flag: func(s *shape) *bool { return &s.onPath }, heavy: true},
	{word: "desired", percent: 12, flag: func(s *shape) *bool { return &s.desired }},
	{word: wordRevisions, percent: 12, flag: func(s *shape) *bool { return &s.revisions }, heavy: true},
	{word: "pairs", percent: 12, flag: func(s *shape) *bool { return &s.paired }, heavy: true},
	{word: "prechecks", percent: 20, flag: func(s *shape) *bool { return &s.prechecked }},
	{word: "hooks", percent: 12, flag: func(s *shape) *bool { return &s.hooked }, heavy: true},
	{word: "metrics", percent: 12, flag: func(s *shape) *bool { return &s.judged }, heavy: true},
	{word: "advisories", percent: 17, flag: func(s *shape) *bool { return &s.advised }},
	{word: wordRehearsals, percent: 12, flag: func(s *shape) *bool { return &s.rehearsed }, heavy: true},
	{word: wordIdle, percent: 50, flag: func(s *shape) *bool { return &s.idles }, outside: true},
	{word: wordTwoPolicies, percent: 12, flag: func(s *shape) *bool { return &s.twoPolicies }, outside: true, heavy: true},
	{word: wordObserver, percent: 12, flag: func(s *shape) *bool { return &s.observed }, outside: true},
	{word: "claims", percent: 12, flag: func(s *shape) *bool { return &s.claims }, outside: true, heavy: true},
	{word: wordRelated, percent: 14, flag: func(s *shape) *bool { return &s.related }, heavy: true},
	{word: "restore", percent: 12, flag: func(s *shape) *bool { return &s.inPlace }, heavy: true},
	{word: "release lines", percent: 12, flag: func(s *shape) *bool { return &s.lines }, heavy: true},
	{word: wordSettings, percent: 14, flag: func(s *shape) *bool { return &s.settings }, heavy: true, dice: upkeepDice},
	{word: wordTasks, percent: 14, flag: func(s *shape) *bool { return &s.tasks }, heavy: true, dice: upkeepDice},
	{word: wordCalendars, percent: 14, flag: func(s *shape) *bool { return &s.calendared }, outside: true, heavy: true, dice: calendarDice},
	{word: wordSlow, percent: 14, flag: func(s *shape) *bool { return &s.slow }, heavy: true, dice: slowDice},
}

// shapeOf draws with numbers of its own, so that a seed can be skipped without building its world.
func shapeOf(seed uint64) (s shape) {
	all := []*rand.Rand{rand.New(rand.NewPCG(seed, 1)), rand.New(rand.NewPCG(seed, 2)), rand.New(rand.NewPCG(seed, 3)),
		rand.New(rand.NewPCG(seed, 4))}
	dice := all[0]
	s.smallest, s.weeks = dice.IntN(100) < smallestPercent, dice.IntN(100) < weeksPercent
	plain := !s.smallest
	for _, f := range features {
		percent := f.percent
		if s.weeks {
			percent *= 2 // These seeds are few, and are there for the features that meet.
		}
		*f.flag(&s) = all[f.dice].IntN(100) < percent && (f.outside || !s.smallest)
		plain = plain && (!f.heavy || !*f.flag(&s))
	}
	// Validation refuses a rehearsal of a version that is on a related object.
	s.related = s.related && !s.rehearsed
	if s.noRelease = s.hasUpkeep() && !s.weeks && all[upkeepDice].IntN(100) < noReleasePercent; s.noRelease {
		s.revisions, s.related, s.lines, s.onPath, s.desired, s.advised, s.rehearsed = false, false, false, false, false, false, false
	}
	// The weeks hold each start to its minute, which a tick without time cannot keep.
	s.slow = s.slow && !s.weeks
	words := s.words()
	if s.inPlace && dice.IntN(3) == 0 {
		s.inPlace, s.beside = false, true
	}
	if s.revisions && (s.related || s.lines || s.onPath || s.desired || s.advised) {
		s.revisions, s.bothTracks = false, true
	}
	for word, is := range map[string]bool{"plain": plain, "smallest": s.smallest, "weeks": s.weeks, wordNoRelease: s.noRelease} {
		if is {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	s.name = strings.Join(words, ", ")
	return s
}

func (s shape) words() (words []string) {
	for _, f := range features {
		if *f.flag(&s) {
			words = append(words, f.word)
		}
	}
	return words
}

// has tells whether a shape has each word of a filter, such as "hooks,metrics".
func (s shape) has(filter string) bool {
	return !slices.ContainsFunc(strings.Split(filter, ","), func(word string) bool { return !strings.Contains(s.name, word) })
}

// inForce lists the features that a seed has really had. Those in its policy always count, and the others once they have acted.
func (w *world) inForce() (words []string) {
	for _, f := range features {
		mustAct := f.word == wordIdle || f.word == wordObserver || f.word == wordTwoPolicies || f.word == wordSlow
		if w.has(f.word) && (!mustAct || w.acted[f.word]) {
			words = append(words, f.word)
		}
	}
	return words
}

// meetings counts the seeds in which two features were both in force.
type meetings map[[2]string]int

func newMeetings() meetings {
	m := meetings{}
	for i, a := range features {
		for _, b := range features[i+1:] {
			m[[2]string{a.word, b.word}] = 0
		}
	}
	delete(m, [2]string{wordRehearsals, wordRelated})
	return m
}

func (m meetings) add(words []string) {
	for i, a := range words {
		for _, b := range words[i+1:] {
			m[[2]string{a, b}]++
		}
	}
}

func (m meetings) rarest() (pair string, seeds int) {
	for words, count := range m {
		if name := fmt.Sprintf("%s and %s", words[0], words[1]); pair == "" || count < seeds || count == seeds && name < pair {
			pair, seeds = name, count
		}
	}
	return pair, seeds
}
