package advice

import (
	"slices"
	"strings"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

// SettingBlocked tells a tenant why a value is not written again. Run has all the values that were written with it.
func SettingBlocked(v v1alpha1.SettingValue, run []v1alpha1.SettingValue, reason v1alpha1.Reason) string {
	what := "the setting " + v.Name + "=" + plan.ShowValue(v.Value)
	if reason == v1alpha1.ReasonReverted {
		return text.Sentences(what+" was written, but someone or something has changed "+v.FieldPath+" since",
			"take that field out of Git", "then change the value, or ask "+Team+" to try it again")
	}
	what += " has failed"
	var others []string
	for _, other := range run {
		if other.Name != v.Name {
			others = append(others, other.Name)
		}
	}
	if len(others) > 0 {
		what += " in one run with " + text.Clip(text.Join(others), text.MaxQuoted)
	}
	return text.Sentences(what, "it is not tried again until you change it, or "+Team+" clears that")
}

// Hurry asks for an instance's settings or for one task now, past some more gates.
func Hurry(pol *policy.Policy, item *plan.Item, goal plan.Goal, skip []v1alpha1.Gate) string {
	words := []string{"reconfigure", pol.Name, item.Key()}
	if task, isTask := strings.CutPrefix(string(goal), v1alpha1.TaskTarget); isTask {
		words = []string{"task", pol.Name, task, item.Key()}
	}
	// Such a request waits for no window anyway.
	if skip = slices.DeleteFunc(slices.Clone(skip), func(g v1alpha1.Gate) bool { return g == v1alpha1.GateWindow }); len(skip) > 0 {
		words = append(words, "--skip", gateList(skip))
	}
	return Plugin(append(words, "--reason", "TEXT")...)
}
