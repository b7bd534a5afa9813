package samples_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

var (
	fencedCode = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode = regexp.MustCompile("\\\\.|`[^`\n]*`") // An escaped character opens no code, and is no part of a link.
	link       = regexp.MustCompile(`(?m)(?:\]\(|^\[[^\]]+\]: +|(?:href|src)=")([^\s)"]+)`)
	heading    = regexp.MustCompile(`(?m)^#+ +(.*)$`)
	namedPlace = regexp.MustCompile(`<a (?:name|id)="([^"]+)"`)
	// notInAnchor is what GitHub drops from a heading: tags, the targets of links, and punctuation.
	notInAnchor = regexp.MustCompile(`</?a\b[^>]*>|\]\([^)]*\)|[^\pL\pN_ -]`)
	mention     = regexp.MustCompile(`\bdocs/[\w-]+\.md(#[\w-]+)?`)
)

func anchorsOf(page string) (anchors []string) {
	page = fencedCode.ReplaceAllString(page, "")
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		anchor := strings.ReplaceAll(strings.ToLower(notInAnchor.ReplaceAllString(match[1], "")), " ", "-")
		if seen[anchor]++; seen[anchor] > 1 {
			anchor = fmt.Sprintf("%s-%d", anchor, seen[anchor]-1)
		}
		anchors = append(anchors, anchor)
	}
	for _, match := range namedPlace.FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, match[1])
	}
	return anchors
}

// targetsOf lists what a file points to within the checkout, as paths from its root.
func targetsOf(file, content string) (targets []string) {
	if path.Ext(file) != ".md" {
		return mention.FindAllString(content, -1)
	}
	for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(fencedCode.ReplaceAllString(content, ""), "x"), -1) {
		switch target := match[1]; {
		case strings.HasPrefix(target, "#"):
			targets = append(targets, file+target)
		case !strings.Contains(target, ":"):
			targets = append(targets, path.Join(path.Dir(file), target))
		}
	}
	return targets
}

func deadLinks(checkout fs.FS) (dead []string) {
	GinkgoHelper()
	anchors := map[string][]string{}
	resolves := func(target string) bool {
		file, anchor, _ := strings.Cut(target, "#")
		if _, err := fs.Stat(checkout, path.Clean(file)); err != nil || anchor == "" || path.Ext(file) != ".md" {
			return err == nil
		}
		if anchors[file] == nil {
			anchors[file] = anchorsOf(string(Must(fs.ReadFile(checkout, file))))
		}
		return slices.Contains(anchors[file], anchor)
	}
	Expect(fs.WalkDir(checkout, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (file == ".git" || file == "bin") {
			return fs.SkipDir
		}
		if slices.Contains([]string{".md", ".go", ".yaml", ".yml", ".json", ".sh"}, path.Ext(file)) {
			for _, target := range targetsOf(file, string(Must(fs.ReadFile(checkout, file)))) {
				if !resolves(target) {
					dead = append(dead, file+" points to "+target)
				}
			}
		}
		return err
	})).To(Succeed())
	return dead
}

var _ = Describe("Links", func() {
	It("in the pages, and mentions of pages in the code, all lead somewhere", func() {
		dead := deadLinks(os.DirFS("../../.."))
		Expect(dead).To(BeEmpty(), strings.Join(dead, "\n"))
	})

	It("are found dead where the file or the heading is missing", func() {
		const docs = "docs/" // Whole paths here would be mentions.
		Expect(deadLinks(fstest.MapFS{
			"README.md": {Data: []byte("[a](" + docs + "a.md#1-stop-it-now) [b](" + docs + "a.md#again-1)\n" +
				"[c](https://example.org/x.md) [d](" + docs + ")\n" +
				"`[code](none.md)` \\[text\\](none.md) [e](" + docs + "a.md#comment) ![f](gone.png)")},
			docs + "a.md": {Data: []byte("# 1. Stop `it`, now\n## Again\n## Again\n```sh\n# comment\n[code](none.md)\n```\n" +
				`<a name="x.y"></a> [a](#x.y) [b](../README.md) [c](#nowhere)`)},
			"main.go": {Data: []byte("// See " + docs + "a.md#again and " + docs + "b.md.")},
		})).To(ConsistOf("README.md points to "+docs+"a.md#comment", "README.md points to gone.png",
			docs+"a.md points to "+docs+"a.md#nowhere", "main.go points to "+docs+"b.md"))
	})
})
