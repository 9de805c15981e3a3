package teams

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// invite annotates a namespace for adoption by a tenant.
func invite(adopter, in *fixture.Tenant) {
	in.Space().Patch(fmt.Sprintf("metadata: {annotations: {%q: %s}}", v1alpha1.AnnotationAdopt, adopter.Name))
}

// inBoth runs a test on a declared namespace and on a requested one. x is the tenant, and in that namespace.
func inBoth(t *testing.T, spec string, test func(t *testing.T, x, in *fixture.Tenant)) {
	t.Parallel()
	t.Run("declared", func(t *testing.T) {
		x := fixture.Shared(t).Tenant(t, offering+"namespaces: [{name: a}]\n"+spec)
		test(t, x, x.Further("a"))
	})
	t.Run("requested", func(t *testing.T) {
		x := fixture.Shared(t).Tenant(t, offering+spec)
		test(t, x, x.Ask("a", "").Ready().For)
	})
}

func TestDriftIsRepairedAndOwnershipOutlastsAWipedRecord(t *testing.T) {
	inBoth(t, "resourceQuota: {pods: 5}\nownerReferences: true", func(t *testing.T, x, in *fixture.Tenant) {
		dataSurvives := in.KeepData()
		quota, binding := in.Child("ResourceQuota/zoperator"), in.Child("RoleBinding/zoperator-developer")
		require.Equal(t, x.Get().GetUID(), quota.Get().GetOwnerReferences()[0].UID)
		require.Empty(t, in.Space().Get().GetOwnerReferences())
		fixture.ComesBack(quota, func() { quota.Patch("spec: {hard: {pods: 50}}") })
		x.HasEvent(v1alpha1.EventDriftCorrected, "ResourceQuota/zoperator in the namespace "+in.NS)
		fixture.ComesBack(binding, func() { binding.Patch("metadata: {labels: null, annotations: null}") })

		in.IsListed(v1alpha1.NamespaceActive).Space().Patch("metadata: {labels: null, annotations: null}")
		in.Space().Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
			require.Equal(c, x.Name, found.GetAnnotations()[v1alpha1.AnnotationOwner])
			require.Equal(c, "a", found.GetLabels()[v1alpha1.LabelNamespace])
		})
		in.IsListed(v1alpha1.NamespaceActive).Ready().StaysQuiet()
		dataSurvives()
	})
}

func TestALostNamespaceIsMadeAgainWithAWarning(t *testing.T) {
	inBoth(t, "", func(_ *testing.T, x, in *fixture.Tenant) {
		release := in.HoldWithPod()
		in.DeleteNamespace()
		in.IsListed(v1alpha1.NamespaceTerminating, "stuck")
		release()
		x.Warns(v1alpha1.WarningNamespaceRecreated, in.NS).Ready()
		in.Developer().May(deploy)
	})
}

func TestFreezingAndExpiryActEverywhere(t *testing.T) {
	inBoth(t, "", func(_ *testing.T, x, in *fixture.Tenant) {
		asking := "create " + v1alpha1.TenantNamespaceCRD
		x.Edit("frozen: true").Ready()
		in.Developer().MayNot(deploy).May(look).In(x).MayNot(asking, "delete "+v1alpha1.TenantNamespaceCRD).May("list " + v1alpha1.TenantNamespaceCRD)
		x.Edit("frozen: false, members: [" + fixture.Expiring("eve", "developer", fixture.Later()) + "]").Ready()
		in.As("eve").May(deploy).In(x).May(asking)
		end := fixture.Soon()
		x.Edit("members: [" + fixture.Expiring("eve", "developer", end) + "]")
		in.As("eve").LosesAccessAt(end, deploy)
		x.As("eve").MayNot(asking)
	})
}

func TestAPauseHoldsEveryNamespace(t *testing.T) {
	inBoth(t, "resourceQuota: {pods: 5}", func(t *testing.T, x, in *fixture.Tenant) {
		x.Ready().Pause()
		untouched := fixture.Untouched(in.Child("ResourceQuota/zoperator"))
		x.Edit("resourceQuota: {pods: 6}")
		in.IsListed(v1alpha1.NamespacePending, "resumed").Developer().May(deploy)
		x.Edit("frozen: true")
		in.Developer().MayNot(deploy).May(look)
		untouched()
		x.Edit("members: null")
		in.Developer().MayNot(look)
		x.Annotate(v1alpha1.AnnotationPaused, "null").Ready()
		require.Equal(t, "6", fixture.Field(in.Child("ResourceQuota/zoperator").Get(), "spec.hard.pods"))
	})
}

