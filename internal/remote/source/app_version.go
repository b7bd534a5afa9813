package source

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

const (
	// chartConfig is the type of the blob that has a chart's Chart.yaml, as JSON.
	chartConfig      = "application/vnd.cncf.helm.config.v1+json"
	maxManifestBytes = 4 << 20

	errNotChart fetch.Fault = "it is no Helm chart; check the repository, or leave out oci.chart"
)

type appVersion struct {
	oci
	version string
}

// AppVersionOf is a source whose one release has the appVersion of a chart's version.
// It is nil unless charts is a registry of charts, whose list of tags does not have it.
func AppVersionOf(charts Source, name string) Source {
	c, _ := charts.(chart)
	if o, ok := c.Source.(oci); ok && tagPattern.MatchString(tagOf(name)) {
		return appVersion{o, name}
	}
	return nil
}

func tagOf(chartVersion string) string { return strings.ReplaceAll(chartVersion, "+", "_") }

func (a appVersion) Key() string { return a.oci.Key() + ":" + a.version + "#appVersion" }

func (a appVersion) List(ctx context.Context, client *http.Client, creds fetch.Credentials) ([]version.Release, error) {
	releases, err := a.ask(ctx, client, creds, url.URL{Path: "manifests/" + tagOf(a.version)}, a.read)
	if err != nil {
		return nil, fmt.Errorf("cannot get the appVersion of the chart %s at %s: %w", quote(a.version), a.Host(), err)
	}
	return releases, nil
}

func (a appVersion) read(ctx context.Context, r *registry) ([]version.Release, error) {
	var manifest struct {
		Config struct {
			MediaType string `json:"mediaType"`
			Digest    string `json:"digest"`
		} `json:"config"`
	}
	if err := r.chartPart(ctx, r.home, "application/vnd.oci.image.manifest.v1+json", &manifest); err != nil {
		return nil, err
	} else if manifest.Config.MediaType != chartConfig || !digestPattern.MatchString(manifest.Config.Digest) {
		return nil, errNotChart
	}
	var config struct {
		AppVersion jsontext.Value `json:"appVersion"`
	}
	err := r.chartPart(ctx, r.home.JoinPath("../../blobs", manifest.Config.Digest), "", &config)
	return []version.Release{{Version: a.version, AppVersion: readableOrNone(spelled(config.AppVersion))}}, err
}

func (r *registry) chartPart(ctx context.Context, u *url.URL, accept string, into any) error {
	rsp, err := r.get(ctx, u, fetch.Question{Accept: accept})
	if err != nil {
		return err
	}
	defer func() { _ = rsp.Body.Close() }()
	if err := fetch.StatusOf(rsp); err != nil {
		return err
	}
	if b := fetch.Limited(rsp, maxManifestBytes); json.UnmarshalRead(b, into, lenientJSON) != nil {
		return cmp.Or[error](b.Err, errNotChart)
	}
	return nil
}
