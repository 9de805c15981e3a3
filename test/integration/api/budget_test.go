package api

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// The API server multiplies a rule's estimated cost by the lengths of the lists around it.
func TestTheCELBudgetHasRoomForSixtyFourFurtherNamespaces(t *testing.T) {
	e := fixture.Shared(t)
	withEntries := func(count int64) error {
		var crd apiextensionsv1.CustomResourceDefinition
		require.NoError(t, e.Client.Get(t.Context(), client.ObjectKey{Name: v1alpha1.UserConfigCRD}, &crd))
		fields := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties
		entry := apiextensionsv1.JSONSchemaProps{Type: "object", Properties: maps.Clone(fields)}
		members := entry.Properties["members"]
		members.MaxItems = new(int64(64))
		entry.Properties["members"] = members
		fields["namespaces"] = apiextensionsv1.JSONSchemaProps{Type: "array", MaxItems: &count, Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &entry}}
		return e.Client.Update(t.Context(), &crd, client.DryRunAll)
	}
	require.NoError(t, withEntries(64))
	require.ErrorContains(t, withEntries(6400), "cost")
}
