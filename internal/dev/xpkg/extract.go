package xpkg

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// ExtractBinary writes the function's binary for one architecture to dest, as an executable.
func ExtractBinary(index v1.ImageIndex, arch, dest string) error {
	img, err := imageFor(index, arch)
	if err == nil {
		err = extract(img, dest)
	}
	if err != nil {
		return fmt.Errorf("cannot extract the %s binary: %w", arch, err)
	}
	return nil
}

// PullBinary is ExtractBinary for a package in a registry, and for this machine's architecture.
func PullBinary(ctx context.Context, reference, dest string) error {
	parsed, err := name.ParseReference(reference, name.StrictValidation)
	if err != nil {
		return err
	}
	img, err := remote.Image(parsed, remote.WithContext(ctx), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	if err != nil {
		return err
	}
	return extract(img, dest)
}

func imageFor(index v1.ImageIndex, arch string) (v1.Image, error) {
	images, err := partial.FindImages(index, func(d v1.Descriptor) bool { return d.Platform != nil && d.Platform.Architecture == arch })
	if len(images) == 0 {
		return nil, cmp.Or(err, errors.New("the package has no image for that architecture"))
	}
	return images[0], nil
}

func extract(img v1.Image, dest string) error {
	files := mutate.Extract(img)
	defer func() { _ = files.Close() }()
	for r := tar.NewReader(files); ; {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("the image has no /%s", binaryPath)
		}
		if err != nil {
			return err
		}
		if h.Name != binaryPath {
			continue
		}
		out, err := os.OpenFile(dest, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700) //nolint:gosec // It is an executable.
		if err != nil {
			return err
		}
		_, err = io.CopyN(out, r, h.Size)
		return errors.Join(err, out.Close())
	}
}
