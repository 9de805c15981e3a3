//go:build compat

package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/downgrade"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestTheDowngradeCheckHasThePreviousReleasesOwnCRDs(t *testing.T) {
	released, err := filepath.Glob(filepath.Join(releaseFolder(t, toolbox.SecondRelease), "config", "crd", "bases", "*"))
	require.NoError(t, err)
	require.Len(t, released, 4)
	for _, path := range released {
		want, err := os.ReadFile(path)
		require.NoError(t, err)
		got, err := os.ReadFile(filepath.Join(toolbox.Root(), "internal", "downgrade", "v0.2.0", filepath.Base(path)))
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

// blockedBy waits until the check names exactly these, each as "object field".
func blockedBy(t *testing.T, e *fixture.Env, want ...string) (report downgrade.Report) {
	t.Helper()
	fixture.Eventually(t, func(c *assert.CollectT) {
		printed, errors, exit := e.Zoperator(t, "", "check-downgrade", "-o", "json")
		report = downgrade.Report{}
		require.NoError(c, json.Unmarshal([]byte(printed), &report), errors)
		var got []string
		for _, blocker := range report.Blockers {
			got = append(got, strings.TrimSpace(blocker.Object+" "+blocker.Field))
		}
		require.ElementsMatch(c, want, got, printed)
		require.Equal(c, min(len(want), 1), exit)
		require.Equal(c, len(want) == 0, report.Safe)
	})
	return report
}

func inSpec(x *fixture.Tenant, field string) string { return "UserConfig/" + x.Name + " spec." + field }

func inNamespace(x *fixture.Tenant) string { return "Namespace/" + x.NS }

// Each stage uses something that 0.2.0 would misread, and then follows the check's advice. The real 0.2.0 then takes all tenants back.
func TestGoingBackIsCalledSafeOnlyOnceNothingNeedsALaterRelease(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	plain := e.Tenant(t, fixture.FullSpec+"members: [{kind: User, name: zoe, role: admin}, {kind: User, name: olga, role: owner}]\npolicy: {serviceTypes: [ClusterIP]}\nnamespaces: [{name: dev, deletionGracePeriod: 1d}]")
	require.Equal(t, []string{plain.NS}, blockedBy(t, e).NoGracePeriod)
	_, warned, _ := e.Zoperator(t, "", "check-downgrade")
	require.Contains(t, warned, "delete these namespaces at once: "+plain.NS+".")

	f := fleet{all: []*fixture.Tenant{plain, plain.Further("dev")}}
	for _, stage := range []func(*testing.T, *fixture.Env) []*fixture.Tenant{withNewFields, withKeptNamespaces, withUndeclaredGuardrails, withTakeover} {
		f.all = append(f.all, stage(t, e)...)
		blockedBy(t, e)
	}

	guardrails := func() (all []string) {
		for _, x := range f.all {
			all = append(all, x.Space().Get().GetLabels()[object.PodSecurityEnforce])
		}
		return append(all, e.MustKubectl(t, "get", "resourcequotas,limitranges,networkpolicies", "--all-namespaces", `--output=jsonpath={range .items[*]}{.metadata.uid}{.spec}{"\n"}{end}`))
	}
	plain.As("zoe").May("get secrets")
	e.Idle(t, 1)
	rights, before, neverDenied := f.rights(t), guardrails(), plain.As("zoe").KeepsAsking("get secrets", nil)

	// These are the changelog's steps.
	e.MustZoperator(t, "uninstall", "--policy", "orphan")
	e.Manager.Stop()
	e.MustKubectl(t, "delete", "--namespace=zoperator-system", "serviceaccount", tenancy.ManagerAccount)
	e.MustKubectl(t, fixture.DeletePoliciesToGoBack...)
	e.MustKubectl(t, "delete", "namespace", v1alpha1.DirectoryNamespace, "--ignore-not-found", "--wait=false")
	e.MustKubectl(t, "label", "namespaces", "--all", v1alpha1.LabelBaseline+"-")
	e.MustKubectl(t, "annotate", "namespaces", "--all", v1alpha1.AnnotationBaseline+"-")
	installRelease(t, e, toolbox.SecondRelease)

	for _, x := range f.all {
		x.Ready()
	}
	e.Idle(t, 1)
	neverDenied()
	require.Equal(t, rights, f.rights(t))
	require.Equal(t, before, guardrails())
	require.NotRegexp(t, "applied|baseline|deletion|hosts|profiles|quarantine|sleep", e.MustKubectl(t, "get", "validatingadmissionpolicies", "--output=name"))
	plain.Edit("members: null").As("zoe").MayNot("get secrets")

	// A second upgrade again inherits what was made without the baseline.
	plain.Edit("policy: null").Ready()
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.NoError(c, e.Client.Create(t.Context(), plain.Child("Service/db").With("spec: {type: ExternalName, externalName: db.example.com}")))
	})
	e.Object(t, "", "Namespace/"+v1alpha1.DirectoryNamespace).Goes()
	upgrade(t, e)
	plain.Warns(v1alpha1.WarningExceptionInherited, "Service/db")
}

