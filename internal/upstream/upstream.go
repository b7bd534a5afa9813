// Package upstream gives tests the files that were captured from other projects. They are kept beside the repository, not in it.
package upstream

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
)

// Data reads a file for a test of a package under internal, and skips the spec if there is none.
func Data(name string) []byte {
	ginkgo.GinkgoHelper()
	data, err := os.ReadFile(filepath.Join("..", "..", "..", "shared", "data", name)) //nolint:gosec // Tests name the file.
	if errors.Is(err, fs.ErrNotExist) {
		ginkgo.Skip("../shared/data/" + name + " is not beside the repository")
	}
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return data
}
