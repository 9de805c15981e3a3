package admission

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestEveryPatternOfASpecIsSaidInWords(t *testing.T) {
	used := map[string]bool{}
	visitor := structuralschema.Visitor{Structural: func(schema *structuralschema.Structural) bool {
		if schema.ValueValidation != nil && schema.ValueValidation.Pattern != "" {
			used[schema.ValueValidation.Pattern] = true
			assert.Contains(t, patterns, schema.ValueValidation.Pattern)
		}
		return false
	}}
	for _, j := range judges() {
		visitor.Visit(new(j.schema.Properties["spec"]))
	}
	require.Len(t, used, len(patterns))

	tenant := &unstructured.Unstructured{}
	require.NoError(t, tenant.UnmarshalJSON([]byte(`{"apiVersion": "myoperator.01cloud.io/v1alpha1", "kind": "UserConfig", "metadata": {"name": "a"},
		"spec": {"identity": {"username": "abc", "contact": "a@example.com"}, "profile": "Gold"}}`)))
	problems := Admit(t.Context(), tenant, nil)
	require.Len(t, problems, 1)
	require.Equal(t, `Invalid value: "Gold": must be a name of lower-case letters, digits, and inner dashes and dots`, Describe(problems[0]))
}
