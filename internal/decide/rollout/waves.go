package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/target"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/model/advice"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// assignWaves puts each instance into the first wave that selects it and has
// room. Members stay, and newcomers fill up before anyone leaves a later wave.
// A wave goes over its size to have one instance of each release line that can run.
func (d *Decider) assignWaves(items []*plan.Item) {
	if len(d.policy.Rollout.Waves) == 0 {
		for _, item := range items {
			item.Status.Wave = ""
		}
		return
	}
	left := byLot(items)
	for i, wave := range d.policy.Rollout.Waves {
		room := len(left)
		if wave.Size.N > 0 {
			room = wave.Size.Of(len(items))
			claim := func(item *plan.Item) int {
				rank := 4
				switch item.Status.Wave {
				case wave.Name:
					rank = 0
				case "":
					rank = 2
				}
				if d.cannotGoFirst(item) {
					rank++
				}
				return rank
			}
			d.firstInGroups(left, claim)
		}
		uncovered := d.sharedLines(left, i)
		left = slices.DeleteFunc(left, func(item *plan.Item) bool {
			if item.Facts.Waves&(1<<i) == 0 || room <= 0 && len(uncovered) == 0 {
				return false
			}
			var lines []string
			if wave.Size.N > 0 && !d.cannotGoFirst(item) {
				lines = d.lines(item)
			}
			if room <= 0 && !slices.ContainsFunc(lines, func(line string) bool { return uncovered[line] }) {
				return false
			}
			for _, line := range lines {
				delete(uncovered, line)
			}
			item.Status.Wave = wave.Name
			room--
			return true
		})
	}
}

// cannotGoFirst is true of an instance that has a target to take, and that would not take it soon. One that has failed with it must stay in its wave.
func (d *Decider) cannotGoFirst(item *plan.Item) bool {
	held := item.FirstHold(func(h plan.Hold) bool { return h.Suspends() || h.Rule().Stuck }) != nil
	if item.Status.Run != nil || !held && item.Status.Setback == nil && item.Status.Preflight == nil && !failsEvidence(item) {
		return false
	}
	return !item.Soaking(d.plan.Now) && slices.ContainsFunc(d.catalog.Tracks, func(track target.Track) bool {
		upgrades := track.Choose(item).Upgrades
		if len(upgrades) == 0 {
			return false
		}
		_, blocked := item.Blocked(upgrades[0])
		return !blocked
	})
}

