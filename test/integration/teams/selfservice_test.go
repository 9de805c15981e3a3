package teams

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const asking = "create " + v1alpha1.TenantNamespaceCRD

func TestOnlyTheRolesThatMayAskCan(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, `
		members: [{kind: User, name: ada, role: admin}, {kind: User, name: dev, role: developer}, {kind: User, name: tess, role: tester}]
		namespaces: [{name: a}]`)
	x.As("ada").MayNot(asking)
	x.Edit("selfService: {maxNamespaces: 1}").Ready()
	x.As("ada").May(asking).MayNot("update "+v1alpha1.TenantNamespaceCRD+"/status", "patch "+v1alpha1.TenantNamespaceCRD+"/status").In(x.Further("a")).MayNot(asking)
	x.As("dev").May(asking)
	x.As("tess").MayNot(asking)
	x.Edit("selfService: {role: admin}")
	x.As("dev").MayNot(asking).May(deploy)
	x.Edit("selfService: {role: tester}")
	x.As("tess").May(asking)
	x.Edit("selfService: null").Ready()
	x.As("ada").MayNot(asking)
}

func TestARequestGetsANamespaceAndDeletingItDeletesThat(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, offering+"namespaces: [{name: a}]")
	stray := x.Further("a").Request("stray").AsAdmin()
	stray.Create("{}")
	neverUnready := x.Env.WatchHistory(t, x.Object)
	request := x.Request("pr-42")
	x.Developer().May(asking)
	request.Create(fmt.Sprintf(`metadata: {labels: {pod-security.kubernetes.io/enforce: privileged, mine: a}, annotations: {mine: a, %q: other}}`, v1alpha1.AnnotationAdopt))
	require.Nil(t, request.Ready().Is(v1alpha1.ReasonResourcesCreated).ExpiresAt)
	request.For.Developer().May(deploy)
	namespace := request.For.Space().Get()
	require.NotContains(t, fmt.Sprint(namespace.GetLabels(), namespace.GetAnnotations()), "mine")
	require.NotContains(t, namespace.GetAnnotations(), v1alpha1.AnnotationAdopt)
	require.Equal(t, "baseline", namespace.GetLabels()["pod-security.kubernetes.io/enforce"])
	require.Empty(t, request.Get().GetFinalizers())

	request.Delete()
	request.For.Space().Goes()
	request.For.IsListed("")
	last := x.Get().GetResourceVersion()
	for _, moment := range neverUnready.Until(func(m fixture.Moment) bool { return m.GetResourceVersion() == last }) {
		require.Equal(t, "Success", fixture.Field(moment.Unstructured, "status.deploymentStatus"))
	}
	x.Ask("pr-42", "").Ready().For.HasNoWarning()

	// A request counts only in a home namespace.
	require.Equal(t, "-1", fixture.Field(stray.Get(), "status.observedGeneration"))
	stray.For.Space().IsAbsent()
}

