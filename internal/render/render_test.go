package render

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

var update = flag.Bool("update", false, "Rewrite testdata/*/objects.yaml.")

// The names, labels and annotations in these files are stored in users' clusters: a change needs a migration.
func TestEachInputGivesTheObjectsBesideIt(t *testing.T) {
	folders, err := filepath.Glob("testdata/*/input.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, path := range folders {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		config := &v1alpha1.UserConfig{Status: v1alpha1.UserConfigStatus{NamespaceOrigin: v1alpha1.OriginCreated}}
		require.NoError(t, yaml.UnmarshalStrict(content, config))
		before := config.DeepCopy()

		ns := resolve.Config(resolve.Input{
			Config: config, Namespace: &corev1.Namespace{}, Claim: tenancy.Claim{Verdict: tenancy.Keep, Origin: config.Status.NamespaceOrigin},
			Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), Team: resolve.Team{Eventual: true},
		}).Home
		output := Namespace(ns, Sources{})
		require.Equal(t, before, config, "rendering must not change its input, which is the cache's")
		for _, object := range output.Objects {
			ns.Record.Inventory = append(ns.Record.Inventory, object.Ref)
		}
		ns.Record.WriteTo(output.Namespace.Body)
		var rendered string
		for _, object := range append([]Object{output.Namespace}, output.Objects...) {
			object.Body.GetObjectKind().SetGroupVersionKind(object.Kind.GroupVersionKind)
			text, err := yaml.Marshal(object.Body)
			require.NoError(t, err)
			rendered += "---\n" + string(text)
		}
		golden := filepath.Join(filepath.Dir(path), "objects.yaml")
		if *update {
			require.NoError(t, os.WriteFile(golden, []byte(rendered), 0o644))
		}
		want, err := os.ReadFile(golden)
		require.NoError(t, err)
		require.Equal(t, string(want), rendered, golden)
	}
}
