package fetch_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

func TestFetch(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Fetch")
}

var _ = Describe("A failed request", func() {
	var server *url.URL
	BeforeEach(func() {
		s := httptest.NewTLSServer(http.NotFoundHandler())
		DeferCleanup(s.Close)
		server = Must(url.Parse(s.URL))
	})

	It("names the chart's value for a private CA", func(ctx SpecContext) {
		Expect(fetch.Get(ctx, nil, server, "")).Error().To(MatchError(ContainSubstring("function.caBundle")))
	})

	DescribeTable("names the proxy, and never its password", func(ctx SpecContext, down bool, want string) {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusProxyAuthRequired) }))
		if DeferCleanup(proxy.Close); down {
			proxy.Close()
		}
		through := Must(url.Parse(proxy.URL))
		through.User = url.UserPassword("maintenance", "hunter2")
		client := &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(through)}}
		Expect(fetch.Get(ctx, client, server, "")).Error().To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("hunter2")))))
	},
		Entry("when that is down", true, "the proxy cannot be reached; check the chart's value function.proxy"),
		Entry("when that refuses the tunnel", false, "through its proxy"))
})
