package provisioning

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// These tests do by hand what OpenShift's controllers do.

func TestOpenShiftsOwnServiceAccountsAreSharedAndNeverDeleted(t *testing.T) {
	e := fixture.Shared(t)
	const declared = "serviceAccounts: [{name: builder, imagePullSecrets: [ours]}]"
	x, elsewhere := e.Tenant(t, ""), e.Tenant(t, "")
	x.Space().Patch("metadata: {annotations: {openshift.io/sa.scc.uid-range: 1000650000/10000}}")
	builder := x.Child("ServiceAccount/builder").Create("imagePullSecrets: [{name: builder-dockercfg}]")
	uid := builder.Get().GetUID()

	x.Edit(declared).Ready().StaysQuiet()
	require.ElementsMatch(t, []any{fixture.Fields{"name": "ours"}, fixture.Fields{"name": "builder-dockercfg"}}, builder.Get().Object["imagePullSecrets"])
	x.Edit("serviceAccounts: null").Ready()
	require.Equal(t, uid, builder.Get().GetUID())
	require.Equal(t, "[map[name:builder-dockercfg]]", fixture.Field(builder.Get(), "imagePullSecrets"))

	elsewhere.Child("ServiceAccount/builder").Create("{}")
	elsewhere.Edit(declared).Fails(v1alpha1.ReasonResourceConflict)
}

func TestOpenShiftsPodSecuritySyncerIsKeptFromOverwritingTheLevel(t *testing.T) {
	e := fixture.Shared(t)
	const sync = "labels: {" + object.OpenShiftLabelSync + `: "true"}`
	declared := e.Tenant(t, "namespace: {"+sync+"}").Warns(v1alpha1.WarningLabelSyncDisabled)
	require.Equal(t, "false", declared.Space().Get().GetLabels()[object.OpenShiftLabelSync])

	x := e.Tenant(t, "")
	require.NotContains(t, x.Space().Get().GetLabels(), object.OpenShiftLabelSync)
	x.Space().Patch("metadata: {" + sync + "}")
	require.Equal(t, "false", x.Revisit().Space().Get().GetLabels()[object.OpenShiftLabelSync])

	adopted := e.Pick(t)
	adopted.Space().Create("metadata: {" + sync + ", annotations: {" + v1alpha1.AnnotationAdopt + ": " + adopted.Name + "}}")
	require.Equal(t, "false", adopted.Apply("").Ready().Space().Get().GetLabels()[object.OpenShiftLabelSync])
}

func TestTheShippedAddonHasAVersionForOpenShift(t *testing.T) {
	e := fixture.Shared(t)
	entry := "addons: [{name: " + e.CoreDNS(t).Name + `, config: {coredns: {Corefile: ".:1053 {\n    whoami\n}\n"}}, channel: `
	x := e.Pick(t).Apply(entry + "stable}]").RunPods()
	x.Edit(entry+"openshift}]").Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "Deployment/coredns")
	deployment := x.Child("Deployment/coredns").Get()
	require.Contains(t, fixture.Field(deployment, "spec.template.spec.containers"), "image:docker.io/coredns/coredns:1.15.0")
	require.NotContains(t, fixture.Field(deployment, "spec.template.spec"), "runAsUser")
}
