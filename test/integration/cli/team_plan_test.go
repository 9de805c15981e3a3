package cli

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestPlanAcceptsAndRefusesTheTeamsThatTheAPIServerDoes(t *testing.T) {
	e := fixture.Shared(t)
	var candidates []*unstructured.Unstructured
	for seed := range fixture.Seeds / 4 {
		layer, candidate := fixture.AnySpec(seed), e.Pick(t).Manifest("")
		for _, name := range []string{"identity", "frozen", "ownerReferences", "namespaces", "budget", "selfService"} {
			delete(layer, name)
		}
		switch spec := candidate.Object["spec"].(fixture.Fields); {
		case seed%3 == 0 && layer["resourceQuota"] != nil:
			spec["budget"] = layer["resourceQuota"]
		case seed%3 == 1:
			// A template has none of these, and most templates are to be valid.
			for _, name := range []string{"permissions", "clusterRoles", "secrets", "deletionPolicy", "deletionGracePeriod"} {
				if seed%4 > 0 {
					delete(layer, name)
				}
			}
			spec["selfService"] = fixture.Fields{"maxNamespaces": 1, "template": layer}
		default:
			layer["name"], spec["namespaces"] = "dev", []fixture.Fields{layer}
		}
		candidates = append(candidates, candidate)
	}
	for _, spec := range []string{
		"namespaces: [{name: home}]", "namespaces: [{name: a--b}]", "namespaces: [{name: a}, {name: a}]", "namespaces: [{name: " + strings.Repeat("a", 60) + "}]",
		"selfService: {maxNamespaces: 101}", "selfService: {maxNamespaces: 1, maxLifetime: 0d}", "selfService: {}", fixture.Inbound("siblings: [A]"), fixture.Inbound("siblings: [home]"),
	} {
		candidates = append(candidates, e.Pick(t).Manifest(spec))
	}
	for name, spec := range map[string]string{"a": "", "b": "lifetime: 2d", "c": "lifetime: 0h", "d": "members: []", "home": "", "a--b": "", "a.b": "", "A": ""} {
		candidates = append(candidates, e.Object(t, "default", "TenantNamespace/"+name).With("spec: {"+spec+"}"))
	}
	requireSameVerdicts(t, e, candidates)
}

// foretell returns what plan --live says of a tenant that is to have that spec, and whose present one came from kubectl apply too.
func foretell(x *fixture.Tenant, spec string) plan.Tenant {
	x.T.Helper()
	if stored := x.Blank(); x.API.Get(x.T.Context(), client.ObjectKeyFromObject(stored), stored) == nil {
		x.Annotate(corev1.LastAppliedConfigAnnotation, strconv.Quote(fixture.AsJSON(x.T, fixture.Fields{"spec": stored.Object["spec"]})))
	}
	result := x.Env.Plan(x.T, fixture.AsJSON(x.T, x.Manifest(spec).Object), "--live")
	require.Empty(x.T, result.Errors)
	if i := slices.IndexFunc(result.Tenants, func(tenant plan.Tenant) bool { return tenant.Name == x.Name }); i >= 0 {
		return result.Tenants[i]
	}
	return plan.Tenant{Action: plan.Unchanged}
}

func actionsOf(tenant plan.Tenant) map[string]plan.Action {
	actions := map[string]plan.Action{}
	for _, further := range tenant.Namespaces {
		actions[further.Name] = further.Action
	}
	return actions
}

// comesTrue waits until the namespace's objects are as the plan has them.
func comesTrue(in *fixture.Tenant, objects []plan.Object) {
	t := in.T
	t.Helper()
	for _, object := range objects {
		target := in.Child(object.Kind + "/" + object.Name)
		if object.Action == plan.Delete {
			target.Goes()
			continue
		}
		var manifest unstructured.Unstructured
		require.NoError(t, manifest.UnmarshalJSON(object.Manifest))
		target.Becomes(func(c *assert.CollectT, made *unstructured.Unstructured) {
			require.Subset(c, made.GetLabels(), manifest.GetLabels())
			// The API server fills in a Namespace's spec, and plan hides a SealedSecret's.
			for name := range fixture.Content(made) {
				if name != "metadata" && object.Kind != "Namespace" && object.Kind != "SealedSecret" {
					require.JSONEq(c, fixture.AsJSON(t, manifest.Object[name]), fixture.AsJSON(t, made.Object[name]), "%s of %s", name, object.Kind)
				}
			}
		})
	}
}

