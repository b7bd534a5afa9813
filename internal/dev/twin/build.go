package twin

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

// A Builder compiles the tests of packages with its changes.
type Builder struct {
	// Dir is where the overlays and the programs go.
	Dir     string
	Changes []Change

	shared map[string]program
}

type program struct {
	path string
	held map[int]Change
	err  error
}

// Command prepares a run of the tests in a package's directory, with one change in force. A change that does not compile is an error.
func (b *Builder) Command(ctx context.Context, pkg string, index int) (func(args ...string) *exec.Cmd, error) {
	shared, known := b.shared[pkg]
	if !known {
		shared = b.compileAll(ctx, pkg)
		if b.shared == nil {
			b.shared = map[string]program{}
		}
		b.shared[pkg] = shared
	}
	if shared.err != nil {
		return nil, shared.err
	}
	path := shared.path
	if _, held := shared.held[index]; !held {
		files, err := b.Changes[index].Alone()
		if err != nil {
			return nil, err
		}
		path = filepath.Join(b.Dir, "alone.test")
		if out, err := b.compile(ctx, pkg, files, path); err != nil {
			return nil, fmt.Errorf("the change does not compile: %w\n%s", err, out)
		}
	}
	return func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, path, args...) //nolint:gosec // It was compiled just now.
		cmd.Dir, cmd.Env = pkg, append(os.Environ(), Env+"="+strconv.Itoa(index))
		return cmd
	}, nil
}

// IsShared tells whether a change is in the program that Command has compiled for all, or needs one of its own.
func (b *Builder) IsShared(pkg string, index int) bool {
	_, held := b.shared[pkg].held[index]
	return held
}

// compileAll leaves out each change that the compiler blames, so that it fails alone.
func (b *Builder) compileAll(ctx context.Context, pkg string) program {
	path := filepath.Join(b.Dir, fmt.Sprintf("shared-%d.test", len(b.shared)))
	changes := maps.Collect(slices.All(b.Changes))
	for {
		files, held := Overlay(changes)
		out, err := b.compile(ctx, pkg, files, path)
		if err == nil {
			return program{path: path, held: held}
		}
		changes = maps.Clone(held)
		for _, index := range Blamed(out) {
			delete(changes, index)
		}
		if len(changes) == len(held) {
			return program{err: fmt.Errorf("cannot compile the tests of %s: %w\n%s", pkg, err, out)}
		}
	}
}

func (b *Builder) compile(ctx context.Context, pkg string, files map[string]string, to string) ([]byte, error) {
	replace := map[string]string{}
	for path, text := range files {
		replace[path] = filepath.Join(b.Dir, fmt.Sprintf("file-%d.go", len(replace)))
		if err := os.WriteFile(replace[path], []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	overlay := filepath.Join(b.Dir, "overlay.json")
	encoded, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(overlay, encoded, 0o600); err != nil {
		return nil, err
	}
	args := []string{"test", "-c", "-o", to, "-overlay", overlay, "-vet=off", "-ldflags=-s -w"}
	cmd := exec.CommandContext(ctx, "go", args...) //nolint:gosec // The paths are ours.
	// The compiler is faster when it collects garbage less often.
	cmd.Dir, cmd.Env = pkg, append(os.Environ(), "GOGC=400")
	return cmd.CombinedOutput()
}
