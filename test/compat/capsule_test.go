//go:build compat

package compat

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/capsule"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const exportedKinds = "tenants.capsule.clastix.io,tenantowners,globalresourcequotas,resourcepools,globaltenantresources,tenantresources,namespaces"

// All run on one cluster, since Capsule has a fixed port.
func TestMovingInFromTheRealCapsule(t *testing.T) {
	e := fixture.DedicatedFrom(t, harness.StartWithDefaultAdmission, harness.CapsuleCRDs).RunManager(t)
	process, err := e.StartCapsule(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() {
		if process.Kill(); t.Failed() {
			t.Logf("The end of Capsule's log:\n%s", process.Log()[max(0, len(process.Log())-3000):])
		}
	})
	e.Object(t, "", "Namespace/platform").Create("{}")
	e.Object(t, "platform", "Secret/pull").Create("stringData: {token: s3cret}")

	first := classicTeam(t, e, create)
	first.isRefused("spec.administrators")
	e.Object(t, "", "CapsuleConfiguration/default").Patch("spec: {administrators: [{kind: User, name: admin}]}")
	fixture.Eventually(t, func(c *assert.CollectT) {
		_, stderr, exit := e.Zoperator(t, "", "migrate", "capsule", first.Name, "--dry-run")
		require.True(c, exit == 0 || acceptFlag.MatchString(stderr), stderr)
	})

	for name, newTeam := range map[string]func(*testing.T, *fixture.Env, applier) capsuleTeam{"classic": classicTeam, "rules": teamWithRules} {
		t.Run(name+" by hand", func(t *testing.T) { byHand(newTeam(t, e, create), capsuleTeam.migrate) })
		t.Run(name+" killed after each write", func(t *testing.T) { byHand(newTeam(t, e, create), capsuleTeam.migrateWithKills) })
	}
	t.Run("an export imports as the cluster does", func(t *testing.T) {
		c := teamWithRules(t, e, create)
		exported, _, exit := e.Zoperator(t, e.MustKubectl(t, "get", "--all-namespaces", "--output=yaml", exportedKinds), "import", "capsule", c.Name, "-f", "-")
		require.Zero(t, exit)
		require.Equal(t, e.MustZoperator(t, "import", "capsule", c.Name), exported)
		require.True(t, e.Plan(t, exported).Valid)
	})
	t.Run("a loss stops the move", func(t *testing.T) { aLossStopsTheMove(classicTeam(t, e, create)) })
	t.Run("under Argo CD", func(t *testing.T) {
		a := e.StartArgoCD(t)
		underArgoCD(t, a, "classic", classicTeam)
		underArgoCD(t, a, "rules", teamWithRules)
	})
}

// capsuleTeam is a Tenant with two namespaces, which its owner has made.
type capsuleTeam struct {
	*fixture.Tenant
	old        fixture.Object
	manifest   *unstructured.Unstructured
	namespaces []*fixture.Tenant
	// replicates says that Capsule copies the pull secret into them.
	replicates bool
}

// applier brings Capsule's objects into the cluster.
type applier func(*fixture.Tenant, ...*unstructured.Unstructured)

func create(x *fixture.Tenant, manifests ...*unstructured.Unstructured) {
	for _, manifest := range manifests {
		require.NoError(x.T, x.API.Create(x.T.Context(), manifest.DeepCopy()))
	}
}

func ownPodsOnly(tenant string) string {
	return `{podSelector: {}, policyTypes: [Ingress], ingress: [{from: [{namespaceSelector: {matchLabels: {capsule.clastix.io/tenant: "` + tenant + `"}}}]}]}`
}

func classicTeam(t *testing.T, e *fixture.Env, apply applier) capsuleTeam {
	x := e.Pick(t)
	return newCapsuleTeam(x, apply, `spec: {
		owners: [{kind: User, name: `+x.Name+`@example.com}],
		additionalRoleBindings: [{clusterRoleName: view, subjects: [{kind: Group, name: auditors}]}],
		resourceQuotas: {scope: Tenant, items: [{hard: {requests.cpu: "4", pods: "10"}}]},
		limitRanges: {items: [{limits: [{type: Container, defaultRequest: {cpu: 100m}}]}]},
		containerRegistries: {allowed: [registry.example.com]},
		networkPolicies: {items: [`+ownPodsOnly(x.Name)+`]}}`)
}

