package target

import (
	"cmp"
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/advisory"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// A subject is a version as advisories see it. Own and app differ only for a chart.
type subject struct{ own, app reading }

// A reading has a fault in place of a version that is not known.
type reading struct {
	version.Version
	fault string
}

func (e *Exposures) subjectOf(name string) subject {
	v, err := e.policy.Pattern.ParseTyped(name)
	own := reading{Version: v}
	if err != nil {
		own.fault = "its version cannot be read: " + err.Error()
	}
	if err != nil || !e.policy.OfChart {
		return subject{own, own}
	}
	at := slices.IndexFunc(e.listed, func(a v1alpha1.AvailableVersion) bool { return a.Version == name })
	if at < 0 {
		at = slices.IndexFunc(e.listed, func(a v1alpha1.AvailableVersion) bool {
			listed, err := e.policy.Pattern.Parse(a.Version)
			return err == nil && version.Same(listed, v)
		})
	}
	const judged = "a chart is judged by its appVersion, and "
	if at < 0 {
		return subject{own, reading{fault: judged + "the source does not list " + name}}
	}
	app, err := version.Parse(e.listed[at].AppVersion)
	if err != nil {
		return subject{own, reading{fault: judged + cmp.Or(e.listed[at].AppVersionError, "the source gives none for "+name+
			"; use source.helm or source.oci.chart in the policy, or give each entry of source.list its appVersion")}}
	}
	return subject{own, reading{Version: app}}
}

// verdictOf also says why it is not known whether the subject has the flaw, or nothing if it is.
func (s subject) verdictOf(a *advisory.Advisory) (_ advisory.Verdict, doubt string) {
	v := s.app
	if a.OfChart {
		v = s.own
	}
	if v.fault != "" {
		return advisory.Verdict{}, v.fault
	}
	const cure = "; put that advisory into list or ignore under spec.version.advisories of the policy"
	verdict := a.Judge(v.Version)
	switch {
	case verdict.Floating && v == s.own:
		doubt = v.String() + " stands for several versions, and only some have " + a.Name() + "; set spec.version.running of the policy"
	case verdict.Floating:
		doubt = "the appVersion " + v.String() + " stands for several versions, and only some have " + a.Name() + cure
	case verdict.Unlike != "":
		doubt = v.String() + " cannot be compared with " + verdict.Unlike + ", which " + a.Name() + " names" + cure
	}
	return verdict, doubt
}

// AppVersion is that of a chart's version. It is empty if the version is no chart's, or the source has not given one.
func (e *Exposures) AppVersion(name string) string {
	if !e.policy.OfChart {
		return ""
	}
	return e.judged(name).app
}

// maxAppVersionsEach is for how many upgrades of an instance the appVersions are fetched.
const maxAppVersionsEach = 10

// AppVersionsWanted are the listed versions of a chart whose appVersion is missing: those of instances, and then their highest upgrades.
func AppVersionsWanted(p *plan.Plan, pol *policy.Version) []string {
	if pol.Advisories == nil || !pol.OfChart {
		return nil
	}
	t, seen := newVersions(p, pol, p.Fleet.Status.Versions), map[position]bool{}
	var had, upgrades []string
	for _, item := range p.Items {
		from := t.parse(item.Version())
		if from.err != nil || seen[positionOf(item)] {
			continue
		}
		seen[positionOf(item)] = true
		running := t.parse(t.Exposures().VersionOf(item))
		for _, v := range t.offered {
			if version.Same(v, from.Version) || running.err == nil && version.Same(v, running.Version) {
				had = append(had, v.String())
			}
		}
		room := maxAppVersionsEach
		for _, v := range pol.Rules.Upgrades(from.Version, t.offered) {
			if room == 0 || t.capped(from.Version, v) || cmp.Or(t.offPath(item, v), t.undesired(item, v)) != "" {
				continue
			}
			// One that is too young takes no room, because it is due only if it turns out to be a fix.
			if upgrades = append(upgrades, v.String()); !t.now.Before(t.ripe(v.String())) {
				room--
			}
		}
	}
	var wanted []string
	for _, name := range slices.Concat(had, upgrades) {
		if t.listed[name].AppVersion == "" && !slices.Contains(wanted, name) {
			wanted = append(wanted, name)
		}
	}
	return wanted
}
