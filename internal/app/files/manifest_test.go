package files_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/function-maintenance/function-maintenance/internal/app/files"
	. "github.com/function-maintenance/function-maintenance/internal/dev/testkit"
)

const head = "apiVersion: v1\nkind: A\n"

func parse(text string) ([]files.Document, error) { return files.Parse("f.yaml", []byte(text)) }

func object(body string) map[string]any { return Must(parse(head + body))[0].Object }

func sources(documents []files.Document, err error) (names []string) {
	for _, d := range Must(documents, err) {
		names = append(names, d.Source)
	}
	return names
}

var _ = Describe("Parse", func() {
	const plain = head + "spec:\n  text: é😀/\n  list: [1, 16.10, true, null]\n"
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(plain)
		return text
	}
	DescribeTable("gives the same object", func(text string) {
		Expect(parse(text)).To(Equal([]files.Document{{Source: "f.yaml, document 1", Object: map[string]any{
			"apiVersion": "v1", "kind": "A",
			"spec": map[string]any{"text": "é😀/", "list": []any{int64(1), files.Decimal("16.10"), true, nil}},
		}}}))
	},
		Entry("for YAML", plain),
		Entry("with CRLF and a BOM", "\ufeff"+strings.ReplaceAll(plain, "\n", "\r\n")),
		Entry("in little-endian UTF-16", utf16(unicode.LittleEndian)),
		Entry("in big-endian UTF-16", utf16(unicode.BigEndian)),
		Entry("for JSON", "{\n\t"+`"apiVersion":"v1","kind":"A","spec":{"text":"é\ud83d\ude00\/","list":[1,16.10,true,null]}}`),
		Entry("for flow style", `{apiVersion: v1, kind: A, spec: {text: é😀/, list: [1, 16.10, true, ~]}}`),
	)

	It("counts empty documents, and skips them", func() {
		Expect(parse("# nothing\n")).To(BeEmpty())
		Expect(sources(parse(head + "---\n# nothing\n---\n" + head + "---\n"))).To(Equal([]string{"f.yaml, document 1", "f.yaml, document 3"}))
		Expect(parse(strings.Repeat(`{"apiVersion":"v1","kind":"A"}`+"\n", 2))).To(HaveLen(2))
	})

	It("flattens lists, but not objects that only sound like one", func() {
		documents := Must(parse("apiVersion: v1\nkind: List\nitems:\n- {apiVersion: g/v1, kind: BList, items: [{}]}\n- {apiVersion: v1, kind: List}\n"))
		Expect(documents).To(Equal([]files.Document{{Source: "f.yaml, document 1, item 1, item 1", Object: map[string]any{"apiVersion": "g/v1", "kind": "B"}}}))
		Expect(parse("apiVersion: v1\nkind: AllowList\nmetadata: {name: a}\nitems: [x]\n")).To(HaveLen(1))
	})

	It("merges anchors, and copies them", func() {
		o := object("a: &a {p: 1.10, q: 1}\nb: &b {q: 2, r: 2}\nc: {r: 3, <<: [*a, *b]}\nd: *a\n")
		files.Resolve(o, func(path []string) bool { return path[0] == "d" })
		Expect(o["c"]).To(Equal(map[string]any{"p": 1.1, "q": int64(1), "r": int64(3)}))
		Expect(o["d"]).To(Equal(map[string]any{"p": "1.10", "q": "1"}))
	})

	bomb := head + "a0: &a0 [x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	DescribeTable("names the place of", func(text, want string) {
		Expect(parse(text)).Error().To(MatchError(MatchRegexp("^cannot read f.yaml, document " + want)))
	},
		Entry("a duplicate key", head+"---\n"+head+"kind: B\n", `2: line 6: the key "kind" appears twice`),
		Entry("a duplicate key in JSON", `{"apiVersion":"v1","kind":"A","a":1,`+"\n"+`"a":2}`, `1: line 2: the key "a" appears twice`),
		Entry("a list", "- a\n", "1: line 1: it is not a mapping"),
		Entry("a missing kind", "\napiVersion: v1\n", "1: line 2: it has no kind"),
		Entry("a bad item", "apiVersion: v1\nkind: List\nitems:\n- kind: A\n", "1, item 1: line 4: it has no apiVersion"),
		Entry("bad syntax", head+"a:\n\tb: 1\n", "1: it is not valid YAML or JSON: line 4"),
		Entry("a template", head+"a: {{ .Values.a }}\n", "1: line 3: .*template"),
		Entry("infinity", head+"a: .inf\n", "1: line 3: JSON has no number"),
		Entry("a bad merge", head+"<<: 1\n", "1: line 1: << can merge only"),
		Entry("an alias bomb", bomb, "1: .*aliases expand"),
		Entry("an anchor in itself", head+"a: &a [*a]\n", "1: .*contains itself"),
		Entry("deep nesting", head+"a: "+strings.Repeat("[", 300)+strings.Repeat("]", 300), "1: line 3: it is nested"),
	)
})

