package notify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/decide/summary"
	"github.com/function-maintenance/function-maintenance/internal/lib/names"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/model/audit"
	"github.com/function-maintenance/function-maintenance/internal/model/policy"
)

const (
	// maxSingly is the most pieces that are sent as one CloudEvent each. More go into a digest.
	maxSingly = 5
	// maxInDigest is the most news in one CloudEvent.
	maxInDigest = 500
	// maxBytes leaves room for headers in the 64 KiB that all who handle CloudEvents should accept.
	maxBytes = 60 << 10

	// tallyDays is how many days with runs an event counts. Later events repeat them, so the loss of some leaves the count whole.
	tallyDays = 3

	maxSlackText  = 12_000
	maxSlackNames = 20
)

// TypePrefix begins the type of each of our CloudEvents.
const TypePrefix = "io.crossplane.fn.maintenance."

// A Message is the body of one request.
type Message struct {
	ContentType string
	Body        []byte
}

// fitting counts the pieces, from the first on, that fit into a message of so many bytes. It is at least one.
func fitting(format, policyName string, pieces []Piece, limit int) int {
	if format == policy.FormatCloudEvents {
		pieces = pieces[:min(len(pieces), maxInDigest)]
	}
	tooLarge := func(last int) bool { return len(compose(format, policyName, pieces[:last+1]).Body) > limit }
	if !tooLarge(len(pieces) - 1) {
		return len(pieces)
	}
	return max(sort.Search(len(pieces), tooLarge), 1)
}

func compose(format, policyName string, batch []Piece) Message {
	if format == policy.FormatSlack {
		return slackMessage{Text: slackText(policyName, batch)}.encode()
	}
	return cloudEventOf(policyName, batch).encode()
}

func (m slackMessage) encode() Message { return encode(m, "application/json") }

func (e cloudEvent) encode() Message { return encode(e, "application/cloudevents+json; charset=utf-8") }

func encode(body any, contentType string) Message {
	encoded, _ := json.Marshal(body) //nolint:errchkjson // Strings and times always encode.
	return Message{ContentType: contentType, Body: []byte(text.Undirected(string(encoded)))}
}

// idOf is a piece's own id, or one that stands for several.
func idOf(batch []Piece) string {
	if len(batch) == 1 {
		return batch[0].ID
	}
	ids := make([]string, len(batch))
	for i, piece := range batch {
		ids[i] = piece.ID
	}
	return names.Hash(ids...)
}

// A cloudEvent is CloudEvents 1.0 in structured mode.
type cloudEvent struct {
	SpecVersion     string      `json:"specversion"`
	ID              string      `json:"id"`
	Source          string      `json:"source"`
	Type            string      `json:"type"`
	Subject         string      `json:"subject,omitempty"`
	Time            metav1.Time `json:"time"`
	DataContentType string      `json:"datacontenttype"`
	Data            Data        `json:"data"`
}

// Data is what a CloudEvent carries. It has the same form for one piece and for a digest.
type Data struct {
	Policy string  `json:"policy"`
	News   []Entry `json:"news"`
	// Tally lets an archive show that it has every run of some days.
	Tally *Tally `json:"tally,omitempty"`
}

// A Tally is the part of a fleet's from Since to Until.
type Tally struct {
	v1alpha1.Tally
	Until metav1.Time `json:"until"`
}

// tallyBefore has only days that were over well before the news, so it is final, and the same in every delivery.
func tallyBefore(piece Piece) *Tally {
	until := piece.At.Add(-visibleWithin).Truncate(audit.Day)
	if piece.tally == nil || piece.tally.Since.IsZero() || !piece.tally.Since.Time.Before(until) {
		return nil
	}
	return &Tally{Tally: audit.Excerpt(*piece.tally, until, tallyDays), Until: metav1.NewTime(until)}
}

// An Entry is one piece of news in a CloudEvent.
type Entry struct {
	v1alpha1.News
	Instance string `json:"instance,omitempty"`
	// Run is the whole run, in the news of its end.
	Run *v1alpha1.PastRun `json:"run,omitempty"`
	// CalledOff are the runs just before it that an outage has called off. Those have no news of their own.
	CalledOff []v1alpha1.PastRun `json:"calledOff,omitempty"`
	// Summary is set in news of that kind.
	Summary *summary.Report `json:"summary,omitempty"`
}

func cloudEventOf(policyName string, batch []Piece) cloudEvent {
	e := cloudEvent{
		SpecVersion: "1.0", ID: idOf(batch), Source: "/apis/" + v1alpha1.APIVersion + "/maintenancepolicies/" + policyName,
		Type: TypePrefix + "Digest", Time: batch[len(batch)-1].At, DataContentType: "application/json", Data: Data{Policy: policyName},
	}
	e.Data.Tally = tallyBefore(batch[len(batch)-1])
	if len(batch) == 1 {
		e.Type, e.Subject = TypePrefix+string(batch[0].Kind), batch[0].Instance()
	}
	for _, piece := range batch {
		e.Data.News = append(e.Data.News, Entry{News: piece.News, Instance: piece.Instance(), Run: piece.Run, CalledOff: piece.CalledOff})
	}
	return e
}

// A slackMessage turns markup and previews off, because part of its text is the tenants'.
type slackMessage struct {
	Text        string `json:"text"`
	Markup      bool   `json:"mrkdwn"`
	UnfurlLinks bool   `json:"unfurl_links"`
}

var (
	slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// Other chat servers that take Slack's format read these in plain text.
	everyone = regexp.MustCompile(`(?i)@(channel|here|all|everyone)\b`)
)

// slackPlain keeps a line from being read as a link or a mention.
func slackPlain(line string) string {
	return everyone.ReplaceAllString(slackEscaper.Replace(line), "@\u200b$1")
}

// slackText has one line for all the instances with the same news, the worst news first.
func slackText(policyName string, batch []Piece) string {
	type topic struct {
		kind    v1alpha1.NewsKind
		message string
	}
	var topics []topic
	about := map[topic][]string{}
	for _, piece := range batch {
		t := topic{piece.Kind, piece.Message}
		if about[t] == nil {
			topics = append(topics, t)
		}
		about[t] = append(about[t], piece.Instance())
	}
	slices.SortStableFunc(topics, func(a, b topic) int {
		return cmp.Compare(slices.Index(policy.NewsKinds, a.kind), slices.Index(policy.NewsKinds, b.kind))
	})

	lines, length, leftOut := []string{"Maintenance of " + policyName}, 0, map[v1alpha1.NewsKind]int{}
	for _, t := range topics {
		line := slackPlain(fmt.Sprintf("• %s%s: %s", t.kind, listed(about[t]), text.Clip(t.message, text.MaxMessage)))
		if length += len(line); length > maxSlackText && len(lines) > 1 {
			leftOut[t.kind] += len(about[t])
		} else {
			lines = append(lines, line)
		}
	}
	for _, kind := range policy.NewsKinds {
		if n := leftOut[kind]; n > 0 {
			lines = append(lines, fmt.Sprintf("• %s: %d more; see kubectl maintenance status %s", kind, n, policyName))
		}
	}
	return strings.Join(append(lines, "id "+idOf(batch)), "\n")
}

func listed(instances []string) string {
	switch n := len(instances); {
	case instances[0] == "":
		return ""
	case n == 1:
		return ", " + instances[0]
	case n <= maxSlackNames:
		return fmt.Sprintf(", %d instances (%s)", n, text.Join(instances))
	default:
		return fmt.Sprintf(", %d instances (%s and %d more)", n, text.Join(instances[:maxSlackNames]), n-maxSlackNames)
	}
}
