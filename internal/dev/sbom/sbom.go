// Package sbom lists what is in the binaries of a package, and attaches those lists to it in a registry.
package sbom

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/CycloneDX/cyclonedx-gomod/pkg/generate/bin"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/rs/zerolog"

	"github.com/function-maintenance/function-maintenance/internal/dev/xpkg"
)

const artifactType = "application/vnd.cyclonedx+json"

func fileName(image v1.Descriptor) string {
	return "function-maintenance_" + image.Platform.OS + "_" + image.Platform.Architecture + ".cdx.json"
}

// Save writes a CycloneDX SBOM for each image of a package into dir, in place of what was there.
func Save(index v1.ImageIndex, version, dir string) error {
	manifest, err := index.IndexManifest()
	if err == nil {
		err = errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o750))
	}
	if err != nil {
		return fmt.Errorf("cannot save the SBOMs: %w", err)
	}
	for _, image := range manifest.Manifests {
		document, err := describe(index, image.Platform.Architecture, version)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, fileName(image)), document, 0o600)
		}
		if err != nil {
			return fmt.Errorf("cannot make the SBOM for %s: %w", image.Platform, err)
		}
	}
	return nil
}

// describe reads the modules from the packaged binary, because go.mod also has those of the tests and the CLI.
func describe(index v1.ImageIndex, arch, version string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "sbom-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary := filepath.Join(dir, "function")
	if err := xpkg.ExtractBinary(index, arch, binary); err != nil {
		return nil, err
	}
	// A long package URL would name the platform that built the binary, and not the one that runs it.
	generator, err := bin.NewGenerator(binary, bin.WithVersionOverride(version), bin.WithIncludeStdlib(true), bin.WithShortPURLS(true),
		bin.WithLogger(zerolog.Nop()))
	if err != nil {
		return nil, err
	}
	bom, err := generator.Generate()
	if err != nil {
		return nil, err
	}
	var document bytes.Buffer
	err = cdx.NewBOMEncoder(&document, cdx.BOMFileFormatJSON).SetPretty(true).Encode(bom)
	return document.Bytes(), err
}

// Attach sends what Save wrote to the repository of a pushed package, as OCI artifacts that refer to its images.
// It returns their references, by digest.
func Attach(ctx context.Context, index v1.ImageIndex, dir, pushed string) (attached []string, _ error) {
	reference, errName := name.ParseReference(pushed, name.StrictValidation)
	manifest, errIndex := index.IndexManifest()
	if err := errors.Join(errName, errIndex); err != nil {
		return nil, fmt.Errorf("cannot attach the SBOMs: %w", err)
	}
	for _, image := range manifest.Manifests {
		artifact, err := attach(ctx, reference.Context(), image, dir)
		if err != nil {
			return nil, fmt.Errorf("cannot attach the SBOM for %s: %w", image.Platform, err)
		}
		attached = append(attached, artifact.String())
	}
	return attached, nil
}

func attach(ctx context.Context, repository name.Repository, image v1.Descriptor, dir string) (none name.Digest, _ error) {
	document, err := os.ReadFile(filepath.Clean(filepath.Join(dir, fileName(image))))
	if err != nil {
		return none, err
	}
	options := []remote.Option{remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)}
	upload := func(content []byte, mediaType types.MediaType) (*v1.Descriptor, error) {
		blob := static.NewLayer(content, mediaType)
		if err := remote.WriteLayer(repository, blob, options...); err != nil {
			return nil, err
		}
		return partial.Descriptor(blob)
	}
	config, errConfig := upload([]byte("{}"), "application/vnd.oci.empty.v1+json")
	layer, errLayer := upload(document, artifactType)
	if err := errors.Join(errConfig, errLayer); err != nil {
		return none, err
	}
	// oras pull names the file by its title.
	layer.Annotations = map[string]string{"org.opencontainers.image.title": fileName(image)}
	manifest, err := json.Marshal(v1.Manifest{
		SchemaVersion: 2, MediaType: types.OCIManifestSchema1, ArtifactType: artifactType, Config: *config, Layers: []v1.Descriptor{*layer},
		Subject: &v1.Descriptor{MediaType: image.MediaType, Digest: image.Digest, Size: image.Size},
	})
	if err != nil {
		return none, err
	}
	digest, _, err := v1.SHA256(bytes.NewReader(manifest))
	if err != nil {
		return none, err
	}
	// Where the registry has no API for referrers, Put keeps their list under a tag, as the OCI specification says.
	artifact := repository.Digest(digest.String())
	return artifact, remote.Put(artifact, rawManifest(manifest), options...)
}

type rawManifest []byte

func (m rawManifest) RawManifest() ([]byte, error)      { return m, nil }
func (rawManifest) MediaType() (types.MediaType, error) { return types.OCIManifestSchema1, nil }
