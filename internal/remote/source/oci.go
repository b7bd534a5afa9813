package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

const (
	// MaxPages is the most pages in a tag list.
	MaxPages = 1000
	// MaxTagListBytes is the most bytes in all pages of a tag list.
	MaxTagListBytes = 32 << 20

	pageSize = 1000
	// Registries that cap pages below pageSize do so at a round number.
	roundPage = 50

	repositoryCure = "write it like registry.example.org/team/redis"
)

var (
	tagPattern  = regexp.MustCompile(`^\w[\w.-]{0,127}$`)
	linkPattern = regexp.MustCompile(`<([^>]*)>([^<]*)`)
	nextPattern = regexp.MustCompile(`(?i);\s*rel\s*=\s*(?:next\b|"(?:[^"]* )?next[ "])`)
)

type oci struct {
	repository name.Repository
	plainHTTP  bool
}

// NewOCI returns the tags of a repository as a source. It uses HTTPS unless plainHTTP is set.
func NewOCI(repository string, plainHTTP bool) (Source, error) {
	if len(repository) > MaxAddressLength {
		return nil, fmt.Errorf("cannot use the repository: it is longer than %d bytes", MaxAddressLength)
	}
	text := strings.ToLower(strings.TrimSpace(repository))
	text = strings.TrimRight(strings.TrimPrefix(strings.TrimPrefix(text, "oci://"), "https://"), "/")
	last := text[strings.LastIndex(text, "/")+1:]
	// The text may hold a secret, so no error repeats it.
	switch {
	case strings.Contains(text, "@") && !strings.Contains(last, "@sha"), strings.Contains(text, "?"):
		return nil, errors.New("cannot use the repository: it holds credentials or a query; put credentials in a Secret, and " + repositoryCure)
	case strings.Contains(text, "://"):
		return nil, errors.New("cannot use the repository: leave out the scheme, and set plainHTTP if it has no TLS; " + repositoryCure)
	case strings.ContainsAny(last, ":@"):
		return nil, errors.New("cannot use the repository: it ends in a tag, a digest or a port; " + repositoryCure)
	}
	parsed, err := name.NewRepository(text)
	if err != nil || strings.Contains(text, "//") || strings.Contains(text, "..") || strings.HasPrefix(text, "/") {
		return nil, errors.New("cannot use the repository: " + repositoryCure)
	}
	return oci{parsed, plainHTTP}, nil
}

func (o oci) Host() string { return o.repository.RegistryStr() }

func (o oci) Key() string {
	if o.plainHTTP {
		return "oci+http://" + o.repository.Name()
	}
	return "oci://" + o.repository.Name()
}

func (o oci) List(ctx context.Context, client *http.Client, creds fetch.Credentials) ([]version.Release, error) {
	releases, err := o.ask(ctx, client, creds, url.URL{Path: "tags/list", RawQuery: "n=" + strconv.Itoa(pageSize)}, listTags)
	if err == nil && len(releases) == 0 {
		err = errors.New("it has no tags; check the name")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the repository's tags at %s: %w", o.Host(), err)
	}
	return releases, nil
}

// ask has read talk to the registry about an address below the repository's.
func (o oci) ask(ctx context.Context, client *http.Client, creds fetch.Credentials, u url.URL,
	read func(context.Context, *registry) ([]version.Release, error),
) ([]version.Release, error) {
	u.Scheme, u.Host, u.Path = "https", o.repository.RegistryStr(), "/v2/"+o.repository.RepositoryStr()+"/"+u.Path
	if o.plainHTTP {
		u.Scheme = "http"
	}
	creds, err := creds.At(u.Host, o.repository.RepositoryStr())
	if err != nil {
		return nil, err
	}
	return read(ctx, &registry{client: client, home: &u, scope: o.repository.Scope("pull"), creds: creds, authorization: creds.Bearer()})
}

func listTags(ctx context.Context, r *registry) ([]version.Release, error) {
	var (
		first    = r.home
		releases []version.Release
		seen     = map[string]bool{}
		visited  = map[string]bool{}
		linked   bool
	)
	for u := first; ; {
		if visited[u.String()] || len(visited) == MaxPages {
			return nil, fmt.Errorf("its pages do not end within %d; check the registry, or list the versions in the policy", MaxPages)
		}
		visited[u.String()] = true
		tags, next, err := r.page(ctx, u)
		if err != nil {
			return nil, err
		}
		known := len(releases)
		for _, tag := range tags {
			if !seen[tag] && tagPattern.MatchString(tag) {
				seen[tag] = true
				releases = append(releases, version.Release{Version: tag})
			}
			if len(releases) > MaxReleases {
				return nil, fmt.Errorf("it has more than %d tags; list the versions in the policy instead", MaxReleases)
			}
		}
		switch {
		case next != nil:
			u, linked = next, true
		case !linked && len(releases) > known && len(tags)%roundPage == 0:
			u = first.ResolveReference(&url.URL{RawQuery: first.RawQuery + "&last=" + url.QueryEscape(tags[len(tags)-1])})
		default:
			return releases, nil
		}
	}
}

// page returns the tags at u, and the page that it links to, if any.
func (r *registry) page(ctx context.Context, u *url.URL) ([]string, *url.URL, error) {
	rsp, err := r.get(ctx, u, fetch.Question{})
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = rsp.Body.Close() }()
	if err := fetch.StatusOf(rsp); err != nil {
		return nil, nil, err
	}
	b := fetch.Limited(rsp, MaxTagListBytes)
	b.Count = r.read
	data, err := io.ReadAll(b)
	if err != nil {
		return nil, nil, err
	}
	r.read = b.Count
	var list struct {
		Name string   `json:"name"`
		Tags []string `json:"tags"`
	}
	if json.Unmarshal(data, &list) != nil || list.Name == "" && list.Tags == nil {
		return nil, nil, errors.New("the answer is not a tag list; check that the host is an OCI registry")
	}
	next, err := nextPage(rsp)
	return list.Tags, next, err
}

func nextPage(rsp *http.Response) (*url.URL, error) {
	here := rsp.Request.URL
	for _, link := range linkPattern.FindAllStringSubmatch(strings.Join(rsp.Header.Values("Link"), ","), -1) {
		// Some registries leave out the relation on their only link.
		if !nextPattern.MatchString(link[2]) && strings.Contains(strings.ToLower(link[2]), "rel") {
			continue
		}
		next, err := here.Parse(link[1])
		if err != nil {
			return nil, fetch.ErrMisdirects
		}
		// A registry behind a proxy that ends TLS believes that it serves HTTP.
		if next.Host == here.Host && here.Scheme == "https" {
			next.Scheme = "https"
		}
		return next, fetch.MayFollow(here, next)
	}
	return nil, nil //nolint:nilnil // There is no next page.
}
