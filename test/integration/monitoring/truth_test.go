package monitoring

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAFailureShowsEvenIfTheWholeStatusDoesNotFit(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x := e.Tenant(t, "resourceQuota: {pods: 1}")
	x.Child("ResourceQuota/zoperator").Becomes(fixture.QuotaIsCounted)
	labels := map[string]string{}
	for i := range 3700 {
		labels[fmt.Sprintf("%s.io/k%04d%s", strings.Repeat("a", 250), i, strings.Repeat("x", 58))] = strings.Repeat("v", 63)
	}
	x.Patch(fixture.AsJSON(t, fixture.Fields{"metadata": fixture.Fields{"labels": labels}}))
	fixture.PadToTheLimit(t, 250<<10, func(size int) error {
		return x.TryPatch(fmt.Sprintf(`{"metadata": {"annotations": {"padding": %q}}}`, strings.Repeat("x", size)))
	})

	lift := x.RefuseQuotas()
	x.Child("ResourceQuota/zoperator").Delete()
	x.Fails(v1alpha1.ReasonRequestFailed, "ResourceQuota/zoperator").Warns(v1alpha1.WarningStatusTruncated)
	count := func(resource string) int {
		return len(e.Proxy.Requests(func(r harness.Request) bool { return r.IsWrite() && r.Resource == resource }))
	}
	e.Idle(t, 1)
	statuses, tries := count("userconfigs"), count("resourcequotas")
	fixture.Eventually(t, func(c *assert.CollectT) { require.Greater(c, count("resourcequotas"), tries+1) })
	require.Equal(t, statuses, count("userconfigs"), "a status that did not fit is not tried again and again")

	lift()
	x.Ready().HasNoWarning()
}

func TestATenantIsNotReadyWhileItsClusterRoleIsMissing(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x, other := e.Tenant(t, "clusterRoles: [tester]"), e.Tenant(t, "")
	e.MustKubectl(t, "delete", "clusterrole", "zoperator-tenant-tester")
	x.Fails(v1alpha1.ReasonClusterRoleMissing, "zoperator-tenant-tester", "config/tenant-roles").StaysQuiet()
	other.Revisit().Ready()

	e.MustKubectl(t, "apply", "--server-side", "-k", filepath.Join(toolbox.Root(), "config", "tenant-roles"))
	x.Ready().User().May("create pods")
}