func TestAFailureInOneNamespaceHoldsUpNoOther(t *testing.T) {
	inBoth(t, "resourceQuota: {pods: 5}", func(t *testing.T, x, in *fixture.Tenant) {
		lift := in.RefuseQuotas()
		x.Edit("resourceQuota: {pods: 6}, members: [{kind: User, name: new, role: viewer}]").Fails(v1alpha1.ReasonRequestFailed, in.NS, "quotas need a ticket")
		x.IsListed(v1alpha1.NamespaceActive).As("new").May(look).In(in).MayNot(look)
		in.IsListed(v1alpha1.NamespaceError, "ResourceQuota/zoperator").Developer().MayNot(look)
		require.True(t, slices.ContainsFunc(x.Status().Resources, func(found v1alpha1.ResourceStatus) bool {
			return found.Namespace == in.NS && found.Kind == "ResourceQuota" && found.Status == v1alpha1.Failure
		}))
		lift()
		x.Revisit().Ready()
		in.As("new").May(look)
	})
}

func TestARequestThatHangsInOneNamespaceHoldsUpNoOther(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Pick(t)
	stuck := x.Further("stuck")
	hanging := e.Hang(t, func(r harness.Request) bool {
		return r.IsWrite() && r.Namespace == stuck.NS && r.Resource == "resourcequotas"
	})
	x.Apply(offering + "resourceQuota: {pods: 5}\nnamespaces: [{name: stuck}, {name: fine}]")
	x.Further("fine").IsListed(v1alpha1.NamespaceActive).Developer().May(deploy)
	x.Ask("pr-1", "").Ready()
	stuck.IsListed(v1alpha1.NamespacePending).Developer().MayNot(look)
	hanging.HoldsOnly(1)
	hanging.Release()
	x.Ready()
	stuck.Developer().May(deploy)
}

func TestMoreHangingNamespacesThanWorkersHoldUpNoRepairAndNoOtherTenant(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t, "--max-concurrent-reconciles=4")
	const stuck = 7
	var entries []string
	for i := range stuck {
		entries = append(entries, fmt.Sprintf("{name: stuck%d}", i))
	}
	x := e.Tenant(t, "resourceQuota: {pods: 5}\nnamespaces: [{name: fine}, "+strings.Join(entries, ", ")+"]")
	hanging := e.Hang(t, func(r harness.Request) bool { return r.IsWrite() && strings.Contains(r.Namespace, "--stuck") })
	for i := range stuck {
		x.Further(fmt.Sprint("stuck", i)).Child("NetworkPolicy/zoperator").Delete()
	}
	hanging.Holds(stuck)
	repaired := x.Further("fine").Child("NetworkPolicy/zoperator")
	repaired.Delete()
	repaired.Appears()
	e.Tenant(t, "")
	x.Further("stuck0").IsListed(v1alpha1.NamespacePending, "taking long")
	hanging.HoldsOnly(stuck)
	hanging.Release()
	x.Further("stuck0").IsListed(v1alpha1.NamespaceActive).Child("NetworkPolicy/zoperator").Get()
	x.Ready()
}

func TestAChangeInOneNamespaceWritesToNoOther(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, offering+"resourceQuota: {pods: 5}\nnamespaces: [{name: a}, {name: b}]")
	x.Ask("pr-1", "").Ready()
	elsewhere := func() []harness.Request {
		return e.Proxy.Requests(func(r harness.Request) bool {
			return r.IsWrite() && slices.Contains([]string{x.NS, x.Further("b").NS, x.Further("pr-1").NS}, r.Namespace)
		})
	}
	x.Revisit().Ready()
	before := elsewhere()
	x.Edit("namespaces: [{name: a, resourceQuota: {pods: 6}, members: [{kind: User, name: new, role: admin}]}, {name: b}]").Ready()
	x.Further("a").As("new").May(deploy)
	require.Equal(t, before, elsewhere())
}

