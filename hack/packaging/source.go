package packaging

import (
	"errors"
	"path/filepath"
	"regexp"
)

// SetLatest writes a release into the source: its version for the programs to report, and its image for an install with plain kustomize.
func SetLatest(root string, release Release, registry string) error {
	replace := func(file, pattern, text string) error {
		return rewrite(filepath.Join(root, file), func(content []byte) []byte {
			return regexp.MustCompile(pattern).ReplaceAllLiteral(content, []byte(text))
		})
	}
	return errors.Join(
		replace("config/manager/manager.yaml", `image: \S+`, "image: "+release.Image(registry, "")),
		replace("internal/version/version.go", `const release = .*`, `const release = "`+release.Version.String()+`"`),
	)
}
