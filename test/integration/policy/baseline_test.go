package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func tolerating(entry string) string {
	return pod("tolerations: [{key: dedicated, operator: Exists}, {" + entry + "}]")
}

func mounting(source string) string {
	return pod("volumes: [{name: a, emptyDir: {}}, {name: v, " + source + "}]")
}

func admitting(rules string) string {
	return "spec: {podSelector: {matchLabels: {app: db}}, ingress: [" + rules + "]}"
}

func claimTemplates(spec string) string {
	return "spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, " + pod("") + "}, volumeClaimTemplates: [" + claim("name: v", spec) + "]}"
}

func routes(host, refusal string) []attempt {
	return []attempt{
		{"Ingress", fmt.Sprintf("spec: {rules: [{host: own.example.org}, {host: %q}]}", host), refusal}, {"Route", fmt.Sprintf("spec: {host: %q}", host), refusal},
		{"HTTPRoute", fmt.Sprintf("spec: {hostnames: [own.example.org, %q]}", host), refusal}, {"GRPCRoute", fmt.Sprintf("spec: {hostnames: [%q]}", host), refusal},
		{"TLSRoute", fmt.Sprintf("spec: {hostnames: [%q], rules: [{backendRefs: [{name: a, port: 443}]}]}", host), refusal},
	}
}

