package teams

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const (
	olga      = "members: [{kind: User, name: olga, role: owner}]\n"
	adminRole = "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: zoperator-tenant-admin}"
	allowsAll = "spec: {podSelector: {}, policyTypes: [Ingress, Egress], ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}]}], egress: [{}]}"
)

func web(in *fixture.Tenant) fixture.Subject { return in.As("system:serviceaccount:" + in.NS + ":web") }

// chartIn has the owner bind the account web and open the network. It returns a check that both are as they were made.
func chartIn(in *fixture.Tenant, metadata string) (binding, policy fixture.Object, areWhole func()) {
	owner := in.As("olga").May("create rolebindings.rbac.authorization.k8s.io")
	in.Child("RoleBinding/web").By(owner).Create("{metadata: {" + metadata + "}, " + adminRole + ", subjects: [{kind: ServiceAccount, name: web}]}")
	in.Child("NetworkPolicy/web").By(owner).Create("{metadata: {" + metadata + "}, " + allowsAll + "}")
	binding, policy = in.Child("RoleBinding/web"), in.Child("NetworkPolicy/web")
	before := []map[string]any{fixture.Content(binding.Get()), fixture.Content(policy.Get())}
	web(in).May("get secrets")
	return binding, policy, func() {
		in.T.Helper()
		require.Equal(in.T, before, []map[string]any{fixture.Content(binding.Get()), fixture.Content(policy.Get())})
	}
}

// allowNothing does not wait, since the command or the condition vouches for it.
func allowNothing(binding, policy fixture.Object) {
	binding.T.Helper()
	require.Equal(binding.T, "<nil>", fixture.Field(binding.Get(), "subjects"))
	require.Equal(binding.T, "<nil> <nil>", fixture.Field(policy.Get(), "spec.ingress")+" "+fixture.Field(policy.Get(), "spec.egress"))
}

func TestAQuarantineClosesWhatMembersMadeAndGivesItBack(t *testing.T) {
	e := fixture.Shared(t)
	x, neighbour := e.Tenant(t, olga+"namespaces: [{name: prod}]"), e.Tenant(t, "")
	prod := x.Further("prod")
	binding, policy, areWhole := chartIn(prod, "")
	mixed := prod.Child("RoleBinding/mixed").Create(fmt.Sprintf(`{%s, subjects: [{kind: User, name: eve}, {kind: ServiceAccount, name: agent, namespace: kube-system},
		{kind: ServiceAccount, name: ci, namespace: %s}, {kind: Group, name: "system:serviceaccounts:%s"}]}`, adminRole, neighbour.NS, prod.NS))
	subjects := fixture.Field(mixed.Get(), "subjects")
	doomed := prod.Child("NetworkPolicy/doomed").Create(allowsAll)
	untouched := fixture.Untouched(prod.Child("NetworkPolicy/denies").Create("spec: {podSelector: {}}"))
	e.Object(t, "default", "RoleBinding/"+x.Name).Create("{" + adminRole + ", subjects: [{kind: ServiceAccount, name: web, namespace: " + prod.NS + "}]}")

	_, named, exit := e.Zoperator(t, "", "quarantine", x.Name, "--reason", "INC-1")
	require.Zero(t, exit, named)
	allowNothing(binding, policy)
	require.Equal(t, "[map[kind:ServiceAccount name:agent namespace:kube-system]]", fixture.Field(mixed.Get(), "subjects"))
	web(prod).MayNot("get secrets")
	require.Contains(t, named, "not closed: RoleBinding/mixed in "+prod.NS+" gives ClusterRole/zoperator-tenant-admin to ServiceAccount kube-system/agent\n")
	require.Contains(t, named, "not closed: RoleBinding/"+x.Name+" in default")
	require.NotContains(t, named, "/web in")
	x.Warns(v1alpha1.WarningQuarantineIncomplete, "RoleBindings: mixed.").Ready()
	prod.StaysQuiet()

	// An admin's rights, which a GitOps tool has, reopen nothing.
	for what, err := range map[string]error{
		"a subject":      binding.TryPatch("subjects: [{kind: ServiceAccount, name: web}]"),
		"a rule":         policy.TryPatch(allowsAll),
		"what was saved": binding.TryPatch("metadata: {annotations: {" + v1alpha1.AnnotationSaved + ": null}}"),
		"a new binding":  e.Client.Create(t.Context(), prod.Child("RoleBinding/new").With("{"+adminRole+", subjects: [{kind: User, name: eve}]}")),
		"a new policy":   e.Client.Create(t.Context(), prod.Child("NetworkPolicy/new").With(allowsAll)),
	} {
		require.ErrorContains(t, err, "zoperator quarantine "+x.Name+" --lift", what)
	}
	doomed.Patch("metadata: {labels: {evidence: a}}")
	doomed.Delete()

	e.MustZoperator(t, "quarantine", x.Name, "--lift")
	areWhole()
	untouched()
	doomed.IsAbsent()
	require.Equal(t, subjects, fixture.Field(mixed.Get(), "subjects"))
	web(prod).May("get secrets")
	x.Ready().HasNoWarning()
	fixture.Eventually(t, func(c *assert.CollectT) { require.NoError(c, binding.TryPatch("subjects: [{kind: User, name: eve}]")) })
}

