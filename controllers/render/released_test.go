package render_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/render"
)

func readInput(t *testing.T, path string) render.Input {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	in := render.Input{
		Origin: v1alpha1.OriginCreated, Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC),
		Options: render.Options{UsernamePrefix: "oidc:"}, Addons: map[string]*v1alpha1.TenantAddon{},
	}
	for document := range strings.SplitSeq(string(content), "\n---\n") {
		switch kind, _, _ := strings.Cut(document, "\n"); kind {
		case "kind: TenantProfile":
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), &in.Profile))
		case "kind: TenantAddon":
			addon := &v1alpha1.TenantAddon{}
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), addon))
			in.Addons[addon.Name] = addon
		default:
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), &in.Tenant))
		}
	}
	return in
}

// Release 0.1.0 wrote each stored.yaml, and no flag rewrites them. A byte that differs is a write to
// every tenant at the next upgrade; in a digest or a hashed name it also rolls pods and runs Jobs again.
func TestObjectsAreStoredAsTheFirstReleaseStoredThem(t *testing.T) {
	inputs, err := filepath.Glob("testdata/released/*/input.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, inputs)
	for _, path := range inputs {
		output := render.Tenant(readInput(t, path))
		var stored string
		for _, object := range append([]render.Object{output.Namespace}, output.Objects...) {
			require.Nil(t, object.Problem, path)
			body := object.Kind.Merge(nil, object.Body)
			body.GetObjectKind().SetGroupVersionKind(object.Kind.GroupVersionKind)
			text, err := yaml.Marshal(body)
			require.NoError(t, err)
			stored += "---\n" + string(text)
		}
		golden := filepath.Join(filepath.Dir(path), "stored.yaml")
		want, err := os.ReadFile(golden)
		require.NoError(t, err)
		require.Equal(t, string(want), stored, golden)
	}
}
