package view

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/function-maintenance/function-maintenance/internal/lib/text"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string

	layout = template.Must(template.New("page").Parse(markup))
)

// WritePage writes the page of some policies.
func WritePage(out io.Writer, policies []PolicyPage) error {
	digest := func(s string) string {
		sum := sha256.Sum256([]byte(s))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	var page strings.Builder
	err := layout.Execute(&page, struct {
		Security string
		Style    template.CSS
		Script   template.JS
		Policies []PolicyPage
	}{"default-src 'none'; style-src " + digest(style) + "; script-src " + digest(script), template.CSS(style), template.JS(script), policies}) //nolint:gosec // Both are ours.
	if err == nil {
		_, err = io.WriteString(out, text.Undirected(page.String()))
	}
	if err != nil {
		return fmt.Errorf("cannot write the page: %w", err)
	}
	return nil
}