func TestAMemberCanNeitherForgeWhatIsSavedNorPadItsWayOut(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, olga+"\nexceptions: [OpenIngress]")
	binding, policy, areWhole := chartIn(x, "annotations: {padding: "+strings.Repeat("x", 256<<10-20)+"}")
	const stranger = `"subjects": [{"kind": "User", "name": "eve", "apiGroup": "rbac.authorization.k8s.io"}]`
	for name, saved := range map[string]string{"no-key": "{" + stranger + "}", "guess": `{"key": "guess", ` + stranger + "}"} {
		for suffix, subjects := range map[string]string{"-empty": "[]", "-bound": "[{kind: ServiceAccount, name: web}]"} {
			x.Child("RoleBinding/" + name + suffix).By(x.As("olga")).
				Create(fmt.Sprintf("{metadata: {annotations: {%s: %q}}, %s, subjects: %s}", v1alpha1.AnnotationSaved, saved, adminRole, subjects))
		}
	}

	// This does not shrink to what one ConfigMap holds.
	values := make([]string, 23000)
	for i := range values {
		sum := sha512.Sum512(fmt.Append(nil, i))
		values[i] = "a" + base64.RawURLEncoding.EncodeToString(sum[:])[:61] + "a"
	}
	huge := x.Child("NetworkPolicy/huge")
	huge.By(x.As("olga")).Create(`{"spec": {"podSelector": {}, "ingress": [{}, {"from": [{"podSelector": {"matchExpressions": [
		{"key": "a", "operator": "In", "values": ` + fixture.AsJSON(t, values) + `}]}}]}]}}`)
	rules := fixture.Field(huge.Get(), "spec.ingress")

	// A responder reads the key, as members can while it is being lifted.
	x.Edit("quarantine: {reason: INC-1, responders: [{kind: User, name: rita, role: owner}]}").IsQuarantined(true)
	allowNothing(binding, policy)
	allowNothing(binding, huge)
	saved := `{"key": "` + x.Space().Get().GetAnnotations()[v1alpha1.AnnotationQuarantineKey] + `", "rules": {"egress": [{}]}}`
	forged := x.Child("NetworkPolicy/forged").With(fmt.Sprintf("{metadata: {annotations: {%s: %q}}, spec: {podSelector: {}}}", v1alpha1.AnnotationSaved, saved))
	require.ErrorContains(t, x.As("rita").May("create networkpolicies.networking.k8s.io").Create(t.Context(), forged), "only the operator writes the annotation")

	x.Edit(lift).Ready()
	areWhole()
	require.Equal(t, rules, fixture.Field(huge.Get(), "spec.ingress"))
	require.NotContains(t, e.MustKubectl(t, "get", "rolebindings", "-n", x.NS, "-o", "jsonpath={.items[*].subjects}"), "eve")
	require.NotContains(t, e.MustKubectl(t, "get", "configmaps", "-n", "zoperator-system", "--show-labels"), x.NS)
}

