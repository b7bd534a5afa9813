package simulation_test

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/app/runner"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
)

const labelComposite = "crossplane.io/composite"

// A service is all the objects of one instance, in the API server or in the cache. None of them may be changed.
type service struct {
	instance, record *cluster.Object
	// versioned has the version field that we write, and running the conditions that tell whether that version works.
	// Each is the instance, its holder or its composite.
	versioned, running *cluster.Object
	// composite is the instance, unless that is a claim.
	composite *cluster.Object
}

// serviceIn reads a service as the function does: a watched object comes from the API server, and is preferred to the store's.
func (w *world) serviceIn(store *runner.Store, name string, watched *cluster.Object) service {
	get := func(t v1alpha1.TypeRef, namespace, name string) *cluster.Object {
		if watched != nil && cluster.TypeOf(watched) == t && watched.GetNamespace() == namespace && watched.GetName() == name {
			return watched
		}
		return must(runner.View{Store: store}.Get(t, namespace, name))
	}
	instance := get(redis, name, name)
	s := service{instance: instance, versioned: instance, running: instance, composite: instance}
	s.record = get(cluster.Record, name, names.Record(w.policyName, name))
	if s.record == nil && w.formerName != "" {
		s.record = get(cluster.Record, name, names.Record(w.formerName, name))
	}
	if w.claims && instance != nil {
		s.composite = get(compositeKind, "", cluster.String(instance, "spec", "resourceRef", "name"))
		s.running = s.composite
	}
	if w.related {
		s.versioned = get(holderKind, name, name)
		s.running = s.versioned
	}
	return s
}

func (w *world) service(name string) service { return w.serviceIn(w.truth, name, nil) }

func newObject(t v1alpha1.TypeRef, namespace, name string, spec map[string]any) *cluster.Object {
	o := cluster.Update(t, namespace, name, "", "")
	o.Object["spec"] = spec
	return o
}

func (w *world) defineClaims() {
	w.put(newObject(cluster.XRD, "", "xredises.db.example.org", map[string]any{
		"group": "db.example.org", "names": map[string]any{"kind": compositeKind.Kind}, "claimNames": map[string]any{"kind": redis.Kind},
	}))
}

func (w *world) publishRevisions() {
	all := append([]string{w.release(gitRelease), w.release(unlistedRelease)}, w.rules.versions...)
	if track := w.revisionTrack(); w.bothTracks {
		all = []string{track.release(gitRelease), w.newestRevision()}
	}
	for _, name := range all {
		if w.get(cluster.CompositionRevision, "", name) == nil {
			o := newObject(cluster.CompositionRevision, "", name, map[string]any{"revision": int64(numberOf(name)), "pipeline": pipelineOf(name)})
			o.SetLabels(map[string]string{"crossplane.io/composition-name": "redis", labelRelease: name})
			w.put(o)
		}
	}
}

// newestRevision is for both tracks, where there is one from the start and one when the faults stop.
func (w *world) newestRevision() string {
	if numberOf(w.rules.newest()) == finalRelease {
		return w.revisionTrack().release(finalRelease)
	}
	return w.revisionTrack().release(firstRelease)
}

// populate stores the policy and its instances. One of them may be ill from the start.
func (w *world) populate(count int) {
	if w.storePolicy(); w.claims {
		w.defineClaims()
	}
	if w.hasRevisions() {
		for _, name := range allFunctions {
			w.installFunction(name)
		}
	}
	if !w.weeks && w.chance(map[bool]int{false: 10, true: 50}[w.symptom != ""]) {
		w.illBefore = fmt.Sprint("r", w.IntN(count))
	}
	w.log("the services have %+v, and %q is ill; the policy is %+v; the releases have %+v", w.habits, w.illBefore, w.rules, w.flaws)
	for i := range count {
		w.instances = append(w.instances, fmt.Sprint("r", i))
		if w.create(w.instances[i]); w.restores() {
			w.backUpNightly(w.instances[i])
		}
	}
	w.illBefore = ""
	w.catchUp(w.now)
}

