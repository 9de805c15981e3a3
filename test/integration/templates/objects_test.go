package templates

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const info = `parameters: [{name: channel, default: general}, {name: size, default: 1}], objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: info},
  data: {who: "${tenant.name}/${namespace.short}", channel: "${params.channel}", size: "${string(params.size)}", label: "${tenant.labels.?unit.orValue('none')}"}}]`

func TestEachNamespaceGetsATemplatesObjectsWithTheLatestLayersValues(t *testing.T) {
	e := fixture.Shared(t)
	template := e.Template(t, info)
	profile := e.Profile(t, template.Using("channel: company, size: 2"))
	const hostile = `"}\n- ${tenant.name} $${x}: [a, b]`
	x := e.Tenant(t, fmt.Sprintf("{profile: %s, %s, selfService: {maxNamespaces: 1}, namespaces: [{name: dev, %s}], %s}",
		profile.Name, template.Using("size: 3"), template.Using(fmt.Sprintf("channel: %q", hostile)), fixture.Developers))
	x.Child("ConfigMap/info").ComesToHave("data", "map[channel:company label:none size:3 who:"+x.Name+"/home]")
	dev := x.Further("dev").Child("ConfigMap/info")
	require.Equal(t, map[string]any{"channel": hostile, "label": "none", "size": "3", "who": x.Name + "/dev"}, dev.Get().Object["data"])
	x.Ask("pr-1", "").Ready().For.Child("ConfigMap/info").ComesToHave("data.who", x.Name+"/pr-1")
	x.StaysQuiet()

	x.Patch("metadata: {labels: {unit: retail}}")
	dev.ComesToHave("data.label", "retail")
	template.Patch(`spec: {objects: [{apiVersion: v1, kind: Secret, metadata: {name: info}, stringData: {a: "${params.channel}"}}]}`)
	x.Child("Secret/info").ComesToHave("data.a", "Y29tcGFueQ==")
	dev.Goes()
	x.Child("ConfigMap/info").Goes()
	x.Child("Secret/info").Patch("data: {a: Yg==}")
	x.Child("Secret/info").ComesToHave("data.a", "Y29tcGFueQ==")
	x.Ready().StaysQuiet()
}

func TestMembersCannotWriteATemplatesObjectAndFieldsThatOthersOwnStay(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "{clusterRoles: [owner], "+e.Template(t, info).Using("")+"}")
	object := x.Child("ConfigMap/info")
	asMember := object.By(x.User().May("deletecollection configmaps"))
	require.ErrorContains(t, asMember.TryPatch("data: {more: x}"), "is kept by the operator")
	require.ErrorContains(t, asMember.TryPatch("metadata: {labels: null, annotations: null}"), "is kept by the operator")
	require.ErrorContains(t, asMember.DryDelete(), "is kept by the operator")
	require.ErrorContains(t, asMember.API.DeleteAllOf(t.Context(), object.Blank(), client.InNamespace(x.NS)), "is kept by the operator")
	// What a controller makes with the object's labels and annotations is the team's own.
	copied := x.Child("ConfigMap/copy").By(x.User())
	copied.Create("metadata: " + fixture.AsJSON(t, fixture.Content(object.Get())["metadata"])).Delete()

	object.Patch("{metadata: {labels: {theirs: x}}, data: {theirs: x, channel: edited, size: null}}")
	object.ComesToHave("data", "map[channel:general label:none size:1 theirs:x who:"+x.Name+"/home]")
	require.Equal(t, "x", object.Get().GetLabels()["theirs"])
	x.HasEvent(v1alpha1.EventDriftCorrected, "ConfigMap/info")
	uid := object.Get().GetUID()
	object.Patch("metadata: {labels: null, annotations: null}")
	object.Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.Equal(c, "true", found.GetLabels()[v1alpha1.LabelApplied])
	})
	require.Equal(t, uid, object.Get().GetUID())
	object.Delete()
	object.Appears()
	x.Ready().StaysQuiet()
}

func TestAnObjectThatIsNotOursIsAConflictWhateverItsMark(t *testing.T) {
	e := fixture.Shared(t)
	template := e.Template(t, info)
	// Another tenant has the kind watched, so the object is not even read before it is applied.
	e.Tenant(t, template.Using(""))
	x := e.Tenant(t, "clusterRoles: [admin]")
	theirs := x.Child("ConfigMap/info").By(x.User().May("create configmaps"))
	theirs.Create(fmt.Sprintf("{metadata: {annotations: {%s: ConfigMap./%s/info}}, data: {mine: x}}", v1alpha1.AnnotationObject, x.NS))
	require.ErrorContains(t, theirs.TryPatch(`metadata: {labels: {`+v1alpha1.LabelApplied+`: "true"}}`), "remove it")
	untouched := fixture.Untouched(theirs)
	x.Edit(template.Using("")).Fails(v1alpha1.ReasonResourceConflict, "ConfigMap/info")
	x.Edit("templates: null").Ready()
	untouched()
	x.Edit(template.Using("")).Fails(v1alpha1.ReasonResourceConflict)
	theirs.Delete()
	x.Ready()
}

