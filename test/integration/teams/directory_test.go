package teams

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// person returns a user whom no other test's tenant has as a member.
func person() string { return fmt.Sprint("person", fixture.Serial.Add(1)) }

func memberAs(name, role string) string {
	return "{kind: User, name: " + name + ", role: " + role + "}"
}

func entryOf(x *fixture.Tenant, kind string) fixture.Object {
	return x.Env.Object(x.T, v1alpha1.DirectoryNamespace, kind+"/"+x.Name)
}

func TestAMemberFindsItsOwnTenantsAndLearnsNothingOfOthers(t *testing.T) {
	e := fixture.Shared(t)
	ann, bob, group := person(), person(), person()
	x := e.Tenant(t, offering+"namespaces: [{name: prod, members: ["+memberAs(ann, "viewer")+"]}]")
	y := e.Tenant(t, "members: [{kind: Group, name: "+group+", role: admin}]")
	other := e.Tenant(t, "namespaces: [{name: secret}]\nmembers: ["+memberAs(bob, "owner")+"]")
	preview := x.Ask("pr-1", "").Ready()

	member := x.As(ann, group).Finds(x, x.Further("prod"), preview.For, y)
	x.As(bob).Finds(other, other.Further("secret"))
	x.As(person()).Finds()
	member.In(x.At(v1alpha1.DirectoryNamespace)).MayNot("list roles.rbac.authorization.k8s.io", "get rolebindings.rbac.authorization.k8s.io", "get namespaces", look, "create configmaps")
	_, err := entryOf(other, "Role").By(member).Read()
	require.ErrorContains(t, err, "forbidden")

	preview.Delete()
	member.Finds(x, x.Further("prod"), y)
	e.MustZoperator(t, "verify", y.Name)
}

func TestWhateverEndsAMembersAccessTakesItOutOfTheDirectory(t *testing.T) {
	e := fixture.Shared(t)
	for name, end := range map[string]func(x *fixture.Tenant, member string){
		"an edit":       func(x *fixture.Tenant, _ string) { x.Edit("members: null") },
		"a paused edit": func(x *fixture.Tenant, _ string) { x.Pause().Edit("members: null") },
		"an expiry": func(x *fixture.Tenant, member string) {
			x.Edit("members: [" + fixture.Expiring(member, "viewer", fixture.Soon()) + "]")
		},
		"a quarantine": func(x *fixture.Tenant, _ string) { x.Edit("quarantine: {reason: INC-1}") },
		"a deletion":   func(x *fixture.Tenant, _ string) { x.Delete() },
	} {
		t.Run(name, func(t *testing.T) {
			ann := person()
			x := e.Tenant(t, "deletionPolicy: Retain\nnamespaces: [{name: prod}]\nmembers: ["+memberAs(ann, "viewer")+"]")
			member := x.As(ann).Finds(x, x.Further("prod"))
			end(x, ann)
			member.MayNot(look).Finds()
		})
	}
}

func TestAnOrphansMembersStayInTheDirectoryAsLongAsTheirAccess(t *testing.T) {
	ann := person()
	x := fixture.Shared(t).Tenant(t, "deletionPolicy: Orphan\nmembers: ["+memberAs(ann, "viewer")+"]")
	x.Delete()
	x.Goes()
	member := x.As(ann).May(look).Finds(x)
	x.DeleteNamespace()
	member.Finds()
	entryOf(x, "Role").Goes()
	entryOf(x, "RoleBinding").Goes()
}

func TestTheDirectoryIsRepairedQuietAndFreeForATenantOfOne(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	alone := e.Tenant(t, "")
	e.Idle(t, 1)
	writes := func() []harness.Request {
		return e.Proxy.Requests(func(r harness.Request) bool { return r.IsWrite() && r.Namespace == v1alpha1.DirectoryNamespace })
	}
	require.Empty(t, writes())
	directory := alone.At(v1alpha1.DirectoryNamespace).Space()
	directory.IsAbsent()

	x, gone := e.Tenant(t, fixture.Developers+"\nnamespaces: [{name: prod}]"), e.Tenant(t, fixture.Developers+"\ndeletionPolicy: Retain")
	member := x.Developer().Finds(x, x.Further("prod"), gone)
	role, binding := entryOf(x, "Role"), entryOf(x, "RoleBinding")
	fixture.ComesBack(role, func() { role.Patch(`rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]`) })
	fixture.ComesBack(binding, func() { binding.Patch("subjects: [{kind: Group, name: system:authenticated}]") })
	fixture.ComesBack(binding, func() { binding.Delete() })
	e.Idle(t, 3)
	before := writes()
	e.RestartManager(t)
	x.Revisit()
	e.Idle(t, 3)
	require.Equal(t, before, writes())

	e.Manager.Kill()
	gone.Delete()
	directory.Delete()
	directory.Goes()
	e.RunManager(t)
	member.Finds(x, x.Further("prod"))
}

