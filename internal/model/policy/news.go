package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

// The formats of a Receiver.
const (
	FormatSlack       = "Slack"
	FormatCloudEvents = "CloudEvents"
)

const (
	maxReceivers = 64
	maxNotices   = 16

	// The Summary of a receiver that names no day comes on usualDay, and that of one which names no time at usualTime.
	usualDay  = "Mon"
	usualTime = 9 * time.Hour
)

// NewsKinds are those that a receiver gets unless it chooses. It may also ask for Summary.
var NewsKinds = []v1alpha1.NewsKind{
	v1alpha1.NewsFailed, v1alpha1.NewsRolledBack, v1alpha1.NewsOutage, v1alpha1.NewsHalted, v1alpha1.NewsApprovalNeeded,
	v1alpha1.NewsFunctionChanged, v1alpha1.NewsRecovered, v1alpha1.NewsOutageOver, v1alpha1.NewsResumed,
	v1alpha1.NewsEndOfLife, v1alpha1.NewsNotice, v1alpha1.NewsWarning, v1alpha1.NewsVersionAvailable,
	v1alpha1.NewsUpcoming, v1alpha1.NewsStarted, v1alpha1.NewsSucceeded, v1alpha1.NewsCalledOff,
}

// A Receiver is one webhook, and the news that it gets.
type Receiver struct {
	Name, Format string
	// News is empty for all of NewsKinds.
	News        []v1alpha1.NewsKind
	Selector    labels.Selector
	DigestEvery time.Duration
	// Summary is nil for a receiver that gets none.
	Summary *schedule.Weekly
}

// SendsSummary tells whether any receiver gets one.
func (p *Policy) SendsSummary() bool {
	return slices.ContainsFunc(p.Receivers, func(r Receiver) bool { return r.Summary != nil })
}

// A NoticeRule raises a notice while its test is true.
type NoticeRule struct {
	NamedTest
	Message *expr.Program
}

// EndOfLife knows when release cycles lose their support.
type EndOfLife struct {
	// Source is nil where the policy has only Dates of its own.
	Source     source.Source
	Dates      []v1alpha1.EndOfLife
	WarnBefore time.Duration
}

func (f *faults) receivers(n *v1alpha1.Notifications, zone *time.Location) []Receiver {
	if n == nil {
		return nil
	}
	f.present("spec.notifications.secretRef.namespace", n.SecretRef.Namespace)
	f.present("spec.notifications.secretRef.name", n.SecretRef.Name)
	if len(n.Receivers) == 0 || len(n.Receivers) > maxReceivers {
		f.add("spec.notifications.receivers", "must have from 1 to 64 entries")
		return nil
	}
	var receivers []Receiver
	kinds := append(slices.Clone(NewsKinds), v1alpha1.NewsSummary)
	for i, spec := range n.Receivers {
		at := index("spec.notifications.receivers", i)
		if len(validation.IsDNS1123Label(spec.Name)) > 0 {
			f.add(at+".name", "must be at most 63 lower-case letters, digits and hyphens")
		} else if slices.ContainsFunc(receivers, func(r Receiver) bool { return r.Name == spec.Name }) {
			f.add(at+".name", "another receiver is named "+text.Quote(spec.Name))
		}
		f.present(at+".format", spec.Format)
		r := Receiver{
			Name:        spec.Name,
			Format:      choice(f, at+".format", spec.Format, "", FormatSlack, FormatCloudEvents),
			Selector:    f.selector(at+".selector", spec.Selector),
			DigestEvery: f.duration(at+".digestEvery", spec.DigestEvery, 15*time.Minute),
		}
		if r.DigestEvery > 24*time.Hour {
			f.add(at+".digestEvery", "must be at most 1d")
		}
		for j, kind := range spec.News {
			f.present(index(at+".news", j), string(kind))
			word := strings.NewReplacer(" ", "", "-", "", "_", "").Replace(string(kind))
			r.News = append(r.News, choice(f, index(at+".news", j), word, "", kinds...))
		}
		if spec.Summary != "" || slices.Contains(r.News, v1alpha1.NewsSummary) {
			weekly, err := schedule.ParseWeekly(cmp.Or(spec.Summary, usualDay), usualTime, zone)
			f.check(at+".summary", err)
			r.Summary = &weekly
		}
		receivers = append(receivers, r)
	}
	return receivers
}

func (f *faults) notices(specs []v1alpha1.NoticeRule) []NoticeRule {
	if len(specs) > maxNotices {
		f.add("spec.notices", "must be at most 16")
		return nil
	}
	var rules []NoticeRule
	for i, spec := range specs {
		at := index("spec.notices", i)
		f.present(at+".name", spec.Name)
		if slices.ContainsFunc(rules, func(r NoticeRule) bool { return r.Name == spec.Name }) {
			f.add(at+".name", "another notice is named "+text.Quote(spec.Name))
		}
		rules = append(rules, NoticeRule{
			NamedTest: NamedTest{spec.Name, f.required(at+".expression", spec.Expression, expr.Bool, expr.Related, expr.Record)},
			Message:   f.optional(at+".message", spec.Message, expr.String, expr.Related, expr.Record),
		})
	}
	return rules
}

func (f versionCompiler) endOfLife(e *v1alpha1.EndOfLifePolicy) *EndOfLife {
	if e == nil {
		return nil
	}
	const at = "spec.version.endOfLife"
	out := &EndOfLife{WarnBefore: f.duration(at+".warnBefore", e.WarnBefore, 90*24*time.Hour)}
	switch {
	case e.Product != "":
		var err error
		out.Source, err = source.NewEndOfLife(e.URL, e.Product)
		f.check(at, err)
	case len(e.Dates) == 0 || e.URL != "":
		f.add(at, "set product, dates or both; url goes with product")
	}
	for i, entry := range e.Dates {
		cycle := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(entry.Cycle)), ".x")
		v, err := version.Parse(cycle)
		if err != nil || !v.Bare() {
			f.add(index(at+".dates", i)+".cycle", "must be the leading numbers of a version, such as \"7.2\"")
		}
		date, err := schedule.ParseInstant(entry.Date, f.zone)
		f.check(index(at+".dates", i)+".date", err)
		out.Dates = append(out.Dates, v1alpha1.EndOfLife{Cycle: v.Numbers(), Date: &metav1.Time{Time: date.UTC()}})
	}
	return out
}
