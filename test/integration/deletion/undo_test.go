package deletion

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const team = fixture.Developers + "\nnamespaces: [{name: prod}]\nselfService: {maxNamespaces: 2}\n"

func TestAPruneOfAUsedNamespaceIsUndoneAndAnUnusedOneGoesAtOnce(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, team)
	prod := x.Further("prod")
	dataSurvives := prod.KeepData()
	x.Delete(inForeground)
	x.Goes()
	dataSurvives()
	prod.GetsGracePeriod(fixture.Week).Developer().MayNot("list pods")
	x.Space().Goes()

	x.Apply(team).Ready()
	prod.Developer().May("list pods")
	require.Zero(t, prod.Deadline())
	dataSurvives()
}

func TestWhatMakesANamespaceUsed(t *testing.T) {
	e := fixture.Shared(t)
	const pod = "{containers: [{name: c, image: none}]}"
	const template = "template: {metadata: {labels: {a: b}}, spec: " + pod + "}"
	var used []*fixture.Tenant
	for ref, fields := range map[string]string{
		"PersistentVolumeClaim/a": "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
		"Pod/a":                   "spec: " + pod,
		"Deployment/a":            "spec: {replicas: 0, selector: {matchLabels: {a: b}}, " + template + "}",
		"StatefulSet/a":           "spec: {replicas: 0, selector: {matchLabels: {a: b}}, " + template + "}",
		"ReplicationController/a": "spec: {replicas: 0, " + template + "}",
		"CronJob/a":               "spec: {schedule: '@yearly', jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: none}]}}}}}",
		"ConfigMap/a":             "{}",
		"Secret/a":                "metadata: {labels: {app.kubernetes.io/managed-by: userconfig-operator}}",
	} {
		x := e.Tenant(t, "")
		x.Child("ServiceAccount/default").Appears()
		x.Child(ref).Create(fields)
		used = append(used, x)
	}
	used = append(used, e.Tenant(t, "clusterRoles: [owner]"))

	unused := e.Tenant(t, fixture.FullSpec+e.Addon(t, fixture.ConfigOnly).At("v1", ""))
	unused.Child("ConfigMap/kube-root-ca.crt").Appears()
	unused.Child("ConfigMap/openshift-service-ca.crt").Create("{}")
	unused.Child("Secret/default-dockercfg-x7k2p").Create("metadata: {annotations: {openshift.io/internal-registry-auth-token.service-account: default}}")
	unused.Delete()
	for _, x := range used {
		x.Delete()
	}
	for _, x := range used {
		x.Goes()
		x.GetsGracePeriod(fixture.Week)
	}
	unused.Space().Goes()
}

func TestANamespaceThatCannotBeReadCountsAsUsed(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, "")
	e.Proxy.Intercept(fixture.Forbid(func(asked harness.Request) bool { return asked.Resource == "cronjobs" && asked.Namespace == x.NS }))
	x.Delete()
	x.Goes()
	x.GetsGracePeriod(fixture.Week)
}

func TestARenameDeletesNoNamespaceThatTheNewTenantWaitsFor(t *testing.T) {
	e := fixture.Shared(t)
	const immediate = "deletionGracePeriod: 0s\n"
	old, renamed := e.Tenant(t, immediate+"namespaces: [{name: prod}, {name: dropped, deletionPolicy: Delete}]"), e.Pick(t)
	prod, dropped := old.Further("prod"), old.Further("dropped")
	checks := []func(){old.KeepData(), prod.KeepData(), dropped.KeepData()}
	prod.Space().Patch("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + renamed.Name + "}}")
	spec := fmt.Sprintf("namespace: {name: %s}\nnamespaces: [{name: dropped, namespace: {name: %s}}]", old.NS, dropped.NS)
	renamed.Apply(spec).Fails(v1alpha1.ReasonNamespaceConflict)

	old.Edit("namespaces: [{name: prod}]").Revisit()
	checks[2]()
	old.Delete()
	old.Goes()
	checks[0]()
	renamed.Warns(v1alpha1.WarningDeletionHeld, "to spec.takesOverFrom to take it over")
	fixture.Eventually(t, func(c *assert.CollectT) { require.Less(c, time.Until(prod.Deadline()), -time.Second) })
	for _, survives := range checks {
		survives()
	}

	for _, in := range []*fixture.Tenant{old, dropped} {
		in.Space().Patch("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + renamed.Name + "}}")
	}
	renamed.Edit(fmt.Sprintf("namespaces: [{name: dropped, namespace: {name: %s}}, {name: prod, namespace: {name: %s}}]", dropped.NS, prod.NS)).Ready().HasNoWarning()
	for _, survives := range checks {
		survives()
	}
}

