package notify

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

// requestTimeout is how long a receiver has to answer.
const requestTimeout = 10 * time.Second

// A Refusal is an answer other than 2xx. It holds nothing that the server said, which might echo the URL.
type Refusal struct {
	Code       int
	RetryAfter time.Duration
}

func (r *Refusal) Error() string {
	cure := "check its URL and its authorization in the Secret"
	switch {
	case r.Code == http.StatusRequestEntityTooLarge:
		cure = "even one piece of news is too large for it, so raise its limit on the size of a request to 64 KiB"
	case r.Code == http.StatusTooManyRequests || r.Code >= http.StatusInternalServerError:
		cure = "it will be tried again"
	}
	return fmt.Sprintf("it answered %s; %s", strings.TrimSpace(fmt.Sprint(r.Code, " ", http.StatusText(r.Code))), cure)
}

// client follows no redirect. One would send the news, and perhaps the authorization, to an address that is not in the Secret.
var client = &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Webhooks sends to the URLs in a Secret. The URL is itself a secret, so no error has any part of it.
func Webhooks(secret map[string][]byte, now time.Time) Sender {
	entry := func(key string) string { return strings.TrimSpace(strings.TrimPrefix(string(secret[key]), "\ufeff")) }
	return func(ctx context.Context, receiver string, m Message) error {
		address, authorization := entry(receiver), entry(receiver+".authorization")
		if address == "" {
			return fmt.Errorf("the Secret has no key %s; put the receiver's URL there, and check that the step is given the Secret", receiver)
		}
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(m.Body))
		if err != nil || req.URL.Scheme != "https" && req.URL.Scheme != "http" || req.URL.Hostname() == "" {
			return fmt.Errorf("the Secret's key %s is no URL; write it like https://hooks.example.org/path", receiver)
		}
		if strings.ContainsFunc(authorization, unicode.IsControl) {
			return fmt.Errorf("the Secret's key %s.authorization holds a line break; write it like Bearer TOKEN", receiver)
		}
		req.Header.Set("Content-Type", m.ContentType)
		req.Header.Set("User-Agent", "function-maintenance")
		if authorization != "" {
			req.Header.Set("Authorization", authorization)
		}
		rsp, err := client.Do(req)
		if err != nil {
			return fetch.Explain(err)
		}
		_ = rsp.Body.Close() // The status says all.
		if rsp.StatusCode/100 == 2 {
			return nil
		}
		wait, date := fetch.RetryAfter(rsp)
		return &Refusal{Code: rsp.StatusCode, RetryAfter: min(max(wait, date.Sub(now)), fetch.MaxRetryAfter)}
	}
}