func TestARequestOnlyEverCreates(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 9}\nnamespaces: [{name: declared}, {name: dropped}]")
	x.Edit("namespaces: [{name: declared}]").Further("dropped").IsListed(v1alpha1.NamespaceDropped)
	x.Further("foreign").Space().Create("{}")
	x.Further("invited").Space().Create(fmt.Sprintf("metadata: {annotations: {%q: %s}}", v1alpha1.AnnotationAdopt, x.Name))
	x.Further("labelled").Space().Create(fmt.Sprintf("metadata: {labels: {%s: %s, %s: %s}}", v1alpha1.LabelManagedBy, v1alpha1.ManagedBy, v1alpha1.LabelName, x.Name))
	e.Tenant(t, fmt.Sprintf("{namespace: {name: %s}, namespaces: [{name: a, namespace: {name: %s}}]}", x.Further("theirs").NS, x.Further("also-theirs").NS)).Revisit()
	promised := e.Tenant(t, "").Pause().Edit(fmt.Sprintf("namespaces: [{name: a, namespace: {name: %s}}]", x.Further("promised").NS))
	promised.At(x.Further("promised").NS).IsListed(v1alpha1.NamespacePending)

	var requests []fixture.Request
	var checks []func()
	for _, name := range []string{"declared", "dropped", "foreign", "invited", "labelled", "theirs", "also-theirs"} {
		checks = append(checks, fixture.Untouched(x.Further(name).Space()))
		requests = append(requests, x.Ask(name, "lifetime: 1s"))
	}
	for _, request := range append(requests, x.Ask("promised", "")) {
		require.Empty(t, request.Is(v1alpha1.ReasonNameTaken, request.For.NS).Namespace)
		computed, err := kstatus.Compute(request.Get())
		require.NoError(t, err)
		require.Equal(t, kstatus.FailedStatus, computed.Status)
		request.Delete()
	}
	x.Ask("last", "").Ready().For.Ready()
	x.Further("promised").Space().IsAbsent()
	for _, untouched := range checks {
		untouched()
	}
}

func TestTheLimitCountsTerminatingNamespacesAndBindsOnlyNewRequests(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 2}")
	first, second := x.Ask("first", "lifetime: 1d").Ready(), x.Ask("second", "").Ready()
	third, fourth := x.Ask("third", ""), x.Ask("x-fourth", "")
	third.Is(v1alpha1.ReasonLimitReached)
	fourth.Is(v1alpha1.ReasonLimitReached)
	fifth := x.Request("fifth")
	require.ErrorContains(t, fifth.API.Create(t.Context(), fifth.With("{}")), "exceeded quota")

	release := first.For.HoldWithPod()
	first.Delete()
	first.For.IsListed(v1alpha1.NamespaceTerminating).Ready().Developer().MayNot(look)
	third.Is(v1alpha1.ReasonLimitReached)
	third.For.Space().IsAbsent()
	release()
	third.Ready()
	fourth.Is(v1alpha1.ReasonLimitReached)

	dataSurvives := second.For.KeepData()
	x.Edit("selfService: {maxNamespaces: 0, maxLifetime: 1s}").Revisit().Ready()
	require.Nil(t, second.Ready().Is(v1alpha1.ReasonResourcesCreated).ExpiresAt)
	dataSurvives()
}

func TestSwitchingSelfServiceOffKeepsWhatWasAccepted(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, `
		members: [{kind: Group, name: developers, role: developer}, {kind: User, name: ada, role: admin}]
		selfService: {maxNamespaces: 2, template: {resourceQuota: {pods: 2}, serviceAccounts: [{name: app}],
		  members: [{kind: User, name: guest, role: viewer}, {kind: User, name: ada, role: viewer}]}}`)
	request := x.Ask("a", "lifetime: 1d").Ready()
	in, deadline := request.For, request.Is(v1alpha1.ReasonResourcesCreated).ExpiresAt
	dataSurvives := in.KeepData()
	in.As("guest").May(look)

	x.Edit("selfService: null").Ready()
	request = request.AsAdmin()
	require.Equal(t, deadline, request.Is(v1alpha1.ReasonResourcesCreated).ExpiresAt)
	require.Equal(t, "2", fixture.Field(in.Child("ResourceQuota/zoperator").Get(), "spec.hard.pods"))
	in.Child("ServiceAccount/app").Get()
	in.Developer().May(deploy)
	in.As("guest").MayNot(look)
	in.As("ada").May(look).MayNot(deploy)
	late := x.Request("late").AsAdmin()
	late.Create("{}")
	late.Is(v1alpha1.ReasonSelfServiceOff)
	request.Patch("spec: {lifetime: 2d}")
	require.Equal(t, deadline, request.Is(v1alpha1.ReasonSelfServiceOff).ExpiresAt)
	x.Edit("members: null")
	in.Developer().MayNot(look)
	dataSurvives()
	request.Delete()
	in.Space().Goes()
}

