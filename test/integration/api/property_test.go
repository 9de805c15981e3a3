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
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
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

		tenant := resolve.Config(resolve.Input{Config: &config, Claim: tenancy.Decide(&config, nil, ""), Team: resolve.Team{Eventual: true}, Now: time.Now()})
		for _, ns := range tenant.Namespaces() {
			isStoredAsRendered(x, render.Namespace(*ns, render.Sources{}), text)
		}
	}
	require.Greater(t, admitted, fixture.Seeds/3, "too few specs are admitted to show anything")
	require.Less(t, admitted, fixture.Seeds*9/10, "too few specs are refused to have probed the edges")
}

// isStoredAsRendered tries each object in the one namespace that exists.
func isStoredAsRendered(x *fixture.Tenant, desired render.Desired, spec string) {
	t := x.T
	desired.Namespace.Body.SetName(x.NS + "-new")
	for _, object := range append(desired.Objects, desired.Namespace) {
		require.Nil(t, object.Problem, spec)
		if render.Shared(object.Ref) {
			continue
		}
		if object.Body.GetNamespace() != "" {
			object.Body.SetNamespace(x.NS)
		}
		stored := object.Kind.Merge(nil, object.Body)
		require.NoError(t, x.API.Create(t.Context(), stored, client.DryRunAll, client.FieldValidation("Strict")), spec)
		again := object.Kind.Merge(stored, object.Body)
		require.True(t, equality.Semantic.DeepEqual(stored, again), "%s\n%s", spec, diff.Diff(stored, again))
	}
}
