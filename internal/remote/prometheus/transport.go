package prometheus

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

const (
	errPartial       fetch.Fault = "the answer is partial, because the server cannot reach some of its data"
	errStoreDown     fetch.Fault = "the server cannot reach some of its data; check its stores. It will be asked again"
	errCannotRun     fetch.Fault = "the server could not run the query; the cause may be in the query or the server"
	errBadQuery      fetch.Fault = "the server refuses the query, which must be mended in the policy"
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
	rsp, body, err := t.send(req)
	if err != nil || rsp.StatusCode != http.StatusBadRequest || !refusesParameters(body) {
		return rsp, err
	}
	_ = rsp.Body.Close()
	// A partial answer still has its warning without them.
	req = original.Clone(original.Context())
	if original.GetBody != nil {
		if req.Body, err = original.GetBody(); err != nil {
			return nil, err
		}
	}
	rsp, _, err = t.send(req)
	return rsp, err
}

// send reads the whole answer, and leaves a copy in the response.
func (t transport) send(req *http.Request) (*http.Response, []byte, error) {
	req.Header.Set("User-Agent", "function-maintenance")
	if t.tenant != "" {
		req.Header.Set("X-Scope-OrgID", t.tenant)
		req.Header.Set("THANOS-TENANT", t.tenant)
	}
	if authorization := cmp.Or(t.creds.Bearer(), t.creds.Basic()); !httpguts.ValidHeaderFieldValue(authorization) {
		return nil, nil, errToken
	} else if authorization != "" {
		req.Header.Set("Authorization", authorization)
	}
	rsp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = rsp.Body.Close() }()
	if !slices.Contains(readByClient, rsp.StatusCode) {
		return nil, nil, fetch.StatusOf(rsp)
	}
	body, err := io.ReadAll(io.LimitReader(rsp.Body, MaxAnswer+1))
	switch {
	case err != nil:
		return nil, nil, err
	case len(body) > MaxAnswer:
		return nil, nil, errTooLarge
	case isPartial(body):
		return nil, nil, errPartial
	}
	rsp.Body = io.NopCloser(bytes.NewReader(body))
	return rsp, body, nil
}

// refusesParameters is true of the error by which Google's API refuses a parameter that it does not know, where others ignore it.
func refusesParameters(body []byte) bool {
	var answer struct {
		Error struct {
			Status  string `json:"status"`
			Message string `json:"message"`
		} `json:"error"`
	}
	return json.Unmarshal(body, &answer) == nil && answer.Error.Status == "INVALID_ARGUMENT" &&
		strings.Contains(answer.Error.Message, "partial_response")
}

// isPartial reads the mark of a VictoriaMetrics cluster.
func isPartial(body []byte) bool {
	var answer struct {
		IsPartial bool `json:"isPartial"`
	}
	return bytes.Contains(body, []byte(`"isPartial"`)) && json.Unmarshal(body, &answer) == nil && answer.IsPartial
}
