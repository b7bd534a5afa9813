package policy

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

// VersionField is where the policy keeps versions, as a run stores that. It is empty if the policy follows none.
func (p *Policy) VersionField() v1alpha1.VersionField {
	if p.Version == nil {
		return v1alpha1.VersionField{}
	}
	return v1alpha1.VersionField{Path: p.Version.Field.String(), Object: cmp.Or(p.Version.Holder, &Related{}).Name}
}

// Names tells whether the policy still names the field that a run has stored. A run that has stored none follows the policy.
func (p *Policy) Names(field v1alpha1.VersionField) bool {
	return field == v1alpha1.VersionField{} || field == p.VersionField()
}

// VersionFor is the policy's Version, with the field of a run in flight. Run may be nil.
func (p *Policy) VersionFor(run *v1alpha1.Run) *Version {
	if run == nil || p.Version == nil || p.Names(run.Field) {
		return p.Version
	}
	v := *p.Version
	if path, err := ParseFieldPath(run.Field.Path); err == nil {
		v.Field = path
	}
	switch at := slices.IndexFunc(p.Related, func(r Related) bool { return r.Name == run.Field.Object }); {
	case run.Field.Object == "":
		v.Holder = nil
	case at >= 0:
		v.Holder = &p.Related[at]
	default:
		// The policy no longer says how to find it, so it counts as missing.
		v.Holder = &Related{Name: run.Field.Object, Type: v1alpha1.TypeRef{Kind: "object"}}
	}
	return &v
}

// HasDigests tells whether the source can give the digest of a tag.
func (v *Version) HasDigests() bool { return source.DigestOf(v.Source, "tag") != nil }
