package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"

	"github.com/function-maintenance/function-maintenance/internal/lib/version"
	"github.com/function-maintenance/function-maintenance/internal/remote/fetch"
)

// manifestTypes has the indexes first, so that the digest is that of the image for all platforms.
const manifestTypes = "application/vnd.oci.image.index.v1+json, application/vnd.docker.distribution.manifest.list.v2+json, " +
	"application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json"

var digestPattern = regexp.MustCompile(`^sha(?:256:[0-9a-f]{64}|512:[0-9a-f]{128})$`)

type digest struct {
	oci
	tag string
}

// DigestOf is a source whose one release has the digest of a tag. It is nil unless images is a registry of images.
func DigestOf(images Source, tag string) Source {
	if o, ok := images.(oci); ok && tagPattern.MatchString(tag) {
		return digest{o, tag}
	}
	return nil
}

func (d digest) Key() string { return d.oci.Key() + ":" + d.tag }

func (d digest) List(ctx context.Context, client *http.Client, creds fetch.Credentials) ([]version.Release, error) {
	releases, err := d.ask(ctx, client, creds, url.URL{Path: "manifests/" + d.tag}, func(ctx context.Context, r *registry) ([]version.Release, error) {
		// Docker Hub does not count a HEAD as a pull.
		rsp, err := r.get(ctx, r.home, fetch.Question{Method: http.MethodHead, Accept: manifestTypes})
		if err != nil {
			return nil, err
		}
		defer func() { _ = rsp.Body.Close() }()
		answer := rsp.Header.Get("Docker-Content-Digest")
		if err := fetch.StatusOf(rsp); err != nil {
			return nil, err
		} else if !digestPattern.MatchString(answer) {
			return nil, errors.New("the answer has none; check that the host is an OCI registry")
		}
		return []version.Release{{Version: d.tag, Digest: answer}}, nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot get the digest of the tag %s at %s: %w", quote(d.tag), d.Host(), err)
	}
	return releases, nil
}
