//go:build linux

package node

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/function-maintenance/function-maintenance/e2e/machine"
)

var (
	postgreSQLVersions = []string{"16.13", "16.14", "17.10"}
	redisVersions      = []string{"7.2.8", "7.2.11"}
)

// A layerBuilder does nothing more after its first error.
type layerBuilder struct {
	*machine.Supervisor
	err error
}

// buildImages makes images of the real programs, under the names that their makers publish.
func buildImages(ctx context.Context, s *machine.Supervisor, t tools) ([]image, error) {
	b := &layerBuilder{Supervisor: s}
	base := b.layer(ctx, "base", func(root string) error { return fillBase(ctx, s, root) })
	kubectl := b.copies(ctx, t.Kubernetes, map[string]string{"usr/bin/kubectl": "kubectl"})
	crossplane := b.copies(ctx, t.Crossplane.Dir, map[string]string{
		"usr/bin/crossplane": "crossplane", "crds": "cluster/crds", "webhookconfigurations": "cluster/webhookconfigurations"})
	operator := b.copies(ctx, t.CloudNativePG, map[string]string{"manager": operatorProgram, "operator/manager_" + runtime.GOARCH: operatorProgram})
	plugin := b.copies(ctx, t.CloudNativePG, map[string]string{"manager": pluginProgram})
	runs := func(user string, entrypoint ...string) v1.Config {
		return v1.Config{User: user, Entrypoint: entrypoint, Env: []string{"PATH=/opt/conda/bin:/usr/bin"}}
	}
	images := []image{
		{"pause:1", []string{base}, runs("65535", "sleep", "infinity")},
		{"alpine/kubectl:1.34.2", []string{base, kubectl}, runs("0", "kubectl")},
		{"crossplane/crossplane:" + t.Crossplane.Version, []string{crossplane}, runs("65532", "crossplane")},
		{"cloudnative-pg/cloudnative-pg:" + cloudNativePGVersion, []string{operator}, runs("65532", "/manager")},
		{"cloudnative-pg/plugin-barman-cloud-testing:main", []string{base, plugin}, runs("26", "/manager")},
		{"cloudnative-pg/plugin-barman-cloud-sidecar-testing:main", []string{base, plugin}, runs("26", "/manager")},
	}
	for _, version := range postgreSQLVersions {
		images = append(images, image{"cloudnative-pg/postgresql:" + version, []string{base, b.conda(ctx, "postgresql", version)}, runs("26")})
	}
	for _, version := range redisVersions {
		images = append(images, image{"library/redis:" + version, []string{base, b.conda(ctx, "redis-server", version)}, runs("0")})
	}
	return images, b.err
}

// layer returns the path of a tar file of all that fill puts under a root.
func (b *layerBuilder) layer(ctx context.Context, name string, fill func(root string) error) string {
	if b.err != nil {
		return ""
	}
	const file = "layer.tar"
	var dir string
	dir, b.err = b.Cached(ctx, cacheName("layer-"+name), func(dir string) error {
		root := filepath.Join(dir, "root")
		if err := fill(root); err != nil {
			return err
		}
		return errors.Join(b.Run(ctx, "pack-layer", machine.Command{Path: "tar", Dir: root,
			Args: []string{"--create", "--file=../" + file, "--mode=a+rX", "--exclude=*.a", "--exclude=./opt/conda/include", "."}}), os.RemoveAll(root))
	})
	return filepath.Join(dir, file)
}

// fillBase is a Debian with a shell and barman.
func fillBase(ctx context.Context, s *machine.Supervisor, root string) error {
	if err := unpackWithDependencies(ctx, s, root, "-o", "Dir::State::status="+os.DevNull, "barman-cli-cloud", "dash", "coreutils", "libc-bin"); err != nil {
		return err
	}
	// Pods cannot write Python's bytecode, and would compile barman for each WAL file.
	const script = `mkdir -p -m 1777 tmp
		echo postgres:x:26:26::/var/lib/postgresql:/bin/sh >etc/passwd
		echo postgres:x:26: >etc/group
		chroot . /usr/bin/python3 -m compileall -q /usr/lib`
	return s.Run(ctx, "prepare-base", machine.Command{Path: "sh", Dir: root, Env: []string{"PATH=/usr/sbin:/usr/bin"}, Args: []string{"-ec", script}})
}

func (b *layerBuilder) conda(ctx context.Context, pkg, version string) string {
	return b.layer(ctx, pkg+"-"+version, func(root string) error {
		const prefix = "/opt/conda"
		b.Say("Installing %s %s with micromamba (first run only)", pkg, version)
		return b.Run(ctx, "install-"+pkg, machine.Command{Path: "micromamba", Env: os.Environ(), Args: []string{
			"create", "--yes", "--prefix", root + prefix, "--relocate-prefix", prefix, "--override-channels", "--channel", "conda-forge", pkg + "=" + version}})
	})
}

// copies is a layer of files from one entry of the cache, by their path in the image. It is named after that entry, and so changes with it.
func (b *layerBuilder) copies(ctx context.Context, from string, sources map[string]string) string {
	return b.layer(ctx, machine.Digest(from, sources), func(root string) (err error) {
		for path, source := range sources {
			target := filepath.Join(root, path)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o750),
				b.Run(ctx, "copy-files", machine.Command{Path: "cp", Args: []string{"--recursive", "--link", "--dereference", filepath.Join(from, source), target}}))
		}
		return err
	})
}
