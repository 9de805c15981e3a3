package templates

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const roster = `scope: Tenant, parameters: [{name: note, default: one}], objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: "${tenant.name}", namespace: default},
  data: {note: "${params.note}", members: "${members.filter(m, m.kind == 'Group').map(m, m.name + '=' + m.role).join(' ')}", namespaces: "${tenant.namespaces.map(n, n.short).join(' ')}"}}]`

func groups(roles ...string) string {
	var members string
	for i := 0; i < len(roles); i += 2 {
		members += fmt.Sprintf("{kind: Group, name: %s, role: %s},", roles[i], roles[i+1])
	}
	return "members: [" + members + "]"
}

func rosterOf(x *fixture.Tenant) fixture.Object {
	return x.Env.Object(x.T, "default", "ConfigMap/"+x.Name)
}

func TestAnObjectThatIsAccessFollowsEveryRevocationThoughItsTemplateIsGone(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	template := e.Template(t, roster)
	x := e.Tenant(t, fmt.Sprintf("{%s, %s, namespaces: [{name: dev}, {name: prod}], selfService: {maxNamespaces: 1}}", template.Using(""), groups("developers", "developer", "b", "admin", "c", "admin", "d", "owner")))
	object, preview := rosterOf(x), x.Ask("pr-1", "").Ready()
	object.ComesToHave("data", "map[members:b=admin c=admin d=owner developers=developer namespaces:home dev pr-1 prod note:one]")

	// A pause holds the edit and the grant, and not the removal.
	x.Pause().Edit(template.Using("note: two") + ", " + groups("developers", "developer", "c", "admin", "d", "owner", "new", "admin"))
	object.ComesToHave("data", "map[members:c=admin d=owner developers=developer namespaces:home dev pr-1 prod note:one]")
	x.Annotate(v1alpha1.AnnotationPaused, "null")
	object.ComesToHave("data", "map[members:c=admin d=owner developers=developer new=admin namespaces:home dev pr-1 prod note:two]")

	template.Delete()
	x.Fails(v1alpha1.ReasonTemplateInvalid)
	e.RestartManager(t)
	x.Edit(groups("developers", "admin", "c", "tester", "d", "owner", "later", "admin"))
	object.ComesToHave("data.members", "c=tester d=owner developers=developer")
	preview.Delete()
	object.ComesToHave("data.namespaces", "home dev prod")
	x.Edit("namespaces: [{name: prod}]")
	object.ComesToHave("data.namespaces", "home prod")
	x.Edit(fmt.Sprintf("members: [{kind: Group, name: d, role: owner}, {kind: Group, name: c, role: tester, expiresAt: %q}]", fixture.Soon().UTC().Format("2006-01-02T15:04:05Z")))
	object.ComesToHave("data.members", "d=owner")
	x.Edit("frozen: true")
	object.ComesToHave("data.members", "d=viewer")
	e.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-1")
	object.ComesToHave("data", "map[members: namespaces:home prod note:two]")
}

func TestATenantsOwnObjectsGoWithItsLastNamespaceAndStayWithAnOrphan(t *testing.T) {
	e := fixture.Shared(t)
	spec := e.Template(t, roster).Using("") + ", " + groups("a", "admin")
	x, orphan := e.Tenant(t, "{namespaces: [{name: prod}], "+spec+"}"), e.Tenant(t, "{deletionPolicy: Orphan, "+spec+"}")
	object, prod := rosterOf(x), x.Further("prod")
	object.ComesToHave("data.namespaces", "home prod")
	uid := object.Get().GetUID()
	prod.KeepData()
	untouched := fixture.Untouched(rosterOf(orphan))
	orphan.Delete()
	leave := func() {
		x.Delete()
		x.Goes()
		require.Equal(t, "map[members: namespaces: note:one]", fixture.Field(object.Get(), "data"))
		x.Space().Goes()
		object.Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
			require.Len(c, found.GetOwnerReferences(), 1, "the garbage collector has seen that home is gone")
		})
	}
	leave()
	x.Apply("{namespaces: [{name: prod}], " + spec + "}").Ready()
	object.ComesToHave("data", "map[members:a=admin namespaces:home prod note:one]")
	require.Equal(t, uid, object.Get().GetUID())
	leave()
	prod.SetDeadline(fixture.Soon())
	object.Goes()
	orphan.Goes()
	untouched()
}

