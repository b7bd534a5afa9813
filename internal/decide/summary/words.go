package summary

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

// subjects come before a topic's target.
var subjects = map[v1alpha1.RunKind]string{
	v1alpha1.RunUpgrade: "upgrade to", v1alpha1.RunRollback: "rollback to", v1alpha1.RunReconfigure: "change of",
	v1alpha1.RunTask: "task", v1alpha1.RunExternal: "someone else's change to",
}

var doubts = map[string]string{
	unknownRecord:   "everything, because there is no record that can be read",
	unknownBefore:   "the first runs of the period, because the record began later",
	unknownDropped:  "some runs of the period, because the record keeps only a few",
	unknownExposure: "the exposure",
}

// Headline has the counts of instances in one line.
func (r Report) Headline() string {
	exposed := "exposure unknown"
	switch {
	case r.ExposureKnown:
		exposed = fmt.Sprintf("%d exposed", r.Exposed.Instances)
	case r.Exposed != nil && r.Exposed.Instances > 0:
		exposed = fmt.Sprintf("at least %d exposed", r.Exposed.Instances)
	}
	line := fmt.Sprintf("%s: %d with a successful run, %d with a failed run, %d in need of a person, %s, %d with work to come",
		text.Count(r.Instances, "instance"), r.Done.Instances, r.Failed.Instances, r.Standing.Instances, exposed, r.Next.Instances)
	if !r.Complete {
		return line + ". Runs may be missing"
	}
	return line
}

// Words are the lines of the report for people, with its dates in a zone. They are plain text, and some of it is the tenants'.
func (r Report) Words(policyName string, zone *time.Location) []string {
	w := writer{zone: zone}
	w.add("Weekly summary of %s, for %s", policyName, text.Count(r.Instances, "instance"))
	w.add("From %s to %s (%s)", w.time(r.From), w.time(r.Until), zone)
	w.section("Done", r.Done, nothing(r.Complete), Line.run)
	w.section("Failed", r.Failed, nothing(r.Complete), Line.run)
	w.section("Called off", r.CalledOff, "", Line.run)
	w.section("Still needs a person", r.Standing, "", w.standing)
	switch {
	case r.Exposed == nil:
		w.add("Exposed: not known, because the policy has no advisories")
	case r.ExposureKnown:
		w.section("Exposed", *r.Exposed, "nothing", w.exposed)
	case r.Exposed.Instances == 0:
		w.add("Exposed: not known")
	default:
		w.section("Exposed, as far as is known", *r.Exposed, "", w.exposed)
	}
	w.section("Next", r.Next, "nothing is planned", w.next)
	w.section("Not known", r.Unknown, "", func(l Line) string { return doubts[l.Reason] })
	return append(w.lines, r.Notes...)
}

func nothing(complete bool) string {
	if complete {
		return "nothing"
	}
	return "nothing on record"
}

type writer struct {
	zone  *time.Location
	lines []string
}

func (w *writer) add(format string, args ...any) {
	w.lines = append(w.lines, fmt.Sprintf(format, args...))
}

func (w *writer) time(t time.Time) string { return t.In(w.zone).Format("Mon 2006-01-02 15:04") }

// section leaves an empty one out, unless there are words for that.
func (w *writer) section(title string, s Section, ifEmpty string, describe func(Line) string) {
	if s.Instances == 0 {
		if ifEmpty != "" {
			w.add("%s: %s", title, ifEmpty)
		}
		return
	}
	w.add("%s: %s", title, text.Count(s.Instances, "instance"))
	for _, line := range s.Lines {
		w.add("• %s: %s", describe(line), line.who())
	}
	if s.MoreLines > 0 && len(s.Lines) > 0 {
		w.add("• and %s", text.Count(s.MoreLines, "more line"))
	}
}

func (l Line) who() string {
	count := text.Count(l.Instances, "instance")
	switch more := l.Instances - len(l.Names); {
	case len(l.Names) == 0:
		return count
	case l.Instances == 1:
		return l.Names[0]
	case more > 0:
		return fmt.Sprintf("%s (%s and %d more)", count, text.Join(l.Names), more)
	}
	return fmt.Sprintf("%s (%s)", count, text.Join(l.Names))
}

func (t Topic) subject() string {
	if words := subjects[t.Kind]; words != "" && t.Target != "" {
		return words + " " + t.Target
	}
	return strings.ToLower(string(t.Kind))
}

// clauses joins those that are not empty.
func clauses(all ...string) (joined string) {
	for _, clause := range all {
		if clause != "" {
			joined += ", " + clause
		}
	}
	return strings.TrimPrefix(joined, ", ")
}

func (w *writer) dated(words string, at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return words + " " + w.time(at)
}

func (l Line) run() string {
	if l.Runs > l.Instances {
		return clauses(l.subject(), l.Reason, text.Count(l.Runs, "run"))
	}
	return clauses(l.subject(), l.Reason)
}

func (w *writer) standing(l Line) string {
	return clauses(l.subject(), l.Reason, w.dated("since", l.At))
}

func (w *writer) exposed(l Line) string {
	flaws := fmt.Sprintf("%s has %s (%s)", l.Target, l.Advisory, l.Severity)
	if l.Advisories > 1 {
		flaws += fmt.Sprintf(" and %d more", l.Advisories-1)
	}
	return clauses(flaws, w.dated("deadline", l.At))
}

func (w *writer) next(l Line) string {
	subject, date := l.subject(), cmp.Or(w.dated("not before", l.At), "no date")
	if l.Kind == "" {
		date = ""
	}
	switch l.Reason {
	case reasonInFlight:
		return subject + ", in flight"
	case reasonNextTurn:
		return clauses(subject, "next turn", date)
	case "":
		return clauses(subject, date)
	}
	if l.Freeze != "" {
		return clauses(subject, date, "because "+l.Freeze)
	}
	return clauses(subject, date, "held by "+l.Reason)
}
