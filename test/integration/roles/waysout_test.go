package roles

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// wayOut is tried for real, not as a dry run.
type wayOut struct {
	what string
	// ownerMay says that an owner's rights allow it, so that only the guard can refuse it.
	ownerMay bool
	try      func() error
}

func waysOutOfNamespace(x *fixture.Tenant, who fixture.Subject) []wayOut {
	ctx, space := x.T.Context(), x.Space().By(who)
	unlabelled := func(subresource string) func() error {
		return func() error {
			namespace := &corev1.Namespace{}
			require.NoError(x.T, x.API.Get(ctx, client.ObjectKey{Name: x.NS}, namespace))
			namespace.Labels, namespace.Spec.Finalizers = nil, nil
			return who.SubResource(subresource).Update(ctx, namespace)
		}
	}
	patch := func(fields string) func() error { return func() error { return space.TryPatch(fields) } }
	return []wayOut{
		{"lift Pod Security", false, patch("metadata: {labels: {pod-security.kubernetes.io/enforce: privileged}}")},
		{"remove the guard's label", false, patch("metadata: {labels: {" + v1alpha1.LabelGuard + ": null}}")},
		{"rewrite the record", false, patch("metadata: {annotations: {" + v1alpha1.AnnotationEgress + ": null}}")},
		{"remove the labels through status", false, unlabelled("status")},
		{"remove the labels through finalize", false, unlabelled("finalize")},
		{"delete the Namespace", false, func() error { return who.Delete(ctx, space.Blank()) }},
		{"raise the quota's status", false, func() error {
			return who.Status().Patch(ctx, x.Child("ResourceQuota/zoperator").Blank(), client.RawPatch(client.Merge.Type(), []byte(`{"status": {"hard": {"pods": "99"}}}`)))
		}},
	}
}

func waysOutOfObjects(x *fixture.Tenant, who fixture.Subject) (ways []wayOut) {
	ctx := x.T.Context()
	for _, ref := range []string{"ResourceQuota/zoperator", "LimitRange/zoperator", "NetworkPolicy/zoperator", "Role/zoperator-permissions", "RoleBinding/zoperator-viewer"} {
		ours := x.Child(ref).By(who)
		ownerMay := ours.Kind != "ResourceQuota" && ours.Kind != "LimitRange"
		content := map[string]string{"RoleBinding": binding("viewer", "{kind: ServiceAccount, name: robot}")}[ours.Kind]
		add := func(what string, try func() error) { ways = append(ways, wayOut{what + " " + ref, ownerMay, try}) }
		patch := func(what, fields string) { add(what, func() error { return ours.TryPatch(fields) }) }
		create := func(what, name, generateName string, labels map[string]string) {
			add(what, func() error {
				object := ours.With(content + "\n")
				object.SetName(name)
				object.SetGenerateName(generateName)
				object.SetLabels(labels)
				return who.Create(ctx, object)
			})
		}
		patch("strip the label of", "metadata: {labels: {"+v1alpha1.LabelManagedBy+": null}}")
		patch("put a finalizer on", "metadata: {finalizers: [example.com/hold]}")
		patch("give a missing owner to", "metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: gone, uid: 00000000-0000-0000-0000-000000000000}]}")
		add("replace", func() error { return who.Update(ctx, x.Child(ref).Get()) })
		add("delete", func() error { return who.Delete(ctx, ours.Blank()) })
		add("delete the collection with", func() error {
			return who.DeleteAllOf(ctx, ours.Blank(), client.InNamespace(x.NS), client.MatchingLabels{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy})
		})
		create("take a name beside", "zoperator-admin", "", nil)
		create("take a custom role's name beside", "zoperator-role"+map[bool]string{true: ":view"}[strings.HasPrefix(ours.Kind, "Role")], "", nil)
		create("generate a name beside", "", "zoperator-", nil)
		create("copy the label of", "forged", "", map[string]string{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy})
	}
	return ways
}

