package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// attempt is an object that a user creates, and the words of its refusal. With none, it is admitted.
type attempt struct{ kind, fields, refusal string }

func try(t *testing.T, x *fixture.Tenant, attempts ...attempt) {
	t.Helper()
	tryAs(t, x, x.User(), attempts...)
}

func tryAs(t *testing.T, x *fixture.Tenant, user fixture.Subject, attempts ...attempt) {
	t.Helper()
	for _, a := range attempts {
		fields := strings.ReplaceAll(a.fields, "TENANT", x.Name)
		err := user.Create(t.Context(), x.Child(a.kind+"/probe").With(fields), client.DryRunAll)
		if a.refusal == "" {
			assert.NoError(t, err, "%s %s", a.kind, fields)
		} else {
			assert.ErrorContains(t, err, strings.ReplaceAll(a.refusal, "TENANT", x.Name), "%s %s", a.kind, fields)
		}
	}
}

func pod(fields string) string { return "spec: {containers: [{name: c, image: none}], " + fields + "}" }

func running(image string) string {
	return fmt.Sprintf("spec: {containers: [{name: c, image: %q}]}", image)
}

// workloads has each kind with a pod template around a pod's fields.
func workloads(podFields, refusal string) []attempt {
	template := "template: {metadata: {labels: {app: a}}, " + podFields + "}"
	selected, job := "spec: {selector: {matchLabels: {app: a}}, "+template+"}", "spec: {"+strings.Replace(template, "spec: {", "spec: {restartPolicy: Never, ", 1)+"}"
	return []attempt{
		{"Pod", podFields, refusal}, {"Deployment", selected, refusal}, {"StatefulSet", selected, refusal}, {"DaemonSet", selected, refusal}, {"ReplicaSet", selected, refusal},
		{"ReplicationController", "spec: {" + template + "}", refusal}, {"Job", job, refusal}, {"CronJob", `spec: {schedule: "@daily", jobTemplate: {` + job + "}}", refusal},
	}
}

func claim(metadata, spec string) string {
	return "{metadata: {" + metadata + "}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, " + spec + "}}"
}

func ingress(host string) string { return fmt.Sprintf("spec: {rules: [{host: %q}]}", host) }

// routeCRD stands in for OpenShift's API server.
const routeCRD = `spec: {group: route.openshift.io, scope: Namespaced, names: {kind: Route, plural: routes},
	versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}`

// confined returns a tenant whose user may also write the kinds that no tenant role has.
func confined(t *testing.T, e *fixture.Env, spec string) *fixture.Tenant {
	x := e.Tenant(t, "clusterRoles: [admin]\n"+spec)
	x.Child("Role/more").Create(`rules: [{apiGroups: ["", apps, networking.k8s.io, gateway.networking.k8s.io, route.openshift.io], verbs: ["*"],
		resources: [pods/ephemeralcontainers, replicationcontrollers, daemonsets, replicasets, networkpolicies, httproutes, grpcroutes, tlsroutes, routes]}]`)
	x.Child("RoleBinding/more").Create("{roleRef: {kind: Role, name: more}, subjects: [{kind: User, name: " + x.Name + "}]}")
	x.User().May("create pods", "create replicasets.apps")
	x.Child("ServiceAccount/default").Appears()
	return x
}

// withRoutes returns a cluster that serves every kind of route, with no manager yet.
func withRoutes(t *testing.T) *fixture.Env {
	e := fixture.Dedicated(t, harness.GatewayRouteCRD("httproutes"), harness.GatewayRouteCRD("grpcroutes"), harness.GatewayRouteCRD("tlsroutes"))
	e.Object(t, "", "CustomResourceDefinition/routes.route.openshift.io").Create(routeCRD)
	return e
}

