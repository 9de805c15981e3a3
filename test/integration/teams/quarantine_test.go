package teams

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const (
	quarantine = "quarantine: {reason: INC-1, responders: [{kind: Group, name: sre, role: admin}]}"
	lift       = "quarantine: null"
	exec       = "create pods/exec"
)

func responder(in *fixture.Tenant) fixture.Subject { return in.As("rita", "sre") }

// livePlan returns this tenant's part alone, since the plan also shows what other tests are doing to theirs.
func livePlan(x *fixture.Tenant, spec string) string {
	whole := x.Env.MustZoperator(x.T, "plan", "--live", "-f", fixture.WriteFile(x.T, "tenant.json", fixture.AsJSON(x.T, x.Manifest(spec).Object)))
	_, rest, listed := strings.Cut(whole, "Tenant "+x.Name+" (")
	require.True(x.T, listed, whole)
	own, _, _ := strings.Cut(rest, "\n\n")
	return own
}

// isClosed does not wait for the NetworkPolicy, since the condition vouches for it.
func isClosed(in *fixture.Tenant) {
	in.T.Helper()
	require.JSONEq(in.T, `{"podSelector": {}, "policyTypes": ["Ingress", "Egress"]}`, fixture.AsJSON(in.T, in.Child("NetworkPolicy/zoperator").Get().Object["spec"]), in.NS)
	in.User().MayNot(look)
	in.Developer().MayNot(look, "get secrets", "get namespaces")
}

func TestAQuarantineShutsOutAllButTheRespondersAndItsLiftGivesAllBack(t *testing.T) {
	e := fixture.Shared(t)
	profile := e.Profile(t, "members: [{kind: User, name: auditor, role: viewer}]")
	x := e.Tenant(t, fixture.FullSpec+"members: [{kind: Group, name: developers, role: developer}, {kind: ServiceAccount, name: app, role: admin}]\n"+
		"selfService: {maxNamespaces: 2}\nownerReferences: true\nnamespaces: [{name: prod}]\nprofile: "+profile.Name)
	all := []*fixture.Tenant{x, x.Further("prod"), x.Ask("preview", "").Ready().For}
	config, err := e.AsServiceAccount(t.Context(), x.NS, "app")
	require.NoError(t, err)
	stolen, err := client.New(config, client.Options{})
	require.NoError(t, err)
	readSecrets := func() error { return stolen.List(t.Context(), &corev1.SecretList{}, client.InNamespace(x.NS)) }
	fixture.Eventually(t, func(c *assert.CollectT) { require.NoError(c, readSecrets()) })
	var before []map[string]string
	for _, in := range all {
		before = append(before, in.Ready().IsListed(v1alpha1.NamespaceActive).EndState(t))
	}

	require.Equal(t, x.Name+" is in quarantine. Namespaces: 3. Responders: Group sre (admin).\n", e.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-1", "--responder", "Group:sre"))
	for _, in := range all {
		isClosed(in)
		in.As("auditor").MayNot(look)
		responder(in).May(exec, "get secrets", "get pods/log")
	}
	fixture.Eventually(t, func(c *assert.CollectT) { require.True(c, apierrors.IsForbidden(readSecrets())) })
	x.Ready().HasNoWarning().HasEvent(v1alpha1.ReasonQuarantined, "INC-1")
	fixture.Reports(t, e.Manager, `zoperator_userconfig_condition{name="`+x.Name+`".*Quarantined`, fmt.Sprintf(`zoperator_userconfig_condition{name=%q,status="True",type="Quarantined"} 1`, x.Name))
	require.Contains(t, e.MustZoperator(t, "status", x.Name), "quarantine, for INC-1")
	e.MustZoperator(t, "verify", x.Name)
	policy := all[1].Child("NetworkPolicy/zoperator")
	require.ErrorContains(t, policy.TryPatch("spec: {egress: [{}]}"), "closed by a quarantine")
	fixture.ComesBack(policy, func() { policy.Delete() })

	e.MustZoperator(t, "quarantine", x.Name, "--lift")
	for i, in := range all {
		in.EndsLike(before[i], "after the lift")
		in.Developer().May(deploy)
		responder(in).MayNot(look)
	}
}

func TestAQuarantineActsInEveryOtherMode(t *testing.T) {
	t.Parallel()
	for name, enter := range map[string]func(x *fixture.Tenant){
		"paused":          func(x *fixture.Tenant) { x.Pause() },
		"frozen":          func(x *fixture.Tenant) { x.Edit("frozen: true").Ready() },
		"profile missing": func(x *fixture.Tenant) { x.Edit("profile: missing").Fails(v1alpha1.ReasonProfileUnavailable) },
		"dropped":         func(x *fixture.Tenant) { x.Edit("namespaces: null").Further("a").IsListed(v1alpha1.NamespaceDropped) },
		"quotas refused": func(x *fixture.Tenant) {
			x.RefuseQuotas()
			x.Edit("resourceQuota: {pods: 1}").Fails(v1alpha1.ReasonRequestFailed)
		},
	} {
		t.Run(name, func(t *testing.T) {
			x := fixture.Shared(t).Tenant(t, fixture.Developers+"\nnamespaces: [{name: a}]")
			enter(x)
			x.Edit(quarantine).IsQuarantined(true)
			for _, in := range []*fixture.Tenant{x, x.Further("a")} {
				isClosed(in)
				responder(in).May(exec)
			}
			x.Further("a").StaysQuiet()

			x.Annotate(v1alpha1.AnnotationPaused, "null").Edit(lift + ", frozen: null, profile: null, resourceQuota: null, namespaces: [{name: a}]").Ready().IsQuarantined(false)
			for _, in := range []*fixture.Tenant{x, x.Further("a")} {
				in.Developer().May(deploy)
				responder(in).MayNot(look)
			}
		})
	}
}

func TestLiftingAQuarantineDuringAPauseGrantsNothing(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, fixture.Developers).Pause().Edit(quarantine).IsQuarantined(true)
	require.Contains(t, e.MustZoperator(t, "quarantine", x.Name, "--lift"), "until it is resumed")
	isClosed(x.Is(v1alpha1.Deploying, v1alpha1.ReasonPaused))
	responder(x).MayNot(look)
	x.Annotate(v1alpha1.AnnotationPaused, "null").Ready().Developer().May(deploy)
}

