//go:build compat

package compat

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// eachPolicy returns tenants whose objects carry the tracking ID, and a check of what deleting their application has done.
// Each has the further namespaces of those short names.
func eachPolicy(t *testing.T, a fixture.ArgoCD, name string, further ...string) (application fixture.Object, endedByPolicy func()) {
	spec := fixture.FullSpec
	if len(further) > 0 {
		spec += "namespaces: [{name: " + strings.Join(further, "}, {name: ") + "}]\n"
	}
	namespacesOf := func(x *fixture.Tenant) []*fixture.Tenant {
		all := []*fixture.Tenant{x}
		for _, short := range further {
			all = append(all, x.Further(short))
		}
		return all
	}
	orphan, graced, deleted := a.Env.Pick(t), a.Env.Pick(t), a.Env.Pick(t)
	application = a.Commit(name, map[*fixture.Tenant]string{orphan: spec + "deletionPolicy: Orphan", graced: spec + "deletionGracePeriod: 1d", deleted: spec})
	fixture.IsSyncedAnd(application, "Healthy")
	kept := slices.Concat(namespacesOf(orphan), namespacesOf(graced))
	var survivals []func()
	for _, in := range kept {
		require.Contains(t, in.Space().Get().GetAnnotations()[fixture.TrackingID], name+":", in.NS)
		survivals = append(survivals, in.KeepData())
	}
	return application, func() {
		application.Goes()
		for _, in := range namespacesOf(deleted) {
			in.Space().Goes()
		}
		for i, in := range kept {
			in.Goes()
			survivals[i]()
			in.Child("ResourceQuota/zoperator").Get()
			in.Child("NetworkPolicy/zoperator").Get()
			in.User().Answers(in.Name == orphan.Name, []string{"list pods"})
		}
	}
}

// previewsComeAndGo follows applications that hold a request, and in a later wave an object for its namespace.
func previewsComeAndGo(t *testing.T, a fixture.ArgoCD) {
	x := a.Env.Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 2}")
	const firstWave = `metadata: {annotations: {argocd.argoproj.io/sync-wave: "-1"}}`
	closed := x.Request("closed")
	content := closed.For.Child("ConfigMap/content")
	application := a.CommitManifests("closed", closed.With("{"+firstWave+", spec: {lifetime: 1h}}"), content.With("data: {a: b}"))
	fixture.IsSyncedAnd(application, "Healthy")
	content.Get()
	application.Delete()

	forgotten := x.Request("forgotten")
	fixture.IsSyncedAnd(a.CommitManifests("forgotten", forgotten.With("spec: {lifetime: 1h}")), "Healthy")
	uid := forgotten.Get().GetUID()
	age := int(time.Since(forgotten.Get().GetCreationTimestamp().Time).Seconds())
	expired := a.CommitManifests("forgotten", forgotten.With(fmt.Sprintf("spec: {lifetime: %ds}", age+20)))
	forgotten.For.Space().Goes()
	fixture.IsSyncedAnd(expired, "Degraded")
	require.Contains(t, fixture.Field(expired.Get(), "status.resources"), "Its lifetime is over")
	require.Equal(t, uid, forgotten.Get().GetUID())

	// A longer lifetime does not bring it back. Deleting the request does, since Argo CD makes a new one.
	a.CommitManifests("forgotten", forgotten.With("spec: {lifetime: 1h}"))
	forgotten.Is(v1alpha1.ReasonExpired)
	forgotten.Delete()
	forgotten.Ready()
	fixture.IsSyncedAnd(expired, "Healthy")

	application.Goes()
	closed.For.Space().Goes()
}

// selfHealLiftsNoQuarantine has Argo CD sync twice during one: to undo a hand edit, and for a commit.
func selfHealLiftsNoQuarantine(t *testing.T, a fixture.ArgoCD) {
	x := a.Env.Pick(t)
	application := a.Commit("suspect", map[*fixture.Tenant]string{x: "resourceQuota: {pods: 1}"})
	fixture.IsSyncedAnd(application, "Healthy")
	a.Env.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-1")
	x.Edit("resourceQuota: {pods: 9}").ComesToHave("spec.resourceQuota.pods", "1")
	fixture.IsSyncedAnd(application, "Healthy")
	fixture.IsSyncedAnd(a.Commit("suspect", map[*fixture.Tenant]string{x: "resourceQuota: {pods: 2}"}), "Suspended")
	x.IsQuarantined(true).User().MayNot("list pods")

	a.Env.MustZoperator(t, "quarantine", x.Name, "--lift")
	fixture.IsSyncedAnd(application, "Healthy")
	x.User().May("list pods")
}

