// Package mutation tests policy on an API server that has MutatingAdmissionPolicy and image volumes, which 1.31 lacks.
package mutation

import (
	"context"
	"testing"

	"github.com/zoperator/zoperator/api/v1alpha1"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }

func start(ctx context.Context) (*harness.Cluster, error) {
	return harness.StartWith(ctx, "--feature-gates=MutatingAdmissionPolicy=true,ImageVolume=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true")
}

func TestOnlyANodeSelectorWaitsForTheMutatingPolicy(t *testing.T) {
	e := fixture.DedicatedFrom(t, start)
	e.Proxy.Intercept(fixture.Forbid(func(asked harness.Request) bool {
		return asked.IsWrite() && asked.Resource == "mutatingadmissionpolicybindings"
	}))
	e.RunManager(t)
	x := e.Tenant(t, "policy: {registries: [docker.io]}")
	selective := e.Pick(t).Apply("policy: {nodeSelector: {pool: a}}").Fails(v1alpha1.ReasonPolicyNotEnforced, "MutatingAdmissionPolicyBinding")
	selective.User().MayNot("list pods")
	x.Edit("policy: {registries: [quay.io]}").Ready()
}

func TestTheNodeSelectorIsAddedToPodsAndImageVolumesCount(t *testing.T) {
	e := fixture.DedicatedFrom(t, start).RunManager(t)
	x := e.Tenant(t, "clusterRoles: [admin]\nnamespace: {podSecurity: privileged}\npolicy: {registries: [docker.io], nodeSelector: {example.com/pool: shared}}")
	unselective := e.Tenant(t, "clusterRoles: [admin]\npolicy: {}")
	e.Manager.Stop()
	create := func(x *fixture.Tenant, fields string) (selector string, _ error) {
		pod := x.Child("Pod/probe").With("spec: {containers: [{name: c, image: none}], " + fields + "}")
		err := x.User().Create(t.Context(), pod, client.DryRunAll)
		return fixture.Field(pod, "spec.nodeSelector"), err
	}
	gets := func(x *fixture.Tenant, fields, want string) {
		fixture.Eventually(t, func(c *assert.CollectT) {
			selector, err := create(x, fields)
			require.NoError(c, err)
			require.Equal(c, want, selector)
		})
	}
	gets(x, "", "map[example.com/pool:shared]")
	gets(x, "nodeSelector: {zone: a}", "map[example.com/pool:shared zone:a]")
	gets(unselective, "", "<nil>")
	_, err := create(x, "nodeSelector: {example.com/pool: gpu}")
	require.ErrorContains(t, err, "policy.nodeSelector")

	// The template stays as it was written, or GitOps would see drift.
	web := x.Child("Deployment/web").By(x.User()).Create("spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: none}]}}}")
	web.ComesToHave("status.replicas", "1")
	require.Equal(t, "<nil>", fixture.Field(web.Get(), "spec.template.spec.nodeSelector"))

	gets(x, "volumes: [{name: v, image: {reference: data}}]", "map[example.com/pool:shared]")
	_, err = create(x, "volumes: [{name: v, image: {reference: evil.example/data}}]")
	require.ErrorContains(t, err, `the image "evil.example/data"`)

	before := len(e.Writes())
	e.RunManager(t).Idle(t, 2)
	require.Len(t, e.Writes(), before, "the mutating policy is stored as it is declared")
}
