package simulation_test

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// isMissing is true of a holder that no Operation can find.
func isMissing(holder *cluster.Object) bool {
	return holder == nil || cluster.String(holder, "metadata", "labels", labelComposite) == ""
}

func (w *world) holderIsTroubled(name string) bool {
	holder := w.service(name).versioned
	return holder != nil && (w.sick[name] || isMissing(holder))
}

func (w *world) holderFaultIsDue() bool { return w.related && w.chance(5) }

// troubleHolder makes one holder go missing or fall ill, or else ends the trouble that there is.
func (w *world) troubleHolder() {
	if slices.ContainsFunc(w.instances, w.holderIsTroubled) {
		w.mendHolders()
		return
	}
	name := w.victim()
	switch holder := w.get(holderKind, name, name); {
	case holder == nil:
	case w.chance(60):
		w.log("the holder of %s goes missing", name)
		holder.SetLabels(nil)
		w.put(holder)
	default:
		w.sickenHolder(name)
	}
}

func (w *world) sickenHolder(name string) {
	w.log("the holder of %s falls ill", name)
	w.sick[name] = true
	w.reconcile(name)
}

func (w *world) isAboutToBeWritten(name string) bool {
	run := w.record(name).Status.Run
	return run != nil && run.Phase == v1alpha1.PhaseApplying && w.instance(name) != nil
}

func (w *world) replacementIsDue() bool {
	return w.related && slices.ContainsFunc(w.instances, w.isAboutToBeWritten) && w.chance(5)
}

// replaceUnderRun makes an instance anew just before its write, and has the cache learn of the new holder first.
func (w *world) replaceUnderRun() {
	name := w.instances[slices.IndexFunc(w.instances, w.isAboutToBeWritten)]
	w.log("%s is replaced, and the cache has only its new holder", name)
	w.meddled = w.meddled || name == w.instances[0]
	w.eachUpgrade(spend, name)
	w.catchUp(w.now)
	w.remove(name)
	w.create(name)
	w.catchUp(w.now, holderKind)
	w.tick()
}

func (w *world) mendHolders() {
	w.log("all holders are back and well")
	clear(w.sick)
	for _, holder := range must(w.truth.List(holderKind, "", nil)) {
		if isMissing(holder) {
			w.own(holder)
		}
	}
}