// breaking has, by the exception that lifts it, what the baseline refuses.
var breaking = map[v1alpha1.Exception][]attempt{
	v1alpha1.ExceptionExternalIPs: {
		{"Service", "spec: {externalIPs: [192.0.2.10], ports: [{port: 443}]}", `the externalIPs entry "192.0.2.10" can draw other tenants' traffic. Use a LoadBalancer or an Ingress`},
		{"Service", `spec: {type: LoadBalancer, externalIPs: ["2001:db8::1", 192.0.2.11], ports: [{port: 443}]}`, `"2001:db8::1" (and 1 more)`},
	},
	v1alpha1.ExceptionExternalNames: {{"Service", "spec: {type: ExternalName, externalName: db.other.svc.cluster.local}", `the Service type "ExternalName"`}},
	v1alpha1.ExceptionCatchAllRoutes: append(routes("*.example.org", `the wildcard host "*.example.org"`),
		attempt{"Ingress", "spec: {rules: [{host: own.example.org}, {}]}", "no host"},
		attempt{"Ingress", "spec: {rules: [{host: own.example.org}], defaultBackend: {service: {name: web, port: {number: 80}}}}", "a defaultBackend"},
		attempt{"HTTPRoute", "spec: {}", "no host"}, attempt{"GRPCRoute", "spec: {hostnames: []}", "no host"},
		attempt{"HTTPRoute", `spec: {parentRefs: [{group: "", kind: Service, name: web}, {name: gateway}]}`, "no host"},
		attempt{"Route", "spec: {subdomain: a}", "no host"}, attempt{"Route", "spec: {host: own.example.org, wildcardPolicy: Subdomain}", `"*.example.org"`}),
	v1alpha1.ExceptionPreemption: slices.Concat(
		workloads(pod("priorityClassName: system-node-critical"), `the priorityClassName "system-node-critical" can evict other tenants' pods`),
		workloads(pod("priorityClassName: high"), `"high"`)),
	v1alpha1.ExceptionAllNodes: slices.Concat(
		workloads(pod("nodeName: control-plane-1"), `the nodeName "control-plane-1"`),
		workloads(tolerating("operator: Exists"), "a toleration of every taint"),
		workloads(tolerating("key: node-role.kubernetes.io/control-plane, effect: NoSchedule"), `the toleration "node-role.kubernetes.io/control-plane"`),
		[]attempt{{"Pod", tolerating(`key: "", operator: Exists, effect: NoSchedule`), "every taint"}, {"Pod", tolerating("key: node-role.kubernetes.io/master, operator: Exists"), "master"}}),
	v1alpha1.ExceptionStaticVolumes: slices.Concat(
		workloads(mounting("nfs: {server: nfs.invalid, path: /}"), `the nfs volume "v" can reach other tenants' data`),
		workloads(mounting("ephemeral: {volumeClaimTemplate: "+claim("", "volumeName: ledger-data")+"}"), `volumeName "ledger-data"`),
		[]attempt{
			{"Pod", mounting(`iscsi: {targetPortal: iscsi.invalid, iqn: "iqn.2001-04.com.example:disk", lun: 0}`), "the iscsi volume"},
			{"Pod", mounting("cephfs: {monitors: [ceph.invalid]}"), "the cephfs volume"}, {"Pod", mounting("awsElasticBlockStore: {volumeID: vol-1}"), "awsElasticBlockStore"},
			{"PersistentVolumeClaim", claim("", "volumeName: ledger-data"), `a claim's volumeName "ledger-data" can bind another tenant's volume`},
			{"PersistentVolumeClaim", claim(`annotations: {pv.kubernetes.io/bound-by-controller: "yes"}`, "volumeName: ledger-data"), "volumeName"},
			{"PersistentVolumeClaim", claim("", "selector: {matchLabels: {team: ledger}}"), "a claim's selector"},
			{"PersistentVolumeClaim", claim("", "selector: {matchExpressions: [{key: team, operator: Exists}]}"), "a claim's selector"},
			{"StatefulSet", claimTemplates("selector: {matchLabels: {team: ledger}}"), "a claim's selector"},
		}),
	v1alpha1.ExceptionOpenIngress: {
		{"NetworkPolicy", admitting("{ports: [{port: 5432}]}"), "an ingress rule with no from lets every tenant in. Name each peer, a namespace by its label kubernetes.io/metadata.name. For a chart, turn its NetworkPolicy off"},
		{"NetworkPolicy", admitting("{from: [{podSelector: {}}]}, {from: []}"), "no from"},
		{"NetworkPolicy", "{metadata: {labels: {app.kubernetes.io/managed-by: userconfig-operator}}, " + admitting("{}") + "}", "no from"},
		{"NetworkPolicy", admitting("{from: [{podSelector: {}}, {namespaceSelector: {}}]}"), "a namespaceSelector that requires no label's value"},
		{"NetworkPolicy", admitting("{from: [{namespaceSelector: {}, podSelector: {matchLabels: {app: prometheus}}}]}"), "namespaceSelector"},
		{"NetworkPolicy", admitting("{from: [{namespaceSelector: {matchExpressions: [{key: a, operator: NotIn, values: [b]}, {key: kubernetes.io/metadata.name, operator: Exists}]}}]}"), "namespaceSelector"},
		{"NetworkPolicy", admitting("{from: [{ipBlock: {cidr: 0.0.0.0/0, except: [192.0.2.1/32]}}]}"), "an ipBlock"},
		{"NetworkPolicy", admitting(`{from: [{ipBlock: {cidr: "::/0"}}]}`), "an ipBlock"},
		{"NetworkPolicy", admitting("{from: [{ipBlock: {cidr: 0.0.0.0/1}}, {ipBlock: {cidr: 128.0.0.0/1}}]}"), "an ipBlock"},
		{"NetworkPolicy", admitting(strings.Repeat("{from: [{podSelector: {}}]}, ", 501)), "more than 500 ingress peers"},
	},
	v1alpha1.ExceptionLongLivedTokens: {
		{"Secret", "{type: kubernetes.io/service-account-token, metadata: {annotations: {kubernetes.io/service-account.name: default}}}", "never expires"},
	},
}

