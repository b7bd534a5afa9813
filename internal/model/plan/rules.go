package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
)

// A gateRule says which runs a gate binds. Every gate binds upgrades.
type gateRule struct {
	gate      v1alpha1.Gate
	alsoBinds []v1alpha1.RunKind
}

var allOtherRuns = []v1alpha1.RunKind{v1alpha1.RunRollback, v1alpha1.RunRestore, v1alpha1.RunBackup, v1alpha1.RunExternal}

// gates are in order of precedence. Rollbacks, restores and scheduled backups do not wait for windows, health or a rollout.
var gates = []gateRule{
	{gate: v1alpha1.GateSelection, alsoBinds: allOtherRuns},
	{gate: v1alpha1.GateSuspension, alsoBinds: allOtherRuns},
	{gate: v1alpha1.GateSuspendWhen, alsoBinds: allOtherRuns},
	{gate: v1alpha1.GateTenantSuspension, alsoBinds: []v1alpha1.RunKind{v1alpha1.RunRollback, v1alpha1.RunRestore, v1alpha1.RunExternal}},
	{gate: v1alpha1.GateTarget},
	{gate: v1alpha1.GateExternal},
	{gate: v1alpha1.GateRequest},
	{gate: v1alpha1.GateFreeze},
	{gate: v1alpha1.GateWindow},
	{gate: v1alpha1.GateOtherPolicy, alsoBinds: []v1alpha1.RunKind{v1alpha1.RunRollback, v1alpha1.RunRestore}},
	// The last row stands for every gate of RolloutGate, which has its own table.
	{gate: v1alpha1.GateHalt},
}

func gateIndex(gate v1alpha1.Gate) int {
	if at := slices.IndexFunc(gates, func(g gateRule) bool { return g.gate == gate }); at >= 0 {
		return at
	}
	return len(gates) - 1
}

func (h Hold) precedence() int { return gateIndex(cmp.Or(h.Rule().ranksWith, h.Gate)) }

// WaitsFor is what ends a hold.
type WaitsFor int

// What a hold may wait for.
const (
	Person WaitsFor = iota
	Time
	Rollout
	NextTick
)

// A Rule is what a hold means.
type Rule struct {
	// Phase is that of an instance which the hold keeps idle.
	Phase    v1alpha1.Phase
	WaitsFor WaitsFor
	// Stuck is true if no window and no slot will end the hold soon. A wave that has other proof does not wait for such an instance.
	Stuck bool
	// Mistake is true if the tenant can mend it, and so gets a warning.
	Mistake bool
	// EndsWithRun is true of a hold that is about the run in flight, and says nothing about the next.
	EndsWithRun bool

	// PassesOver is true where the source has something higher that the instance will not take.
	PassesOver bool

	// ranksWith gives the hold the precedence of another gate.
	ranksWith v1alpha1.Gate
}

