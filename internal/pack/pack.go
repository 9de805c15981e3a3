// Package pack turns a folder of version folders into a TenantAddon.
package pack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admission"
	"github.com/zoperator/zoperator/internal/render/addon"
	"github.com/zoperator/zoperator/internal/yamlsize"
)

const (
	channelsFile = "channels.yaml"
	// mostChannels and mostVersions are what the schema admits.
	mostChannels = 16
	mostVersions = 32
	// mostWork leaves room for that many versions, each with as many usual objects as it may have.
	mostWork = 7 * time.Second
)

type packer struct {
	files fs.FS
	size  int
}

// Folder packs dir, and checks that the API server would admit the result and that every version renders.
// It also returns the warnings that any tenant of a version would have.
func Folder(ctx context.Context, dir, name string) (*v1alpha1.TenantAddon, []v1alpha1.Warning, error) {
	// A link must not carry a file from elsewhere on this machine into the cluster.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	p := &packer{files: root.FS()}
	packed := &v1alpha1.TenantAddon{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "TenantAddon"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
	}
	if packed.Spec.Versions, err = p.versions(); err != nil {
		return nil, nil, err
	}
	warnings, err := render(packed.Spec.Versions)
	if err != nil {
		return nil, nil, err
	}
	if packed.Spec.Channels, err = p.channels(); err == nil {
		err = checkChannels(packed.Spec)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", channelsFile, err)
	}
	// These come last, so that they take no room from a file that is needed.
	for _, version := range packed.Spec.Versions {
		if err := p.addUnreferenced(version); err != nil {
			return nil, nil, err
		}
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(packed)
	for _, refusal := range admission.Admit(ctx, &unstructured.Unstructured{Object: content}, nil) {
		err = errors.Join(err, fmt.Errorf("%s: %s", refusal.Field, admission.Describe(refusal)))
	}
	return packed, warnings, err
}

// versions reads each version folder, and refuses what would take too long to check.
func (p *packer) versions() ([]v1alpha1.AddonVersion, error) {
	entries, err := fs.ReadDir(p.files, ".")
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !entry.IsDir() || hidden(entry) })
	switch {
	case len(entries) == 0:
		return nil, errors.New("there is no version folder; each version is a folder with a kustomization.yaml, such as 1.0.0/")
	case len(entries) > mostVersions:
		return nil, fmt.Errorf("has more than the limit of %d version folders; drop old versions", mostVersions)
	}
	var versions []v1alpha1.AddonVersion
	var total, work time.Duration
	for _, entry := range entries {
		files, err := p.referenced(entry.Name())
		if err == nil {
			work, err = addon.Estimate(addon.Request{Files: files, Version: entry.Name()})
		}
		if total += work; err == nil && total > mostWork {
			err = fmt.Errorf("takes the versions together past the limit of an estimated %s of rendering; drop old versions", mostWork)
		}
		if err != nil {
			return nil, fmt.Errorf("version %s: %w", entry.Name(), err)
		}
		versions = append(versions, v1alpha1.AddonVersion{Version: v1alpha1.VersionName(entry.Name()), Files: files})
	}
	return versions, nil
}

// render checks each version, and returns its warnings.
func render(versions []v1alpha1.AddonVersion) (warnings []v1alpha1.Warning, err error) {
	for _, version := range versions {
		rendering := new(addon.Cache).Render(addon.Request{Files: version.Files, Version: string(version.Version)})
		if rendering.Err != nil {
			return nil, fmt.Errorf("version %s: %w", version.Version, rendering.Err)
		}
		for _, warning := range slices.Concat(rendering.Warnings, namespaceWarning(rendering)) {
			warning.Message = fmt.Sprintf("version %s: %s", version.Version, warning.Message)
			warnings = append(warnings, warning)
		}
	}
	return warnings, nil
}

func namespaceWarning(rendering *addon.Rendering) []v1alpha1.Warning {
	for _, object := range rendering.Objects {
		if namespace := object.Body.GetNamespace(); namespace != "" {
			return []v1alpha1.Warning{{Reason: v1alpha1.ReasonAddonInvalid, Message: fmt.Sprintf(
				"%s/%s is in the namespace %q, so any tenant with another namespace will fail; leave the namespace unset", object.Kind.Name(), object.Body.GetName(), namespace)}}
		}
	}
	return nil
}

// checkChannels says what the schema's rule cannot: which channel it is.
func checkChannels(spec v1alpha1.TenantAddonSpec) error {
	var versions []string
	for _, version := range spec.Versions {
		versions = append(versions, string(version.Version))
	}
	for _, channel := range slices.Sorted(maps.Keys(spec.Channels)) {
		if version := spec.Channels[channel]; !slices.Contains(versions, string(version)) {
			return fmt.Errorf("the channel %s names the version %q, but the folders are %s", channel, version, strings.Join(versions, ", "))
		}
	}
	return nil
}

// channels reads each version as text: 1.10 is not the number 1.1.
func (p *packer) channels() (channels map[string]v1alpha1.VersionName, err error) {
	text, err := p.read(channelsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// The decoder compares every key with every other, and words an error for each pair that is the same.
	if size, err := yamlsize.Of(string(text)); err == nil && size.Width > mostChannels {
		return nil, fmt.Errorf("has more than the limit of %d channels", mostChannels)
	}
	err = yaml.Unmarshal(text, &channels)
	return channels, err
}