func TestAnEntryTakesNoNamespaceUninvited(t *testing.T) {
	e := fixture.Shared(t)
	x, other := e.Pick(t), e.Tenant(t, offering+"namespaces: [{name: dev}]")
	foreign := x.Further("old")
	foreign.Space().Create("{}")
	dataSurvives := foreign.KeepData()
	taken := []*fixture.Tenant{foreign, other, other.Further("dev"), other.Ask("pr-1", "").Ready().For, x.At("kube-public")}
	var entries []string
	var checks []func()
	other.Revisit().Ready()
	for i, in := range taken {
		entries, checks = append(entries, fmt.Sprintf("{name: n%d, namespace: {name: %s}}", i, in.NS)), append(checks, fixture.Untouched(in.Space()))
	}
	x.Apply("members: [{kind: User, name: mallory, role: admin}]\ndeletionPolicy: Delete\nnamespaces: [{name: fine}, " + strings.Join(entries, ", ") + "]").Fails(v1alpha1.ReasonNamespaceConflict)
	x.Further("fine").IsListed(v1alpha1.NamespaceActive)
	for i, in := range taken {
		x.At(in.NS).IsListed(v1alpha1.NamespaceError).As("mallory").MayNot(look)
		checks[i]()
	}

	// An invitation does not take a namespace from a tenant that still declares it.
	for _, in := range taken[:4] {
		invite(x, in)
	}
	foreign.IsListed(v1alpha1.NamespaceActive).As("mallory").May(deploy)
	x.At(taken[3].NS).IsListed(v1alpha1.NamespaceActive)
	for _, in := range taken[1:3] {
		x.At(in.NS).IsListed(v1alpha1.NamespaceError, "still belongs")
	}
	require.Equal(t, v1alpha1.OriginAdopted, fixture.Listing(x.Status(), foreign.NS).Origin)

	// Once it is dropped, it is handed over.
	other.Edit("namespaces: null")
	x.At(taken[2].NS).IsListed(v1alpha1.NamespaceActive).As("mallory").May(deploy)
	taken[2].IsListed("").Developer().MayNot(look)

	x.Delete()
	x.Goes()
	x.Further("fine").Space().Goes()
	dataSurvives()
	for _, in := range taken {
		require.Nil(t, in.Space().Get().GetDeletionTimestamp(), "the tenant's Delete reached %s", in.NS)
	}
}

func TestTwoEntriesNeverShareANamespace(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "namespaces: [{name: b, resourceQuota: {pods: 1}}]")
	b := x.Further("b")
	x.Edit(fmt.Sprintf("namespaces: [{name: a, namespace: {name: %s}, resourceQuota: {pods: 2}}, {name: b, resourceQuota: {pods: 1}}]", b.NS)).
		Fails(v1alpha1.ReasonNamespaceConflict, `the entry "b"`)
	require.Equal(t, "1", fixture.Field(b.Child("ResourceQuota/zoperator").Get(), "spec.hard.pods"))
	x.Edit(fmt.Sprintf("namespaces: [{name: b}, {name: c, namespace: {name: %s}}]", x.NS)).Fails(v1alpha1.ReasonNamespaceConflict, "is the home namespace")
}

func TestNoAccessIsGrantedUntilTheQuotaIsCounted(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t)
	name := "uncounted-" + x.Name
	e.Object(t, "", "ValidatingAdmissionPolicy/"+name).Create(fmt.Sprintf(`spec: {
		matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [resourcequotas/status]}]},
		validations: [{expression: "!request.namespace.startsWith('%s-')"}]}`, x.Name))
	binding := e.Object(t, "", "ValidatingAdmissionPolicyBinding/"+name).Create(fmt.Sprintf(`spec: {policyName: %s, validationActions: [Deny]}`, name))
	probe := x.Further("probe")
	probe.Space().Create("{}")
	quota := probe.Child("ResourceQuota/probe").Create("spec: {}")
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.ErrorContains(c, e.Client.Status().Update(t.Context(), quota.Get(), client.DryRunAll), name)
	})

	x.Apply(fixture.Developers + "\nbudget: {pods: 4}\nnamespaces: [{name: a}]")
	for _, in := range []*fixture.Tenant{x, x.Further("a")} {
		in.IsListed(v1alpha1.NamespacePending, "to count it").Child("RoleBinding/zoperator-developer").IsAbsent()
	}
	binding.Delete()
	x.Ready().Developer().May(deploy).In(x.Further("a")).May(deploy)
}
