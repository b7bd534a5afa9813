package simulation_test

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
)

// This file has the settings, and the tenants who edit them.

// The policy reads what the service runs of memory and disk. Only a restart may show that of clients, and disk goes one way.
const memory, clients, disk = "memory", "clients", "disk"

var settingNames = []string{memory, clients, disk}

func (r rules) settingsPolicy(s shape) (all []v1alpha1.Setting) {
	for _, name := range settingNames {
		setting := v1alpha1.Setting{Name: name, Desired: v1alpha1.Expression("instance.spec." + name), FieldPath: "spec.applied." + name,
			OneWay: name == disk}
		if name != clients || !r.clientsUnread {
			setting.Running = s.reported(name)
		}
		all = append(all, setting)
	}
	return all
}

// textAt is empty for a field that is not set. A number may be an int64 or a float64.
func textAt(o *cluster.Object, path ...string) string {
	if value := valueAt(o, path); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

func wantedOn(instance *cluster.Object, setting string) string {
	return textAt(instance, "spec", setting)
}

func appliedOn(instance *cluster.Object, setting string) string {
	return textAt(instance, "spec", "applied", setting)
}

// pendingOn lists the settings that a tenant still waits for.
func pendingOn(instance *cluster.Object) (pending []string) {
	for _, setting := range settingNames {
		if applied := appliedOn(instance, setting); applied != "" && applied != wantedOn(instance, setting) {
			pending = append(pending, setting)
		}
	}
	return pending
}

// admitSettings refuses a negative number of clients. It plays the schema, which names the field, or a webhook that does not.
func (w *world) admitSettings(write *cluster.Object) error {
	if cluster.TypeOf(write) != redis || !strings.HasPrefix(appliedOn(write, clients), "-") {
		return nil
	}
	w.hadRefusal = true
	if s := w.serverOf(write.GetName()); s != nil {
		s.refused[appliedOn(write, clients)] = true
	}
	if w.vagueRefusals {
		return fmt.Errorf("%s %q is forbidden: denied request", redis.Kind, write.GetName())
	}
	return fmt.Errorf("%s %q is invalid: spec.applied.clients: Invalid value: must not be negative", redis.Kind, write.GetName())
}

// newValue has never been used, so that the oracle can tell each edit from all others.
func (w *world) newValue(setting string, bad bool) any {
	w.serial++
	switch {
	case setting == clients && bad:
		return -int64(w.serial)
	case setting == clients:
		return int64(w.serial)
	case setting == memory && bad:
		w.tooLittle[fmt.Sprint(w.serial, "Ki")] = true
		return fmt.Sprint(w.serial, "Ki")
	}
	return fmt.Sprint(w.serial, "Gi")
}

func (w *world) editIsDue() bool { return w.settings && w.chance(6) }

// editSettings changes some values of an instance, or takes its edits back. Only with mayFail can one keep the service from starting.
func (w *world) editSettings(name string, mayFail bool) {
	o := w.instance(name)
	if o == nil {
		return
	}
	if pending := pendingOn(o); len(pending) > 0 && w.chance(25) {
		for _, setting := range pending {
			w.want(name, setting, cluster.Field(o, "spec", "applied", setting))
		}
		return
	}
	for range 1 + w.IntN(3) {
		setting := pick(w, memory, memory, clients, disk)
		// Until its field is pinned, a value reaches the service at once.
		mayBeBad := setting != memory || appliedOn(o, memory) != "" && mayFail
		w.want(name, setting, w.newValue(setting, w.chance(35) && mayBeBad && !w.weeks))
	}
}

func (w *world) want(name, setting string, value any) {
	o, s := w.instance(name), w.serverOf(name)
	cluster.Set(o, value, "spec", setting)
	w.log("the tenant of %s wants %s=%v", name, setting, value)
	w.put(o)
	edit := settingValue{setting, fmt.Sprint(value)}
	s.firstWanted[edit], s.editedAt[setting] = cmp.Or(s.firstWanted[edit], w.now), w.now
	delete(s.blockedValues, setting)
}
