// Command dist writes what a release offers for download: install.yaml, the Helm chart, an
// archive of the CLI for each platform, and their checksums.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/zoperator/zoperator/hack/packaging"
	"github.com/zoperator/zoperator/hack/toolbox"
)

func main() {
	out := flag.String("out", "dist", "The folder to write to.")
	image := flag.String("image", "", "The manager's image.")
	version := flag.String("version", "", "The version, for the archives' names.")
	platforms := flag.String("platforms", runtime.GOOS+"/"+runtime.GOARCH, "The platforms to build the CLI for, as os/arch, comma-separated.")
	flag.Parse()
	if err := run(*out, *image, *version, strings.Split(*platforms, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(out, image, version string, platforms []string) error {
	if image == "" || version == "" {
		return errors.New("-image and -version are required")
	}
	var checksums []byte
	write := func(name string, content []byte, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(content), name)
		return os.WriteFile(filepath.Join(out, name), content, 0o644)
	}
	manifests, err := installManifests(image)
	if err := write("install.yaml", manifests, errors.Join(err, os.MkdirAll(out, 0o755))); err != nil {
		return err
	}
	chart, err := chartArchive(version, image)
	if err := write("zoperator-"+version+".tgz", chart, err); err != nil {
		return err
	}
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		cli, err := cliArchive(system, arch)
		if err := write(fmt.Sprintf("zoperator_%s_%s_%s.tar.gz", version, system, arch), cli, err); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), checksums, 0o644)
}

func installManifests(image string) ([]byte, error) {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy // The namespace first.
	resources, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), filepath.Join(toolbox.Root(), "config", "default"))
	if err != nil {
		return nil, err
	}
	manifests, err := resources.AsYaml()
	return regexp.MustCompile(`image: \S*zoperator:\S+`).ReplaceAllLiteral(manifests, fmt.Appendf(nil, "image: %q", image)), err
}

func cliArchive(system, arch string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "zoperator-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	name := "zoperator"
	if system == "windows" {
		name += ".exe"
	}
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", filepath.Join(scratch, name), "./cmd/zoperator")
	build.Dir, build.Stderr, build.Env = toolbox.Root(), os.Stderr, append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	if err := build.Run(); err != nil {
		return nil, err
	}
	return archive(func(files *tar.Writer) error {
		return errors.Join(
			add(files, filepath.Join(scratch, name), 0o755),
			files.WriteHeader(&tar.Header{Typeflag: tar.TypeLink, Name: "kubectl-" + name, Linkname: name, Mode: 0o755}),
			add(files, filepath.Join(toolbox.Root(), "LICENSE"), 0o644),
		)
	})
}

func chartArchive(version, image string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "zoperator-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if err := packaging.WriteChart(filepath.Join(scratch, "zoperator"), version, image); err != nil {
		return nil, err
	}
	return archive(func(files *tar.Writer) error { return files.AddFS(os.DirFS(scratch)) })
}

func archive(fill func(*tar.Writer) error) ([]byte, error) {
	var content bytes.Buffer
	compressed := gzip.NewWriter(&content)
	files := tar.NewWriter(compressed)
	err := errors.Join(fill(files), files.Close(), compressed.Close())
	return content.Bytes(), err
}

func add(files *tar.Writer, path string, mode int64) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := files.WriteHeader(&tar.Header{Name: filepath.Base(path), Mode: mode, Size: int64(len(content))}); err != nil {
		return err
	}
	_, err = files.Write(content)
	return err
}
