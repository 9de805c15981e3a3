package api

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const twoMembers = "members: [{kind: User, name: leaver, role: admin}, {kind: User, name: stayer, role: admin}]\n"

func TestAnAmountThatNoPolicyRefusedIsAnErrorAndLosesNothing(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	tenants := map[string]*fixture.Tenant{}
	mistakes := map[string]string{
		"resourceQuota: {memory: 8GB}":                `spec.resourceQuota.memory: "8GB" is not an amount`,
		`resourceQuota: {pods: "0.5"}`:                "pods takes a whole number",
		fixture.Limit("min: {cpu: 2}, max: {cpu: 1}"): "min: must not be above max",
	}
	var intact []func()
	for mistake := range mistakes {
		x := e.Tenant(t, twoMembers+"resourceQuota: {pods: 5}\n"+fixture.Limit("max: {cpu: 1}"))
		x.Child("ResourceQuota/zoperator").Becomes(fixture.QuotaIsCounted)
		tenants[mistake], intact = x, append(intact, x.KeepData(), fixture.Untouched(x.Child("LimitRange/zoperator")))
	}
	e.Manager.Stop()
	const dev, offer = "{name: dev, resourceQuota: {memory: 8GB}, limitRange: {limits: [{type: Container, max: {cpu: 1K}}]}}", "selfService: {maxNamespaces: 0, template: {resourceQuota: {cpu: 1K}}}"
	team := e.Pick(t)
	e.Object(t, "", "ValidatingAdmissionPolicyBinding/zoperator-amounts").Delete()
	for mistake, x := range tenants {
		fixture.Eventually(t, func(c *assert.CollectT) { require.NoError(c, x.TryPatch("spec: {"+mistake+"}")) })
	}
	team.Apply("{budget: {memory: 8GB}, namespaces: [" + dev + "], " + offer + "}")
	e.RunManager(t).AwaitAmountsPolicy(t)

	// An entry is known by its name, wherever it stands.
	for spec, admitted := range map[string]bool{
		"budget: {memory: 8GB, pods: 1}, namespaces: [{name: new}, " + dev + "], " + offer: true,
		"budget: {memory: 9GB}": false,
		"namespaces: [" + strings.Replace(dev, "dev", "new", 1) + "]": false,
		"namespaces: [" + strings.Replace(dev, "1K", "2K", 1) + "]":   false,
		strings.Replace(offer, "cpu: 1K", "memory: 1K, cpu: 1K", 1):   false,
	} {
		patch := client.RawPatch(types.MergePatchType, []byte(fixture.AsJSON(t, team.Manifest("{"+spec+"}").Object)))
		require.Equal(t, admitted, e.Client.Patch(t.Context(), team.Blank(), patch, client.DryRunAll) == nil, spec)
		require.Equal(t, admitted, e.Plan(t, fixture.AsJSON(t, team.Manifest("{"+spec+"}").Object), "--live").Valid, spec)
	}

	for mistake, x := range tenants {
		x.Fails(v1alpha1.ReasonSpecInvalid, mistakes[mistake])
		require.Equal(t, "map[pods:5]", fixture.Field(x.Child("ResourceQuota/zoperator").Get(), "spec.hard"))
		// The stored mistake blocks no other edit, for the server and for plan alike.
		x.Edit("members: [{kind: User, name: stayer, role: admin}, {kind: User, name: newcomer, role: admin}]").Fails(v1alpha1.ReasonSpecInvalid)
		require.True(t, e.Plan(t, fixture.AsJSON(t, x.Get().Object), "--live").Valid)
		x.As("leaver").MayNot("list pods")
		x.As("stayer").May("list pods")
		x.As("newcomer").MayNot("list pods")
	}
	for _, check := range intact {
		check()
	}
	for _, x := range tenants {
		x.Delete()
	}
	for _, x := range tenants {
		x.Goes()
	}
}

func TestAnUndecodableObjectStallsNoOtherAndLosesNothing(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	profile, addon := e.Profile(t, "members: [{kind: Group, name: sre, role: viewer}]"), e.Addon(t, fixture.ConfigOnly)
	x, unclear := e.Tenant(t, twoMembers+"resourceQuota: {pods: 5}"), e.Tenant(t, "deletionPolicy: Orphan")
	layered, extended := e.Tenant(t, "profile: "+profile.Name), e.Tenant(t, addon.At("v1", ""))
	survives := unclear.KeepData()
	for _, plural := range []string{"userconfigs", "tenantprofiles", "tenantaddons"} {
		e.MustKubectl(t, "patch", "crd", plural+".myoperator.01cloud.io", "--type=json", "--patch",
			`[{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema", "value": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}]`)
	}
	for object, patch := range map[fixture.Object]string{
		x.Object:       "spec: {frozen: 1, members: [{kind: User, name: stayer, role: admin}, {kind: User, name: newcomer, role: admin}, {kind: User, name: a, role: admin, expiresAt: soon}]}",
		unclear.Object: "spec: {deletionPolicy: [Orphan]}",
		profile:        "spec: {networkPolicy: none, members: []}",
		addon:          "spec: {channels: 5}",
	} {
		fixture.Eventually(t, func(c *assert.CollectT) { require.NoError(c, object.TryPatch(patch)) })
	}
	// The watch has met them. After a restart, the list does.
	x.As("leaver").MayNot("list pods")
	e.RestartManager(t)
	other := e.Tenant(t, "clusterRoles: [viewer]")

	stalled := func(x *fixture.Tenant, words string) {
		fixture.Eventually(t, func(c *assert.CollectT) {
			require.Regexp(c, fmt.Sprintf(`%s .* Error .*%s`, x.Name, words), e.MustZoperator(t, "status"))
		})
	}
	stalled(x, `The UserConfig has a value of the wrong type or form in spec.frozen, spec.members\[2\]`)
	stalled(layered, "The TenantProfile "+profile.Name+" has a value of the wrong type or form in spec.networkPolicy")
	stalled(extended, "spec.channels")
	x.As("stayer").May("list pods")
	x.As("newcomer").MayNot("list pods")
	x.As("a").MayNot("list pods")
	layered.As("someone", "sre").MayNot("list pods")
	require.Equal(t, "1", fixture.Field(x.Get(), "spec.frozen"), "the manager wrote no spec back")
	require.True(t, e.Plan(t, fixture.AsJSON(t, other.Manifest("").Object), "--live").Valid)

	unclear.Delete()
	unclear.Goes()
	survives()
	x.Edit("frozen: null, " + twoMembers).Ready()
	e.MustZoperator(t, "uninstall", "--policy", "orphan")
	layered.Delete()
	layered.Goes()
}