func TestTwoTenantsShareNoObjectAndNoneIsPutInAnothersNamespace(t *testing.T) {
	e := fixture.Shared(t)
	template := e.Template(t, `scope: Tenant, parameters: [{name: name}, {name: into, default: default}],
	  objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: "${params.name}", namespace: "${params.into}"}, data: {of: "${tenant.name}"}}]`)
	named := "name: " + template.Name
	first := e.Tenant(t, template.Using(named))
	untouched := fixture.Untouched(e.Object(t, "default", "ConfigMap/"+template.Name))
	x := e.Pick(t).Apply(template.Using(named)).Fails(v1alpha1.ReasonResourceConflict, "ConfigMap/default/"+template.Name)
	x.Edit(template.Using(named+", into: "+first.NS)).Fails(v1alpha1.ReasonTemplateInvalid, "spec.objects[0].metadata.namespace", "belongs to the tenant "+first.Name)
	first.Child("ConfigMap/" + template.Name).IsAbsent()
	x.Edit(template.Using(named+", into: "+template.Name)).Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "waiting for the namespace")
	e.Object(t, "", "Namespace/"+template.Name).Create("{}")
	x.Ready().Edit("namespaces: [{name: dev, "+template.Using("")+"}]").Fails(v1alpha1.ReasonTemplateInvalid, "spec.namespaces[dev].templates: its scope is Tenant")
	x.Delete()
	e.Object(t, template.Name, "ConfigMap/"+template.Name).Goes()
	untouched()
}

func TestAccessWaitsForAGuardrailInEveryNamespace(t *testing.T) {
	e := fixture.Shared(t)
	template := e.NewShared(t, "TenantTemplate")
	x := e.Pick(t).Apply("{namespaces: [{name: dev}], "+template.Using("")+"}").Fails(v1alpha1.ReasonTemplateInvalid, "New access waits")
	hasNoAccess := func() {
		x.Revisit()
		for _, in := range []*fixture.Tenant{x, x.Further("dev")} {
			in.Space().Appears()
			in.Child("RoleBinding/zoperator-viewer").IsAbsent()
		}
	}
	hasNoAccess()
	inTheWay := rosterOf(x).Create("{}")
	template.Create("spec: {guardrail: true, " + roster + "}")
	x.Fails(v1alpha1.ReasonResourceConflict)
	hasNoAccess()
	history := e.WatchHistory(t, inTheWay, x.Further("dev").Child("RoleBinding/zoperator-viewer"))
	inTheWay.Delete()
	x.Ready().Further("dev").User().May("list pods")
	covered, namesDev := false, func(m fixture.Moment) bool { return fixture.Field(m.Unstructured, "data.namespaces") == "home dev" }
	grants := func(m fixture.Moment) bool { return m.GetNamespace() == x.Further("dev").NS }
	for _, moment := range history.Until(namesDev, grants) {
		covered = covered || namesDev(moment)
		require.True(t, covered || !grants(moment), "dev gave access before the guardrail named it")
	}

	x.Edit(template.Using("unknown: 1")+", "+groups("late", "admin")).Fails(v1alpha1.ReasonTemplateInvalid, "New access waits").Revisit()
	x.Further("dev").Child("RoleBinding/zoperator-admin").IsAbsent()
	x.Edit(template.Using("")).Ready().Further("dev").Child("RoleBinding/zoperator-admin").Appears()
}

func TestAQuarantineClosesATemplatesNetworkPolicy(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, e.Template(t, `guardrail: true, objects: [{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: scrapes},
	  spec: {podSelector: {}, ingress: [{from: "${tenant.namespaces.map(n, {'namespaceSelector': {'matchLabels': {'name': n.short}}})}"}]}}]`).Using("")+"\nnamespaces: [{name: dev}]")
	policy := x.Child("NetworkPolicy/scrapes")
	policy.ComesToHave("spec.ingress", "[map[from:[map[namespaceSelector:map[matchLabels:map[name:home]]] map[namespaceSelector:map[matchLabels:map[name:dev]]]]]]")
	e.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-2")
	x.Revisit()
	require.Equal(t, "<nil>", fixture.Field(policy.Get(), "spec.ingress"))
	// To render it anew would open it.
	untouched := fixture.Untouched(policy)
	x.Edit("namespaces: null").Further("dev").IsListed(v1alpha1.NamespaceDropped)
	x.Revisit()
	untouched()
	e.MustZoperator(t, "quarantine", x.Name, "--lift")
	x.Ready()
	policy.ComesToHave("spec.ingress", "[map[from:[map[namespaceSelector:map[matchLabels:map[name:home]]]]]]")
}

func TestMembersReadTheClustersClassesAndVerifyPasses(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "{"+e.ReadyTemplate(t, "class-reader").Using("")+", "+groups("readers", "developer")+"}")
	// No other test has this group, which verify would meet in a tenant that is just being made.
	developer := x.As("dana", "readers").In(x.At("")).May("list storageclasses.storage.k8s.io", "list ingressclasses.networking.k8s.io")
	require.Contains(t, e.MustZoperator(t, "verify", x.Name), "cluster")
	require.Regexp(t, `readers +ClusterRole/class-reader .* template class-reader of `+x.Name, e.MustZoperator(t, "access", x.Name))
	x.Edit("members: null")
	developer.MayNot("list storageclasses.storage.k8s.io")
	x.Edit("clusterRoles: []").Ready().StaysQuiet()
}