func teamWithRules(t *testing.T, e *fixture.Env, apply applier) capsuleTeam {
	x := e.Pick(t)
	label := "{team: " + x.Name + "}"
	team := newCapsuleTeam(x, apply, `{metadata: {labels: `+label+`}, spec: {permissions: {matchOwners: [{matchLabels: `+label+`}]}, rules: [
		{quota: [{name: all, hard: {requests.cpu: "4", pods: "10"}}]},
		{permissions: {bindings: [{clusterRoleName: view, subjects: [{kind: Group, name: auditors}]}]}},
		{enforce: {action: allow, workloads: {registries: [{exp: '^registry\.example\.com/.*'}]}}}]}}`,
		e.Object(t, "", "TenantOwner/"+x.Name).With(`{metadata: {labels: `+label+`}, spec: {kind: User, name: `+x.Name+`@example.com}}`),
		e.Object(t, "", "GlobalTenantResource/"+x.Name).With(`spec: {resyncPeriod: 2s, tenantSelector: {matchLabels: `+label+`}, resources: [{
			namespacedItems: [{apiVersion: v1, kind: Secret, namespace: platform, name: pull}],
			rawItems: [{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: isolate}, spec: `+ownPodsOnly("{{ tenant.name }}")+`}]}]}`))
	team.replicates = true
	for _, in := range team.namespaces {
		in.Child("Secret/pull").Appears()
	}
	return team
}

const podOf = `spec: {containers: [{name: app, image: %s/app, resources: {requests: {cpu: %s}}}], automountServiceAccountToken: false}`

func newCapsuleTeam(x *fixture.Tenant, apply applier, fields string, others ...*unstructured.Unstructured) capsuleTeam {
	old := x.Env.Object(x.T, "", "Tenant/"+x.Name)
	team := capsuleTeam{Tenant: x.At(x.Name + "-dev"), old: old, manifest: old.With(fields), namespaces: []*fixture.Tenant{x.At(x.Name + "-dev"), x.At(x.Name + "-prod")}}
	apply(x, append(others, team.manifest)...)
	for i, in := range team.namespaces {
		for _, obj := range []*unstructured.Unstructured{in.Space().Blank(), in.Child("Pod/app").With(fmt.Sprintf(podOf, "registry.example.com", []string{"100m", "3"}[i]))} {
			fixture.Eventually(x.T, func(c *assert.CollectT) { require.NoError(c, team.owner(in).Create(x.T.Context(), obj.DeepCopy())) })
		}
	}
	team.isCapsules()
	return team
}

func (c capsuleTeam) owner(in *fixture.Tenant) fixture.Subject {
	return in.As(c.Name+"@example.com", harness.CapsuleUsers)
}

func (c capsuleTeam) guardrails(in *fixture.Tenant) string {
	return c.Env.MustKubectl(c.T, "get", "rolebindings,resourcequotas,limitranges,networkpolicies", "--namespace", in.NS, "--output=name")
}

func (c capsuleTeam) isCapsules() {
	for _, in := range c.namespaces {
		c.owner(in).May("delete namespaces", "create deployments.apps")
		in.As("ann", "auditors").May("list pods")
		fixture.Eventually(c.T, func(t *assert.CollectT) {
			require.Contains(t, c.guardrails(in), "networkpolicy")
			require.Contains(t, c.Env.MustKubectl(c.T, "get", "resourcequotas", "--namespace", in.NS, "--output=jsonpath={.items[*].status.hard}"), "requests.cpu")
			require.Contains(t, fixture.Field(c.old.Get(), "status.namespaces"), in.NS)
		})
		namespace := in.Space().Get()
		require.Equal(c.T, c.old.Get().GetUID(), namespace.GetOwnerReferences()[0].UID)
		require.NotContains(c.T, fmt.Sprint(namespace.GetLabels(), namespace.GetAnnotations(), c.guardrails(in)), "operator")
	}
	c.isBounded()
}

