package packaging

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/zoperator/zoperator/controllers/olm"
	"github.com/zoperator/zoperator/hack/toolbox"
)

type catalogPackage struct {
	Schema         string                 `json:"schema"`
	Name           string                 `json:"name"`
	DefaultChannel string                 `json:"defaultChannel"`
	Description    string                 `json:"description"`
	Icon           operatorsv1alpha1.Icon `json:"icon"`
}

type catalogChannel struct {
	Schema  string         `json:"schema"`
	Package string         `json:"package"`
	Name    string         `json:"name"`
	Entries []channelEntry `json:"entries"`
}

type channelEntry struct {
	Name     string   `json:"name"`
	Replaces string   `json:"replaces,omitempty"`
	Skips    []string `json:"skips,omitempty"`
}

// WriteCatalog renders dir's bundle, which is the latest release, into dir/catalog/zoperator
// beside the earlier ones, moves those to the registry too, writes the channels anew and validates the whole.
func WriteCatalog(ctx context.Context, dir string, releases Releases, registry string) error {
	catalog, latest := filepath.Join(dir, "catalog", olm.Package), releases.Latest()
	var csv csvFile
	if err := readYAML(filepath.Join(dir, "bundle", "manifests", olm.Package+".clusterserviceversion.yaml"), &csv); err != nil {
		return err
	}
	rendered, err := toolbox.Run(ctx, dir, "opm", "render", "./bundle", "--output=yaml",
		"--migrate-level=bundle-object-to-csv-metadata", "--alpha-image-ref-template", latest.Image(registry, "-bundle"))
	if err != nil {
		return err
	}
	err = errors.Join(
		os.MkdirAll(catalog, 0o755),
		os.WriteFile(filepath.Join(catalog, latest.CSVName()+".yaml"), []byte(rendered+"\n"), 0o644),
		writeYAML(filepath.Join(catalog, "package.yaml"), catalogPackage{
			Schema: "olm.package", Name: olm.Package, DefaultChannel: Channels[0], Description: csv.Annotations["description"], Icon: csv.Spec.Icon[0],
		}),
	)
	for _, earlier := range releases[:len(releases)-1] {
		err = errors.Join(err, rewrite(filepath.Join(catalog, earlier.CSVName()+".yaml"), func(entry []byte) []byte { return earlier.moveImages(entry, registry) }))
	}
	for _, name := range Channels {
		channel := catalogChannel{Schema: "olm.channel", Package: olm.Package, Name: name, Entries: releases.entries(name)}
		err = errors.Join(err, writeYAML(filepath.Join(catalog, "channel-"+name+".yaml"), channel))
	}
	if err != nil {
		return err
	}
	_, err = toolbox.Run(ctx, dir, "opm", "validate", catalog)
	return err
}

// moveImages changes nothing else in a catalog entry, since it is what the release published.
func (r Release) moveImages(entry []byte, registry string) []byte {
	for _, suffix := range []string{"", "-bundle"} {
		named := regexp.MustCompile(`(?m)([iI]mage: )(\S*/)?` + regexp.QuoteMeta(r.Image("", suffix)) + `$`)
		entry = named.ReplaceAll(entry, []byte("${1}"+r.Image(registry, suffix)))
	}
	return entry
}

// entries chains a channel's releases. Each also skips those before it that never
// reached the channel, so that whoever runs one of them can switch to it.
func (r Releases) entries(channel string) []channelEntry {
	var entries []channelEntry
	var next channelEntry
	for _, release := range r {
		if !slices.Contains(release.channels(), channel) {
			next.Skips = append(next.Skips, release.CSVName())
			continue
		}
		next.Name = release.CSVName()
		entries = append(entries, next)
		next = channelEntry{Replaces: next.Name}
	}
	return entries
}
