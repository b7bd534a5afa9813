package simulation_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/dev/twin"
)

var switchOff = flag.Bool("guards", false, "Run the product without each guard in turn, and expect the tests to notice")

// These labels have a guard tested by the rollouts, the spec of a crowded history or the small world, in place of the seeds.
const inRollouts, inCrowdedHistory, inSmallWorld = "rollouts", "crowded history", "small world"

// A guardTrial names the tests that must notice that a guard is off, and what they then print.
type guardTrial struct {
	dir     string
	flags   []string
	failure string
}

// playedFor gives the trial that an entry's labels name.
func playedFor(labels []string) guardTrial {
	trial := guardTrial{dir: ".", failure: `promise \d+ is broken.*(\s+replay it with: .*)?`}
	switch {
	case slices.Contains(labels, inSmallWorld):
		trial.dir, trial.flags = "smallworld", []string{"-ginkgo.fail-fast", "-ginkgo.focus", "The small world.*" + strings.Join(labels[1:], "")}
	case slices.Contains(labels, inCrowdedHistory):
		trial.flags = []string{"-ginkgo.focus", "crowded"}
	case slices.Contains(labels, inRollouts):
		trial.flags = []string{"-ginkgo.focus", "mislead", "-rollouts", "1000", "-fail-fast", "-shape", strings.Join(labels[1:], "")}
	default:
		trial.flags = []string{"-ginkgo.focus", "every promise", "-seeds", "10000", "-shape", strings.Join(labels, ",")}
	}
	return trial
}

// caughtBySimulation is the body of a table of guards that the simulation must notice.
func caughtBySimulation(file, guard, without string) {
	itIsCaught(file, guard, without, playedFor)
}

// caughtBySpecs is the body of a table of guards that some specs in functions/ must notice.
func caughtBySpecs(specs, file, guard, without string) {
	itIsCaught(file, guard, without, func([]string) guardTrial {
		return guardTrial{dir: "../functions", flags: []string{"-ginkgo.fail-fast", "-ginkgo.focus", specs}, failure: `\[(FAIL|PANICKED!)\] .*`}
	})
}

// guardBuilder learns all guards before the first one runs, and compiles them into one program for each package of tests.
var guardBuilder twin.Builder

var _ = ReportAfterSuite("remove the programs without guards", func(Report) {
	Expect(os.RemoveAll(guardBuilder.Dir)).To(Succeed())
})

// itIsCaught switches a guard off by compiling its file with another text. The product itself has no such switch.
func itIsCaught(file, guard, without string, trialFor func(labels []string) guardTrial) {
	index := len(guardBuilder.Changes)
	change := twin.Change{Path: testkit.Must(filepath.Abs(filepath.Join("..", file))), Old: guard, New: without}
	guardBuilder.Changes = append(guardBuilder.Changes, change)
	It("is missed when it is off", func(ctx SpecContext) {
		Expect(change.Alone()).Error().NotTo(HaveOccurred(), "the guard has moved; make this entry follow it")
		if !*switchOff {
			return
		}
		if guardBuilder.Dir == "" {
			guardBuilder.Dir = testkit.Must(os.MkdirTemp("", "guards"))
		}
		spec := CurrentSpecReport()
		name, trial := spec.ContainerHierarchyTexts[1], trialFor(spec.ContainerHierarchyLabels[1])
		command := testkit.Must(guardBuilder.Command(ctx, trial.dir, index))
		play := func(more ...string) (caught, out string) {
			printed, err := command(slices.Concat(trial.flags, more, []string{"-ginkgo.no-color"})...).CombinedOutput()
			if err == nil {
				return "", string(printed)
			}
			return regexp.MustCompile(trial.failure).FindString(string(printed)), string(printed)
		}
		var caught, out string
		if seed := readGuardSeeds()[name]; seed != "" {
			caught, _ = play("-seed", seed)
		}
		if caught == "" {
			caught, out = play()
			Expect(caught).NotTo(BeEmpty(), out)
			keepGuardSeed(name, out)
		}
		if !guardBuilder.IsShared(trial.dir, index) {
			name += " (compiled alone)"
		}
		fmt.Printf("\nWithout %s, %s\n", name, caught)
	})
}

// guardSeeds has the seed that last caught each guard. That seed is only tried first, so a stale one costs time and proves nothing.
const guardSeeds = "testdata/guard_seeds.json"

func readGuardSeeds() map[string]string {
	seeds := map[string]string{}
	if stored, err := os.ReadFile(guardSeeds); err == nil {
		Expect(json.Unmarshal(stored, &seeds)).To(Succeed())
	}
	return seeds
}

func keepGuardSeed(name, out string) {
	if seed := regexp.MustCompile(`replay it with: .* -seed (\d+)`).FindStringSubmatch(out); seed != nil {
		seeds := readGuardSeeds()
		seeds[name] = seed[1]
		Expect(os.MkdirAll(filepath.Dir(guardSeeds), 0o750)).To(Succeed())
		Expect(os.WriteFile(guardSeeds, append(testkit.Must(json.MarshalIndent(seeds, "", "  ")), '\n'), 0o600)).To(Succeed())
	}
}