func TestABindingLeavesANamespaceThatAnotherTenantAdopts(t *testing.T) {
	e := fixture.Shared(t)
	shared := e.NewShared(t, "Namespace").Create("{}")
	template := e.Template(t, `scope: Tenant, objects: [{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: guests, namespace: `+shared.Name+`},
	  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}, subjects: [{kind: Group, name: guests}]}]`)
	e.Grant(t, template)
	x, binding := e.Tenant(t, template.Using("")), e.Object(t, shared.Name, "RoleBinding/guests")
	binding.Appears()
	require.Regexp(t, x.Name+` +`+shared.Name+` +Group +guests +ClusterRole/view .* template `+template.Name, e.MustZoperator(t, "access", x.Name))
	other := e.Pick(t)
	shared.Patch("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + other.Name + "}}")
	other.Apply("namespace: {name: " + shared.Name + "}").Ready()
	binding.Goes()
	x.Fails(v1alpha1.ReasonTemplateInvalid, "belongs to the tenant "+other.Name)
}

func TestATenantIsNotInQuarantineWhileATemplatesObjectKeepsItsMembers(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, e.Template(t, `objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: team}, data: {all: "${members.map(m, m.name).join()}"}}]`).Using(""))
	lift := x.Refuse("UPDATE", "configmaps", "true", x.Child("ConfigMap/team").DryLabel)
	quarantined := func() bool { return meta.IsStatusConditionTrue(x.Status().Conditions, v1alpha1.ConditionQuarantined) }
	x.Edit("quarantine: {reason: INC-3}").Fails(v1alpha1.ReasonRequestFailed, "against the rules").Revisit()
	require.False(t, quarantined())
	lift()
	fixture.Eventually(t, func(c *assert.CollectT) { require.True(c, quarantined()) })
}

func TestAMemberWhoKeepsScalingHoldsUpNoRevocation(t *testing.T) {
	e := fixture.Shared(t)
	template := e.Template(t, `objects: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: proxy, annotations: {`+v1alpha1.AnnotationHealth+`: ignore,
	  groups: "${members.filter(m, m.kind == 'Group').map(m, m.name).join(' ')}"}},
	  spec: {paused: true, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: none}]}}}}]`)
	x := e.Tenant(t, "{"+template.Using("")+", "+groups("developers", "developer", "leaving", "admin")+"}")
	proxy, developer := x.Child("Deployment/proxy"), x.Developer().May("patch deployments.apps/scale")
	ctx, stop := context.WithCancel(t.Context())
	var scalers sync.WaitGroup
	defer scalers.Wait()
	defer stop()
	for range 8 {
		scalers.Go(func() {
			for ctx.Err() == nil {
				_ = developer.SubResource("scale").Patch(ctx, proxy.Blank(), client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, fixture.Serial.Add(1))))
			}
		})
	}
	proxy.Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.Greater(c, found.GetGeneration(), int64(20))
	})
	x.Edit(groups("developers", "developer"))
	proxy.ComesToHave("metadata.annotations.groups", "developers")
}

func TestAMistypedNamePrunesNoGuardrailAndNoContent(t *testing.T) {
	e := fixture.Shared(t)
	guard := func(name, cidr string) fixture.Object {
		return e.Template(t, `guardrail: true, objects: [{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: `+name+`},
		  spec: {podSelector: {}, ingress: [{from: [{ipBlock: {cidr: `+cidr+`}}]}]}}]`)
	}
	first, notes := guard("corp", "10.0.0.0/8"), e.Template(t, "objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: notes}}]")
	x := e.Tenant(t, fmt.Sprintf("templates: [{name: %s}, {name: %s}, {name: %s}]", first.Name, notes.Name, e.Template(t, roster).Name))
	e.MustZoperator(t, "verify", x.Name)
	policy := x.Child("NetworkPolicy/corp")
	x.Edit("templates: [{name: mistyped}]").Fails(v1alpha1.ReasonTemplateInvalid, "does not exist")
	rosterOf(x).Goes()
	x.Revisit().Child("ConfigMap/notes").Get()
	policy.Get()

	x.Edit(guard("next", "bad").Using("")).Fails(v1alpha1.ReasonRequestFailed).Revisit()
	policy.Get()
	x.Edit(guard("next", "10.1.0.0/16").Using("")).Ready()
	policy.Goes()
	x.Child("ConfigMap/notes").Goes()
}