func (d *Decider) lines(item *plan.Item) []string {
	var lines []string
	for _, track := range d.catalog.Tracks {
		if line := track.Line(item); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// sharedLines are those that several of a wave's possible members are on. A lone instance has nobody to be a canary for.
func (d *Decider) sharedLines(items []*plan.Item, wave int) map[string]bool {
	shared := map[string]bool{}
	for _, item := range items {
		if item.Facts.Waves&(1<<wave) != 0 {
			for _, line := range d.lines(item) {
				_, seen := shared[line]
				shared[line] = seen
			}
		}
	}
	return shared
}

// byLot draws each lot once, where a comparison would draw it many times.
func byLot(items []*plan.Item) []*plan.Item {
	type ticket struct {
		lot   uint64
		place int
	}
	tickets := make([]ticket, len(items))
	for i, item := range items {
		tickets[i] = ticket{lot(item), i}
	}
	slices.SortFunc(tickets, func(a, b ticket) int { return cmp.Or(cmp.Compare(a.lot, b.lot), cmp.Compare(a.place, b.place)) })
	sorted := make([]*plan.Item, len(items))
	for i, t := range tickets {
		sorted[i] = items[t.place]
	}
	return sorted
}

// lot orders instances by chance, but always in the same way, so that no namespace comes first by its name.
func lot(item *plan.Item) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211
	hash := uint64(offset)
	for _, part := range []string{item.Name, "/", item.Namespace} {
		for i := range len(part) {
			hash = (hash ^ uint64(part[i])) * prime
		}
	}
	return (hash ^ hash>>32) * prime
}

// waveOf is the index of an instance's wave: 0 without waves, and -1 until a tick has assigned one.
func (d *Decider) waveOf(item *plan.Item) int {
	if len(d.policy.Rollout.Waves) == 0 {
		return 0
	}
	return slices.IndexFunc(d.policy.Rollout.Waves, func(w policy.Wave) bool { return w.Name == item.Status.Wave })
}

func waveStatus(status *v1alpha1.TargetStatus, name string) v1alpha1.WaveStatus {
	if status != nil {
		if at := slices.IndexFunc(status.Waves, func(w v1alpha1.WaveStatus) bool { return w.Name == name }); at >= 0 {
			return status.Waves[at]
		}
	}
	return v1alpha1.WaveStatus{Name: name}
}

// passesAfter is how long a wave keeps a target. An empty one gives people some time to see a typing error in its selector.
func passesAfter(wave policy.Wave, progress v1alpha1.WaveStatus, status *v1alpha1.TargetStatus) time.Duration {
	if progress.Unproven == noMembers {
		return policy.ShortenedSoak(min(wave.Soak, policy.CanarySoak), status)
	}
	return policy.ShortenedSoak(wave.Soak, status)
}

// admission holds a target that an instance's wave may not have yet. The note tells of earlier waves that proved nothing.
func (d *Decider) admission(item *plan.Item, name string) (hold *plan.Hold, note string) {
	waves, wave := d.policy.Rollout.Waves, d.waveOf(item)
	if len(waves) == 0 {
		return nil, ""
	}
	if wave < 0 {
		return queued(), ""
	}
	status := d.status(name)
	for _, earlier := range waves[:wave] {
		// The messages leave out who is pending: that changes often, and each change would rewrite every waiting record.
		switch progress := waveStatus(status, earlier.Name); {
		case progress.Soaked && progress.Unproven != "":
			note = cmp.Or(note, fmt.Sprintf("wave %s did not prove %s: %s", earlier.Name, name, progress.Unproven))
		case progress.Soaked:
		case progress.Unproven != "":
			return waveHold(v1alpha1.ReasonEarlierWave, "wave %s cannot prove %s (%s), and lets it pass unproven at %s",
				earlier.Name, name, progress.Unproven, text.Time(cmp.Or(progress.SoakingSince, d.plan.Time()).Add(passesAfter(earlier, progress, status)))), ""
		case progress.SoakingSince != nil && progress.Pending == "":
			return waveHold(v1alpha1.ReasonEarlierWave, "%s soaks in wave %s until %s", name, earlier.Name, text.Time(progress.SoakingSince.Add(policy.ShortenedSoak(earlier.Soak, status)))), ""
		default:
			return waveHold(v1alpha1.ReasonEarlierWave, "wave %s has not finished with %s; to see how far it is, run: %s",
				earlier.Name, name, advice.Plugin("status", d.policy.Name)), ""
		}
	}
	if hold := d.approval(item, waves[wave], name); hold != nil {
		return hold, ""
	}
	return nil, note
}

// needsApproval tells whether an instance's change to a target is as large as those that its wave wants approved.
func (d *Decider) needsApproval(item *plan.Item, wave policy.Wave, name string) bool {
	if wave.Approval != version.Minor && wave.Approval != version.Major {
		return wave.Approval != ""
	}
	from, _ := d.catalog.Parse(item.Version())
	to, err := d.catalog.Parse(name)
	_, isRevision := d.plan.Revision(name)
	return err == nil && !isRevision && (!version.SameMajor(from, to) || wave.Approval == version.Minor && !version.SameMinor(from, to))
}

func (d *Decider) approval(item *plan.Item, wave policy.Wave, name string) *plan.Hold {
	if !d.needsApproval(item, wave, name) || d.approvalOf(wave.Name, name) != nil {
		return nil
	}
	return waveHold(v1alpha1.ReasonApprovalNeeded, "wave %s needs approval; run: %s", wave.Name, advice.Plugin("rollout", "approve", d.policy.Name, name))
}

// approvalOf finds the approval that lets a target into a wave, or returns nil.
func (d *Decider) approvalOf(wave, name string) *v1alpha1.Action {
	admits := func(a v1alpha1.Approval) bool {
		return (a.Wave == "" || a.Wave == wave) && d.Halts.Matches(a.Target, name)
	}
	if at := slices.IndexFunc(d.plan.Fleet.Spec.Approve, admits); at >= 0 {
		return new(approvalAction(d.plan.Fleet.Spec.Approve[at], "", d.policy.Zone))
	}
	if at := slices.IndexFunc(d.policy.Spec.Rollout.Approve, admits); at >= 0 {
		return new(approvalAction(d.policy.Spec.Rollout.Approve[at], v1alpha1.SourceGit, d.policy.Zone))
	}
	return nil
}

func waveHold(reason v1alpha1.Reason, format string, args ...any) *plan.Hold {
	return &plan.Hold{Gate: v1alpha1.GateWaves, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// An Approval is one that a wave waits for.
type Approval struct{ Wave, Target, Message string }

// Unapproved lists the approvals that alone keep a target from a wave, whether or not a window is open.
func (d *Decider) Unapproved() (wanted []Approval) {
	if !slices.ContainsFunc(d.policy.Rollout.Waves, func(w policy.Wave) bool { return w.Approval != "" }) {
		return nil
	}
	seen := map[Approval]bool{}
	for _, item := range d.plan.Items {
		for _, name := range []string{item.Status.Revision.Target, item.Status.Version.Target} {
			approval := Approval{Wave: item.Status.Wave, Target: name}
			if name == "" || item.Status.Run != nil || seen[approval] {
				continue
			}
			if order := slices.IndexFunc(item.Orders, func(o plan.Order) bool { return target.MatchIn(name, o.To) != "" }); order >= 0 &&
				(item.Orders[order].Kind != v1alpha1.RunUpgrade || slices.Contains(item.Orders[order].Skip, v1alpha1.GateWaves)) {
				continue
			}
			if slices.Contains(d.expedited(item, plan.Order{To: v1alpha1.Values{Version: item.Status.Version.Target}}).Skip, v1alpha1.GateWaves) {
				continue
			}
			if wave := d.waveOf(item); wave < 0 || !d.needsApproval(item, d.policy.Rollout.Waves[wave], name) {
				continue
			}
			seen[approval] = true
			if hold, _ := d.admission(item, name); hold.Is(v1alpha1.ReasonApprovalNeeded) && d.Halted(name) == "" {
				approval.Message = name + ": " + hold.Message
				wanted = append(wanted, approval)
			}
		}
	}
	return wanted
}

// waves holds an order that the instance's wave may not have yet, and notes on it what earlier waves left unproven.
func (d *Decider) waves(item *plan.Item, order *plan.Order) *plan.Hold {
	if slices.Contains(order.Skip, v1alpha1.GateWaves) {
		return nil
	}
	for _, name := range plan.Targets(order.To) {
		hold, note := d.admission(item, name)
		if hold != nil && (!plan.RequesterOf(order.By).ChoosesVersion || !d.admitsHigher(item, name)) {
			return hold
		}
		order.Note = cmp.Or(order.Note, note)
	}
	return d.awaitsCanary(item, *order)
}

// admitsHigher lets a tenant ask for less than its wave may already have.
func (d *Decider) admitsHigher(item *plan.Item, name string) bool {
	upgrades := d.catalog.Versions.Choose(item).Upgrades
	return slices.ContainsFunc(upgrades[:slices.Index(upgrades, name)+1], func(higher string) bool {
		hold, _ := d.admission(item, higher)
		return hold == nil
	})
}
