// Package examples holds the example policies from which init --kind starts, so that the two cannot drift apart.
package examples

import "embed"

// Policies has the file FOLDER/policy.yaml of each example.
//
//go:embed */policy.yaml
var Policies embed.FS
