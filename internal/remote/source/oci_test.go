package source_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
	"github.com/function-maintenance/function-maintenance/internal/remote/source"
)

var anonymous fetch.Credentials

func start(handler http.HandlerFunc, how func(*httptest.Server)) *httptest.Server {
	s := httptest.NewUnstartedServer(handler)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	how(s)
	DeferCleanup(s.Close)
	return s
}

func serve(handler http.HandlerFunc) *httptest.Server {
	return start(handler, (*httptest.Server).Start)
}

func serveTLS(handler http.HandlerFunc) *httptest.Server {
	return start(handler, (*httptest.Server).StartTLS)
}

func answering(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func redis(s *httptest.Server) source.Source {
	return Must(source.NewOCI(s.Listener.Addr().String()+"/team/redis", s.TLS == nil))
}

func tagsOf(s *httptest.Server, creds fetch.Credentials) ([]version.Release, error) {
	return redis(s).List(context.Background(), s.Client(), creds)
}

// paged serves 1.0.0 and up. A link has a %s for the page's last tag.
func paged(count, size int, link string) http.HandlerFunc {
	var tags []string
	for i := range count {
		tags = append(tags, fmt.Sprint("1.0.", i))
	}
	return func(w http.ResponseWriter, r *http.Request) {
		page := tags[slices.Index(tags, r.URL.Query().Get("last"))+1:]
		if len(page) > size {
			if page = page[:size]; link != "" {
				w.Header().Set("Link", strings.ReplaceAll(fmt.Sprintf(link, page[size-1]), "HOST", r.Host))
			}
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"name": "team/redis", "tags": page})
	}
}

const relativeLink = `</v2/team/redis/tags/list?last=%s>; rel="next"`

