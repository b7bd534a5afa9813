package target

import (
	"fmt"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/plan"
)

// otherRepository says why the source's tags are not for an instance's image, or nothing if they are.
// The same path on another host is not taken for a mirror, because anyone may name an image postgres.
func (t *Versions) otherRepository(item *plan.Item) string {
	repository := item.Facts.Repository
	why, decided := t.repositories[repository]
	if !decided {
		if !t.policy.ListsTagsOf(repository) {
			why = fmt.Sprintf("its image is not of the source's repository; if it is of a mirror, add this to the policy's spec.version: repositories: [%q]",
				text.Clip(repository, text.MaxQuoted))
		}
		t.repositories[repository] = why
	}
	return why
}
