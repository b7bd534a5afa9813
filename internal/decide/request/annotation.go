package request

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const changedOrWithdrawn = "the request was changed or withdrawn"

// maxMonthsAhead is how far ahead an upgrade may be asked for.
const maxMonthsAhead = 6

// seenWithin is how long after it was made a request may first be seen. The idle ticks of a large fleet read no instance.
func seenWithin(p *plan.Plan) time.Duration {
	if p.Fleet.Status.Counts.Instances > plan.LargeFleet {
		return plan.LongestIdle + plan.MaxGap
	}
	return plan.MaxGap
}

// Version checks the version of each upgrade on request, and orders the run. The function Time then decides when that is due.
func Version(p *plan.Plan, pol *policy.Policy, catalog *target.Catalog) {
	for _, item := range p.Items {
		if item.Facts.Unselected {
			continue
		}
		a := annotated{plan: p, policy: pol, item: item}
		a.syncRequest()
		a.noteKeys()
		a.version(catalog)
	}
}

type annotated struct {
	plan   *plan.Plan
	policy *policy.Policy
	item   *plan.Item
	// due is the request in question, unless that is the one for a version.
	due *v1alpha1.DueRequest
}

func (a annotated) request() *v1alpha1.UpgradeRequest {
	if a.due != nil {
		return &a.due.UpgradeRequest
	}
	return a.item.Status.Request
}

// syncRequest starts afresh when the annotations have changed, and cancels when one is gone.
func (a annotated) syncRequest() {
	item, f := a.item, a.item.Facts
	before := item.Status.Request
	if before != nil && before.Version == f.TargetVersion && before.Time == f.TargetTime {
		return
	}
	complete := f.TargetVersion != "" && f.TargetTime != ""
	if run := item.Status.Run; run != nil && run.RequestedBy == v1alpha1.ByAnnotation && (complete || before.Pending()) {
		item.Hold(v1alpha1.GateTarget, v1alpha1.ReasonCancelled, changedOrWithdrawn)
		if run.WrittenAt == nil {
			return // The old request stays on the record until its run is called off.
		}
	}
	item.Status.Request = nil
	switch {
	case complete:
		item.Status.Request = &v1alpha1.UpgradeRequest{Version: f.TargetVersion, Time: f.TargetTime}
	case before.Pending():
		a.tellCancelled("the upgrade to " + text.Quote(before.Version) + " on request is cancelled")
	}
}

func (a annotated) tellCancelled(message string) {
	a.item.AddEvent(plan.Event{Kind: v1alpha1.NewsCalledOff, Reason: "MaintenanceRequestCancelled", Message: message})
}

// noteKeys lets a tenant, who may not read the policy, withdraw a request that is under the policy's own keys.
func (a annotated) noteKeys() {
	if request, other := a.item.Status.Request, a.policy.Spec.Requests; request != nil && a.item.Facts.OtherKeys {
		request.Keys = []string{other.VersionAnnotation, other.TimeAnnotation}
	} else if request != nil {
		request.Keys = nil
	}
}

func over(r *v1alpha1.UpgradeRequest) bool {
	return r == nil || r.State == v1alpha1.RequestFinished || r.State == v1alpha1.RequestLapsed
}

func (a annotated) version(catalog *target.Catalog) {
	item, request := a.item, a.item.Status.Request
	if over(request) || item.Status.Run != nil && item.Status.Run.RequestedBy == v1alpha1.ByAnnotation && request.State != "" {
		return
	}
	wanted, err := a.policy.Pattern().ParseTyped(request.Version)
	current, unreadable := a.policy.Pattern().Parse(item.Version())
	rules := a.policy.Spec.Requests
	switch {
	case rules.Disabled || catalog.Versions == nil:
		a.refuse("policy " + a.policy.Name + " takes no upgrades on request")
		return
	case err != nil:
		a.refuse("its version: " + err.Error())
		return
	case unreadable != nil || a.plan.Fleet.Status.SourceError != "":
		// The record says why; the request is judged once that is mended.
		request.State = cmp.Or(request.State, v1alpha1.RequestScheduled)
		return
	}
	to, listed := catalog.Versions.InVariant(current, wanted)
	if reached := version.Compare(current, wanted); reached >= 0 && (!listed || catalog.Versions.Standing(item, to) != target.Behind) {
		// An Operation cannot remove annotations, so a request that has been met must hold nothing.
		if request.State == "" && reached > 0 {
			item.Warn("MaintenanceRequestRefused", fmt.Sprintf("%s is not higher than %s, so the request does nothing", request.Version, current))
		}
		request.State, request.Reason, request.Message = v1alpha1.RequestFinished, "", fmt.Sprintf("%s is not higher than %s", request.Version, current)
		return
	}
	why := "the source does not list it in the variant of " + current.String()
	if listed {
		why = catalog.Versions.Refuses(item, to, target.Terms{AnyAge: true, AnyLine: rules.CrossAllow, Uncapped: rules.SkipWaves})
	}
	if why != "" {
		a.refuse(request.Version + " cannot be taken: " + why)
		return
	}
	order := inNextWindow(a.policy, v1alpha1.Values{})
	if !strings.EqualFold(request.Time, v1alpha1.NextWindow) {
		order = AtFixedTime(a.policy, v1alpha1.Values{})
	}
	catalog.Versions.Set(item, &order.To, to)
	item.Orders = append(item.Orders, order)
}