func TestALifetimeThatIsCutShortStaysExpiredWhileItsNamespaceTerminates(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 1}")
	request := x.Ask("a", "lifetime: 1h").Ready()
	defer request.For.HoldWithPod()()
	request.Expire().For.IsListed(v1alpha1.NamespaceTerminating).Revisit().Revisit()
	require.False(t, request.Is(v1alpha1.ReasonExpired).ExpiresAt.After(time.Now()))
}

func TestALifetimeIsBoundedAndEndsForGood(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 3, maxLifetime: 7d}")
	tooLong := x.Ask("long", "lifetime: 8d")
	tooLong.Is(v1alpha1.ReasonLifetimeTooLong, "spec.lifetime", "7d")
	tooLong.For.Space().IsAbsent()
	request := x.Ask("a", "").Ready()
	lasts := func(reason string, lifetime time.Duration) {
		t.Helper()
		require.WithinDuration(t, request.Get().GetCreationTimestamp().Add(lifetime), request.Is(reason).ExpiresAt.Time, 0)
	}
	lasts(v1alpha1.ReasonResourcesCreated, 7*24*time.Hour)
	request.Patch("spec: {lifetime: 48h}")
	lasts(v1alpha1.ReasonResourcesCreated, 48*time.Hour)
	request.Patch("spec: {lifetime: 9d}")
	lasts(v1alpha1.ReasonLifetimeTooLong, 48*time.Hour)
	request.For.Ready().Developer().May(deploy)

	// The deadline lies ahead, so only a timer can end it.
	lifetime := time.Until(fixture.Soon()) + time.Since(request.Get().GetCreationTimestamp().Time)
	request.Patch(fmt.Sprintf("spec: {lifetime: %ds}", int(lifetime.Seconds())))
	request.For.Space().Goes()
	require.False(t, request.Is(v1alpha1.ReasonExpired).ExpiresAt.After(time.Now()))
	request.Patch("spec: {lifetime: 6d}")
	require.Empty(t, request.Is(v1alpha1.ReasonExpired).Namespace)
	x.Revisit().Ready()
	request.For.IsListed("").Space().IsAbsent()
}

func TestNothingExpiresOrIsMadeWhileTheTenantIsFrozenOrPaused(t *testing.T) {
	t.Parallel()
	for cause, patch := range map[string]string{"frozen": "spec: {frozen: %t}", "paused": `metadata: {annotations: {"` + v1alpha1.AnnotationPaused + `": "%t"}}`} {
		t.Run(cause, func(t *testing.T) {
			x := fixture.Shared(t).Tenant(t, offering)
			expiring, deleted := x.Ask("a", "lifetime: 1h").Ready().AsAdmin(), x.Ask("b", "lifetime: 1h").Ready().AsAdmin()
			checks := []func(){expiring.For.KeepData(), deleted.For.KeepData()}
			x.Patch(fmt.Sprintf(patch, true))
			x.Revisit()
			passDeadline(expiring)
			deleted.Delete()
			waiting := x.Request("c").AsAdmin()
			waiting.Create("{}")
			waiting.Is(v1alpha1.ReasonProgressing, cause)
			x.Revisit().Revisit()
			waiting.For.Space().IsAbsent()
			for _, survives := range checks {
				survives()
			}

			x.Patch(fmt.Sprintf(patch, false))
			expiring.Is(v1alpha1.ReasonExpired)
			expiring.For.Space().Goes()
			deleted.For.Space().Goes()
			waiting.Ready()
		})
	}
}

