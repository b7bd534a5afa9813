package simulation_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/pipeline"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const operatorName = "alice"

// victim prefers an instance in mid-run.
func (w *world) victim() string {
	for _, name := range w.instances {
		if w.record(name).Status.Run != nil && w.chance(70) {
			return name
		}
	}
	return pick(w, w.instances...)
}

// tenant edits, deletes or recreates an instance, as its owner or a GitOps controller might.
func (w *world) tenant() {
	name := w.victim()
	w.meddled = w.meddled || name == w.instances[0]
	w.eachUpgrade(spend, name)
	o := w.instance(name)
	if o == nil {
		w.log("%s is created anew", name)
		w.create(name)
		return
	}
	toggle := func(key string, values ...string) {
		annotations := labels.Merge(o.GetAnnotations(), nil)
		if annotations[key] == "" {
			annotations[key] = pick(w, values...)
		} else {
			delete(annotations, key)
		}
		o.SetAnnotations(annotations)
		w.log("%s gets %s=%.40q", name, key, annotations[key])
	}
	switch run := cmp.Or(w.record(name).Status.Run, &v1alpha1.Run{}); w.IntN(12) {
	case 0, 1, 2:
		toggle(v1alpha1.AnnotationSuspend, "true", "true", "maybe")
	case 3:
		toggle("crossplane.io/paused", "true")
	case 4:
		toggle(v1alpha1.AnnotationWindow, ownWindow, "0 3 * * *", strings.Repeat("x", 20_000))
	case 5:
		w.forged[o.GetUID()] = true
		toggle(v1alpha1.AnnotationLastWrite, plan.StampOf(run, plan.Forward), plan.StampOf(run, plan.Back), plan.Adopted)
	case 6:
		toggle(v1alpha1.AnnotationInstance, "r0/r0", "r1/r1")
	case 7, 8, 9:
		git := w.release(gitRelease)
		w.edited[o.GetUID()] = true
		o = w.get(w.versionedKind(), name, name)
		cluster.Set(o, pick(w, git, git, git, w.release(unlistedRelease), w.release(firstRelease), "latest"), w.versionPath()...)
		w.log("someone sets %s to %s", name, w.versionOf(o))
	default:
		w.log("%s is deleted", name)
		if w.remove(name); w.chance(60) {
			w.create(name)
		}
		return
	}
	w.put(o)
}

func (w *world) editPolicy() {
	r := &w.rules
	r.invalid = false
	switch closed := r.suspended || r.frozen || len(r.excluded) > 0; {
	case closed && w.chance(80):
		r.suspended, r.frozen, r.excluded = false, false, nil
	case w.chance(30):
		release := w.release(firstRelease + len(r.versions))
		r.versions, w.broken[release] = append(slices.Clone(r.versions), release), w.chance(40)
		w.dealFlaw(release)
		for _, name := range w.instances {
			if w.chance(75) {
				w.askFor(name)
			}
		}
	case w.smallest:
		pick(w, func() { r.frozen = true }, func() { r.excluded = r.versions[len(r.versions)-1:] }, func() { r.mornings = !r.mornings })()
	default:
		pick(w, func() { r.suspended = true }, func() { r.frozen = true }, func() { r.excluded = r.versions[len(r.versions)-1:] },
			func() { r.mornings = !r.mornings }, func() { r.backup = !r.backup || w.rehearsed }, func() { r.budget = 3 - r.budget })()
	}
	w.log("the policy becomes %+v", *r)
	w.storePolicy()
}

// decide edits the fleet's spec, as the CLI does.
func (w *world) decide(edit func(*v1alpha1.FleetSpec)) { w.decideFor(w.policyName, edit) }

func (w *world) decideFor(policy string, edit func(*v1alpha1.FleetSpec)) {
	if o := w.get(cluster.Fleet, "", policy); o != nil {
		spec := w.fleetOf(policy).Spec
		edit(&spec)
		must(0, cluster.SetJSON(o, "spec", spec))
		w.put(o)
		w.log("the fleet's spec becomes %+v", spec)
	}
}

