package controlplane

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

const (
	crossplaneModule = "github.com/crossplane/crossplane/v2"

	// Crossplane needs a newer Go than this module does.
	crossplaneToolchain = "go1.27.3"

	// Raise recipe when compileCrossplane changes what it leaves in the cache.
	recipe = 2

	// CompilerGC is a setting for the environment of go build. The compiler spends less time collecting garbage and
	// more memory, and its output and cache keys stay the same.
	CompilerGC = "GOGC=400"
)

// rarelyRun are the large parts of Crossplane in which it spends next to no time here: cloud credentials, signature
// checks, and Kubernetes' built-in types. They compile much faster without optimization. Crossplane's own code, and the
// libraries that read, write and send objects, are optimized as usual, because the benchmarks measure them.
var rarelyRun = []string{
	"cloud.google.com/...", "github.com/Azure/...", "github.com/aws/...", "github.com/awslabs/...", "github.com/docker/...",
	"github.com/sigstore/...", "github.com/go-openapi/...", "github.com/go-jose/...", "github.com/in-toto/...",
	"github.com/theupdateframework/...", "github.com/google/certificate-transparency-go/...", "github.com/syndtr/...",
	"github.com/google/gnostic-models/...", "github.com/grpc-ecosystem/...", "github.com/spf13/cobra/...", "gopkg.in/yaml.v2", "gopkg.in/yaml.v3",
	"k8s.io/api/...", "k8s.io/client-go/applyconfigurations/...", "k8s.io/client-go/informers/...",
	"k8s.io/client-go/kubernetes/...", "k8s.io/client-go/listers/...",
}

// buildCrossplane returns a directory with the crossplane binary and the module's cluster/ directory.
func (cp *ControlPlane) buildCrossplane(ctx context.Context) (string, error) {
	tool := filepath.Join(Root(), "e2e", "tools", "crossplane")
	mod, key, err := readToolModule(tool, recipe)
	if err != nil {
		return "", err
	}
	match := regexp.MustCompile(regexp.QuoteMeta(crossplaneModule) + ` (v\S+)`).FindSubmatch(mod)
	if match == nil {
		return "", fmt.Errorf("cannot find %s in %s", crossplaneModule, tool)
	}
	version := string(match[1])
	return cp.cached(ctx, "crossplane-"+version+"-"+key, func(dir string) error {
		cp.progress("Building Crossplane %s (first run only; this takes minutes)", version)
		if err := cp.compileCrossplane(ctx, tool, version, dir); err != nil {
			return fmt.Errorf("cannot build Crossplane: %w", err)
		}
		return nil
	})
}

func (cp *ControlPlane) compileCrossplane(ctx context.Context, tool, version, dir string) error {
	work := filepath.Join(dir, "build")
	if err := os.CopyFS(work, os.DirFS(tool)); err != nil {
		return err
	}
	goTool := func(step string, args ...string) error { return cp.goTool(ctx, work, step, args...) }
	if err := goTool("download-crossplane", "mod", "download", crossplaneModule); err != nil {
		return err
	}
	module, err := cp.moduleDir(ctx, work, "locate-crossplane", crossplaneModule)
	if err != nil {
		return err
	}
	source := filepath.Join(work, "src")
	if err := os.CopyFS(source, os.DirFS(module)); err != nil {
		return err
	}
	if err := bindToLoopback(filepath.Join(source, "cmd", "crossplane", "core", "core.go")); err != nil {
		return err
	}
	if err := goTool("build-crossplane", "mod", "edit", "-replace", crossplaneModule+"=./src"); err != nil {
		return err
	}
	// Without its version Crossplane cannot check a package's constraint on it.
	ldflags := "-ldflags=-s -w -X github.com/crossplane/crossplane-runtime/v2/pkg/version.version=" + version
	build := []string{"build", "-buildvcs=false", "-trimpath", ldflags, "-o", filepath.Join(dir, "crossplane"), "-gcflags=all=-dwarf=false"}
	for _, packages := range rarelyRun {
		build = append(build, "-gcflags="+packages+"=-dwarf=false -N -l")
	}
	if err := goTool("build-crossplane", append(build, crossplaneModule+"/cmd/crossplane")...); err != nil {
		return err
	}
	return errors.Join(os.Rename(filepath.Join(source, "cluster"), filepath.Join(dir, "cluster")), os.RemoveAll(work))
}

// bindToLoopback rewrites the addresses of the metrics and health servers.
func bindToLoopback(path string) error {
	code, err := readFile(path)
	if err != nil {
		return err
	}
	everywhere := []byte(`":%d"`)
	if n := bytes.Count(code, everywhere); n != 2 {
		return fmt.Errorf("cannot bind it to loopback: %s has %d addresses of the form %s, want 2", filepath.Base(path), n, everywhere)
	}
	return os.WriteFile(path, bytes.ReplaceAll(code, everywhere, []byte(`"`+loopback+`:%d"`)), 0o600)
}
