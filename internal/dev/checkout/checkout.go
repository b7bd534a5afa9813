// Package checkout finds the files of the repository for its tests and tools.
package checkout

import (
	"os"
	"path/filepath"
	"runtime"
)

// Root returns the root of the repository.
func Root() string {
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) {
		return filepath.Join(filepath.Dir(file), "..", "..", "..")
	}
	// Built with -trimpath, so the working directory is the only clue.
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "crossplane.yaml")); err == nil {
			break
		}
	}
	return dir
}
