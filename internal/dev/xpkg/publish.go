package xpkg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// Save writes a package as an OCI image layout, in place of an earlier one.
func Save(index v1.ImageIndex, dir string) (err error) {
	if _, err = os.Stat(filepath.Join(dir, "oci-layout")); err == nil {
		err = os.RemoveAll(filepath.Join(dir, "blobs"))
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		_, err = layout.Write(dir, index)
	}
	if err != nil {
		return fmt.Errorf("cannot save the package: %w", err)
	}
	return nil
}

// Load reads what Save wrote.
func Load(dir string) (v1.ImageIndex, error) {
	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot load the package: %w", err)
	}
	return index, nil
}

// Push sends a package to registry/repository:tag with the credentials of the default keychain, and returns
// that reference with its digest.
func Push(ctx context.Context, index v1.ImageIndex, reference string) (string, error) {
	// Strict, because a guessed registry would publish somewhere that nobody asked for.
	tag, err := name.NewTag(reference, name.StrictValidation)
	if err != nil {
		return "", fmt.Errorf("cannot push to %q, which is not registry/repository:tag: %w", reference, err)
	}
	published, err := unwrap(index)
	if err != nil {
		return "", err
	}
	digest, err := published.Digest()
	if err == nil {
		err = remote.Push(tag, published, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	}
	if err != nil {
		return "", fmt.Errorf("cannot push to %s: %w", reference, err)
	}
	return reference + "@" + digest.String(), nil
}

type artifact interface {
	remote.Taggable
	Digest() (v1.Hash, error)
}

// unwrap makes a package of one variant a plain image. In an index, Crossplane would look only for MetadataArch.
func unwrap(index v1.ImageIndex) (artifact, error) {
	manifest, err := index.IndexManifest()
	if err != nil || len(manifest.Manifests) != 1 {
		return index, err
	}
	return index.Image(manifest.Manifests[0].Digest)
}