func TestArgoCDSyncsTenantsReadsTheirHealthAndDeletesNoKeptNamespace(t *testing.T) {
	e := fixture.Dedicated(t)
	runRelease(t, e, toolbox.FirstRelease, "--owner-references")
	a := e.StartArgoCD(t)
	migrated, migratedEnded := eachPolicy(t, a, "migrated")
	upgrade(t, e)
	e.Idle(t, 3)
	fresh, freshEnded := eachPolicy(t, a, "fresh", "dev")

	x := e.Pick(t)
	fixture.IsSyncedAnd(a.Commit("health", map[*fixture.Tenant]string{x: "profile: missing"}), "Degraded")
	fixture.IsSyncedAnd(a.Commit("health", map[*fixture.Tenant]string{x: ""}), "Healthy")
	x.Pause()
	fixture.IsSyncedAnd(a.Commit("health", map[*fixture.Tenant]string{x: "resourceQuota: {pods: 1}"}), "Suspended")
	previewsComeAndGo(t, a)
	selfHealLiftsNoQuarantine(t, a)

	for _, application := range []fixture.Object{migrated, fresh} {
		fixture.IsSyncedAnd(application, "Healthy")
		application.Delete()
	}
	migratedEnded()
	freshEnded()
}

func TestArgoCDLosesNoDataUnderDefaultSettings(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	a := e.StartArgoCD(t)
	aPruneIsReverted(t, a)
	aMoveSurvivesTheOldOwnersReturn(t, a)
}

func aPruneIsReverted(t *testing.T, a fixture.ArgoCD) {
	const spec = fixture.Developers + "\nresourceQuota: {pods: 5}\nnamespaces: [{name: prod}]\nselfService: {maxNamespaces: 2}"
	x, bystander := a.Env.Pick(t), a.Env.Pick(t)
	application := a.Commit("teams", map[*fixture.Tenant]string{x: spec, bystander: ""})
	fixture.IsSyncedAnd(application, "Healthy")
	all := []*fixture.Tenant{x, x.Further("prod"), x.Ask("preview", "lifetime: 8h").Ready().For}
	var checks []func()
	for _, in := range all {
		checks = append(checks, in.KeepData())
	}
	stuck := x.Ask("stuck", "lifetime: 8h").Ready()
	stuck.For.HoldWithPod()
	stuck.Delete()
	stuck.For.IsListed(v1alpha1.NamespaceTerminating)

	a.Remove("teams", x.Object)
	a.Sync("teams", "Succeeded")
	x.Goes()
	for _, in := range all {
		in.GetsGracePeriod(fixture.Week).Developer().MayNot("list pods")
	}

	fixture.IsSyncedAnd(a.Commit("teams", map[*fixture.Tenant]string{x: spec}), "Healthy")
	for i, in := range all {
		in.Developer().May("create deployments.apps")
		require.Zero(t, in.Deadline())
		checks[i]()
	}
}

// aMoveSurvivesTheOldOwnersReturn follows a Namespace from Git that another operator's object owns, which a ClusterRole stands for.
func aMoveSurvivesTheOldOwnersReturn(t *testing.T, a fixture.ArgoCD) {
	x, owner := a.Env.Pick(t), a.Env.NewShared(t, "ClusterRole")
	a.CommitManifests("moving", owner.With("{}"), x.Space().With("metadata: {annotations: {"+v1alpha1.AnnotationAdopt+": "+x.Name+"}}"))
	own := func() {
		x.Space().Patch(fmt.Sprintf("metadata: {ownerReferences: [{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: %s, uid: %s, blockOwnerDeletion: true}]}", owner.Name, owner.Get().GetUID()))
	}
	own()
	dataSurvives := x.KeepData()
	a.Commit("moving", map[*fixture.Tenant]string{x: ""})
	x.Ready().HasNoWarning()

	// The other operator takes the namespace again while no manager runs, and its object is then pruned.
	a.Env.Manager.Kill()
	own()
	a.Remove("moving", owner)
	a.BeginSync("moving")
	// The owner waits for the namespace only if the garbage collector has heard of the reference by now.
	fixture.Eventually(t, func(c *assert.CollectT) {
		found, err := owner.Read()
		require.True(c, apierrors.IsNotFound(err) || err == nil && found.GetDeletionTimestamp() != nil)
	})
	a.Env.RunManager(t)
	owner.Goes()
	x.Space().Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.Empty(c, found.GetOwnerReferences())
	})
	dataSurvives()

	a.Remove("moving", x.Space())
	application := a.Sync("moving", "Failed")
	require.Contains(t, fixture.Field(application.Get(), "status.operationState"), v1alpha1.AnnotationAllowDeletion)
	dataSurvives()
	x.Ready()
}
