package simulation_test

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// This file has the care that a policy gets without asking for it.

// checkWasWell makes sure that the evidence is tried before the write. A smoke test and a workload are read some time ahead of it.
func (w *world) checkWasWell(op *operation, name string, uid types.UID, run *v1alpha1.Run) {
	s := w.server(uid)
	down := always(s.seenBy(op), spell.looksDown) || always(s.life, spell.isIll)
	w.require(16, !down || w.skipped(run, v1alpha1.GateHealth), "%s is written, but in truth it is %s", name, s.present().state)
}

// checkLine judges a write that changes the release line.
func (w *world) checkLine(op *operation, name string, run *v1alpha1.Run) {
	switch {
	case lineOf(versionIn(run.From)) == lineOf(versionIn(run.To)):
	case run.Phase == v1alpha1.PhaseRollingBack, run.Kind == v1alpha1.RunRollback:
		w.require(6, wasAskedFor(run), "%s goes back to another release line, and nobody has asked for that", name)
	default:
		w.require(7, op.rules.backup || run.Backup != nil || w.skipped(run, v1alpha1.GateBackup), "%s changes its release line without a backup", name)
	}
}

func wasAskedFor(run *v1alpha1.Run) bool {
	return run.Kind == v1alpha1.RunRollback && strings.HasPrefix(run.RequestedBy, v1alpha1.ByRequest)
}

// checkUndo makes sure that nothing is undone by itself unless the release had failed somewhere before this instance's soak was over.
func (w *world) checkUndo(name string, run *v1alpha1.Run) {
	if run.Kind != v1alpha1.RunRollback || wasAskedFor(run) || w.isSide(run.To) {
		return
	}
	for _, u := range slices.Backward(w.upgrades) {
		if u.instance != name || u.succeeded.IsZero() || u.unchanged {
			continue
		}
		// A soak that is interrupted begins again, so only one in which all was well is over for certain.
		over := u.succeeded.Add(w.rules.firstSoak() + longestStage + 2*w.setBack)
		w.require(17, w.now.Before(over) || !always(w.server(u.uid).during(u.succeeded, over), spell.works) || u.troubled || w.isBlind(u.version),
			"%s is rolled back by itself, %s after its upgrade", name, w.now.Sub(u.succeeded))
		return
	}
}

// isBlind is true if the metrics may have kept a soak from ending.
func (w *world) isBlind(release string) bool { return w.mute[release] || w.noisy[release] }

var instanceKey = regexp.MustCompile(`\b(r\d+)/r\d+\b`)

// checkPrivacy makes sure that what a tenant can read names no instance of another. Each has a namespace of its own.
func (w *world) checkPrivacy(write *cluster.Object) {
	own := write.GetNamespace()
	if !slices.Contains(w.instances, own) {
		return
	}
	testkit.EachText(testkit.Unpacked(write), func(said string) {
		if !strings.Contains(said, "/r") {
			return // This is much faster than the pattern.
		}
		for _, match := range instanceKey.FindAllStringSubmatch(said, -1) {
			w.require(19, match[1] == own, "the %s of %s names %s", write.GetKind(), own, match[0])
		}
	})
}

// watchFor is the default.
const watchFor = 24 * time.Hour
