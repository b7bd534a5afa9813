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

// tickNeeds are the rights of every upgrade. Nothing may be deleted, and no instance created.
func (p *Policy) tickNeeds() []Need {
	needs := []Need{{cluster.Policy, read}, {cluster.Fleet, create}, {cluster.Record, create}, {p.Spec.Instances.TypeRef, update}}
	if t, ok := p.BackupType(); ok {
		needs = append(needs, Need{t, create})
		if p.Backup.K8up != nil {
			needs = append(needs, Need{K8upSchedule, read}, Need{K8upSnapshot, read})
		} else if parts := p.Backup.Custom.Parts; parts != nil {
			needs = append(needs, Need{parts.Type, read})
		}
	}
	for i, related := range p.Related {
		verbs := read
		if p.Version != nil && p.Version.Holder == &p.Related[i] {
			verbs = update
		}
		needs = append(needs, Need{related.Type, verbs})
	}
	for _, composed := range p.Verify.Composed {
		needs = append(needs, Need{composed.TypeRef, read})
	}
	if p.Verify.SmokeTest != nil {
		needs = append(needs, Need{cluster.Job, create})
	}
	return needs
}

// Needs are all the rights that a policy needs beyond those of Crossplane's chart.
func (p *Policy) Needs() []Need {
	needs := p.tickNeeds()
	if t, ok := p.RestoreType(); ok {
		needs = append(needs, Need{t, create})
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
