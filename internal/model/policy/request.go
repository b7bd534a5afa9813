package policy

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Limits of one request.
const (
	maxNamedInstances = 500
	maxReason         = 256
)

// A Request is a valid RequestSpec.
type Request struct {
	Spec    v1alpha1.RequestSpec
	Expires time.Time
	// Concurrency is zero where the policy's applies.
	Concurrency Share
	Skip        []v1alpha1.Gate
	Versions    []version.Version
	// Soak is nil where the waves keep their own.
	Soak *time.Duration
	// Unchanged is true of a hotfix that is only for the instances on which its revision changes nothing.
	Unchanged bool
	// Task is nil unless the request is for one.
	Task *Task

	selector  labels.Selector
	instances []string
}

// CompileRequest checks a new request, with the policy's zone and its spelling of versions.
func (p *Policy) CompileRequest(spec v1alpha1.RequestSpec) (*Request, error) {
	var f faults
	if IsUnchanged(spec) {
		f.unchanged(spec.Hotfix)
	}
	return p.compileRequest(f, spec)
}

// CompileStored reads a request of the fleet. The list of an unchanged hotfix was checked when it was stored, and may be gone.
func (p *Policy) CompileStored(spec v1alpha1.RequestSpec) (*Request, error) {
	return p.compileRequest(nil, spec)
}

func (p *Policy) compileRequest(f faults, spec v1alpha1.RequestSpec) (*Request, error) {
	if len(validation.IsDNS1123Label(spec.Name)) > 0 {
		f.add("request.name", "must be at most 63 lower-case letters, digits and hyphens")
	}
	f.exactlyOne("request", "hotfix, rollback, restore, rehearse, task, reconfigure and cancel",
		spec.Hotfix != nil, spec.Rollback != nil, spec.Restore != nil, spec.Rehearse != nil, spec.Task != nil, spec.Reconfigure != nil, spec.Cancel)
	r := &Request{Spec: spec, Unchanged: IsUnchanged(spec)}
	if spec.Cancel {
		return r, f.err()
	}
	f.present("request.reason", spec.Reason)
	if len(spec.Reason) > maxReason {
		f.add("request.reason", "must be at most 256 bytes")
	}
	if len(spec.Instances) > maxNamedInstances {
		f.add("request.instances", "must be at most 500; use a selector")
	}
	if f.present("request.expires", spec.Expires); spec.Expires != "" {
		var err error
		r.Expires, err = schedule.ParseUntil(spec.Expires, p.Zone)
		f.check("request.expires", err)
	}
	r.selector, r.instances = f.selector("request.selector", spec.Selector), trimmed(spec.Instances)
	r.Concurrency = f.share("request.concurrency", spec.Concurrency, Share{})
	for i, gate := range spec.Skip {
		if r.Unchanged && isMark(gate) {
			continue
		}
		if _, halt := text.OneOf(string(gate), v1alpha1.GateHalt); halt {
			if r.Skip = append(r.Skip, v1alpha1.GateHalt); spec.Hotfix == nil || len(spec.Instances) == 0 {
				f.add(index("request.skip", i), "only a hotfix that names failed instances may skip Halt; to lift a halt for all, use rollout resume")
			}
		} else if gate := choice(&f, index("request.skip", i), string(gate), "", plan.SkippableGates()...); gate != "" && !slices.Contains(r.Skip, gate) {
			r.Skip = append(r.Skip, gate)
		}
	}
	if (spec.Task != nil || spec.Reconfigure != nil) && !slices.Contains(r.Skip, v1alpha1.GateWindow) {
		r.Skip = append(r.Skip, v1alpha1.GateWindow)
	}
	switch {
	case spec.Hotfix != nil:
		f.exactlyOne("request.hotfix", "versions and revision", len(spec.Hotfix.Versions) > 0, spec.Hotfix.Revision != "")
		r.Versions = f.versions("request.hotfix.versions", spec.Hotfix.Versions, p.Pattern())
		if r.Soak = f.soak("request.hotfix.soak", spec.Hotfix.Soak); r.Soak != nil && slices.Contains(r.Skip, v1alpha1.GateWaves) {
			f.add("request.hotfix.soak", "a hotfix that skips Waves has no soak; leave out one of the two")
		}
	case spec.Rehearse != nil && p.Rehearsal == nil:
		f.add("request.rehearse", "policy "+p.Name+" does not say how to make a copy; set spec.rehearsal")
	case spec.Rehearse != nil && spec.Concurrency != nil:
		f.add("request.concurrency", "does not apply to a rehearsal; spec.rehearsal.maxConcurrent of the policy limits the copies")
	case spec.Rehearse != nil && spec.Rehearse.Version != "" && p.Version == nil:
		f.add("request.rehearse.version", "policy "+p.Name+" follows no version")
	case spec.Rehearse != nil && spec.Rehearse.Version != "":
		wanted, err := p.Pattern().ParseTyped(strings.TrimSpace(spec.Rehearse.Version))
		f.check("request.rehearse.version", err)
		r.Versions = []version.Version{wanted}
	case spec.Task != nil:
		r.Task = p.TaskTyped(spec.Task.Name)
		if r.Task == nil {
			f.add("request.task.name", "policy "+p.Name+" has no task "+text.Quote(spec.Task.Name)+"; see its spec.tasks")
		}
	case spec.Reconfigure != nil && len(p.Settings) == 0:
		f.add("request.reconfigure", "policy "+p.Name+" has no spec.settings")
	case spec.Rollback != nil && spec.Rollback.Target == "" && spec.Selector == nil && len(spec.Instances) == 0:
		f.add("request.rollback", "say what to roll back: a target, a selector or instances")
	case spec.Restore != nil && (len(spec.Instances) != 1 || spec.Selector != nil):
		f.add("request.instances", "a restore names exactly one instance, and no selector")
	}
	return r, f.err()
}

// Selects tells whether the request is about an instance.
func (r *Request) Selects(key string, set labels.Set) bool {
	if r.Unchanged && r.Spec.Hotfix.Unchanged[key] == "" {
		return false
	}
	return r.selector.Matches(set) && (len(r.instances) == 0 || slices.Contains(r.instances, key))
}

// Instances are those that the request names.
func (r *Request) Instances() []string { return r.instances }

// By is how runs and slots refer to the request.
func (r *Request) By() string { return v1alpha1.ByRequest + r.Spec.Name }
