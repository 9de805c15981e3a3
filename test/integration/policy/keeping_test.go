package policy

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const (
	onlyClusterIP = "policy: {serviceTypes: [ClusterIP]}\n"
	newcomer      = "members: [{kind: User, name: newcomer, role: admin}]"
)

var nodePort = attempt{"Service", "spec: {type: NodePort, ports: [{port: 80}]}", "policy.serviceTypes"}

func TestThePoliciesAreRepairedAndNoGrantLandsUntilTheyAre(t *testing.T) {
	e := fixture.Dedicated(t)
	enforcer, binding := e.Object(t, "", "ValidatingAdmissionPolicy/zoperator-policy"), e.Object(t, "", "ValidatingAdmissionPolicyBinding/zoperator-policy")
	foreignIsUntouched := fixture.Untouched(binding.Create("spec: {policyName: other, validationActions: [Audit]}"))
	x := e.RunManager(t).Pick(t).Apply(onlyClusterIP + "clusterRoles: [admin]\nmembers: [{kind: User, name: leaver, role: admin}]")
	x.Fails(v1alpha1.ReasonPolicyNotEnforced, "was not made by this operator").User().MayNot("list pods")
	foreignIsUntouched()
	binding.Delete()
	x.Ready().As("leaver").May("list pods")

	plain := e.Tenant(t, "")
	amounts := e.Object(t, "", "ValidatingAdmissionPolicyBinding/zoperator-amounts")
	amounts.Delete()
	amounts.Appears()
	fixture.ComesBack(binding, func() { binding.Delete() })
	fixture.ComesBack(binding, func() { binding.Patch("metadata: {labels: null}") })
	fixture.ComesBack(binding, func() { binding.Patch("spec: {matchResources: {objectSelector: {matchLabels: {a: b}}}}") })

	// This edit keeps the canary's reply, so only comparing the policy can show it.
	e.Proxy.Intercept(fixture.Forbid(func(r harness.Request) bool { return r.IsWrite() && r.Resource == "validatingadmissionpolicies" }))
	enforcer.Patch(`spec: {matchConditions: [{name: gutted, expression: "request.kind.kind == 'ConfigMap'"}]}`)
	x.Fails(v1alpha1.ReasonPolicyNotEnforced, "zoperator-policy cannot be put in place").Edit(newcomer).As("leaver").MayNot("list pods")
	x.Revisit().As("newcomer").MayNot("list pods")
	plain.Edit(newcomer).Ready()

	e.Proxy.Intercept(nil)
	x.Ready().As("newcomer").May("list pods")
	try(t, x, nodePort)
	enforcer.Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.Equal(c, fixture.Field(found, "metadata.generation"), fixture.Field(found, "status.observedGeneration"))
		require.Equal(c, "<nil>", fixture.Field(found, "status.typeChecking.expressionWarnings"))
	})
}

func TestAServerThatEnforcesNoPolicyGetsNoGrantAndHoldsUpNoRelease(t *testing.T) {
	e := fixture.DedicatedFrom(t, func(ctx context.Context) (*harness.Cluster, error) {
		return harness.StartWith(ctx, "--disable-admission-plugins=ValidatingAdmissionPolicy")
	}).RunManager(t)
	x, plain := e.Pick(t).Apply(onlyClusterIP+"deletionPolicy: Orphan"), e.Pick(t).Apply("")
	x.Fails(v1alpha1.ReasonPolicyNotEnforced, "admission plugin").User().MayNot("list pods")
	plain.Fails(v1alpha1.ReasonPolicyNotEnforced, "its baseline").User().MayNot("list pods")
	x.Child("ConfigMap/zoperator-policy-canary").IsAbsent()
	x.Delete()
	x.Goes()
	x.User().MayNot("list pods")
}

func TestAPolicyWarnThatIsNotEnforcedHoldsUpNoGrant(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	e.Object(t, "", "ValidatingAdmissionPolicyBinding/zoperator-policy-warn").Create("spec: {policyName: someone-elses, validationActions: [Warn]}")
	e.Pick(t).Apply("policyWarn: {}").Fails(v1alpha1.ReasonPolicyNotEnforced, "its policyWarn").User().May("list pods")
}

func TestPoliciesAreQuietAtRestAndOutliveAnUninstallWhileTheyAreUsed(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t, "--max-concurrent-reconciles=1")
	policiesAfterAPass := func() string {
		fixture.Eventually(t, func(c *assert.CollectT) {
			require.Positive(c, e.Metric(c, `controller_runtime_reconcile_time_seconds_count{controller="policy"}`))
		})
		return e.MustKubectl(t, "get", "validatingadmissionpolicies,validatingadmissionpolicybindings", "-o", "name")
	}
	require.NotContains(t, policiesAfterAPass(), "zoperator-policy", "no namespace needs them yet")
	x := confined(t, e, onlyClusterIP+"policyWarn: {}\ndeletionPolicy: Orphan")
	e.Tenant(t, onlyClusterIP)
	e.Idle(t, 2)
	canaries := func() []harness.Request { return e.Proxy.Requests(func(r harness.Request) bool { return r.DryRun }) }
	before, sent := len(e.Writes()), len(canaries())
	e.RestartManager(t)
	e.Idle(t, 2)
	require.Len(t, canaries(), sent+3, "one for each level, not for each tenant")
	require.Len(t, e.Writes(), before)
	require.Empty(t, e.Proxy.Requests(func(r harness.Request) bool { return r.IsWrite() && r.Name == "zoperator-amounts" }), "config/crd has it as the manager wants it")

	e.MustZoperator(t, "uninstall", "--policy", "clean", "--yes")
	try(t, x, nodePort)

	x.DeleteNamespace()
	e.MustZoperator(t, "uninstall", "--policy", "orphan")
	e.Object(t, "", "ValidatingAdmissionPolicy/zoperator-policy").Get()
	e.MustZoperator(t, "uninstall", "--policy", "clean", "--yes")
	e.RestartManager(t)
	require.Empty(t, policiesAfterAPass())
}

func TestNoTenantLooksSoundWhileItsNamespaceIsUnprotected(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x := e.Tenant(t, "")
	e.Proxy.Intercept(fixture.Forbid(func(r harness.Request) bool { return r.IsWrite() && r.Resource == "validatingadmissionpolicies" }))
	e.Object(t, "", "ValidatingAdmissionPolicy/zoperator-deletion").Delete()
	x.Fails(v1alpha1.ReasonPolicyNotEnforced, "zoperator-deletion").User().May("list pods")
	e.Proxy.Intercept(nil)
	x.Ready()
}

func TestTheManagerMayRepairAndRemoveEachOfItsAdmissionPolicies(t *testing.T) {
	e := fixture.Shared(t)
	live, err := cluster.Connect(e.Config)
	require.NoError(t, err)
	for _, kept := range live.AdmissionPolicies() {
		resource, _ := meta.UnsafeGuessKindToResource(kept.GroupVersionKind())
		for _, verb := range []string{"update", "delete"} {
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               "system:serviceaccount:" + tenancy.DefaultOperatorNamespace + ":" + tenancy.ManagerAccount,
				ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Group: resource.Group, Resource: resource.Resource, Name: kept.GetName()},
			}}
			require.NoError(t, e.Client.Create(t.Context(), review))
			require.True(t, review.Status.Allowed, "%s %s/%s", verb, kept.GetKind(), kept.GetName())
		}
	}
}
