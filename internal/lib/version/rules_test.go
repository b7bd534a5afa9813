package version_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
)

func allowing(allow version.Allow) version.Rules {
	return Must(version.NewRules(nil, allow, "", nil, false))
}

var _ = Describe("rules", func() {
	DescribeTable("list upgrades, highest first", func(allow version.Allow, prereleases bool, from, offered, want string) {
		versions := all(offered)
		got := Must(version.NewRules(nil, allow, "", nil, prereleases)).Upgrades(v(from), versions)
		Expect(fmt.Sprint(got)).To(Equal("[" + want + "]"))
		Expect(versions).To(Equal(all(offered)))
	},
		Entry("by numbers", version.Patch, false, "7.2.8", "7.2.9 7.2.10 7.2.8 7.3.0 7.2.11-rc1", "7.2.10 7.2.9"),
		Entry("with prereleases", version.Patch, true, "1.0.0", "1.0.1-rc9 1.0.1-rc10", "1.0.1-rc10 1.0.1-rc9"),
		Entry("of the same variant", version.Patch, false, "7.2.4-debian-12-r8",
			"7.2.4-debian-12-r9 7.2.4-debian-12-r10 7.2.4-debian-13-r0", "7.2.4-debian-12-r10 7.2.4-debian-12-r9"),
		Entry("above what is running", version.Minor, false, "15.6", "15.5", ""),
		Entry("with as many parts", version.Major, false, "16.4", "17 16.5 16.5.1", "16.5"),
		Entry("without dates", version.Major, false, "17", "20240101 2024 240101 18", "18"),
		Entry("without dated parts", version.Major, false, "7.2.4", "2024.01.01 7.2.20240101 7.2.5", "7.2.5"),
		Entry("among dates", version.Major, false, "20231231", "20240101 18", "20240101"),
		Entry("never from plain to a bare number", version.Patch, false, "1.2.3", "1.2.4-1", ""),
		Entry("by a bare rebuild number", version.Patch, false, "16.4-9", "16.4-10", "16.4-10"),
		Entry("with the same prefix first", version.Patch, false, "v1.0.0", "1.0.1 v1.0.1 1.0.1", "v1.0.1 1.0.1"),
		Entry("with no prefix first", version.Patch, false, "1.0.0", "v1.0.1 1.0.1+b9 1.0.1+b10 1.0.1", "1.0.1 1.0.1+b10 1.0.1+b9 v1.0.1"),
	)

	DescribeTable("say why they refuse", func(allow version.Allow, to, want string) {
		r := Must(version.NewRules(nil, allow, " <8 ", []string{"7.2.9"}, false))
		Expect(r.Refuses(v("7.2.8-alpine"), v(to))).To(Equal(want))
	},
		EntryDescription("%s to %s: %q"),
		Entry(nil, version.Patch, "7.2.10-alpine", ""),
		Entry(nil, version.Allow("minor"), "7.4.0-alpine", ""),
		Entry(nil, version.Patch, "7.2.8-alpine", "it is not higher than 7.2.8-alpine"),
		Entry(nil, version.Patch, "7.2.10", "it is another variant"),
		Entry(nil, version.Allow(""), "7.4.0-alpine", "allow: Patch does not reach it"),
		Entry(nil, version.Patch, "7.2.9-alpine", "it is excluded"),
		Entry(nil, version.Major, "8.0.0-rc1-alpine", "it does not meet the constraint <8"),
		Entry(nil, version.Patch, "7.2.10-rc1-alpine", "it is a prerelease"),
	)

	DescribeTable("exclude", func(exclude, covered, spared string) {
		r := Must(version.NewRules(nil, version.Patch, "", []string{exclude}, false))
		Expect(all(covered)).To(HaveEach(Satisfy(r.Excludes)))
		Expect(all(spared)).NotTo(ContainElement(Satisfy(r.Excludes)))
	},
		EntryDescription("%[1]s"),
		Entry(nil, "7.2.5", "7.2.5 v7.2.5 7.2.5-alpine 7.2.5-debian-12-r3", "7.2.50 7.2.6 7.2"),
		Entry(nil, "7.2", "7.2 7.2.5", "7.20.0 7.3.0"),
		Entry(nil, "7.2.X", "7.2.5", "7.3.0"),
		Entry(nil, "7.2.5-alpine", "7.2.5-alpine 7.2.5-alpine-r1", "7.2.5 7.2.5-alpine3.20 7.2.6-alpine"),
		Entry(nil, "7.2.5-debian-12-r3", "7.2.5-debian-12-r3", "7.2.5-debian-12-r4 7.2.5-debian-12"),
		Entry(nil, "7.2.5-rc1", "7.2.5RC1", "7.2.5 7.2.5-rc2"),
		Entry(nil, "7.2.5+b1", "7.2.5+b1 7.2.5_b1", "7.2.5+b2"),
	)

	DescribeTable("name the wrong argument", func(allow, constraint string, exclude []string, field string, index int) {
		_, err := version.NewRules(nil, version.Allow(allow), constraint, exclude, false)
		var e *version.RuleError
		Expect(errors.As(err, &e)).To(BeTrue())
		Expect(e).To(And(HaveField("Field", field), HaveField("Index", index), MatchError(HavePrefix(field))))
	},
		Entry("allow", "Any", "", nil, "allow", 0),
		Entry("constraint", "", "below 8", nil, "constraint", 0),
		Entry("long constraint", "", strings.Repeat("<8 ", 500), nil, "constraint", 0),
		Entry("exclude", "", "", []string{"7.2.5", "latest"}, "exclude", 1),
	)
})

