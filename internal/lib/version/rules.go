package version

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

const (
	// MaxConstraintLength is the most bytes in a constraint.
	MaxConstraintLength = 512
	// MaxExcludes is the most excluded versions in one set of rules.
	MaxExcludes = 1000
)

// Allow is the largest step that an upgrade may take. Empty means Patch.
type Allow string

// The steps, from the smallest.
const (
	Patch Allow = "Patch"
	Minor Allow = "Minor"
	Major Allow = "Major"
)

// fixed returns how many leading numbers must stay as they are.
func (a Allow) fixed() int {
	switch a {
	case Major:
		return 0
	case Minor:
		return 1
	default:
		return 2
	}
}

// Permits reports whether to is on the same line as from, in either direction.
func (a Allow) Permits(from, to Version) bool {
	return a == Major || a == Minor && SameMajor(from, to) || SameMinor(from, to)
}

// CanMove reports whether v has anything that a may raise: a number, a counter
// or a prerelease. Patch can never move 16.4.
func (a Allow) CanMove(v Version) bool {
	return v.parts > a.fixed() || v.rebuild != "" || v.Prerelease()
}

// A RuleError says which argument of NewRules is wrong.
type RuleError struct {
	// Field is "allow", "constraint" or "exclude".
	Field string
	// Index is the position in exclude.
	Index int
	Err   error
}

func (e *RuleError) Error() string {
	if e.Field == "exclude" {
		return fmt.Sprintf("exclude[%d]: %v", e.Index, e.Err)
	}
	return fmt.Sprintf("%s: %v", e.Field, e.Err)
}

func (e *RuleError) Unwrap() error { return e.Err }

// Rules decide which versions are upgrades. A copy may be given another Allow.
type Rules struct {
	Allow Allow

	constraint     *semver.Constraints
	constraintText string
	exclude        []Version
	prereleases    bool
}

// NewRules checks and compiles the rules. It reads the excluded versions by the pattern, which may be nil. Its errors are of type *RuleError.
func NewRules(p *Pattern, allow Allow, constraint string, exclude []string, prereleases bool) (Rules, error) {
	r := Rules{prereleases: prereleases}
	switch tidy(string(allow)) {
	case "", "patch":
		r.Allow = Patch
	case "minor":
		r.Allow = Minor
	case "major":
		r.Allow = Major
	default:
		return Rules{}, &RuleError{Field: "allow", Err: fmt.Errorf("cannot allow %s: use Patch, Minor or Major", quote(string(allow)))}
	}
	if err := r.constrain(constraint); err != nil {
		return Rules{}, &RuleError{Field: "constraint", Err: err}
	}
	if len(exclude) > MaxExcludes {
		return Rules{}, &RuleError{"exclude", MaxExcludes, fmt.Errorf("cannot exclude more than %d versions; use a constraint", MaxExcludes)}
	}
	for i, text := range exclude {
		v, err := p.Parse(text)
		if err != nil {
			// 7.2 already excludes every 7.2.x, so a wildcard adds nothing.
			for _, wildcard := range []string{".x", ".*", ".x", ".*"} {
				text = strings.TrimSuffix(tidy(text), wildcard)
			}
			v, err = Parse(text)
		}
		if err != nil {
			return Rules{}, &RuleError{"exclude", i, err}
		}
		r.exclude = append(r.exclude, v)
	}
	return r, nil
}

func (r *Rules) constrain(text string) (err error) {
	if len(text) > MaxConstraintLength {
		return fmt.Errorf("cannot read the constraint %s: it is longer than %d bytes", quote(text), MaxConstraintLength)
	}
	if r.constraintText = strings.Join(strings.Fields(tidy(text)), " "); r.constraintText == "" {
		return nil
	}
	if r.constraint, err = semver.NewConstraint(r.constraintText); err != nil {
		return fmt.Errorf(`cannot read the constraint %s: write it like "<8", "7.2.x" or ">=7.2, <8"`, quote(text))
	}
	return nil
}

// Unbounded are the same rules without allow and the constraint.
func (r Rules) Unbounded() Rules {
	r.Allow, r.constraint = Major, nil
	return r
}

// Excludes reports whether v is excluded. Numbers alone cover every version
// that starts with them. With a suffix they cover only that version, and its
// rebuilds unless they name one.
func (r Rules) Excludes(v Version) bool {
	for i := range r.exclude {
		e := &r.exclude[i]
		if !slices.Equal(e.numbers[:e.parts], v.numbers[:e.parts]) || e.prefix != "" && e.prefix != v.prefix {
			continue
		}
		if e.variant == "" && e.rebuild == "" && e.build == "" && !e.Prerelease() {
			return true
		}
		rebuilt := *e
		if v.against(*e) == 0 {
			rebuilt.rebuild = v.rebuild
		}
		if e.variant == v.variant && Compare(rebuilt, v) == 0 && (e.build == "" || e.build == v.build) {
			return true
		}
	}
	return false
}

// Refuses returns why to is not a permitted upgrade of from, as a clause for
// people, or "" if it is one.
func (r Rules) Refuses(from, to Version) string {
	// The detail is joined only here, so that Upgrades builds no texts.
	clause, detail := r.refusal(from, to)
	if detail == "" {
		return clause
	}
	return fmt.Sprintf(clause, detail)
}

func (r Rules) refusal(from, to Version) (clause, detail string) {
	switch {
	case from.family != to.family || from.parts == 0:
		return "it is another variant", ""
	case Compare(to, from) <= 0:
		return "it is not higher than %s", from.text
	case !r.Allow.Permits(from, to):
		return "allow: %s does not reach it", string(cmp.Or(r.Allow, Patch))
	case r.Excludes(to):
		return "it is excluded", ""
	// Only the numbers are checked: to semver, every variant is a prerelease.
	case r.constraint != nil && !r.constraint.Check(semver.New(to.numbers[0], to.numbers[1], to.numbers[2], "", "")):
		return "it does not meet the constraint %s", r.constraintText
	case to.Prerelease() && !r.prereleases:
		return "it is a prerelease", ""
	}
	return "", ""
}

// Upgrades returns the permitted upgrades of from among offered, highest first.
// Of equal versions, the one spelled most like from comes first.
func (r Rules) Upgrades(from Version, offered []Version) []Version {
	var upgrades []Version
	for i := range offered {
		if offered[i].family != from.family {
			continue
		}
		if clause, _ := r.refusal(from, offered[i]); clause == "" {
			upgrades = append(upgrades, offered[i])
		}
	}
	unlike := func(v Version) (n int) {
		if isDigit(v.text[0]) != isDigit(from.text[0]) {
			n += 2
		}
		if v.build != from.build {
			n++
		}
		return n
	}
	slices.SortFunc(upgrades, func(a, b Version) int {
		if c := Compare(b, a); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(unlike(a), unlike(b)), compareNaturally(b.build, a.build), compareNaturally(strings.ToLower(b.text), strings.ToLower(a.text)), strings.Compare(a.text, b.text))
	})
	return slices.Compact(upgrades)
}
