// Package shell writes commands that can be pasted into a POSIX shell.
package shell

import (
	"regexp"
	"strings"
)

// A leading = is special in zsh.
var plainWord = regexp.MustCompile(`^[\w./+:,@-][\w./+:,@=-]*$`)

// Join quotes each word that needs it, and puts spaces between them.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
