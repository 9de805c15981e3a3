package api

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/diff"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestWhateverIsAdmittedDecodesAndRendersToObjectsThatAreStoredAsRendered(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	x.Space().Create("{}")
	admitted := 0
	for seed := range fixture.Seeds {
		manifest := x.With("{}")
		manifest.Object["spec"] = fixture.AnySpec(seed)
		text := fixture.AsJSON(t, manifest.Object)
		if err := x.API.Create(t.Context(), manifest, client.DryRunAll); err != nil {
			require.True(t, apierrors.IsInvalid(err), "seed %d: %v", seed, err)
			continue
		}
		admitted++
		var config v1alpha1.UserConfig
		require.NoError(t, json.Unmarshal([]byte(fixture.AsJSON(t, manifest.Object)), &config), text)
		_, err := config.Spec.DeletionGracePeriod.Parse()
		require.NoError(t, err, text)

		output := render.Tenant(render.Input{Tenant: &config, Origin: v1alpha1.OriginCreated, Now: time.Now()})
		output.Namespace.Body.SetName(x.NS + "-new")
		for _, object := range append(output.Objects, output.Namespace) {
			require.Nil(t, object.Problem, text)
			if render.Shared(object.Ref) {
				continue
			}
			stored := object.Kind.Merge(nil, object.Body)
			require.NoError(t, x.API.Create(t.Context(), stored, client.DryRunAll, client.FieldValidation("Strict")), text)
			again := object.Kind.Merge(stored, object.Body)
			require.True(t, equality.Semantic.DeepEqual(stored, again), "%s\n%s", text, diff.Diff(stored, again))
		}
	}
	require.Greater(t, admitted, fixture.Seeds/3, "too few specs are admitted to show anything")
	require.Less(t, admitted, fixture.Seeds*9/10, "too few specs are refused to have probed the edges")
}
