package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/manifests"
)

func unknownFields(count int) string {
	var fields strings.Builder
	for i := range count {
		fmt.Fprintf(&fields, "f%d: 1\n", i)
	}
	return fields.String()
}

func TestErrorsOfAllObjectsShareALimit(t *testing.T) {
	withErrors := func(count int) []manifests.Problem {
		return planFor("", tenantYAML("a", unknownFields(count-10))+tenantYAML("b", unknownFields(10))).Errors
	}
	at, past := withErrors(manifests.MostProblems), withErrors(manifests.MostProblems+1)
	require.Len(t, at, manifests.MostProblems)
	require.False(t, at[len(at)-1].Fatal)
	require.Len(t, past, manifests.MostProblems+1)
	require.EqualError(t, past[len(past)-1], "new.yaml: takes the input past its limit of 50000 errors; the rest is not checked")
	require.True(t, past[len(past)-1].Fatal)
}

func TestAnOverlongListOrMapIsOneErrorAndNotOneForEachEntry(t *testing.T) {
	for spec, want := range map[string]string{
		"members: [" + strings.Repeat("1,", 2000) + "]":                                     "spec.members: Too many: must have at most 256 items",
		"resourceQuota: {" + strings.ReplaceAll(unknownFields(2000), "\n", ", ") + "}":      "spec.resourceQuota: Too many: must have at most 64 items",
		"resourceQuota: {a: {" + strings.ReplaceAll(unknownFields(2000), "\n", ", ") + "}}": "spec.resourceQuota.a: Invalid value: \"object\": must be of type integer or string",
		strings.Repeat("k", 512) + ": 1":                                                    "Forbidden: unknown field",
		strings.Repeat("k", 513) + ": 1":                                                    "document 1: Forbidden: a key is longer than the limit of 512 bytes",
	} {
		problems := planFor("", tenantYAML("a", spec)).Errors
		require.Len(t, problems, 1, want)
		require.ErrorContains(t, problems[0], want)
	}
}

func TestALargeObjectWithManyErrorsHasOnlyItsFirstListed(t *testing.T) {
	withErrors := func(count int) []manifests.Problem {
		spec := "members:\n"
		for i := range 256 {
			spec += fmt.Sprintf("- {kind: User, name: u%d, role: %s}\n", i, map[bool]string{true: "boss", false: "admin"}[i < count])
		}
		return planFor("", tenantYAML("a", spec)).Errors
	}
	require.Empty(t, withErrors(0))
	at, past := withErrors(100), withErrors(256)
	require.ErrorContains(t, at[100], "some validation rules were not checked")
	require.Len(t, past, 101)
	require.Equal(t, at[:100], past[:100])
}

func TestAPlanCountsAProfileOnceForEachTenant(t *testing.T) {
	const member = "{kind: User, name: u, role: admin}"
	text := profileYAML("members: ["+member+"]") + tenantYAML("a", "profile: p") + tenantYAML("b", "profile: p")
	after, problems := Admit(t.Context(), manifests.Parse("new.yaml", []byte(text)), NewWorld())
	require.Empty(t, problems)
	size := 2 * planFor("", text).Tenants[0].size()
	require.Greater(t, size, 2*planFor("", profileYAML("")+tenantYAML("a", "profile: p")).Tenants[0].size())

	_, err := compareWithin(size, NewWorld(), after, Options{Manifests: true})
	require.NoError(t, err)
	_, err = compareWithin(size-1, NewWorld(), after, Options{Manifests: true})
	require.ErrorIs(t, err, errTooLarge)
}

func TestEachEntryCountsTowardsTheLimitOfNamespaces(t *testing.T) {
	world, team := NewWorld(), &v1alpha1.UserConfig{Spec: v1alpha1.UserConfigSpec{Namespaces: make([]v1alpha1.NamespaceEntry, 49)}}
	for i := range mostNamespaces / 50 {
		world.Tenants[fmt.Sprint("t", i)] = team
	}
	world.Tenants["last"] = &v1alpha1.UserConfig{}
	_, err := Compare(NewWorld(), world, Options{})
	require.ErrorIs(t, err, errTooManyNamespaces)
	_, err = Compare(world, NewWorld(), Options{})
	require.ErrorIs(t, err, errTooManyNamespaces)
}
