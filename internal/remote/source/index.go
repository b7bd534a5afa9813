package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

// maxWholeIndex is the largest index that is parsed in one piece. YAML's tree
// takes about twenty times the text, so a larger one is read entry by entry.
const maxWholeIndex = 2 << 20

const errNotIndex fetch.Fault = "the answer is not a Helm index; check the URL"

// lenientJSON takes what Helm takes.
var lenientJSON = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// An index collects the releases of one chart.
type index struct {
	chart string
	// Whether the file has entries at all, and this chart among them.
	hasEntries, hasChart bool
	releases             []version.Release
	position             map[string]int
}

func readIndex(ctx context.Context, r io.Reader, chart string) ([]version.Release, error) {
	head, err := io.ReadAll(io.LimitReader(r, maxWholeIndex))
	if err != nil {
		return nil, err
	}
	whole := len(head) < maxWholeIndex
	head = bytes.TrimPrefix(head, []byte("\ufeff"))
	r = io.MultiReader(bytes.NewReader(head), r)
	x := &index{chart: chart, position: map[string]int{}}
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) && (!whole || jsontext.Value(head).IsValid(lenientJSON)):
		err = x.readJSON(r)
	case whole:
		err = x.readYAML(head)
	default:
		err = x.scanYAML(ctx, r)
	}
	switch {
	case err != nil:
		return nil, err
	case !x.hasEntries:
		return nil, errNotIndex
	case !x.hasChart:
		return nil, errors.New("the index has no such chart; check its name")
	case len(x.releases) == 0:
		return nil, errors.New("the index has no usable version of it; check the repository")
	}
	return x.releases, nil
}

// isChart lets letter case differ: chart names are lower case by convention.
func (x *index) isChart(name string) bool {
	is := strings.EqualFold(name, x.chart)
	x.hasChart = x.hasChart || is
	return is
}

func (x *index) add(text, app string, created time.Time, deprecated bool) error {
	if _, err := version.Parse(text); err != nil {
		return nil //nolint:nilerr // Helm skips an invalid entry too.
	}
	i, listed := x.position[text]
	switch {
	case !listed && len(x.releases) == MaxReleases:
		return fetch.Fault(fmt.Sprintf("it has more than %d versions; list the versions in the policy instead", MaxReleases))
	case !listed:
		x.position[text] = len(x.releases)
		x.releases = append(x.releases,
			version.Release{Version: text, AppVersion: readableOrNone(app), Released: created.UTC(), Deprecated: deprecated})
	case created.After(x.releases[i].Released):
		// The later date is the cautious one for a minimum age.
		x.releases[i].Released = created.UTC()
	}
	return nil
}

// readJSON streams the index. Its types have no size, so that other charts take no memory.
func (x *index) readJSON(r io.Reader) error {
	type chart struct{}
	type entry struct{}
	var document struct {
		Entries map[chart][]entry `json:"entries"`
	}
	wanted := false
	err := json.UnmarshalRead(r, &document, lenientJSON, json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *chart) error {
			name, err := d.ReadToken()
			wanted = x.isChart(name.String())
			return err
		}),
		json.UnmarshalFunc(func(data []byte, _ *entry) error {
			if !wanted {
				return nil
			}
			return x.addJSON(data)
		}))))
	x.hasEntries = document.Entries != nil
	if known, ok := errors.AsType[fetch.Fault](err); ok {
		return known
	} else if err != nil {
		return errNotIndex
	}
	return nil
}

func (x *index) addJSON(data []byte) error {
	var e struct {
		Version, AppVersion jsontext.Value
		Created, Deprecated any
		Removed             bool
	}
	if valid := json.Unmarshal(data, &e, lenientJSON, json.MatchCaseInsensitiveNames(true)) == nil; !valid || e.Removed {
		return nil
	}
	created, _ := e.Created.(string)
	return x.add(spelled(e.Version), spelled(e.AppVersion), dateOf(created), e.Deprecated == true)
}

// spelled is a text, or a number as it is written.
func spelled(value jsontext.Value) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// readableOrNone drops an appVersion such as latest. Helm takes any text there.
func readableOrNone(app string) string {
	if _, err := version.Parse(app); err != nil {
		return ""
	}
	return strings.TrimSpace(app)
}

// dateOf returns zero for an unreadable date, as for a source that has none.
func dateOf(text string) time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	return time.Time{}
}
