package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

const maxTokenBytes = 1 << 20

// challengePattern matches a scheme, or a parameter whose value may be quoted
// and hold commas.
var challengePattern = regexp.MustCompile(`([\w-]+)(\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?`)

// A registry is one conversation with a registry. go-containerregistry's
// transport is not used for it: that falls back to plain HTTP on private
// addresses, hides Retry-After, and puts URLs and bodies in its errors.
type registry struct {
	client        *http.Client
	home          *url.URL
	scope         string
	creds         fetch.Credentials
	authorization string
	read          int64
}

// get fetches u, and logs in when the registry itself asks, also after a token
// has expired between two pages.
func (r *registry) get(ctx context.Context, u *url.URL, q fetch.Question) (*http.Response, error) {
	if !fetch.SameHost(r.home, u) {
		return fetch.Ask(ctx, r.client, u, "", q)
	}
	rsp, err := fetch.Ask(ctx, r.client, u, r.authorization, q)
	if err != nil || rsp.StatusCode != http.StatusUnauthorized || !fetch.SameHost(r.home, rsp.Request.URL) {
		return rsp, err
	}
	authorization := r.creds.Basic()
	if challenge := bearerChallenge(rsp.Header); challenge != nil {
		if authorization, err = r.login(ctx, challenge); err != nil {
			_ = rsp.Body.Close()
			return nil, fmt.Errorf("cannot get a token: %w", err)
		}
	}
	if authorization == "" {
		return rsp, nil
	}
	_ = rsp.Body.Close()
	r.authorization = authorization
	return fetch.Ask(ctx, r.client, u, authorization, q)
}

// bearerChallenge returns the parameters of the Bearer challenge, or nil.
func bearerChallenge(h http.Header) (params map[string]string) {
	for _, m := range challengePattern.FindAllStringSubmatch(strings.Join(h.Values("WWW-Authenticate"), ","), -1) {
		switch word, isScheme := strings.ToLower(m[1]), m[2] == ""; {
		case isScheme && params != nil:
			return params
		case isScheme && word == "bearer":
			params = map[string]string{}
		case params != nil:
			params[word] = m[3] + m[4]
		}
	}
	return params
}

// login trades the credentials for a token. The token service is the one other
// host that sees them, as the protocol requires.
func (r *registry) login(ctx context.Context, challenge map[string]string) (string, error) {
	realm, err := url.Parse(challenge["realm"])
	if err != nil {
		return "", fetch.ErrMisdirects
	}
	if err := fetch.MayFollow(r.home, realm); err != nil {
		return "", err
	}
	query := realm.Query()
	query.Set("scope", cmp.Or(challenge["scope"], r.scope))
	if service := challenge["service"]; service != "" {
		query.Set("service", service)
	}
	realm.RawQuery = query.Encode()
	rsp, err := fetch.Get(ctx, r.client, realm, r.creds.Basic())
	if err != nil {
		return "", err
	}
	defer func() { _ = rsp.Body.Close() }()
	if err := fetch.StatusOf(rsp); err != nil {
		return "", err
	}
	data, err := io.ReadAll(fetch.Limited(rsp, maxTokenBytes))
	if err != nil {
		return "", err
	}
	var answer struct {
		Token       string `json:"token"`
		AccessToken string `json:"access_token"`
	}
	if json.Unmarshal(data, &answer) != nil || answer.Token+answer.AccessToken == "" {
		return "", errors.New("the answer holds none; check the registry's token service")
	}
	return "Bearer " + cmp.Or(answer.Token, answer.AccessToken), nil
}
