package text

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// wordOrQuoted is a value in quotes, which may be escaped, or else a word.
	wordOrQuoted = `(?:\\"[^"]*"|"(?:[^"\\]|\\.)*"|'[^']*'|\S+)`
	secretName   = `(?:password|passwd|passphrase|pwd|token|(?:api|access|secret|private|account)[_-]?key)\w*`
)

// secrets are replaced by what their groups match around an ellipsis. No list can be whole, so a controller's words go to one place only.
var secrets = []*regexp.Regexp{
	regexp.MustCompile(`(://)\S+@()`),
	regexp.MustCompile(`(\s|^)[^\s:]+:\S+(@(?:tcp|unix)\()`),
	regexp.MustCompile(`(\?)[^\s"']+=[^\s"']*()`),
	regexp.MustCompile(`(?i)(authorization\\?"?\s*[=:]\s*\\?"?(?:basic|digest|token)\s+|bearer\s+)` + wordOrQuoted + `()`),
	regexp.MustCompile(`(?i)(` + secretName + `\\?["']?\s*[=:]\s*|secret\w*(?:=|\\?["']\s*:\s*))` + wordOrQuoted + `()`),
	// SQL, and the flags of clients.
	regexp.MustCompile(`(?i)((?:password|identified by)\s+)'(?:[^']|'')*'()`),
	regexp.MustCompile(`(?i)(--[\w-]*(?:password|passwd|pass|token|secret)\s+|(?:redis|valkey)-cli\b.*?\s-a\s+)` + wordOrQuoted + `()`),
	regexp.MustCompile(`((?:mysql|mariadb|mongo)\w*\b.*?\s-p\s?)` + wordOrQuoted + `()`),
}

// Redact clips a controller's words. It drops the user, password and query of any URL in them, and values that are named as secrets.
// What is too long loses its middle, because an error has its cause at its end.
func Redact(s string) string {
	const head = MaxQuoted * 2 / 5
	words := []rune(withoutSecrets(s))
	if len(words) <= MaxQuoted {
		return string(words)
	}
	return string(words[:head]) + "…" + string(words[len(words)-(MaxQuoted-head-1):])
}

// Scrub is Redact at a whole message's length.
func Scrub(s string) string { return Clip(withoutSecrets(s), MaxMessage) }

// withoutSecrets must see the whole text: a URL that is cut before its @ no longer looks as if it had a password.
func withoutSecrets(s string) string {
	s = Clip(s, len(s))
	for _, secret := range secrets {
		s = secret.ReplaceAllString(s, "${1}…${2}")
	}
	return s
}

var namedSecret = regexp.MustCompile(`(?i)` + secretName + `$|secret$`)

// LooksSecret tells whether a field's name, or something in its value, is that of a secret.
func LooksSecret(name, value string) bool {
	return namedSecret.MatchString(name) || strings.Contains(value, "PRIVATE KEY") || withoutSecrets(value) != Clip(value, len(value))
}

const passwordWords = `(password|passwd|passphrase|pwd|requirepass|masterauth|token|(api|access|secret|private|account)[_-]?key|` +
	`(default|admin|user|auth|db|file)[_.-]pass|(client|jwt|shared)[_-]?secret)`

var (
	passwordName = regexp.MustCompile(`(?i)` + passwordWords + `$`)
	// passwordLine is a line of a configuration file, or a flag, that has its value after a space or a sign.
	passwordLine = regexp.MustCompile(`(?im)(^[ \t]*|\s--)[\w.-]*` + passwordWords + `[ \t=:]+[^\s=:]`)
)

// HoldsSecret tells whether JSON data under a name has a secret in it. Unlike LooksSecret it lets password_encryption pass.
func HoldsSecret(name string, value any) bool {
	switch value := value.(type) {
	case string:
		return value != "" && (passwordName.MatchString(name) || passwordLine.MatchString(value) || LooksSecret("", value))
	case []any:
		// In a list of arguments, a flag names the entry after it.
		flag := ""
		return slices.ContainsFunc(value, func(entry any) bool {
			word, _ := entry.(string)
			found := HoldsSecret(name, entry) || strings.HasPrefix(flag, "-") && !strings.HasPrefix(word, "-") && HoldsSecret(flag, entry)
			flag = word
			return found
		})
	case map[string]any:
		// The entries of a list such as env have their name beside their value.
		sibling, _ := value["name"].(string)
		for key, entry := range value {
			if HoldsSecret(key, entry) || key == "value" && HoldsSecret(sibling, entry) {
				return true
			}
		}
	}
	return false
}

var addresses = regexp.MustCompile(`(://)(?:\S+@)?([^\s/?#"']*)[^\s"']*`)

// HostsOnly cuts each URL in s down to its scheme and its host, because a path may hold a token.
func HostsOnly(s string) string { return addresses.ReplaceAllString(s, "${1}${2}") }