// withNewFields also shows that a pause, which keeps a removed field in force, does not fool the check.
func withNewFields(t *testing.T, e *fixture.Env) []*fixture.Tenant {
	template := e.Template(t, "objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: info}}]")
	profile := e.Profile(t, "commonLabels: {unit: retail}")
	x := e.Tenant(t, template.Using("")+"\n"+fixture.Night+`
deletionPolicy: Retain
exceptions: [ExternalNames]
policy: {storageClasses: ["fast-{namespace}"], runtimeClasses: [gvisor]}`)
	x.FallsAsleep()
	blockedBy(t, e, "TenantProfile/"+profile.Name+" spec.commonLabels", inSpec(x, "templates"), inSpec(x, "sleep"), inSpec(x, "deletionPolicy"), inSpec(x, "exceptions"),
		inSpec(x, "policy.storageClasses[0]"), inSpec(x, "policy.runtimeClasses"), inNamespace(x), inNamespace(x))
	advised, _, _ := e.Zoperator(t, "", "check-downgrade")
	for _, advice := range []string{"replace it with Orphan", "does not fill in {namespace}", "it is asleep", "would forget ConfigMap/info"} {
		require.Contains(t, advised, advice)
	}
	profile.Delete()
	x.Pause().Edit("templates: null, sleep: null, deletionPolicy: Orphan, exceptions: null, policy: null").IsAwake()
	blockedBy(t, e, inNamespace(x))
	x.Annotate(v1alpha1.AnnotationPaused, "null").Ready()

	e.MustZoperator(t, "quarantine", x.Name, "--reason", "INC-1")
	blockedBy(t, e, inSpec(x, "quarantine.setByCommand"), inNamespace(x))
	e.MustZoperator(t, "quarantine", x.Name, "--lift")
	return []*fixture.Tenant{x.Ready()}
}

func withKeptNamespaces(t *testing.T, e *fixture.Env) []*fixture.Tenant {
	x := e.Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 1}\nnamespaces: [{name: old, deletionPolicy: Delete}, {name: kept, deletionPolicy: Retain}]")
	request, old, kept := x.Ask("preview", "").Ready(), x.Further("old"), x.Further("kept")
	old.KeepData()
	request.For.KeepData()
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.Greater(c, time.Since(request.Get().GetCreationTimestamp().Time), time.Second)
	})
	request.Patch("spec: {lifetime: 1s}")
	request.Is(v1alpha1.ReasonLifetimePassed)
	blockedBy(t, e, inSpec(x, "namespaces[1].deletionPolicy"), inNamespace(kept), inNamespace(request.For))
	request.Delete()
	x.Edit("namespaces: null")
	old.GetsGracePeriod(7 * 24 * time.Hour)
	request.For.GetsGracePeriod(7 * 24 * time.Hour)
	blockedBy(t, e, inNamespace(old), inNamespace(kept), inNamespace(request.For))
	x.Edit("namespaces: [{name: old}, {name: kept, deletionPolicy: Orphan}]").Ask("preview", "").Ready()
	return []*fixture.Tenant{x.Ready(), old, kept, request.For}
}

func withUndeclaredGuardrails(t *testing.T, e *fixture.Env) []*fixture.Tenant {
	adopted := e.Pick(t)
	adopted.Space().Create("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + adopted.Name + "}}")
	adopted.Apply("").Ready()
	const limits = "limits: [{type: Container, max: {memory: 1Gi}}]"
	profile, lost := e.Profile(t, "limitRange: {"+limits+"}"), e.Profile(t, "members: [{kind: Group, name: sre, role: admin}]")
	capped, bereft := e.Tenant(t, "profile: "+profile.Name+"\nresourceQuota: {example.com/gpu: 1}\nlimitRange: {claims: {max: 5Gi}}"), e.Tenant(t, "profile: "+lost.Name)
	lost.Delete()
	blockedBy(t, e, inNamespace(adopted), inNamespace(adopted), inNamespace(capped), inNamespace(capped), inNamespace(bereft))
	return []*fixture.Tenant{
		adopted.Edit("networkPolicy: [], namespace: {podSecurity: baseline}").Ready(),
		capped.Edit("resourceQuota: {example.com/gpu: null, requests.example.com/gpu: 1}, limitRange: {" + limits + "}").Ready(),
		bereft.Edit("profile: null").Ready(),
	}
}

func withTakeover(t *testing.T, e *fixture.Env) []*fixture.Tenant {
	const team = fixture.Developers + "\ndeletionPolicy: Orphan\nselfService: {maxNamespaces: 1}\n"
	old := e.Tenant(t, team+"namespaces: [{name: prod}]")
	request, prod := old.Ask("preview", "lifetime: 9h").Ready(), old.Further("prod")
	old.Delete()
	old.Goes()
	x := e.Pick(t).Apply(team + "namespaces: [{name: prod}]\ntakesOverFrom: [" + old.Name + "]").Ready()
	x.ComesToOwn(request.For)
	taken := "UserConfig/" + x.Name + " status.takenOver."
	blockedBy(t, e, inSpec(x, "takesOverFrom"), taken+"home", taken+"prod", inNamespace(request.For))

	request.Is(v1alpha1.ReasonResourcesCreated)
	request.AsAdmin().Delete()
	request.For.Space().Goes()
	entry := "namespaces: [{name: prod, namespace: {name: " + prod.NS + "}}]"
	x.Edit("takesOverFrom: null, " + entry).Ready()
	blockedBy(t, e, taken+"home")
	x.Delete()
	x.Goes()
	x.Apply(team + entry + "\nnamespace: {name: " + old.NS + "}").Ready()
	x.Developer().May("create pods").In(prod).May("create pods")
	return []*fixture.Tenant{x, x.At(prod.NS)}
}
