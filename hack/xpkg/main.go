// Command xpkg builds and pushes the Function package, for make package and make push.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/function-maintenance/function-maintenance/internal/dev/sbom"
	"github.com/function-maintenance/function-maintenance/internal/dev/xpkg"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run() error {
	source := xpkg.Source{Root: ".", Variants: xpkg.Release()}
	flag.StringVar(&source.LDFlags, "ldflags", "", "Flags for the linker.")
	flag.StringVar(&source.CACertificates, "ca-certificates", "", "PEM bundle that the function trusts. The default is this machine's.")
	version := flag.String("version", "dev", "The version that the SBOMs name.")
	flag.Func("platform", "Build for this platform alone, such as linux/arm64.", func(platform string) (err error) {
		source.Variants, err = xpkg.Only(platform)
		return err
	})
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	switch args := flag.Args(); {
	case len(args) == 2 && args[0] == "build":
		return build(ctx, source, *version, args[1])
	case len(args) == 3 && args[0] == "push":
		return push(ctx, args[1], args[2])
	}
	return errors.New("usage: xpkg [flags] build DIR, or xpkg push DIR REGISTRY/REPOSITORY:TAG")
}

func sbomDir(dir string) string { return filepath.Join(dir, "sbom") }

func build(ctx context.Context, source xpkg.Source, version, dir string) error {
	index, err := source.Build(ctx)
	if err != nil {
		return err
	}
	digest, err := index.Digest()
	if err == nil {
		err = xpkg.Save(index, dir)
	}
	if err == nil {
		err = sbom.Save(index, version, sbomDir(dir))
	}
	if err != nil {
		return err
	}
	fmt.Println("Wrote", dir, digest)
	return nil
}

func push(ctx context.Context, dir, reference string) error {
	index, err := xpkg.Load(dir)
	if err != nil {
		return err
	}
	pushed, err := xpkg.Push(ctx, index, reference)
	if err != nil {
		return err
	}
	// The release workflow signs what these lines name.
	fmt.Println("Pushed", pushed)
	attached, err := sbom.Attach(ctx, index, sbomDir(dir), reference)
	if err != nil {
		return fmt.Errorf("the package can be installed, but lacks an SBOM: %w", err)
	}
	for _, artifact := range attached {
		fmt.Println("Attached", artifact)
	}
	return nil
}