func TestARenameThatHasWaitedBeyondThePeriodCanBeTakenBack(t *testing.T) {
	e := fixture.Shared(t)
	const spec = "deletionGracePeriod: 1d\nnamespaces: [{name: a, deletionPolicy: Delete}]"
	x, dropping, renamed := e.Tenant(t, spec), e.Tenant(t, spec), e.Pick(t)
	held := []*fixture.Tenant{x, dropping.Further("a")}
	checks := []func(){held[0].KeepData(), held[1].KeepData()}
	renamed.Apply(fmt.Sprintf("namespace: {name: %s}\nnamespaces: [{name: a, namespace: {name: %s}}]", held[0].NS, held[1].NS)).Fails(v1alpha1.ReasonNamespaceConflict)
	x.Delete()
	x.Goes()
	dropping.Edit("namespaces: null")
	for _, in := range held {
		in.GetsGracePeriod(24 * time.Hour).SetDeadline(time.Now().Add(-time.Minute))
		in.Space().Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
			require.Contains(c, found.GetAnnotations(), v1alpha1.AnnotationPostponed)
		})
	}

	renamed.Delete()
	for i, in := range held {
		in.GetsGracePeriod(time.Hour)
		checks[i]()
	}
	x.Apply(spec).Ready()
	checks[0]()
}

func TestATerminatingPreviewHoldsUpNoUndo(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, team+"deletionGracePeriod: 1d")
	prod, preview := x.Further("prod"), x.Ask("preview", "lifetime: 1h").Ready()
	dataSurvives := prod.KeepData()
	preview.For.Child("ConfigMap/held").By(x.Developer()).Create("metadata: {finalizers: [example.com/hold]}")
	preview.Delete()
	preview.For.IsListed(v1alpha1.NamespaceTerminating)

	x.Delete()
	x.Goes()
	x.Apply(team).Ready()
	prod.Developer().May("list pods")
	require.Zero(t, prod.Deadline())
	dataSurvives()
}

func TestWhileAReleaseIsHeldUpThePeriodDoesNotRunAndBothRescuesStand(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "deletionGracePeriod: 3s\nnamespaces: [{name: moved}, {name: kept}, {name: left}]")
	moved, kept, left := x.Further("moved"), x.Further("kept"), x.Further("left")
	checks := []func(){moved.KeepData(), kept.KeepData(), left.KeepData()}
	binding := x.Child("RoleBinding/zoperator-viewer")
	lifts := []func(){x.Refuse("UPDATE", "rolebindings", "true", binding.DryLabel), x.Refuse("DELETE", "rolebindings", "true", binding.DryDelete)}
	x.Delete()
	x.Fails(v1alpha1.ReasonRequestFailed)
	first, later := left.GetsGracePeriod(0).Deadline(), time.Now().Add(48*time.Hour).Truncate(time.Second)
	moved.GetsGracePeriod(0).SetDeadline(later)
	kept.GetsGracePeriod(0).Space().Patch("metadata: {annotations: {" + v1alpha1.AnnotationDeleteAfter + ": null}}")
	fixture.Eventually(t, func(c *assert.CollectT) { require.Less(c, time.Until(first), -time.Second) })
	x.Revisit()
	checks[2]()

	released := time.Now()
	for _, lift := range lifts {
		lift()
	}
	require.NoError(t, client.IgnoreNotFound(x.TryPatch("metadata: {annotations: {example.com/nudge: now}}")))
	x.Goes()
	left.Space().ComesToHave("status.phase", "Terminating")
	require.Greater(t, time.Since(released), 3*time.Second)
	require.True(t, later.Equal(moved.Deadline()))
	require.Zero(t, kept.Deadline())
	checks[0]()
	checks[1]()
}

func TestAnOrphanUninstallGivesADeletedTenantNoAccessBack(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x := e.Tenant(t, "")
	dataSurvives := x.KeepData()
	e.Proxy.Intercept(fixture.Forbid(func(r harness.Request) bool { return r.IsWrite() && r.Resource == "userconfigs" }))
	x.Delete()
	x.GetsGracePeriod(7 * 24 * time.Hour).User().MayNot("list pods")
	e.Manager.Kill()
	e.MustZoperator(t, "uninstall", "--policy", "orphan", "--yes", "--timeout", fixture.Patience.String())
	x.IsAbsent()
	x.User().MayNot("list pods")
	require.Zero(t, x.Deadline())
	dataSurvives()
}