var _ = Describe("An error in YAML", func() {
	const head = "apiVersion: maintenance.fn.crossplane.io/v1alpha1\nkind: A\n"

	DescribeTable("shows the line, with the odd character made visible", func(text, line, cause string) {
		Expect(parse(text)).Error().To(MatchError(And(ContainSubstring(line), ContainSubstring(cause))))
	},
		Entry("a tab for indentation", head+"spec:\n\tb: 1\n", `line 4 is "\tb: 1"`, "a tab"),
		Entry("a tab after spaces, with CRLF", head+"spec:\r\n  a: 1\r\n\r\n  \tb: 1\r\n", `line 6 is "  \tb: 1"`, "a tab"),
		Entry("a tab in a later document", head+"---\n"+head+"spec:\n\tb: 1\n", `line 7 is "\tb: 1"`, "a tab"),
		Entry("a no-break space after the first key", "apiVersion:\u00a0v1\nkind: A\n", `line 1 is "apiVersion:\u00a0…"`, "U+00A0"),
		Entry("one after a later key", head+"spec:\n  a: 1\n  b:\u00a02\n  c: 3\n", `line 5 is "  b:\u00a02"`, "U+00A0"),
		Entry("one after an only key, which YAML takes for text", head+"spec:\n  b:\u00a02\n", `line 4 is "  b:\u00a02"`, "U+00A0"),
		Entry("one before braces", head+"metadata:\u00a0{name: a}\n", `line 3 is "metadata:\u00a0{name: a}"`, "U+00A0"),
		Entry("one in braces", head+"metadata: {name:\u00a0a}\n", `line 3 is "metadata: {name:\u00a0a}"`, "U+00A0"),
		Entry("no-break spaces for indentation", head+"spec:\n\u00a0\u00a0b: 2\n", `line 4 is "\u00a0\u00a0b: 2"`, "U+00A0"),
		Entry("a zero-width space before a key", "apiVersion: v1\n\u200bkind: A\n", `line 2 is "\u200bkind: …"`, "U+200B"),
		Entry("a Markdown fence", "```yaml\n"+head+"```\n", "line 1 is \"```yaml\"", "Markdown"),
		Entry("a closing fence alone", head+"```\n", "line 3 is \"```\"", "Markdown"),
		Entry("a fence of tildes", "~~~yaml\n"+head+"~~~\n", `line 1 is "~~~yaml"`, "Markdown"),
		Entry("a mistake below a block of text with a tab and a fence", head+"text: |\n  all:\n  \tmake\n  ```\na: b: c\n", `line 7 is "a: b: c"`, "mapping values"),
		Entry("only the key in another's object", "apiVersion: v1\nkind: A\nspec:\n\tb: 1\n", `line 4 is "\tb: …"`, "a tab"),
		Entry("an ordinary mistake", head+"a: b: c\n", `line 3 is "a: b: c"`, "mapping values"),
	)

	DescribeTable("shows nothing that may be a Secret's data", func(text string) {
		Expect(parse(text)).Error().To(MatchError(Not(ContainSubstring("hunter2"))))
	},
		Entry("under stringData", "apiVersion: v1\nkind: Secret\nstringData:\n\tkey: hunter2\n"),
		Entry("under any key of any object", "apiVersion: v1\nkind: Pod\nenv:\n- name: DB_PASSWORD\n\tvalue: hunter2\n"),
		Entry("before the kind", "data:\n  a: b\n  key:\u00a0hunter2\n  c: d\napiVersion: v1\nkind: Secret\n"),
		Entry("in a List", "apiVersion: v1\nkind: List\nitems:\n- {kind: \"Secret\", x: hunter2: y}\n"),
		Entry("after a missing ---", head+"apiVersion: v1\nkind:\u00a0Secret\nx:\n\tkey: hunter2\n"),
		Entry("after a stray ---", "apiVersion: v1\nkind: Secret\nstringData:\n---\n\tkey: hunter2\n"),
		Entry("in broken JSON", `{"apiVersion": "v1", "kind": "Secret", "data": {"key": "hunter2" "a"}}`),
		Entry("in a kubeconfig", "apiVersion: v1\nkind: Config\nusers:\n\t- client-key-data: hunter2\n"),
		Entry("in a file that is no manifest", "KEY: hunter2: x\n"),
		Entry("that YAML takes for an alias", "apiVersion: v1\nkind: Secret\nstringData:\n  key: *hunter2\n"),
		Entry("that has a tag", "apiVersion: v1\nkind: Secret\nstringData:\n  key: !!int hunter2\n"),
	)

	It("still names the odd character in a Secret, and shows the lines of other documents", func() {
		const opening = "apiVersion: v1\nkind: Secret\nstringData:\n"
		Expect(parse(opening + "\tkey: x\n")).Error().To(MatchError(And(ContainSubstring("line 4 is not shown"), ContainSubstring("a tab"))))
		Expect(parse(opening + "---\n" + head + "spec:\n\tsecretRef: x\n")).Error().To(MatchError(ContainSubstring(`"\tsecretRef: x"`)))
	})

	It("is not made of odd spaces in text", func() {
		Expect(object("a: Note:\u00a0b\nc: |\n  d:\u00a0e\n  \tf\n\"g\u00a0\": h\n")).To(HaveKeyWithValue("a", "Note:\u00a0b"))
	})
})

