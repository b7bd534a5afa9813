package version_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
)

var _ = Describe("A path", func() {
	It("skips no stop and no line, and ends only where every further hop would", func() {
		type numbers struct{ major, minor, patch int }
		r, rules := rand.New(rand.NewPCG(3, 4)), Must(version.NewRules(nil, version.Major, "", nil, false))
		known, long := map[string]numbers{}, 0
		random := func() version.Version {
			n := numbers{r.IntN(4), r.IntN(4), r.IntN(3)}
			name := fmt.Sprintf("%d.%d.%d", n.major, n.minor, n.patch)
			known[name] = n
			return v(name)
		}
		line := func(x version.Version) int { return known[x.String()].major*10 + known[x.String()].minor }
		for range 3000 {
			offered := make([]version.Version, 1+r.IntN(30))
			for i := range offered {
				offered[i] = random()
			}
			stop, at := random(), random()
			path := version.Path{Step: []version.Allow{"", version.Minor, version.Major}[r.IntN(3)], Stops: all(stop.Line(version.Patch))}
			for hops := 1; ; hops++ {
				upgrades := slices.DeleteFunc(rules.Upgrades(at, offered), func(to version.Version) bool { return path.Refuses(at, to, offered) != "" })
				if len(upgrades) == 0 {
					next := slices.IndexFunc(offered, func(to version.Version) bool {
						return version.Compare(to, at) > 0 && line(to) <= line(at)+1
					})
					Expect(next).To(Equal(-1), "%s could go on under %+v", at, path)
					break
				}
				for _, to := range upgrades {
					from, arrival := known[at.String()], known[to.String()]
					between := func(x version.Version) bool { return line(at) < line(x) && line(x) < line(to) }
					skips := between(stop) || path.Step != "" && arrival.major > from.major+1 || path.Step == version.Minor &&
						(slices.ContainsFunc(offered, between) || line(to) > line(at)+1 && (arrival.major == from.major || arrival.minor > 0))
					Expect(skips).To(BeFalse(), "from %s to %s under %+v", at, to, path)
				}
				if at = upgrades[0]; hops == 3 {
					long++
				}
			}
		}
		Expect(long).To(BeNumerically(">", 100), "routes of three hops or more")
	})
})

func FuzzPattern(f *testing.F) {
	f.Add(`b(?P<build>\d+)-(?P<major>\d+)\.(?P<minor>\d+)`, "b41-1.2", "b7-1.3")
	f.Add(`(?P<major>\w+)(?P<prerelease>-.*)?(?P<variant>\+.*)?`, "1-rc1+a", "host:5000/db:1@sha256:ab")
	f.Fuzz(func(t *testing.T, expression, x, y string) {
		pattern, err := version.NewPattern(expression)
		if err != nil {
			return
		}
		if image := pattern.SplitImage(y); image.String() != y && image.String()+"@" != y {
			t.Fatalf("%q is put together again as %q", y, image)
		}
		a, errA := pattern.Parse(x)
		b, errB := pattern.Parse(y)
		if errA == nil && errB == nil && (a.String() != x || version.Compare(a, b) != -version.Compare(b, a)) {
			t.Fatalf("%q and %q do not compare consistently under %q", x, y, expression)
		}
	})
}
