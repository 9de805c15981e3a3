package teams

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func from(former *fixture.Tenant) string { return "\ntakesOverFrom: [" + former.Name + "]" }

func TestARenameKeepsEverythingInAnyOrder(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	for name, rename := range map[string]func(old, renamed *fixture.Tenant, spec string){
		"the new one first": func(old, renamed *fixture.Tenant, spec string) {
			renamed.Apply(spec).Is(v1alpha1.Deploying, v1alpha1.ReasonTakeoverPending, old.Name)
			old.Ready().Developer().May(deploy)
			old.Delete()
		},
		"the old one gone first": func(old, renamed *fixture.Tenant, spec string) {
			old.Delete()
			old.Goes()
			renamed.Apply(spec)
		},
		"both at once": func(old, renamed *fixture.Tenant, spec string) {
			old.Delete()
			renamed.Apply(spec)
		},
		"with a crash in the middle": func(old, renamed *fixture.Tenant, spec string) {
			old.Delete()
			hanging := e.Hang(old.T, func(r harness.Request) bool { return r.IsWrite() && r.Namespace == old.NS && r.Verb == "create" })
			renamed.Apply(spec)
			hanging.Holds(1)
			e.Manager.Kill()
			e.Proxy.Intercept(nil)
			e.RunManager(t)
		},
		"both with no manager": func(old, renamed *fixture.Tenant, spec string) {
			e.Manager.Kill()
			old.Delete()
			renamed.Apply(spec)
			e.RunManager(t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			old, renamed := e.Pick(t), e.Pick(t)
			member, ci := accountOf(old.NS)
			spec := fixture.Developers + "\nselfService: {maxNamespaces: 2}\nbudget: {pods: 12}\nbudgetSharing: Pooled\nserviceAccounts: [{name: ci}]\nnamespaces: [{name: prod, members: [" + member + "]}]"
			old.Apply(spec).Ready()
			partner, request := e.Tenant(t, "members: ["+member+"]"), old.Ask("pr-1", "lifetime: 8h").Ready()
			all, account := []*fixture.Tenant{old, old.Further("prod"), request.For}, old.Child("ServiceAccount/ci").Get().GetUID()
			var checks []func()
			for _, in := range all {
				checks = append(checks, in.Serve(partner))
			}
			deadline := request.Is(v1alpha1.ReasonResourcesCreated).ExpiresAt

			rename(old, renamed, spec+from(old))
			old.Goes()
			for i, in := range all {
				renamed.ComesToOwn(in).Developer().May(deploy)
				checks[i]()
			}
			require.Equal(t, old.NS, renamed.Ready().HasNoWarning().Status().Namespace)
			for _, derived := range []*fixture.Tenant{renamed, renamed.Further("prod"), renamed.Further("pr-1")} {
				derived.Space().IsAbsent()
			}
			require.Equal(t, deadline, request.Ready().Is(v1alpha1.ReasonResourcesCreated).ExpiresAt)
			require.Equal(t, account, old.Child("ServiceAccount/ci").Get().GetUID())
			old.Further("prod").As(ci).May(deploy).In(partner.HasNoWarning()).May(deploy)
			old.User().MayNot(look)
			renamed.User().In(old).May(look).Finds(renamed.At(old.NS), renamed.At(all[1].NS), renamed.At(all[2].NS))

			// The names outlast the field, new requests get the new name, and the old ones still end.
			home := renamed.At(old.NS).Edit("takesOverFrom: null").Ready()
			require.Equal(t, renamed.Name+"--pr-2", home.Ask("pr-2", "").Ready().For.NS)
			request.Delete()
			request.For.Space().Goes()
			checks[1]()
		})
	}
}

func TestANamespaceMovesInEitherOrderAndBack(t *testing.T) {
	e := fixture.Shared(t)
	for _, dropFirst := range []bool{true, false} {
		giver, taker := e.Tenant(t, fixture.Developers+"\nnamespaces: [{name: dev}, {name: shop}]"), e.Tenant(t, "members: ["+memberAs("ann", "admin")+"]")
		shop := giver.Further("shop")
		undisturbed := shop.Serve(giver)
		if dropFirst {
			giver.Edit("namespaces: [{name: dev}]").Warns(v1alpha1.WarningNamespaceDropped)
		}
		if taker.Edit("namespaces: [{name: shop}], takesOverFrom: [" + giver.Name + "]"); !dropFirst {
			taker.Is(v1alpha1.Deploying, v1alpha1.ReasonTakeoverPending)
			shop.As("ann").MayNot(look)
			giver.Edit("namespaces: [{name: dev}]")
		}
		taker.ComesToOwn(shop).Ready().As("ann").May(deploy).In(giver).MayNot(look).In(giver.Further("dev")).MayNot(look)
		shop.Developer().MayNot(look).In(giver).May(deploy)
		giver.Ready().HasNoWarning()
		require.Equal(t, taker.NS, taker.Status().Namespace)
		undisturbed()

		giver.Edit("namespaces: [{name: dev}, {name: shop}]").Is(v1alpha1.Deploying, v1alpha1.ReasonTakeoverPending)
		taker.Edit("namespaces: null, takesOverFrom: null")
		giver.ComesToOwn(shop).Ready().Developer().May(deploy)
		shop.As("ann").MayNot(look)
		undisturbed()
	}
}

