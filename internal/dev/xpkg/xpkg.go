// Package xpkg builds Crossplane Function packages without a container runtime.
package xpkg

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"sigs.k8s.io/yaml"
)

// MetadataArch is the variant from which Crossplane reads the metadata of a package with several, whatever it runs on.
const MetadataArch = "amd64"

const (
	binaryPath       = "function"
	streamPath       = "package.yaml"
	examplesPath     = ".up/examples.yaml"
	certificatesPath = "etc/ssl/certs/ca-certificates.crt"

	layerAnnotation = "io.crossplane.xpkg"

	// The kubelet can enforce runAsNonRoot only on a numeric user.
	user = "65532:65532"
)

// Options are the contents of a package.
type Options struct {
	// Meta is crossplane.yaml.
	Meta []byte
	// CRDs describe the function's inputs, in YAML.
	CRDs [][]byte
	// Examples are manifests in YAML, which a marketplace shows and Crossplane does not install.
	Examples [][]byte
	// Binaries maps a GOARCH to the path of a static Linux binary. If there are several, one must be for MetadataArch.
	Binaries map[string]string
	// CACertificates is a PEM bundle. Without one the function trusts no HTTPS server.
	CACertificates []byte
}

// Build returns a package with one image per architecture. The same contents give the same digest.
func Build(o Options) (v1.ImageIndex, error) {
	if len(o.Binaries) != 1 && o.Binaries[MetadataArch] == "" {
		return nil, fmt.Errorf("cannot build a package without an %s binary: Crossplane reads that variant", MetadataArch)
	}
	shared, err := sharedLayers(o)
	if err != nil {
		return nil, err
	}
	var index v1.ImageIndex = empty.Index
	for _, arch := range slices.Sorted(maps.Keys(o.Binaries)) {
		platform := v1.Platform{OS: "linux", Architecture: arch}
		img, err := image(platform, o.Binaries[arch], shared)
		if err != nil {
			return nil, fmt.Errorf("cannot build the %s image: %w", arch, err)
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: img, Descriptor: v1.Descriptor{Platform: &platform}})
	}
	return index, nil
}

// sharedLayers returns the layers that are the same for every architecture.
func sharedLayers(o Options) ([]mutate.Addendum, error) {
	var meta struct{ APIVersion, Kind string }
	if err := yaml.Unmarshal(o.Meta, &meta); err != nil {
		return nil, fmt.Errorf("cannot parse the package metadata: %w", err)
	}
	if meta.Kind != "Function" || !strings.HasPrefix(meta.APIVersion, "meta.pkg.crossplane.io/") {
		return nil, errors.New("cannot use the package metadata: it is not a meta.pkg.crossplane.io Function")
	}
	var layers []mutate.Addendum
	for _, file := range []struct {
		path    string
		content []byte
		// annotations let a reader fetch one layer alone. Their values are those of crossplane xpkg build.
		annotations map[string]string
	}{
		{streamPath, yamlStream(append([][]byte{o.Meta}, o.CRDs...)), map[string]string{layerAnnotation: "base"}},
		{examplesPath, yamlStream(o.Examples), map[string]string{layerAnnotation: "upbound"}},
		{certificatesPath, o.CACertificates, nil},
	} {
		if len(file.content) == 0 {
			continue
		}
		layer, err := fileLayer(file.path, 0o644, file.content)
		if err != nil {
			return nil, err
		}
		layers = append(layers, mutate.Addendum{Layer: layer, Annotations: file.annotations})
	}
	return layers, nil
}

func yamlStream(docs [][]byte) (stream []byte) {
	for _, doc := range docs {
		stream = fmt.Appendf(stream, "---\n%s\n", bytes.TrimSpace(bytes.TrimPrefix(doc, []byte("---\n"))))
	}
	return stream
}

func image(platform v1.Platform, binary string, shared []mutate.Addendum) (v1.Image, error) {
	content, err := os.ReadFile(binary) //nolint:gosec // The caller chooses what to package.
	if err != nil {
		return nil, err
	}
	layer, err := fileLayer(binaryPath, 0o755, content)
	if err != nil {
		return nil, err
	}
	img := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	img, err = mutate.ConfigFile(img, &v1.ConfigFile{
		OS:           platform.OS,
		Architecture: platform.Architecture,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint:   []string{"/" + binaryPath},
			User:         user,
			ExposedPorts: map[string]struct{}{"9443/tcp": {}},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.Append(img, slices.Concat(shared, []mutate.Addendum{{Layer: layer}})...)
}

// fileLayer returns a layer that holds one file and its parent directories.
func fileLayer(name string, mode int64, content []byte) (v1.Layer, error) {
	epoch := time.Unix(0, 0)
	headers := []*tar.Header{{Typeflag: tar.TypeReg, Name: name, Mode: mode, Size: int64(len(content)), ModTime: epoch}}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		headers = append(headers, &tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: 0o755, ModTime: epoch})
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, h := range slices.Backward(headers) {
		if err := w.WriteHeader(h); err != nil {
			return nil, fmt.Errorf("cannot archive %s: %w", h.Name, err)
		}
	}
	_, err := w.Write(content)
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, fmt.Errorf("cannot archive %s: %w", name, err)
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
	if err != nil {
		return nil, fmt.Errorf("cannot compress %s: %w", name, err)
	}
	return layer, nil
}
