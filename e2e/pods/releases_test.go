package pods_test

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
	"github.com/function-maintenance/function-maintenance/internal/dev/xpkg"
)

const (
	postgreSQLRepository = "cloudnative-pg/postgresql"
	redisRepository      = "library/redis"

	// These releases do not start.
	brokenPostgreSQL = "16.99"
	brokenRedis      = "7.2.99"
)

// publishBroken copies a release to another tag, where one of its programs fails at once.
func publishBroken(ctx context.Context, repository, good, broken, program string) {
	GinkgoHelper()
	tag := func(version string) name.Tag { return Must(name.NewTag(registry + "/" + repository + ":" + version)) }
	const script = "#!/bin/sh\nexit 1\n"
	var layer bytes.Buffer
	files := tar.NewWriter(&layer)
	Expect(files.WriteHeader(&tar.Header{Name: "broken/" + program, Mode: 0o755, Size: int64(len(script))})).To(Succeed())
	Must(files.Write([]byte(script)))
	Expect(files.Close()).To(Succeed())

	image := Must(mutate.AppendLayers(Must(remote.Image(tag(good), remote.WithContext(ctx))), static.NewLayer(layer.Bytes(), types.OCIUncompressedLayer)))
	config := *Must(image.ConfigFile()).Config.DeepCopy()
	for i, variable := range config.Env {
		if path, isPath := strings.CutPrefix(variable, "PATH="); isPath {
			config.Env[i] = "PATH=/broken:" + path
		}
	}
	Expect(remote.Write(tag(broken), Must(mutate.Config(image, config)), remote.WithContext(ctx))).To(Succeed())
}

func composerBinary() string { return filepath.Join(checkout.Root(), "bin", "composer") }

// publishComposer publishes the composition function under some tags, each with a digest of its own.
func publishComposer(ctx context.Context, repository string, versions ...string) {
	GinkgoHelper()
	publishFunction(ctx, composerBinary(), repository, versions...)
}

func publishFunction(ctx context.Context, binary, repository string, versions ...string) {
	GinkgoHelper()
	for _, version := range versions {
		meta := fmt.Appendf(nil, "{apiVersion: meta.pkg.crossplane.io/v1, kind: Function, metadata: {name: %s, annotations: {release: %s}}}",
			filepath.Base(repository), version)
		Must(xpkg.Push(ctx, Must(xpkg.Build(xpkg.Options{Meta: meta, Binaries: map[string]string{runtime.GOARCH: binary}})), repository+":"+version))
	}
}

// publishReleased returns the chart and the package of the last release. Its make push could not build one platform alone.
func publishReleased(ctx context.Context) (chart, pkg string) {
	GinkgoHelper()
	root, pkg := os.Getenv("TEST_RELEASED"), registry+"/platform/function-maintenance:v0.1.0"
	Expect(root).To(BeADirectory(), "TEST_RELEASED")
	source := xpkg.Source{Root: root, Variants: Must(xpkg.Only("linux/" + runtime.GOARCH)), LDFlags: "-s -w"}
	Must(xpkg.Push(ctx, Must(source.Build(ctx)), pkg))
	return filepath.Join(root, "operations", "chart"), pkg
}
