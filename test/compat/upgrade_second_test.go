//go:build compat

package compat

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAnUpgradeFromTheSecondReleaseLosesNothingAndEndsWhatItLeftOpen(t *testing.T) {
	e := fixture.Dedicated(t)
	runRelease(t, e, toolbox.SecondRelease)
	const admin = "members: [{kind: User, name: ann, role: admin}]"
	company := e.Profile(t, "default: true, resourceQuota: {pods: 7}")
	calm := e.Tenant(t, fixture.FullSpec+fixture.Developers+"\nselfService: {maxNamespaces: 1}\nnamespaces: [{name: prod}, {name: old, deletionPolicy: Delete, deletionGracePeriod: 2d}]")
	company.Delete()
	calm.Warns("DefaultProfileMissing")
	company.Create("spec: {default: true, resourceQuota: {pods: 7}}")
	calm.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.NotContains(c, fmt.Sprint(status.Warnings), "DefaultProfileMissing")
	})
	calm.Ask("preview", "lifetime: 9h").Ready()
	dropped := calm.Edit("namespaces: [{name: prod}]").Further("old").GetsGracePeriod(48 * time.Hour).IsListed(v1alpha1.NamespaceDropped)
	token := calm.Child("Secret/token").Create("{type: kubernetes.io/service-account-token, metadata: {annotations: {kubernetes.io/service-account.name: app}}}")
	paused := e.Tenant(t, admin).Pause().Edit("members: null").Warns("RemovalHeld")
	putBack := e.Tenant(t, admin).Pause().Edit("members: null").Warns("RemovalHeld").Edit(admin)
	overdue := e.Tenant(t, "deletionGracePeriod: 1d")
	overdue.Delete()
	overdue.Goes()
	suspect := e.Tenant(t, "")
	open := suspect.Child("NetworkPolicy/open").Create("spec: {podSelector: {}, ingress: [{}]}")
	require.NoError(t, e.Client.Patch(t.Context(), suspect.Blank(), client.RawPatch(client.Merge.Type(), []byte(`{"spec": {"quarantine": {"reason": "INC-1"}}}`)),
		client.FieldOwner(v1alpha1.QuarantineFieldManager)))
	suspect.IsQuarantined(true)
	paused.As("ann").May("get secrets")
	named := e.Profile(t, admin)
	bereft := e.Tenant(t, "profile: "+named.Name)
	named.Delete()
	bereft.Fails(v1alpha1.ReasonProfileUnavailable).As("ann").May("get secrets")
	e.MustKubectl(t, "apply", "--kustomize", filepath.Join(releaseFolder(t, toolbox.SecondRelease), "config", "policies"))
	e.RefuseWhere(t, "configmaps", "!object.metadata.name.matches('^zoperator-(applied|baseline|quarantine|sleep)-canary$')", calm.Child("ConfigMap/probe").With("{}"))
	e.Idle(t, 3)
	deadline, earlier := dropped.Deadline(), len(e.Writes())

	e.Manager.Stop()
	overdue.SetDeadline(time.Now().Add(-time.Minute))
	upgrade(t, e)
	overdue.GetsGracePeriod(time.Hour)
	paused.As("ann").MayNot("get secrets")
	bereft.As("ann").MayNot("get secrets")
	named.Create("spec: {" + admin + "}")
	bereft.Ready().As("ann").May("get secrets")
	e.MustKubectl(t, "delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", "zoperator-no-external-ips")
	open.ComesToHave("spec.ingress", "<nil>")
	suspect.IsQuarantined(true)
	require.ErrorContains(t, suspect.TryPatch("spec: {quarantine: null}"), "--lift")
	e.MustZoperator(t, "quarantine", suspect.Name, "--reason", "INC-1")
	suspect.ComesToHave("spec.quarantine.setByCommand", "true")
	e.MustZoperator(t, "quarantine", suspect.Name, "--lift")
	require.Equal(t, "[map[]]", fixture.Field(open.Get(), "spec.ingress"))

	e.Idle(t, 3)
	calm.Ready()
	var written []string
	for _, write := range e.Writes()[earlier:] {
		if strings.Contains(fmt.Sprint(write.Namespace, write.Name), calm.Name) && write.Subresource != "status" {
			written = append(written, write.Resource+"/"+strings.TrimPrefix(write.Name, calm.Name))
		}
	}
	require.ElementsMatch(t, []string{"namespaces/-namespace", "namespaces/--prod", "namespaces/--old", "namespaces/--preview"}, written, "the baseline begins with one write each")
	require.Equal(t, deadline, dropped.Deadline())
	token.Get()
	putBack.As("ann").May("get secrets")
	require.ErrorContains(t, company.DryDelete(), "default profile")
	require.ErrorContains(t, calm.Space().DryDelete(), v1alpha1.AnnotationAllowDeletion)
}

