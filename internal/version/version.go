// Package version tells which build of robotsaudit is running.
package version

import "runtime/debug"

// release is set by the linker in packaged builds.
var release string

// String returns the packaged version, else the one that the Go tool recorded.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
