// Package source lists the versions that an OCI registry or a Helm repository
// offers. Its errors end up in many records, so they are short, have only the host of an address,
// hold nothing that a server said, and stay the same from one attempt to the next.
package source

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

const (
	// MaxReleases is the most tags or chart versions that a source may list.
	MaxReleases = 100_000
	// MaxAddressLength is the most bytes in a repository, URL or chart name.
	MaxAddressLength = 2048

	maxQuoted = 100
)

// A Source offers versions.
type Source interface {
	// Key is equal for sources that give the same answer. It is not for messages, because a path may hold a token.
	Key() string
	// Host is all that a message says of the address.
	Host() string
	// List returns all releases, in no particular order. A partial or an empty
	// list is an error.
	List(ctx context.Context, client *http.Client, creds fetch.Credentials) ([]version.Release, error)
}

func quote(s string) string { return text.QuoteBytes(s, maxQuoted) }

// siteURL reads the base of a public service, or of a mirror of it.
func siteURL(typed, usual string) (*url.URL, error) {
	u, err := url.Parse(cmp.Or(strings.TrimSpace(typed), usual))
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" {
		return nil, errors.New("write the url like " + usual + ", without credentials or a query")
	}
	u.Path = cmp.Or(u.Path, "/")
	return u, nil
}
