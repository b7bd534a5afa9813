// Command xpkg builds and pushes the Function package, for make package and make push.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"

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
	flag.Func("platform", "Build for this platform alone, such as linux/arm64.", func(platform string) (err error) {
		source.Variants, err = xpkg.Only(platform)
		return err
	})
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	switch args := flag.Args(); {
	case len(args) == 2 && args[0] == "build":
		return build(ctx, source, args[1])
	case len(args) == 3 && args[0] == "push":
		return push(ctx, args[1], args[2])
	}
	return errors.New("usage: xpkg [flags] build DIR, or xpkg push DIR REGISTRY/REPOSITORY:TAG")
}

func build(ctx context.Context, source xpkg.Source, dir string) error {
	index, err := source.Build(ctx)
	if err != nil {
		return err
	}
	digest, err := index.Digest()
	if err == nil {
		err = xpkg.Save(index, dir)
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
	fmt.Println("Pushed", pushed)
	return nil
}
