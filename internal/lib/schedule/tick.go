package schedule

import (
	"fmt"
	"strings"

	"github.com/robfig/cron/v3"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// ParseTick reads the schedule of a CronOperation, as Crossplane does.
func ParseTick(tick string) (cron.Schedule, error) {
	// The parser takes the first space for the end of a zone, and panics without one.
	if tick = strings.TrimSpace(tick); !strings.Contains(tick, " ") && strings.Contains(tick, "=") {
		return nil, fmt.Errorf("%s has a zone but no schedule", text.Quote(tick))
	}
	parsed, err := cron.ParseStandard(tick)
	if err != nil {
		return nil, fmt.Errorf(`%s is not a schedule such as "@every 1m": %w`, text.Quote(tick), err)
	}
	return parsed, nil
}
