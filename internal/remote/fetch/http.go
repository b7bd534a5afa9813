// Package fetch reads from HTTP servers, with credentials and within limits. Its errors
// are short, hold no secret and stay the same from one attempt to the next.
package fetch

import (
	"bytes"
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

// MaxRetryAfter is the longest that a server can ask to be left alone.
const MaxRetryAfter = time.Hour

const maxRedirects = 10

// A Fault is an error whose text can be stored in a status as it is.
type Fault string

func (f Fault) Error() string { return string(f) }

// The faults of a connection.
const (
	ErrNotTLS     Fault = "the server speaks plain HTTP; enable TLS on it, or ask for plain HTTP"
	errTimeout    Fault = "the server did not answer in time; check that it is up and that the function may reach it"
	errProxy      Fault = "the proxy cannot be reached; check the chart's value function.proxy, or list the server in its noProxy"
	errCancelled  Fault = "the request was cancelled"
	errRedirects  Fault = "the server redirects without end; check the address"
	errDowngrade  Fault = "the server points from HTTPS to plain HTTP; correct its external address"
	ErrMisdirects Fault = "the server points to an internal or unusable address; correct its external address"
)

// A StatusError is an answer other than 200.
type StatusError struct {
	code int
	// wait and date are the two forms of the Retry-After header.
	wait time.Duration
	date time.Time
}

func (e *StatusError) Error() string {
	cure := "check the address"
	switch {
	case e.code == http.StatusUnauthorized || e.code == http.StatusForbidden:
		cure = "check the name, and give the step credentials that may read it"
	case e.code == http.StatusProxyAuthRequired:
		cure = "check the proxy's user and password in the chart's value function.proxy"
	case e.code == http.StatusTooManyRequests:
		cure = "ask less often, or give the step credentials with a higher limit"
	case e.code >= http.StatusInternalServerError:
		cure = "check the server; it will be asked again"
	}
	return fmt.Sprintf("the server answered %s; %s", strings.TrimSpace(fmt.Sprint(e.code, " ", http.StatusText(e.code))), cure)
}

// StatusOf is nil for an answer with the status 200.
func StatusOf(rsp *http.Response) error {
	if rsp.StatusCode == http.StatusOK {
		return nil
	}
	e := &StatusError{code: rsp.StatusCode}
	if e.code == http.StatusTooManyRequests {
		e.wait, e.date = RetryAfter(rsp)
	}
	return e
}

// RetryAfter reads the Retry-After header, which is either a wait or a time.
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
		known       Fault
		dns         *net.DNSError
		certificate *tls.CertificateVerificationError
		network     net.Error
		operation   *net.OpError
	)
	switch {
	case errors.As(err, &known):
		return known
	case errors.Is(err, http.ErrSchemeMismatch):
		return ErrNotTLS
	case errors.Is(err, context.Canceled):
		return errCancelled
	case errors.As(err, &operation) && operation.Op == "proxyconnect" && !errors.As(err, &certificate):
		return errProxy
	case errors.As(err, &dns):
		return Fault("the host name does not resolve; check its spelling and the cluster's DNS")
	case errors.As(err, &certificate):
		return Fault("the server's certificate is not trusted; renew it, or give the function its CA with the chart's value function.caBundle")
	case errors.Is(err, syscall.ECONNREFUSED):
		return Fault("the connection was refused; check the host and port, and that the server is up")
	case errors.As(err, &network) && network.Timeout():
		return errTimeout
	}
	return Fault("the connection failed; check that the server is up and that the function may reach it, through its proxy if it has one")
}

// Get sends a request. A redirect to another host drops the authorization.
func Get(ctx context.Context, client *http.Client, u *url.URL, authorization string) (*http.Response, error) {
	return Ask(ctx, client, u, authorization, Question{})
}

// A Question is how a request differs from a plain GET.
type Question struct {
	Method, Accept string
	// JSON is the body, if there is one.
	JSON []byte
}

// Ask is Get with another method, or for certain media types.
func Ask(ctx context.Context, client *http.Client, u *url.URL, authorization string, q Question) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, cmp.Or(q.Method, http.MethodGet), u.String(), bytes.NewReader(q.JSON))
	if err != nil {
		return nil, ErrMisdirects
	}
	if q.JSON != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if q.Accept != "" {
		req.Header.Set("Accept", q.Accept)
	}
	req.Header.Set("User-Agent", "function-maintenance")
	if strings.ContainsAny(authorization, "\r\n\x00") {
		return nil, Fault("the token holds a line break; correct the Secret")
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
		if !SameHost(u, next.URL) {
			next.Header.Del("Authorization")
		}
		return MayFollow(via[len(via)-1].URL, next.URL)
	}
	rsp, err := guarded.Do(req)
	if err != nil {
		return nil, Explain(err)
	}
	return rsp, nil
}

// SameHost ignores letter case and a default port.
func SameHost(a, b *url.URL) bool {
	host := func(u *url.URL) string {
		if u.Scheme == "https" {
			return strings.TrimSuffix(u.Host, ":443")
		}
		return strings.TrimSuffix(u.Host, ":80")
	}
	return strings.EqualFold(host(a), host(b))
}

// MayFollow checks an address that a server, not the policy, has named.
func MayFollow(from, to *url.URL) error {
	switch {
	case from.Scheme == "https" && to.Scheme == "http":
		return errDowngrade
	case to.Scheme != "https" && to.Scheme != "http", to.Host == "":
		return ErrMisdirects
	case from.Hostname() == to.Hostname():
		return nil
	}
	ip, _ := netip.ParseAddr(to.Hostname())
	if ip.IsLinkLocalUnicast() || ip.IsUnspecified() || isLoopback(to) && !isLoopback(from) {
		return ErrMisdirects
	}
	return nil
}

// isLoopback tells whether an address is on this machine.
func isLoopback(u *url.URL) bool {
	host := strings.ToLower(u.Hostname())
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// A Body reads a response up to a limit, and keeps the error that stopped it,
// which decoders would report in their own words or not at all.
type Body struct {
	// Count is the number of bytes that count against the limit.
	Count int64
	Err   error

	from  io.Reader
	limit int64
}

// Limited reads at most limit bytes of a response.
func Limited(rsp *http.Response, limit int64) *Body {
	b := &Body{from: rsp.Body, limit: limit}
	if rsp.ContentLength > limit {
		b.Err = b.tooLarge()
	}
	return b
}

func (b *Body) tooLarge() error {
	return fmt.Errorf("the answer is larger than %d MiB; use a smaller repository, or list the versions in the policy", b.limit>>20)
}

func (b *Body) Read(p []byte) (int, error) {
	if b.Err != nil {
		return 0, b.Err
	}
	n, err := b.from.Read(p)
	switch b.Count += int64(n); {
	case b.Count > b.limit:
		b.Err = b.tooLarge()
	case err != nil && !errors.Is(err, io.EOF):
		b.Err = Explain(err)
	default:
		return n, err
	}
	return 0, b.Err
}

// Wait is how long the server has asked to be left alone.
func (e *StatusError) Wait(now time.Time) time.Duration {
	return min(max(e.wait, e.date.Sub(now)), MaxRetryAfter)
}