// ordinary has what looks like those, and must pass.
var ordinary = slices.Concat(
	workloads(pod(""), ""), workloads(pod("priorityClassName: low"), ""), workloads(pod("priorityClassName: high-and-patient"), ""),
	workloads(tolerating("key: node-role.kubernetes.io/control-plane-adjacent, operator: Exists"), ""),
	workloads(pod("nodeSelector: {kubernetes.io/hostname: one}, volumes: [{name: nfs, persistentVolumeClaim: {claimName: nfs}}, {name: b, configMap: {name: b}}, "+
		"{name: c, csi: {driver: secrets-store.csi.k8s.io}}, {name: d, ephemeral: {volumeClaimTemplate: "+claim("", "")+"}}]"), ""),
	workloads(tolerating("operator: Exists, effect: PreferNoSchedule"), ""), routes("wildcard.example.org", ""),
	[]attempt{
		{"Service", "spec: {type: LoadBalancer, externalIPs: [], ports: [{port: 443}]}", ""}, {"Service", "spec: {clusterIP: None}", ""},
		{"Ingress", `spec: {rules: [{host: own.example.org}], tls: [{hosts: ["*.example.org"]}, {secretName: a}]}`, ""},
		{"HTTPRoute", `spec: {parentRefs: [{group: "", kind: Service, name: web}]}`, ""},
		{"PersistentVolumeClaim", claim("", "storageClassName: standard, selector: {}"), ""}, {"StatefulSet", claimTemplates(""), ""},
		{"NetworkPolicy", "spec: {podSelector: {}}", ""}, {"NetworkPolicy", "spec: {policyTypes: [Egress], egress: [{}], ingress: [{}]}", ""},
		{"NetworkPolicy", admitting("{from: [{podSelector: {}}, {ipBlock: {cidr: 192.0.2.0/27}}, {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]}"), ""},
		{"NetworkPolicy", admitting("{from: [{namespaceSelector: {matchExpressions: [{key: team, operator: In, values: [a, b]}]}}]}"), ""},
		{"Secret", "{metadata: {annotations: {kubernetes.io/service-account.name: default}}, stringData: {token: a}}", ""},
	})

func admitted(attempts []attempt) []attempt {
	return saying(attempts, func(attempt) string { return "" })
}

func saying(attempts []attempt, words func(attempt) string) []attempt {
	attempts = slices.Clone(attempts)
	for i := range attempts {
		attempts[i].refusal = words(attempts[i])
	}
	return attempts
}

// clusterWide returns a user who may do anything with those resources, everywhere.
func clusterWide(x *fixture.Tenant, name, resources string) fixture.Subject {
	x.Env.Object(x.T, "", "ClusterRole/"+name).Create(`rules: [{apiGroups: ["*"], verbs: ["*"], resources: [` + resources + "]}]")
	x.Env.Object(x.T, "", "ClusterRoleBinding/"+name).Create("{roleRef: {kind: ClusterRole, name: " + name + "}, subjects: [{kind: User, name: " + name + "}]}")
	return x.As(name).May("create pods")
}

func TestEachRuleOfTheBaselineHoldsWithTheManagerStopped(t *testing.T) {
	e := withRoutes(t)
	for name, fields := range map[string]string{"low": "value: -5", "high": "value: 5", "high-and-patient": "{value: 5, preemptionPolicy: Never}"} {
		e.Object(t, "", "PriorityClass/"+name).Create(fields)
	}
	plain, excepted := confined(t, e.RunManager(t), ""), map[v1alpha1.Exception]*fixture.Tenant{}
	for exception := range breaking {
		excepted[exception] = confined(t, e, "exceptions: ["+string(exception)+"]")
		require.Equal(t, []string{string(exception)}, excepted[exception].Status().Namespaces[0].Exceptions)
	}
	adopted := e.Pick(t)
	adopted.Space().Create("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + adopted.Name + ", " + v1alpha1.AnnotationPrefixInherited + "AllNodes: forged}}")
	adopted.Apply("").Ready().Child("ServiceAccount/default").Appears()
	gitOps := clusterWide(plain, "gitops", "pods, replicationcontrollers, deployments, statefulsets, daemonsets, replicasets, jobs, cronjobs, services, secrets, "+
		"persistentvolumeclaims, networkpolicies, ingresses, httproutes, grpcroutes, tlsroutes, routes")
	admin := clusterWide(plain, "almighty", `"*"`)
	e.Manager.Stop()

	for _, user := range []fixture.Subject{plain.User(), gitOps, admin} {
		tryAs(t, plain, user, ordinary...)
	}
	for exception, attempts := range breaking {
		t.Run(string(exception), func(t *testing.T) {
			try(t, plain, attempts...)
			wayOut := saying(attempts, func(attempt) string { return "add " + string(exception) + " to the exceptions of the UserConfig" })
			tryAs(t, plain, gitOps, wayOut...)
			tryAs(t, adopted, gitOps, attempts...)
			tryAs(t, plain, admin, saying(attempts, func(a attempt) string {
				return map[bool]string{false: a.refusal}[a.kind == "PersistentVolumeClaim"]
			})...)
			tryAs(t, plain.At("default"), gitOps, admitted(attempts)...)
			try(t, excepted[exception], admitted(attempts)...)
			for other, x := range excepted {
				if other != exception {
					try(t, x, attempts[0])
				}
			}
		})
	}
	try(t, plain, attempt{"Pod", pod("nodeName: one, priorityClassName: high"), "add Preemption to the exceptions of the UserConfig; the nodeName"})
}

