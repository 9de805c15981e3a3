package provisioning

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const anyone = `{apiGroup: rbac.authorization.k8s.io, kind: User, name: intruder}`

func TestEveryKindComesBack(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	for ref, edits := range map[string][]string{
		"Namespace": {
			`metadata: {labels: {pod-security.kubernetes.io/enforce: privileged}}`,
			`metadata: {labels: {group.userconfig.myoperator.01cloud.io/admin: "true"}}`,
		},
		"ResourceQuota/zoperator": {
			`spec: {hard: {pods: "999"}}`, `spec: {hard: {secrets: "1"}}`,
			`spec: {scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [none]}]}}`,
		},
		"LimitRange/zoperator": {`spec: {limits: [{type: Container, max: {cpu: "64"}}, {type: Pod, max: {cpu: "64"}}]}`},
		"NetworkPolicy/zoperator": {
			`spec: {ingress: [{}]}`, `spec: {podSelector: {matchLabels: {app: none}}}`, `spec: {egress: [{}], policyTypes: [Egress]}`,
		},
		"Role/zoperator-permissions":   {`rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]`, `rules: null`},
		"RoleBinding/zoperator-viewer": {`subjects: [` + anyone + `]`, `subjects: null`},
		"ServiceAccount/app":           {`imagePullSecrets: null`},
	} {
		t.Run(ref, func(t *testing.T) {
			x := e.Tenant(t, fixture.FullSpec)
			target := x.Space()
			if ref != "Namespace" {
				target = x.Child(ref)
			}
			series := fmt.Sprintf(`zoperator_drift_corrections_total{kind=%q}`, target.Kind)
			e.Idle(t, 1)
			before := e.Metric(t, series)
			for _, edit := range append(edits, `metadata: {labels: null}`, `metadata: {labels: null, annotations: null}`,
				`metadata: {labels: {userconfig.myoperator.01cloud.io/name: someone-else}}`) {
				// Only the repair of what was sound counts as drift, and a quota is sound once it is counted.
				if fixture.ComesBack(target, func() { target.Patch(edit) }); target.Kind == "ResourceQuota" {
					target.Becomes(fixture.QuotaIsCounted)
					e.Idle(t, 1)
					x.Ready()
				}
			}
			fixture.Eventually(t, func(c *assert.CollectT) { require.GreaterOrEqual(c, e.Metric(c, series)-before, float64(len(edits)+3)) })
			if ref == "Namespace" {
				x.DeleteNamespace()
				x.Warns(v1alpha1.WarningNamespaceRecreated, "without its data")
			} else {
				fixture.ComesBack(target, func() { target.Delete() })
			}
			x.Ready().HasEvent(v1alpha1.EventDriftCorrected, target.Kind+"/"+target.Name)
			for _, child := range fixture.FullSpecObjects {
				x.Child(child).Appears()
			}
		})
	}
}

func TestWhatTheSpecDropsGoes(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec)
	x.Edit(`permissions: null, clusterRoles: [], resourceQuota: null, limitRange: null, networkPolicy: null, serviceAccounts: null`).Ready()

	for _, ref := range fixture.FullSpecObjects {
		if ref != "NetworkPolicy/zoperator" {
			x.Child(ref).IsAbsent()
		}
	}
	require.Equal(t, "[map[from:[map[podSelector:map[]]]]]", fixture.Field(x.Child("NetworkPolicy/zoperator").Get(), "spec.ingress"))
	require.Len(t, x.Status().Resources, 2)
	require.Equal(t, "NetworkPolicy/zoperator", x.Space().Get().GetAnnotations()[v1alpha1.AnnotationInventory])
	x.HasEvent(v1alpha1.EventPruned, "ServiceAccount/app")
}

func TestWhatOthersAddStaysWithoutAWriteLoop(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec)
	before := len(x.ChildWrites())
	targets := []fixture.Object{x.Space()}
	for _, ref := range fixture.FullSpecObjects {
		targets = append(targets, x.Child(ref))
	}
	for _, target := range targets {
		target.Patch(`metadata: {labels: {theirs: a}, annotations: {example.com/theirs: b}}`)
	}
	account := x.Child("ServiceAccount/app")
	account.Patch(`imagePullSecrets: [{name: injected}, {name: registry}]`)
	x.StaysQuiet()
	require.Len(t, x.ChildWrites(), before)

	x.Edit(`resourceQuota: {pods: 11}, serviceAccounts: [{name: app, imagePullSecrets: [mirror]}]`).Ready()
	require.Equal(t, "[map[name:injected] map[name:mirror]]", fixture.Field(account.Get(), "imagePullSecrets"))
	for _, target := range targets {
		require.Equal(t, "a", target.Get().GetLabels()["theirs"], target.Kind)
		require.Equal(t, "b", target.Get().GetAnnotations()["example.com/theirs"], target.Kind)
	}
}

func TestDamageDoneWhileTheManagerWasDownIsRepaired(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, fixture.FullSpec+"members: [{kind: User, name: leaver, role: admin}]")
	remake := func(target fixture.Object, change func(*unstructured.Unstructured)) {
		changed := &unstructured.Unstructured{Object: fixture.Content(target.Get())}
		change(changed)
		target.Delete()
		require.NoError(t, x.API.Create(t.Context(), changed))
	}
	quota, binding := x.Child("ResourceQuota/zoperator"), x.Child("RoleBinding/zoperator-viewer")

	fixture.ComesBack(quota, func() {
		fixture.ComesBack(binding, func() {
			e.Manager.Kill()
			remake(quota, func(u *unstructured.Unstructured) { u.Object["spec"].(map[string]any)["scopes"] = []any{"Terminating"} })
			remake(binding, func(u *unstructured.Unstructured) { u.Object["roleRef"].(map[string]any)["name"] = "cluster-admin" })
			x.Child("RoleBinding/zoperator-admin").Patch(`metadata: {labels: null}`)
			x.Edit("members: null")
			e.RunManager(t)
		})
	})
	x.Ready().Child("RoleBinding/zoperator-admin").IsAbsent()
}
