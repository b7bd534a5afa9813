package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

// MaxIndexBytes is the largest Helm index, after decompression.
const MaxIndexBytes = 64 << 20

type helm struct {
	index *url.URL
	chart string
}

// NewHelm returns the versions of a chart in a Helm repository as a source. The
// address is the repository's, or that of its index.yaml.
func NewHelm(address, chart string) (Source, error) {
	if len(address) > MaxAddressLength || len(chart) > MaxAddressLength {
		return nil, fmt.Errorf("cannot use the Helm repository: its URL or chart is longer than %d bytes", MaxAddressLength)
	}
	// The URL is not repeated in these errors, since it may hold a secret.
	u, err := url.Parse(strings.TrimSpace(address))
	switch chart = strings.TrimSpace(chart); {
	case err == nil && u.Scheme == "oci":
		return nil, errors.New("cannot use an oci:// URL as a Helm repository: use the oci source, as in oci: {repository: registry.example.org/charts/redis}")
	case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "":
		return nil, errors.New("cannot use the Helm repository's URL: write it like https://charts.example.org")
	case u.User != nil:
		return nil, errors.New("cannot use a Helm repository's URL that holds credentials: put them in a Secret, as username and password")
	case chart == "":
		return nil, errors.New("cannot use the Helm repository without a chart: name one, such as redis")
	}
	u.Host, u.Fragment = strings.ToLower(u.Host), ""
	if u.Path == "" {
		u.Path = "/"
	}
	if !strings.HasSuffix(u.Path, "/index.yaml") && !strings.HasSuffix(u.Path, "/index.json") {
		u = u.JoinPath("index.yaml")
	}
	return helm{u, chart}, nil
}

func (h helm) Host() string { return h.index.Host }

func (h helm) Key() string {
	key := "helm+" + h.index.Scheme + "://" + h.index.Host + h.index.EscapedPath()
	if h.index.RawQuery != "" {
		key += fmt.Sprintf("?%.8x", sha256.Sum256([]byte(h.index.RawQuery)))
	}
	return key + "#" + h.chart
}

func (h helm) List(ctx context.Context, client *http.Client, creds fetch.Credentials) ([]version.Release, error) {
	releases, err := h.list(ctx, client, creds)
	if err != nil {
		return nil, fmt.Errorf("cannot list the chart %s at %s: %w", quote(h.chart), h.Host(), err)
	}
	return releases, nil
}

func (h helm) list(ctx context.Context, client *http.Client, creds fetch.Credentials) ([]version.Release, error) {
	creds, err := creds.At(h.index.Host, h.index.Path)
	if err != nil {
		return nil, err
	}
	rsp, err := fetch.Get(ctx, client, h.index, cmp.Or(creds.Bearer(), creds.Basic()))
	if err != nil {
		return nil, err
	}
	defer func() { _ = rsp.Body.Close() }()
	if err := fetch.StatusOf(rsp); err != nil {
		return nil, err
	}
	b := fetch.Limited(rsp, MaxIndexBytes)
	releases, err := readIndex(ctx, b, h.chart)
	if err := cmp.Or(b.Err, err); err != nil {
		return nil, err
	}
	return releases, nil
}
