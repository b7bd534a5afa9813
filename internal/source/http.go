package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const maxRedirects = 10

// A fault is an error whose text is already fit for a record.
type fault string

func (f fault) Error() string { return string(f) }

const (
	errNotTLS     fault = "the server speaks plain HTTP; enable TLS on it, or ask for plain HTTP"
	errTimeout    fault = "the server did not answer in time; check that it is up and that the function may reach it"
	errCancelled  fault = "the request was cancelled"
	errRedirects  fault = "the server redirects without end; check the address"
	errDowngrade  fault = "the server points from HTTPS to plain HTTP; correct its external address"
	errMisdirects fault = "the server points to an internal or unusable address; correct its external address"
)

// A statusError is an answer other than 200.
type statusError struct {
	code int
	// Retry-After, which is either a wait or a time.
	wait time.Duration
	date time.Time
}

func (e *statusError) Error() string {
	cure := "check the address"
	switch {
	case e.code == http.StatusUnauthorized || e.code == http.StatusForbidden:
		cure = "check the name, and give the step credentials that may read it"
	case e.code == http.StatusTooManyRequests:
		cure = "ask less often, or give the step credentials with a higher limit"
	case e.code >= http.StatusInternalServerError:
		cure = "check the server; it will be asked again"
	}
	return fmt.Sprintf("the server answered %s; %s", strings.TrimSpace(fmt.Sprint(e.code, " ", http.StatusText(e.code))), cure)
}

func statusOf(rsp *http.Response) error {
	if rsp.StatusCode == http.StatusOK {
		return nil
	}
	e := &statusError{code: rsp.StatusCode}
	if e.code == http.StatusTooManyRequests {
		e.wait, e.date = RetryAfter(rsp)
	}
	return e
}

// RetryAfter reads that header, which is either a wait or a time.
func RetryAfter(rsp *http.Response) (wait time.Duration, date time.Time) {
	after := rsp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 64); err == nil {
		return time.Duration(min(seconds, uint64(MaxRetryAfter/time.Second))) * time.Second, date
	}
	date, _ = http.ParseTime(after)
	return 0, date
}

// Explain replaces a network error, whose text has URLs, ports and times.
func Explain(err error) error {
	var (
		known       fault
		dns         *net.DNSError
		certificate *tls.CertificateVerificationError
		network     net.Error
	)
	switch {
	case errors.As(err, &known):
		return known
	case errors.Is(err, http.ErrSchemeMismatch):
		return errNotTLS
	case errors.Is(err, context.Canceled):
		return errCancelled
	case errors.As(err, &dns):
		return fault("the host name does not resolve; check its spelling and the cluster's DNS")
	case errors.As(err, &certificate):
		return fault("the server's certificate is not trusted; renew it, or give the function its CA in SSL_CERT_FILE")
	case errors.Is(err, syscall.ECONNREFUSED):
		return fault("the connection was refused; check the host and port, and that the server is up")
	case errors.As(err, &network) && network.Timeout():
		return errTimeout
	}
	return fault("the connection failed; check that the server is up and that the function may reach it")
}

// get sends a request whose authorization no redirect takes to another host.
func get(ctx context.Context, client *http.Client, u *url.URL, authorization string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, errMisdirects
	}
	req.Header.Set("User-Agent", "function-maintenance")
	if strings.ContainsAny(authorization, "\r\n\x00") {
		return nil, fault("the token holds a line break; correct the Secret")
	}
	if authorization != "" {
		req.Header.Set("Authorization", authorization)
	}
	guarded := *cmp.Or(client, http.DefaultClient)
	guarded.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if len(via) >= maxRedirects {
			return errRedirects
		}
		// net/http keeps credentials for another port or a subdomain, and the
		// referrer's query may hold a signature.
		next.Header.Del("Referer")
		if !sameHost(u, next.URL) {
			next.Header.Del("Authorization")
		}
		return mayFollow(via[len(via)-1].URL, next.URL)
	}
	rsp, err := guarded.Do(req)
	if err != nil {
		return nil, Explain(err)
	}
	return rsp, nil
}

func sameHost(a, b *url.URL) bool {
	host := func(u *url.URL) string {
		if u.Scheme == "https" {
			return strings.TrimSuffix(u.Host, ":443")
		}
		return strings.TrimSuffix(u.Host, ":80")
	}
	return strings.EqualFold(host(a), host(b))
}

// mayFollow checks an address that a server, not the policy, has named.
func mayFollow(from, to *url.URL) error {
	switch {
	case from.Scheme == "https" && to.Scheme == "http":
		return errDowngrade
	case to.Scheme != "https" && to.Scheme != "http", to.Host == "":
		return errMisdirects
	case from.Hostname() == to.Hostname():
		return nil
	}
	ip, _ := netip.ParseAddr(to.Hostname())
	if ip.IsLinkLocalUnicast() || ip.IsUnspecified() || isLoopback(to) && !isLoopback(from) {
		return errMisdirects
	}
	return nil
}

func isLoopback(u *url.URL) bool {
	host := strings.ToLower(u.Hostname())
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// A body reads a response up to a limit, and keeps the error that stopped it,
// which decoders would report in their own words or not at all.
type body struct {
	from        io.Reader
	read, limit int64
	err         error
}

func limited(rsp *http.Response, limit int64) *body {
	b := &body{from: rsp.Body, limit: limit}
	if rsp.ContentLength > limit {
		b.err = b.tooLarge()
	}
	return b
}

func (b *body) tooLarge() error {
	return fmt.Errorf("the answer is larger than %d MiB; use a smaller repository, or list the versions in the policy", b.limit>>20)
}

func (b *body) Read(p []byte) (int, error) {
	if b.err != nil {
		return 0, b.err
	}
	n, err := b.from.Read(p)
	switch b.read += int64(n); {
	case b.read > b.limit:
		b.err = b.tooLarge()
	case err != nil && !errors.Is(err, io.EOF):
		b.err = Explain(err)
	default:
		return n, err
	}
	return 0, b.err
}

// release closes a response. Nothing was written, so nothing can be lost.
func release(rsp *http.Response) { _ = rsp.Body.Close() }
