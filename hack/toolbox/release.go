package toolbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// The commits of 0.1.0 and 0.2.0.
const (
	FirstRelease  = "48a57d6"
	SecondRelease = "bbcf460"
)

// Release returns a folder with this project's source at an earlier commit, and its programs built into bin/.
func Release(ctx context.Context, commit string) (string, error) {
	return cached("release", commit, func(dir string) error {
		announce("Building the release of commit %s. This happens once, and takes up to 2 min on two cores.", commit)
		archive := filepath.Join(dir, "source.tar")
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		defer os.RemoveAll(archive)
		if _, err := run(ctx, Root(), "git", "archive", "--output", archive, commit); err != nil {
			return fmt.Errorf("%w\nA shallow clone needs git fetch --unshallow first", err)
		}
		if _, err := run(ctx, dir, "tar", "xf", archive); err != nil {
			return err
		}
		_, err := run(ctx, dir, "go", "build", "-buildvcs=false", "-o", "bin/", "./cmd/...")
		return err
	})
}
