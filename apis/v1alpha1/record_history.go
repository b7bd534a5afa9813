package v1alpha1

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/function-maintenance/function-maintenance/apis/packed"
)

// maxHistoryBytes is more than any object that the API server stores.
const maxHistoryBytes = 4 << 20

// Packed is the status as the cluster stores it: the history in one string, and a brief of the newest run beside it.
func (s *RecordStatus) Packed() (*RecordStatus, error) {
	if len(s.History) == 0 {
		return s, nil
	}
	stored, newest := *s, s.History[0]
	stored.History = []PastRun{{
		RunSummary: RunSummary{ID: newest.ID, Kind: newest.Kind}, FinishedAt: newest.FinishedAt, Outcome: newest.Outcome, Message: newest.Message}}
	var err error
	if stored.PackedHistory, err = packed.Encode(s.History); err != nil {
		return nil, fmt.Errorf("cannot pack the history: %w", err)
	}
	return &stored, nil
}

// Unpack undoes Packed. A status that was stored without packing stays as it is.
func (s *RecordStatus) Unpack() error {
	if s.PackedHistory == "" {
		return nil
	}
	var history []PastRun
	if err := packed.Decode(s.PackedHistory, maxHistoryBytes, &history); err != nil {
		return fmt.Errorf("status.packedHistory is damaged (%w); restore it from a backup, or remove that field and lose the earlier runs", err)
	}
	s.History, s.PackedHistory = history, ""
	return nil
}

// A StoredRecord is a MaintenanceRecord whose history is left as it is stored.
// +kubebuilder:object:generate=false
type StoredRecord MaintenanceRecord

// UnmarshalJSON unpacks the history, so that every client sees all of it.
func (r *MaintenanceRecord) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*StoredRecord)(r)); err != nil {
		return err
	}
	return r.Status.Unpack()
}
