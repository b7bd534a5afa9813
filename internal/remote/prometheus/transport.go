package prometheus

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"

	"golang.org/x/net/http/httpguts"

	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

const (
	errPartial       fetch.Fault = "the answer is partial, because the server cannot reach some of its data"
	errTooLarge      fetch.Fault = "the answer is larger than 16 MiB; sum the query by the labels that name an instance"
	errNotPrometheus fetch.Fault = "the answer is not that of Prometheus' API; check the address, which ends before /api/v1/query"
	errNotNumbers    fetch.Fault = "the answer is not one number for each series; use a function such as rate or histogram_quantile in the query"
	errToken         fetch.Fault = "the token holds a line break; correct the Secret"
)

// readByClient are the statuses that client_golang makes sense of. After 405 and 501 it sends a GET in place of its POST.
var readByClient = []int{http.StatusOK, http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusMethodNotAllowed, http.StatusNotImplemented}

// A transport adds what client_golang lacks: the tenant, the credentials, a limit on size, and the marks of a partial answer.
// It follows no redirect, so the credentials go to one host only.
type transport struct {
	tenant string
	creds  fetch.Credentials
}

func (t transport) RoundTrip(original *http.Request) (*http.Response, error) {
	req := original.Clone(original.Context())
	query := req.URL.Query()
	query.Set("partial_response", "false")
	query.Set("deny_partial_response", "1")
	req.URL.RawQuery = query.Encode()
	req.Header.Set("User-Agent", "function-maintenance")
	if t.tenant != "" {
		req.Header.Set("X-Scope-OrgID", t.tenant)
		req.Header.Set("THANOS-TENANT", t.tenant)
	}
	if authorization := cmp.Or(t.creds.Bearer(), t.creds.Basic()); !httpguts.ValidHeaderFieldValue(authorization) {
		return nil, errToken
	} else if authorization != "" {
		req.Header.Set("Authorization", authorization)
	}
	rsp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rsp.Body.Close() }()
	if !slices.Contains(readByClient, rsp.StatusCode) {
		return nil, fetch.StatusOf(rsp)
	}
	body, err := io.ReadAll(io.LimitReader(rsp.Body, MaxAnswer+1))
	switch {
	case err != nil:
		return nil, err
	case len(body) > MaxAnswer:
		return nil, errTooLarge
	case isPartial(body):
		return nil, errPartial
	}
	rsp.Body = io.NopCloser(bytes.NewReader(body))
	return rsp, nil
}

// isPartial reads the mark of a VictoriaMetrics cluster.
func isPartial(body []byte) bool {
	var answer struct {
		IsPartial bool `json:"isPartial"`
	}
	return bytes.Contains(body, []byte(`"isPartial"`)) && json.Unmarshal(body, &answer) == nil && answer.IsPartial
}
