package simulation_test

import (
	"maps"
	"reflect"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var workloadKind = v1alpha1.TypeRef{APIVersion: "apps/v1", Kind: "StatefulSet"}

// reconcile plays the operator. Until it has run, the status is that of the spec before.
func (w *world) reconcile(name string) {
	s := w.service(name)
	if s.instance == nil {
		return
	}
	if w.related {
		// The instance hides its holder's trouble, as one with readiness checks of its own does.
		w.report(s.composite, true, w.addonStatus(s.composite))
	}
	server := w.servers[s.instance.GetUID()]
	w.operate(name, server, w.versionOf(s.running))
	now := server.present()
	fields := map[string]any{"version": now.runs, "serving": !now.looksDown()}
	maps.Copy(fields, w.addonStatus(s.composite))
	maps.Copy(fields, w.upkeepStatus(server))
	ready := !now.looksDown() || now.state == ill && w.symptom == inStatus && !w.blackout
	w.report(s.running, ready, fields)
	if now.works() {
		w.healthy[target{s.instance.GetUID(), now.runs}] = true
	}
	w.served[name] = w.served[name] || now.works() && !askedToStop(s.instance)
	if w.rules.composed {
		w.reportWorkload(name, now)
	}
}

// reportWorkload keeps the StatefulSet of a service. The operator changes it only when the change arrives.
func (w *world) reportWorkload(name string, now spell) {
	o := w.get(workloadKind, name, name)
	if o == nil {
		o = newObject(workloadKind, name, name, nil)
	}
	spec, generation := map[string]any{"replicas": int64(3), "template": map[string]any{"image": now.runs}}, o.GetGeneration()
	if !reflect.DeepEqual(o.Object["spec"], spec) {
		generation++
	}
	status := map[string]any{"observedGeneration": generation, "replicas": int64(3), "updatedReplicas": int64(3),
		"readyReplicas": map[bool]int64{true: 3, false: 1}[now.works()]}
	if !reflect.DeepEqual(o.Object["status"], status) {
		o.Object["spec"], o.Object["status"] = spec, status
		w.put(o)
	}
}

// syncClaim passes a claim's spec on to its composite. Like Crossplane, it echoes the composite's old
// readiness under the claim's new generation, so the claim's own conditions prove nothing.
func (w *world) syncClaim(name string) {
	if s := w.service(name); s.instance != nil {
		w.sync(s.instance, s.composite)
	}
}

func (w *world) sync(claim, composite *cluster.Object) {
	ready, _ := cluster.ConditionOf(composite, "Ready")
	fields := map[string]any{"version": cluster.String(composite, "status", "version")}
	if w.twoPolicies {
		fields[addon] = cluster.String(composite, "status", addon)
	}
	for _, key := range []string{memory, clients, disk, "expiry"} {
		if value := cluster.Field(composite, "status", key); value != nil {
			fields[key] = value
		}
	}
	w.report(claim, ready.True(), fields)
	next := composite.DeepCopy()
	spec, _ := claim.DeepCopy().Object["spec"].(map[string]any)
	for key, value := range spec {
		if key != "resourceRef" {
			cluster.Set(next, value, "spec", key)
		}
	}
	if !reflect.DeepEqual(next, composite) {
		w.put(next)
		w.log("the composite of %s follows to %s", claim.GetName(), w.versionOf(next))
	}
}

// report writes an object's conditions and other fields of its status, if they have changed.
func (w *world) report(o *cluster.Object, ready bool, fields map[string]any) {
	condition := func(name string, is bool) any {
		c := map[string]any{"type": name, "status": map[bool]string{true: "True", false: "False"}[is], "lastTransitionTime": text.Time(w.now)}
		if was, known := cluster.ConditionOf(o, name); known && was.True() == is {
			c["lastTransitionTime"] = text.Time(was.LastTransition)
		}
		if !w.noGeneration {
			c["observedGeneration"] = o.GetGeneration()
		}
		return c
	}
	conditions := []any{condition("Ready", ready), condition("Synced", true)}
	same := reflect.DeepEqual(cluster.Field(o, "status", "conditions"), conditions)
	for key, value := range fields {
		same = same && cluster.Field(o, "status", key) == value
	}
	if same {
		return
	}
	o = o.DeepCopy()
	cluster.Set(o, conditions, "status", "conditions")
	for key, value := range fields {
		cluster.Set(o, value, "status", key)
	}
	if w.inPlace {
		cluster.Set(o, replicasOf(o), "status", "replicas")
	}
	w.put(o)
}

// isReady is true of an object that is Ready, and does not say that this is about an earlier spec.
func isReady(o *cluster.Object) bool {
	if o == nil {
		return false
	}
	ready, _ := cluster.ConditionOf(o, "Ready")
	return ready.True() && isCurrent(o)
}

func isCurrent(o *cluster.Object) bool {
	ready, _ := cluster.ConditionOf(o, "Ready")
	return ready.ObservedGeneration == 0 || ready.ObservedGeneration == o.GetGeneration()
}

func replicasOf(instance *cluster.Object) any   { return cluster.Field(instance, "spec", "replicas") }
func askedToStop(instance *cluster.Object) bool { return replicasOf(instance) == int64(0) }
func hasStopped(instance *cluster.Object) bool {
	return askedToStop(instance) && cluster.Field(instance, "status", "replicas") == int64(0)
}