func TestEachFieldHoldsWithTheManagerStopped(t *testing.T) {
	e := withRoutes(t)
	for _, class := range []string{"batch", "batch-high"} {
		e.Object(t, "", "PriorityClass/"+class).Create("{value: 1, preemptionPolicy: Never}")
	}
	e.RunManager(t)
	tenants := map[string]*fixture.Tenant{}
	for name, spec := range map[string]string{
		"registries":      `policy: {registries: ["registry.example.com/{tenant}", docker.io/library, mirror.example.com, "ghcr.example.com/org/app:1"]}`,
		"hostnames":       `policy: {hostnames: ["*.{tenant}.apps.example.com", pay.example.com]}`,
		"storageClasses":  "policy: {storageClasses: [standard]}",
		"ingressClasses":  "policy: {ingressClasses: [public]}",
		"priorityClasses": "policy: {priorityClasses: [batch]}",
		"serviceTypes":    "policy: {serviceTypes: [ClusterIP]}",
		"nodeSelector":    `policy: {nodeSelector: {pool: shared, example.com/team: "{tenant}"}}`,
		"tolerations":     "policy: {tolerations: [dedicated]}",
		"empty lists":     "policy: {registries: [], hostnames: [], storageClasses: [], ingressClasses: [], priorityClasses: [], serviceTypes: [], tolerations: []}",
		"any policy":      "policy: {}",
		"no policy":       "",
	} {
		tenants[name] = confined(t, e, spec)
	}
	e.Manager.Stop()
	run := func(name string, test func(*testing.T, *fixture.Tenant)) {
		t.Run(name, func(t *testing.T) { test(t, e.Named(t, tenants[name].Name)) })
	}
	run("registries", registries)
	run("hostnames", hostnames)
	run("storageClasses", storageClasses)
	run("nodeSelector", nodeSelector)
	run("ingressClasses", func(t *testing.T, x *fixture.Tenant) {
		class := func(metadata, spec string) string {
			return "{metadata: {" + metadata + "}, spec: {rules: [{host: a.example.com}], " + spec + "}}"
		}
		try(t, x, attempt{"Ingress", class("", "ingressClassName: public"), ""},
			attempt{"Ingress", class("annotations: {kubernetes.io/ingress.class: public}", ""), ""},
			attempt{"Ingress", class("", "ingressClassName: public-internal"), `the ingress class "public-internal" is not allowed by policy.ingressClasses, which allows only public`},
			attempt{"Ingress", class("annotations: {kubernetes.io/ingress.class: internal}", ""), `"internal"`},
			attempt{"Ingress", class("", ""), "an Ingress with no class"})
		stored := x.Child("Ingress/web").By(x.User()).Create(class("", "ingressClassName: public"))
		require.ErrorContains(t, stored.TryPatch("metadata: {annotations: {kubernetes.io/ingress.class: internal}}"), `"internal"`)
	})
	run("priorityClasses", func(t *testing.T, x *fixture.Tenant) {
		try(t, x, attempt{"Pod", pod(""), ""}, attempt{"Pod", pod("priorityClassName: batch"), ""}, attempt{"Pod", pod("priorityClassName: system-node-critical"), `"system-node-critical"`})
		try(t, x, workloads(pod("priorityClassName: batch-high"), `the priority class "batch-high" is not allowed by policy.priorityClasses, which allows only batch`)...)
	})
	run("serviceTypes", func(t *testing.T, x *fixture.Tenant) {
		try(t, x, attempt{"Service", "spec: {ports: [{port: 80}]}", ""}, attempt{"Service", "spec: {clusterIP: None}", ""},
			attempt{"Service", "spec: {type: NodePort, ports: [{port: 80}]}", `the Service type "NodePort" is not allowed by policy.serviceTypes, which allows only ClusterIP`},
			attempt{"Service", "spec: {type: LoadBalancer, ports: [{port: 80}]}", "LoadBalancer"}, attempt{"Service", "spec: {type: ExternalName, externalName: a.example.com}", "ExternalName"})
		require.ErrorContains(t, x.Child("Service/web").By(x.User()).Create("spec: {ports: [{port: 80}]}").TryPatch("spec: {type: NodePort}"), "NodePort")
	})
	run("tolerations", func(t *testing.T, x *fixture.Tenant) {
		tolerating := func(key string) string { return pod(fmt.Sprintf("tolerations: [{key: %q, operator: Exists}]", key)) }
		try(t, x, attempt{"Pod", pod(""), ""}, attempt{"Pod", tolerating("dedicated"), ""}, attempt{"Pod", tolerating("node.kubernetes.io/disk-pressure"), ""},
			attempt{"Pod", tolerating(""), "a toleration of every taint"}, attempt{"Pod", tolerating("node.kubernetes.io/out-of-service"), "policy.tolerations"},
			attempt{"Pod", tolerating("node-role.kubernetes.io/control-plane"), `toleration "node-role.kubernetes.io/control-plane"`}, attempt{"Pod", tolerating("x.node.kubernetes.io/not-ready"), "policy.tolerations"})
		try(t, x, workloads(tolerating("dedicated-gpu"), `the toleration "dedicated-gpu" is not allowed by policy.tolerations, which allows only dedicated`)...)
	})
	run("empty lists", func(t *testing.T, x *fixture.Tenant) {
		try(t, x, attempt{"Pod", pod(""), "policy.registries, which allows none"}, attempt{"Service", "spec: {ports: [{port: 80}]}", "policy.serviceTypes, which allows none"},
			attempt{"Ingress", ingress("a.example.org"), "policy.hostnames, which allows none; an Ingress with no class is not allowed by policy.ingressClasses"},
			attempt{"PersistentVolumeClaim", claim("", `storageClassName: ""`), "policy.storageClasses, which allows none"},
			attempt{"Pod", pod("priorityClassName: batch, tolerations: [{key: a, operator: Exists}]"), "policy.tolerations, which allows none; the priority class"},
			attempt{"ConfigMap", "data: {a: b}", ""})
	})
	for _, name := range []string{"any policy", "no policy"} {
		run(name, func(t *testing.T, x *fixture.Tenant) {
			try(t, x, attempt{"Pod", pod("priorityClassName: batch, tolerations: [{key: a, operator: Exists}]"), ""}, attempt{"Service", "spec: {type: NodePort, ports: [{port: 80}]}", ""},
				attempt{"Ingress", ingress("a.example.org"), ""}, attempt{"PersistentVolumeClaim", claim("", ""), ""})
			require.Equal(t, name == "any policy", strings.Contains(fixture.Field(x.Space().Get(), "metadata.labels"), "policy"))
		})
	}
}