func (w *world) forgive(spec *v1alpha1.FleetSpec) {
	spec.Halt, spec.Retry, spec.Resume = nil, []v1alpha1.Retry{{At: metav1.NewTime(w.clock())}}, nil
	targets := slices.Clone(w.rules.versions)
	if w.bothTracks {
		targets = append(targets, w.newestRevision())
	}
	for _, task := range w.rules.tasks {
		targets = append(targets, targetIn(v1alpha1.Values{Task: task}))
	}
	for _, v := range targets {
		w.resumed[v] = w.clock()
		spec.Resume = append(spec.Resume, v1alpha1.Resume{Target: v, At: text.Time(w.clock())})
	}
	for _, halt := range w.fleet().Status.InheritedHalts {
		spec.LiftedHalts = append(slices.Clone(spec.LiftedHalts), halt.ID)
	}
	for _, name := range w.instances {
		w.retried[name] = w.clock()
	}
	w.eachUpgrade(spend, w.instances...)
	clear(w.blocked)
	clear(w.halted)
}

// operator halts, forgives, or asks for a hotfix or a rollback.
func (w *world) operator() {
	request := w.newRequest()
	switch n := w.IntN(6); {
	case len(w.fleet().Spec.Halt) > 0 || n == 0:
		w.decide(w.forgive)
		return
	case n == 1:
		w.decide(func(spec *v1alpha1.FleetSpec) { spec.Halt = []v1alpha1.Halt{{By: operatorName}} })
		return
	case n == 2 && w.chance(50):
		request.Rollback = &v1alpha1.RollbackRequest{Target: pick(w, w.rules.versions...)}
		w.withdraws[request.Name] = request.Rollback.Target
	case n == 2:
		request.Rollback, request.Instances = &v1alpha1.RollbackRequest{}, []string{names.Key(w.instances[0], w.instances[0])}
	default:
		version := pick(w, w.rules.versions...)
		if request.Hotfix = (&v1alpha1.Hotfix{Versions: []string{version}}); w.revisions {
			request.Hotfix = &v1alpha1.Hotfix{Revision: version}
		}
		request.Skip = w.someGates(70)
	}
	w.log("%s asks for %v %v and skips %v", request.Name, request.Hotfix, request.Rollback, request.Skip)
	w.submit(request)
}

// someGates leaves each skippable gate out by a chance. Only a world with calendars has a rest to skip.
func (w *world) someGates(leftOut int) []v1alpha1.Gate {
	return slices.DeleteFunc(plan.SkippableGates(), func(gate v1alpha1.Gate) bool {
		return gate == v1alpha1.GateRest && !w.calendared || w.chance(leftOut)
	})
}

func (w *world) newRequest() v1alpha1.RequestSpec {
	return v1alpha1.RequestSpec{Name: fmt.Sprint("request-", w.serial), Reason: "simulation", Expires: text.Time(w.clock().Add(time.Hour))}
}

func (w *world) submit(request v1alpha1.RequestSpec) {
	w.skips[v1alpha1.ByRequest+request.Name] = request.Skip
	if w.rendered[v1alpha1.ByRequest+request.Name] != nil {
		w.skips[v1alpha1.ByRequest+request.Name] = slices.Concat(request.Skip, skippedIfUnchanged)
	}
	if request.Task != nil || request.Reconfigure != nil {
		w.skips[v1alpha1.ByRequest+request.Name] = append(slices.Clone(request.Skip), v1alpha1.GateWindow)
	}
	spec := pipeline.OneOff(w.policy(), pipeline.Options{}, request).Spec
	pipeline.WithoutProbes(&spec)
	w.start("request", spec)
}

// absence lets days pass without a tick, or steps the function's clock. All writes land first, because the promises need that.
func (w *world) absence() {
	w.pass(maxSlow + time.Second)
	w.quiesce()
	if w.chance(50) {
		w.pass(time.Duration(1+w.IntN(4*24*60)) * time.Minute)
	} else {
		w.skew, w.setBack = time.Duration(w.IntN(41)-20)*time.Minute, 20*time.Minute
	}
	w.log("after an absence, the function's clock is off by %s", w.skew)
}
