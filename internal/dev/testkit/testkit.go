// Package testkit is what the test suites share.
package testkit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
)

// Must returns a result that has to come without an error.
func Must[T any](value T, err error) T {
	ginkgo.GinkgoHelper()
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return value
}

// UpstreamData reads a file that was captured from another project, for a test of a package under internal.
// Such files are kept beside the repository, not in it, and the spec is skipped without them.
func UpstreamData(name string) []byte {
	ginkgo.GinkgoHelper()
	data, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "shared", "data", name)) //nolint:gosec // Tests name the file.
	if errors.Is(err, fs.ErrNotExist) {
		ginkgo.Skip("../shared/data/" + name + " is not beside the repository")
	}
	return Must(data, err)
}
