package roles

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAnOwnersObjectsAreNeitherReadOnEachPassNorTakenForOurs(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, withOwner+closedEgress+"\nexceptions: [OpenIngress]")
	owner := ownerOf(x)
	reads := func() []harness.Request {
		return e.Proxy.Requests(func(r harness.Request) bool {
			return r.Namespace == x.NS && !strings.HasPrefix(r.Name, "zoperator") && !r.IsWrite() && slices.Contains([]string{"roles", "rolebindings", "networkpolicies"}, r.Resource)
		})
	}
	x.Revisit().Revisit().Ready()
	looked := reads()
	require.NotEmpty(t, looked)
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
	require.Equal(t, looked, reads())
	for _, check := range untouched {
		check()
	}
	require.NotContains(t, fixture.AsJSON(t, x.Status().Resources), "forged")
}
