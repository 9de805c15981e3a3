package sleep

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// bringMorning stands in for the hours until then.
func bringMorning(x *fixture.Tenant, in time.Duration) {
	x.Space().Patch(fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.AnnotationAsleepUntil, time.Now().Add(in).Format(time.RFC3339)))
}

func TestSleepFollowsTheClockWhateverBecomesOfTheManager(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x := e.Tenant(t, fixture.Developers)
	set := deploy(x, "ReplicaSet/web")
	runs(x, "web")
	x.Edit(fixture.Night).FallsAsleep()

	t.Log("It wakes with no manager")
	e.Manager.Kill()
	bringMorning(x, 2*time.Second)
	runs(x, "web")
	require.Empty(t, set.Get().GetAnnotations())

	e.MustZoperator(t, "wake", x.NS)
	e.MustKubectl(t, "delete", "tenantwakeups", "--all", "-n", x.NS)

	t.Log("A manager that starts in the next night puts it to sleep")
	e.RunManager(t)
	runs(x, "")
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.NotNil(c, status.Namespaces[0].Sleep)
		require.True(c, fixture.Morning.Equal(status.Namespaces[0].Sleep.Until.Time))
	})

	t.Log("One that finds it asleep writes nothing")
	version, before := x.Get().GetResourceVersion(), len(e.Writes())
	e.RestartManager(t)
	fixture.Eventually(t, func(c *assert.CollectT) {
		metrics, err := e.Manager.Metrics(t.Context())
		require.NoError(c, err)
		require.Regexp(c, `controller_runtime_reconcile_total\{controller="sleep",result="success"\} ([3-9]|\d\d)`, metrics)
	})
	for _, write := range e.Writes()[before:] {
		require.NotContains(t, []string{"namespaces", "pods", "replicasets", "userconfigs"}, write.Resource)
	}
	require.Equal(t, version, x.Get().GetResourceVersion())

	t.Log("One that has missed the morning nudges what still waits")
	e.Manager.Kill()
	x.Edit(fixture.Day)
	x.Child("ResourceQuota/full").Create("spec: {hard: {pods: 0}}").ComesToHave("status.hard.pods", "0")
	bringMorning(x, -time.Hour)
	e.RunManager(t)
	x.IsAwake()
	require.Contains(t, set.Get().GetAnnotations(), v1alpha1.AnnotationNudged)
	x.Child("ResourceQuota/full").Delete()

	t.Log("An uninstall wakes it, with no manager too")
	x.Edit(fixture.Night).FallsAsleep()
	e.Manager.Kill()
	e.MustZoperator(t, "uninstall", "--policy", "orphan", "--yes")
	runs(x, "web")
	require.NotContains(t, x.Space().Get().GetLabels(), v1alpha1.LabelAsleep)
	e.Object(t, "", "ValidatingAdmissionPolicy/zoperator-sleep").IsAbsent()
}

func TestANamespaceThatItsTenantLetsGoOfWakes(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "{deletionPolicy: Orphan, "+fixture.Developers+", "+fixture.Night+", namespaces: [{name: dev, "+fixture.Night+"}]}")
	for _, in := range []*fixture.Tenant{x, x.Further("dev")} {
		in.FallsAsleep()
		deploy(in, "Deployment/web")
	}
	x.Edit("namespaces: null")
	runs(x.Further("dev").IsAwake(), "web")
	x.Delete()
	runs(x, "web")
}

func TestAPodThatCannotBeStoppedIsNotCalledAsleep(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, fixture.Developers)
	deploy(x, "Deployment/web")
	runs(x, "web")
	name := "keep-" + x.Name
	e.Object(t, "", "ValidatingAdmissionPolicy/"+name).Create(`spec: {validations: [{expression: "false", message: pods are precious}], matchConstraints: {
		namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ` + x.NS + `}}, resourceRules: [{operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]}}`)
	binding := e.Object(t, "", "ValidatingAdmissionPolicyBinding/"+name).Create("spec: {policyName: " + name + ", validationActions: [Deny]}")
	fixture.Eventually(t, func(c *assert.CollectT) {
		_, err := e.Kubectl(t.Context(), "", "delete", "pods", "--all", "-n", x.NS, "--dry-run=server")
		require.ErrorContains(c, err, "precious")
	})

	x.Edit(fixture.Night).Warns(v1alpha1.WarningSleepIncomplete, "pods are precious")
	require.Nil(t, x.Status().Namespaces[0].Sleep)
	binding.Delete()
	x.FallsAsleep()
	x.HasNoWarning()
}