func (w *world) create(name string) {
	o := newObject(redis, name, name, map[string]any{})
	o.SetLabels(map[string]string{"name": name})
	if !w.related {
		cluster.Set(o, w.release(gitRelease), w.versionPath()...)
	}
	if w.desired {
		cluster.Set(o, w.rules.newest(), "spec", "desired")
	}
	if track := w.revisionTrack(); w.revisions || w.bothTracks {
		cluster.Set(o, track.release(gitRelease), track.versionPath()...)
		cluster.Set(o, "Manual", cluster.MachineryPath(w.claims, "compositionUpdatePolicy")...)
		cluster.Set(o, "redis", cluster.MachineryPath(w.claims, "compositionRef", "name")...)
	}
	if w.twoPolicies {
		cluster.Set(o, addonRelease(0), "spec", addon)
	}
	if w.rules.composed {
		cluster.Set(o, []any{map[string]any{"apiVersion": workloadKind.APIVersion, "kind": workloadKind.Kind, "name": name}}, cluster.MachineryPath(false, "resourceRefs")...)
	}
	if w.inPlace {
		cluster.Set(o, pick[int64](w, 1, 2, 3), "spec", "replicas")
	}
	if w.settings {
		for _, setting := range settingNames {
			cluster.Set(o, w.newValue(setting, false), "spec", setting)
		}
	}
	if w.claims {
		w.bind(o)
	}
	w.put(o)
	if w.related {
		w.own(newObject(holderKind, name, name, map[string]any{"version": w.release(gitRelease)}))
	}
	git := w.release(gitRelease)
	s := &server{name: name, asked: git, runs: git, since: w.now, bornIll: name == w.illBefore,
		tuning: tuning{config: configOf(o), askedConfig: configOf(o)}, upkeepFacts: newUpkeepFacts()}
	if w.servers[o.GetUID()] = s; w.tasks {
		w.dealCertificate(s)
	}
	w.reconcile(name)
}

// bind makes the composite of a claim.
func (w *world) bind(claim *cluster.Object) {
	w.serial++
	composite := newObject(compositeKind, "", fmt.Sprint(claim.GetName(), "-", w.serial), nil)
	composite.Object["spec"] = claim.DeepCopy().Object["spec"]
	cluster.Set(composite, map[string]any{"namespace": claim.GetNamespace(), "name": claim.GetName()}, "spec", "claimRef")
	cluster.Set(claim, composite.GetName(), "spec", "resourceRef", "name")
	composite.SetLabels(claim.GetLabels())
	w.put(composite)
}

// own stores a holder with the label of its composite, and the reference to it.
func (w *world) own(holder *cluster.Object) {
	composite := w.service(holder.GetName()).composite
	holder.SetLabels(map[string]string{labelComposite: composite.GetName()})
	holder.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(composite, composite.GroupVersionKind())})
	w.put(holder)
}

func (w *world) remove(name string) {
	s := w.service(name)
	for _, o := range slices.Compact([]*cluster.Object{s.instance, s.composite, s.running}) {
		w.delete(o)
	}
	delete(w.sick, name)
	delete(w.vices, name)
	delete(w.drained, name)
	w.forgetStop(name)
}

// controllers lets each controller do some of its work or, in a calm world, all of it.
func (w *world) controllers() {
	for _, name := range w.instances {
		w.autoscale(name)
		if w.claims && (w.calm || w.chance(50)) {
			w.syncClaim(name)
		}
		if w.calm || w.chance(75) {
			w.reconcile(name)
		}
	}
	w.reconcileSiblings()
	w.collectRecords()
	if w.runBackups(); w.hooked || w.rules.smokeTested || w.tasks {
		w.runJobs()
	}
	if w.tasks {
		w.runChores()
	}
	if w.rehearsed {
		w.runCopies()
	}
	if w.restores() {
		w.runRestores()
	}
}

func (w *world) collectRecords() {
	for _, record := range slices.Collect(must(runner.View{Store: w.truth}.List(cluster.Record, "", nil))) {
		instance, owners := w.instanceUnder(record.GetLabels()[v1alpha1.LabelPolicy], record.GetNamespace()), record.GetOwnerReferences()
		if len(owners) > 0 && (instance == nil || owners[0].UID != instance.GetUID()) && (w.calm || w.chance(40)) {
			w.delete(record)
		}
	}
}
