package version_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
)

func v(text string) version.Version { return Must(version.Parse(text)) }

func all(texts string) (versions []version.Version) {
	for text := range strings.FieldsSeq(texts) {
		versions = append(versions, v(text))
	}
	return versions
}

var _ = Describe("a version", func() {
	DescribeTable("is taken apart", func(text, numbers, family string, prerelease bool) {
		Expect(v(text).String()).To(Equal(text))
		Expect(v(text).Numbers()).To(Equal(numbers))
		Expect(v(text).Family()).To(Equal(family))
		Expect(v(text).Prerelease()).To(Equal(prerelease))
	},
		EntryDescription("%[1]q"),
		Entry(nil, "7.2.10", "7.2.10", "x.x.x", false),
		Entry(nil, " V7.2.10–Alpine ", "7.2.10", "x.x.x-alpine", false),
		Entry(nil, "24.04", "24.04", "x.x", false),
		Entry(nil, "1.2.3.4+k3s1", "1.2.3.4", "x.x.x.x+k3s#", false),
		Entry(nil, "7.2.4-debian-12-r10", "7.2.4", "x.x.x-debian-12", false),
		Entry(nil, "7.4.0RC6", "7.4.0", "x.x.x", true),
		Entry(nil, "19beta3-alpine", "19", "x-alpine", true),
		Entry(nil, "7.4-rc-fpm-alpine3.10", "7.4", "x.x-fpm-alpine3.10", true),
		Entry(nil, "1.0.1-rc.9", "1.0.1", "x.x.x", true),
		Entry(nil, "1.0.1-alpine-rc-2", "1.0.1", "x.x.x-alpine-2", true),
		Entry(nil, "2.0.0.M1", "2.0.0", "x.x.x", true),
		Entry(nil, "3.13.0a1", "3.13.0", "x.x.x", true),
		Entry(nil, "1.0-SNAPSHOT", "1.0", "x.x", true),
		Entry(nil, "1.0-prebuilt", "1.0", "x.x-prebuilt", false),
		Entry(nil, "1.1.1a", "1.1.1", "x.x.x-a", false),
		Entry(nil, "1.2.3_b1", "1.2.3", "x.x.x", false),
		Entry(nil, "1.2.3-rc.1_b1", "1.2.3", "x.x.x", true),
		Entry(nil, "17.0.9_9-jre", "17.0.9", "x.x.x-jre", false),
		Entry(nil, "1.2.3-linux_arm64", "1.2.3", "x.x.x-linux_arm64", false),
		Entry(nil, "16.4-27-bookworm", "16.4", "x.x-#x-bookworm", false),
		Entry(nil, "20240101", "20240101", "dddddddd", false),
		Entry(nil, "2024.1.1", "2024.1.1", "year.x.x", false),
		Entry(nil, "v3.60.1-v4.173.1", "3.60.1", "x.x.x-v4.173.1", false),
	)

	DescribeTable("is refused", func(text, cause string) {
		Expect(version.Parse(text)).Error().To(MatchError(ContainSubstring(cause)))
	},
		EntryDescription("%.20q: %s"),
		Entry(nil, "", "start with a number"), Entry(nil, "latest", `"latest"`), Entry(nil, "7.2.x", "range"),
		Entry(nil, "7.2.", "letters and digits"), Entry(nil, "7,2", "letters and digits"), Entry(nil, "7.2 alpine", "letters and digits"),
		Entry(nil, "1.2.3.4.5.6.7", "more than 6"), Entry(nil, strings.Repeat("9", 20), "too large"), Entry(nil, strings.Repeat("1", 200), "longer"),
	)

	It("is ordered by numbers", func() {
		rising := all(`1.0.1-dev 1.0.1-alpha 1.0.1-alpha.1 1.0.1-alpha.beta 1.0.1beta2 1.0.1-beta.11 1.0.1-rc 1.0.1-rc9
			1.0.1-RC10 1.0.1-rc-11 1.0.1 1.0.1-r0 1.0.1-r9 1.0.1-r10 1.0.1.1 v1.0.9 1.0.10 1.9 1.10 2`)
		for i, a := range rising {
			for j, b := range rising {
				Expect(version.Compare(a, b)).To(Equal(cmp.Compare(i, j)), "%s and %s", a, b)
			}
		}
		Expect(version.Compare(v("v17.02+a"), v("17.2.0+b"))).To(BeZero())
	})

	It("has a total order", func() {
		r := rand.New(rand.NewPCG(1, 2))
		pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
		versions := make([]version.Version, 400)
		for i := range versions {
			versions[i] = v(pick("", "v") + pick("1", "1.0", "1.00.0", "1.9", "1.10") +
				pick("", "", "rc1", "-rc.01", "-rc.1.a", "-rc.a", "-rc10", "-beta", "-dev.0", "-dev") +
				pick("", "-alpine", "-3", "-gke.9", "-gke.10", "-ls7") + pick("", "-r0", "-r09", "-r10", "-p2") + pick("", "+b", "+k3s1", "+k3s2"))
		}
		slices.SortFunc(versions, version.Compare)
		ranks := make([]int, len(versions))
		for i := 1; i < len(versions); i++ {
			ranks[i] = ranks[i-1] + version.Compare(versions[i], versions[i-1])
		}
		for i, a := range versions {
			for j, b := range versions {
				if version.Compare(a, b) != cmp.Compare(ranks[i], ranks[j]) {
					Fail(a.String() + " and " + b.String() + " are out of order")
				}
			}
		}
	})

	It("knows its lines", func() {
		Expect(v("v7.2.10-alpine").Line(version.Patch)).To(Equal("7.2"))
		Expect(v("v7.2.10-alpine").Line(version.Minor)).To(Equal("7"))
		Expect(v("v7.2.10-alpine").Line(version.Major)).To(BeEmpty())
		Expect(v("18").Line(version.Patch)).To(Equal("18"))
		Expect(version.SameMajor(v("7.2"), v("v7.4.1"))).To(BeTrue())
		Expect(version.SameMajor(v("7.2"), v("8.2"))).To(BeFalse())
	})

	DescribeTable("can be moved", func(allow version.Allow, text string, want bool) {
		Expect(allow.CanMove(v(text))).To(Equal(want))
	},
		EntryDescription("by %s from %s: %t"),
		Entry(nil, version.Patch, "7.2.4", true), Entry(nil, version.Patch, "16.4", false), Entry(nil, version.Patch, "18", false),
		Entry(nil, version.Patch, "16.4-r1", true), Entry(nil, version.Patch, "16.4rc1", true),
		Entry(nil, version.Minor, "16.4", true), Entry(nil, version.Minor, "18", false), Entry(nil, version.Major, "18", true),
	)
})

