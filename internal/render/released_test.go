package render_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// rendered returns the Namespace with its record, and all in it.
func rendered(t *testing.T, path string) []render.Object {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	in := resolve.Input{
		Namespace: &corev1.Namespace{}, Claim: tenancy.Claim{Verdict: tenancy.Keep, Origin: v1alpha1.OriginCreated},
		Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), UsernamePrefix: "oidc:",
	}
	sources := render.Sources{Addons: map[string]*v1alpha1.TenantAddon{}}
	for document := range strings.SplitSeq(string(content), "\n---\n") {
		switch kind, _, _ := strings.Cut(document, "\n"); kind {
		case "kind: TenantProfile":
			profile := &v1alpha1.TenantProfile{}
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), profile))
			in.Profiles = resolve.NewProfiles(profile)
		case "kind: TenantAddon":
			addon := &v1alpha1.TenantAddon{}
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), addon))
			sources.Addons[addon.Name] = addon
		default:
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), &in.Config))
		}
	}
	ns := resolve.Config(in).Home
	desired := render.Namespace(ns, sources)
	for _, obj := range desired.Objects {
		ns.Record.Inventory = append(ns.Record.Inventory, obj.Ref)
	}
	ns.Record.Addons = desired.AddonRecord()
	ns.Record.WriteTo(desired.Namespace.Body)
	return append([]render.Object{desired.Namespace}, desired.Objects...)
}

// Release 0.1.0 wrote each stored.yaml, and no flag rewrites them. A byte that differs is a write to
// every tenant at the next upgrade; in a digest or a hashed name it also rolls pods and runs Jobs again.
func TestObjectsAreStoredAsTheFirstReleaseStoredThem(t *testing.T) {
	inputs, err := filepath.Glob("testdata/released/*/input.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, inputs)
	for _, path := range inputs {
		content, err := os.ReadFile(filepath.Join(filepath.Dir(path), "stored.yaml"))
		require.NoError(t, err)
		documents := strings.Split(string(content), "---\n")[1:]
		objects := rendered(t, path)
		require.Len(t, objects, len(documents), path)
		for i, obj := range objects {
			released := obj.Kind.New()
			require.NoError(t, yaml.UnmarshalStrict([]byte(documents[i]), released))
			// These are the two migrations that the inputs meet.
			if object.Protect(released); obj.Kind == object.Namespace {
				maps.Copy(released.GetLabels(), map[string]string{v1alpha1.LabelTenant: released.GetLabels()[v1alpha1.LabelName], v1alpha1.LabelNamespace: "home"})
			}
			require.Equal(t, inYAML(t, obj.Kind, released), inYAML(t, obj.Kind, obj.Kind.Merge(nil, obj.Body)), path)
		}
	}
}

func inYAML(t *testing.T, kind *object.Kind, obj object.Object) string {
	obj.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind)
	text, err := yaml.Marshal(obj)
	require.NoError(t, err)
	return string(text)
}
