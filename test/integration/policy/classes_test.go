package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// comesToAdmit waits, since the API server has caches of classes and of policies.
func comesToAdmit(x *fixture.Tenant, kind, fields, path, class string) {
	x.T.Helper()
	fixture.Eventually(x.T, func(c *assert.CollectT) {
		probe := x.Child(kind + "/probe").With(fields)
		require.NoError(c, x.User().Create(x.T.Context(), probe, client.DryRunAll))
		require.Equal(c, class, fixture.Field(probe, path))
	})
}

func TestTheClustersDefaultClassesNeverStopATenantInSilence(t *testing.T) {
	e := fixture.Dedicated(t)
	usual := e.Object(t, "", "PriorityClass/usual").Create("{value: 10, globalDefault: true}")
	x := e.RunManager(t).Tenant(t, "clusterRoles: [admin]\npolicy: {priorityClasses: [], storageClasses: [fast], ingressClasses: [public]}").HasNoWarning()
	comesToAdmit(x, "Pod", pod(""), "spec.priorityClassName", "usual")
	usual.Patch("globalDefault: false")
	// The API server refuses a second default by its cache.
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, e.Client.Create(t.Context(), e.Object(t, "", "PriorityClass/later").With("{value: 20, globalDefault: true}")))
	})
	comesToAdmit(x, "Pod", pod(""), "spec.priorityClassName", "later")
	try(t, x, attempt{"Pod", pod("priorityClassName: usual"), "policy.priorityClasses"})
	failing(x)

	e.Object(t, "", "StorageClass/standard").Create(`{metadata: {annotations: {storageclass.kubernetes.io/is-default-class: "true"}}, provisioner: example.com/disks}`)
	x.Warns(v1alpha1.WarningDefaultClassRefused, "policy.storageClasses", "standard")
	failing(x, "policy.storageClasses")
	x.Edit("policy: {storageClasses: [fast, standard]}").HasNoWarning()
	comesToAdmit(x, "PersistentVolumeClaim", claim("", ""), "spec.storageClassName", "standard")

	e.Object(t, "", "IngressClass/internal").Create(`{metadata: {annotations: {ingressclass.kubernetes.io/is-default-class: "true"}}, spec: {controller: example.com/proxy}}`)
	x.Warns(v1alpha1.WarningDefaultClassRefused, "policy.ingressClasses", "internal")
	failing(x, "policy.ingressClasses")
}

func TestAnEmptyNameAllowsNoClass(t *testing.T) {
	x := confined(t, fixture.Shared(t), `policy: {storageClasses: [""], ingressClasses: ["", public]}`)
	try(t, x, attempt{"PersistentVolumeClaim", claim("", `storageClassName: ""`), ""}, attempt{"PersistentVolumeClaim", claim("", ""), ""},
		attempt{"PersistentVolumeClaim", claim("", "storageClassName: fast"), "policy.storageClasses, which allows only <none>"},
		attempt{"Ingress", ingress("TENANT.example.com"), ""}, attempt{"Ingress", "spec: {ingressClassName: internal, rules: [{host: TENANT.example.com}]}", `"internal"`})
}

func TestDockerHubIsOneRegistryUnderAllItsNames(t *testing.T) {
	e, names := fixture.Shared(t), []string{"docker.io", "index.docker.io", "registry-1.docker.io", "registry.hub.docker.com"}
	for _, listed := range names {
		x := confined(t, e, "policy: {registries: ["+listed+"/library]}")
		try(t, x, attempt{"Pod", running("nginx"), ""})
		for _, used := range names {
			try(t, x, attempt{"Pod", running(used + "/library/nginx"), ""}, attempt{"Pod", running(used + "/nginx:1"), ""},
				attempt{"Pod", running(used + "/evil/nginx"), "policy.registries"}, attempt{"Pod", running(used + ".evil.example/library/nginx"), "policy.registries"})
		}
	}
}

func TestRuntimeClassesCanRequireASandbox(t *testing.T) {
	e := fixture.Shared(t)
	sandbox := e.NewShared(t, "RuntimeClass").Create("handler: sandbox")
	sandboxed := pod("runtimeClassName: " + sandbox.Name)
	strict, either, plain := confined(t, e, "policy: {runtimeClasses: ["+sandbox.Name+"]}"), confined(t, e, `policy: {runtimeClasses: ["", `+sandbox.Name+"]}"), confined(t, e, "policy: {runtimeClasses: []}")
	try(t, strict, append(workloads(sandboxed, ""), workloads(pod(""), "a pod with no runtimeClassName is not allowed by policy.runtimeClasses")...)...)
	try(t, either, attempt{"Pod", sandboxed, ""}, attempt{"Pod", pod(""), ""})
	try(t, plain, append(workloads(pod(""), ""), workloads(sandboxed, `the runtime class "`+sandbox.Name+`"`)...)...)
	failing(e.Tenant(t, "clusterRoles: [admin]\npolicy: {runtimeClasses: ["+sandbox.Name+"]}"))
}

func TestDeviceClassesHoldForEveryFormOfRequest(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "members: [{kind: User, name: olga, role: owner}]\npolicy: {deviceClasses: [small.example.com]}")
	failing(x)
	if _, err := x.API.IsObjectNamespaced(x.Child("ResourceClaim/probe").Blank()); meta.IsNoMatchError(err) {
		require.Contains(t, x.Env.MustZoperator(t, "verify", x.Name), "does not serve the kind", "Kubernetes before 1.34")
		return
	}
	owner := x.As("olga").May("create resourceclaims.resource.k8s.io")
	for request, refusal := range map[string]string{
		"exactly: {deviceClassName: small.example.com}":                                                                "",
		"exactly: {deviceClassName: big.example.com}":                                                                  `the device class "big.example.com" is not allowed by policy.deviceClasses`,
		"firstAvailable: [{name: a, deviceClassName: small.example.com}]":                                              "",
		"firstAvailable: [{name: a, deviceClassName: small.example.com}, {name: b, deviceClassName: big.example.com}]": `"big.example.com"`,
	} {
		spec := "spec: {devices: {requests: [{name: first, exactly: {deviceClassName: small.example.com}}, {name: second, " + request + "}]}}"
		tryAs(t, x, owner, attempt{"ResourceClaim", spec, refusal}, attempt{"ResourceClaimTemplate", "spec: {" + spec + "}", refusal})
	}
}
