package samples_test

import (
	"os"
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var _ = It("The page on the architecture names only files that exist", func() {
	const root = "../../.."
	page := string(Must(os.ReadFile(filepath.Join(root, "docs/architecture.md"))))
	named := regexp.MustCompile("`((?:internal|functions)/)?([\\w/]+\\.go)`").FindAllStringSubmatch(page, -1)
	Expect(named).NotTo(BeEmpty())
	for _, file := range named {
		folder := file[1]
		if folder == "" {
			folder = "internal/decide"
		}
		Expect(filepath.Join(root, folder, file[2])).To(BeARegularFile())
	}
})
