package teams

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestADroppedEntryEndsAccessAndLosesNothing(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.Developers+`
		deletionPolicy: Delete
		ownerReferences: true
		namespaces: [{name: prod, resourceQuota: {pods: 3}, serviceAccounts: [{name: app}]}]`)
	prod := x.Further("prod")
	dataSurvives, before, account := prod.KeepData(), prod.EndState(t), prod.Child("ServiceAccount/app").Get().GetUID()
	prod.Developer().May(deploy)

	x.Edit("namespaces: null").Warns(v1alpha1.WarningNamespaceDropped, prod.NS).Ready().HasEvent(v1alpha1.WarningNamespaceDropped, prod.NS)
	prod.IsListed(v1alpha1.NamespaceDropped).Developer().MayNot(look)
	prod.User().MayNot(look)
	prod.Child("NetworkPolicy/zoperator").Get()
	require.Equal(t, "3", fixture.Field(prod.Child("ResourceQuota/zoperator").Get(), "spec.hard.pods"))
	prod.StaysQuiet()

	x.Edit("identity: {contact: team@example.com}, namespaces: [{name: prod, resourceQuota: {pods: 3}, serviceAccounts: [{name: app}]}]").Ready().HasNoWarning()
	prod.Developer().May(deploy)
	prod.EndsLike(before, "after the entry is back")
	require.Equal(t, account, prod.Child("ServiceAccount/app").Get().GetUID())
	dataSurvives()

	// A dropped namespace goes with its tenant.
	x.Edit("namespaces: null")
	prod.IsListed(v1alpha1.NamespaceDropped).Delete()
	x.Goes()
	dataSurvives()
	require.Contains(t, prod.Space().Get().GetAnnotations(), v1alpha1.AnnotationDeleteAfter)
}

func TestOnlyAnEntrysOwnDeleteDeletesWhatIsDropped(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, `namespaces: [{name: now, deletionPolicy: Delete}, {name: soon, deletionPolicy: Delete, deletionGracePeriod: 3s},
		{name: later, deletionPolicy: Delete, deletionGracePeriod: 1d}, {name: renamed, deletionPolicy: Delete}]`)
	later, renamed := x.Further("later"), x.Further("renamed")
	checks := []func(){later.KeepData(), renamed.KeepData()}
	kept := fmt.Sprintf("{name: other, namespace: {name: %s}}", renamed.NS)
	x.Edit("namespaces: [" + kept + "]")
	x.Further("now").Space().Goes()
	x.Further("soon").Space().Goes()
	x.Further("soon").IsListed("").Ready()
	require.Equal(t, "other", renamed.Space().Get().GetLabels()[v1alpha1.LabelNamespace])
	deadline := fixture.Listing(later.IsListed(v1alpha1.NamespaceDropped).Status(), later.NS).DeleteAfter
	require.WithinDuration(t, time.Now().Add(24*time.Hour), deadline.Time, 2*fixture.Patience)
	require.Equal(t, deadline, fixture.Listing(x.Revisit().Status(), later.NS).DeleteAfter)

	x.Edit("namespaces: [{name: later}, " + kept + "]").Ready().HasNoWarning()
	require.NotContains(t, later.Space().Get().GetAnnotations(), v1alpha1.AnnotationDeleteAfter)
	for _, survives := range checks {
		survives()
	}
}

func TestADeleteThatMayHaveBeenTakenBackUnseenDeletesNothing(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	const entry = "namespaces: [{name: a, deletionPolicy: Delete}]"
	unseen, paused := e.Tenant(t, entry), e.Tenant(t, entry).Pause()
	checks := []func(){unseen.Further("a").KeepData(), paused.Further("a").KeepData()}
	paused.Edit("namespaces: [{name: a}]").Revisit().Edit("namespaces: null").Further("a").IsListed(v1alpha1.NamespaceDropped)
	e.Manager.Kill()
	unseen.Edit("namespaces: [{name: a}]").Edit("namespaces: null")
	paused.Annotate(v1alpha1.AnnotationPaused, "null")
	e.RestartManager(t)
	for i, x := range []*fixture.Tenant{unseen, paused} {
		x.Revisit().Revisit().Further("a").IsListed(v1alpha1.NamespaceDropped).User().MayNot(look)
		checks[i]()
	}
}

func TestADroppedNamespaceHasTheTenantsGracePeriodThoughOneEditRemovesBoth(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "deletionGracePeriod: 20d\nnamespaces: [{name: a, deletionPolicy: Delete}]")
	a := x.Further("a")
	dataSurvives := a.KeepData()
	x.Edit("deletionGracePeriod: null, namespaces: null")
	a.IsListed(v1alpha1.NamespaceDropped)
	require.WithinDuration(t, time.Now().Add(20*24*time.Hour), fixture.Listing(x.Status(), a.NS).DeleteAfter.Time, time.Hour)
	dataSurvives()
}

func TestWhatAnEntrySaidDuringAPauseOutlastsItsDrop(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "namespaces: [{name: kept}, {name: later, deletionPolicy: Delete}]")
	kept, later := x.Further("kept").KeepData(), x.Further("later").KeepData()
	x.Pause()
	x.Edit("namespaces: [{name: kept, deletionPolicy: Orphan}, {name: later, deletionPolicy: Delete, deletionGracePeriod: 30d}]").Revisit()
	x.Edit("namespaces: null").Revisit()
	x.Annotate(v1alpha1.AnnotationPaused, "null")
	x.Ready().Revisit()
	later()

	x.Delete()
	x.Goes()
	kept()
}

func TestUnseenEditsCallOffTheDeletionOfADroppedNamespace(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, "namespaces: [{name: a, deletionPolicy: Delete, deletionGracePeriod: 1d}]")
	a := x.Further("a")
	x.Edit("namespaces: null")
	a.IsListed(v1alpha1.NamespaceDropped)
	require.NotNil(t, fixture.Listing(x.Status(), a.NS).DeleteAfter)

	e.Manager.Kill()
	x.Edit("namespaces: [{name: a, deletionPolicy: Orphan}]").Edit("namespaces: null")
	e.RestartManager(t)
	require.Nil(t, fixture.Listing(x.Ready().Status(), a.NS).DeleteAfter)
	require.NotContains(t, a.Space().Get().GetAnnotations(), v1alpha1.AnnotationDeleteAfter)
}

func TestADroppedNamespaceWithNoGracePeriodHasNoMovingDeadline(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "namespaces: [{name: a, deletionPolicy: Delete, deletionGracePeriod: 0s}]")
	a := x.Further("a")
	release := a.HoldWithPod()
	x.Edit("namespaces: null")
	a.IsListed(v1alpha1.NamespaceTerminating)
	require.Nil(t, fixture.Listing(x.Status(), a.NS).DeleteAfter)
	release()
	a.Space().Goes()
}
