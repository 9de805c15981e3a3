package api

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestTheServerAndPlanJudgeAmountsInEveryLayerAndInTheBudget(t *testing.T) {
	e := fixture.Shared(t)
	sentences := map[string]string{
		"budget: {pods: 1, memory: 8GB}": `spec.budget.memory: "8GB" is not an amount`,
		`budget: {pods: "0.5"}`:          "spec.budget: pods takes a whole number",
	}
	for layer, around := range map[string]string{
		"spec.namespaces[prod]":     "namespaces: [{name: dev, resourceQuota: {pods: 1}}, {name: prod, %s}]",
		"spec.selfService.template": "selfService: {maxNamespaces: 1, template: {%s}}",
	} {
		for mistake, sentence := range map[string]string{
			"resourceQuota: {cpu: 1, memory: 8GB}":            `.resourceQuota.memory: "8GB" is not an amount`,
			"resourceQuota: {limits.example.com/gpu: 500m}":   ".resourceQuota: limits.example.com/gpu takes a whole number",
			fixture.Limit("max: {memory: 512 Mi}"):            `.limitRange.limits[0].max.memory: "512 Mi" is not an amount`,
			fixture.Limit("min: {cpu: 1K}, max: {cpu: 1}"):    `.limitRange.limits[0].min.cpu: "1K" is not an amount`,
			"limitRange: {claims: {max: 8GB}}":                `.limitRange.claims.max: "8GB" is not an amount`,
			"limitRange: {claims: {min: 1Gi, max: 1G}}":       ".limitRange.claims.min: must not be above max",
			fixture.Limit("default: {cpu: 2}, max: {cpu: 1}"): ".limitRange.limits[0].default: must not be above max",
		} {
			sentences[fmt.Sprintf(around, mistake)] = layer + sentence
		}
	}
	var input strings.Builder
	specs := fixture.SortedKeys(sentences)
	for _, spec := range specs {
		x := e.Pick(t)
		require.ErrorContains(t, admit(x, spec), sentences[spec])
		input.WriteString(fixture.AsJSON(t, x.Manifest(spec).Object))
	}
	problems := e.Plan(t, input.String()).Errors
	require.Len(t, problems, len(specs))
	for i, spec := range specs {
		require.ErrorContains(t, problems[i], sentences[spec])
	}
}

// The API server stops an expression at a limit of cost, which grows with the number and the length of keys and amounts.
func TestATeamWithEveryAmountThatItCanHaveIsJudgedInFull(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	const longest = "999999999999999999.999999999m"
	quota := func(amount string) fixture.Fields {
		keys := fixture.Fields{}
		for i := range 64 {
			keys[fmt.Sprintf("%s.kubernetes.io/%063d", strings.Repeat("a", 239), i)] = amount
		}
		return keys
	}
	admitWith := func(amount, last string) error {
		all := fixture.Fields{"cpu": longest, "memory": longest, "ephemeral-storage": longest}
		layer := func(fields fixture.Fields) fixture.Fields {
			fields["resourceQuota"] = quota(amount)
			fields["limitRange"] = fixture.Fields{
				"limits": []fixture.Fields{{"type": "Container", "min": all, "defaultRequest": all, "default": all, "max": all}}, "claims": fixture.Fields{"min": longest, "max": longest},
			}
			return fields
		}
		var entries []fixture.Fields
		for i := range 64 {
			entries = append(entries, layer(fixture.Fields{"name": fmt.Sprint("n", i)}))
		}
		manifest := x.Manifest("")
		spec, budget := layer(manifest.Object["spec"].(fixture.Fields)), quota(amount)
		delete(budget, fixture.SortedKeys(budget)[0])
		budget["memory"] = last
		spec["namespaces"], spec["budget"], spec["selfService"] = entries, budget, fixture.Fields{"maxNamespaces": 100, "template": layer(fixture.Fields{})}
		return x.API.Create(t.Context(), manifest, client.DryRunAll)
	}
	require.NoError(t, admitWith(longest, "8Gi"))
	// A fraction of this length is tried against both patterns.
	require.ErrorContains(t, admitWith("12345.123456789", "8GB"), `spec.budget.memory: "8GB" is not an amount`)
	require.NoError(t, admitWith("12345.123456789", "8Gi"))
	require.ErrorContains(t, admitWith("8GB", "8GB"), "many amounts are not valid")
}
