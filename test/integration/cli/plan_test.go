package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestPlanAcceptsAndRefusesWhatTheAPIServerDoes(t *testing.T) {
	e := fixture.Shared(t)
	var candidates []*unstructured.Unstructured
	for seed := range fixture.Seeds {
		spec, candidate := fixture.AnySpec(fixture.Seeds+seed), e.Pick(t).With("{}")
		if candidate.Object["spec"] = spec; seed%4 == 0 {
			delete(spec, "identity")
			candidate.SetKind("TenantProfile")
		}
		candidates = append(candidates, candidate)
	}
	for spec := range fixture.InvalidSpecs {
		candidates = append(candidates, e.Pick(t).Manifest(spec))
	}
	requireSameVerdicts(t, e, candidates)
}

func requireSameVerdicts(t *testing.T, e *fixture.Env, candidates []*unstructured.Unstructured) {
	t.Helper()
	var input strings.Builder
	for _, candidate := range candidates {
		input.WriteString(fixture.AsJSON(t, candidate.Object) + "\n")
	}
	refused := map[int]bool{}
	for _, problem := range e.Plan(t, input.String()).Errors {
		refused[problem.Document] = true
	}
	for i, candidate := range candidates {
		text := fixture.AsJSON(t, candidate.Object)
		err := e.Client.Create(t.Context(), candidate, client.DryRunAll, client.FieldValidation("Strict"))
		require.Equal(t, err != nil, refused[i+1], "%s\n%v", text, err)
	}
	require.Less(t, len(refused), len(candidates)*3/4)
}

func TestPlansObjectsAreThoseThatTheManagerThenMakes(t *testing.T) {
	e := fixture.Shared(t)
	profile := e.Profile(t, "resourceQuota: {services: 5}, members: [{kind: Group, name: sre, role: admin}], addons: [{name: "+e.Addon(t, fixture.ConfigOnly).Name+", version: v1}]")
	tenants := map[string]*fixture.Tenant{}
	var input strings.Builder
	var accepted []*unstructured.Unstructured
	for seed := 2 * fixture.Seeds; len(accepted) < 25; seed++ {
		x, spec := e.Pick(t), fixture.AnySpec(seed)
		if seed%2 == 0 {
			spec["profile"] = profile.Name
		}
		candidate := x.Blank()
		require.NoError(t, candidate.UnmarshalJSON([]byte(fixture.AsJSON(t, fixture.Fields{"apiVersion": candidate.GetAPIVersion(), "kind": x.Kind, "metadata": fixture.Fields{"name": x.Name}, "spec": spec}))))
		if e.Client.Create(t.Context(), candidate.DeepCopy(), client.DryRunAll) == nil {
			tenants[x.Name], accepted = x, append(accepted, candidate)
			input.WriteString(fixture.AsJSON(t, candidate.Object))
		}
	}
	planned := e.Plan(t, input.String(), "--live")
	for _, candidate := range accepted {
		require.NoError(t, e.Client.Create(t.Context(), candidate))
	}

	compared := 0
	for _, foretold := range planned.Tenants {
		x := tenants[foretold.Name]
		if x == nil {
			continue // Another test's, with a warning.
		}
		compared++
		x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
			require.Len(c, status.Resources, len(foretold.Objects))
		})
		comesTrue(x, foretold.Objects)
	}
	require.Equal(t, len(accepted), compared)
	for _, after := range e.Plan(t, input.String(), "--live").Tenants {
		require.True(t, tenants[after.Name] == nil || after.Action == plan.Unchanged, "%+v", after)
	}
}

func TestPlanLiveKnowsTheClustersNamespacesAndReadsKubectlsOutput(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	made, adopted, blocked := e.Tenant(t, fixture.FullSpec+"ownerReferences: true"), e.Pick(t), e.Pick(t)
	adopted.Space().Create("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + adopted.Name + "}}")
	adopted.Apply("").Ready()
	blocked.Space().Create("{}")

	dump := e.MustKubectl(t, "get", "userconfigs", "-o", "yaml", "--show-managed-fields")
	require.Equal(t, plan.Summary{Unchanged: 2, Warnings: 1, DeletedNamespaces: []string{}}, e.Plan(t, dump, "--live", "--prune").Summary)

	result := e.Plan(t, fixture.AsJSON(t, blocked.Manifest("").Object), "--live", "--prune")
	require.Equal(t, []string{made.NS}, result.Summary.DeletedNamespaces)
	require.Equal(t, v1alpha1.ReasonNamespaceConflict, result.Tenants[2].Warnings[0].Code)

	result = e.Plan(t, fixture.AsJSON(t, made.Manifest("namespace: {name: moved}").Object), "--live")
	require.Equal(t, "spec.namespace.name", result.Errors[0].Path)
}