func inNextWindow(pol *policy.Policy, to v1alpha1.Values) plan.Order {
	order := plan.Order{Kind: v1alpha1.RunUpgrade, By: v1alpha1.ByAnnotation, To: to}
	if pol.NoticePeriod > 0 {
		order.Skip = append(order.Skip, v1alpha1.GateNotice) // The tenant has chosen the time.
	}
	if pol.Spec.Requests.SkipWaves {
		order.Skip = append(order.Skip, v1alpha1.GateWaves)
	}
	return order
}

// AtFixedTime is the order of a tenant who has named a time.
func AtFixedTime(pol *policy.Policy, to v1alpha1.Values) plan.Order {
	order := inNextWindow(pol, to)
	order.Skip = slices.Insert(order.Skip, 0, v1alpha1.GateWindow)
	return order
}

func (a annotated) refuse(why string) { a.refuseFor("", why) }

func (a annotated) refuseFor(reason v1alpha1.RefusalReason, why string) {
	item, request := a.item, a.request()
	if a.due != nil {
		// Such a refusal is final, and holds nothing: the schedule does what is due.
		request.State, request.Reason, request.Message, request.At = v1alpha1.RequestRefused, reason, why, nil
		item.Warn("MaintenanceRequestRefused", a.subject()+" on request is refused: "+why)
		if !item.Status.Request.Pending() {
			a.withdraw()
		}
		return
	}
	message := a.advise("the upgrade on request is refused: "+why+"; change or remove the annotations "+a.keys(),
		advice.Withdraw(a.policy, item))
	if request.State != v1alpha1.RequestRefused || request.Message != why {
		item.Warn("MaintenanceRequestRefused", message)
	}
	request.State, request.Reason, request.Message, request.At = v1alpha1.RequestRefused, reason, why, nil
	a.withdraw()
	item.AddHold(plan.Hold{Gate: v1alpha1.GateRequest, Reason: v1alpha1.ReasonRequestRefused, Message: message, StartOnly: true})
}

func (a annotated) advise(facts string, offer advice.Offer) string {
	return advice.ForTenant(a.policy, a.item, facts, []advice.Offer{offer})
}

// halfOfPair is the remark on one annotation without the other.
func (a annotated) halfOfPair() string {
	facts, typed := "an upgrade on request needs both annotations, "+a.keys(), a.item.Facts.TargetVersion
	if a.policy.Spec.Requests.Disabled {
		return facts
	}
	if _, err := a.policy.Pattern().ParseTyped(typed); err != nil || strings.ContainsAny(typed, " ;") {
		typed = ""
	}
	return a.advise(facts, advice.Ask(a.policy, a.item, typed))
}

// keys names the annotations that the instance's tenant uses.
func (a annotated) keys() string {
	if other := a.policy.Spec.Requests; a.item.Facts.OtherKeys {
		return other.VersionAnnotation + " and " + other.TimeAnnotation
	}
	return "target-version and target-time"
}

// refusesAsTooNear applies minimumLead when a request would first be accepted. The refusal then stands.
func (a annotated) refusesAsTooNear(at *metav1.Time) bool {
	request, lead := a.request(), a.policy.MinimumLead
	switch {
	case standingRefusal(request) == v1alpha1.RefusedTooNear:
		a.refuseFor(v1alpha1.RefusedTooNear, request.Message)
	case lead > 0 && request.At == nil && at != nil && at.Sub(a.plan.Now) < lead-seenWithin(a.plan):
		a.refuseFor(v1alpha1.RefusedTooNear, "its time was less than "+schedule.FormatDuration(lead)+" away when the request was first seen")
	default:
		return false
	}
	return true
}