func FuzzParse(f *testing.F) {
	f.Add("7.2.4-debian-12-r9", "v7.2.4-debian-12-r10")
	f.Add("1.0.1-rc.9_b1", "1.0.1RC10+x")
	f.Add("v3.60.1-v4.173.1", "20240101")
	f.Add("MYSQL_8_0_36", "8.0.mysql_aurora.3.05.2")
	f.Add("RELEASE.2024-05-10T01-41-38Z", "17.0.4.1_1-jre")
	f.Add("2022-CU9-ubuntu-22.04", "v1.30.2+rke2r1")
	f.Fuzz(func(t *testing.T, x, y string) {
		a, errA := version.Parse(x)
		b, errB := version.Parse(y)
		if errA != nil || errB != nil {
			return
		}
		if a.String() != x || version.Compare(a, a) != 0 || version.Compare(a, b) != -version.Compare(b, a) {
			t.Fatalf("%q and %q do not compare consistently", x, y)
		}
		if a.Outdates(b) && b.Outdates(a) {
			t.Fatalf("%q and %q outdate one another", x, y)
		}
		if rules, err := version.NewRules(nil, version.Major, "", []string{y}, true); err != nil || !rules.Excludes(b) {
			t.Fatalf("%q does not exclude itself: %v", y, err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		if _, err := version.Parse("7.2.4-debian-12-r10"); err != nil {
			b.Fatal(err)
		}
	}
}

var _ = DescribeTable("A running version has reached its target", func(running, from, to string, want bool) {
	parse := func(s string) version.Version {
		v, err := version.Parse(s)
		Expect(err).NotTo(HaveOccurred())
		return v
	}
	Expect(version.Reached(parse(running), parse(from), parse(to))).To(Equal(want))
},
	Entry(nil, "15.6", "15.6", "15.7", false),
	Entry(nil, "15.7", "15.6", "15.7-alpine", true),
	Entry(nil, "6.2.6", "6.0", "6.2", true),
	Entry(nil, "6.2.6", "6.2", "6.0", false),
	Entry(nil, "15.7", "15.7", "15.6", false),
	Entry(nil, "15.7", "15.8", "15.6", true),
)
