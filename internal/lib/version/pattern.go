package version

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// MaxPatternLength is the most bytes in a pattern.
const MaxPatternLength = 512

const patternCure = `write it like 'b(?P<build>\d+)-(?P<major>\d+)\.(?P<minor>\d+)\.(?P<patch>\d+)'`

// numberGroups are in the order of a version's numbers.
var numberGroups = []string{"major", "minor", "patch"}

var otherGroups = []string{"build", "prerelease", "variant"}

// A Pattern reads a spelling that is not built in. A nil Pattern reads those that are.
type Pattern struct{ whole *regexp.Regexp }

// NewPattern compiles a regular expression with named groups. It returns nil for an empty one.
func NewPattern(expression string) (*Pattern, error) {
	if expression = strings.TrimSpace(expression); expression == "" {
		return nil, nil //nolint:nilnil // As documented.
	} else if len(expression) > MaxPatternLength {
		return nil, fmt.Errorf("is longer than %d bytes; %s", MaxPatternLength, patternCure)
	}
	// It is compiled alone first, so that it cannot close the group that anchors it.
	parsed, err := regexp.Compile(expression)
	if err == nil {
		parsed, err = regexp.Compile(`^(?:` + expression + `)$`)
	}
	if err != nil {
		return nil, fmt.Errorf("is not a regular expression (%w); %s", err, patternCure)
	}
	names := parsed.SubexpNames()
	for i, name := range names {
		switch {
		case name == "":
		case !slices.Contains(numberGroups, name) && !slices.Contains(otherGroups, name):
			return nil, fmt.Errorf("has a group named %s, but the names are %s; %s", quote(name), text.Join(slices.Concat(numberGroups, otherGroups)), patternCure)
		case slices.Contains(names[:i], name):
			return nil, fmt.Errorf("has two groups named %s; %s", name, patternCure)
		}
	}
	if !slices.Contains(names, "major") || slices.Contains(names, "patch") && !slices.Contains(names, "minor") {
		return nil, errors.New("needs a group named major, and one named minor if it has one named patch; " + patternCure)
	}
	return &Pattern{parsed}, nil
}

var errMismatch = errors.New("it does not match the policy's spec.version.pattern; correct the value or the pattern")

// Parse reads a version that an instance has or a source lists.
func (p *Pattern) Parse(spelled string) (Version, error) {
	if p == nil {
		return Parse(spelled)
	}
	v := Version{text: spelled}
	if err := v.match(p.whole); err != nil {
		return Version{}, &parseError{spelled, err}
	}
	return v, nil
}

// ParseTyped also takes the built-in spellings, because people and services often give only the numbers.
func (p *Pattern) ParseTyped(typed string) (Version, error) {
	v, err := p.Parse(typed)
	if err != nil && p != nil {
		return Parse(typed)
	}
	return v, err
}

func (v *Version) match(pattern *regexp.Regexp) error {
	if len(v.text) > MaxLength {
		return errTooLong
	}
	match := pattern.FindStringSubmatch(strings.TrimSpace(v.text))
	group := func(name string) string {
		if at := pattern.SubexpIndex(name); at >= 0 && match != nil {
			return strings.ToLower(match[at])
		}
		return ""
	}
	var numbers []string
	for _, name := range numberGroups {
		if group(name) == "" {
			break
		}
		if numbers = append(numbers, group(name)); !isNumber(group(name)) {
			return fmt.Errorf("the group %s of the policy's spec.version.pattern gives something that is not a number", name)
		} else if err := v.addNumber(group(name)); err != nil {
			return err
		}
	}
	if v.parts == 0 {
		return errMismatch
	}
	if pre := strings.TrimLeft(group("prerelease"), separators); pre != "" {
		if v.stage, v.pre = stageOf(pre, true); v.stage == released {
			v.stage, v.pre = development, pre
		}
	}
	if variant := group("variant"); variant != "" {
		v.variant = "-" + variant
	}
	// The pattern says what is alike, so the number of parts does not count.
	v.numeric, v.family = strings.Join(numbers, "."), "pattern"+v.variant
	if build := group("build"); build != "" {
		v.count(revision, build)
	}
	return nil
}
