package version

import (
	"fmt"
	"regexp"
	"strings"
)

// A stage is how far a prerelease is from its release.
type stage int8

const (
	development stage = iota - 6
	alpha
	beta
	milestone
	preview
	candidate
	released
)

var stages = map[string]stage{
	"dev": development, "devel": development, "snapshot": development, "nightly": development,
	"canary": development, "next": development, "unstable": development, "experimental": development,
	"alpha": alpha, "a": alpha, "beta": beta, "b": beta, "milestone": milestone, "m": milestone,
	"ea": preview, "pre": preview, "preview": preview, "prerelease": preview, "rc": candidate, "cr": candidate,
}

// A counter is a word whose number counts the builds of one version. The number after any other word may name
// a base or a runtime, as in jdk17, so it must stay.
type counter int

const (
	// ofRelease counters may be absent: a version without one is the first build.
	ofRelease counter = iota + 1
	// ofVendor counters also name a variant, so the word must stay.
	ofVendor
)

var counters = map[string]counter{
	"r": ofRelease, "rev": ofRelease, "p": ofRelease, "pl": ofRelease, "patch": ofRelease, "post": ofRelease, "hotfix": ofRelease,
	"sp": ofRelease, "u": ofRelease, "gdr": ofRelease, "rds": ofRelease, "security": ofRelease,
	"gke": ofVendor, "eksbuild": ofVendor, aurora: ofVendor, "k3s": ofVendor, "k0s": ofVendor, "rke2r": ofVendor,
	"rancher": ofVendor, "vmware": ofVendor, "ls": ofVendor, "ce": ofVendor, "ee": ofVendor, "build": ofVendor,
}

// runtimes are the words after + whose number must stay. Other numbers there are metadata.
var runtimes = map[string]bool{"cu": true, "cuda": true, "rocm": true, "deb": true, "el": true, "ubuntu": true, "py": true, "jdk": true, "pg": true}

var (
	// vendorBuild is how Percona counts, as in 8.0.36-28.1. It leaves out 3.9, 17.0 and 22.04, which are runtimes and bases.
	vendorBuild = regexp.MustCompile(`^[1-9]\d\.[1-9]$`)
	// securityRelease is how Grafana counts the fixes of a release: 11.2.2-security-01 as a tag, and 11.2.2+security-01 in Git.
	securityRelease = regexp.MustCompile(`[-+_]security-?(\d)`)
	// plainMetadata is a build's number or commit, which says nothing of a variant.
	plainMetadata = regexp.MustCompile(`^(?:g?[0-9a-f]{6,}(?:$|[.-])|\d|(?:b|build|sha|git|commit)(?:$|[^a-z]))`)
)

// readSuffix sorts what follows the numbers into prerelease, counters, variant and metadata. It returns the shapes that count.
func (v *Version) readSuffix(suffix, shapes string) string {
	if strings.Contains(suffix, "security") {
		suffix = securityRelease.ReplaceAllString(suffix, "-security$1")
	}
	suffix, build, _ := strings.Cut(suffix, "+")
	attached := true
	for segment := range strings.SplitSeq(suffix, "-") {
		// A tag cannot hold +, so Java and Helm write _. Elsewhere (linux_arm64, 1.2.3_alpine) that is part of a variant.
		head, tail, _ := strings.Cut(segment, "_")
		switch s, _ := stageOf(head, attached); {
		case attached && head == "" && v.parts >= 3 && isNumber(tail):
			// Java leaves out a fourth number that is zero.
			segment, shapes = "", strings.Join(strings.Split(shapes, ".")[:3], ".")
			v.count(revision, tail)
		case v.parts == 3 && strings.ContainsAny(tail, "0123456789") && (attached && head == "" || s != released):
			segment, build = head, tail+build
		}
		if segment = strings.TrimLeft(segment, separators); segment != "" {
			v.readSegment(segment, attached, shapes)
		}
		attached = false
	}
	v.readBuild(build)
	return shapes
}

func (v *Version) readSegment(segment string, attached bool, shapes string) {
	word, number := cutCounter(segment)
	unmarked := v.rebuild == "" && v.variant == ""
	switch s, pre := stageOf(segment, attached); {
	case s != released && v.stage == released:
		v.stage, v.pre = s, pre
	case s != released, v.stage != released && v.variant == "" && isNumber(segment):
		v.pre += "." + segment
	// To SQL Server, cu is a cumulative update. To others it is CUDA.
	case counters[word] == ofRelease, word == "cu" && shapes == year:
		v.count(word, number)
	// On its own, b may mean beta.
	case counters[word] == ofVendor, word == "b" && (v.rebuild != "" || v.parts > 3):
		v.count(word, number)
		v.variant += "-" + word + "#"
		if word == aurora {
			v.vendor = readVendorLine(number)
		}
	case unmarked && isNumber(segment):
		// 16.4-2 is a rebuild to image makers and a prerelease to semver. In a family of its own, it is safe under both readings.
		v.count(revision, segment)
		v.variant = "-#" + shape(segment)
	case unmarked && v.parts == 3 && (vendorBuild.MatchString(segment) || v.followsPatch(segment)):
		v.count(revision, segment)
		v.variant = "-#x.x"
	default:
		v.variant += "-" + segment
	}
}

// followsPatch is true of Percona's first builds of a line, 8.4.0-1.1 and 8.4.2-2.1.
func (v *Version) followsPatch(segment string) bool {
	return v.numbers[0] >= 8 && segment == fmt.Sprintf("%d.1", max(v.numbers[2], 1))
}

// readBuild reads what follows a +. Its first word names a variant, unless it is plain metadata.
func (v *Version) readBuild(build string) {
	v.build = build
	letters, _ := cutWhile(build, isLetter)
	switch word, number := cutCounter(build); {
	case build == "", plainMetadata.MatchString(build):
	case counters[word] == ofVendor:
		v.count(word, number)
		v.variant += "+" + word + "#"
	case runtimes[letters], !strings.ContainsAny(build, "0123456789"):
		v.variant += "+" + build
	default:
		v.variant += "+" + letters
	}
}

// revision is the word of a counter that has none.
const revision = "r"

func (v *Version) count(word, number string) {
	if word == "rev" {
		word = revision
	}
	v.rebuild, v.counted = strings.TrimPrefix(v.rebuild+"."+number, "."), v.counted+word+" "
}

// cutCounter splits gke.900, k3s2 or mysql_aurora.3.05.2 into a word and its numbers. Both are empty for a segment of another form.
func cutCounter(segment string) (word, number string) {
	word = strings.TrimRight(segment, "0123456789.")
	if number = strings.TrimLeft(segment[len(word):], "."); word == "" || number == "" {
		return "", ""
	}
	return word, number
}

// stageOf reads a segment such as rc, rc6 or beta.2, and returns its stage and
// what follows the name.
func stageOf(segment string, attached bool) (stage, string) {
	name, pre := cutWhile(segment, isLetter)
	s, known := stages[name]
	digits, rest := cutWhile(pre, isDigit)
	switch {
	case !known:
		return released, ""
	// One letter is too easily something else: 1.1.1a, 8-b08, a commit hash.
	case len(name) == 1 && (digits == "" || rest != "" || !attached && s != milestone):
		return released, ""
	}
	return s, pre
}
