package access

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

var allVerbs = []string{"get", "list", "watch", "update", "patch", "create", "delete", "deletecollection"}

func actions(verbs []string, resources ...string) (list []string) {
	for _, resource := range resources {
		for _, verb := range verbs {
			list = append(list, verb+" "+resource)
		}
	}
	return list
}

// neverAllowed would let a tenant out of its confinement.
var neverAllowed = slices.Concat(
	actions([]string{"create", "update", "patch", "delete"},
		"namespaces", "resourcequotas", "resourcequotas/status", "limitranges", "networkpolicies.networking.k8s.io",
		"roles.rbac.authorization.k8s.io", "rolebindings.rbac.authorization.k8s.io", "endpoints", "endpointslices.discovery.k8s.io",
		"secretstores.external-secrets.io", "externalsecrets.external-secrets.io", "sealedsecrets.bitnami.com",
		"userconfigs.myoperator.01cloud.io", "events", "pods/status", "services/status"),
	[]string{"impersonate serviceaccounts", "get services/proxy", "get pods/proxy", "list nodes", "list userconfigs.myoperator.01cloud.io"},
)

func TestEachLevelAllowsItsVerbsAndNoMore(t *testing.T) {
	e := fixture.Shared(t)
	resources := map[string]string{
		"deployment": "deployments.apps", "service": "services", "secret": "secrets", "pods": "pods", "configmap": "configmaps",
		"ingress": "ingresses.networking.k8s.io", "statefulset": "statefulsets.apps", "job": "jobs.batch", "cronjob": "cronjobs.batch",
		"persistentvolumeclaim": "persistentvolumeclaims",
	}
	neighbour := e.Tenant(t, "clusterRoles: [admin]")
	for level, count := range map[string]int{"viewer": 3, "R": 3, "RU": 5, "editor": 7, "CRUD": 7, "admin": 8} {
		var entries, served []string
		for name, resource := range resources {
			entries, served = append(entries, fmt.Sprintf("{resource: %s, level: %s}", name, level)), append(served, resource)
		}
		user := e.Tenant(t, "clusterRoles: []\npermissions: {resources: ["+strings.Join(entries, ", ")+"]}").User()

		user.May(actions(allVerbs[:count], served...)...).May("get pods/log")
		user.MayNot(actions(allVerbs[count:], served...)...).MayNot(neverAllowed...).MayNot("list serviceaccounts", "list daemonsets.apps")
		user.Answers(count >= 5, actions([]string{"update", "patch"}, "deployments.apps/scale", "statefulsets.apps/scale"))
		user.Answers(level == "admin", actions([]string{"get", "create"}, "pods/exec", "pods/attach", "pods/portforward"))
		user.In(neighbour).MayNot(actions([]string{"get", "create"}, served...)...)
	}
}

func TestALevelReachesOnlyItsOwnResource(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "clusterRoles: []\npermissions: {resources: [{resource: configmap, level: admin}]}")
	x.User().May("deletecollection configmaps").MayNot("get secrets", "list pods", "get pods/log", "create pods/exec")
	require.Equal(t, "[]", fixture.Field(x.Get(), "spec.clusterRoles"), "the manager's own writes keep the empty list")
}

func TestEachRoleAllowsWhatItPromisesAndNoMore(t *testing.T) {
	e := fixture.Shared(t)
	gains := [][]string{
		append(actions(allVerbs[:3], "pods", "deployments.apps", "jobs.batch", "events", "services", "configmaps",
			"resourcequotas", "limitranges", "networkpolicies.networking.k8s.io"), "get pods/log", "get namespaces"),
		{"create pods", "delete pods", "create jobs.batch", "delete jobs.batch", "create pods/exec", "get pods/exec", "create pods/portforward"},
		append(actions(allVerbs[3:7], "deployments.apps", "statefulsets.apps", "cronjobs.batch", "services", "ingresses.networking.k8s.io", "configmaps",
			"persistentvolumeclaims", "horizontalpodautoscalers.autoscaling", "poddisruptionbudgets.policy"), "update pods", "patch deployments.apps/scale"),
		append(actions(allVerbs[:7], "secrets", "serviceaccounts"), "create serviceaccounts/token"),
	}
	neighbour := e.Tenant(t, "clusterRoles: [admin]")
	for i, role := range []string{"viewer", "tester", "developer", "admin"} {
		x := e.Tenant(t, "clusterRoles: ["+role+"]")
		user := x.User().May(slices.Concat(gains[:i+1]...)...).MayNot(slices.Concat(gains[i+1:]...)...).MayNot(neverAllowed...)
		user.In(neighbour).MayNot(slices.Concat(gains...)...)

		require.NoError(t, user.Get(t.Context(), client.ObjectKey{Name: x.NS}, &corev1.Namespace{}))
		require.True(t, apierrors.IsForbidden(user.Get(t.Context(), client.ObjectKey{Name: neighbour.NS}, &corev1.Namespace{})))
		require.True(t, apierrors.IsForbidden(user.List(t.Context(), &corev1.PodList{})), "nothing is granted across the cluster")
	}
}

