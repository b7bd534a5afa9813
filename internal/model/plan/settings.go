package plan

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/cluster"
	"github.com/function-maintenance/function-maintenance/internal/lib/lookup"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// maxShownValue keeps several settings within one message. The record has the whole values.
const maxShownValue = 60

// ShowValue words the value of a setting.
func ShowValue(value any) string {
	if value == nil {
		return "(unset)"
	}
	return cmp.Or(text.Clip(cluster.TextOf(value), maxShownValue), `""`)
}

func describeSettings(values v1alpha1.SettingValues) string {
	var parts []string
	for _, v := range values.List() {
		parts = append(parts, v.Name+"="+ShowValue(v.Value))
	}
	return text.Clip(strings.Join(parts, " and "), text.MaxQuoted)
}

// JSONOf is a value as a record stores it.
func JSONOf(value any) *apiextensionsv1.JSON {
	raw, _ := json.Marshal(value) //nolint:errchkjson // It has come from JSON.
	return &apiextensionsv1.JSON{Raw: raw}
}

// ValueOf undoes JSONOf. It is nil for nil.
func ValueOf(stored *apiextensionsv1.JSON) (value any) {
	if stored != nil {
		_ = json.Unmarshal(stored.Raw, &value) // The API server has stored it.
	}
	return value
}

// DescribePending words one entry of status.pending.
func DescribePending(p v1alpha1.PendingSetting) string {
	if p.To == nil {
		return p.Name
	}
	return p.Name + " from " + ShowValue(ValueOf(p.From)) + " to " + ShowValue(ValueOf(p.To))
}

// appliedTo is what the instance has in the fields of some settings.
func (i *Item) appliedTo(wanted v1alpha1.SettingValues) []v1alpha1.SettingValue {
	applied, values := i.Facts.Applied.List(), wanted.List()
	for at, v := range values {
		has := lookup.First(applied, func(other v1alpha1.SettingValue) bool { return other.FieldPath == v.FieldPath })
		values[at].Value = cmp.Or(has, &v1alpha1.SettingValue{}).Value
	}
	return values
}

func (i *Item) hasSettings(wanted v1alpha1.SettingValues) bool {
	return wanted.IsZero() ||
		slices.EqualFunc(i.appliedTo(wanted), wanted.List(), func(a, b v1alpha1.SettingValue) bool { return cluster.SameValue(a.Value, b.Value) })
}

// WayBack is what the rollback of a change writes: the old values, but for the settings that go only one way.
func WayBack(from, to v1alpha1.Values) v1alpha1.Values {
	old, changed := from.Settings.List(), to.Settings.List()
	for at := range min(len(old), len(changed)) {
		if changed[at].OneWay {
			old[at] = changed[at]
		}
	}
	from.Settings = v1alpha1.NewSettingValues(old)
	return from
}

// BlockSetting keeps a value off the instance, and shows that on its pending entry.
func (i *Item) BlockSetting(v v1alpha1.SettingValue, entry v1alpha1.BlockedSetting) {
	entry.Name, entry.Digest, entry.Message = v.Name, Fingerprint(v.Value), text.Clip(entry.Message, text.MaxMessage/2)
	others := slices.DeleteFunc(slices.Clone(i.Status.BlockedSettings), func(b v1alpha1.BlockedSetting) bool { return b.Name == v.Name })
	i.Status.BlockedSettings = append(others, entry) //nolint:gocritic // It is a copy.
	i.ShowBlockedSettings()
}

// BlockedSetting finds the entry of a setting, or returns nil.
func (i *Item) BlockedSetting(name string) *v1alpha1.BlockedSetting {
	return lookup.First(i.Status.BlockedSettings, func(b v1alpha1.BlockedSetting) bool { return b.Name == name })
}

// ShowBlockedSettings holds each pending value that is blocked.
func (i *Item) ShowBlockedSettings() {
	for at, p := range i.Status.Pending {
		if b := i.BlockedSetting(p.Name); b != nil && !b.TryAlone && p.To != nil && b.Digest == Fingerprint(ValueOf(p.To)) {
			i.Status.Pending[at].Reason, i.Status.Pending[at].Message = b.Reason, b.Message
		}
	}
}

// OneWrite leaves out the values that the API server may refuse. Once only such are left, it takes one.
func (i *Item) OneWrite(values []v1alpha1.SettingValue) []v1alpha1.SettingValue {
	trusted := slices.DeleteFunc(slices.Clone(values), func(v v1alpha1.SettingValue) bool { return i.BlockedSetting(v.Name) != nil })
	if len(trusted) > 0 {
		return trusted
	}
	return values[:min(len(values), 1)]
}

// Reconfigured tells whether the instance has got other settings since a time. Its ill health then has two possible causes.
func (i *Item) Reconfigured(since time.Time) bool {
	return i.Status.ReconfiguredAt != nil && i.Status.ReconfiguredAt.After(since)
}