func (c capsuleTeam) isOurs() {
	c.Ready()
	require.Equal(c.T, "Pooled", fixture.Field(c.Get(), "spec.budgetSharing"))
	for _, in := range c.namespaces {
		c.owner(in).MayNot("delete namespaces")
		require.Empty(c.T, capsule.TenantOf(in.Space().Get()))
		require.NotContains(c.T, c.guardrails(in), "capsule")
	}
	c.isBounded()
}

// isBounded tries what the Tenant refused.
func (c capsuleTeam) isBounded() {
	for registry, cpu := range map[string]string{"other.example.com": "1m", "registry.example.com": "2"} {
		// Capsule's classic quota follows the other namespaces' use a moment later.
		fixture.Eventually(c.T, func(t *assert.CollectT) {
			err := c.owner(c.Tenant).Create(c.T.Context(), c.Child("Pod/refused").With(fmt.Sprintf(podOf, registry, cpu)), client.DryRunAll)
			require.Regexp(t, map[string]string{"1m": "(?i)registr", "2": "(?i)quota"}[cpu], fmt.Sprint(err), "a pod from %s with %s CPUs", registry, cpu)
		})
	}
}

// watch returns a check that nobody was denied, nothing was deleted, and the guardrails always stood.
func (c capsuleTeam) watch() (held func()) {
	var checks []func()
	var names []string
	for _, in := range c.namespaces {
		names = append(names, in.NS)
		checks = append(checks, in.KeepData(), fixture.Untouched(in.Child("Pod/app")),
			c.owner(in).KeepsAsking("create deployments.apps", nil), in.As("ann", "auditors").KeepsAsking("list pods", nil))
	}
	has := func(path, text string) func(*unstructured.Unstructured) bool {
		return func(obj *unstructured.Unstructured) bool { return strings.Contains(fixture.Field(obj, path), text) }
	}
	checks = append(checks, c.Env.WatchThatEachHas(c.T, "ResourceQuota", has("status.hard", "requests.cpu"), names...),
		c.Env.WatchThatEachHas(c.T, "NetworkPolicy", has("spec.ingress", c.Name), names...))
	spaces, last := c.Env.WatchHistory(c.T, c.Child("Namespace")), c.Env.Object(c.T, "", "Namespace/last-"+c.Name)
	checks = append(checks, func() {
		last.Create("{}")
		for _, m := range spaces.Until(func(m fixture.Moment) bool { return m.GetName() == last.Name }) {
			require.False(c.T, slices.Contains(names, m.GetName()) && m.GetLabels()[v1alpha1.LabelLocked] != "", "the service accounts of %s were locked", m.GetName())
		}
	})
	if c.replicates {
		checks = append(checks, c.Env.WatchThatEachHas(c.T, "Secret", has("data.token", "czNjcmV0"), names...))
	}
	return func() {
		for _, check := range checks {
			check()
		}
	}
}

var acceptFlag = regexp.MustCompile(`--accept[ =]([0-9a-f,]+)`)

// accepting adds the codes of the losses that a dry run names.
func (c capsuleTeam) accepting(flags []string) []string {
	args := append([]string{"migrate", "capsule", c.Name, "--timeout=60s"}, flags...)
	stdout, stderr, exit := c.Env.Zoperator(c.T, "", append(args, "--dry-run")...)
	if exit == 0 {
		return args
	}
	require.Regexp(c.T, acceptFlag, stderr)
	for _, loss := range regexp.MustCompile(`Loss \w+: (.*)`).FindAllStringSubmatch(stdout, -1) {
		require.Contains(c.T, loss[1], "These lose delete on namespaces: User "+c.Name+"@example.com (", "no other loss is expected")
	}
	return append(args, "--accept", acceptFlag.FindStringSubmatch(stderr)[1])
}

