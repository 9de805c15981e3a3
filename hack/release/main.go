// Command release keeps bundle/, catalog/ and charts/ in step with the code and with catalog/releases.yaml.
//
//	release [-registry R] bundle               writes the latest release's bundle
//	release [-registry R] chart                writes its Helm chart
//	release [-registry R] catalog              writes both, and the catalog
//	release [-registry R] add VERSION CHANNEL  adds or promotes a release, and writes all three
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/blang/semver/v4"

	"github.com/zoperator/zoperator/hack/packaging"
	"github.com/zoperator/zoperator/hack/toolbox"
)

func main() {
	registry := flag.String("registry", "", "What goes before the names of the images, such as registry.example.com/team.")
	flag.Parse()
	if err := run(context.Background(), *registry, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, registry string, args []string) error {
	root := toolbox.Root()
	list := filepath.Join(root, "catalog", "releases.yaml")
	releases, err := packaging.ReadReleases(list)
	if err != nil {
		return err
	}
	switch {
	case len(args) == 1 && args[0] == "bundle":
		return packaging.WriteBundle(ctx, root, releases, registry)
	case len(args) == 1 && args[0] == "chart":
		return writeChart(root, releases.Latest(), registry)
	case len(args) == 1 && args[0] == "catalog":
	case len(args) == 3 && args[0] == "add":
		if releases, err = add(releases, args[1], args[2]); err != nil {
			return err
		}
	default:
		return errors.New("usage: release [-registry R] bundle | chart | catalog | add VERSION CHANNEL")
	}
	if err := packaging.WriteBundle(ctx, root, releases, registry); err != nil {
		return err
	}
	if err := packaging.WriteCatalog(ctx, root, releases, registry); err != nil {
		return err
	}
	return errors.Join(releases.Write(list), packaging.SetLatest(root, releases.Latest(), registry), writeChart(root, releases.Latest(), registry))
}

func writeChart(root string, release packaging.Release, registry string) error {
	return packaging.WriteChart(filepath.Join(root, "charts", "zoperator"), release.Version.String(), release.Image(registry, ""))
}

func add(releases packaging.Releases, version, channel string) (packaging.Releases, error) {
	parsed, err := semver.Parse(version)
	if err != nil {
		return nil, fmt.Errorf("%q is not a version such as 1.2.3: %w", version, err)
	}
	return releases.With(packaging.Release{Version: parsed, Channel: channel, Date: time.Now().UTC().Format(time.DateOnly)})
}
