package templates

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
	for _, moment := range history.Until(namesDev, func(m fixture.Moment) bool { return m.GetKind() == "RoleBinding" }) {
		covered = covered || namesDev(moment)
		require.True(t, covered || moment.GetKind() != "RoleBinding", "dev gave access before the guardrail named it")
	}
}

func TestAQuarantineClosesATemplatesNetworkPolicy(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, e.Template(t, `guardrail: true, objects: [{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: scrapes},
	  spec: {podSelector: {}, ingress: [{from: [{namespaceSelector: {matchLabels: {role: monitoring}}}]}]}}]`).Using(""))
	policy := x.Child("NetworkPolicy/scrapes")
	open := fixture.Field(policy.Get(), "spec.ingress")
	e.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-2")
	x.Revisit()
	require.Equal(t, "<nil>", fixture.Field(policy.Get(), "spec.ingress"))
	e.MustZoperator(t, "quarantine", x.Name, "--lift")
	x.Ready()
	policy.ComesToHave("spec.ingress", open)
}

func TestMembersReadTheClustersClassesAndVerifyPasses(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "{"+e.ReadyTemplate(t, "class-reader").Using("")+", "+fixture.Developers+"}")
	developer := x.Developer().In(x.At("")).May("list storageclasses.storage.k8s.io", "list ingressclasses.networking.k8s.io")
	require.Contains(t, e.MustZoperator(t, "verify", x.Name), "cluster")
	x.Edit("members: null")
	developer.MayNot("list storageclasses.storage.k8s.io")
	x.Edit("clusterRoles: []").Ready().StaysQuiet()
}