func TestATeamSplitsInTwo(t *testing.T) {
	e := fixture.Shared(t)
	old, web, data := e.Tenant(t, "namespaces: [{name: web}, {name: db}]"), e.Pick(t), e.Pick(t)
	survivals := []func(){old.KeepData(), old.Further("web").KeepData(), old.Further("db").KeepData()}
	web.Apply("namespaces: [{name: web}]" + from(old))
	data.Apply("namespaces: [{name: db}]" + from(old))
	old.Delete()

	// Both homes want the former one, so neither gets it.
	web.Fails(v1alpha1.ReasonNamespaceConflict, "also wanted by the tenant", data.Name)
	data.Fails(v1alpha1.ReasonNamespaceConflict, "also wanted by the tenant", web.Name).User().In(old).MayNot(look)
	data.Edit("namespace: {name: " + data.NS + "}").Ready().ComesToOwn(old.Further("db"))
	web.Ready().ComesToOwn(old).ComesToOwn(old.Further("web"))
	web.User().In(old).May(look).In(old.Further("db")).MayNot(look)
	data.User().May(look).In(old.Further("db")).May(look).In(old).MayNot(look)
	for _, survives := range survivals {
		survives()
	}
	require.ErrorContains(t, data.TryPatch("spec: {namespace: {name: another}}"), "cannot be added, changed or removed")
}

func TestNothingIsTakenUnaskedFromALivingTenantOrInQuarantine(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "namespaces: [{name: prod}]")
	prod := x.Further("prod")
	survives := prod.KeepData()
	named := "namespaces: [{name: shop, namespace: {name: " + prod.NS + "}}]"
	taker := e.Tenant(t, "").Edit(named).Fails(v1alpha1.ReasonNamespaceConflict, "add "+x.Name+" to spec.takesOverFrom")
	require.NotContains(t, fixture.ReadyCondition(taker.Status()).Message, "is gone")
	require.ErrorContains(t, taker.TryPatch("spec: {takesOverFrom: ["+taker.Name+"]}"), "spec.takesOverFrom")

	x.Edit("quarantine: {reason: INC-1}").IsQuarantined(true)
	taker.Edit("takesOverFrom: ["+x.Name+"]").Fails(v1alpha1.ReasonNamespaceConflict, "is in quarantine")
	x.Edit("namespaces: null").IsQuarantined(true)
	taker.Revisit().Fails(v1alpha1.ReasonNamespaceConflict, "is in quarantine")
	x.Delete()
	x.Goes()
	taker.Revisit().Fails(v1alpha1.ReasonNamespaceConflict, "is in quarantine").User().In(prod).MayNot(look)
	require.Equal(t, x.Name, prod.Space().Get().GetAnnotations()[v1alpha1.AnnotationOwner])
	survives()
}

func TestATenantThatTookOverFindsItsNamespacesAfterAPrune(t *testing.T) {
	e := fixture.Shared(t)
	const spec = fixture.Developers + "\nnamespaces: [{name: prod}]"
	old, renamed := e.Tenant(t, spec), e.Pick(t)
	prod := old.Further("prod")
	prod.KeepData()
	old.KeepData()
	old.Delete()
	renamed.Apply(spec + from(old)).Ready()
	// Also one that was lost and made again.
	prod.DeleteNamespace()
	renamed.Warns(v1alpha1.WarningNamespaceRecreated).Ready()
	survives := prod.KeepData()
	renamed.Delete()
	renamed.Goes()
	renamed.Apply(spec).Ready().ComesToOwn(old).ComesToOwn(old.Further("prod")).Developer().May(deploy)
	renamed.Space().IsAbsent()
	require.ErrorContains(t, renamed.TryPatch("spec: {namespace: {name: another}}"), "cannot be added")
	renamed.Edit("namespace: {name: " + old.NS + "}").Ready()
	survives()
}

