package api

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/live"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// This is how a program written against 0.1.0 would keep a tenant by itself.
func TestTheGoNamesOfTheFirstReleaseStillWork(t *testing.T) {
	e, ctx := fixture.Shared(t), t.Context()
	x := e.Pick(t)
	cluster, err := live.Connect(ctx, e.Config)
	require.NoError(t, err)
	pass := cluster.NewPass(x.NS, nil)
	profile, err := pass.Profile(ctx, e.Profile(t, "resourceQuota: {pods: 5}").Name)
	require.NoError(t, err)
	require.Len(t, profile.Spec.ResourceQuota, 1)
	rendered := func(members ...string) render.Output {
		config := &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: x.Name}, Spec: v1alpha1.UserConfigSpec{ClusterRoles: []v1alpha1.TenantRole{}}}
		for _, name := range members {
			config.Spec.Members = append(config.Spec.Members, v1alpha1.Member{Kind: "User", Name: name, Role: v1alpha1.RoleAdmin})
		}
		return render.Tenant(render.Input{Tenant: config, Origin: v1alpha1.OriginCreated, Now: time.Now()})
	}
	first := rendered("leaver", "stayer")
	binding := first.Objects[1]

	made := pass.Put(ctx, first.Namespace, nil, live.Gate{})
	require.True(t, made.Written && made.OK(), made.Message)
	require.Equal(t, "not yet", pass.Apply(ctx, binding, live.Gate{Reason: "not yet"}).Message)
	require.True(t, pass.Apply(ctx, binding, live.Gate{}).Written)
	require.False(t, pass.Apply(ctx, binding, live.Gate{}).Written)
	x.As("leaver").May("get secrets")

	narrowed := pass.Apply(ctx, rendered("stayer", "joiner").Objects[1], live.Gate{Reason: "not yet", LetsRevoke: true})
	require.True(t, narrowed.Written)
	require.Equal(t, "not yet", narrowed.Message)
	ours, err := pass.Ours(ctx, binding.Ref)
	require.NoError(t, err)
	present := render.GrantsOf([]kinds.Object{ours})
	require.Equal(t, rendered("stayer").Grants.List, present.List)
	frozen, changed := render.Restrict(render.Input{Tenant: &v1alpha1.UserConfig{Spec: v1alpha1.UserConfigSpec{Frozen: true}}}, present)
	require.True(t, changed)
	require.ElementsMatch(t, present.Frozen().List, frozen.Grants.List)

	require.True(t, pass.Edit(ctx, binding.Ref, ours, func(object kinds.Object) { object.GetLabels()["a"] = "b" }).Written)
	require.False(t, pass.Disown(ctx, binding.Ref).Written)
	require.Equal(t, ours.GetUID(), pass.Hold(ctx, binding.Ref, kinds.Healthy).UID)
	require.False(t, pass.Prune(ctx, binding.Ref, live.Gate{Reason: "not yet"}).Gone)
	require.True(t, pass.Prune(ctx, binding.Ref, live.Gate{}).Gone)
	x.As("stayer").MayNot("get secrets")

	namespace, err := cluster.ReadNamespace(ctx, x.NS)
	require.NoError(t, err)
	require.Equal(t, v1alpha1.ReasonNamespaceTerminating, pass.DeleteNamespace(ctx, namespace).Reason)
	x.Space().Goes()
}