func TestACapThatAnUpgradeWouldBeTheFirstToEnforceWaitsForAnEdit(t *testing.T) {
	e := fixture.Dedicated(t)
	runRelease(t, e, toolbox.SecondRelease)
	profile := e.Profile(t, "resourceQuota: {requests.example.com/gpu: 4, requests.example.com/tpu: 0}, "+fixture.Limit("max: {memory: 1Gi}"))
	spec := "profiles: [" + profile.Name + "]\nresourceQuota: {example.com/gpu: 1, limits.cpu: 1}\nlimitRange: {claims: {max: 5Gi}}\nnamespaces: [{name: dev}]\n" +
		"budget: {count/deployments: 2, requests.example.com/tpu: 2}"
	x := e.Tenant(t, spec)
	mixed := e.Tenant(t, "{budget: {cpu: 6}, resourceQuota: {cpu: 2}, namespaces: [{name: b, resourceQuota: {requests.cpu: 4}}, {name: c}]}")
	pod := func(name, fields, limits string) *unstructured.Unstructured {
		return x.Child("Pod/" + name).With("spec: {containers: [{name: c, image: none, resources: {limits: {" + limits + "}}}], " + fields + "}")
	}
	const tiny = "resources: {requests: {memory: 1Mi}}"
	x.Child("ServiceAccount/default").Appears()
	require.NoError(t, e.Client.Create(t.Context(), pod("running", tiny, "")))
	probes := map[string]*unstructured.Unstructured{
		"limited: requests.example.com/gpu=1": pod("a", "", "cpu: 1m, example.com/gpu: 4"),
		"maximum memory usage":                pod("b", "", "cpu: 1m, memory: 2Gi"),
		"the quota caps limits.cpu":           pod("c", "resources: {requests: {memory: 1Gi}}", ""),
	}
	e.Idle(t, 1)
	e.Manager.Stop()
	guardrails := func() []string {
		return []string{fixture.Field(x.Child("ResourceQuota/zoperator").Get(), "spec"), fixture.Field(x.Further("dev").Child("LimitRange/zoperator").Get(), "spec")}
	}
	before := guardrails()

	upgrade(t, e)
	for _, saying := range []string{"example.com/gpu of resourceQuota", "limitRange.limits", "spec.resources", "count/deployments of budget", "no namespace can use"} {
		x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
			require.Contains(c, fmt.Sprint(status.Warnings), saying)
		})
	}
	mixed.Warns(v1alpha1.WarningCapDeferred, "come to 8").Ready()
	e.Idle(t, 2)
	written := x.ChildWrites()
	e.RestartManager(t)
	e.Idle(t, 2)
	require.Equal(t, written, x.Warns(v1alpha1.WarningCapDeferred).Ready().ChildWrites())
	require.Equal(t, before, guardrails())
	for _, probe := range probes {
		require.NoError(t, e.Client.Create(t.Context(), probe.DeepCopy(), client.DryRunAll))
	}
	require.ErrorContains(t, e.Client.Create(t.Context(), pod("d", "", "cpu: 1m, example.com/gpu: 5")), "exceeded quota", "the profile's cap holds as before")
	require.Empty(t, x.PlanLive(spec).Objects)
	require.Contains(t, fmt.Sprint(x.PlanLive(spec+"\ndeletionGracePeriod: 9d").Warnings), "no namespace can use")

	x.Edit("budget: {requests.example.com/tpu: null}").Ready()
	for refusal, probe := range probes {
		fixture.Eventually(t, func(c *assert.CollectT) {
			require.ErrorContains(c, e.Client.Create(t.Context(), probe.DeepCopy(), client.DryRunAll), refusal)
		})
	}
	x.Child("ResourceQuota/zoperator").Becomes(func(c *assert.CollectT, quota *unstructured.Unstructured) {
		require.Contains(c, fixture.Field(quota, "status.hard"), "count/deployments.apps:1")
	})
	require.NotContains(t, fmt.Sprint(x.Status().Warnings), v1alpha1.WarningCapDeferred)
	x.Child("Pod/running").Patch("metadata: {labels: {still: editable}}")
}