var _ = Describe("an OCI source", func() {
	DescribeTable("is named", func(repository string) {
		Expect(Must(source.NewOCI(repository, false)).Key()).To(Equal("oci://registry.example.org/team/redis"))
	}, EntryDescription("%q"), Entry(nil, "registry.example.org/team/redis"), Entry(nil, " OCI://Registry.example.org/team/redis/ "))

	DescribeTable("is refused", func(repository, cause string) {
		Expect(source.NewOCI(repository, false)).Error().To(MatchError(And(ContainSubstring(cause), Not(ContainSubstring("hunter2")))))
	},
		EntryDescription("%q: %s"),
		Entry(nil, "registry.example.org/redis:7", "tag"), Entry(nil, "registry.example.org/redis@sha256:00", "digest"),
		Entry(nil, "me:hunter2@registry.example.org/redis", "Secret"), Entry(nil, "http://registry.example.org/redis", "plainHTTP"),
		Entry(nil, "", "write it like"), Entry(nil, "registry.example.org/a b", "write it like"),
	)

	DescribeTable("reads every page", func(count, size int, link string) {
		releases := Must(tagsOf(serveTLS(paged(count, size, link)), anonymous))
		Expect(releases).To(HaveLen(count))
		Expect(releases[count-1]).To(Equal(version.Release{Version: fmt.Sprint("1.0.", count-1)}))
	},
		Entry("by relative links", 223, 100, relativeLink),
		Entry("when pages are short", 23, 7, `<?last=%s>; rel=next`),
		Entry("among other links", 23, 7, `<?first>; rel="prev", <https://HOST/v2/team/redis/tags/list?last=%s>; rel="next"`),
		Entry("when links forget TLS", 23, 7, `<http://HOST/v2/team/redis/tags/list?last=%s>; rel="next"`),
		Entry("without links", 2000, 1000, ""),
		Entry("without links, in smaller pages than asked for", 223, 100, ""),
	)

	It("stops when a registry ignores paging", func() {
		Expect(tagsOf(serve(func(w http.ResponseWriter, r *http.Request) {
			r.URL.RawQuery = ""
			paged(100, 100, "")(w, r)
		}), anonymous)).To(HaveLen(100))
	})

	It("keeps the spelling of tags", func() {
		Expect(tagsOf(serve(answering(`{"tags":["1.2.3_b1","not a tag","1.2.3_b1"]}`)), anonymous)).To(Equal([]version.Release{{Version: "1.2.3_b1"}}))
	})

	It("reads a real tag list", func() {
		Expect(tagsOf(serve(answering(string(UpstreamData("php-tags.json")))), anonymous)).To(HaveLen(3491))
	})

	DescribeTable("fails with the same safe words each time", func(handler http.HandlerFunc, cause string) {
		s := serve(handler)
		releases, err := tagsOf(s, anonymous)
		Expect(releases).To(BeNil())
		Expect(err).To(MatchError(And(ContainSubstring(s.Listener.Addr().String()), Not(ContainSubstring("team/redis")), ContainSubstring(cause), Not(ContainSubstring("hunter2")))))
		Expect(tagsOf(s, anonymous)).Error().To(MatchError(err.Error()))
	},
		Entry("when page 2 fails", func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("last") {
				http.Error(w, "hunter2", http.StatusBadGateway)
				return
			}
			paged(223, 100, relativeLink)(w, r)
		}, "502"),
		Entry("for an unknown repository", http.NotFound, "404"),
		Entry("without tags", answering(`{"name":"team/redis","tags":null}`), "no tags"),
		Entry("on a web page", answering(`<html>hunter2`), "not a tag list"),
		Entry("on too many tags", func(w http.ResponseWriter, r *http.Request) {
			paged(source.MaxReleases+1, source.MaxReleases+1, "")(w, r)
		}, "more than 100000"),
		Entry("on pages in a circle", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Link", `<?hunter2>; rel="next"`)
			answering(`{"tags":["1"]}`)(w, r)
		}, "do not end"),
		Entry("on redirects in a circle", func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/?hunter2", http.StatusFound)
		}, "without end"),
		Entry("on a broken connection", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", "1000")
			answering(`{"tags":["1"]}`)(w, r)
		}, "connection failed"),
	)

	It("explains a closed port and an unknown certificate", func(ctx SpecContext) {
		s := serveTLS(http.NotFound)
		Expect(redis(s).List(ctx, nil, anonymous)).Error().To(MatchError(ContainSubstring("certificate is not trusted")))
		s.Close()
		Expect(tagsOf(s, anonymous)).Error().To(MatchError(ContainSubstring("refused")))
	})

	It("speaks plain HTTP only if asked to, even on loopback", func(ctx SpecContext) {
		s := serve(paged(1, 1, ""))
		Expect(Must(source.NewOCI(s.Listener.Addr().String()+"/team/redis", false)).List(ctx, nil, anonymous)).
			Error().To(MatchError(fetch.ErrNotTLS))
	})

	It("never leaves TLS", func() {
		plain := serve(paged(1, 1, ""))
		s := serveTLS(http.RedirectHandler(plain.URL, http.StatusFound).ServeHTTP)
		Expect(tagsOf(s, anonymous)).Error().To(MatchError(ContainSubstring("from HTTPS to plain HTTP")))
	})

	Describe("with credentials", func() {
		me := fetch.CredentialsFrom(map[string][]byte{"username": []byte("me\n"), "password": []byte("hunter2\n")})
		isMe := func(r *http.Request) bool {
			user, password, _ := r.BasicAuth()
			return user == "me" && password == "hunter2"
		}
		guarded := func(challenge string, admits func(*http.Request) bool, next http.HandlerFunc) http.HandlerFunc {
			return func(w http.ResponseWriter, r *http.Request) {
				if admits(r) {
					next(w, r)
					return
				}
				w.Header().Set("WWW-Authenticate", challenge)
				w.WriteHeader(http.StatusUnauthorized)
			}
		}

		It("answers a basic challenge, also from a Docker config", func() {
			s := serve(guarded(`Basic realm="a bearer, b"`, isMe, paged(3, 2, relativeLink)))
			config := fmt.Sprintf(`{"auths":{"%[1]s/v2/":{"username":"other","password":"x"},"%[1]s/team":{"auth":"bWU6aHVudGVyMg=="}}}`, s.URL)
			Expect(tagsOf(s, me)).To(HaveLen(3))
			Expect(tagsOf(s, fetch.Credentials{DockerConfig: []byte(config)})).To(HaveLen(3))
			Expect(tagsOf(s, fetch.Credentials{DockerConfig: []byte(strings.ReplaceAll(config, s.URL, "example.org"))})).Error().To(MatchError(ContainSubstring("401")))
			Expect(tagsOf(s, fetch.Credentials{DockerConfig: []byte("{")})).Error().To(MatchError(ContainSubstring("unreadable")))
		})

		DescribeTable("gets a token, and another when it expires", func(field string) {
			var valid atomic.Int64
			tokens := serve(guarded("Basic", func(r *http.Request) bool {
				return isMe(r) && r.URL.Query().Get("service") == "a,b" && r.URL.Query().Get("scope") == "repository:team/redis:pull"
			}, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintf(w, `{%q:"t%d"}`, field, valid.Load()) }))
			s := serve(guarded(fmt.Sprintf(`Negotiate, Bearer realm="%s/token",service="a,b"`, tokens.URL), func(r *http.Request) bool {
				return r.Header.Get("Authorization") == fmt.Sprint("Bearer t", valid.Load()) && valid.Add(1) > 0
			}, paged(5, 2, relativeLink)))
			Expect(tagsOf(s, me)).To(HaveLen(5))
			Expect(tagsOf(s, fetch.Credentials{Username: "me", Token: "hunter2"})).To(HaveLen(5))
			Expect(tagsOf(s, anonymous)).Error().To(MatchError(ContainSubstring("cannot get a token: the server answered 401")))
		}, Entry("as token", "token"), Entry("as access_token", "access_token"))

		It("sends a token of its own as it is", func() {
			s := serve(guarded("Basic", func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer t" }, paged(1, 1, "")))
			Expect(tagsOf(s, fetch.Credentials{Token: "t"})).To(HaveLen(1))
		})

		It("takes them to no other host", func() {
			other := serve(guarded("", func(r *http.Request) bool { return r.Header.Get("Authorization") == "" }, paged(3, 2, "")))
			Expect(tagsOf(serve(guarded("Basic", isMe, paged(3, 2, "<"+other.URL+`?last=%s>; rel="next"`))), me)).To(HaveLen(3))
			Expect(tagsOf(serve(guarded("Basic", isMe, http.RedirectHandler(other.URL, http.StatusFound).ServeHTTP)), me)).To(HaveLen(2))
			asking := serve(guarded("Basic", isMe, paged(1, 1, "")))
			Expect(tagsOf(serve(http.RedirectHandler(asking.URL, http.StatusFound).ServeHTTP), me)).Error().To(MatchError(ContainSubstring("401")))
		})
	})
})
