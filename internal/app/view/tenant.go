package view

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// Outlook is what a record tells its tenant of what comes next.
type Outlook struct {
	Window         string       `json:"window,omitempty"`
	TimeZone       string       `json:"timeZone,omitempty"`
	NotBefore      *metav1.Time `json:"notBefore,omitempty"`
	DeferralEndsAt *metav1.Time `json:"deferralEndsAt,omitempty"`

	Pending []v1alpha1.PendingSetting `json:"pending,omitempty"`
	Tasks   []v1alpha1.TaskStatus     `json:"tasks,omitempty"`
}

func outlookOf(s v1alpha1.RecordStatus) Outlook {
	return Outlook{Window: s.Window, TimeZone: s.TimeZone, NotBefore: s.NotBefore, DeferralEndsAt: s.DeferralEndsAt,
		Pending: s.Pending, Tasks: s.Tasks}
}

// ExplainRecord is Explain for someone who may read only the record. It has no gates.
func ExplainRecord(record *v1alpha1.MaintenanceRecord) Explanation {
	s := record.Status
	out := Explanation{
		Policy: record.Spec.Policy, Instance: InstanceOf(record), Phase: s.Phase, Reason: s.Reason, Version: s.Version, Revision: s.Revision,
		Message: advice.WithoutExplain(s.Message),
		Wave:    s.Wave, NextWindow: s.NextWindow, Outlook: outlookOf(s), Gates: []Gate{},
		Run: s.Run, Request: s.Request, Notices: s.Notices, FromRecord: true,
	}
	if s.DueRequest.Pending() {
		out.Request = &s.DueRequest.UpgradeRequest
	}
	if s.EndOfLife != nil {
		out.EndOfLife = plan.DescribeEndOfLife(*s.EndOfLife, ZoneOf(&s))
	}
	return out
}