func registries(t *testing.T, x *fixture.Tenant) {
	digest := "sha256:" + strings.Repeat("a", 64)
	for _, image := range []string{
		"nginx", "nginx:1.29", "library/nginx", "docker.io/nginx", "index.docker.io/library/nginx", "nginx@" + digest, "registry.example.com/TENANT", "registry.example.com/TENANT:1",
		"registry.example.com/TENANT/a/b:1@" + digest, "mirror.example.com/any/thing", "ghcr.example.com/org/app:1", "ghcr.example.com/org/app:1@" + digest,
	} {
		try(t, x, attempt{"Pod", running(image), ""})
	}
	for _, image := range []string{
		"evil/nginx", "docker.io/library-evil/a", "docker.io.evil.example/library/a", "localhost/nginx", "Library/nginx", "evil:5000/library/nginx", "registry.example.com/TENANT-evil/a",
		"registry.example.com/other/TENANT", "registry.example.com/TENANT/../other/a", "registry.example.com/TENANT:x/y", "mirror.example.com:5000/a", "mirror.example.com.evil.example/a",
		"mirror.example.com@evil.example/a", "evil.example/mirror.example.com/a", "ghcr.example.com/org/app:10", "ghcr.example.com/org/app", digest, strings.Repeat("a", 64),
		"evil.example/" + strings.Repeat("long", 3000),
	} {
		try(t, x, attempt{"Pod", running(image), "is not allowed by policy.registries"})
	}
	try(t, x, workloads(running("nginx"), "")...)
	try(t, x, workloads(running("evil.example/a"), `the image "evil.example/a" is not allowed by policy.registries, which allows only registry.example.com/TENANT, docker.io/library, `)...)
	try(t, x, attempt{"Pod", pod("initContainers: [{name: i, image: evil.example/a}, {name: j, image: evil.example/b}]"), `"evil.example/a" (and 1 more)`})

	stored := x.Child("Pod/web").By(x.User()).Create(running("nginx"))
	swap := client.RawPatch(types.StrategicMergePatchType, []byte(`{"spec": {"containers": [{"name": "c", "image": "evil.example/a"}]}}`))
	require.ErrorContains(t, x.User().Patch(t.Context(), stored.Blank(), swap), "policy.registries")
	require.ErrorContains(t, debug(x, stored, "evil.example/a"), "policy.registries")
	require.NoError(t, debug(x, stored, "busybox"))
}

func debug(x *fixture.Tenant, target fixture.Object, image string) error {
	patch := fmt.Appendf(nil, `{"spec": {"ephemeralContainers": [{"name": "debug", "image": %q}]}}`, image)
	return x.User().SubResource("ephemeralcontainers").Patch(x.T.Context(), target.Blank(), client.RawPatch(client.Merge.Type(), patch))
}

