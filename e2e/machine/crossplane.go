package machine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/dev/checkout"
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

// A Crossplane is a build of it.
type Crossplane struct {
	Version string
	// Dir has the binary crossplane, and the module's directory cluster.
	Dir string
}

// crossplaneTool is the module under e2e/tools that TEST_CROSSPLANE picks.
func crossplaneTool() (string, error) {
	switch wanted := os.Getenv("TEST_CROSSPLANE"); wanted {
	case "", "newest":
		return filepath.Join(checkout.Root(), "e2e", "tools", "crossplane"), nil
	case "oldest":
		return filepath.Join(checkout.Root(), "e2e", "tools", "crossplane-oldest"), nil
	default:
		return "", fmt.Errorf("cannot test on the Crossplane %q; name oldest or newest", wanted)
	}
}

// BuildCrossplane builds it once. A build that is not for a pod has its metrics and health ports on loopback, which no flag can do.
func (s *Supervisor) BuildCrossplane(ctx context.Context, forPod bool) (c Crossplane, _ error) {
	tool, err := crossplaneTool()
	if err != nil {
		return c, err
	}
	mod, key, err := ReadToolModule(tool, recipe)
	if err != nil {
		return c, err
	}
	match := regexp.MustCompile(regexp.QuoteMeta(crossplaneModule) + ` (v\S+)`).FindSubmatch(mod)
	if match == nil {
		return c, fmt.Errorf("cannot find %s in %s", crossplaneModule, tool)
	}
	if c.Version = string(match[1]); forPod {
		key += "-pod"
	}
	c.Dir, err = s.Cached(ctx, "crossplane-"+c.Version+"-"+key, func(dir string) error {
		s.Say("Building Crossplane %s (first run only; this takes minutes)", c.Version)
		if err := s.compileCrossplane(ctx, tool, c.Version, dir, forPod); err != nil {
			return fmt.Errorf("cannot build Crossplane: %w", err)
		}
		return nil
	})
	return c, err
}

func (s *Supervisor) compileCrossplane(ctx context.Context, tool, version, dir string, forPod bool) error {
	work := filepath.Join(dir, "build")
	if err := os.CopyFS(work, os.DirFS(tool)); err != nil {
		return err
	}
	goTool := func(step string, args ...string) error { return s.GoTool(ctx, work, step, args...) }
	if err := goTool("download-crossplane", "mod", "download", crossplaneModule); err != nil {
		return err
	}
	module, err := s.ModuleDir(ctx, work, "locate-crossplane", crossplaneModule)
	if err != nil {
		return err
	}
	source := filepath.Join(work, "src")
	if err := os.CopyFS(source, os.DirFS(module)); err != nil {
		return err
	}
	if !forPod {
		if err := bindToLoopback(filepath.Join(source, "cmd", "crossplane", "core", "core.go")); err != nil {
			return err
		}
	}
	if err := goTool("build-crossplane", "mod", "edit", "-replace", crossplaneModule+"=./src"); err != nil {
		return err
	}
	// Without its version Crossplane cannot check a package's constraint on it. Older releases keep it in a package of their own.
	stamp := fmt.Sprintf("-X github.com/crossplane/crossplane-runtime/v2/pkg/version.version=%s -X %s/internal/version.version=%[1]s",
		version, crossplaneModule)
	if err := s.buildOptimized(ctx, work, "build-crossplane", crossplaneModule+"/cmd/crossplane", filepath.Join(dir, "crossplane"), stamp); err != nil {
		return err
	}
	return errors.Join(os.Rename(filepath.Join(source, "cluster"), filepath.Join(dir, "cluster")), os.RemoveAll(work))
}

// buildOptimized compiles a program that the benchmarks measure.
func (s *Supervisor) buildOptimized(ctx context.Context, dir, step, program, output string, ldflags ...string) error {
	build := []string{"build", "-buildvcs=false", "-trimpath", "-ldflags=" + strings.Join(append(ldflags, "-s -w"), " "), "-o", output,
		"-gcflags=all=-dwarf=false"}
	for _, packages := range rarelyRun {
		build = append(build, "-gcflags="+packages+"=-dwarf=false -N -l")
	}
	return s.GoTool(ctx, dir, step, append(build, program)...)
}

// bindToLoopback rewrites the addresses of the metrics and health servers.
func bindToLoopback(path string) error {
	code, err := ReadFile(path)
	if err != nil {
		return err
	}
	everywhere := []byte(`":%d"`)
	if n := bytes.Count(code, everywhere); n != 2 {
		return fmt.Errorf("cannot bind it to loopback: %s has %d addresses of the form %s, want 2", filepath.Base(path), n, everywhere)
	}
	return os.WriteFile(path, bytes.ReplaceAll(code, everywhere, []byte(`"`+Loopback+`:%d"`)), 0o600)
}