func TestPlanShowsARenameAsNoLoss(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	const spec = fixture.Developers + "\nnamespaces: [{name: prod}]"
	old, renamed := e.Tenant(t, spec), e.Pick(t)
	old.Further("prod").KeepData()
	file := func(x *fixture.Tenant, spec string) string {
		return fixture.WriteFile(t, "tenant.json", fixture.AsJSON(t, x.Manifest(spec).Object))
	}
	for _, against := range [][]string{{"--from", file(old, spec)}, {"--live", "--prune"}} {
		planned := e.MustZoperator(t, append([]string{"plan", "--strict", "--allow", "ExistingNamespace", "-f", file(renamed, spec+from(old))}, against...)...)
		require.Contains(t, planned, old.Further("prod").NS)
		require.NotContains(t, planned, renamed.NS)
		require.NotRegexp(t, "DELETED|developers loses|create Namespace", planned)

		_, stderr, exit := e.Zoperator(t, "", append([]string{"plan", "--strict", "-f", file(renamed, spec)}, against...)...)
		require.Equal(t, 1, exit)
		require.Contains(t, stderr, "NamespaceDeleted")
	}
}

func TestARenameRestartsNoAddon(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(fixture.Workload("Deployment", "web", "replicas: 1"), fixture.Manifest("v1", "ConfigMap", "settings", "data: {a: b}"),
		fixture.Manifest("v1", "PersistentVolumeClaim", "cache", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")))
	old, renamed := e.Pick(t).Apply(addon.At("v1", "")), e.Pick(t)
	old.Child("Deployment/web").Appears()
	claim := old.Child("PersistentVolumeClaim/cache")
	claim.Appears()
	e.NewShared(t, "PersistentVolume").Create("spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /none}, claimRef: {namespace: " + old.NS + ", name: cache}}")
	old.RunPods()
	identities := func() string {
		return e.MustKubectl(t, "get", "deployments,replicasets,pods,persistentvolumeclaims", "--namespace", old.NS, "--output", "jsonpath={range .items[*]}{.metadata.uid}{.metadata.deletionTimestamp} {end}")
	}
	before := identities()
	old.Delete()
	renamed.Apply(addon.At("v1", "") + from(old)).ComesToOwn(old).RunPods()
	require.Equal(t, before, identities())
}

func TestARevertUndoesARenameOrAMove(t *testing.T) {
	e := fixture.Shared(t)
	const spec = offering + "namespaces: [{name: prod}]"
	old, renamed, other := e.Tenant(t, spec), e.Pick(t), e.Tenant(t, "")
	prod := old.Further("prod")
	undisturbed := prod.Serve(other)
	old.KeepData()
	old.Delete()
	since := renamed.Apply(spec+from(old)).Ready().At(old.NS).Ask("since", "lifetime: 8h").Ready()
	survives := since.For.KeepData()
	renamed.Delete()
	renamed.Goes()

	// Someone else of that name gets nothing.
	old.Apply(fixture.Identity("username: stranger, contact: a@example.com")).Fails(v1alpha1.ReasonNamespaceConflict).Delete()
	old.Goes()
	for _, in := range []*fixture.Tenant{old.Apply(spec), prod, since.For} {
		old.ComesToOwn(in).Developer().May(deploy)
	}
	since.Ready()
	survives()

	other.Edit("namespaces: [{name: prod}], takesOverFrom: [" + old.Name + "]")
	old.Edit("namespaces: null")
	other.ComesToOwn(prod).Ready().Edit("namespaces: null, takesOverFrom: null")
	old.Edit("namespaces: [{name: prod}]").ComesToOwn(prod).Ready().HasNoWarning().Developer().May(deploy)
	undisturbed()
}

func TestTheSlowerHalfOfASplitIsToldOfItsRival(t *testing.T) {
	e := fixture.Shared(t)
	const spec = "namespaces: [{name: prod}]"
	old := e.Tenant(t, spec+"\ndeletionGracePeriod: 1d")
	old.Delete()
	old.Goes()
	quick := e.Tenant(t, spec+from(old))
	slow := e.Pick(t).Apply(spec+from(old)).Fails(v1alpha1.ReasonNamespaceConflict, "belongs to the tenant", quick.Name)
	slow.At(old.Further("prod").NS).IsListed(v1alpha1.NamespaceError)
	slow.Edit("namespace: {name: " + slow.NS + "}, namespaces: null").Ready()
}

func TestWhatATypoOrAForgottenEntryLeavesBehindIsNamed(t *testing.T) {
	e := fixture.Shared(t)
	old := e.Tenant(t, "namespaces: [{name: prod}]\ndeletionPolicy: Retain")
	renamed := e.Tenant(t, "namespaces: [{name: prod}]\ntakesOverFrom: [mistyped]").Edit("takesOverFrom: [" + old.Name + "]").Ready().HasNoWarning()
	old.Delete()
	renamed.Warns(v1alpha1.WarningNamespaceLeftBehind, old.NS, old.Further("prod").NS)
	renamed.Edit("namespaces: [{name: prod}, {name: a, namespace: {name: " + old.NS + "}}, {name: b, namespace: {name: " + old.Further("prod").NS + "}}]")
	renamed.Ready().HasNoWarning().ComesToOwn(old).ComesToOwn(old.Further("prod"))
}

func TestARenameKeepsPreviewsOfAnEmptyHomeAndThoseInTheirGracePeriod(t *testing.T) {
	e := fixture.Shared(t)
	old, renamed := e.Tenant(t, offering), e.Pick(t)
	running, ended := old.Ask("running", "").Ready(), old.Ask("ended", "").Ready()
	survivals := []func(){running.For.KeepData(), ended.For.KeepData()}
	ended.Delete()
	ended.For.GetsGracePeriod(fixture.Week)
	old.Delete()
	old.Goes()

	renamed.Apply(offering + from(old)).ComesToOwn(running.For).Developer().May(deploy)
	running.Ready()
	renamed.At(ended.For.NS).IsListed(v1alpha1.NamespaceDropped).GetsGracePeriod(fixture.Week).Developer().MayNot(look)
	old.Ask("ended", "").Ready().For.Developer().May(deploy)
	renamed.ComesToOwn(ended.For).HasNoWarning()
	for _, survives := range survivals {
		survives()
	}
}

func TestAnEmptyHomeGoesAtOnceOnlyIfItsPreviewsDo(t *testing.T) {
	e := fixture.Shared(t)
	const spec = fixture.Developers + "\nselfService: {maxNamespaces: 1}"
	empty, used := e.Tenant(t, spec), e.Tenant(t, spec)
	preview, survives := empty.Ask("pr-1", "").Ready().For, used.Ask("pr-1", "").Ready().For.KeepData()
	for _, x := range []*fixture.Tenant{empty, used} {
		x.Delete()
		x.Goes()
	}
	preview.Space().Goes()
	empty.Space().Goes()
	require.Nil(t, used.Space().Get().GetDeletionTimestamp())
	survives()
}

func TestATakeoverThatWaitsTooLongIsAConflictUntilTheNextEdit(t *testing.T) {
	e := fixture.Shared(t)
	old := e.Tenant(t, "")
	x := e.Pick(t).Apply(from(old)).Is(v1alpha1.Deploying, v1alpha1.ReasonTakeoverPending)
	config := &v1alpha1.UserConfig{}
	require.NoError(t, x.API.Get(t.Context(), client.ObjectKey{Name: x.Name}, config))
	before := config.DeepCopy()
	for i := range config.Status.Conditions {
		config.Status.Conditions[i].LastTransitionTime = metav1.NewTime(time.Now().Add(-time.Hour))
	}
	require.NoError(t, x.API.Status().Patch(t.Context(), config, client.MergeFrom(before)))
	old.Revisit()
	x.Fails(v1alpha1.ReasonNamespaceConflict, "no longer declares it")
	x.Revisit().Is(v1alpha1.Deploying, v1alpha1.ReasonTakeoverPending)
}

func TestARenameCarriesCopiesAndTheObjectsOfTemplates(t *testing.T) {
	e := fixture.Shared(t)
	source := e.NewShared(t, "ConfigMap")
	e.Object(t, "default", "ConfigMap/"+source.Name).Create(`{metadata: {labels: {` + v1alpha1.LabelShareable + `: "true"}}, data: {a: b}}`)
	inside := e.Template(t, `objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: inside}, data: {team: "${tenant.name}"}}]`)
	outside := e.Template(t, `scope: Tenant, objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: "of-${tenant.name}", namespace: default}}]`)
	spec := "copies: [{kind: ConfigMap, namespace: default, name: " + source.Name + ", as: copy}]\ntemplates: [{name: " + inside.Name + "}, {name: " + outside.Name + "}]"
	old, renamed := e.Tenant(t, spec), e.Pick(t)
	uids := func() []types.UID {
		return []types.UID{old.Child("ConfigMap/copy").Get().GetUID(), old.Child("ConfigMap/inside").Get().GetUID()}
	}
	before := uids()
	renamed.Apply(spec + from(old))
	old.Delete()
	renamed.ComesToOwn(old).Ready().Child("ConfigMap/inside").ComesToHave("data.team", renamed.Name)
	e.Object(t, "default", "ConfigMap/of-"+renamed.Name).Get()
	e.Object(t, "default", "ConfigMap/of-"+old.Name).Goes()
	require.Equal(t, before, uids())
}
