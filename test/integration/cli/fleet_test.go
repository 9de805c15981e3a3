package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestUsageShowsEachQuotaAndTheBudget(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "budget: {requests.cpu: 2}\nresourceQuota: {requests.memory: 1Gi}\nnamespaces: [{name: dev}]\n"+fixture.Limit("default: {cpu: 250m, memory: 64Mi}"))
	bare := e.Tenant(t, "")
	for _, where := range []*fixture.Tenant{x, x.Further("dev")} {
		createPod(where, "web", "")
	}
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, strings.ReplaceAll(`tenant,scope,namespace,resource,used,hard,percent,reserved,short
NAME,budget,,requests.cpu,0.5,2,25,,
NAME,quota,NAME-namespace,requests.cpu,0.25,1,25,,
NAME,quota,NAME-namespace,requests.memory,67108864,1073741824,6,,
NAME,quota,NAME--dev,requests.cpu,0.25,1,25,,
NAME,quota,NAME--dev,requests.memory,67108864,1073741824,6,,
`, "NAME", x.Name), e.MustZoperator(t, "usage", x.Name, "-o", "csv"))
	})
	table := e.MustZoperator(t, "usage")
	require.Regexp(t, x.Name+` +\(budget\) +requests.cpu +500m +2 +25%`, table)
	require.Regexp(t, bare.NS+` +\(no quota\)`, table)
	require.Equal(t, "[]\n", e.MustZoperator(t, "usage", "-l", "nobody=has-this", "-o", "json"))
}

// createPod waits for the admission plugins' caches.
func createPod(x *fixture.Tenant, name, container string) {
	fixture.Eventually(x.T, func(c *assert.CollectT) {
		require.NoError(c, x.API.Create(x.T.Context(), x.Child("Pod/"+name).With("spec: {containers: [{name: c, image: nginx, "+container+"}]}")))
	})
}

func TestTheFleetShowsWhoIsFrozenPausedOrWarnedAndWhatIsKept(t *testing.T) {
	e := fixture.Shared(t)
	frozen, paused := e.Tenant(t, "frozen: true\nresourceQuota: {count/widgets: 1}"), e.Tenant(t, "").Pause()
	orphaned, waiting := e.Tenant(t, "deletionPolicy: Orphan"), e.Tenant(t, "deletionGracePeriod: 3d")
	dropping := e.Tenant(t, "namespaces: [{name: old}]").Edit("namespaces: null").Warns(v1alpha1.WarningNamespaceDropped)
	for _, x := range []*fixture.Tenant{orphaned, waiting} {
		x.Delete()
		x.Goes()
	}
	deadline := waiting.Space().Get().GetAnnotations()[v1alpha1.AnnotationDeleteAfter]

	table := e.MustZoperator(t, "status")
	for _, row := range []string{
		frozen.Name + " .* Frozen, QuotaKeyUnused\n", paused.Name + " .* Paused\n", orphaned.NS + " +" + orphaned.Name + " +Orphaned +-",
		waiting.NS + " +" + waiting.Name + " +GracePeriod +" + deadline + ` \(in (2d23h|3d)\)`, dropping.Name + "--old +" + dropping.Name + " +Dropped",
	} {
		require.Regexp(t, row, table)
	}
	require.JSONEq(t, fmt.Sprintf(`[{"namespace": %q, "tenant": %q, "state": "GracePeriod", "deleteAfter": %q}]`, waiting.NS, waiting.Name, deadline),
		e.MustZoperator(t, "status", waiting.Name, "--kept", "-o", "json"))
	require.Regexp(t, `AGE +FROZEN +QUARANTINED\n.* True +\n`, e.MustKubectl(t, "get", "ucfg", frozen.Name))

	at, err := time.Parse(time.RFC3339, deadline)
	require.NoError(t, err)
	fixture.Reports(t, e.Manager, `(kept|deletion_timestamp_seconds|warning|condition)\{name="(`+orphaned.Name+"|"+waiting.Name+"|"+dropping.Name+"|"+frozen.Name+`)",(state|tenant|reason|status="True",type="Frozen)`,
		fmt.Sprintf(`zoperator_namespace_kept{name=%q,state="Orphaned",tenant_namespace=%q} 1`, orphaned.Name, orphaned.NS),
		fmt.Sprintf(`zoperator_namespace_kept{name=%q,state="GracePeriod",tenant_namespace=%q} 1`, waiting.Name, waiting.NS),
		fmt.Sprintf(`zoperator_namespace_kept{name=%q,state="Dropped",tenant_namespace="%[1]s--old"} 1`, dropping.Name),
		fmt.Sprintf(`zoperator_namespace_deletion_timestamp_seconds{name=%q,tenant_namespace=%q} %g`, waiting.Name, waiting.NS, float64(at.Unix())),
		fmt.Sprintf(`zoperator_userconfig_warning{name=%q,reason="NamespaceDropped"} 1`, dropping.Name),
		fmt.Sprintf(`zoperator_userconfig_warning{name=%q,reason="QuotaKeyUnused"} 1`, frozen.Name),
		fmt.Sprintf(`zoperator_userconfig_condition{name=%q,status="True",type="Frozen"} 1`, frozen.Name))
	waiting.Apply("").Ready()
	fixture.Reports(t, e.Manager, `zoperator_namespace_(kept|deletion).*`+waiting.NS)
}
