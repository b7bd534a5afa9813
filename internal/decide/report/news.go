package report

import (
	"slices"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

const (
	// KeptFor is how long a receiver may be down without missing anything.
	KeptFor     = 7 * 24 * time.Hour
	maxOnRecord = 20
	maxOnFleet  = 100
)

// newsID stands for an Event and the write that it goes with, so that a retry of that write has the same.
func newsID(p *plan.Plan, item *plan.Item, e plan.Event) string {
	return names.Hash(string(item.UID), p.Policy.Name, e.Reason, e.Target, e.Subject, item.Record.ResourceVersion)
}

// recordNews is a record's log with the item's Events added.
func recordNews(p *plan.Plan, item *plan.Item, log []v1alpha1.News) []v1alpha1.News {
	var fresh []v1alpha1.News
	for _, e := range item.Events {
		if e.Kind != "" {
			fresh = append(fresh, v1alpha1.News{ID: newsID(p, item, e), Kind: e.Kind, At: *p.Time(), Message: e.Message, Target: e.Target, Reason: e.Reason, RunID: e.Run})
		}
	}
	return prepend(log, fresh, p.Now, maxOnRecord)
}

// recentQuotes drops the old ones, so that a secret in one does not stay for good.
func recentQuotes(quotes []v1alpha1.Quote, now time.Time) []v1alpha1.Quote {
	return slices.DeleteFunc(slices.Clone(quotes), func(q v1alpha1.Quote) bool { return now.Sub(q.At.Time) > KeptFor })
}

func prepend(log, fresh []v1alpha1.News, now time.Time, limit int) []v1alpha1.News {
	for i := range fresh {
		fresh[i].Message = text.Clip(fresh[i].Message, text.MaxMessage)
	}
	slices.Reverse(fresh)
	log = slices.DeleteFunc(append(fresh, log...), func(n v1alpha1.News) bool { return now.Sub(n.At.Time) > KeptFor })
	return log[:min(len(log), limit)]
}

// isWarning is true of news that an Event shows as a warning.
func isWarning(kind v1alpha1.NewsKind) bool {
	return slices.Contains([]v1alpha1.NewsKind{v1alpha1.NewsFailed, v1alpha1.NewsRolledBack, v1alpha1.NewsEndOfLife, v1alpha1.NewsNotice, v1alpha1.NewsWarning}, kind)
}
