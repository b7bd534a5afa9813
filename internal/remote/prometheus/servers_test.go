package prometheus_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// google binds each parameter to a field of its request, and refuses any other.
func google(answer string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		for _, name := range slices.Sorted(maps.Keys(r.Form)) {
			if !slices.Contains([]string{"query", "time", "timeout"}, name) {
				message := fmt.Sprintf("Unknown name %q: Cannot bind query parameter.", name)
				answering(http.StatusBadRequest, fmt.Sprintf(`{"error": {"code": 400, "status": "INVALID_ARGUMENT", "message": %q}}`, message))(w, r)
				return
			}
		}
		if r.Form.Get("query") == "" || r.Header.Get("Authorization") == "" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		answering(http.StatusOK, answer)(w, r)
	}
}

func warning(words string) string {
	return fmt.Sprintf(`{"status": "success", %s, "warnings": [%q]}`, oneSeries, words)
}

var _ = Describe("Google's managed Prometheus", func() {
	It("is asked again without the parameters that it refuses", func(ctx SpecContext) {
		Expect(ask(ctx, google(`{"status": "success", `+oneSeries+`}`))).To(HaveLen(1))
	})

	It("gives no evidence with a warning", func(ctx SpecContext) {
		Expect(ask(ctx, google(warning("one region did not answer")))).Error().To(MatchError(ContainSubstring("partial")))
	})

	It("is the only server that is asked without them", func(ctx SpecContext) {
		asked := 0
		Expect(ask(ctx, func(w http.ResponseWriter, r *http.Request) {
			asked++
			answering(http.StatusBadRequest, `{"status": "error", "errorType": "bad_data", "error": "cannot parse partial_response"}`)(w, r)
		})).Error().To(HaveOccurred())
		Expect(asked).To(Equal(1))
	})
})

var _ = Describe("Thanos", func() {
	const (
		remote     = "remote query warning (eu.example.org:10901): "
		notCounter = `PromQL info: metric might not be a counter, name does not end in _total/_sum/_count/_bucket: "errors"`
		quantile   = "PromQL warning: quantile value should be between 0 and 1, got 95"
		storeDown  = "receive series from Addr: store:10901: rpc error: code = Unavailable desc = connection refused"
	)

	DescribeTable("gives a whole answer with a remote engine's remark", func(ctx SpecContext, words string) {
		Expect(ask(ctx, answering(http.StatusOK, warning(words)))).To(HaveLen(1))
	},
		Entry("alone", remote+notCounter),
		Entry("joined to another", remote+notCounter+", "+quantile),
		Entry("from two levels down", remote+quantile+", "+remote+notCounter))

	DescribeTable("gives a partial answer", func(ctx SpecContext, words string) {
		Expect(ask(ctx, answering(http.StatusOK, warning(words)))).Error().To(MatchError(ContainSubstring("partial")))
	},
		Entry("with a remote store's warning", remote+storeDown),
		Entry("with one that is joined to a remark", remote+notCounter+", "+storeDown),
		Entry("with one that comes before a remark", remote+storeDown+", "+notCounter),
		Entry("with one that only starts as a remark goes on", remote+"got no answer"),
		Entry("with a remote engine's error", "remote query error (eu.example.org:10901): EOF"))

	DescribeTable("does not have its own trouble blamed on the policy", func(ctx SpecContext, words, why string) {
		body := fmt.Sprintf(`{"status": "error", "errorType": "execution", "error": %q}`, words)
		Expect(ask(ctx, answering(http.StatusUnprocessableEntity, body))).Error().To(
			MatchError(And(ContainSubstring(why), Not(ContainSubstring("policy")))))
	},
		Entry("when a store is down", "expanding series: proxy Series(): rpc error: code = Aborted desc = "+storeDown, "cannot reach"),
		Entry("when a store is silent", "proxy Series(): failed to receive any data in 1s from store:10901", "cannot reach"),
		Entry("when it has no store", "proxy Series(): No StoreAPIs available", "cannot reach"),
		Entry("when the cause is not known", "proxy Series(): the bucket is gone", "the query or the server"))
})

var _ = It("does not blame the query for a server that takes neither POST nor GET", func(ctx SpecContext) {
	Expect(ask(ctx, answering(http.StatusMethodNotAllowed, ""))).Error().To(MatchError(ContainSubstring("check the address")))
})
