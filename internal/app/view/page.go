package view

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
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
	err := layout.Execute(out, struct {
		Security string
		Style    template.CSS
		Script   template.JS
		Policies []PolicyPage
	}{"default-src 'none'; style-src " + digest(style) + "; script-src " + digest(script), template.CSS(style), template.JS(script), policies}) //nolint:gosec // Both are ours.
	if err != nil {
		return fmt.Errorf("cannot write the page: %w", err)
	}
	return nil
}
