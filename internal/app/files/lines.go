package files

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

const (
	maxShownLine = 120

	// oddSpace matches what looks like a space, or like nothing, but is part of a word to YAML.
	oddSpace = `[\x{a0}\x{1680}\x{2000}-\x{200d}\x{202f}\x{205f}\x{2060}\x{3000}\x{feff}]`
)

var (
	fence     = regexp.MustCompile("^\\s*(```+|~~~+)\\s*\\w{0,8}\\s*$")
	tabIndent = regexp.MustCompile(`^ *\t\s*[^\s#]`)
	// oddInLine matches an odd space in the indentation, after a list's dash, or on either side of a key's colon.
	oddInLine = regexp.MustCompile(`^[ -]*(` + oddSpace + `)|^[^#]*?(?::(` + oddSpace + `)|(` + oddSpace + `):)`)
	oddInKey  = regexp.MustCompile(`^` + oddSpace + `|:` + oddSpace + `|` + oddSpace + `$`)
	// keyAsText matches a line that would be a key and its value, but for an odd space.
	keyAsText = regexp.MustCompile(`^(?:[\w./-]+:|-)` + oddSpace)

	// opensBlock matches a line whose value is the block of text below it.
	opensBlock = regexp.MustCompile(`[:-] +[|>][-+\d]*\s*(#.*)?$`)

	separator = regexp.MustCompile(`^---(\s|$)`)
	// ours matches a document of our own API, which holds no secret. Any other may, under any key.
	ours         = regexp.MustCompile(`(?m)^\W*apiVersion\W+maintenance\.fn\.crossplane\.io/`)
	confidential = regexp.MustCompile(`(?i)\bkind\W+(\w*secret(list)?|config)\b|\b(data|stringData)["']?[\s\pZ]*:`)
	// upToValue matches a line up to its first key's colon, and the space after that.
	upToValue = regexp.MustCompile(`^(?:[\s-]|` + oddSpace + `)*[\w./-]+` + oddSpace + `?:(?:\s|$|` + oddSpace + `)`)

	libraryLine = regexp.MustCompile(`^line (\d+):`)
	// An unquoted password that starts with * is taken for the name of an anchor.
	anchorName = regexp.MustCompile(`anchor '.*' referenced`)
)

// A lineError is a fault at or near a line.
type lineError struct {
	line    int
	message string
	// syntax is true of the YAML library's errors, which may name the line before the fault, or the start of its block.
	syntax bool
}

func (e *lineError) Error() string { return e.message }

func syntaxError(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if anchorName.MatchString(message) {
		return errors.New("it is not valid YAML or JSON: an alias names an unknown anchor; put a value that starts with * in quotes")
	}
	e := &lineError{message: fmt.Sprintf("it is not valid YAML or JSON: %.200s", message), syntax: true}
	if match := libraryLine.FindStringSubmatch(message); match != nil {
		e.line, _ = strconv.Atoi(match[1])
	}
	return e
}

// checkSpaces refuses an entry that YAML accepts with another meaning than the one it seems to have.
func checkSpaces(key, value *yaml.Node) error {
	switch {
	case key.Style == 0 && oddInKey.MatchString(key.Value):
		return at(key, "a key holds an unusual space")
	case value.Kind == yaml.ScalarNode && value.Style == 0 && value.Line > key.Line && keyAsText.MatchString(value.Value):
		return at(value, "an unusual space makes text of what looks like a key or a list")
	}
	return nil
}

// showLine adds the line at fault to an error, and names what is odd about it.
func showLine(err error, data []byte) error {
	e, ok := errors.AsType[*lineError](err)
	if !ok {
		return err
	}
	lines := strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
	named := min(max(e.line, 1), len(lines)) - 1
	first, end := documentAround(lines, named)
	index := named
	if e.syntax {
		index = firstOdd(lines, named, first, end)
	}
	odd := oddity(lines[index])
	if odd == "" && (!e.syntax || e.line == 0) {
		return err
	}
	return fmt.Errorf("%w; line %d is %s%s", err, index+1, shown(lines[index], strings.Join(lines[first:end], "\n")), odd)
}

// shown quotes as much of a line as cannot be a secret.
func shown(line, document string) string {
	key := upToValue.FindString(line)
	switch {
	case fence.MatchString(line):
	case confidential.MatchString(document), key == "" && !ours.MatchString(document):
		return "not shown, as it may hold a secret"
	case key != line && !ours.MatchString(document):
		line = key + "…"
	}
	return text.QuoteBytes(line, maxShownLine)
}

// documentAround gives the bounds of the document that holds a line.
func documentAround(lines []string, index int) (first, end int) {
	for first = index; first > 0 && !separator.MatchString(lines[first]); {
		first--
	}
	if length := slices.IndexFunc(lines[index+1:], separator.MatchString); length >= 0 {
		return first, index + 1 + length
	}
	return first, len(lines)
}

// firstOdd finds the first odd line of a document, or else keeps an index. A block of text may hold tabs and fences, so it is skipped.
func firstOdd(lines []string, index, first, end int) int {
	inBlock := "" // The indentation of the block that the line may be in.
	for i := first; i < end; i++ {
		line := lines[i]
		switch {
		case inBlock != "" && (strings.HasPrefix(line, inBlock) || strings.TrimSpace(line) == ""):
		case oddity(line) != "":
			return i
		case opensBlock.MatchString(line):
			inBlock = strings.Repeat(" ", len(line)-len(strings.TrimLeft(line, " "))+1)
		default:
			inBlock = ""
		}
	}
	return index
}

// oddity ends a sentence about a line with what is wrong there and its cure. It is "" for an ordinary line.
func oddity(line string) string {
	switch match := oddInLine.FindStringSubmatch(line); {
	case fence.MatchString(line):
		return ": that is a Markdown fence, so remove it and its partner"
	case tabIndent.MatchString(line):
		return ": it is indented with a tab, so use spaces instead"
	case match != nil:
		space, _ := utf8.DecodeRuneInString(cmp.Or(match[1:]...))
		return fmt.Sprintf(": it has the character %U, so type an ordinary space in its place or remove it", space)
	}
	return ""
}
