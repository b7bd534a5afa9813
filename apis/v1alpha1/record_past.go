package v1alpha1

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/function-maintenance/function-maintenance/apis/packed"
)

// maxPastBytes is more than any object that the API server stores.
const maxPastBytes = 4 << 20

// past is what RecordStatus.Packed holds.
// +kubebuilder:object:generate=false
type past struct {
	History         []PastRun `json:"history,omitempty"`
	LastChange      *Change   `json:"lastChange,omitempty"`
	EarlierUpgrades []PastRun `json:"earlierUpgrades,omitempty"`
	ScheduledBackup *PastRun  `json:"scheduledBackup,omitempty"`
	News            []News    `json:"news,omitempty"`
}

func (s *RecordStatus) setPast(p past) {
	s.History, s.LastChange, s.EarlierUpgrades, s.ScheduledBackup, s.News = p.History, p.LastChange, p.EarlierUpgrades, p.ScheduledBackup, p.News
}

// Pack gives the status as the cluster stores it: its past in one string, and beside that how the newest run has ended.
func (s *RecordStatus) Pack() (*RecordStatus, error) {
	if len(s.History)+len(s.EarlierUpgrades)+len(s.News) == 0 && s.LastChange == nil && s.ScheduledBackup == nil {
		return s, nil
	}
	encoded, err := packed.Encode(past{s.History, s.LastChange, s.EarlierUpgrades, s.ScheduledBackup, s.News})
	if err != nil {
		return nil, fmt.Errorf("cannot pack the record's past: %w", err)
	}
	var shown past
	if len(s.History) > 0 {
		run := s.History[0]
		shown.History = []PastRun{{
			RunSummary: RunSummary{ID: run.ID, Kind: run.Kind}, FinishedAt: run.FinishedAt, Outcome: run.Outcome, Message: run.Message}}
	}
	stored := *s
	stored.setPast(shown)
	stored.Packed = encoded
	return &stored, nil
}

// Unpack undoes Pack. A status that was stored without packing stays as it is.
func (s *RecordStatus) Unpack() error {
	if s.Packed == "" {
		return nil
	}
	var whole past
	if err := packed.Decode(s.Packed, maxPastBytes, &whole); err != nil {
		return fmt.Errorf("status.packed is damaged (%w); restore it from a backup, or remove that field and lose the record's past runs", err)
	}
	s.setPast(whole)
	s.Packed = ""
	return nil
}

// A StoredRecord is a MaintenanceRecord whose past is left as it is stored.
// +kubebuilder:object:generate=false
type StoredRecord MaintenanceRecord

// UnmarshalJSON unpacks the past, so that every client sees all of it.
func (r *MaintenanceRecord) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*StoredRecord)(r)); err != nil {
		return err
	}
	return r.Status.Unpack()
}