var _ = DescribeTable("Resolve", func(typed string, want any) {
	o := object(fmt.Sprintf("text:\n- v: %s\nother: %[1]s\n", typed))
	before := Must(json.Marshal(o["other"]))
	files.Resolve(o, func(path []string) bool { return strings.Join(path, ".") == "text.*.v" })
	Expect(o["text"]).To(Equal([]any{map[string]any{"v": strings.Trim(typed, `"`)}}))
	Expect(o["other"]).To(Equal(want))
	Expect(json.Marshal(want)).To(MatchJSON(before))
},
	EntryDescription("%s is %#v, or text as typed"),
	Entry(nil, "16.10", 16.1), Entry(nil, "7.0", 7.0), Entry(nil, ".5", 0.5), Entry(nil, "1e3", 1000.0),
	Entry(nil, "18", int64(18)), Entry(nil, "0644", int64(420)), Entry(nil, "10000000000000000000", 1e19),
	Entry(nil, "true", true), Entry(nil, "True", true), Entry(nil, "off", false), Entry(nil, `"off"`, "off"),
	Entry(nil, `"16.10"`, "16.10"), Entry(nil, "7.2.10", "7.2.10"), Entry(nil, "22:00", "22:00"),
	Entry(nil, "2026-12-20", "2026-12-20"), Entry(nil, "2026-12-20T10:00:00+01:00", "2026-12-20T10:00:00+01:00"),
)

var _ = Describe("Read", func() {
	It("reads directories in order, files of any name, and standard input", func() {
		GinkgoT().Chdir(GinkgoT().TempDir())
		for _, name := range []string{"d/b.YML", "d/a/z.json", "d/c.yaml", "d/notes.txt", "d/.hidden.yaml", "d/.git/x.yaml"} {
			Expect(os.MkdirAll(filepath.Dir(name), 0o700)).To(Succeed())
			Expect(os.WriteFile(name, []byte(head), 0o600)).To(Succeed())
		}
		Expect(os.Symlink("d/a", "link")).To(Succeed())
		Expect(os.Symlink("..", "d/a/loop")).To(Succeed())
		Expect(strings.Join(sources(files.ReadDocuments([]string{".", "-", "d/notes.txt", "link"}, strings.NewReader(head))), "; ")).To(Equal(
			"d/a/z.json, document 1; d/b.YML, document 1; d/c.yaml, document 1; standard input, document 1; d/notes.txt, document 1; link/z.json, document 1"))
	})

	It("refuses an empty directory, a missing file and a huge one", func() {
		dir := GinkgoT().TempDir()
		file := filepath.Join(dir, "a.yaml")
		Expect(files.ReadDocuments([]string{dir}, nil)).Error().To(MatchError(ContainSubstring("has no .yaml")))
		Expect(files.ReadDocuments([]string{file}, nil)).Error().To(MatchError(os.ErrNotExist))
		Expect(os.WriteFile(file, nil, 0o600)).To(Succeed())
		Expect(os.Truncate(file, files.MaxFileBytes+1)).To(Succeed())
		Expect(files.ReadDocuments([]string{file}, nil)).Error().To(MatchError(ContainSubstring("larger than 64 MiB")))
	})
})
