package prometheus

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// fromRemote is what a distributed Thanos puts before the warnings of another querier, once for each level.
	fromRemote = regexp.MustCompile(`^(remote query warning \([^()]*\): )+`)
	// remarkGoesOn matches the words that follow a comma within the engine's own remarks.
	remarkGoesOn = regexp.MustCompile(`^(name does not end in |__type__ label is not set |got |capping to |result is |which are excluded )`)
	// storeIsDown matches how Thanos words a store that it cannot reach. It has the status of a query that cannot be run.
	storeIsDown = regexp.MustCompile(`code = (Unavailable|DeadlineExceeded)|failed to receive any data in|No StoreAPIs available`)
)

// isRemark is true of the engine's own warnings, which are about the query. Any other warning tells of data that is missing.
func isRemark(warning string) bool {
	ofEngine := func(words string) bool { return strings.HasPrefix(fromRemote.ReplaceAllString(words, ""), "PromQL ") }
	if !fromRemote.MatchString(warning) {
		return ofEngine(warning)
	}
	// Thanos joins all warnings of a querier with commas, so a lost store can stand behind a remark. Unknown words count as one.
	parts := strings.Split(warning, ", ")
	unknown := func(part string) bool { return !ofEngine(part) && !remarkGoesOn.MatchString(part) }
	return ofEngine(parts[0]) && !slices.ContainsFunc(parts, unknown)
}
