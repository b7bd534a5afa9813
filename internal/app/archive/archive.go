// Package archive reads the CloudEvents that Notify has sent, as people keep them.
package archive

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/edge/notify"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// An Archive is what some events tell of runs.
type Archive struct {
	// Runs are in no order, and one that was delivered twice is there twice.
	Runs []Run
	// Tallies has an entry for each policy that has sent an event.
	Tallies map[string][]notify.Tally
	// Foreign counts the values that are no events of ours.
	Foreign int
	// Skipped are the files of a directory that hold neither events nor objects.
	Skipped []string
}

// A Run is one that has ended.
type Run struct {
	Policy, Instance string
	v1alpha1.PastRun
	// OnlyEnd is true where the event lacks the run, and so tells only when and how it ended.
	OnlyEnd bool
}

// An event is a CloudEvent in structured mode. A broker may have turned its data into a string, or into base64.
type event struct {
	ID     string          `json:"id"`
	Data   json.RawMessage `json:"data"`
	Base64 []byte          `json:"data_base64"`
}

// add takes one event, or a batch.
func (a *Archive) add(value json.RawMessage) error {
	var batch []json.RawMessage
	if json.Unmarshal(value, &batch) == nil {
		for _, one := range batch {
			if err := a.add(one); err != nil {
				return err
			}
		}
		return nil
	}
	var head struct{ Type string }
	if json.Unmarshal(value, &head) != nil || !strings.HasPrefix(head.Type, notify.TypePrefix) {
		a.Foreign++
		return nil //nolint:nilerr // Another sender's event may have any form.
	}
	var e event
	data, err := e.read(value)
	if err != nil {
		return fmt.Errorf("the data of event %s is damaged (%w); keep each event as it was received", text.Quote(e.ID), err)
	}
	tallies := a.Tallies[data.Policy]
	if t := data.Tally; t != nil &&
		!slices.ContainsFunc(tallies, func(had notify.Tally) bool { return had.Until.Equal(&t.Until) && slices.Equal(had.Days, t.Days) }) {
		tallies = append(tallies, *t)
	}
	a.Tallies[data.Policy] = tallies
	for _, entry := range data.News {
		a.addEntry(data.Policy, entry)
	}
	return nil
}

func (e *event) read(value json.RawMessage) (data notify.Data, err error) {
	if err := json.Unmarshal(value, e); err != nil {
		return data, err
	}
	var quoted string
	if len(e.Base64) > 0 {
		e.Data = e.Base64
	} else if json.Unmarshal(e.Data, &quoted) == nil {
		e.Data = []byte(quoted)
	}
	if err = json.Unmarshal(e.Data, &data); err == nil && data.Policy == "" {
		err = errors.New("it names no policy")
	}
	return data, err
}

func (a *Archive) addEntry(policy string, entry notify.Entry) {
	keep := func(run v1alpha1.PastRun, onlyEnd bool) {
		// A record's history leaves scheduled backups out too.
		if !plan.Is(run.Kind, plan.Routine) {
			a.Runs = append(a.Runs, Run{Policy: policy, Instance: entry.Instance, PastRun: run, OnlyEnd: onlyEnd})
		}
	}
	for _, run := range entry.CalledOff {
		keep(run, false)
	}
	switch {
	case entry.Run != nil:
		keep(*entry.Run, false)
	case entry.RunID != "", entry.Kind == v1alpha1.NewsSucceeded, entry.Kind == v1alpha1.NewsRolledBack:
		keep(v1alpha1.PastRun{RunSummary: v1alpha1.RunSummary{ID: entry.RunID}, FinishedAt: entry.At, Message: entry.Message,
			Outcome: v1alpha1.Outcome(strings.TrimPrefix(entry.Reason, "Maintenance"))}, true)
	}
}
