package manifests

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// screenedDisk holds what Kustomize reads to the limits of Read, and lets it fetch nothing. A file counts each time that it is read.
type screenedDisk struct {
	filesys.FileSystem
	bytesLeft      int64
	cost           cost
	reads, objects int64
	// lastKustomization is the one that was read last.
	lastKustomization string
	// problem is the first, which Kustomize may take for a sign to try the name as a folder.
	problem *Problem
}

func newScreenedDisk() *screenedDisk {
	return &screenedDisk{FileSystem: filesys.MakeFsOnDisk(), bytesLeft: mostBytes}
}

func (d *screenedDisk) ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); d.problem == nil && (err != nil || info.IsDir()) {
		return d.FileSystem.ReadFile(path)
	} else if d.problem == nil && !info.Mode().IsRegular() {
		d.refuse(path, errors.New("is not a regular file"))
	}
	if d.problem != nil {
		return nil, d.problem
	}
	content, err := readFile(path, nil, d.bytesLeft)
	if d.bytesLeft -= int64(len(content)); err == nil {
		content, err = d.screen(path, content)
	}
	if err != nil {
		d.refuse(path, err)
	}
	return content, err
}

func (d *screenedDisk) refuse(path string, err error) {
	if here, failure := os.Getwd(); failure == nil {
		if relative, failure := filepath.Rel(here, path); failure == nil && !strings.HasPrefix(relative, "../../") {
			path = relative
		}
	}
	d.problem = new(Fatal(Place{File: path}, err))
}

// screen measures any text, since a resource may have any name. It decodes only what is named as YAML: the rest may be a generator's.
func (d *screenedDisk) screen(path string, content []byte) ([]byte, error) {
	if d.reads++; d.reads > mostFiles {
		return nil, errTooManyFiles
	}
	text, err := decodeText(content)
	if isKustomization(path) || hasManifestExtension(path) {
		content = text
	} else if err != nil {
		return content, nil // It is binary.
	}
	if err != nil {
		return nil, err
	}
	for document := range split(path, text) {
		cost, err := document.measure()
		if err == nil {
			err = d.cost.add(cost)
		}
		if err != nil {
			return nil, err
		}
		if d.objects += cost.objects; d.objects > mostKustomized {
			return nil, pastLimit(mostKustomized, "objects for Kustomize; plan a part at a time, or pipe kustomize build into -f -")
		}
	}
	if isKustomization(path) {
		d.lastKustomization = path
		return content, refuseRepositories(text)
	}
	return content, nil
}