func TestAMistakeNamesItsPlaceAndChangesNothing(t *testing.T) {
	e := fixture.Shared(t)
	template := e.Template(t, info)
	x := e.Tenant(t, template.Using(""))
	untouched := fixture.Untouched(x.Child("ConfigMap/info"))
	checks, name := e.HealthChecks(t), "TenantTemplate/"+template.Name+": "
	judged := func(want fixture.Verdicts) {
		template.Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
			require.Equal(c, want, checks.Judge(found))
		})
	}
	judged(fixture.AllHealthy)
	for values, saying := range map[string]string{
		"chanel: a": "values.chanel: the template has no such parameter; it has channel, size",
		"size: big": "values.size: must be of type integer, not string",
	} {
		require.Contains(t, fmt.Sprint(x.PlanLive(template.Using(values)).Warnings), name+saying)
		x.Edit(template.Using(values)).Fails(v1alpha1.ReasonTemplateInvalid, name+saying)
	}
	x.Edit(template.Using("")).Ready()
	template.Patch(`spec: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: other}, data: {a: "${params.sise}"}}]}`)
	x.Fails(v1alpha1.ReasonTemplateInvalid, name+"spec.objects[0].data.a: ${params.sise}: there is no params.sise, only params.channel, params.size")
	judged(fixture.AllFailed)
	// The API server refuses the object that would take the former one's place.
	template.Patch(`spec: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: other}, date: {a: b}}]}`)
	x.Fails(v1alpha1.ReasonRequestFailed, "ConfigMap/other", "refused", ".date")
	template.Delete()
	x.Fails(v1alpha1.ReasonTemplateInvalid, name+"does not exist")
	// It was no guardrail, so access does not wait for it.
	x.Edit(fixture.Developers).Developer().May("list pods")
	untouched()
	x.Edit("templates: null").Ready().Child("ConfigMap/info").IsAbsent()
}

func TestAnAddonHoldsAnyNamespacedKind(t *testing.T) {
	e := fixture.Shared(t)
	role := fixture.Manifest("rbac.authorization.k8s.io/v1", "Role", "reader", `rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`)
	lease := fixture.Manifest("coordination.k8s.io/v1", "Lease", "lock", "spec: {leaseDurationSeconds: 5}")
	addon := e.Addon(t, fixture.Holding(role, lease), fixture.Holding(role))
	x := e.Pick(t).Apply(addon.At("v1", "")).Fails(v1alpha1.ReasonKindNotGranted, "Lease/lock", "zoperator template rbac")
	e.Grant(t, addon)
	x.Ready().Runs("v1", v1alpha1.Success)
	fixture.ComesBack(x.Child("Role/reader"), func() { x.Child("Role/reader").Patch("rules: []") })
	x.Ready().StaysQuiet()
	x.Edit(addon.At("v2", "")).Ready().Child("Lease/lock").Goes()
}

func TestOthersKindsAreAppliedRepairedAndPrunedWithNoWriteAtRest(t *testing.T) {
	e := fixture.Dedicated(t, harness.PodMonitorCRD, harness.IssuerCRD, harness.GatewayRouteCRD("httproutes")).RunManager(t)
	monitor := e.ReadyTemplate(t, "pod-monitor")
	others := e.Template(t, `objects: [
	  {apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: own}, spec: {selfSigned: {}}},
	  {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web}, spec: {parentRefs: [{name: shared, namespace: default}],
	    hostnames: ["${namespace.name}.example.com"], rules: [{backendRefs: [{name: web, port: 80}]}]}},
	  {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}], externalIPs: []}},
	  {apiVersion: v1, kind: ResourceQuota, metadata: {name: more}, spec: {hard: {requests.cpu: "0.5"}}}]`)
	x := e.Pick(t).Apply(fmt.Sprintf("{namespaces: [{name: dev}], templates: [{name: %s}, {name: %s}]}", monitor.Name, others.Name))
	x.Fails(v1alpha1.ReasonKindNotGranted, "zoperator template rbac")
	e.Grant(t, others)
	x.Ready()
	require.Contains(t, fixture.Field(x.Child("HTTPRoute/web").Get(), "spec.rules"), "PathPrefix", "the server fills in defaults")

	for ref, damage := range map[string]string{
		"PodMonitor/tenant": "spec: {podMetricsEndpoints: [{port: metrics, interval: 1s}], selector: {matchLabels: {a: b}}}",
		"Issuer/own":        "spec: {selfSigned: null}",
		"HTTPRoute/web":     "spec: {rules: [{backendRefs: [{name: web, port: 80, weight: 0}]}]}",
		"Service/web":       "spec: {selector: {other: x}}",
	} {
		target := x.Further("dev").Child(ref)
		spec := fixture.Field(target.Get(), "spec")
		target.Patch(damage)
		target.ComesToHave("spec", spec)
	}
	x.Child("Issuer/own").Delete()
	x.Child("Issuer/own").Appears()
	x.Ready()
	e.Object(t, "", "ValidatingAdmissionPolicy/zoperator-hosts").Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		for _, in := range []*fixture.Tenant{x, x.Further("dev")} {
			require.Contains(c, fixture.Field(found, "spec.variables"), in.NS+".example.com", "the routes' host names are held")
		}
	})
	e.Idle(t, 1)
	before := e.Proxy.Requests(func(r harness.Request) bool { return r.IsWrite() && r.Resource != "configmaps" })
	e.RestartManager(t)
	e.Idle(t, 4)
	require.Equal(t, before, e.Proxy.Requests(func(r harness.Request) bool { return r.IsWrite() && r.Resource != "configmaps" }), "all but the canaries")

	e.MustKubectl(t, "patch", "issuer", "own", "-n", x.NS, "--subresource=status", "--type=merge", `--patch={"status": {"conditions": [{"type": "Ready", "status": "False", "message": "no key yet"}]}}`)
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "Issuer/own", "no key yet")
	x.Edit("templates: null").Ready()
	for _, ref := range []string{"PodMonitor/tenant", "Issuer/own", "HTTPRoute/web", "Service/web"} {
		_, err := x.Further("dev").Child(ref).Read()
		require.True(t, apierrors.IsNotFound(err), ref)
	}
	require.NotContains(t, x.Space().Get().GetAnnotations(), v1alpha1.AnnotationTemplated)
}
