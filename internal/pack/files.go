package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/render/addon"
	"github.com/zoperator/zoperator/internal/textfile"
)

const (
	// largestFile and mostFiles are what the schema admits; largestAddon leaves room within what etcd stores.
	largestFile  = 128 << 10
	mostFiles    = 64
	largestAddon = 1 << 20
)

func (p *packer) referenced(version string) (map[string]v1alpha1.FileContent, error) {
	return addon.Referenced(func(name string) (v1alpha1.FileContent, error) {
		text, err := p.read(path.Join(version, name))
		return v1alpha1.FileContent(text), err
	})
}

// addUnreferenced adds a version's other files, such as its licence, as far as an add-on can hold them.
func (p *packer) addUnreferenced(version v1alpha1.AddonVersion) error {
	dir := string(version.Version)
	return fs.WalkDir(p.files, dir, func(file string, entry fs.DirEntry, unreadable error) error {
		name := strings.TrimPrefix(file, dir+"/")
		_, packed := version.Files[name]
		switch {
		case len(version.Files) >= mostFiles:
			return fs.SkipAll
		case unreadable != nil, entry.IsDir() && hidden(entry):
			return fs.SkipDir
		case !packed && !hidden(entry) && addon.CheckFileName(name) == nil:
			if text, err := p.read(file); err == nil {
				version.Files[name] = v1alpha1.FileContent(text)
			}
		}
		return nil
	})
}

// hidden files, such as .env, hold what was never meant to be published.
func hidden(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") }

// read gives the same text whichever system checked the file out, so that pods do not roll for line ends.
func (p *packer) read(name string) ([]byte, error) {
	// To open a pipe would wait for its writer.
	switch info, err := fs.Stat(p.files, name); {
	case errors.Is(err, syscall.ENOTDIR), err == nil && !info.Mode().IsRegular():
		return nil, fs.ErrNotExist
	case err != nil:
		return nil, err
	}
	file, err := p.files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := textfile.ReadAtMost(file, largestFile)
	if err != nil {
		return nil, err
	}
	if p.size+len(content) > largestAddon {
		return nil, fmt.Errorf("takes the add-on past its limit of %d KiB; drop old versions", largestAddon>>10)
	}
	text, err := textfile.Decode(content)
	if err != nil {
		return nil, fmt.Errorf("%w, since an add-on holds only text", err)
	}
	p.size += len(content)
	return text, nil
}
