package target

import (
	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// NoteJudgedBy has each record keep what only Select can know of its exposure, for the Summary. Without one it costs no write.
func (e *Exposures) NoteJudgedBy(p *plan.Plan, pol *policy.Policy) {
	wanted := e != nil && pol.SendsSummary()
	for _, item := range p.Items {
		if item.Status.JudgedBy = nil; !wanted || !item.Counted() {
			continue
		}
		by := &v1alpha1.JudgedBy{Version: e.VersionOf(item), Unknown: e.Unknown(item) != ""}
		if before := unverifiedFrom(item); before != by.Version {
			by.UnverifiedFrom = before
		}
		item.Status.JudgedBy = by
	}
}

// OfRecord lists what affects an instance by its record alone, and tells whether that is known to be all. Doubt comes on top of that.
func (e *Exposures) OfRecord(by *v1alpha1.JudgedBy) (found []Exposure, known bool) {
	if by == nil {
		return nil, false
	}
	known = !by.Unknown && e.judged(by.Version).doubt == "" && (by.UnverifiedFrom == "" || e.judged(by.UnverifiedFrom).doubt == "")
	return e.ofEither(by.Version, by.UnverifiedFrom), known
}
