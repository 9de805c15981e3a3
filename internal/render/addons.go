package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/lenient"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render/addon"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Addon is one of a tenant's add-ons.
type Addon struct {
	Name string
	tenancy.Addon
	// Problem says why it has no objects. Those that it had stay as they are.
	Problem error
	// Rendering stays in the cache for as long as it is held.
	Rendering *addon.Rendering

	objects []Object
}

func (o *Desired) addAddons(in input) {
	for _, entry := range in.Spec.Addons {
		o.Addons = append(o.Addons, renderAddon(in, entry))
	}
	for _, name := range in.HeldAddons {
		o.Addons = append(o.Addons, Addon{Name: name, Problem: errors.New("its profile is unavailable")})
	}
	slices.SortFunc(o.Addons, func(a, b Addon) int { return cmp.Compare(a.Name, b.Name) })
	o.refuseClashes()
	for i := range o.Addons {
		rendered := &o.Addons[i]
		if rendered.Problem == nil {
			o.Objects = append(o.Objects, rendered.objects...)
		} else {
			rendered.Addon = in.Previous.Addons[rendered.Name]
		}
		rendered.objects = nil
	}
}

// AddonRecord returns what the namespace records of the add-ons.
func (o Desired) AddonRecord() map[string]tenancy.Addon {
	record := map[string]tenancy.Addon{}
	for _, rendered := range o.Addons {
		if rendered.Version != "" {
			record[rendered.Name] = rendered.Addon
		}
	}
	return record
}

// refuseClashes fails both add-ons of a clash, so that neither takes over the other's object.
func (o *Desired) refuseClashes() {
	claimants := map[object.Ref]*Addon{}
	for i := range o.Addons {
		rendered := &o.Addons[i]
		for _, obj := range rendered.objects {
			if other := claimants[obj.Ref]; other != nil {
				rendered.Problem = fmt.Errorf("%s is also in the add-on %s; rename one", obj.Ref, other.Name)
				other.Problem = fmt.Errorf("%s is also in the add-on %s; rename one", obj.Ref, rendered.Name)
			}
			if slices.ContainsFunc(o.Objects, func(own Object) bool { return own.Same(obj.Ref) }) {
				rendered.Problem = fmt.Errorf("%s is also declared by the tenant; rename one", obj.Ref)
			}
			claimants[obj.Ref] = rendered
		}
	}
}

func renderAddon(in input, entry v1alpha1.Addon) Addon {
	rendered := Addon{Name: string(entry.Name)}
	source := in.Addons[rendered.Name]
	version, err := chooseVersion(source, entry)
	if err != nil {
		rendered.Problem = err
		return rendered
	}
	rendered.Version = string(version.Version)
	if rendered.Corefile = corefileDigest(entry); rendered.Corefile != "" {
		// A Corefile is taken to be written for the version that it first meets.
		rendered.WrittenFor = rendered.Version
		if last := in.Previous.Addons[rendered.Name]; last.Corefile == rendered.Corefile {
			rendered.WrittenFor = last.WrittenFor
		}
	}
	rendered.Rendering = in.Renderings.Render(addon.Request{
		Revision: fmt.Sprint(source.Name, " ", source.UID, " ", source.Generation), Files: version.Files,
		Version: rendered.Version, WrittenFor: rendered.WrittenFor, Config: entry.Config, Patches: entry.Patches,
	})
	if err = rendered.Rendering.Err; err == nil {
		rendered.objects, err = addonObjects(rendered, in.Name)
	}
	if err != nil {
		rendered.Problem = fmt.Errorf("version %s: %w", rendered.Version, err)
	}
	return rendered
}

func chooseVersion(source *v1alpha1.TenantAddon, entry v1alpha1.Addon) (v1alpha1.AddonVersion, error) {
	if source != nil && lenient.Lost(source) != nil {
		return v1alpha1.AddonVersion{}, errors.New(lenient.Describe(source))
	}
	if source == nil {
		return v1alpha1.AddonVersion{}, errors.New("does not exist; create it, or remove it from addons")
	}
	name := cmp.Or(entry.Version, source.Spec.Channels[string(entry.Channel)])
	if name == "" {
		return v1alpha1.AddonVersion{}, fmt.Errorf("has no channel %q, only %q", entry.Channel, slices.Sorted(maps.Keys(source.Spec.Channels)))
	}
	var names []v1alpha1.VersionName
	for _, version := range source.Spec.Versions {
		if version.Version == name {
			return version, nil
		}
		names = append(names, version.Version)
	}
	return v1alpha1.AddonVersion{}, fmt.Errorf("has no version %q, only %q", name, names)
}

func corefileDigest(entry v1alpha1.Addon) string {
	var corefiles []string
	for _, name := range slices.Sorted(maps.Keys(entry.Config)) {
		if text, found := entry.Config[name][addon.CorefileKey]; found {
			corefiles = append(corefiles, string(text))
		}
	}
	if corefiles == nil {
		return ""
	}
	return digest(corefiles...)
}

func addonObjects(rendered Addon, namespace string) ([]Object, error) {
	var objects []Object
	var needed []object.Ref
	for _, shared := range rendered.Rendering.Objects {
		obj := newObject(shared.Kind, shared.Body.GetName(), object.Copy(shared.Body))
		if other := obj.Body.GetNamespace(); other != "" && other != namespace {
			return nil, fmt.Errorf("%s is in the namespace %q; leave the namespace unset", obj.Ref, other)
		}
		if slices.ContainsFunc(objects, func(earlier Object) bool { return earlier.Ref == obj.Ref }) {
			return nil, fmt.Errorf("%s is there twice", obj.Ref)
		}
		obj.Addon = rendered.Name
		switch body := obj.Body.(type) {
		case *corev1.ServiceAccount:
			listPullSecrets(body)
		case *batchv1.Job:
			metav1.SetMetaDataAnnotation(&body.ObjectMeta, v1alpha1.AnnotationInputs, digest(string(toJSON(body.Spec))))
		}
		// No pod is rolled before what it mounts and runs as is there.
		if obj.Kind == object.ConfigMap || obj.Kind == object.ServiceAccount {
			needed = append(needed, obj.Ref)
		} else {
			obj.After = needed
		}
		objects = append(objects, obj)
	}
	return objects, nil
}
