package prometheus_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
	"github.com/function-maintenance/function-maintenance/internal/remote/prometheus"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "internal/remote/prometheus")
}

const oneSeries = `"data": {"resultType": "vector", "result": [{"metric": {"service": "cart"}, "value": [1798268393.491, "0.5"]}]}`

func ask(ctx context.Context, handler http.HandlerFunc) ([]prometheus.Series, error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	return prometheus.Ask(ctx, prometheus.Server{URL: server.URL + "/prometheus", Tenant: "shop"}, fetch.Credentials{Token: "hunter2"}, `up{job="a&b"}`)
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) //nolint:gosec // The spec has written the body, and no browser reads it.
	}
}

var _ = Describe("A query", func() {
	It("is sent as it is written, with the tenant and the credentials, and asks for a whole answer", func(ctx SpecContext) {
		var got *http.Request
		all := Must(ask(ctx, func(w http.ResponseWriter, r *http.Request) {
			got = r
			_ = r.ParseForm()
			answering(http.StatusOK, `{"status": "success", `+oneSeries+`}`)(w, r)
		}))
		Expect(all).To(HaveExactElements(HaveField("Value", 0.5)))
		Expect(all[0].Label("service")).To(Equal("cart"))
		Expect(got.URL.Path).To(Equal("/prometheus/api/v1/query"))
		Expect([]string{got.Form.Get("query"), got.Form.Get("partial_response"), got.Form.Get("deny_partial_response")}).To(HaveExactElements(`up{job="a&b"}`, "false", "1"))
		Expect([]string{got.Header.Get("X-Scope-OrgID"), got.Header.Get("Thanos-Tenant"), got.Header.Get("Authorization")}).To(HaveExactElements("shop", "shop", "Bearer hunter2"))
	})

	DescribeTable("is answered", func(ctx SpecContext, body string, series int) {
		Expect(ask(ctx, answering(http.StatusOK, `{"status": "success", `+body+`}`))).To(HaveLen(series))
	},
		Entry("by nothing", `"data": {"resultType": "vector", "result": []}`, 0),
		Entry("by a scalar", `"data": {"resultType": "scalar", "result": [1798268393.491, "NaN"]}`, 1),
		Entry("with a remark of the engine", oneSeries+`, "warnings": ["PromQL info: metric might not be a counter"]`, 1),
		Entry("by a whole VictoriaMetrics cluster", oneSeries+`, "isPartial": false`, 1),
	)

	DescribeTable("has no answer", func(ctx SpecContext, status int, body, why string) {
		Expect(ask(ctx, answering(status, body))).Error().To(MatchError(And(ContainSubstring(why), Not(ContainSubstring("hunter2")), Not(ContainSubstring("127.0.0.1")))))
	},
		Entry("with a warning", 200, `{"status": "success", `+oneSeries+`, "warnings": ["remote_read: cannot reach https://me:hunter2@store"]}`, "partial"),
		Entry("with VictoriaMetrics' mark", 200, `{"status": "success", "isPartial": true, `+oneSeries+`}`, "partial"),
		Entry("from a range", 200, `{"status": "success", "data": {"resultType": "matrix", "result": []}}`, "not one number"),
		Entry("from text", 200, `{"status": "success", "data": {"resultType": "string", "result": [1, "a"]}}`, "not one number"),
		Entry("from a histogram", 200, `{"status": "success", "data": {"resultType": "vector", "result": [{"metric": {}, "histogram": [1, {"count": "1", "sum": "1"}]}]}}`, "not one number"),
		Entry("from a login page", 200, "<html>", "not that of Prometheus"),
		Entry("that is too large", 200, strings.Repeat(" ", prometheus.MaxAnswer+1), "larger than 16 MiB"),
		Entry("when it is wrong", 400, `{"status": "error", "errorType": "bad_data", "error": "1:5: parse error"}`, "refuses the query"),
		Entry("without the right", 403, "hunter2", "403 Forbidden"),
		Entry("when the server gives up", 503, `{"status": "error", "errorType": "timeout"}`, "503"),
		Entry("from a redirect", 307, "", "307"),
	)

	It("is given up when its time is over", func(ctx SpecContext) {
		short, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		defer cancel()
		Expect(ask(short, func(http.ResponseWriter, *http.Request) { <-short.Done() })).Error().To(HaveOccurred())
	})
})

var _ = DescribeTable("An address is read as people paste it", func(typed string) {
	Expect(prometheus.ParseURL(typed)).To(Equal("https://mimir.example.org/prometheus"))
},
	Entry(nil, " https://mimir.example.org/prometheus/ "), Entry(nil, "https://mimir.example.org/prometheus/api/v1/query"),
)
