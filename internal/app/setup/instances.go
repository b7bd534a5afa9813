package setup

import (
	"fmt"
	"slices"

	"github.com/function-maintenance/function-maintenance/internal/decide/backup"
	"github.com/function-maintenance/function-maintenance/internal/decide/health"
	"github.com/function-maintenance/function-maintenance/internal/decide/work"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// maintained is false of an instance that no run would start on, whatever the setup.
func maintained(item *plan.Item) bool {
	return !item.Facts.Unselected && !item.Facts.Deleting && item.Facts.SuspendedBy == ""
}

// Backends finds instances for which no backup could be started, as when their namespace has no K8up Schedule.
func Backends(c work.Context) []Finding {
	if c.Policy.Backup == nil {
		return nil
	}
	count, example := 0, ""
	for _, item := range c.Plan.Items {
		instance, _ := c.Instance(item)
		if instance == nil || !maintained(item) {
			continue
		}
		if _, err := backup.Open(c, item, instance); err != nil {
			if count++; count == 1 {
				example = item.Key() + ": " + text.Clip(err.Error(), text.MaxMessage)
			}
		}
	}
	if count == 0 {
		return nil
	}
	return []Finding{OfPolicy(c.Policy.Name,
		fmt.Sprintf("%s cannot be backed up, and so cannot be upgraded; for %s", text.Count(count, "instance"), example),
		"give each instance what the backend needs, or mend spec.backup")}
}

// FailingCheck finds a check that no healthy, idle instance passes. The plan must be made with that check alone.
func FailingCheck(p *plan.Plan, check string) []Finding {
	count, example := 0, ""
	for _, item := range p.Items {
		conditions := health.Judge(item.Facts.Health, health.ByConditions)
		if !maintained(item) || item.Untouched || item.Status.Run != nil || conditions.Verdict == plan.Unhealthy {
			continue
		}
		failed := slices.IndexFunc(item.Facts.Health, func(s plan.Signal) bool { return s.Source == plan.FromCheck })
		if failed < 0 {
			return nil
		}
		if count++; count == 1 {
			example = item.Key() + ": " + text.Clip(item.Facts.Health[failed].Message, text.MaxMessage)
		}
	}
	if count == 0 {
		return nil
	}
	return []Finding{OfPolicy(p.Policy.Name,
		fmt.Sprintf("the check %s passes on no healthy instance today (%d tried), so no upgrade starts; for %s",
			text.Quote(check), count, example),
		"mend its expression in spec.verify.checks")}
}