func TestARevertSurvivesAnOutageOfTheWholePeriod(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	const spec = "deletionGracePeriod: 1d"
	released, pending, forgotten := e.Tenant(t, spec), e.Tenant(t, "deletionGracePeriod: 1s"), e.Tenant(t, spec)
	preview := e.Tenant(t, team).Ask("preview", "lifetime: 2h").Ready().For
	checks := []func(){released.KeepData(), preview.KeepData()}
	for _, x := range []*fixture.Tenant{released, forgotten} {
		x.Delete()
		x.Goes()
	}
	e.Manager.Kill()
	pending.Delete()
	past := time.Now().Add(-time.Minute)
	released.SetDeadline(past)
	forgotten.SetDeadline(past)
	accepted := preview.Space().Get().GetAnnotations()[v1alpha1.AnnotationRequest]
	accepted = regexp.MustCompile(`"deadline":"[^"]*"`).ReplaceAllString(accepted, `"deadline":"`+past.UTC().Format(time.RFC3339)+`"`)
	preview.Space().Patch(fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.AnnotationRequest, accepted))

	restarted := time.Now()
	e.RunManager(t)
	released.GetsGracePeriod(time.Hour).Apply(spec).Ready()
	preview.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		listed := fixture.Listing(status, preview.NS)
		require.Equal(c, v1alpha1.NamespaceActive, listed.State)
		require.WithinDuration(c, time.Now().Add(time.Hour), listed.DeleteAfter.Time, 10*time.Minute)
	})
	for _, survives := range checks {
		survives()
	}
	pending.Space().ComesToHave("status.phase", "Terminating")
	require.False(t, pending.Deadline().Before(restarted.Add(time.Second)), "its period counts from the release")

	// A deadline is moved only once.
	forgotten.GetsGracePeriod(time.Hour)
	e.Manager.Kill()
	forgotten.SetDeadline(past)
	e.RunManager(t)
	forgotten.Space().Goes()
}

func TestAMistypedRevertHoldsEveryNamespaceOfItsPredecessor(t *testing.T) {
	e := fixture.Shared(t)
	x, control := e.Tenant(t, team+"deletionGracePeriod: 1d"), e.Tenant(t, "deletionGracePeriod: 1d")
	all := []*fixture.Tenant{x, x.Further("prod"), x.Ask("preview", "").Ready().For}
	x.Edit("namespaces: null").Further("prod").IsListed(v1alpha1.NamespaceDropped)
	var checks []func()
	for _, in := range all {
		checks = append(checks, in.KeepData())
	}
	for _, leaving := range []*fixture.Tenant{x, control} {
		leaving.Delete()
		leaving.Goes()
	}
	x.Apply(fixture.Developers + "\nselfService: {maxNamespaces: 2}\nidentity: {username: mistyped, contact: a@example.com}").Fails(v1alpha1.ReasonNamespaceConflict)
	for _, in := range append(all, control) {
		endGracePeriod(in)
	}
	control.Space().Goes()
	for _, survives := range checks {
		survives()
	}
	x.Edit("identity: {username: " + x.Name + "}").Ready().Request("preview").Ready()
	for i, in := range all {
		checks[i]()
		require.Zero(t, in.Deadline(), in.NS)
	}
}

func TestATenantsNamespaceIsDeletedOnlyWithTheAnnotation(t *testing.T) {
	e := fixture.Shared(t)
	x, orphan := e.Tenant(t, ""), e.Tenant(t, "deletionPolicy: Orphan")
	orphan.Delete()
	orphan.Goes()
	for _, in := range []*fixture.Tenant{x, orphan} {
		require.ErrorContains(t, in.Space().DryDelete(), "kubectl annotate namespace "+in.NS+" "+v1alpha1.AnnotationAllowDeletion+"=true")
		in.Space().Patch("metadata: {annotations: {" + v1alpha1.AnnotationAllowDeletion + `: "true"}}`)
	}
	x.Revisit().Ready().Warns(v1alpha1.WarningDeletionAllowed, x.NS)
	require.NoError(t, x.Space().DryDelete(), "the manager leaves an admin's annotation alone")
	require.NoError(t, orphan.Space().DryDelete())

	copied := e.NewShared(t, "Namespace").Create(fmt.Sprintf("metadata: {annotations: {%s: %s, %s: Namespace//%s}}", v1alpha1.AnnotationOwner, x.Name, v1alpha1.AnnotationObject, x.NS))
	require.NoError(t, copied.DryDelete())
}

func TestANamespaceThatStaysAfterAllIsProtectedAgain(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	const entry = "namespaces: [{name: a, deletionPolicy: Delete}]"
	x := e.Tenant(t, entry)
	e.Proxy.Intercept(fixture.Forbid(func(asked harness.Request) bool { return asked.Resource == "namespaces" && asked.Verb == "delete" }))
	x.Edit("namespaces: null").Fails(v1alpha1.ReasonRequestFailed)
	require.NoError(t, x.Further("a").Space().DryDelete())
	x.Edit(entry).Ready()
	require.ErrorContains(t, x.Further("a").Space().DryDelete(), v1alpha1.AnnotationAllowDeletion)
}
