package provisioning

import (
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestABackupRestoredWithNewUIDsReattaches(t *testing.T) {
	e := fixture.Shared(t)
	for _, order := range []string{"namespace first", "UserConfig first", "UserConfig midway"} {
		t.Run(order, func(t *testing.T) {
			x := e.Tenant(t, fixture.FullSpec+"ownerReferences: true\ndeletionGracePeriod: 0s")
			x.KeepData()
			backup := []*unstructured.Unstructured{x.Space().Get()}
			for _, ref := range append([]string{"ConfigMap/notes", "PersistentVolumeClaim/data"}, fixture.FullSpecObjects...) {
				backup = append(backup, x.Child(ref).Get())
			}
			config := x.Get()
			x.Delete()
			x.Goes()
			restore := func(saved ...*unstructured.Unstructured) {
				for _, object := range saved {
					// As backup tools do, it passes over what exists already.
					if err := x.API.Create(t.Context(), &unstructured.Unstructured{Object: fixture.Content(object)}); !apierrors.IsAlreadyExists(err) {
						require.NoError(t, err)
					}
				}
			}

			before := map[string]int{"namespace first": len(backup), "UserConfig first": 0, "UserConfig midway": 1}[order]
			restore(backup[:before]...)
			restore(config)
			x.Ready()
			restore(backup[before:]...)

			x.Revisit().Ready().User().May("create deployments.apps")
			require.Equal(t, "b", fixture.Field(x.Child("ConfigMap/notes").Get(), "data.a"))
			x.Child("PersistentVolumeClaim/data").Get()
			ownsChildren(x, true)
			require.NotEqual(t, config.GetUID(), x.Get().GetUID())
			x.Delete()
			x.Space().Goes()
		})
	}
}
