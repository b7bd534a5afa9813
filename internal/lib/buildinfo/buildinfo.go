// Package buildinfo tells which build this is.
package buildinfo

import (
	"runtime/debug"
)

// version is set by the Makefile.
var version string

// Version is the release or, after go install, the module's version.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
