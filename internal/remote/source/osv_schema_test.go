package source_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file is the section "Evaluation" of the OSV schema, on the order of SemVer 2.0.0. It uses nothing of the product.

type schemaRecord struct {
	ID        string           `json:"id"`
	Modified  string           `json:"modified"`
	Withdrawn string           `json:"withdrawn,omitempty"`
	Affected  []schemaAffected `json:"affected"`
}

type schemaAffected struct {
	Package  schemaPackage `json:"package"`
	Versions []string      `json:"versions,omitempty"`
	Ranges   []schemaRange `json:"ranges"`
}

type schemaPackage struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
}

type schemaRange struct {
	Type   string        `json:"type"`
	Events []schemaEvent `json:"events"`
}

type schemaEvent struct {
	Introduced   string `json:"introduced,omitempty"`
	Fixed        string `json:"fixed,omitempty"`
	LastAffected string `json:"last_affected,omitempty"`
	Limit        string `json:"limit,omitempty"`
}

func (e schemaEvent) version() string { return e.Introduced + e.Fixed + e.LastAffected + e.Limit }

// semantic lets numbers have leading zeros, as Bitnami's 2023.03.13 has.
var semantic = regexp.MustCompile(`^(\d+)\.(\d+)\.(\d+)(?:-([0-9A-Za-z.-]+))?(?:\+[0-9A-Za-z.-]+)?$`)

type semanticVersion struct {
	numbers    [3]int
	prerelease string
}

func (v semanticVersion) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%d.%d.%d-%s", v.numbers[0], v.numbers[1], v.numbers[2], v.prerelease), "-")
}

// readSemantic puts "0", and what is no version, before all versions.
func readSemantic(text string) (v semanticVersion, ok bool) {
	match := semantic.FindStringSubmatch(text)
	if match == nil {
		return semanticVersion{numbers: [3]int{-1}}, false
	}
	for i := range v.numbers {
		v.numbers[i], _ = strconv.Atoi(match[i+1])
	}
	v.prerelease = match[4]
	return v, true
}

func precedence(a, b string) int {
	x, _ := readSemantic(a)
	y, _ := readSemantic(b)
	if c := slices.Compare(x.numbers[:], y.numbers[:]); c != 0 {
		return c
	}
	if x.prerelease == "" || y.prerelease == "" {
		return cmp.Compare(len(y.prerelease), len(x.prerelease))
	}
	return slices.CompareFunc(strings.Split(x.prerelease, "."), strings.Split(y.prerelease, "."), func(p, q string) int {
		switch numericP, numericQ := strings.Trim(p, "0123456789") == "", strings.Trim(q, "0123456789") == ""; {
		case numericP && numericQ:
			return cmp.Or(cmp.Compare(len(p), len(q)), strings.Compare(p, q))
		case numericP:
			return -1
		case numericQ:
			return 1
		}
		return strings.Compare(p, q)
	})
}

func (r schemaRecord) isVulnerable(pkg schemaPackage, v string) bool {
	return slices.ContainsFunc(r.Affected, func(a schemaAffected) bool {
		return a.Package == pkg && (slices.ContainsFunc(a.Versions, func(listed string) bool { return precedence(v, listed) == 0 }) ||
			slices.ContainsFunc(a.Ranges, func(r schemaRange) bool { return r.includes(v) }))
	})
}

func (r schemaRange) includes(v string) (vulnerable bool) {
	sorted := slices.Clone(r.Events)
	slices.SortStableFunc(sorted, func(a, b schemaEvent) int { return precedence(a.version(), b.version()) })
	for _, event := range sorted {
		switch {
		case event.Introduced != "" && precedence(v, event.Introduced) >= 0:
			vulnerable = true
		case event.Fixed != "" && precedence(v, event.Fixed) >= 0:
			vulnerable = false
		case event.LastAffected != "" && precedence(v, event.LastAffected) > 0:
			vulnerable = false
		}
	}
	return vulnerable && r.beforeLimits(v)
}

func (r schemaRange) beforeLimits(v string) bool {
	limits := slices.DeleteFunc(slices.Clone(r.Events), func(e schemaEvent) bool { return e.Limit == "" })
	return len(limits) == 0 ||
		slices.ContainsFunc(limits, func(e schemaEvent) bool { return strings.Contains(e.Limit, "*") || precedence(v, e.Limit) < 0 })
}
