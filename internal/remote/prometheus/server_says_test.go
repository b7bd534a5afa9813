package prometheus_test

import (
	"net/http"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
	"github.com/function-maintenance/function-maintenance/internal/remote/prometheus"
)

var _ = DescribeTable("A server's words are kept apart from the error, which tenants read", func(ctx SpecContext, code int, body, says string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(code)
		_, _ = w.Write([]byte(body))
	}))
	DeferCleanup(server.Close)
	_, err := prometheus.Ask(ctx, prometheus.Server{URL: server.URL}, fetch.Credentials{}, "up")
	Expect(err).To(MatchError(Not(ContainSubstring("acme-bank"))))
	Expect(prometheus.ServerSays(err)).To(Equal(says))
},
	Entry("in a refusal", http.StatusUnprocessableEntity, `{"status": "error", "errorType": "execution", "error": "duplicate series for acme-bank"}`,
		`"duplicate series for acme-bank"`),
	Entry("in a warning, with only the host of an address", http.StatusOK,
		`{"status": "success", "data": {"resultType": "vector", "result": []}, "warnings": ["cannot reach https://acme-bank/token/read now"]}`,
		`"cannot reach https://acme-bank now"`))
