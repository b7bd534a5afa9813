package reference

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// markup is what GitHub may take for more than text: anywhere, and at the start of a line.
	markup     = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$]")
	lineMarkup = regexp.MustCompile(`^(\d*)([-+=#.)])`)

	blankLine = regexp.MustCompile(`\n\s*\n`)
	listItem  = regexp.MustCompile(`(?m)^\s*- `)
	// subject is how a Go comment begins: with a name, perhaps after an article.
	subject = regexp.MustCompile(`^(An? )?(\w+)`)
)

// description has the field's comment, and then that of its entries.
func (f *field) description() (paragraphs []string) {
	for i, l := range f.layers() {
		texts := asText(l.schema.Description)
		switch {
		case len(texts) == 0, i > 0 && (l.goType == duration || l.goType == expression):
			continue
		case i > 0:
			texts[0] = rename(texts[0], "Each entry", "The entries", l.goType.Name())
		case f.depth > 0:
			texts[0] = rename(texts[0], code(f.name), code(f.name), l.goType.Name(), f.goName, f.name)
		}
		paragraphs = append(paragraphs, texts...)
	}
	return paragraphs
}

// rename replaces the name with which a Go comment begins, if that is one of names.
func rename(text, singular, plural string, names ...string) string {
	m := subject.FindStringSubmatch(text)
	// With an article, a word in lower case is no name: "A reason is needed".
	if m == nil || !slices.Contains(names, m[2]) || m[1] != "" && m[2] == strings.ToLower(m[2]) {
		return text
	}
	rest := text[len(m[0]):]
	if strings.HasPrefix(rest, " are ") || strings.HasPrefix(rest, " have ") {
		return plural + rest
	}
	return singular + rest
}

// asText keeps a comment's paragraphs and lists, and lets nothing else in it act as Markdown.
func asText(comment string) (paragraphs []string) {
	for _, paragraph := range blankLine.Split(comment, -1) {
		parts := listItem.Split(paragraph, -1)
		for i := range parts {
			parts[i] = escape(parts[i])
		}
		if text := strings.TrimSpace(strings.Join(parts, "\n- ")); text != "" {
			paragraphs = append(paragraphs, text)
		}
	}
	return paragraphs
}

func escape(text string) string {
	text = markup.ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
	return lineMarkup.ReplaceAllString(text, `$1\$2`)
}

func code(text string) string { return "`" + text + "`" }

// enumerate lists words as code, with a conjunction before the last.
func enumerate(words []string, conjunction string) string {
	last := len(words) - 1
	if last == 0 {
		return code(words[0])
	}
	return code(strings.Join(words[:last], "`, `")) + " " + conjunction + " " + code(words[last])
}
