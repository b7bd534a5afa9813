package samples_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var _ = Describe("The map of the code", func() {
	const root = "../../.."

	It("names only files and folders that exist, in the page on the architecture", func() {
		page := string(Must(os.ReadFile(filepath.Join(root, "docs/architecture.md"))))
		named := regexp.MustCompile("`((?:apis|internal|functions)/)?([\\w/]+\\.go|[\\w/]+/)`").FindAllStringSubmatch(page, -1)
		Expect(named).NotTo(BeEmpty())
		for _, file := range named {
			folder := file[1]
			if folder == "" && strings.HasSuffix(file[2], ".go") {
				folder = "internal/decide"
			}
			Expect(filepath.Join(root, folder, file[2])).To(BeAnExistingFile())
		}
	})

	It("names only files that exist, in the comments of the packages", func() {
		file := regexp.MustCompile(`[\w/]+\.go\b`)
		var named []string
		collect := func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" {
				return err
			}
			comment := Must(parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly|parser.ParseComments)).Doc.Text()
			for _, name := range file.FindAllString(comment, -1) {
				folder := filepath.Dir(path)
				if strings.Contains(name, "/") {
					folder = root
				}
				named = append(named, filepath.Join(folder, name))
			}
			return nil
		}
		for _, folder := range []string{"e2e", "functions", "internal", "simulation"} {
			Expect(filepath.WalkDir(filepath.Join(root, folder), collect)).To(Succeed())
		}
		Expect(named).To(HaveEach(BeARegularFile()))
	})
})