func TestTheBaselineAndAPolicyLiftEachOther(t *testing.T) {
	e := fixture.Shared(t)
	listing := confined(t, e, `policy: {serviceTypes: [ExternalName], hostnames: ["*.{tenant}.example.com"], priorityClasses: [system-node-critical],
		tolerations: [dedicated, node-role.kubernetes.io/control-plane]}`)
	try(t, listing, attempt{"Service", "spec: {type: ExternalName, externalName: a.example.com}", ""}, attempt{"Ingress", ingress("*.a.TENANT.example.com"), ""},
		attempt{"Deployment", workloads(pod("priorityClassName: system-node-critical"), "")[1].fields, ""},
		attempt{"Pod", tolerating("key: node-role.kubernetes.io/control-plane"), ""}, attempt{"Pod", tolerating("operator: Exists"), "every taint"},
		attempt{"Pod", pod("nodeName: one"), "add AllNodes"}, attempt{"Ingress", "spec: {rules: [{}]}", "no host"})

	strict := confined(t, e, `policy: {hostnames: ["{tenant}.example.com"], tolerations: [dedicated], priorityClasses: [], serviceTypes: [ClusterIP]}
exceptions: [AllNodes, ExternalIPs, CatchAllRoutes, Preemption, ExternalNames]`)
	strict.Warns(v1alpha1.WarningFieldUnused, "the exception Preemption does nothing")
	try(t, strict, attempt{"Pod", tolerating("operator: Exists"), ""}, attempt{"Pod", pod("nodeName: one"), ""}, attempt{"Ingress", "spec: {rules: [{}]}", ""},
		attempt{"Service", "spec: {externalIPs: [192.0.2.10], ports: [{port: 443}]}", ""},
		attempt{"Pod", tolerating("key: gpu"), "policy.tolerations"}, attempt{"Ingress", ingress("*.example.org"), "policy.hostnames"},
		attempt{"Pod", pod("priorityClassName: system-node-critical"), "policy.priorityClasses"}, attempt{"Service", "spec: {type: ExternalName, externalName: a.example.com}", "policy.serviceTypes"})
}