func (c capsuleTeam) migrate(flags ...string) string {
	return c.Env.MustZoperator(c.T, c.accepting(flags)...)
}

// migrateWithKills ends the command as soon as a write has been stored, and runs it again until it has nothing left to write.
func (c capsuleTeam) migrateWithKills(flags ...string) string {
	proxy, err := c.Env.StartProxy()
	require.NoError(c.T, err)
	defer proxy.Stop()
	kubeconfig := filepath.Join(c.T.TempDir(), "kubeconfig")
	require.NoError(c.T, harness.WriteKubeconfig(proxy.Through(c.Env.Config), kubeconfig))
	program, err := harness.Program(c.T.Context(), "zoperator")
	require.NoError(c.T, err)
	args, kills := c.accepting(flags), map[string]int{}
	var mu sync.Mutex
	for {
		ctx, kill := context.WithCancel(c.T.Context())
		proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
			stored, deliver := fixture.Withheld(w, r, next)
			mu.Lock()
			defer mu.Unlock()
			// Every run writes to a replication again, to learn that Capsule has let go.
			repeated := asked.Resource == "globaltenantresources" && kills[asked.String()] == 2
			if stored && asked.IsWrite() && !strings.HasSuffix(asked.Resource, "reviews") && !repeated {
				kills[asked.String()]++
				kill()
			} else {
				deliver()
			}
		})
		var output bytes.Buffer
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Stdout, cmd.Stderr, cmd.Env = &output, &output, []string{"KUBECONFIG=" + kubeconfig}
		err := cmd.Run()
		killed := ctx.Err() != nil
		if kill(); !killed {
			require.NoError(c.T, err, output.String())
			require.Greater(c.T, len(kills), 4, "it was hardly ever killed")
			c.T.Log("Killed after:", kills)
			return output.String()
		}
	}
}

func (c capsuleTeam) isRefused(cause string, flags ...string) (stdout string) {
	untouched := fixture.Untouched(c.Space())
	stdout, stderr, exit := c.Env.Zoperator(c.T, "", append([]string{"migrate", "capsule", c.Name}, flags...)...)
	require.Equal(c.T, 1, exit, stdout)
	require.Contains(c.T, stderr, cause)
	c.IsAbsent()
	c.Env.Object(c.T, "zoperator-system", "ConfigMap/zoperator-capsule-"+c.Name).IsAbsent()
	untouched()
	return stdout
}

func byHand(c capsuleTeam, migrate func(capsuleTeam, ...string) string) {
	held := c.watch()
	migrate(c)
	c.old.Goes()
	c.isOurs()
	require.Contains(c.T, c.Env.MustZoperator(c.T, "migrate", "capsule", c.Name), "has moved already")
	verified, _, _ := c.Env.Zoperator(c.T, "", "verify", c.Name)
	require.NotContains(c.T, verified, "could not be checked")
	reached := c.namespaces
	if c.replicates {
		// A namespace that Capsule has never had goes back with the others.
		reached = append(reached, c.Further("new"))
		c.Env.MustKubectl(c.T, "patch", "userconfig", c.Name, "--type=json", "--patch",
			`[{"op": "add", "path": "/spec/namespaces/-", "value": {"name": "new", "copies": [{"kind": "Secret", "namespace": "platform", "name": "pull"}]}}]`)
		c.Ready()
	}
	rotate := func(value string) {
		if source := c.Env.Object(c.T, "platform", "Secret/pull"); c.replicates {
			source.Patch("stringData: {edition: " + c.Name + value + "}")
			for _, in := range reached {
				in.Child("Secret/pull").ComesToHave("data.edition", fixture.Field(source.Get(), "data.edition"))
			}
		}
	}
	rotate("ours")
	migrate(c, "--undo")
	c.IsAbsent()
	c.isCapsules()
	rotate("theirs")
	held()
}

