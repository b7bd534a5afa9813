package policy

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// K8up's kinds.
var (
	K8upBackup   = v1alpha1.TypeRef{APIVersion: "k8up.io/v1", Kind: "Backup"}
	K8upRestore  = v1alpha1.TypeRef{APIVersion: "k8up.io/v1", Kind: "Restore"}
	K8upSchedule = v1alpha1.TypeRef{APIVersion: "k8up.io/v1", Kind: "Schedule"}
	K8upSnapshot = v1alpha1.TypeRef{APIVersion: "k8up.io/v1", Kind: "Snapshot"}
)

// The kinds that show which volumes a backup of a namespace should hold, and which it does.
var (
	VolumeClaim           = v1alpha1.TypeRef{APIVersion: "v1", Kind: "PersistentVolumeClaim"}
	VeleroPodVolumeBackup = v1alpha1.TypeRef{APIVersion: veleroAPI, Kind: "PodVolumeBackup"}
)

// A Need is a right that Crossplane must have to run a policy.
type Need struct {
	Type  v1alpha1.TypeRef
	Verbs []string
}

var (
	read   = []string{"get", "list", "watch"}
	update = []string{"get", "list", "watch", "patch"}
	create = []string{"get", "list", "watch", "create", "patch"}
)

// BackupType is the kind of a policy's backups, if it takes any.
func (p *Policy) BackupType() (v1alpha1.TypeRef, bool) {
	switch b := p.Backup; {
	case b == nil:
		return v1alpha1.TypeRef{}, false
	case b.K8up != nil:
		return K8upBackup, true
	default:
		return b.Custom.Type, true
	}
}

// RestoreType is the kind that a restore creates, if the policy can restore.
func (p *Policy) RestoreType() (v1alpha1.TypeRef, bool) {
	switch b := p.Backup; {
	case p.Stop() != nil:
		return K8upRestore, true
	case b != nil && b.Custom != nil && b.Custom.Restore != nil:
		return b.Custom.Restore.Type, true
	}
	return v1alpha1.TypeRef{}, false
}

// A Created is a kind of object that runs create and follow.
type Created struct {
	// Role ends the name of the WatchOperation for the kind. It is empty where the tick is enough.
	Role string
	Type v1alpha1.TypeRef
	// OnRequest kinds are created only for a one-off Operation, which probes the right itself.
	OnRequest bool
}

// Creates lists what a policy's runs create. Rights, probes and watches follow from it.
func (p *Policy) Creates() (kinds []Created) {
	if t, ok := p.BackupType(); ok {
		kinds = append(kinds, Created{Role: "backups", Type: t})
	}
	if p.Stop() != nil {
		kinds = append(kinds, Created{Role: "restores", Type: K8upRestore, OnRequest: true})
	} else if t, ok := p.RestoreType(); ok {
		kinds = append(kinds, Created{Type: t, OnRequest: true})
	}
	if p.Verify.SmokeTest != nil {
		kinds = append(kinds, Created{Role: "smoke-tests", Type: cluster.Job})
	}
	for _, hook := range p.templates() {
		// One watch sees all the policy's objects of a kind.
		switch known := slices.ContainsFunc(kinds, func(t Created) bool { return t.Type == hook.Type && !t.OnRequest }); {
		case !known && hook.Job:
			kinds = append(kinds, Created{Role: "hooks", Type: hook.Type})
		case !known:
			kinds = append(kinds, Created{Type: hook.Type})
		}
	}
	hasTimers := p.Rehearsal != nil || p.HasTimedHooks()
	if hasTimers && !slices.ContainsFunc(kinds, func(t Created) bool { return t.Type == cluster.Job && !t.OnRequest }) {
		kinds = append(kinds, Created{Type: cluster.Job})
	}
	return kinds
}

// selectNeeds are the rights without which Select cannot read a fleet.
func (p *Policy) selectNeeds() []Need {
	needs := []Need{{cluster.Policy, read}, {cluster.Fleet, create}, {cluster.Record, create}, {p.Spec.Instances.TypeRef, update}}
	for i, related := range p.Related {
		verbs := read
		if p.Version != nil && p.Version.Holder == &p.Related[i] {
			verbs = update
		}
		needs = append(needs, Need{related.Type, verbs})
	}
	return needs
}

// tickNeeds are the rights of every upgrade. Nothing may be deleted, and only a rehearsal creates an instance.
func (p *Policy) tickNeeds() []Need {
	needs := p.selectNeeds()
	if p.Rehearsal != nil {
		needs[slices.IndexFunc(needs, func(need Need) bool { return need.Type == p.Spec.Instances.TypeRef })].Verbs = create
	}
	for _, created := range p.Creates() {
		if !created.OnRequest {
			needs = append(needs, Need{created.Type, create})
		}
	}
	switch b := p.Backup; {
	case b == nil:
	case b.K8up != nil:
		needs = append(needs, Need{K8upSchedule, read}, Need{K8upSnapshot, read})
		if b.K8up.Paths == nil {
			needs = append(needs, Need{VolumeClaim, read})
		}
	case b.Velero != nil:
		needs = append(needs, Need{VolumeClaim, read})
		if b.Velero.FileSystem {
			needs = append(needs, Need{VeleroPodVolumeBackup, read})
		}
	}
	if b := p.Backup; b != nil && b.Custom != nil && b.Custom.Database != nil {
		needs = append(needs, Need{b.Custom.Database.Type, read})
	}
	for _, composed := range p.Verify.Composed {
		needs = append(needs, Need{composed.TypeRef, read})
	}
	return needs
}

// SelectReads tells whether Select reads a kind. The others are read only by runs.
func (p *Policy) SelectReads(t v1alpha1.TypeRef) bool {
	return slices.ContainsFunc(p.selectNeeds(), func(need Need) bool { return cluster.SameKind(need.Type, t) })
}

// Needs are all the rights that a policy needs beyond those of Crossplane's chart.
func (p *Policy) Needs() []Need {
	needs := p.tickNeeds()
	for _, created := range p.Creates() {
		if created.OnRequest {
			needs = append(needs, Need{created.Type, create})
		}
	}
	if len(p.Receivers) > 0 {
		needs = append(needs, Need{outboxes, create})
	}
	return needs
}

// outboxes has a plural that the usual guess gets wrong.
var outboxes = v1alpha1.TypeRef{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.KindOutbox, Plural: "maintenanceoutboxes"}

// Reads are the kinds that a tick reads through Crossplane's cache.
func (p *Policy) Reads() []v1alpha1.TypeRef {
	var kinds []v1alpha1.TypeRef
	for _, need := range p.tickNeeds() {
		known := slices.ContainsFunc(kinds, func(t v1alpha1.TypeRef) bool { return cluster.SameKind(t, need.Type) })
		if !known && need.Type != cluster.Fleet {
			kinds = append(kinds, need.Type)
		}
	}
	return kinds
}
