package simulation_test

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

const reachedRenamed = "a policy that was renamed"

// lossFacts are what the oracle knows after one of our objects was deleted, or the whole cluster came back from a backup.
type lossFacts struct {
	hasLost bool
	// lostRuns had a slot at the time.
	lostRuns map[string]lostRun
	// witnesses are the instances whose record or stamp shows that the fleet has lost its status.
	// While one of them exists, no upgrade may start until a person accepts the loss.
	witnesses []types.UID
	// restoredAs maps the UID of an instance to the one that it came back with.
	restoredAs map[types.UID]types.UID
	// mustKeep has, by name, the instances that came back and whose history must stay.
	mustKeep map[string]types.UID
	// needsStamp marks the instances whose blocks now depend on a stamp that their tenant can remove.
	needsStamp map[types.UID]bool
	// haltsNeedTheirInstance is true once the fleet is lost, because only the records then tell of failures.
	haltsNeedTheirInstance bool
}

type lostRun struct {
	// surprised is true if a write for it may have been on its way.
	surprised bool
	// recordAlone is true if its slot was left.
	recordAlone bool
}

func newLossFacts() lossFacts {
	return lossFacts{lostRuns: map[string]lostRun{}, restoredAs: map[types.UID]types.UID{},
		mustKeep: map[string]types.UID{}, needsStamp: map[types.UID]bool{}}
}

// lossIsDue allows one loss in a seed, as promise 8 does, and prefers a time when there is something to forget.
func (w *world) lossIsDue() bool {
	if len(w.halted)+len(w.blocked) > 0 {
		return !w.hasLost && w.chance(4)
	}
	return !w.hasLost && w.IntN(400) == 0
}

func (w *world) sourceIsDue() bool {
	if len(w.halted)+len(w.rules.dropped) > 0 {
		return w.chance(8)
	}
	return w.IntN(300) == 0
}

// dropOrRelist plays a source that leaves out a version for a while.
func (w *world) dropOrRelist() {
	if w.rules.invalid = false; len(w.rules.dropped) > 0 {
		w.rules.dropped = nil
	} else {
		w.rules.dropped = []string{pick(w, w.rules.versions...)}
	}
	w.log("the source leaves out %v", w.rules.dropped)
	w.storePolicy()
}

// quiesce lands every write, and brings the cache up to date.
func (w *world) quiesce() {
	for len(w.operations) > 0 {
		w.land(w.operations[0], len(w.operations[0].writes))
	}
	w.catchUp(w.now)
}

// lose begins a loss that concerns some instances. A quiet one waits until no write is on its way.
func (w *world) lose(what string, quietly bool, concerned ...string) {
	if w.hasLost = true; quietly {
		w.quiesce()
	}
	w.log("%s", what)
	for _, slot := range w.fleet().Status.Slots {
		if _, name := names.Split(slot.Instance); slices.Contains(concerned, name) {
			w.lostRuns[slot.ID] = lostRun{surprised: !quietly}
		}
	}
}

// stampOf is the stamp that goes with an instance's version.
func (w *world) stampOf(instance *cluster.Object) string {
	stamp := stampOn(w.service(instance.GetName()).versioned)
	if w.addonStamps[stamp] {
		return ""
	}
	return stamp
}

func (w *world) hasRollbackStamp(instance *cluster.Object) bool {
	return strings.HasSuffix(w.stampOf(instance), "/back") && !w.stampIsLost(instance.GetUID())
}

// live lists the instances that exist.
func (w *world) live() (instances []*cluster.Object) {
	for _, name := range w.instances {
		if instance := w.instance(name); instance != nil {
			instances = append(instances, instance)
		}
	}
	return instances
}

func (w *world) loseFleet() {
	quietly := w.chance(50)
	w.lose("the fleet is deleted", quietly, w.instances...)
	fleet := w.get(cluster.Fleet, "", w.policyName)
	if fleet == nil {
		return
	}
	for _, instance := range w.live() {
		record := w.record(instance.GetName())
		if quietly && record.Spec.Instance.UID == instance.GetUID() && len(record.Status.History) > 0 {
			w.witnesses = append(w.witnesses, instance.GetUID())
		}
	}
	// A halt outlives its fleet through the record of an instance on which the target failed or was rolled back.
	for t, undone := range w.blocked {
		if withdrawal, ok := w.halted[target{version: t.version}]; ok && quietly && !w.excused(undone, w.resumed[t.version]) {
			w.halted[t] = failure{run: undone.run, started: withdrawal.started}
		}
	}
	maps.DeleteFunc(w.halted, func(t target, _ failure) bool { return t.instance == "" })
	w.haltsNeedTheirInstance = true
	w.delete(fleet)
}

// rename gives the policy a new name. Its Operations go with the old one, and the old fleet and records stay.
func (w *world) rename() {
	if w.rules.invalid {
		w.mistypeOrMend()
	}
	w.lose("the policy is renamed", true, w.instances...)
	w.interrupted = slices.DeleteFunc(w.interrupted, func(op *operation) bool { return op.policy == w.policyName })
	w.delete(w.get(cluster.Policy, "", w.policyName))
	w.formerName, w.policyName = w.policyName, "cache"
	w.storePolicy()
	w.catchUp(w.now)
	w.reached[reachedRenamed]++
}