func TestWhatAnExceptionLeftBehindCanBeEditedButGainsNothing(t *testing.T) {
	x := confined(t, fixture.Shared(t), "exceptions: [AllNodes, ExternalIPs, OpenIngress, StaticVolumes]")
	made := func(ref, fields string) fixture.Object { return x.Child(ref).By(x.User()).Create(fields) }
	pinned, bare := made("Deployment/pinned", workloads(pod("nodeName: one"), "")[1].fields), made("Pod/bare", mounting("nfs: {server: nfs.invalid, path: /}"))
	service, open := made("Service/draw", "spec: {externalIPs: [192.0.2.10], ports: [{port: 443}]}"), made("NetworkPolicy/db", admitting("{ports: [{port: 5432}]}"))
	plain := made("Pod/plain", pod(""))
	require.Contains(t, fixture.AsJSON(t, x.PlanLive("clusterRoles: [admin]\nexceptions: [StaticVolumes]").Warnings),
		`Deployment/pinned (the nodeName \"one\") without AllNodes; Service/draw`)
	x.Edit("exceptions: null").Ready()
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.Error(c, x.User().Create(t.Context(), x.Child("Pod/probe").With(pod("nodeName: one")), client.DryRunAll))
	})

	for _, object := range []fixture.Object{pinned, bare, service, open} {
		object.Patch("metadata: {labels: {a: b}}")
	}
	pinned.Patch("spec: {replicas: 0}")
	open.Patch(admitting("{ports: [{port: 5432}]}, {from: [{podSelector: {}}]}"))
	require.ErrorContains(t, open.TryPatch("spec: {podSelector: {matchLabels: null}}"), "OpenIngress")
	require.ErrorContains(t, service.TryPatch("spec: {externalIPs: [192.0.2.10, 192.0.2.11]}"), `"192.0.2.11"`)
	require.ErrorContains(t, pinned.TryPatch("spec: {template: {metadata: {labels: {new: rollout}}}}"), "nodeName", "its pods could not be replaced")
	tolerations := append(fixture.Content(plain.Get())["spec"].(map[string]any)["tolerations"].([]any), map[string]any{"operator": "Exists"})
	require.ErrorContains(t, plain.TryPatch("spec: {tolerations: "+fixture.AsJSON(t, tolerations)+"}"), "every taint")
	failing(x, "baseline: AllNodes", "baseline: ExternalIPs", "baseline: OpenIngress", "baseline: StaticVolumes", "networkPolicy", "guardrail access", "undeclared access")
}

func TestKubernetesStillBindsAClaim(t *testing.T) {
	x := confined(t, fixture.Shared(t), "")
	x.Env.Object(t, "", "PersistentVolume/"+x.Name).Create("spec: {storageClassName: " + x.Name + ", capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /none}}")
	data := x.Child("PersistentVolumeClaim/data").By(x.User()).Create(claim("", "storageClassName: "+x.Name))
	data.ComesToHave("status.phase", "Bound")
	data.Patch("metadata: {labels: {a: b}}")
}

func TestTheBaselineFollowsThePriorityClassesAndIsRepaired(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x := confined(t, e, "")
	becomes := func(fields string, refused bool) {
		t.Helper()
		fixture.Eventually(t, func(c *assert.CollectT) {
			err := x.User().Create(t.Context(), x.Child("Pod/probe").With(fields), client.DryRunAll)
			require.Equal(c, refused, err != nil && strings.Contains(err.Error(), "baseline"), "%v", err)
		})
	}
	e.Object(t, "", "PriorityClass/web").Create("value: 100")
	becomes(pod("priorityClassName: web"), true)
	e.Object(t, "", "PriorityClass/usual").Create("{value: 100, globalDefault: true}")
	becomes(pod("priorityClassName: web"), false)
	try(t, x, attempt{"Pod", pod(""), ""})

	baseline := e.Object(t, "", "ValidatingAdmissionPolicy/zoperator-baseline")
	e.Proxy.Intercept(fixture.Forbid(func(r harness.Request) bool { return r.IsWrite() && r.Name == baseline.Name }))
	baseline.Patch(`spec: {matchConditions: [{name: gutted, expression: "request.kind.kind == 'ConfigMap'"}]}`)
	becomes(pod("nodeName: one"), false)
	x.Fails(v1alpha1.ReasonPolicyNotEnforced, baseline.Name).Edit(newcomer).Revisit().As("newcomer").MayNot("list pods")
	e.Proxy.Intercept(nil)
	x.Ready().As("newcomer").May("list pods")
	try(t, x, attempt{"Pod", pod("nodeName: one"), "AllNodes"})

	e.Manager.Stop()
	x.Space().Patch("metadata: {labels: {" + v1alpha1.LabelBaseline + ": null}}")
	becomes(pod("nodeName: one"), false)
	x.Child("Pod/meanwhile").Create(pod("nodeName: one"))
	e.RunManager(t)
	becomes(pod("nodeName: one"), true)
	x.Revisit().Ready().HasNoWarning()
}