func TestGroupsClassifyAndGrantNothing(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	x.Apply(`identity: {username: ` + x.Name + `, contact: a@example.com, groups: [developer, admin], labels: [team-a]}`).Ready()
	x.User().May("list pods").MayNot("create pods")
	x.As("stranger", "developer", "admin", "team-a").MayNot("list pods")
	require.Subset(t, x.Space().Get().GetLabels(), map[string]string{v1alpha1.LabelPrefixGroup + "admin": "true", v1alpha1.LabelPrefixLabel + "team-a": "true"})
}

func TestAChangeOfRoleNeverDeniesWhatBothAllow(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "")
	neverDenied := x.User().KeepsAsking("list pods", nil)
	for _, edit := range []string{"clusterRoles: [admin]", "clusterRoles: [tester]", "frozen: true", "frozen: false", "clusterRoles: [viewer]"} {
		x.Edit(edit).Ready()
	}
	neverDenied()
	x.User().MayNot("create pods")
}

func TestMembersThatSwapRolesAreNeverWithoutOne(t *testing.T) {
	members := func(first, second string) string {
		return fmt.Sprintf("members: [{kind: User, name: first, role: %s}, {kind: User, name: second, role: %s}, {kind: User, name: third, role: developer}]", first, second)
	}
	x := fixture.Shared(t).Tenant(t, members("viewer", "developer"))
	var bindings rbacv1.RoleBindingList
	require.NoError(t, x.API.List(t.Context(), &bindings, client.InNamespace(x.NS)))
	watcher, err := x.Env.Client.Watch(t.Context(), &rbacv1.RoleBindingList{}, client.InNamespace(x.NS), &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: bindings.ResourceVersion}})
	require.NoError(t, err)
	defer watcher.Stop()
	subjects := map[string]string{}
	for _, binding := range bindings.Items {
		subjects[binding.Name] = fmt.Sprint(binding.Subjects)
	}

	x.Edit(members("developer", "viewer")).Ready()
	for strings.Contains(subjects["zoperator-viewer"], "first") || strings.Contains(subjects["zoperator-developer"], "second") {
		binding := (<-watcher.ResultChan()).Object.(*rbacv1.RoleBinding)
		subjects[binding.Name] = fmt.Sprint(binding.Subjects)
		require.Contains(t, fmt.Sprint(subjects), "first")
		require.Contains(t, fmt.Sprint(subjects), "second")
	}
}

func TestANewUsernameTakesTheAccessOver(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec)
	x.Edit(`identity: {username: successor}`).Ready()
	x.As("successor").May("create deployments.apps", "list pods")
	x.User().MayNot("create deployments.apps", "list pods")
}

func TestNoGrantLandsBeforeTheGuardrails(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	lift := x.RefuseQuotas()
	x.Apply(fixture.FullSpec).Fails(v1alpha1.ReasonRequestFailed, "ResourceQuota/zoperator", "quotas need a ticket")

	x.Child("RoleBinding/zoperator-viewer").IsAbsent()
	x.Child("RoleBinding/zoperator-permissions").IsAbsent()
	status := x.Status()
	require.Equal(t, "waiting for ResourceQuota/zoperator", fixture.ResourceStatus(status, "RoleBinding/zoperator-viewer").Message)
	for _, unaffected := range []string{"LimitRange/zoperator", "NetworkPolicy/zoperator", "ServiceAccount/app"} {
		require.Equal(t, v1alpha1.Success, fixture.ResourceStatus(status, unaffected).Status, unaffected)
	}

	lift()
	x.Ready().User().May("list pods")
}

func TestARevocationDoesNotWaitForAFailingGuardrail(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, `
		resourceQuota: {pods: 1}
		clusterRoles: [viewer, tester]
		permissions: {resources: [{resource: secret, level: editor}]}
		members: [{kind: User, name: leaver, role: developer}, {kind: User, name: stayer, role: developer}]`)
	x.As("leaver").May("create deployments.apps")
	x.RefuseQuotas()

	x.Edit(`resourceQuota: {pods: 2}, clusterRoles: [viewer],
		permissions: {resources: [{resource: secret, level: R}, {resource: service, level: admin}]},
		members: [{kind: User, name: stayer, role: developer}, {kind: User, name: joiner, role: developer}]`).Fails(v1alpha1.ReasonRequestFailed)

	x.As("leaver").MayNot("list pods")
	x.User().MayNot("create pods", "create secrets", "create services").May("get secrets", "list pods")
	x.As("stayer").May("create deployments.apps")
	x.As("joiner").MayNot("list pods")
}

func TestAFinalizerOnABindingDoesNotKeepItsAccess(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "clusterRoles: [admin]")
	x.User().May("get secrets")
	binding := x.Child("RoleBinding/zoperator-admin")
	binding.Patch(`metadata: {finalizers: [example.com/hold]}`)

	x.Edit("clusterRoles: []").Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.Contains(c, fixture.ReadyCondition(status).Message, "example.com/hold")
	})
	x.User().MayNot("get secrets")
	binding.Patch(`metadata: {finalizers: null}`)
	x.Ready()
}
