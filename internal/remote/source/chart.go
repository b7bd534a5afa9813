package source

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

// A chart is a Helm chart in a registry.
type chart struct{ Source }

// NewChart is NewOCI for a Helm chart, whose tags are not quite its versions.
func NewChart(repository string, plainHTTP bool) (Source, error) {
	tags, err := NewOCI(repository, plainHTTP)
	return chart{tags}, err
}

func (c chart) Key() string { return c.Source.Key() + "#chart" }

// List gives the versions that Helm can find. It reads _ as +, which a tag cannot hold, and ignores what is not strict semver.
func (c chart) List(ctx context.Context, client *http.Client, creds fetch.Credentials) ([]version.Release, error) {
	tags, err := c.Source.List(ctx, client, creds)
	var releases []version.Release
	for _, tag := range tags {
		name := strings.ReplaceAll(tag.Version, "_", "+")
		if _, err := semver.StrictNewVersion(name); err == nil {
			releases = append(releases, version.Release{Version: name})
		}
	}
	if err == nil && len(releases) == 0 {
		err = fmt.Errorf("no tag of the repository at %s is a chart's version, such as 1.2.3; check the name, or leave out oci.chart", c.Host())
	}
	return releases, err
}