func (w *world) loseRecord() {
	name := w.victim()
	for _, instance := range w.live() {
		if w.hasRollbackStamp(instance) && w.chance(70) {
			name = instance.GetName()
		}
	}
	// A tick whose cache still has the record may go on with its run, so this loss is never quiet.
	w.lose("the record of "+name+" is deleted", false, name)
	for id := range w.lostRuns {
		w.lostRuns[id] = lostRun{surprised: true, recordAlone: true}
	}
	record, instance := w.get(cluster.Record, name, names.Record(w.policyName, name)), w.instance(name)
	if record == nil || instance == nil {
		return
	}
	uid, counted := instance.GetUID(), map[string]bool{}
	for _, t := range w.fleet().Status.Targets {
		for _, f := range t.Failures {
			counted[f.Run] = true
		}
	}
	// A failure that neither the stamp nor the fleet tells of is lost with the record.
	alone := func(t target, f failure) bool {
		return t.instance == uid && !counted[f.run] && (!w.hasRollbackStamp(instance) || w.stampOf(instance) != f.run+"/back")
	}
	maps.DeleteFunc(w.halted, alone)
	maps.DeleteFunc(w.blocked, alone)
	w.forgetUpkeep(name, cmp.Or(w.record(name).Status.Run, &v1alpha1.Run{}).To.Task)
	w.needsStamp[uid] = true
	w.lostStops[name] = askedToStop(instance)
	w.meddled = w.meddled || name == w.instances[0]
	w.delete(record)
}

func (w *world) restoreWithStatus() {
	w.lose("all is restored under new UIDs", true, w.instances...)
	for _, instance := range w.live() {
		record := w.record(instance.GetName())
		s := record.Status
		id, _, _ := strings.Cut(w.stampOf(instance), "/")
		stamped := s.Run != nil && s.Run.ID == id || len(s.History) > 0 && s.History[0].ID == id && (s.Run == nil || s.Run.WrittenAt == nil)
		if record.Spec.Instance.UID == instance.GetUID() && stamped {
			w.mustKeep[instance.GetName()] = instance.GetUID()
		} else {
			// Without its stamp, nothing tells a restored instance from a new one.
			w.forgetUpkeep(instance.GetName(), "")
			maps.DeleteFunc(w.blocked, func(t target, _ failure) bool { return t.instance == instance.GetUID() })
			maps.DeleteFunc(w.halted, func(t target, f failure) bool {
				_, inSlot := w.lostRuns[f.run]
				return t.instance == instance.GetUID() && inSlot
			})
		}
	}
	w.recreateAll(true)
}

func (w *world) restoreWithoutStatus() {
	w.lose("all is restored under new UIDs, without status", true, w.instances...)
	clear(w.halted)
	for _, instance := range w.live() {
		w.forgetUpkeep(instance.GetName(), "")
		w.lostStops[instance.GetName()] = askedToStop(instance)
		if w.hasRollbackStamp(instance) {
			w.witnesses = append(w.witnesses, instance.GetUID())
		} else {
			maps.DeleteFunc(w.blocked, func(t target, _ failure) bool { return t.instance == instance.GetUID() })
		}
	}
	w.meddled = true
	w.eachUpgrade(spend, w.instances...)
	w.recreateAll(false)
	if w.restores() && len(w.witnesses) > 0 {
		w.carryOn()
	}
}

// carryOn accepts a loss at once and lets the ticks run, before a newer release hides whether a bad one is taken again.
func (w *world) carryOn() {
	for range 15 {
		w.tick()
		if w.controllers(); w.fleet().Status.StateLostAt != nil {
			w.decide(w.acceptLoss)
		}
		w.pass(20 * time.Second)
	}
}

// recreateAll brings the services, the records and the fleet back without owners, as a backup tool does. Operations do not come back.
func (w *world) recreateAll(withStatus bool) {
	w.interrupted, w.events, w.checkFails, w.checkChangedAt = nil, nil, true, w.now
	for _, t := range []v1alpha1.TypeRef{compositeKind, holderKind, redis, cluster.Record, cluster.Fleet, cluster.Operation} {
		for _, old := range must(w.truth.List(t, "", nil)) {
			if t == cluster.Operation {
				w.truth.Delete(old)
				continue
			}
			if w.delete(old); isRehearsal(old) {
				continue // Its label keeps it out of the backup.
			}
			restored := old.DeepCopy()
			restored.SetUID("")
			restored.SetOwnerReferences(nil)
			if ours := t == cluster.Record || t == cluster.Fleet; !withStatus || !ours {
				delete(restored.Object, "status")
			}
			if w.put(restored); t == redis {
				w.renumber(old.GetUID(), restored.GetUID())
				if w.related {
					w.own(w.get(holderKind, old.GetName(), old.GetName()))
				}
				w.replacePod(old.GetName(), w.servers[restored.GetUID()])
			}
		}
	}
	w.pass(maxLag + time.Second)
}

// renumber carries what the oracle knows of an instance over to its new UID.
func (w *world) renumber(old, restored types.UID) {
	w.restoredAs[old], w.servers[restored] = restored, w.servers[old]
	move(w.healthy, old, restored)
	move(w.blocked, old, restored)
	move(w.halted, old, restored)
	move(w.announced, old, restored)
	w.forged[restored], w.needsStamp[restored] = w.forged[old], true
	w.edited[restored] = w.edited[old]
	if at := slices.Index(w.witnesses, old); at >= 0 {
		w.witnesses[at] = restored
	}
}

// currentUID follows an instance's UID through recreateAll.
func (w *world) currentUID(uid types.UID) types.UID { return cmp.Or(w.restoredAs[uid], uid) }

func move[V any](byTarget map[target]V, old, restored types.UID) {
	for _, t := range slices.Collect(maps.Keys(byTarget)) {
		if t.instance == old {
			byTarget[target{restored, t.version}] = byTarget[t]
			delete(byTarget, t)
		}
	}
}

// acceptLoss does what rollout resume without a target does while the fleet says StateLost. It forgives no failure.
func (w *world) acceptLoss(spec *v1alpha1.FleetSpec) {
	spec.StateLossAccepted, w.witnesses = w.fleet().Status.StateLostAt, nil
}