func TestANamespaceOfTheDirectorysNameThatIsNotOursIsLeftAlone(t *testing.T) {
	e := fixture.Dedicated(t)
	foreign := e.Object(t, "", "Namespace/"+v1alpha1.DirectoryNamespace).Create("{}")
	x := e.RunManager(t).Tenant(t, fixture.Developers).Warns(v1alpha1.WarningDirectoryUnavailable, v1alpha1.DirectoryNamespace)
	x.Developer().May(deploy).Finds()
	require.Empty(t, foreign.Get().GetAnnotations())
	e.Pick(t).Apply("namespace: {name: "+foreign.Name+"}").Fails(v1alpha1.ReasonNamespaceConflict, "reserved")

	foreign.Delete()
	x.HasNoWarning().Developer().Finds(x)
}

func TestStatusAndKubeconfigNeedNoName(t *testing.T) {
	e := fixture.Shared(t)
	ann := person()
	x := e.Tenant(t, "members: ["+memberAs(ann, "developer")+"]\nnamespaces: [{name: prod, members: ["+memberAs(ann, "viewer")+"]}]")
	y := e.Pick(t)
	shop := y.At("shop-" + y.Name)
	y.Apply("namespaces: [{name: shop, namespace: {name: " + shop.NS + "}, members: [" + memberAs(ann, "admin") + "]}]").Ready()
	alone := e.Tenant(t, "")
	x.As(ann).Finds(x, x.Further("prod"), y, shop).In(shop).May(look)
	alone.User().May(look)

	var rows []map[string]string
	require.NoError(t, json.Unmarshal([]byte(e.MustZoperator(t, "status", "--as", ann, "-o", "json")), &rows))
	require.Equal(t, []map[string]string{
		{"tenant": x.Name, "name": "home", "namespace": x.NS, "role": "developer"},
		{"tenant": x.Name, "name": "prod", "namespace": x.Further("prod").NS, "role": "viewer"},
		{"tenant": y.Name, "name": "shop", "namespace": shop.NS, "role": "admin"},
	}, rows)
	require.Regexp(t, alone.Name+" +home +"+alone.NS, e.MustZoperator(t, "status", "--as", alone.Name))
	require.Contains(t, e.MustZoperator(t, "status", y.Name, "--as", ann), shop.NS)
	_, stderr, exit := e.Zoperator(t, "", "status", "--as", person())
	require.Equal(t, 1, exit)
	require.Contains(t, stderr, "the directory lists no tenant")

	written := e.MustZoperator(t, "kubeconfig", "--as", ann)
	config, err := clientcmd.Load([]byte(written))
	require.NoError(t, err)
	mayDeploy := map[string]bool{}
	for name, context := range config.Contexts {
		answer, _ := e.Kubectl(t.Context(), "", "--kubeconfig", fixture.WriteFile(t, "kubeconfig", written), "--context", name, "auth", "can-i", "create", "deployments")
		mayDeploy[context.Namespace] = answer == "yes\n" || answer == "yes"
	}
	require.Equal(t, map[string]bool{x.NS: true, x.Further("prod").NS: false, shop.NS: true}, mayDeploy)
	require.Equal(t, x.NS, config.Contexts[config.CurrentContext].Namespace)
}

func TestTwoTenantsThatHaveHadOneNameLearnNothingOfEachOther(t *testing.T) {
	ann, bob := person(), person()
	x := fixture.Shared(t).Tenant(t, "deletionPolicy: Orphan\nmembers: ["+memberAs(ann, "viewer")+"]")
	x.Delete()
	x.Goes()
	later := x.At("later-" + x.Name)
	later.Apply(fixture.Identity("username: later, contact: a@example.com") + "\nnamespace: {name: " + later.NS + "}\nmembers: [" + memberAs(bob, "viewer") + "]").Ready()
	x.As(bob).Finds(later)
	x.As(ann).May(look).Finds()
}
