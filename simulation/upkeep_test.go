package simulation_test

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// This file has what settings and tasks share: the service that follows them, and the person who asks for them now.

func (s shape) hasUpkeep() bool { return s.settings || s.tasks }

func isUpkeep(kind v1alpha1.RunKind) bool {
	return kind == v1alpha1.RunReconfigure || kind == v1alpha1.RunTask
}

func isPlanned(kind v1alpha1.RunKind) bool { return kind == v1alpha1.RunUpgrade || isUpkeep(kind) }

// A config is all but the version that a service starts with.
type config struct{ memory, clients, disk, restartedAt string }

func (c config) of(setting string) string {
	return map[string]string{memory: c.memory, clients: c.clients, disk: c.disk}[setting]
}

// configOf falls back on the tenant's value, as a Composition must for a new instance.
func configOf(composite *cluster.Object) config {
	of := func(setting string) string {
		return cmp.Or(appliedOn(composite, setting), wantedOn(composite, setting))
	}
	return config{memory: of(memory), clients: of(clients), disk: of(disk), restartedAt: textAt(composite, "spec", "restartedAt")}
}

// A tuning is the part of a server that settings and tasks change.
type tuning struct {
	config, askedConfig config
	// retunesAt and retunedAt are zero unless another config is on its way.
	retunesAt, retunedAt time.Time
	expiry               time.Time
	cannotRenew          bool
}

func (w *world) dealUpkeep() {
	r := &w.rules
	r.clientsUnread, w.vagueRefusals = w.chance(50) && !w.weeks, w.chance(40)
	r.mornings = w.chance(30)
	if w.tasks {
		r.every = pick(w, 20*time.Minute, 3*time.Hour, 24*time.Hour)
		if w.weeks {
			r.every = 24 * time.Hour
		}
		r.tasks = pick(w, []string{vacuum}, []string{reindex}, []string{certificate}, []string{vacuum, certificate},
			[]string{vacuum, reindex, certificate})
	}
}

// tune restarts a service for each new config, and tells whether it is down for that.
func (w *world) tune(s *server, asked config) (down bool) {
	if asked != s.askedConfig {
		if s.retunedAt.IsZero() || w.now.Before(s.retunesAt) {
			s.retunesAt = w.now.Add(w.delay())
		}
		s.askedConfig, s.retunedAt = asked, plan.Latest(s.retunesAt, w.now).Add(w.restart)
		if asked == s.config && w.now.Before(s.retunesAt) {
			s.retunesAt, s.retunedAt = time.Time{}, time.Time{}
		}
	}
	if !s.retunedAt.IsZero() && !w.now.Before(s.retunedAt) {
		if asked.restartedAt != s.config.restartedAt && !s.cannotRenew {
			s.expiry = w.now.Add(certificateLasts)
		}
		s.config, s.retunesAt, s.retunedAt = asked, time.Time{}, time.Time{}
	}
	return !s.retunedAt.IsZero() && !w.now.Before(s.retunesAt) && !w.staysReady
}

// upkeepStatus is what the operator reports of a tuning.
func (w *world) upkeepStatus(s *server) map[string]any {
	fields := map[string]any{}
	if w.settings {
		fields[memory], fields[clients], fields[disk] = s.config.memory, s.config.clients, s.config.disk
	}
	if w.tasks {
		fields["expiry"] = text.Time(s.expiry)
	}
	return fields
}

func (w *world) upkeepRequestIsDue() bool { return w.hasUpkeep() && w.chance(2) }

// askForUpkeep wants the pending settings or a task now, on one instance or on all.
func (w *world) askForUpkeep() {
	w.serial++
	request, asked := w.newRequest(), askedUpkeep{}
	if w.tasks && (!w.settings || w.chance(50)) {
		asked.task = pick(w, w.rules.tasks...)
		request.Task = &v1alpha1.TaskRequest{Name: asked.task}
	} else {
		request.Reconfigure = &v1alpha1.ReconfigureRequest{}
	}
	if w.chance(60) {
		asked.instance = w.victim()
		request.Instances = []string{names.Key(asked.instance, asked.instance)}
	}
	request.Skip = w.someGates(85)
	w.askedUpkeep[v1alpha1.ByRequest+request.Name] = asked
	w.log("%s asks for %+v and skips %v", request.Name, asked, request.Skip)
	w.submit(request)
}

// calmUpkeep makes the turns rare enough for the fleet to come to rest, and has some tenants edit once more.
func (w *world) calmUpkeep() {
	w.rules.every = 24 * time.Hour
	for _, instance := range w.live() {
		if w.settings && w.chance(50) {
			// No person here brings back a service that the policy does not roll back.
			w.editSettings(instance.GetName(), !w.rules.halts)
		}
	}
}

// upkeepLeft says what an instance is still owed. It goes by the truth, so a value that the product has forgotten is owed for ever.
func (w *world) upkeepLeft(name string) string {
	instance, s, status := w.service(name).instance, w.serverOf(name), w.record(name).Status
	var owed []string
	for _, setting := range settingNames {
		wanted := wantedOn(instance, setting)
		told := slices.ContainsFunc(status.Pending, func(p v1alpha1.PendingSetting) bool { return p.Name == setting && p.Reason != "" })
		held := told && (s.refused[wanted] || s.failedValues[settingValue{setting, wanted}])
		if w.settings && !held && (appliedOn(instance, setting) != wanted || s.config.of(setting) != wanted) {
			owed = append(owed, setting+"="+wanted)
		}
	}
	for _, task := range w.rules.tasks {
		if last := s.lastTurn[task]; task == certificate && expiresSoon(s.expiry, w.now) ||
			task != certificate && (last.IsZero() || w.now.Sub(last) > w.rules.every+time.Hour+2*w.setBack) {
			owed = append(owed, task)
		}
	}
	if len(owed) == 0 {
		return ""
	}
	return fmt.Sprintf("%s is owed %v, %s %s: %s", name, owed, status.Phase, status.Reason, status.Message)
}

// holdsOnlyValues is true of a record that waits for nothing but its tenant's next edit.
func holdsOnlyValues(s v1alpha1.RecordStatus) bool {
	return s.Run == nil && s.Failure == nil &&
		slices.ContainsFunc(s.Pending, func(p v1alpha1.PendingSetting) bool { return p.Reason != "" && p.Reason == s.Reason })
}