func TestANamespaceWithNoIsolationHasANetworkPolicyOnlyForTheWhile(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	x.Space().Create("{}")
	invite(x, x)
	before := x.Apply(fixture.Developers + "\nexceptions: [NoIsolation]").Ready().EndState(t)
	x.Child("NetworkPolicy/zoperator").IsAbsent()
	isClosed(x.Edit(quarantine).IsQuarantined(true))
	x.Edit(lift).EndsLike(before, "after the lift")
}

func TestNothingIsPrunedRolledOrExpiredInQuarantine(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(fixture.Manifest("v1", "ConfigMap", "settings", "data: {version: one}")), fixture.Holding(fixture.Manifest("v1", "ConfigMap", "settings", "data: {version: two}")))
	x := e.Tenant(t, offering+"serviceAccounts: [{name: app}]\nresourceQuota: {pods: 5}\nnamespaces: [{name: a, deletionPolicy: Delete}]\n"+addon.At("v1", ""))
	settings := x.OnlyConfigMap()
	expiring, withdrawn := x.Ask("expiring", "lifetime: 1h").Ready().AsAdmin(), x.Ask("withdrawn", "lifetime: 1h").Ready().AsAdmin()
	x.Edit("frozen: true").Ready()
	expiring.Expire()
	x.Warns(v1alpha1.WarningDeletionDue, expiring.For.NS).Edit(quarantine + ", frozen: null").IsQuarantined(true)
	checks := []func(){
		fixture.Untouched(x.Child("ServiceAccount/app")), fixture.Untouched(settings),
		x.Further("a").KeepData(), expiring.For.KeepData(), withdrawn.For.KeepData(),
	}

	x.Edit("serviceAccounts: null, resourceQuota: {pods: 1}, namespaces: [{name: new}], " + addon.At("v2", ""))
	withdrawn.Delete()
	late := x.Request("late").AsAdmin()
	late.Create("{}")
	late.Is(v1alpha1.ReasonProgressing, "quarantine")
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonQuarantined, "quarantine to be lifted").Warns(v1alpha1.WarningDeletionDue).Revisit().IsQuarantined(true)
	for _, holds := range checks {
		holds()
	}
	require.Equal(t, "5", fixture.Field(x.Child("ResourceQuota/zoperator").Get(), "spec.hard.pods"))
	isClosed(x.Further("a"))
	late.For.Space().IsAbsent()

	_, named, _ := e.Zoperator(t, "", "quarantine", x.Name, "--lift")
	require.Regexp(t, "no longer holds back this deletion: .*"+withdrawn.For.NS, named)
	require.Contains(t, named, "spec.quarantine was set by")
	x.Ready().Child("ServiceAccount/app").Goes()
	settings.Goes()
	x.OnlyConfigMap().ComesToHave("data.version", "two")
	expiring.For.Space().Goes()
	withdrawn.For.Space().Goes()
	late.Ready()
}

func TestATenantDeletedInQuarantineLeavesItsNamespacesClosed(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, fixture.Developers+"\nownerReferences: true\nresourceQuota: {pods: 5}\nnamespaces: [{name: a, deletionPolicy: Delete}]")
	member, account := accountOf(x.NS)
	neighbour := e.Tenant(t, "members: ["+member+"]")
	neighbour.As(account).May(deploy)
	checks := []func(){x.KeepData(), x.Further("a").KeepData()}

	x.Edit(quarantine)
	neighbour.Warns(v1alpha1.WarningAccountWithheld, "quarantine").As(account).MayNot(look)
	x.Delete()
	x.Goes()
	for i, in := range []*fixture.Tenant{x, x.Further("a")} {
		checks[i]()
		isClosed(in)
		responder(in).May(exec)
		in.Child("ResourceQuota/zoperator").Get()
	}
	neighbour.Revisit().As(account).MayNot(look)

	require.Contains(t, livePlan(x, fixture.Developers), "QuarantineLifted")
	x.Apply(fixture.Developers).Ready().Developer().May(deploy)
	neighbour.HasNoWarning().As(account).May(deploy)
}

