package ledger

import (
	"slices"
	"strings"
	"time"
)

// noteRefusal keeps what a refused write says about the others of its attempt that did not land.
// An attempt finds only one refusal, so many of them take many ticks.
func (l *Ledger) noteRefusal(refused string, unapplied []string, now time.Time) {
	kind := kindOf(refused)
	if !slices.Contains(l.RefusedKinds, kind) {
		l.RefusedKinds = append(l.RefusedKinds, kind)
	}
	if strings.Contains(l.FailedWrites[refused].Message, "exceeded quota") {
		l.OverQuota[quotaOf(refused)] = now
	}
	for _, key := range unapplied {
		if key != refused && kindOf(key) == kind {
			l.Suspects[key] = max(l.Suspects[key], bystanderRisk)
		}
	}
}

// refusalsPerTick is how many a tick finds. Fewer than that hold no other write up beyond their tick.
const refusalsPerTick = 3

// AwaitsTurn is true of a write that has not failed itself, and is held up by many refusals of its kind.
func (l Ledger) AwaitsTurn(key string) bool {
	if _, failed := l.FailedWrites[key]; failed || l.risk(key) == prior {
		return false
	}
	refusals := 0
	for other, write := range l.FailedWrites {
		if write.Refused && kindOf(other) == kindOf(key) {
			refusals++
		}
	}
	return refusals >= refusalsPerTick
}

func kindOf(key string) string {
	kind, _, _ := strings.Cut(key, " ")
	return kind
}

// quotaOf is a key without the object's name.
func quotaOf(key string) string {
	kindAndNamespace, _, _ := strings.Cut(key, "/")
	return kindAndNamespace
}
