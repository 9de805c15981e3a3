package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const nothingAllowed = "policy: {registries: [], hostnames: [], storageClasses: [], ingressClasses: [], priorityClasses: [], serviceTypes: [], tolerations: [], nodeSelector: {pool: a}}"

func TestATightenedPolicyBlocksNoDeletionScaleDownOrFinalizer(t *testing.T) {
	x := confined(t, fixture.Shared(t), "")
	const held = "finalizers: [example.com/hold]"
	wild := pod("nodeSelector: {pool: b}, tolerations: [{operator: Exists}]")
	var manyHosts []string
	for i := range 3000 {
		manyHosts = append(manyHosts, fmt.Sprintf("{host: h%d.example.com}", i))
	}
	var objects []fixture.Object
	for _, a := range append(workloads(wild, ""),
		attempt{kind: "Service", fields: "spec: {type: NodePort, ports: [{port: 80}], externalIPs: [192.0.2.9]}"},
		attempt{kind: "Ingress", fields: "spec: {rules: [{}, " + strings.Join(manyHosts, ", ") + "]}"},
		attempt{kind: "PersistentVolumeClaim", fields: claim("", "storageClassName: fast")},
	) {
		object := x.Child(a.kind + "/old").By(x.User()).Create(a.fields)
		object.Patch("metadata: {" + held + "}")
		objects = append(objects, object)
	}
	x.Child("Deployment/old").ComesToHave("status.replicas", "1")
	x.Edit(nothingAllowed).Ready()

	oldPod := x.Child("Pod/old").By(x.User())
	require.ErrorContains(t, debug(x, oldPod, "none"), "policy.registries", "a new container is judged, even with an image that the pod has")
	require.ErrorContains(t, x.Child("Service/old").By(x.User()).TryPatch("spec: {externalIPs: [192.0.2.9, 192.0.2.10]}"), `"192.0.2.10"`)
	for _, kind := range []string{"Deployment", "StatefulSet", "ReplicaSet"} {
		x.Child(kind + "/old").By(x.User()).Patch("spec: {replicas: 0}")
	}
	x.Child("Deployment/old").ComesToHave("status.replicas", "<nil>")
	for _, object := range objects {
		object.Delete()
		object.Patch("metadata: {finalizers: null}")
		object.Goes()
	}
	x.Child("ConfigMap/data").Create("{}")
	x.Delete()
	x.Space().Goes()
}

func TestATenantsFieldReplacesTheProfilesWhole(t *testing.T) {
	e := fixture.Shared(t)
	profile := e.Profile(t, `policy: {registries: ["r.example.com/{tenant}", docker.io], serviceTypes: []}`)
	x := confined(t, e, "profile: "+profile.Name)
	service := attempt{"Service", "spec: {ports: [{port: 80}]}", "policy.serviceTypes"}
	try(t, x, attempt{"Pod", running("r.example.com/TENANT/a"), ""}, attempt{"Pod", running("own.example.com/a"), "policy.registries"}, service)

	x.Edit("policy: {registries: [own.example.com]}").Ready()
	try(t, x, attempt{"Pod", running("own.example.com/a"), ""}, attempt{"Pod", running("nginx"), "policy.registries"}, service)

	profile.Delete()
	x.Fails(v1alpha1.ReasonProfileUnavailable).Revisit()
	try(t, x, service)

	x.Edit("profile: null, policy: null").Ready()
	require.NotContains(t, fixture.AsJSON(t, fixture.Content(x.Space().Get())["metadata"]), "policy.")
}

type warnings []string

func (w *warnings) HandleWarningHeader(_ int, _, text string) { *w = append(*w, text) }

func TestPolicyWarnWarnsAndRefusesNothing(t *testing.T) {
	x := confined(t, fixture.Shared(t), "policyWarn: {registries: [new.example.com]}\npolicy: {registries: [new.example.com, old.example.com]}")
	config, got := rest.CopyConfig(x.Env.Config), &warnings{}
	config.Impersonate.UserName, config.WarningHandler = x.Name, got
	user, err := client.New(config, client.Options{})
	require.NoError(t, err)

	require.NoError(t, user.Create(t.Context(), x.Child("Pod/new").With(running("new.example.com/a"))))
	require.Empty(t, *got)
	require.NoError(t, user.Create(t.Context(), x.Child("Pod/old").With(running("old.example.com/a"))))
	require.Len(t, *got, 1)
	require.Contains(t, (*got)[0], `the image "old.example.com/a" is not allowed by policyWarn.registries, which allows only new.example.com`)
}

func TestAnAddonObeysThePolicy(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(fixture.Workload("Deployment", "web", "replicas: 0")))
	x := e.Pick(t).Apply("policy: {registries: [r.example.com]}\n"+addon.At("v1", "")).Fails(v1alpha1.ReasonRequestFailed, "Deployment/web", "policy.registries")
	x.Child("Deployment/web").IsAbsent()
	x.Edit("policy: {registries: [docker.io/library]}").Ready()
}

func TestBothTenantsAreWarnedOfHostNamesThatOverlap(t *testing.T) {
	e := fixture.Shared(t)
	wide := e.Tenant(t, `policy: {hostnames: ["*.overlap.example.com"]}`).HasNoWarning()
	apart := e.Tenant(t, `policy: {hostnames: [overlap.example.com, "*.nooverlap.example.com"]}`)
	narrow := e.Pick(t)
	const spec = `policy: {hostnames: ["{tenant}.overlap.example.com"]}`
	var planned []string
	for _, tenant := range e.Plan(t, fixture.AsJSON(t, narrow.Manifest(spec).Object), "--live").Tenants {
		if len(tenant.Warnings) > 0 && strings.Contains(tenant.Warnings[0].Message, "overlap.example.com") && tenant.Warnings[0].Code == v1alpha1.WarningHostnameOverlap {
			planned = append(planned, tenant.Name)
		}
	}
	require.ElementsMatch(t, []string{wide.Name, narrow.Name}, planned)

	narrow.Apply(spec).Ready().Warns(v1alpha1.WarningHostnameOverlap, narrow.Name+".overlap.example.com (with "+wide.NS+")")
	wide.Warns(v1alpha1.WarningHostnameOverlap, "*.overlap.example.com (with "+narrow.NS+")")
	apart.Revisit().HasNoWarning()
	narrow.Edit("policy: {hostnames: []}").HasNoWarning()
	wide.HasNoWarning()
}
