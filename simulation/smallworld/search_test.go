package smallworld_test

import (
	"flag"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var wide = flag.Bool("wide", false, "Search the wider bounds too")

// maxStates fails a search that a change of the product has made endless.
const maxStates = 1_500_000

func TestSuite(t *testing.T) {
	debug.SetGCPercent(400)
	RegisterFailHandler(Fail)
	RunSpecs(t, "smallworld")
}

// A node is a state that the search has found.
type node struct {
	// from is the node from which it was first reached, by the move that what and about describe.
	from        int
	what, about string
	// calm is where the calm move leads. At the right end, that is nowhere.
	calm int
}

const nowhere = -1

type search struct {
	nodes       []node
	transitions int
}

// A space is what a search walks through. The first move of each state is the calm one, and a right end has none.
type space interface {
	start() state
	moves(state) []move
	prune(state) state
	keyOf(state) string
}

// explore visits every state breadth first, so the trace of a violation is a shortest one.
func (x *search) explore(w space) (broken string) {
	at, doing := 0, move{}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case violation:
			broken = fmt.Sprintf("%s\n%s\n%s %s", cause, x.trace(at), doing.what, doing.about)
		default:
			panic(cause)
		}
	}()
	queue := []state{w.start()}
	seen := map[string]int{w.keyOf(queue[0]): 0}
	x.nodes = []node{{from: nowhere, calm: nowhere}}
	for ; len(queue) > 0; at++ {
		s := queue[0]
		queue, doing = queue[1:], move{}
		for i, m := range w.moves(s) {
			doing = m
			next := w.prune(m.next())
			key := w.keyOf(next)
			to, known := seen[key]
			if !known {
				to, queue = len(x.nodes), append(queue, next)
				seen[key], x.nodes = to, append(x.nodes, node{from: at, what: m.what, about: m.about, calm: nowhere})
			}
			if i == 0 {
				x.nodes[at].calm = to
			}
			x.transitions++
		}
		if len(x.nodes) > maxStates {
			return fmt.Sprintf("the world has more than %d states, and is at minute %d", maxStates, s.minute)
		}
	}
	doing = move{}
	at = x.circle()
	require(3, at == nowhere, "calm ticks go round in a circle")
	return ""
}

// circle returns a node from which the calm moves never reach the right end, or nowhere.
func (x *search) circle() int {
	walkedFrom := make([]int, len(x.nodes))
	for start := range x.nodes {
		at := start
		for ; at != nowhere && walkedFrom[at] == 0; at = x.nodes[at].calm {
			walkedFrom[at] = start + 1
		}
		if at != nowhere && walkedFrom[at] == start+1 {
			return at
		}
	}
	return nowhere
}

func (x *search) trace(at int) string {
	var lines []string
	for ; at > 0; at = x.nodes[at].from {
		lines = append(lines, x.nodes[at].what+" "+x.nodes[at].about)
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}

// exhaust searches one world, and expects it to reach the given ends and all that its bounds allow.
func exhaust(p plot, b bounds, ends ...string) {
	w, x := newWorld(p, b), &search{}
	broken := x.explore(w)
	fmt.Printf("\n%s: %d states, %d transitions, %d pipelines\n",
		CurrentSpecReport().LeafNodeText, len(x.nodes), x.transitions, len(w.decisions))
	if broken != "" {
		Fail(broken)
	}
	milestones := append([]string{backingUp, applying, verifying, rollingBack, verifyingRollback, "RolledBack", "Succeeded"}, ends...)
	if b.overlap > 1 || b.suspensions > 0 {
		milestones = append(milestones, lostRace)
	}
	if b.attempts > 1 {
		milestones = append(milestones, writtenTwice)
	}
	if b.suspensions > 0 {
		milestones = append(milestones, calledOff, "Cancelled")
	}
	Expect(slices.Collect(maps.Keys(w.reached))).To(ContainElements(milestones))
}

var _ = Describe("The small world keeps the promises in every state, and calm ticks reach the right end", Label("large"), func() {
	// Which tenant goes first depends on whose record lands first, so each plot has both orders.
	goesOn, halts := plot{fails: 1}, plot{fails: 0, halts: true}

	DescribeTable("within the usual bounds", exhaust,
		Entry("two ticks or watches at once", goesOn, bounds{overlap: 2, attempts: 1, watches: true}, upgradeFirst, rollbackFirst),
		Entry("two ticks at once, each with a retry", halts, bounds{overlap: 2, attempts: 2}, upgradeFirst, halted),
		Entry("ticks and watches with a retry and the ledger", goesOn, bounds{overlap: 1, attempts: 2, watches: true, ledger: true},
			upgradeFirst, rollbackFirst),
		Entry("a suspension before the write", halts, bounds{overlap: 1, attempts: 1, suspensions: 1}, upgradeFirst, halted),
	)

	DescribeTable("within wider bounds", func(p plot, b bounds, ends ...string) {
		if !*wide {
			Skip("make soak searches these")
		}
		exhaust(p, b, ends...)
	},
		Entry("watches on records and backups too", halts, bounds{overlap: 2, attempts: 1, allWatches: true}, upgradeFirst, halted),
		Entry("a suspension, with the ledger", halts, bounds{overlap: 1, attempts: 1, ledger: true, suspensions: 1}, upgradeFirst, halted),
		Entry("ticks and watches that overlap, each with a retry", halts, bounds{overlap: 2, attempts: 2, watches: true}, upgradeFirst, halted),
	)
})