func TestAnEntryOverARequestedNamespaceWaitsForAnAdmin(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, offering+"deletionPolicy: Delete")
	request, abandoned := x.Ask("a", "lifetime: 1d").Ready(), x.Ask("b", "").Ready()
	in := request.For
	checks := []func(){in.KeepData(), abandoned.For.KeepData()}
	x.Edit("namespaces: [{name: a, members: [{kind: User, name: ada, role: admin}]}, {name: b}]").Fails(v1alpha1.ReasonNamespaceConflict, v1alpha1.AnnotationAdopt)
	in.As("ada").MayNot(look)
	abandoned.Delete()
	request.Ready()

	for _, adopted := range []*fixture.Tenant{in, abandoned.For} {
		invite(x, adopted.Revisit())
	}
	require.Nil(t, request.Is(v1alpha1.ReasonNameTaken).ExpiresAt)
	in.Ready().As("ada").May(deploy)
	require.Nil(t, fixture.Listing(x.Status(), in.NS).DeleteAfter)
	require.NotContains(t, in.Space().Get().GetLabels(), v1alpha1.LabelRequested)
	request.Delete()
	x.Revisit().Revisit().Delete()
	x.Goes()
	for _, survives := range checks {
		survives()
	}
}

func TestLosingHomeDeletesNoRequestedNamespace(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, offering)
	request := x.Ask("a", "lifetime: 1d").Ready()
	dataSurvives, deadline := request.For.KeepData(), request.Is(v1alpha1.ReasonResourcesCreated).ExpiresAt
	x.DeleteNamespace()
	x.Warns(v1alpha1.WarningNamespaceRecreated).Ready().Warns(v1alpha1.WarningRequestMissing, request.For.NS)
	dataSurvives()
	request.For.Developer().May(deploy)

	require.Equal(t, deadline, x.Ask("a", "lifetime: 9d").Is(v1alpha1.ReasonResourcesCreated).ExpiresAt)
	dataSurvives()
	request.Delete()
	request.For.Space().Goes()
}

func TestLosingTheCRDDeletesNoRequestedNamespace(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x := e.Tenant(t, offering)
	request, expiring := x.Ask("a", "").Ready(), x.Ask("b", "lifetime: 1h").Ready()
	checks := []func(){request.For.KeepData(), expiring.For.KeepData()}
	crd := e.Object(t, "", "CustomResourceDefinition/"+v1alpha1.TenantNamespaceCRD)
	saved := &unstructured.Unstructured{Object: fixture.Content(crd.Get())}
	crd.Delete()
	crd.Goes()
	x.Warns(v1alpha1.WarningRequestMissing, request.For.NS, expiring.For.NS).Revisit().Ready()
	e.RestartManager(t)
	x.Revisit().Ready()
	require.NoError(t, e.Client.Create(t.Context(), saved))
	require.NoError(t, e.AwaitCRDs(t.Context()))
	x.Revisit().Revisit().Warns(v1alpha1.WarningRequestMissing)
	for _, survives := range checks {
		survives()
	}

	// What is kept still ends at its deadline.
	record, _, _ := strings.Cut(expiring.For.Space().Get().GetAnnotations()[v1alpha1.AnnotationRequest], `"deadline"`)
	expiring.For.Space().Patch(fmt.Sprintf(`metadata: {annotations: {%q: %q}}`, v1alpha1.AnnotationRequest, record+`"deadline":"2020-01-01T00:00:00Z"}`))
	expiring.For.Space().Goes()
	x.Ask("a", "").Ready().For.HasNoWarning()
	checks[0]()
}

func TestAMemberCannotStallItsTenantWithRequests(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, offering)
	x.Developer().May(asking)
	held := x.Request("held")
	held.Create(fmt.Sprintf(`metadata: {finalizers: [example.com/hold], annotations: {padding: %s}}`, strings.Repeat("a", 250<<10)))
	held.Ready().Delete()
	held.For.Space().Goes()
	require.Empty(t, held.Is(v1alpha1.ReasonProgressing, "being deleted").Namespace)
	x.Ask("next", "").Ready().For.Ready()
	held.For.Space().IsAbsent()
}
