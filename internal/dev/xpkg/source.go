package xpkg

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Where Debian, Fedora, openSUSE, and Alpine and macOS keep their root certificates.
var systemBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}

// A Target is what a binary is compiled for.
type Target struct {
	OS, Arch string
	// Prebuilt is the path of a binary to take instead of compiling one.
	Prebuilt string
}

// Release are the variants of a published package.
func Release() map[string]Target {
	return map[string]Target{"amd64": {OS: "linux", Arch: "amd64"}, "arm64": {OS: "linux", Arch: "arm64"}}
}

// Only is the one variant of a release that a platform, such as linux/arm64, names.
func Only(platform string) (map[string]Target, error) {
	for variant, target := range Release() {
		if strings.EqualFold(strings.TrimSpace(platform), target.OS+"/"+target.Arch) {
			return map[string]Target{variant: target}, nil
		}
	}
	return nil, fmt.Errorf("cannot build for the platform %q; name linux/amd64 or linux/arm64, or none for both", platform)
}

// Host is one binary for this machine, whichever it is, in the variant that Crossplane reads.
func Host(prebuilt string) map[string]Target {
	return map[string]Target{MetadataArch: {OS: runtime.GOOS, Arch: runtime.GOARCH, Prebuilt: prebuilt}}
}

// A Source is a checkout, and how to package it.
type Source struct {
	// Root is the directory with crossplane.yaml.
	Root string
	// Variants are the images to build, by architecture.
	Variants map[string]Target
	// LDFlags go to the linker.
	LDFlags string
	// Env is added to the environment of go build.
	Env []string
	// CACertificates is the path of a PEM bundle. Unset, this machine's is taken.
	CACertificates string
}

// Build compiles the function and packages it.
func (s Source) Build(ctx context.Context) (v1.ImageIndex, error) {
	o, err := s.read()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "xpkg-")
	if err != nil {
		return nil, fmt.Errorf("cannot create a build directory: %w", err)
	}
	defer func() { _ = os.RemoveAll(dir) }() // The package holds its layers in memory.
	for variant, target := range s.Variants {
		if target.Prebuilt != "" {
			o.Binaries[variant] = target.Prebuilt
			continue
		}
		o.Binaries[variant] = filepath.Join(dir, variant)
		// Without cgo the binary is static, which it must be in an image that has no C library.
		cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags="+s.LDFlags, "-o", o.Binaries[variant], "./cmd/function") //nolint:gosec // The builder's own flags.
		cmd.Dir, cmd.Env = s.Root, slices.Concat(os.Environ(), s.Env, []string{"CGO_ENABLED=0", "GOOS=" + target.OS, "GOARCH=" + target.Arch})
		if out, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("cannot compile the function for %s/%s: %w\n%s", target.OS, target.Arch, err, out)
		}
	}
	return Build(o)
}

// read returns all of a package but its binaries.
func (s Source) read() (o Options, err error) {
	o.Binaries = map[string]string{}
	if o.Meta, err = os.ReadFile(filepath.Join(s.Root, "crossplane.yaml")); err != nil {
		return o, fmt.Errorf("cannot read the package metadata: %w", err)
	}
	inputs := filepath.Join(s.Root, "package", "input")
	entries, err := os.ReadDir(inputs)
	if err != nil {
		return o, fmt.Errorf("cannot list the inputs' CRDs: %w", err)
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".yaml" {
			continue
		}
		crd, err := os.ReadFile(filepath.Clean(filepath.Join(inputs, entry.Name())))
		if err != nil {
			return o, fmt.Errorf("cannot read an input's CRD: %w", err)
		}
		o.CRDs = append(o.CRDs, crd)
	}
	if o.Examples, err = s.examples(); err != nil {
		return o, fmt.Errorf("cannot read an example: %w", err)
	}
	o.CACertificates, err = s.certificates()
	return o, err
}

// examples are those that a user applies. The example fleet is only for a forecast.
func (s Source) examples() (all [][]byte, _ error) {
	root := os.DirFS(s.Root)
	paths, _ := fs.Glob(root, "operations/examples/*/*.yaml") // The pattern is valid.
	for _, path := range paths {
		if strings.HasPrefix(path, "operations/examples/fleet/") {
			continue
		}
		example, err := fs.ReadFile(root, path)
		if err != nil {
			return nil, err
		}
		all = append(all, example)
	}
	return all, nil
}

func (s Source) certificates() ([]byte, error) {
	paths := systemBundles
	if s.CACertificates != "" {
		paths = []string{s.CACertificates}
	}
	var problems error
	for _, path := range paths {
		bundle, err := os.ReadFile(filepath.Clean(path))
		if err == nil && !x509.NewCertPool().AppendCertsFromPEM(bundle) {
			err = fmt.Errorf("%s holds no PEM certificate", path)
		}
		if err == nil {
			return bundle, nil
		}
		problems = errors.Join(problems, err)
	}
	return nil, fmt.Errorf("cannot read CA certificates: %w", problems)
}