// change plans a spec, applies it, and holds the manager to the plan.
func change(x *fixture.Tenant, spec string) plan.Tenant {
	t := x.T
	t.Helper()
	planned := foretell(x, spec)
	if planned.Action == plan.Create {
		x.Apply(spec)
	} else {
		patch := `[{"op": "replace", "path": "/spec", "value": ` + fixture.AsJSON(t, x.Manifest(spec).Object["spec"]) + "}]"
		require.NoError(t, x.API.Patch(t.Context(), x.Blank(), client.RawPatch("application/json-patch+json", []byte(patch))))
	}
	comesTrue(x, planned.Objects)
	for _, further := range planned.Namespaces {
		comesTrue(x.At(further.Namespace), further.Objects)
	}
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.NotEqual(c, v1alpha1.Deploying, status.DeploymentStatus)
		for _, warning := range status.Warnings {
			require.Contains(c, planned.Warnings, plan.Warning{Code: warning.Reason, Message: warning.Message})
		}
	})
	for _, division := range planned.Budget {
		for _, share := range division.Shares {
			x.At(share.Namespace).Child("ResourceQuota/zoperator").ComesToHave("status.hard."+division.Resource, share.Amount)
		}
	}
	again := foretell(x, spec)
	require.Equal(t, plan.Unchanged, again.Action, "%+v", again)
	return planned
}

func TestPlanForetellsWhatTheManagerDoesToATeam(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	offer := func(pods string) string {
		return fixture.Developers + "\nselfService: {maxNamespaces: 2, template: {resourceQuota: {pods: " + pods + "}}}\n"
	}
	const prod = "{name: prod, serviceAccounts: [{name: app}], networkPolicy: [{allowTrafficFrom: {siblings: [dev]}}], resourceQuota: {pods: "
	planned := change(x, offer("1")+"budget: {pods: 20}\nnamespaces: [{name: dev}, {name: tmp, deletionPolicy: Delete, deletionGracePeriod: 0s, resourceQuota: {pods: 2}}, "+prod+"6}}]")
	require.Equal(t, map[string]plan.Action{"dev": plan.Create, "tmp": plan.Create, "prod": plan.Create}, actionsOf(planned))
	require.Equal(t, "2", planned.Budget[0].SelfService)
	var made []string
	for _, object := range planned.Namespaces[2].Objects[1:] {
		made = append(made, object.Kind+"/"+object.Name)
	}
	require.ElementsMatch(t, made, strings.Split(x.Further("prod").Space().Get().GetAnnotations()[v1alpha1.AnnotationInventory], ","))

	x.Ask("pr", "").Ready()
	x.Further("prod").Child("ServiceAccount/default").Appears()
	x.Further("prod").Child("Pod/a").Create("spec: {containers: [{name: c, image: none}]}")
	planned = change(x, offer("2")+"budget: {pods: 20}\nnamespaces: ["+prod+"0}}]")
	require.Equal(t, map[string]plan.Action{"dev": plan.Drop, "tmp": plan.Delete, "prod": plan.Update, "pr": plan.Update}, actionsOf(planned))
	x.Warns(v1alpha1.WarningNamespaceDropped).Warns(v1alpha1.WarningShareBelowUse).Warns(v1alpha1.WarningSiblingUnknown)
	require.Len(t, planned.Warnings, 3)
	x.Further("dev").Developer().MayNot("list pods")

	planned = change(x, offer("2")+"budget: {pods: 20}\nnamespaces: [{name: dev}, "+prod+"2}}]")
	require.Equal(t, map[string]plan.Action{"dev": plan.Create, "prod": plan.Update}, actionsOf(planned))
	require.Equal(t, plan.ExistingNamespace, planned.Warnings[0].Code)

	planned = change(x, offer("2")+"budget: {pods: 20}\nnamespaces: [{name: dev}, "+prod+"17}}]")
	require.Equal(t, []plan.Warning{{Code: v1alpha1.ReasonBudgetExceeded, Message: fixture.ReadyCondition(x.Fails(v1alpha1.ReasonBudgetExceeded).Status()).Message}}, planned.Warnings)
	require.Empty(t, planned.Namespaces, "no quota is raised")
}