func hostnames(t *testing.T, x *fixture.Tenant) {
	everywhere := func(host, refusal string) {
		try(t, x, attempt{"Ingress", ingress(host), refusal}, attempt{"Route", fmt.Sprintf("spec: {host: %q}", host), refusal},
			attempt{"Ingress", fmt.Sprintf("spec: {rules: [{host: pay.example.com}], tls: [{hosts: [pay.example.com]}, {hosts: [pay.example.com, %q]}]}", host), refusal},
			attempt{"HTTPRoute", fmt.Sprintf("spec: {hostnames: [pay.example.com, %q]}", host), refusal}, attempt{"GRPCRoute", fmt.Sprintf("spec: {hostnames: [%q]}", host), refusal},
			attempt{"TLSRoute", fmt.Sprintf("spec: {hostnames: [%q], rules: [{backendRefs: [{name: a, port: 443}]}]}", host), refusal})
	}
	for _, host := range []string{"pay.example.com", "a.TENANT.apps.example.com", "a.b.TENANT.apps.example.com", "*.TENANT.apps.example.com"} {
		everywhere(host, "")
	}
	for _, host := range []string{
		"TENANT.apps.example.com", "a.xTENANT.apps.example.com", "a.pay.example.com", "repay.example.com", "pay.example.com.evil.example",
	} {
		everywhere(host, `the host "`+host+`" is not allowed by policy.hostnames, which allows only *.TENANT.apps.example.com, pay.example.com`)
	}
	// The API server tells of one refusal, which may be the baseline's.
	everywhere("*.apps.example.com", `host "*.apps.example.com"`)
	const backend = "defaultBackend: {service: {name: web, port: {number: 80}}}"
	try(t, x, attempt{"Ingress", "spec: {rules: [{host: pay.example.com}, {}]}", "no host"}, attempt{"Ingress", "spec: {" + backend + "}", "defaultBackend"},
		attempt{"Ingress", "spec: {rules: [{host: pay.example.com}], tls: [{secretName: a}]}", "no host"},
		attempt{"HTTPRoute", "spec: {}", "no host"}, attempt{"HTTPRoute", "spec: {hostnames: []}", "no host"}, attempt{"Route", "spec: {subdomain: a}", "no host"},
		attempt{"Route", "spec: {host: pay.example.com, wildcardPolicy: Subdomain}", `"*.example.com"`},
		attempt{"Route", "spec: {host: a.TENANT.apps.example.com, wildcardPolicy: Subdomain}", ""})
}

func storageClasses(t *testing.T, x *fixture.Tenant) {
	const annotation = "annotations: {volume.beta.kubernetes.io/storage-class: "
	templated := func(template string) string {
		return "spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, " + pod("") + "}, volumeClaimTemplates: [" + template + "]}"
	}
	ephemeral := func(template string) string {
		return pod("volumes: [{name: v, ephemeral: {volumeClaimTemplate: " + template + "}}]")
	}
	try(t, x, attempt{"PersistentVolumeClaim", claim("", "storageClassName: standard"), ""},
		attempt{"PersistentVolumeClaim", claim(annotation+"standard}", ""), ""},
		attempt{"PersistentVolumeClaim", claim("", "storageClassName: standard-ssd"), `the storage class "standard-ssd" is not allowed by policy.storageClasses, which allows only standard`},
		attempt{"PersistentVolumeClaim", claim(annotation+"fast}", ""), `"fast"`},
		attempt{"PersistentVolumeClaim", claim("", ""), "a claim with no storage class"},
		attempt{"PersistentVolumeClaim", claim("", `storageClassName: ""`), "a claim with no storage class"},
		attempt{"StatefulSet", templated(claim("name: v", "")), ""}, attempt{"StatefulSet", templated(claim("name: v", "storageClassName: fast")), `"fast"`},
		attempt{"Pod", ephemeral(claim("", "storageClassName: standard")), ""}, attempt{"Pod", ephemeral(claim(annotation+"fast}", "")), `"fast"`})
	// Whichever of the API server and the policy refuses this, the annotation must not get past the field.
	require.Error(t, x.User().Create(t.Context(), x.Child("PersistentVolumeClaim/probe").With(claim(annotation+"fast}", "storageClassName: standard")), client.DryRunAll))
}

func addsNodeSelector(x *fixture.Tenant) bool {
	_, err := x.API.RESTMapper().RESTMapping(schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "MutatingAdmissionPolicy"})
	return err == nil
}

func nodeSelector(t *testing.T, x *fixture.Tenant) {
	lacking := `a nodeSelector without "pool" is not allowed by policy.nodeSelector, which allows only example.com/team=TENANT, pool=shared`
	if addsNodeSelector(x) {
		lacking = ""
	}
	try(t, x, workloads(pod("nodeSelector: {pool: shared, example.com/team: TENANT, zone: a}"), "")...)
	try(t, x, workloads(pod("nodeSelector: {pool: shared-gpu, example.com/team: TENANT}"), `the nodeSelector "pool=shared-gpu" is not allowed by policy.nodeSelector`)...)
	try(t, x, workloads(pod("nodeSelector: {example.com/team: TENANT, x/pool: shared}"), lacking)...)
}
