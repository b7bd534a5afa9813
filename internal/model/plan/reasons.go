package plan

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// usual has what a reason means, where that is not simply to wait for a person. Whoever makes a hold may then say otherwise.
var usual = map[v1alpha1.Reason]Hold{
	v1alpha1.ReasonNotSelected: {Phase: v1alpha1.PhaseUnmanaged},

	v1alpha1.ReasonNoMatchingVersion:    {Phase: v1alpha1.PhaseUpToDate},
	v1alpha1.ReasonUnknownInSoak:        {Phase: v1alpha1.PhaseUpToDate},
	v1alpha1.ReasonNewerOnOtherBase:     {Phase: v1alpha1.PhaseUpToDate, PassesOver: true},
	v1alpha1.ReasonNewerInOtherSpelling: {Phase: v1alpha1.PhaseUpToDate, PassesOver: true},
	v1alpha1.ReasonNewerRuledOut:        {Phase: v1alpha1.PhaseUpToDate, PassesOver: true},
	v1alpha1.ReasonNewerOffPath:         {Phase: v1alpha1.PhaseUpToDate, PassesOver: true},

	v1alpha1.ReasonDeleting:          {Phase: v1alpha1.PhaseSuspended},
	v1alpha1.ReasonPolicySuspended:   {Phase: v1alpha1.PhaseSuspended, WaitsFor: Operator},
	v1alpha1.ReasonPaused:            {Phase: v1alpha1.PhaseSuspended},
	v1alpha1.ReasonSuspendedByRule:   {Phase: v1alpha1.PhaseSuspended},
	v1alpha1.ReasonSuspended:         {Phase: v1alpha1.PhaseSuspended},
	v1alpha1.ReasonInvalidSuspension: {Phase: v1alpha1.PhaseSuspended, Mistake: true},

	v1alpha1.ReasonPolicyConflict:   {Mistake: true},
	v1alpha1.ReasonInvalidVersion:   {Mistake: true},
	v1alpha1.ReasonInvalidWindow:    {Mistake: true, RanksWith: v1alpha1.GateRequest},
	v1alpha1.ReasonExpressionFailed: {RanksWith: v1alpha1.GateTarget},

	v1alpha1.ReasonRolloutHalted:      {WaitsFor: Operator},
	v1alpha1.ReasonStateLost:          {WaitsFor: Operator},
	v1alpha1.ReasonApprovalNeeded:     {WaitsFor: Operator},
	v1alpha1.ReasonSourceUnavailable:  {WaitsFor: Operator},
	v1alpha1.ReasonInvalidPolicy:      {WaitsFor: Operator},
	v1alpha1.ReasonInvalidCalendar:    {WaitsFor: Operator},
	v1alpha1.ReasonCalendarUnreadable: {WaitsFor: Operator},
	v1alpha1.ReasonPipelineIncomplete: {WaitsFor: Operator},

	v1alpha1.ReasonScheduled:    {WaitsFor: Time, Long: true},
	v1alpha1.ReasonResting:      {WaitsFor: Time, Long: true},
	v1alpha1.ReasonTooYoung:     {WaitsFor: Time},
	v1alpha1.ReasonNoticePeriod: {WaitsFor: Time},
	v1alpha1.ReasonFrozen:       {WaitsFor: Time},
	v1alpha1.ReasonWindowClosed: {WaitsFor: Time},
	v1alpha1.ReasonOutage:       {WaitsFor: Time},

	v1alpha1.ReasonEarlierWave:   {WaitsFor: Rollout},
	v1alpha1.ReasonCanarySoaking: {WaitsFor: Rollout},

	v1alpha1.ReasonGroupBusy:      {WaitsFor: NextTick},
	v1alpha1.ReasonEarlierInGroup: {WaitsFor: NextTick},
	v1alpha1.ReasonInstanceBusy:   {WaitsFor: NextTick},
	v1alpha1.ReasonRehearsing:     {WaitsFor: NextTick},
	v1alpha1.ReasonQueued:         {WaitsFor: NextTick},
	v1alpha1.ReasonBudgetFull:     {WaitsFor: NextTick},
	v1alpha1.ReasonAdopting:       {WaitsFor: NextTick},

	v1alpha1.ReasonExcluded:  {EndsWithRun: true},
	v1alpha1.ReasonCancelled: {EndsWithRun: true, RanksWith: v1alpha1.GateTarget},
	v1alpha1.ReasonSlotLost:  {EndsWithRun: true, RanksWith: v1alpha1.GateBudget},
	v1alpha1.ReasonObserving: {EndsWithRun: true, RanksWith: v1alpha1.GateBudget, WaitsFor: Operator},
}

// NewHold makes a hold that means what its reason usually does.
func NewHold(gate v1alpha1.Gate, reason v1alpha1.Reason, message string) *Hold {
	hold := usual[reason]
	hold.Gate, hold.Reason, hold.Message = gate, reason, message
	return &hold
}

// Waitf is NewHold for a hold that only keeps a run from starting.
func Waitf(gate v1alpha1.Gate, reason v1alpha1.Reason, format string, args ...any) *Hold {
	hold := NewHold(gate, reason, fmt.Sprintf(format, args...))
	hold.StartOnly = true
	return hold
}

// Queued is the hold of an order that only a tick can decide about.
func Queued() *Hold {
	hold := NewHold(v1alpha1.GateBudget, v1alpha1.ReasonQueued, "due; the next tick decides whether it gets a slot")
	hold.StartOnly = true
	return hold
}

// SetbackHold keeps a failed attempt from being repeated at once. Its reason is that of the attempt, and says nothing of the present.
func SetbackHold(setback *v1alpha1.Setback, goal Goal) Hold {
	return Hold{Gate: v1alpha1.GateWindow, Reason: setback.Reason, Message: setback.Message, OnlyFor: goal,
		WaitsFor: Time, Long: true, StartOnly: true, Replayed: true, RanksWith: v1alpha1.GateRequest}
}

// PassesOver tells whether a record is UpToDate although the source has something higher.
func PassesOver(s v1alpha1.RecordStatus) bool {
	return s.Phase == v1alpha1.PhaseUpToDate && usual[s.Reason].PassesOver
}
