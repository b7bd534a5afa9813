// Package prometheus sends instant queries to Prometheus, and to the servers that have its API.
// Its errors are short, hold no secret and stay the same from one attempt to the next.
package prometheus

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"golang.org/x/net/http/httpguts"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

const (
	// Timeout is how long a query may take. A tick sends its queries together, so it waits no longer than this.
	Timeout = 5 * time.Second
	// MaxAnswer is several times what 15,000 series with long labels take.
	MaxAnswer = 16 << 20
)

// A Server is an address, and the tenant that is asked for there.
type Server struct {
	URL, Tenant string
}

// A Series is one sample of an answer.
type Series struct {
	Labels model.Metric
	Value  float64
}

// Label is the value of a label. It is empty if the series has none.
func (s Series) Label(name string) string { return string(s.Labels[model.LabelName(name)]) }

// An Asker sends one query.
type Asker func(ctx context.Context, server Server, creds fetch.Credentials, query string) ([]Series, error)

// ParseURL gives the base of the API. Its errors do not repeat the address, which may hold a secret.
func ParseURL(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "":
		return "", errors.New("is not a web address; write it like http://prometheus.monitoring:9090")
	case u.User != nil:
		return "", errors.New("holds credentials; put them in a Secret, as username and password, and name it in secretRef")
	}
	u.Fragment, u.Path = "", strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/query"), "/api/v1")
	return u.String(), nil
}

// ValidTenant tells whether a name can be sent in a header.
func ValidTenant(name string) bool { return httpguts.ValidHeaderFieldValue(name) }

// Ask is the Asker that uses the network. An answer that is partial, too large or late is an error.
func Ask(ctx context.Context, server Server, creds fetch.Credentials, query string) ([]Series, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	client, err := api.NewClient(api.Config{Address: server.URL, Client: &http.Client{Transport: transport{server.Tenant, creds}}})
	if err != nil {
		return nil, fetch.ErrMisdirects
	}
	// Without a time the server uses its own clock, which is the one that its samples have.
	value, warnings, err := promv1.NewAPI(client).Query(ctx, query, time.Time{}, promv1.WithTimeout(Timeout))
	if err != nil {
		return nil, explain(err)
	}
	for _, warning := range warnings {
		if !isRemark(warning) {
			return nil, quoted{errPartial, warning}
		}
	}
	return seriesOf(value)
}

// A quoted error keeps the server's words out of its text, because they may hold the labels of any tenant's series.
type quoted struct {
	fetch.Fault
	words string
}

// ServerSays quotes what the server has said about an error of Ask, for operators only. It is empty if the server said nothing.
func ServerSays(err error) string {
	if q, ok := errors.AsType[quoted](err); ok && q.words != "" {
		return text.Quote(text.Redact(text.HostsOnly(q.words)))
	}
	return ""
}

func explain(err error) error {
	if refused, ok := errors.AsType[*promv1.Error](err); ok {
		return explainRefusal(refused)
	}
	if status, ok := errors.AsType[*fetch.StatusError](err); ok {
		return status
	}
	if _, ok := errors.AsType[*url.Error](err); ok || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return fetch.Explain(err)
	}
	return errNotNumbers
}

// explainRefusal blames the policy only where the server has blamed the query.
func explainRefusal(refused *promv1.Error) error {
	switch {
	case slices.Contains([]promv1.ErrorType{promv1.ErrBadResponse, promv1.ErrClient, promv1.ErrServer}, refused.Type):
		return errNotPrometheus
	case refused.Type == promv1.ErrBadData:
		return quoted{errBadQuery, refused.Msg}
	case storeIsDown.MatchString(refused.Msg):
		return quoted{errStoreDown, refused.Msg}
	}
	return quoted{errCannotRun, refused.Msg}
}

func seriesOf(value model.Value) ([]Series, error) {
	switch value := value.(type) {
	case *model.Scalar:
		return []Series{{Value: float64(value.Value)}}, nil
	case model.Vector:
		all := make([]Series, len(value))
		for i, sample := range value {
			if sample == nil || sample.Histogram != nil {
				return nil, errNotNumbers
			}
			all[i] = Series{sample.Metric, float64(sample.Value)}
		}
		return all, nil
	}
	return nil, errNotNumbers
}
