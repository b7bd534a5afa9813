package plan

import (
	"slices"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// maxQuotes has room for a composite and one of its resources, after a change and after its rollback.
const maxQuotes = 4

// Quote keeps a controller's words in the one place of the record that may have them. Words that are there already keep their time.
func (i *Item) Quote(q v1alpha1.Quote) {
	q.Message = text.Redact(q.Message)
	quotes := i.Status.Quotes
	if q.Message != "" && !slices.ContainsFunc(quotes, func(kept v1alpha1.Quote) bool { return kept.About == q.About && kept.Message == q.Message }) {
		i.Status.Quotes = append([]v1alpha1.Quote{q}, quotes[:min(len(quotes), maxQuotes-1)]...)
	}
}
