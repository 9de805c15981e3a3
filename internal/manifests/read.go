package manifests

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

type file struct {
	name    string
	content []byte
}

// Read takes files, folders with all below them, and - for stdin.
func Read(paths []string, stdin io.Reader) Input { return ReadKinds(paths, stdin, nil) }

// ReadKinds is Read for these kinds, in the place of ours.
func ReadKinds(paths []string, stdin io.Reader, kinds []schema.GroupVersionKind) Input {
	var input Input
	var files []file
	for _, path := range paths {
		names, err := list(path, mostFiles-len(files))
		if err != nil {
			input.Add(refused(Place{File: path}, err))
			if errors.Is(err, errTooManyFiles) {
				return input
			}
		}
		for _, name := range names {
			if input.notice(name); filepath.Base(name) != "Kustomization" || name == path {
				files = append(files, file{name: name})
			}
		}
		input.noticeAbove(path)
	}
	// All is read before any is parsed, so that too much is refused at once.
	left := int64(mostBytes)
	for i := range files {
		content, err := readFile(files[i].name, stdin, left)
		if err != nil {
			input.Add(refused(Place{File: files[i].name}, err))
			return input
		}
		files[i].content, left = content, left-int64(len(content))
	}
	input.Add(parse(files, kinds))
	return input
}

func readFile(path string, stdin io.Reader, left int64) ([]byte, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		stdin = file
	}
	content, err := io.ReadAll(io.LimitReader(stdin, left+1))
	if int64(len(content)) > left {
		return nil, pastLimit(mostBytes>>20, "MiB")
	}
	return content, err
}

// list takes a root that is no folder as it is, since it may be a pipe from the shell.
func list(root string, left int) ([]string, error) {
	var names []string
	add := func(name string) error {
		if names = append(names, name); len(names) > left {
			return errTooManyFiles
		}
		return nil
	}
	info, err := os.Stat(root)
	switch {
	case root == "-" || err == nil && !info.IsDir():
		err = add(root)
	case err == nil:
		err = walk(root, add)
	}
	if err != nil {
		return nil, err
	}
	return names, nil
}

func hasManifestExtension(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

func walk(root string, found func(name string) error) error {
	return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir() || !hasManifestExtension(path) && !isKustomization(path):
			return nil
		}
		name := filepath.Join(root, path)
		if !entry.Type().IsRegular() {
			// A pipe or a device that nobody asked for might never end.
			if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
				return fmt.Errorf("%s is not a regular file", path)
			}
		}
		return found(name)
	})
}
