package roles

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAnOwnersObjectsAreNeitherSentToTheManagerNorTakenForItsOwn(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, withOwner+closedEgress)
	owner := ownerOf(x)
	var untouched []func()
	for kind, content := range map[string]string{
		"Role":          "rules: [" + strings.Repeat("{apiGroups: [''], resources: [pods], verbs: [get]}, ", 50) + "]",
		"RoleBinding":   strings.Trim(binding("viewer", "{kind: ServiceAccount, name: a}"), "{}"),
		"NetworkPolicy": "spec: {ingress: [" + strings.Repeat("{}, ", 30000) + "]}",
	} {
		// All of our metadata but the label, which the guard refuses.
		forged := x.Child(kind + "/forged").By(owner).Create(fmt.Sprintf("{metadata: {labels: {%s: %s}, annotations: {%s: %s/%s/forged}}, %s}",
			v1alpha1.LabelName, x.Name, v1alpha1.AnnotationObject, kind, x.NS, content))
		require.ErrorContains(t, forged.TryPatch("metadata: {labels: {"+v1alpha1.LabelManagedBy+": "+v1alpha1.ManagedBy+"}}"), byGuard)
		untouched = append(untouched, fixture.Untouched(x.Child(kind+"/forged")))
	}
	x.Revisit().Ready().Edit("members: null").Ready()
	owner.MayNot("list pods")
	for _, check := range untouched {
		check()
	}
	require.NotContains(t, fixture.AsJSON(t, x.Status().Resources), "forged")
}
