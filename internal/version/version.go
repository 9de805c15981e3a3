// Package version says which build of zoperator is running.
package version

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/module"
)

// release is kept by make release. It stands in the source so that go install needs no flag.
const release = "0.3.0"

// stampedRevision is set by the linker in an image's build, which does not see Git.
var stampedRevision string

// Build identifies a program. Its JSON form is public.
type Build struct {
	Version string `json:"version"`
	// Revision is the Git commit, with -dirty if files were changed, or the tag that was installed, or unknown.
	Revision  string `json:"revision"`
	GoVersion string `json:"goVersion"`
}

// Running returns the build of this program.
func Running() Build {
	info, _ := debug.ReadBuildInfo()
	return Build{Version: release, Revision: cmp.Or(stampedRevision, revisionOf(cmp.Or(info, &debug.BuildInfo{})), "unknown"), GoVersion: runtime.Version()}
}

// revisionOf reads what Go records: the commit of a checkout, or the version of a module that go install has fetched.
func revisionOf(info *debug.BuildInfo) string {
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	switch commit := shorten(settings["vcs.revision"]); {
	case commit != "" && settings["vcs.modified"] == "true":
		return commit + "-dirty"
	case commit != "":
		return commit
	}
	if commit, err := module.PseudoVersionRev(info.Main.Version); err == nil {
		return commit
	}
	return strings.TrimPrefix(info.Main.Version, "(devel)")
}

// shorten cuts a commit to the length that it has in a Go pseudo-version.
func shorten(commit string) string { return commit[:min(len(commit), 12)] }
