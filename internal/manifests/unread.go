package manifests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// The codes of notices.
const (
	KustomizationIgnored = "KustomizationIgnored"
	ChartIgnored         = "ChartIgnored"
)

// Notice says that the files may not be what is applied.
type Notice struct{ Code, Message string }

// notice names only the first of each kind, as a tree may have hundreds.
func (in *Input) notice(path string) {
	var found Notice
	switch dir := filepath.Dir(path); {
	case isKustomization(path):
		found = Notice{KustomizationIgnored, fmt.Sprintf("%s is not built: a file counts though it is not listed there, and no patch is applied. "+
			"So a tenant that is deleted may show as unchanged. Use -k %s", path, dir)}
	case filepath.Base(path) == "Chart.yaml":
		found = Notice{ChartIgnored, fmt.Sprintf("%s is a Helm chart, which is not rendered, so the tenants that it makes or drops are not seen. Pipe helm template into -f -", dir)}
	default:
		return
	}
	for _, earlier := range in.Notices {
		if earlier.Code == found.Code {
			return
		}
	}
	in.Notices = append(in.Notices, found)
}

// noticeAbove looks, up to the top of the repository, for a kustomization that picks among the folder's files.
func (in *Input) noticeAbove(folder string) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return
	}
	for dir := folder; !isTop(dir); {
		dir = filepath.Join(dir, "..")
		if path := kustomizationIn(dir); path != "" && listsWithin(path, folder) {
			in.notice(path)
			return
		}
	}
}

func isTop(dir string) bool {
	_, noRepository := os.Lstat(filepath.Join(dir, ".git"))
	whole, err := filepath.Abs(dir)
	return noRepository == nil || err != nil || whole == filepath.Dir(whole)
}

func listsWithin(kustomization, folder string) bool {
	var k types.Kustomization
	if info, err := os.Stat(kustomization); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return false
	}
	content, err := os.ReadFile(kustomization)
	if err != nil || yaml.Unmarshal(content, &k) != nil {
		return false
	}
	folder, _ = filepath.Abs(folder)
	return slices.ContainsFunc(k.Resources, func(resource string) bool {
		listed, _ := filepath.Abs(filepath.Join(filepath.Dir(kustomization), resource))
		within, err := filepath.Rel(folder, listed)
		return err == nil && filepath.IsLocal(within)
	})
}