var _ = Describe("real tags", func() {
	readable := func(tags []string) (versions []version.Version) {
		for _, tag := range tags {
			if parsed, err := version.Parse(tag); err == nil {
				versions = append(versions, parsed)
			}
		}
		return versions
	}
	php := func() []version.Version {
		var list struct{ Tags []string }
		Expect(json.Unmarshal(UpstreamData("php-tags.json"), &list)).To(Succeed())
		return readable(list.Tags)
	}
	postgres := func() []version.Version {
		var tags []string
		for line := range strings.Lines(string(UpstreamData("postgres-official-images.txt"))) {
			if list, ok := strings.CutPrefix(line, "Tags:"); ok {
				tags = append(tags, strings.Fields(strings.ReplaceAll(list, ",", " "))...)
			}
		}
		return readable(tags)
	}

	DescribeTable("are selected", func(tags func() []version.Version, from, constraint string, count int, highest string) {
		got := Must(version.NewRules(nil, version.Major, constraint, nil, false)).Upgrades(v(from), tags())
		Expect(got).To(HaveLen(count))
		if count > 0 {
			Expect(got[0].String()).To(Equal(highest))
		}
	},
		Entry("PHP x.y.z", php, "0.0.0", "", 183, "7.3.12"),
		Entry("PHP 7.2.x", php, "0.0.0", "7.2.x", 26, "7.2.25"),
		Entry("PHP 7.1.x", php, "0.0.0", "7.1.x", 34, "7.1.33"),
		Entry("PHP 7.0.x", php, "0.0.0", "7.0.x", 34, "7.0.33"),
		Entry("PHP 5.y.z", php, "0.0.0", "5.x", 76, "5.6.40"),
		Entry("PHP 7.2.x-alpine", php, "0.0.0-alpine", "7.2.x", 26, "7.2.25-alpine"),
		Entry("PHP x.y.z-fpm-alpine", php, "0.0.0-fpm-alpine", "", 131, "7.3.12-fpm-alpine"),
		Entry("PHP x.y", php, "0.0", "", 8, "7.3"),
		Entry("PostgreSQL x.y.z", postgres, "0.0.0", "", 0, ""),
		Entry("PostgreSQL x.y", postgres, "0.0", "", 5, "18.6"),
		Entry("PostgreSQL 17.y", postgres, "0.0", "17.x", 1, "17.11"),
		Entry("PostgreSQL 16.y-alpine", postgres, "0.0-alpine", "16.x", 1, "16.15-alpine"),
		Entry("PostgreSQL 17.y-bookworm", postgres, "0.0-bookworm", "17.x", 1, "17.11-bookworm"),
		Entry("PostgreSQL x", postgres, "0", "", 5, "18"),
	)

	It("are all read if they start with a digit, and their prereleases known", func() {
		stable := func(v version.Version) bool { return !v.Prerelease() }
		Expect(php()).To(HaveLen(3491 - 83))
		Expect(slices.DeleteFunc(php(), stable)).To(HaveLen(553 + 71))
		Expect(slices.DeleteFunc(postgres(), stable)).To(HaveLen(6))
	})

	It("never lead to PostgreSQL's beta", func() {
		tags := postgres()
		for _, from := range tags {
			Expect(fmt.Sprint(allowing(version.Major).Upgrades(from, tags))).NotTo(ContainSubstring("beta"))
		}
	})
})
