//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/blang/semver/v4"
	"golang.org/x/sync/errgroup"

	"github.com/zoperator/zoperator/hack/packaging"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/images"
)

// revision is what the manager's image is stamped with.
const revision = "0123456789ab"

// shipment holds the references of all that a run has pushed.
type shipment struct {
	// shell is busybox. The other three stand in for the Operator Framework's images.
	shell, olm, opm, scorecardTest string
	// previous is the real 0.2.0. current is on every channel. next is the same code under a higher version, on fast.
	previous, current, next version
}

type version struct {
	packaging.Release
	// dir holds bundle/ and catalog/.
	dir                      string
	manager, bundle, catalog string
}

func (s *shipment) pushTools(ctx context.Context) error {
	var group errgroup.Group
	push := func(reference *string, name string, image images.Static) {
		group.Go(func() (err error) {
			*reference, err = registry.PushStatic(ctx, name, image)
			return err
		})
	}
	push(&s.shell, "shell:test", images.Static{})
	push(&s.olm, "olm:test", images.Static{Tools: []string{"olm", "catalog", "cpb"}})
	push(&s.scorecardTest, "scorecard-test:test", images.Static{Tools: []string{"scorecard-test"}})
	push(&s.opm, "opm:test", images.Static{Tools: []string{"opm", "grpc_health_probe"}, Instructions: []string{
		"USER 1001", // OLM runs catalogs as this user, who must own the cache.
		"WORKDIR /configs", "WORKDIR /", "LABEL operators.operatorframework.io.index.configs.v1=/configs",
	}})
	return group.Wait()
}

func (s *shipment) pushOperator(ctx context.Context, scratch string) error {
	root := toolbox.Root()
	releases, err := packaging.ReadReleases(filepath.Join(root, "catalog", "releases.yaml"))
	if err != nil {
		return err
	}
	current, next := releases.Latest(), releases.Latest()
	current.Channel = "stable"
	next.Channel, next.Version = "fast", semver.Version{Major: current.Version.Major, Minor: current.Version.Minor + 1}
	s.previous = version{Release: releases[1], dir: filepath.Join(scratch, "previous")}
	s.current = version{Release: current, dir: filepath.Join(scratch, "current")}
	s.next = version{Release: next, dir: filepath.Join(scratch, "next")}

	builder, err := registry.PushGoBuilder(ctx)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() (err error) {
		if s.current.manager, err = registry.PushDockerfile(ctx, current.Image("", ""), filepath.Join(root, "Dockerfile"), root,
			append(builder, "--build-arg=REVISION="+revision)...); err != nil {
			return err
		}
		if s.next.manager, err = registry.PushAs(ctx, s.current.manager, next.Image("", "")); err != nil {
			return err
		}
		_, err = registry.PushDockerfile(ctx, current.Image("", "-scorecard"), filepath.Join(root, "scorecard", "Dockerfile"), root, builder...)
		return err
	})
	group.Go(func() error {
		releases[len(releases)-1] = current
		if err := errors.Join(copyFolder(root, s.current.dir, "catalog"), s.current.push(ctx, releases, s.opm)); err != nil {
			return err
		}
		return errors.Join(os.CopyFS(s.next.dir, os.DirFS(s.current.dir)), s.next.push(ctx, append(releases, next), s.opm))
	})
	group.Go(func() error { return s.previous.pushAsReleased(ctx, s.opm) })
	return group.Wait()
}

// push packages the version as make release does.
func (v *version) push(ctx context.Context, releases packaging.Releases, opm string) (err error) {
	if err := packaging.WriteBundle(ctx, v.dir, releases, registry.Prefix); err != nil {
		return err
	}
	if err := packaging.WriteCatalog(ctx, v.dir, releases, registry.Prefix); err != nil {
		return err
	}
	return v.pushPackages(ctx, opm)
}

// pushAsReleased takes the manager, the bundle and the catalog from the previous release's commit, and only adds the registry.
func (v *version) pushAsReleased(ctx context.Context, opm string) error {
	source, err := toolbox.Release(ctx, toolbox.SecondRelease)
	if err != nil {
		return err
	}
	dockerfile, err := os.ReadFile(filepath.Join(source, "bundle.Dockerfile"))
	err = errors.Join(err, copyFolder(source, v.dir, "bundle"), copyFolder(source, v.dir, "catalog"), os.WriteFile(filepath.Join(v.dir, "bundle.Dockerfile"), dockerfile, 0o644))
	for _, file := range []string{"bundle/manifests/zoperator.clusterserviceversion.yaml", "catalog/zoperator/" + v.CSVName() + ".yaml"} {
		content, readErr := os.ReadFile(filepath.Join(source, file))
		content = bytes.ReplaceAll(content, []byte("mage: zoperator"), []byte("mage: "+registry.Prefix+"/zoperator"))
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(v.dir, file), content, 0o644))
	}
	if err != nil {
		return err
	}
	v.manager, err = registry.PushStatic(ctx, v.Image("", ""), images.Static{
		Programs: []string{filepath.Join(source, "bin", "manager")}, Instructions: []string{"COPY root/bin/manager /manager"},
	})
	return errors.Join(err, v.pushPackages(ctx, opm))
}

func copyFolder(from, to, name string) error {
	return os.CopyFS(filepath.Join(to, name), os.DirFS(filepath.Join(from, name)))
}

func (v *version) pushPackages(ctx context.Context, opm string) (err error) {
	if v.bundle, err = registry.PushDockerfile(ctx, v.Image("", "-bundle"), filepath.Join(v.dir, "bundle.Dockerfile"), v.dir); err != nil {
		return err
	}
	v.catalog, err = registry.PushDockerfile(ctx, v.Image("", "-catalog"), filepath.Join(toolbox.Root(), "catalog.Dockerfile"), v.dir, "--build-arg=OPM_IMAGE="+opm)
	return err
}