func (a annotated) withdraw() {
	a.item.Orders = slices.DeleteFunc(a.item.Orders, byAnnotation)
}

func byAnnotation(o plan.Order) bool { return o.By == v1alpha1.ByAnnotation }

// Time decides whether an upgrade on request is due. Window is the start of the instance's next usable one.
func Time(p *plan.Plan, pol *policy.Policy, item *plan.Item, window *metav1.Time) {
	a := annotated{plan: p, policy: pol, item: item}
	request, f := item.Status.Request, item.Facts
	switch {
	case request == nil && (f.TargetVersion == "") != (f.TargetTime == ""):
		item.AddRemark(plan.AboutNextChange, a.halfOfPair())
	case slices.ContainsFunc(item.Orders, byAnnotation) && strings.EqualFold(request.Time, v1alpha1.NextWindow):
		if !a.refusesAsTooNear(window) {
			a.accept(cmp.Or(request.At, window)) // The assessment then finds the window that it will really get.
		}
	case slices.ContainsFunc(item.Orders, byAnnotation):
		a.atFixedTime()
	}
	if request != nil && request.State == v1alpha1.RequestLapsed {
		item.AddRemark(plan.AboutNextChange, request.Message)
		if item.NoTarget == nil || item.NoTarget.PassesOver {
			item.NoTarget = &plan.Hold{Gate: v1alpha1.GateRequest, Reason: v1alpha1.ReasonRequestLapsed, Message: "nothing else is due"}
		}
	}
	a.due = item.Status.DueRequest
	a.timeOfDue(window)
}

func (a annotated) lapse(at time.Time) {
	request := a.request()
	request.State, request.Reason = v1alpha1.RequestLapsed, ""
	subject := a.subject()
	if a.due != nil && a.due.Begun {
		subject = text.Then(request.Message, "what was left of "+subject)
	}
	request.Message = fmt.Sprintf("%s on request lapsed: it did not start within %s of %s; set a new time",
		subject, schedule.FormatDuration(a.policy.Grace), text.Time(at))
	a.item.Warn("MaintenanceRequestLapsed", request.Message)
}

func (a annotated) atFixedTime() {
	item, request, now := a.item, a.request(), a.plan.Now
	at, err := schedule.ParseTime(request.Time, a.policy.Zone)
	freeze, frozen := a.policy.TimetableWith(a.plan, item.Facts.Calendars).Frozen(at)
	switch {
	case err != nil:
		a.refuse("its time: " + err.Error())
	case now.After(at.Add(a.policy.Grace)):
		a.lapse(at)
		a.withdraw()
	case frozen:
		a.refuse(fmt.Sprintf("%s is in %s, which lasts until %s", text.Time(at), freeze, text.Time(freeze.End)))
	case at.After(now.AddDate(0, maxMonthsAhead, 0)), standingRefusal(request) == v1alpha1.RefusedTooFar:
		// The refusal stands as the date draws near: nobody expects that upgrade any more.
		a.refuseFor(v1alpha1.RefusedTooFar, text.Time(at)+" was more than 6 months ahead when it was asked for")
	case a.refusesAsTooNear(&metav1.Time{Time: at}):
	default:
		a.accept(&metav1.Time{Time: at.UTC()})
		if now.Before(at) {
			a.awaitTime(at)
		}
	}
}

// standingRefusal reads the message only in a record that an earlier release stored without a reason.
func standingRefusal(r *v1alpha1.UpgradeRequest) v1alpha1.RefusalReason {
	switch {
	case r.State != v1alpha1.RequestRefused:
		return ""
	case r.Reason == "" && strings.HasSuffix(r.Message, " away when it was asked for"):
		return v1alpha1.RefusedTooNear
	case r.Reason == "" && strings.HasSuffix(r.Message, " ahead when it was asked for"):
		return v1alpha1.RefusedTooFar
	}
	return r.Reason
}

func (a annotated) accept(at *metav1.Time) {
	request := a.request()
	request.At, request.Message = at, ""
	if request.State != v1alpha1.RequestAnnounced {
		request.State = v1alpha1.RequestScheduled
	}
}
