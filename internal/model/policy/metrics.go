package policy

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/function-maintenance/function-maintenance/apis/v1alpha1"
	"github.com/function-maintenance/function-maintenance/internal/lib/expr"
	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/remote/prometheus"
)

// The fields of a metric in CEL.
const (
	MetricNow    = "now"
	MetricBefore = "before"
	MetricOthers = "others"
)

const (
	maxQueries     = 16
	maxQueryLength = 4096
	maxQueryLabels = 8
)

var (
	metricFields = []string{MetricNow, MetricBefore, MetricOthers}
	identifier   = regexp.MustCompile(`^[a-zA-Z_]\w{0,62}$`)
)

// Metrics are a policy's queries.
type Metrics struct {
	Server  prometheus.Server
	Queries []*Query
}

// A Query gives each instance one number.
type Query struct {
	Name, PromQL string
	// Labels are sorted by name.
	Labels   []Label
	Settle   time.Duration
	Optional bool
}

// A Label of a series must have the value that an expression gives for the instance.
// Queries with the same expression share its program, so that it is evaluated once.
type Label struct {
	Name  string
	Value *expr.Program
}

// A MetricTest is an expression that reads metrics.
type MetricTest struct {
	NamedTest
	Uses []MetricUse
}

// A MetricUse is what a test reads of one query.
type MetricUse struct {
	*Query
	Fields []string
}

// Reads tells whether the test uses a field, such as MetricBefore.
func (u MetricUse) Reads(field string) bool { return slices.Contains(u.Fields, field) }

// QueriesOf lists the queries that some tests read, each once.
func QueriesOf(tests []MetricTest) (queries []*Query) {
	for _, test := range tests {
		for _, use := range test.Uses {
			if !slices.Contains(queries, use.Query) {
				queries = append(queries, use.Query)
			}
		}
	}
	return queries
}

// Settle is the longest of those queries' that the checks read.
func (v Verify) Settle() (longest time.Duration) {
	for _, q := range QueriesOf(v.MetricChecks) {
		longest = max(longest, q.Settle)
	}
	return longest
}

// ComparesWithOthers is true if a check needs an instance that is in no run.
func (v Verify) ComparesWithOthers() bool {
	return slices.ContainsFunc(v.MetricChecks, func(check MetricTest) bool {
		return slices.ContainsFunc(check.Uses, func(use MetricUse) bool { return use.Reads(MetricOthers) })
	})
}

// OutageRules say when ill health is the cluster's.
type OutageRules struct {
	Enabled bool
	Share   Share
	Minimum int
	Timeout time.Duration
}

func (f *faults) metrics(m *v1alpha1.MetricsPolicy) Metrics {
	if m == nil {
		return Metrics{}
	}
	const at = "spec.metrics"
	address, err := prometheus.ParseURL(m.Prometheus.URL)
	f.check(at+".prometheus.url", err)
	out := Metrics{Server: prometheus.Server{URL: address, Tenant: strings.TrimSpace(m.Prometheus.Tenant)}}
	if !prometheus.ValidTenant(out.Server.Tenant) {
		f.add(at+".prometheus.tenant", "must be one line of text")
	}
	if ref := m.Prometheus.SecretRef; ref != nil {
		f.present(at+".prometheus.secretRef.namespace", ref.Namespace)
		f.present(at+".prometheus.secretRef.name", ref.Name)
	}
	if len(m.Queries) == 0 || len(m.Queries) > maxQueries {
		f.add(at+".queries", "must be from 1 to 16")
		return out
	}
	programs := map[v1alpha1.Expression]*expr.Program{}
	for i, spec := range m.Queries {
		q := f.query(index(at+".queries", i), spec, programs)
		if out.query(q.Name) != nil {
			f.add(index(at+".queries", i)+".name", "another query is named "+text.Quote(q.Name))
		}
		out.Queries = append(out.Queries, q)
	}
	return out
}

func (m Metrics) query(name string) *Query {
	if at := slices.IndexFunc(m.Queries, func(q *Query) bool { return q.Name == name }); at >= 0 {
		return m.Queries[at]
	}
	return nil
}

func (f *faults) query(at string, spec v1alpha1.MetricQuery, programs map[v1alpha1.Expression]*expr.Program) *Query {
	q := &Query{Name: strings.TrimSpace(spec.Name), PromQL: strings.TrimSpace(spec.Query), Optional: spec.Optional,
		Settle: f.duration(at+".settle", spec.Settle, 5*time.Minute)}
	if !identifier.MatchString(q.Name) {
		f.add(at+".name", "must be letters, digits and underscores, such as error_ratio, so that a check can read it")
	}
	switch f.present(at+".query", q.PromQL); {
	case len(q.PromQL) > maxQueryLength:
		f.add(at+".query", "is longer than 4096 bytes; use a recording rule")
	case strings.Contains(q.PromQL, "${instance"), strings.Contains(q.PromQL, "{{"):
		f.add(at+".query", "is sent once for all instances, so it is no template; sum it by the labels that name an instance, and give those in labels")
	}
	if len(spec.Labels) > maxQueryLabels {
		f.add(at+".labels", "must be at most 8")
		return q
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Labels)) {
		source := spec.Labels[name]
		if programs[source] == nil {
			programs[source] = f.required(at+".labels."+name, source, expr.String)
		}
		q.Labels = append(q.Labels, Label{strings.TrimSpace(name), programs[source]})
	}
	return q
}

// metricUses finds the queries that an expression reads.
func (f *faults) metricUses(field string, program *expr.Program, m Metrics) (uses []MetricUse) {
	fields := map[*Query][]string{}
	for _, path := range program.MetricPaths() {
		queries, read := m.Queries, metricFields
		if len(path) > 0 {
			queries = []*Query{m.query(path[0])}
		}
		switch {
		case len(queries) == 0 || queries[0] == nil:
			f.add(field, "reads "+strings.Join(append([]string{expr.Metrics}, path[:min(len(path), 1)]...), ".")+", but spec.metrics.queries has no such query")
			continue
		case len(path) > 1 && !slices.Contains(metricFields, path[1]):
			f.add(field, "reads "+text.Quote(path[1])+" of a metric, which has only "+text.Join(metricFields))
		case len(path) > 1:
			read = path[1:2]
		}
		for _, q := range queries {
			fields[q] = append(fields[q], read...)
		}
	}
	for _, q := range m.Queries {
		if fields[q] != nil {
			uses = append(uses, MetricUse{q, fields[q]})
		}
	}
	return uses
}

func (f *faults) outage(o v1alpha1.OutagePolicy) OutageRules {
	const at = "spec.verify.outage"
	out := OutageRules{Enabled: ptr.Deref(o.Enabled, true), Minimum: int(ptr.Deref(o.Minimum, 3)),
		Timeout: f.period(at+".timeout", o.Timeout, 6*time.Hour)}
	var err error
	if out.Share, err = ParseShare(intstr.FromString(cmp.Or(o.Share, "50%"))); err != nil || !out.Share.Percent {
		f.add(at+".share", "must be a percentage, such as 50%")
	}
	if out.Minimum < 1 {
		f.add(at+".minimum", "must be at least 1")
	}
	return out
}
