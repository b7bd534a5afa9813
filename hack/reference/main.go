// Command reference prints docs/reference.md, from the CRDs of the checkout that it is given.
package main

import (
	"fmt"
	"os"

	"github.com/function-maintenance/function-maintenance/internal/dev/reference"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: reference CHECKOUT")
		os.Exit(2)
	}
	page, err := reference.Page(os.DirFS(os.Args[1]))
	if err == nil {
		_, err = fmt.Print(page)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}
