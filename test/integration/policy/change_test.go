package policy

import (
	"fmt"
	"strconv"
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
	var objects []fixture.Object
	x.BeforeTheBaseline(func() {
		for _, a := range append(workloads(wild, ""),
			attempt{kind: "Service", fields: "spec: {type: NodePort, ports: [{port: 80}], externalIPs: [192.0.2.9]}"},
			attempt{kind: "Ingress", fields: "spec: {rules: [{}]}"},
			attempt{kind: "PersistentVolumeClaim", fields: claim("", "storageClassName: fast")},
		) {
			object := x.Child(a.kind + "/old").By(x.User()).Create(a.fields)
			object.Patch("metadata: {" + held + "}")
			objects = append(objects, object)
		}
		x.Child("Deployment/old").ComesToHave("status.replicas", "1")
	})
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
	x.Edit("deletionGracePeriod: 0s").Delete()
	x.Space().Goes()
}

func TestARolloutWhosePodsWouldBeRefusedIsRefused(t *testing.T) {
	x := confined(t, fixture.Shared(t), "")
	const restart = "template: {metadata: {annotations: {restarted: now}}}"
	restarts := map[string]string{"Deployment": "spec: {" + restart + "}", "StatefulSet": "spec: {" + restart + "}", "DaemonSet": "spec: {" + restart + "}",
		"CronJob": "spec: {jobTemplate: {spec: {" + restart + "}}}"}
	for _, a := range workloads(pod("tolerations: [{key: a, operator: Exists}]"), "") {
		if a.kind == "StatefulSet" {
			a.fields = strings.Replace(a.fields, "spec: {", "spec: {volumeClaimTemplates: ["+claim("name: data", "storageClassName: fast")+"], ", 1)
		}
		x.Child(a.kind + "/old").By(x.User()).Create(a.fields)
	}
	lists := map[string]string{"registries": "[]", "tolerations": "[]"}
	if !addsNodeSelector(x) {
		lists["nodeSelector"] = "{pool: a}"
	}
	for field, list := range lists {
		x.Edit("policy: {" + field + ": " + list + "}").Ready()
		for kind, patch := range restarts {
			require.ErrorContains(t, x.Child(kind+"/old").By(x.User()).TryPatch(patch), "policy."+field, kind)
		}
		x.Edit("policy: {" + field + ": null}")
	}
	// Its claim templates cannot be changed, and its claims exist.
	x.Edit("policy: {storageClasses: []}").Ready().Child("StatefulSet/old").By(x.User()).Patch(restarts["StatefulSet"])
}

// many joins that many entries, each with its number in place of #.
func many(n int, entry string) string {
	entries := make([]string, n)
	for i := range entries {
		entries[i] = strings.ReplaceAll(entry, "#", strconv.Itoa(i))
	}
	return "[" + strings.Join(entries, ", ") + "]"
}

func TestALongListIsRefusedUnreadAndBlocksNoEditBesideIt(t *testing.T) {
	x := confined(t, fixture.Shared(t), "")
	template := func(fields string) string {
		return "spec: {replicas: 0, selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, " + pod(fields) + "}}"
	}
	lists := []struct{ kind, fields, entry, counted string }{
		{"Deployment", template("tolerations: %s"), "{key: a}", "tolerations"},
		{"Deployment", template("initContainers: %s"), "{name: c#, image: none}", "containers and volumes"},
		{"Deployment", template("volumes: %s"), "{name: v#}", "volumes"},
		{"Ingress", "spec: {rules: %s}", "{host: h#.long.example}", "hosts"},
		{"Ingress", "spec: {rules: [{host: a.long.example}], tls: [{hosts: %s}]}", "h#.long.example", "hosts"},
		{"Ingress", "spec: {rules: [{host: a.long.example}], tls: %s}", "{hosts: [h#.long.example]}", "hosts"},
		{"Service", "spec: {ports: [{port: 80}], externalIPs: %s}", "192.0.2.1", "externalIPs"},
	}
	old := make([]fixture.Object, len(lists))
	var long, huge fixture.Object
	x.BeforeTheBaseline(func() {
		for i, list := range lists {
			old[i] = x.Child(fmt.Sprintf("%s/old%d", list.kind, i)).By(x.User()).Create(fmt.Sprintf(list.fields, many(600, list.entry)))
		}
		// To compare the first list with its former self, or just to read the second, would overrun CEL's budget.
		long = x.Child("Deployment/long").By(x.User()).Create(template("tolerations: " + many(2000, "{key: a}")))
		// The API server takes seconds over each write of this one, and a Deployment's controller would add several.
		huge = x.Child("ReplicaSet/huge").By(x.User()).Create(template("tolerations: " + many(64000, "{key: a}")))
	})
	x.Edit(`policy: {registries: [docker.io], hostnames: ["*.long.example"], storageClasses: [], tolerations: [a]}`).Ready()

	long.Patch("{metadata: {finalizers: [example.com/hold]}, spec: {paused: true}}")
	long.Patch("metadata: {finalizers: null}")
	huge.Patch("spec: {template: {spec: {tolerations: [{key: a}]}}}")
	for i, list := range lists {
		old[i].Patch("metadata: {labels: {a: b}}")
		require.ErrorContains(t, old[i].TryPatch(fmt.Sprintf(list.fields, many(501, list.entry))), "more than 500 "+list.counted)
		if list.kind != "Service" {
			old[i].Patch(fmt.Sprintf(list.fields, many(498, list.entry)))
			old[i].Patch(fmt.Sprintf(list.fields, many(499, list.entry)))
		}
	}
}

func TestAnOldHostExcusesNoNewUseOfIt(t *testing.T) {
	x := confined(t, fixture.Shared(t), "")
	old := x.Child("Ingress/old").By(x.User()).Create("spec: {rules: [{host: pay.example.com}], tls: [{secretName: a}, {hosts: [other.example.com]}]}")
	x.Edit("policy: {hostnames: [pay.example.com, shop.example.com]}").Ready()
	old.Patch("spec: {rules: [{host: shop.example.com}]}")
	require.ErrorContains(t, old.TryPatch("spec: {rules: [{}]}"), "no host")
	require.ErrorContains(t, old.TryPatch("spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}"), "defaultBackend")
	require.ErrorContains(t, old.TryPatch("spec: {rules: [{host: other.example.com}]}"), `"other.example.com"`)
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