func TestWhatIsSavedSurvivesACrashAndWhatStaysOpenIsNoQuarantine(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, olga)
	binding, policy, areWhole := chartIn(x, "")
	e.Proxy.Intercept(fixture.Forbid(func(asked harness.Request) bool {
		return asked.IsWrite() && asked.Resource == "rolebindings" && asked.Name == "web"
	}))
	_, complaint, exit := e.Zoperator(t, "", "quarantine", x.Name, "--reason", "INC-1", "--timeout", "1s")
	require.Equal(t, 1, exit, complaint)
	require.Contains(t, complaint, "not closed: RoleBinding/web")
	x.Fails(v1alpha1.ReasonRequestFailed, "RoleBinding/web").IsQuarantined(false)

	e.Manager.Kill()
	e.Proxy.Intercept(nil)
	e.RunManager(t)
	x.IsQuarantined(true)
	allowNothing(binding, policy)

	hanging := e.Hang(t, func(asked harness.Request) bool {
		return asked.IsWrite() && asked.Resource == "namespaces" && fixture.Field(policy.Get(), "spec.egress") != "<nil>"
	})
	e.Zoperator(t, "", "quarantine", x.Name, "--lift", "--timeout", "1ms")
	hanging.Holds(1)
	e.Manager.Kill()
	e.Proxy.Intercept(nil)
	e.RunManager(t)
	x.Ready().IsQuarantined(false)
	areWhole()
}

func TestALiftIsNotDoneUntilAllIsGivenBack(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, olga+"namespaces: [{name: prod}]")
	_, _, areWhole := chartIn(x.Further("prod"), "")
	e.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-1")
	hanging := e.Hang(t, func(asked harness.Request) bool { return asked.IsWrite() && asked.Name == "web" })

	exit := make(chan int, 1)
	go func() {
		_, _, code := e.Zoperator(t, "", "quarantine", x.Name, "--lift")
		exit <- code
	}()
	// The condition goes while prod's requests still hang.
	x.IsQuarantined(false)
	hanging.Holds(1)
	require.Never(t, func() bool { return len(exit) > 0 }, time.Second, 50*time.Millisecond)
	hanging.Release()
	require.Zero(t, <-exit)
	areWhole()

	e.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-2")
	e.Proxy.Intercept(fixture.Forbid(func(asked harness.Request) bool { return asked.IsWrite() && asked.Name == "web" }))
	e.Zoperator(t, "", "quarantine", x.Name, "--lift", "--timeout", "1ms")
	x.Fails(v1alpha1.ReasonRequestFailed, "/web")
	_, complaint, code := e.Zoperator(t, "", "quarantine", x.Name, "--lift", "--timeout", "1s")
	require.Equal(t, 1, code, complaint)
	require.Contains(t, complaint, "not all is given back")
	e.Proxy.Intercept(nil)
	e.MustZoperator(t, "quarantine", x.Name, "--lift")
	areWhole()
}

func TestOnlyTheCommandLiftsItsQuarantine(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, fixture.Developers)
	e.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-1", "--responder", "Group:sre")
	for _, spec := range []string{fixture.Developers, quarantine} {
		_, err := e.Kubectl(t.Context(), fixture.AsJSON(t, x.Manifest(spec).Object), "replace", "-f", "-")
		require.ErrorContains(t, err, "zoperator quarantine "+x.Name+" --lift")
	}
	require.Error(t, x.TryPatch("spec: {"+lift+"}"))

	// A prune and its revert.
	x.Delete()
	x.Goes()
	require.NotContains(t, livePlan(x, fixture.Developers), "QuarantineLifted")
	bindings := e.WatchHistory(t, x.Child("RoleBinding"))
	isClosed(x.Apply(fixture.Developers).IsQuarantined(true))
	responder(x).May(exec)
	last := x.Child("RoleBinding/last").Create("{" + adminRole + "}")
	last.Delete()
	for _, moment := range bindings.Until(last.IsDeletedAt) {
		require.False(t, moment.GetNamespace() == x.NS && moment.GetName() == "zoperator-developer", "a member got access meanwhile")
	}

	e.MustZoperator(t, "quarantine", x.Name, "--lift")
	x.Developer().May(deploy)
	x.Delete()
	x.Goes()
	x.Apply(fixture.Developers).Ready().IsQuarantined(false)
}

func TestAQuarantinedTeamThatIsRestoredUserConfigFirstHasItsGuard(t *testing.T) {
	x := fixture.Shared(t).Pick(t).Apply(olga + "namespaces: [{name: prod}]\n" + quarantine).IsQuarantined(true)
	for _, in := range []*fixture.Tenant{x, x.Further("prod")} {
		require.Subset(t, in.Space().Get().GetLabels(), map[string]string{v1alpha1.LabelGuard: "true", v1alpha1.LabelLocked: "true"})
	}
}