func waysOutOfBindingsAndEgress(x *fixture.Tenant, who fixture.Subject) (ways []wayOut) {
	create := func(what, ref, fields string) {
		ways = append(ways, wayOut{what, true, func() error { return who.Create(x.T.Context(), x.Child(ref).With(fields)) }})
	}
	patch := func(what, ref, fields string) {
		ways = append(ways, wayOut{what, true, func() error { return x.Child(ref).By(who).TryPatch(fields) }})
	}
	for _, subject := range []string{
		"{kind: User, name: friend}", "{kind: Group, name: \"system:authenticated\"}", "{kind: ServiceAccount, name: default, namespace: default}",
		"{kind: User, name: \"system:serviceaccount:default:default\"}", "{kind: User, name: \"line\\nbreak\"}",
		"{kind: ServiceAccount, name: robot, namespace: " + x.NS + "-2}",
	} {
		create("bind "+subject, "RoleBinding/door", binding("viewer", "{kind: ServiceAccount, name: robot}, "+subject))
		patch("add "+subject, "RoleBinding/robot", "subjects: [{kind: ServiceAccount, name: robot}, "+subject+"]")
	}
	create("hide a user among very many accounts", "RoleBinding/door", binding("viewer", strings.Repeat("{kind: ServiceAccount, name: a}, ", 600)+"{kind: User, name: friend}"))
	create("allow all egress", "NetworkPolicy/door", "spec: {podSelector: {}, egress: [{}]}")
	patch("add egress", "NetworkPolicy/own", "spec: {policyTypes: [Egress], egress: [{to: [{ipBlock: {cidr: 0.0.0.0/0}}]}]}")
	return ways
}

func TestEveryWayOutIsRefusedWithTheManagerRunningAndStopped(t *testing.T) {
	e := fixture.Dedicated(t, harness.SealedSecretsCRDs).RunManager(t)
	spec := closedEgress + `
		members: [` + olga + `, {kind: User, name: wanda, clusterRole: cluster-admin}]
		resourceQuota: {pods: "5"}
		limitRange: {limits: [{type: Container, default: {cpu: 100m}}]}
		permissions: {resources: [{resource: pods, level: R}]}`
	x, frozen := e.Tenant(t, spec), e.Tenant(t, withOwner+"exceptions: [LongLivedTokens]")
	owner, wide := ownerOf(x), x.As("wanda").May("update namespaces")
	robot, frozenRobot := robotOf(x, owner), robotOf(frozen, ownerOf(frozen))
	x.Child("NetworkPolicy/own").By(owner).Create("spec: {podSelector: {}, ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}")
	frozen.Child("ConfigMap/notes").By(frozenRobot).Create("{}")
	frozen.Child("ServiceAccount/default").Appears()
	frozen.Child("Pod/app").By(frozenRobot).Create("spec: {containers: [{name: c, image: none}]}")
	comesToBeLocked(frozen.Edit("frozen: true").Ready(), frozenRobot, true)
	x.Child("ResourceQuota/zoperator").Becomes(fixture.QuotaIsCounted)
	// With this, only the guard keeps members from deleting it.
	x.Space().Patch(`metadata: {annotations: {` + v1alpha1.AnnotationAllowDeletion + `: "true"}}`)
	before := x.Warns(v1alpha1.WarningDeletionAllowed).EndState(t)

	for _, manager := range []string{"running", "stopped"} {
		for name, who := range map[string]fixture.Subject{"an owner": owner, "its service account": robot, "a member with cluster-admin": wide} {
			for _, way := range append(append(waysOutOfNamespace(x, who), waysOutOfObjects(x, who)...), waysOutOfBindingsAndEgress(x, who)...) {
				story, err := fmt.Sprintf("with the manager %s, %s tried to %s", manager, name, way.what), way.try()
				require.True(t, apierrors.IsForbidden(err), "%s: %v", story, err)
				if way.ownerMay || who == wide {
					require.ErrorContains(t, err, byGuard, story)
				}
			}
		}
		writesNothing(frozen, frozenRobot)
		require.Equal(t, before, x.EndState(t))
		e.Manager.Kill()
	}
}

func writesNothing(frozen *fixture.Tenant, robot fixture.Subject) {
	t, notes := frozen.T, frozen.Child("ConfigMap/notes").By(robot)
	ownerOfFrozen := frozen.As("olga").MayNot("create configmaps", "create rolebindings.rbac.authorization.k8s.io", "get pods/exec")
	require.True(t, apierrors.IsForbidden(notes.By(ownerOfFrozen).TryPatch("data: {a: b}")))
	notes.Get()
	require.ErrorContains(t, notes.TryPatch("data: {a: b}"), whileLocked)
	require.ErrorContains(t, robot.Delete(t.Context(), notes.Blank()), whileLocked)
	require.ErrorContains(t, robot.DeleteAllOf(t.Context(), notes.Blank(), client.InNamespace(frozen.NS)), whileLocked)
	require.ErrorContains(t, tries(frozen.Child("Lease/leader").By(robot), "{}"), whileLocked)
	as := []string{"--as", "system:serviceaccount:" + frozen.NS + ":robot", "--namespace", frozen.NS}
	// With the exception, only the lock refuses a token.
	for _, command := range [][]string{{"create", "token", "robot"}, {"get", "--raw", "/api/v1/namespaces/" + frozen.NS + "/pods/app/exec?command=sh&stdout=true"}} {
		_, err := frozen.Env.Kubectl(t.Context(), "", append(as, command...)...)
		require.ErrorContains(t, err, whileLocked)
	}
}