// reasons has those that do not simply leave an instance Waiting for a person.
var reasons = map[v1alpha1.Reason]Rule{
	v1alpha1.ReasonNotSelected:       {Phase: v1alpha1.PhaseUnmanaged},
	v1alpha1.ReasonNoMatchingVersion: {Phase: v1alpha1.PhaseUpToDate},

	v1alpha1.ReasonNewerOnOtherBase:     {Phase: v1alpha1.PhaseUpToDate, PassesOver: true},
	v1alpha1.ReasonNewerInOtherSpelling: {Phase: v1alpha1.PhaseUpToDate, PassesOver: true},
	v1alpha1.ReasonNewerRuledOut:        {Phase: v1alpha1.PhaseUpToDate, PassesOver: true},
	v1alpha1.ReasonNewerOffPath:         {Phase: v1alpha1.PhaseUpToDate, PassesOver: true, Stuck: true},

	v1alpha1.ReasonDeleting:          {Phase: v1alpha1.PhaseSuspended},
	v1alpha1.ReasonPolicySuspended:   {Phase: v1alpha1.PhaseSuspended},
	v1alpha1.ReasonPaused:            {Phase: v1alpha1.PhaseSuspended},
	v1alpha1.ReasonSuspendedByRule:   {Phase: v1alpha1.PhaseSuspended},
	v1alpha1.ReasonSuspended:         {Phase: v1alpha1.PhaseSuspended},
	v1alpha1.ReasonInvalidSuspension: {Phase: v1alpha1.PhaseSuspended, Mistake: true},

	v1alpha1.ReasonPolicyConflict:   {Stuck: true, Mistake: true},
	v1alpha1.ReasonInvalidVersion:   {Stuck: true, Mistake: true},
	v1alpha1.ReasonInvalidWindow:    {Stuck: true, Mistake: true, ranksWith: v1alpha1.GateRequest},
	v1alpha1.ReasonExpressionFailed: {Stuck: true, ranksWith: v1alpha1.GateTarget},
	v1alpha1.ReasonDesiredIsLower:   {Stuck: true},
	v1alpha1.ReasonDesiredRefused:   {Stuck: true},
	v1alpha1.ReasonInvalidRevision:  {Stuck: true},
	v1alpha1.ReasonDigestUnknown:    {Stuck: true},
	v1alpha1.ReasonOtherRepository:  {Stuck: true},
	v1alpha1.ReasonRelatedAmbiguous: {Stuck: true},
	v1alpha1.ReasonRehearsalFailed:  {Stuck: true},
	v1alpha1.ReasonRequestRefused:   {Stuck: true},

	// A tenant's request may be months ahead.
	v1alpha1.ReasonScheduled:    {WaitsFor: Time, Stuck: true, ranksWith: v1alpha1.GateWindow},
	v1alpha1.ReasonTooYoung:     {WaitsFor: Time},
	v1alpha1.ReasonNoticePeriod: {WaitsFor: Time},
	v1alpha1.ReasonFrozen:       {WaitsFor: Time},
	v1alpha1.ReasonWindowClosed: {WaitsFor: Time},
	v1alpha1.ReasonBackupFailed: {WaitsFor: Time},

	v1alpha1.ReasonUnknownInSoak: {Phase: v1alpha1.PhaseUpToDate},
	v1alpha1.ReasonOutage:        {WaitsFor: Time},

	v1alpha1.ReasonEarlierWave:    {WaitsFor: Rollout},
	v1alpha1.ReasonCanarySoaking:  {WaitsFor: Rollout},
	v1alpha1.ReasonGroupBusy:      {WaitsFor: NextTick},
	v1alpha1.ReasonEarlierInGroup: {WaitsFor: NextTick},
	v1alpha1.ReasonInstanceBusy:   {WaitsFor: NextTick},
	v1alpha1.ReasonRehearsing:     {WaitsFor: NextTick},
	v1alpha1.ReasonQueued:         {WaitsFor: NextTick},
	v1alpha1.ReasonBudgetFull:     {WaitsFor: NextTick},
	v1alpha1.ReasonAdopting:       {WaitsFor: NextTick},

	v1alpha1.ReasonExcluded:  {EndsWithRun: true},
	v1alpha1.ReasonCancelled: {EndsWithRun: true, ranksWith: v1alpha1.GateTarget},
	v1alpha1.ReasonSlotLost:  {EndsWithRun: true, ranksWith: v1alpha1.GateHalt},
	v1alpha1.ReasonObserving: {EndsWithRun: true, ranksWith: v1alpha1.GateHalt},
}

// Rule looks the hold's reason up. A foreign hold always leaves its instance Waiting for a person.
func (h Hold) Rule() Rule {
	var rule Rule
	if h.Gate != v1alpha1.GateExternal {
		rule = reasons[h.Reason]
	}
	rule.Phase = cmp.Or(rule.Phase, v1alpha1.PhaseWaiting)
	if h.UpToDate {
		rule.Phase = v1alpha1.PhaseUpToDate
	}
	if h.Stuck {
		rule.Stuck, rule.WaitsFor = true, Person
	}
	if !h.Until.IsZero() {
		rule.WaitsFor = Time
	}
	// RolloutGate's own gates are among an item's holds only to stop its run, and are asked again for the next.
	rule.EndsWithRun = rule.EndsWithRun || gateIndex(h.Gate) == len(gates)-1
	return rule
}

// PassesOver tells whether a record is UpToDate although the source has something higher.
func PassesOver(s v1alpha1.RecordStatus) bool {
	return s.Phase == v1alpha1.PhaseUpToDate && reasons[s.Reason].PassesOver
}

// A Requester is one of those who ask for runs.
type Requester struct {
	// Urgency orders the queue for slots, the lowest first.
	Urgency int
	// YieldsToTenant is true if a tenant's request for an upgrade takes the place of its orders.
	YieldsToTenant bool
	// ChoosesVersion is true of a tenant, who may ask for another release line, or for less than the rollout offers.
	ChoosesVersion bool
}

var requesters = map[string]Requester{
	v1alpha1.ByRequest:    {Urgency: 1},
	v1alpha1.ByAnnotation: {Urgency: 2, ChoosesVersion: true},
	v1alpha1.BySchedule:   {Urgency: 3, YieldsToTenant: true},
}

// RequesterOf looks up a run's requestedBy.
func RequesterOf(by string) Requester {
	if strings.HasPrefix(by, v1alpha1.ByRequest) {
		by = v1alpha1.ByRequest
	}
	return requesters[by]
}