func aLossStopsTheMove(c capsuleTeam) {
	imported := c.Env.MustZoperator(c.T, "import", "capsule", c.Name)
	for _, edit := range []struct{ from, to, loss string }{
		{"name: auditors", "name: others", "Group auditors"},
		{`requests.cpu: "4"`, `requests.cpu: "8"`, "cpu changes from 4 to 8"},
		{`requests.cpu: "4"`, `requests.cpu: "3"`, "QuotaBelowUse"},
		{"  budget:", "  resourceQuota:", "no budget caps their sum"},
		{"- registry.example.com", "- other.example.com", "policy.registries also allows other.example.com"},
		{v1alpha1.LabelTenant + ": " + c.Name, v1alpha1.LabelTenant + ": other", "Ingress is closed"},
	} {
		require.Contains(c.T, imported, edit.from)
		text := strings.ReplaceAll(imported, edit.from, edit.to)
		if !strings.Contains(text, "budget:") {
			text = strings.Replace(text, "  budgetSharing: Pooled\n", "", 1)
		}
		edited := fixture.WriteFile(c.T, "tenant.yaml", text)
		require.Regexp(c.T, `Loss \w+: .*`+edit.loss, c.isRefused("--accept", "-f", edited))
	}
	template := c.Env.Object(c.T, "", "TenantTemplate/"+c.Name)
	const objects = "spec: {guardrail: true, objects: [{apiVersion: v1, kind: LimitRange, metadata: {name: %s}}]}"
	template.Create(fmt.Sprintf(objects, "theirs"))
	other := fixture.WriteFile(c.T, "tenant.yaml", imported+"---\n"+fixture.AsJSON(c.T, template.With(fmt.Sprintf(objects, "ours")).Object))
	require.Contains(c.T, c.isRefused("--accept", "-f", other), "exists with other content")

	c.migrate()
	c.Patch("spec: {members: [{kind: User, name: newcomer, role: viewer}], policy: {storageClasses: [a]}}")
	c.Ready()
	stdout, _, exit := c.Env.Zoperator(c.T, "", "migrate", "capsule", c.Name, "--undo")
	require.Equal(c.T, 1, exit)
	for _, loss := range []string{"These lose .*User newcomer", "These gain .*User " + c.Name + "@example.com", "policy.storageClasses goes"} {
		require.Regexp(c.T, `Loss \w+: `+loss, stdout)
	}
	c.old.IsAbsent()
}

func underArgoCD(t *testing.T, a fixture.ArgoCD, application string, newTeam func(*testing.T, *fixture.Env, applier) capsuleTeam) {
	c := newTeam(t, a.Env, func(_ *fixture.Tenant, manifests ...*unstructured.Unstructured) {
		a.CommitManifests(application, manifests...)
	})
	held := c.watch()
	c.isRefused("Argo CD applies the Tenant")
	imported := c.Env.MustZoperator(t, "import", "capsule", c.Name)
	require.Contains(t, c.migrate("-f", fixture.WriteFile(t, "tenant.yaml", imported)), "now commit the UserConfig")
	commit := func(text string) {
		for document := range strings.SplitSeq(text, "---\n") {
			if manifest := (&unstructured.Unstructured{}); strings.Contains(document, "kind:") {
				require.NoError(t, yaml.Unmarshal([]byte(document), manifest))
				a.Write(application, manifest)
			}
		}
		fixture.IsSyncedAnd(a.Sync(application, "Succeeded"), "Healthy")
	}
	a.Remove(application, c.old)
	commit(imported)
	c.old.Goes()
	c.isOurs()

	_, stderr, _ := c.Env.Zoperator(t, "", "migrate", "capsule", c.Name, "--undo")
	require.Contains(t, stderr, "First commit deletionPolicy: Orphan")
	commit(strings.Replace(imported, "deletionPolicy: Retain", "deletionPolicy: Orphan", 1))
	require.Contains(t, c.migrate("--undo"), "now commit the Tenant")
	a.Remove(application, c.Object)
	fixture.IsSyncedAnd(a.CommitManifests(application, c.manifest), "Healthy")
	c.migrate("--undo")
	require.Empty(t, c.Space().Get().GetAnnotations()[v1alpha1.AnnotationOwner])
	c.isCapsules()
	held()
}