func TestPlanLiveKnowsWhoseEachNamespaceIsAndWhichGoWithTheirTenant(t *testing.T) {
	e := fixture.Shared(t)
	x, other := e.Pick(t), e.Pick(t)
	x.Further("adopted").Space().Create("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + x.Name + "}}")
	x.Further("foreign").Space().Create("{}")
	const offer = fixture.Developers + "\nselfService: {maxNamespaces: 1}\n"
	planned := change(x, offer+"namespaces: [{name: made}, {name: adopted}, {name: foreign}, {name: dropped}]")
	require.Equal(t, map[string]plan.Action{"made": plan.Create, "adopted": plan.Create, "dropped": plan.Create}, actionsOf(planned))
	require.Equal(t, []string{plan.ExistingNamespace, v1alpha1.ReasonNamespaceConflict}, []string{planned.Warnings[0].Code, planned.Warnings[1].Code})
	x.Edit("namespaces: [{name: made}, {name: adopted}]").Ready().Ask("pr", "").Ready()
	require.Contains(t, foretell(other, "namespaces: [{name: a, namespace: {name: "+x.Further("pr").NS+"}}]").Warnings[0].Message, `belongs to the tenant "`+x.Name)

	other.Apply("members: [{kind: ServiceAccount, name: ci, namespace: " + x.Further("made").NS + ", role: admin}]").Ready()
	result := e.Plan(t, fixture.AsJSON(t, other.Get().Object), "--live", "--prune")
	for _, tenant := range result.Tenants {
		if tenant.Name == x.Name {
			planned = tenant
		}
	}
	require.Equal(t, map[string]plan.Action{"made": plan.Delete, "dropped": plan.Delete, "pr": plan.Delete, "adopted": plan.Release}, actionsOf(planned))
	require.Subset(t, result.Summary.DeletedNamespaces, []string{x.NS, x.Further("made").NS, x.Further("dropped").NS, x.Further("pr").NS})
	borrower := result.Tenants[slices.IndexFunc(result.Tenants, func(tenant plan.Tenant) bool { return tenant.Name == other.Name })]
	account := x.Further("made").NS + "/ci"
	require.Equal(t, []plan.Access{{Kind: "ServiceAccount", Name: account, Role: "admin"}, {Kind: "Group", Name: "developers", Role: "admin", Via: account}}, borrower.Access)

	x.Delete()
	x.Goes()
	for _, further := range planned.Namespaces {
		if further.Action == plan.Delete {
			x.At(further.Namespace).Space().Goes()
		} else {
			require.Nil(t, x.At(further.Namespace).Space().Get().GetDeletionTimestamp())
		}
	}
}

func TestPlanLiveKnowsThatAHandoverKeepsADroppedNamespace(t *testing.T) {
	e := fixture.Shared(t)
	x, heir := e.Tenant(t, "namespaces: [{name: dev, deletionPolicy: Delete, deletionGracePeriod: 1d}]"), e.Pick(t)
	dev := x.Further("dev")
	require.Equal(t, map[string]plan.Action{"dev": plan.Delete}, actionsOf(foretell(x, "")))
	dev.Space().Patch("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + heir.Name + "}}")
	wanted := "namespaces: [{name: dev, namespace: {name: " + dev.NS + "}}]"
	require.Contains(t, foretell(heir, wanted).Warnings[0].Message, "still belongs to the tenant")
	require.Equal(t, map[string]plan.Action{"dev": plan.Drop}, actionsOf(foretell(x, "")))

	uid := dev.Space().Get().GetUID()
	x.Edit("namespaces: null").Ready()
	require.Equal(t, plan.ExistingNamespace, change(heir, wanted).Warnings[0].Code)
	heir.Ready()
	require.Equal(t, uid, dev.Space().Get().GetUID())
}

func TestPlanLiveRepeatsThatARequestIsMissing(t *testing.T) {
	const offer = fixture.Developers + "\nselfService: {maxNamespaces: 1}"
	x := fixture.Shared(t).Tenant(t, offer)
	x.Ask("pr", "").Ready()
	x.DeleteNamespace()
	x.Warns(v1alpha1.WarningNamespaceRecreated).Warns(v1alpha1.WarningRequestMissing)
	planned := foretell(x, offer)
	require.Empty(t, planned.Namespaces)
	require.True(t, slices.ContainsFunc(planned.Warnings, func(warning plan.Warning) bool { return warning.Code == v1alpha1.WarningRequestMissing }), planned.Warnings)
}
