// Package packaging writes the OLM bundle, the catalog and the Helm chart from the manifests
// in config/ and the list of releases. The same input gives the same bytes.
package packaging

import (
	"fmt"
	"os"
	"path"
	"slices"
	"time"

	"github.com/blang/semver/v4"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/controllers/olm"
)

// Channels are ordered from the most proven. A release in one is in all that follow it.
var Channels = []string{"stable", "fast", "candidate"}

// Release is one published version.
type Release struct {
	Version semver.Version `json:"version"`
	// Channel is the most proven channel that the release has reached.
	Channel string `json:"channel"`
	Date    string `json:"date"`
}

// CSVName returns the name of the release's ClusterServiceVersion.
func (r Release) CSVName() string { return olm.Package + ".v" + r.Version.String() }

// Image returns the reference of the release's manager, or with a suffix such as "-bundle", of another image.
func (r Release) Image(registry, suffix string) string {
	return path.Join(registry, olm.Package+suffix) + ":" + r.Version.String()
}

func (r Release) channels() []string { return Channels[slices.Index(Channels, r.Channel):] }

func (r Release) validate() error {
	if !slices.Contains(Channels, r.Channel) {
		return fmt.Errorf("release %s: the channel %q is not one of %v", r.Version, r.Channel, Channels)
	}
	if len(r.Version.Build) > 0 {
		return fmt.Errorf("release %s: an image tag cannot hold build metadata", r.Version)
	}
	if _, err := time.Parse(time.DateOnly, r.Date); err != nil {
		return fmt.Errorf("release %s: %w", r.Version, err)
	}
	return nil
}

// Releases are ordered from the oldest.
type Releases []Release

// ReadReleases reads a list that Write saved.
func ReadReleases(file string) (Releases, error) {
	var listed, releases Releases
	err := readYAML(file, &listed)
	for i := 0; err == nil && i < len(listed); i++ {
		releases, err = releases.With(listed[i])
	}
	if err == nil && len(releases) == 0 {
		err = fmt.Errorf("%s lists no release", file)
	}
	return releases, err
}

// Write saves the list.
func (r Releases) Write(file string) error { return writeYAML(file, r) }

// Latest returns the highest version.
func (r Releases) Latest() Release { return r[len(r)-1] }

// With returns the list with a new latest release, or with a listed one promoted to another channel.
func (r Releases) With(release Release) (Releases, error) {
	if err := release.validate(); err != nil {
		return nil, err
	}
	changed := slices.Clone(r)
	listed := slices.IndexFunc(r, func(other Release) bool { return other.Version.EQ(release.Version) })
	switch {
	case listed >= 0 && len(release.channels()) < len(r[listed].channels()):
		return nil, fmt.Errorf("%s is in %s already, and taking it out would strand its users", release.Version, r[listed].Channel)
	case listed >= 0:
		changed[listed].Channel = release.Channel
		return changed, nil
	case len(r) > 0 && release.Version.LT(r.Latest().Version):
		return nil, fmt.Errorf("%s is below the latest release, %s", release.Version, r.Latest().Version)
	default:
		return append(changed, release), nil
	}
}

func readYAML[T any](file string, into *T) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

func rewrite(file string, change func([]byte) []byte) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return os.WriteFile(file, change(content), 0o644)
}

func writeYAML[T any](file string, value T) error {
	content, err := yaml.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(file, content, 0o644)
}
