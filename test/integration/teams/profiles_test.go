package teams

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func hasPods(in *fixture.Tenant, pods string) {
	in.T.Helper()
	in.Child("ResourceQuota/zoperator").ComesToHave("spec.hard.pods", pods)
}

func TestProdsRulesAreWrittenOnce(t *testing.T) {
	e := fixture.Shared(t)
	rules := e.Profile(t, `resourceQuota: {pods: 7}, namespace: {podSecurity: restricted}, deletionPolicy: Retain,
		members: [{kind: Group, name: developers, role: viewer}, {kind: Group, name: sre, role: admin}]`)
	small := e.Profile(t, "resourceQuota: {pods: 1}")
	spec := fmt.Sprintf(fixture.Developers+`
		resourceQuota: {pods: 3}
		deletionGracePeriod: 0s
		selfService: {maxNamespaces: 1, template: {profiles: [%s]}}
		namespaces: [{name: dev}, {name: prod, profiles: [%s]}, {name: big, profiles: [%[2]s], resourceQuota: {pods: 9}}]`, small.Name, rules.Name)
	x, y := e.Tenant(t, spec).HasNoWarning(), e.Tenant(t, spec)
	dev, prod, preview := x.Further("dev"), x.Further("prod"), x.Ask("pr-1", "").Ready().For
	for in, pods := range map[*fixture.Tenant]string{x: "3", dev: "3", prod: "7", x.Further("big"): "9", preview: "1"} {
		hasPods(in, pods)
	}
	x.Developer().May(deploy).In(dev).May(deploy).In(prod).May(look).MayNot(deploy)
	sre := prod.As("sam", "sre").May("get secrets")
	sre.In(x).MayNot(look).In(dev).MayNot(look).In(preview).MayNot(look)
	require.Regexp(t, "resourceQuota.pods +profile "+rules.Name+` +"7"`, e.MustZoperator(t, "explain", x.Name))

	rules.Patch("spec: {resourceQuota: {pods: 8}, members: [{kind: Group, name: developers, role: viewer}]}")
	hasPods(prod, "8")
	hasPods(y.Further("prod"), "8")
	sre.MayNot(look)

	survives := y.Further("prod").KeepData()
	y.Delete()
	y.Further("dev").Space().Goes()
	y.Goes()
	survives()
	require.Zero(t, y.Further("prod").Deadline())
}

func TestALostProfileOfAnEntryKeepsItsGuardrailsAndGivesNobodyMore(t *testing.T) {
	e := fixture.Shared(t)
	const spec = "resourceQuota: {pods: 7}, members: [{kind: Group, name: developers, role: viewer}, {kind: Group, name: sre, role: admin}]"
	rules := e.Profile(t, spec)
	x := e.Tenant(t, fixture.Developers+"\nnamespaces: [{name: prod, profiles: ["+rules.Name+"]}]")
	prod := x.Further("prod")
	sre := prod.As("sam", "sre").May(look)

	rules.Delete()
	x.Fails(v1alpha1.ReasonProfileUnavailable, rules.Name)
	sre.MayNot(look)
	prod.Developer().MayNot(deploy).In(x).May(deploy)
	hasPods(prod, "7")

	// A mistyped name must not leave a new prod to the developers.
	x.Edit("namespaces: [{name: prod, profiles: [" + rules.Name + "]}, {name: prod2, profiles: [mistyped]}]").Fails(v1alpha1.ReasonProfileUnavailable)
	x.Further("prod2").Developer().MayNot(deploy)
	rules.Create("spec: {" + spec + "}")
	sre.May(look)
	e.Tenant(t, "selfService: {maxNamespaces: 1, template: {profiles: [mistyped]}}").Warns(v1alpha1.WarningTemplateProfileMissing, "mistyped")
}

func TestCommonMetadataIsOnEveryNamespaceAndInUsage(t *testing.T) {
	e := fixture.Shared(t)
	profile := e.Profile(t, "commonLabels: {division: retail, cost-center: none}")
	x := e.Tenant(t, offering+`profile: `+profile.Name+`
		resourceQuota: {pods: 3}
		commonLabels: {cost-center: cc-1}
		commonAnnotations: {example.com/owner: "Ann, Bob"}
		namespaces: [{name: dev}, {name: lab, namespace: {labels: {cost-center: cc-2}}}]`)
	all := map[*fixture.Tenant]string{x: "cc-1", x.Further("dev"): "cc-1", x.Further("lab"): "cc-2", x.Ask("pr-1", "").Ready().For: "cc-1"}
	table, csv := e.MustZoperator(t, "usage", x.Name, "--label", "cost-center"), e.MustZoperator(t, "usage", x.Name, "--label", "cost-center,division", "-o", "csv")
	for in, center := range all {
		seen := in.Space().By(in.Developer().May(look)).Get()
		require.Subset(t, seen.GetLabels(), map[string]string{"cost-center": center, "division": "retail"})
		require.Equal(t, "Ann, Bob", seen.GetAnnotations()["example.com/owner"])
		require.Regexp(t, in.NS+" .* "+center+"\n", table)
		require.Regexp(t, ","+in.NS+",.*,"+center+",retail\n", csv)
	}

	x.Edit("commonLabels: null, commonAnnotations: null").Ready()
	dev := x.Further("dev").Space().Get()
	require.Equal(t, "none", dev.GetLabels()["cost-center"])
	require.NotContains(t, dev.GetAnnotations(), "example.com/owner")
	require.ErrorContains(t, x.TryPatch("spec: {commonLabels: {pod-security.kubernetes.io/enforce: privileged}}"), "spec.commonLabels")
	require.ErrorContains(t, x.TryPatch("spec: {commonAnnotations: {"+v1alpha1.AnnotationAllowDeletion+": 'true'}}"), "spec.commonAnnotations")
}

func TestAnOnCallGrantEndsAndLeavesTheStandingRole(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	onCall := func(until time.Time) string {
		return "namespaces: [{name: prod, members: [" + fixture.Expiring("ann", "admin", until) + ", " + fixture.Expiring(x.Name, "viewer", until) + "]}]"
	}
	x.Apply("clusterRoles: [developer]\nmembers: [" + memberAs("ann", "viewer") + "]\n" + onCall(fixture.Later())).Ready()
	prod := x.Further("prod")
	ann := prod.As("ann").May("get secrets")
	annStays, leadStays := ann.KeepsAsking(look, nil), prod.User().KeepsAsking(deploy, nil)

	end := fixture.Soon()
	x.Edit(onCall(end))
	ann.LosesAccessAt(end, "get secrets")
	x.Revisit()
	annStays()
	leadStays()
}
