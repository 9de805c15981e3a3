package provisioning

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/status"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const (
	// The server fills in a color. The content is not under a spec.
	toyCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]ss.toys.example.com},
  spec: {group: toys.example.com, scope: %[3]s, names: {plural: %[1]ss, kind: %[2]s}, versions: [{name: v1, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}, color: {type: string, default: red}}}}}]}}`
	toyRights = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: toys}, rules: [{apiGroups: [toys.example.com], resources: ["*"], verbs: ["*"]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: toys}, roleRef: {kind: ClusterRole, name: toys},
  subjects: [{kind: ServiceAccount, namespace: ` + tenancy.DefaultOperatorNamespace + `, name: ` + tenancy.ManagerAccount + `}]}`
)

// stages makes the passes over one tenant's home as the manager would, if its spec could declare objects of any kind.
type stages struct {
	x       *fixture.Tenant
	cluster *cluster.Cluster
	known   []v1alpha1.ResourceStatus
	changed atomic.Bool
}

func (s *stages) NamespaceChanged(string) {}
func (s *stages) EverythingChanged()      {}
func (s *stages) ObjectChanged(namespace string) {
	if namespace == s.x.NS {
		s.changed.Store(true)
	}
}

func startStages(ctx context.Context, x *fixture.Tenant) *stages {
	t, s := x.T, &stages{x: x, known: x.Status().Resources}
	config, err := x.Env.AsServiceAccount(ctx, tenancy.DefaultOperatorNamespace, tenancy.ManagerAccount)
	require.NoError(t, err)
	config = x.Env.Proxy.Through(config)
	config.QPS = -1
	s.cluster, err = cluster.Connect(config)
	require.NoError(t, err)
	log.SetLogger(logr.Discard())
	options := s.cluster.CacheOptions()
	options.Scheme = cluster.Scheme
	informers, err := cache.New(config, options)
	require.NoError(t, err)
	require.NoError(t, s.cluster.Watch(ctx, informers, s))
	for _, policy := range s.cluster.AdmissionPolicies() {
		_, err := informers.GetInformer(ctx, policy)
		require.NoError(t, err)
	}
	go func() { _ = informers.Start(ctx) }()
	require.True(t, informers.WaitForCacheSync(ctx))
	s.cluster.AwaitContent()
	return s
}

// pass declares an object of size 1 for each ID.
func (s *stages) pass(ids ...string) status.Report {
	t, ctx, config, live := s.x.T, s.x.T.Context(), s.cluster.CachedTenant(s.x.Name), s.cluster.CachedNamespace(s.x.NS)
	var sources render.Sources
	for _, id := range ids {
		ref, ok := object.ParseRef(id)
		require.True(t, ok)
		body := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "toys.example.com/v1", "kind": ref.Kind.Name(), "size": int64(1)}}
		body.SetName(ref.Name)
		sources.Others = append(sources.Others, render.Object{Ref: ref, Body: body})
	}
	roles, err := s.cluster.ClusterRoles(ctx)
	require.NoError(t, err)
	ns := resolve.Config(resolve.Input{Config: config, Namespace: live, Claim: tenancy.Decide(config, live, ""), ClusterRoles: roles, Now: time.Now()}).Home
	work, desired := s.cluster.NewPass(ns.Name, s.known), render.Namespace(ns, sources)
	observed := work.Observe(ctx, ns, desired)
	results, _ := work.Run(ctx, diff.Steps(ns, desired, observed), observed)
	s.cluster.Await(s.x.Name, work)
	report := status.Pass{Home: ns, Desired: desired, Observed: observed, Results: results}.Report()
	s.known = report.Resources
	return report
}

func (s *stages) settle(reason string, ids ...string) {
	fixture.Eventually(s.x.T, func(c *assert.CollectT) {
		health := s.pass(ids...).Health
		assert.Equal(c, reason, health.Reason, health.Message)
	})
}

func TestAKindThatTheCodeHasNeverHeardOfIsRecordedWatchedAndPruned(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x, other := e.Tenant(t, ""), e.Tenant(t, "")
	e.Manager.Kill()
	apply := func(manifest string) {
		_, err := e.Kubectl(t.Context(), "---\n"+manifest, "apply", "-f", "-")
		require.NoError(t, err)
	}
	toys := func() (found []string) {
		return strings.Fields(e.MustKubectl(t, "get", "widgets,gadgets", "-A", "-o", `jsonpath={range .items[*]}{.metadata.name}={.size},{.color} {end}`))
	}
	inventory := func() string { return x.Space().Get().GetAnnotations()[v1alpha1.AnnotationInventory] }
	apply(toyRights)
	running, stop := context.WithCancel(t.Context())
	defer stop()
	s := startStages(running, x)
	ids := []string{"Widget.toys.example.com/here", "Widget.toys.example.com/" + other.NS + "/there", "Gadget.toys.example.com/-/nowhere"}

	s.settle(v1alpha1.ReasonComponentMissing, ids...)
	apply(fmt.Sprintf(toyCRD, "widget", "Widget", "Namespaced"))
	apply(fmt.Sprintf(toyCRD, "gadget", "Gadget", "Cluster"))
	s.settle(v1alpha1.ReasonResourcesCreated, ids...)
	whole := []string{"here=1,red", "there=1,red", "nowhere=1,red"}
	require.ElementsMatch(t, whole, toys())
	require.Subset(t, strings.Split(inventory(), ","), ids)

	// At rest, the one in the namespace is not even read.
	fixture.Eventually(t, func(c *assert.CollectT) {
		costly := func(r harness.Request) bool { return r.IsWrite() || strings.HasSuffix(r.Path, "/widgets/here") }
		before := e.Proxy.Requests(costly)
		assert.True(c, s.pass(ids...).Health.OK())
		assert.Equal(c, before, e.Proxy.Requests(costly))
	})

	for _, toy := range [][]string{{"widget", "here", "-n", x.NS}, {"widget", "there", "-n", other.NS}, {"gadget", "nowhere"}} {
		fixture.Eventually(t, func(c *assert.CollectT) { s.pass(ids...); assert.False(c, s.changed.Swap(false)) })
		e.MustKubectl(t, append([]string{"patch", "--type=merge", `--patch={"size": 2}`}, toy...)...)
		fixture.Eventually(t, func(c *assert.CollectT) { assert.True(c, s.changed.Load(), toy) })
		s.settle(v1alpha1.ReasonResourcesCreated, ids...)
		require.ElementsMatch(t, whole, toys())
	}

	// A CRD that goes and comes back is watched again.
	e.MustKubectl(t, "delete", "crd", "widgets.toys.example.com")
	s.settle(v1alpha1.ReasonComponentMissing, ids...)
	apply(fmt.Sprintf(toyCRD, "widget", "Widget", "Namespaced"))
	s.settle(v1alpha1.ReasonResourcesCreated, ids...)
	require.ElementsMatch(t, whole, toys())
	stop()

	// The manager knows of them from the record alone. It leaves what a record only claims, and what it cannot read.
	theirs := "NetworkPolicy/" + other.NS + "/zoperator"
	x.Space().Patch(fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.AnnotationInventory, inventory()+",Later/format,"+theirs))
	policy := other.Child("NetworkPolicy/zoperator").Get()
	e.RunManager(t)
	fixture.Eventually(t, func(c *assert.CollectT) {
		assert.Empty(c, toys())
		assert.NotContains(c, inventory(), "toys")
	})
	x.Revisit().Ready()
	require.Contains(t, inventory(), "Later/format")
	require.Equal(t, policy, other.Child("NetworkPolicy/zoperator").Get())
}