func TestTheCommandNamesTheBindingsOfFormerTenantsAndATerminatingNamespace(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "namespaces: [{name: a, deletionPolicy: Delete, deletionGracePeriod: 0s}]")
	member, account := accountOf(x.NS)
	running, paused, former := e.Tenant(t, "members: ["+member+"]"), e.Tenant(t, "members: ["+member+"]").Pause(), e.Tenant(t, "deletionPolicy: Orphan\nmembers: ["+member+"]")
	former.Delete()
	former.Goes()
	leaving := x.Further("a")
	held := leaving.Child("ConfigMap/held").Create("metadata: {finalizers: [example.com/hold]}")
	x.Edit("namespaces: null")
	leaving.Space().ComesToHave("status.phase", "Terminating")

	_, named, exit := e.Zoperator(t, "", "quarantine", x.Name, "--reason", "INC-1")
	require.Zero(t, exit, named)
	for _, opening := range []string{" in " + former.NS + " gives", "Namespace/" + leaving.NS + " is being deleted"} {
		require.Contains(t, named, opening)
	}
	for _, other := range []*fixture.Tenant{running, paused} {
		require.NotContains(t, named, " in "+other.NS+" gives")
		other.As(account).MayNot(deploy)
	}
	former.As(account).May(deploy)
	held.Patch("metadata: {finalizers: null}")
}

func TestAQuarantineLetsAPausedTenantAdoptNothing(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "").Pause()
	other := x.Further("a")
	other.Space().Create("{}")
	invite(other, x)
	x.Edit("namespaces: [{name: a}], " + quarantine).IsQuarantined(true).Revisit()
	other.Child("NetworkPolicy/zoperator").IsAbsent()
	responder(other).MayNot(look)
}

func TestAQuarantineThatIsRefusedSaysSo(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, fixture.Developers)
	allow := x.Refuse("UPDATE", "networkpolicies", "true", x.Child("NetworkPolicy/zoperator").DryLabel)
	x.Edit(quarantine).Fails(v1alpha1.ReasonRequestFailed, "NetworkPolicy/zoperator").IsQuarantined(false).Developer().MayNot(look)
	responder(x).May(exec)
	_, complaint, exit := e.Zoperator(t, "", "quarantine", x.Name, "--reason", "INC-1", "--responder", "Group:sre", "--timeout", "3s")
	require.Equal(t, 1, exit)
	require.Contains(t, complaint, "NetworkPolicy/zoperator")
	allow()
	isClosed(x.IsQuarantined(true))
}

func TestAQuarantineOutlastsAnApplyAndRefusesBadFlags(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t)
	apply := func(spec string, flags ...string) {
		_, err := e.Kubectl(t.Context(), fixture.AsJSON(t, x.Manifest(spec).Object), append([]string{"apply", "-f", "-"}, flags...)...)
		require.NoError(t, err)
	}
	apply("")
	e.MustZoperator(t, "quarantine", x.Ready().Name, "--reason", "INC-0", "--responder", "Group:cn=sre,dc=example")
	_, named, _ := e.Zoperator(t, "", "quarantine", x.Name, "--reason", "INC-1")
	require.Equal(t, "warning: these are no longer responders: Group cn=sre,dc=example (admin)\n", named)
	require.NotContains(t, livePlan(x, "resourceQuota: {pods: 1}"), "QuarantineLifted")
	apply("resourceQuota: {pods: 1}")
	apply("resourceQuota: {pods: 2}", "--server-side", "--force-conflicts")
	x.Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.Equal(c, "INC-1 2", fixture.Field(found, "spec.quarantine.reason")+" "+fixture.Field(found, "spec.resourceQuota.pods"))
	})

	for complaint, flags := range map[string][]string{
		"pass --reason":         {},
		"--lift does not go":    {"--lift", "--reason", "x"},
		"Repeat the flag":       {"--reason", "x", "--responder", "User:a,User:b"},
		"must be User:NAME":     {"--reason", "x", "--responder", "oidc:sre"},
		"quarantine.responders": {"--reason", "x", "--responder", "Group:system:authenticated"},
	} {
		_, stderr, exit := e.Zoperator(t, "", append([]string{"quarantine", x.Name}, flags...)...)
		require.NotZero(t, exit)
		require.Contains(t, stderr, complaint)
	}
	require.Equal(t, "INC-1", fixture.Field(x.Get(), "spec.quarantine.reason"))
}
