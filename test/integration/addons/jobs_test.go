package addons

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const runsOnce = "template: {spec: {restartPolicy: Never, containers: [{name: c, image: none}]}}"

func job(name, more string) string {
	return fixture.Manifest("batch/v1", "Job", name, "spec: {"+runsOnce+", "+more+"}")
}

// says waits for one object's entry in the status.
func says(x *fixture.Tenant, ref string, status v1alpha1.DeploymentStatus, saying string) *fixture.Tenant {
	x.T.Helper()
	return x.Reaches(func(c *assert.CollectT, reported *v1alpha1.UserConfigStatus) {
		entry := fixture.ResourceStatus(reported, ref)
		require.Equal(c, status, entry.Status, entry.Message)
		require.Contains(c, entry.Message, saying)
	})
}

func TestAWorkloadThatCannotMakeItsPodIsNotReadyAndSaysWhy(t *testing.T) {
	e := fixture.Shared(t)
	// The DaemonSet needs a node to want a pod. The taint keeps the other tests' DaemonSets off it.
	e.Object(t, "", "Node/tainted").Create("spec: {taints: [{key: refusals, effect: NoSchedule}]}")
	addon := e.Addon(t, fixture.Holding(job("a", ""), fixture.Workload("StatefulSet", "a", ""),
		strings.Replace(fixture.Workload("DaemonSet", "a", ""), "containers:", "tolerations: [{key: refusals, operator: Exists}], containers:", 1)))
	x := e.Pick(t).Apply("namespace: {podSecurity: restricted}\n" + addon.At("v1", ""))
	for _, ref := range []string{"Job/a", "StatefulSet/a", "DaemonSet/a"} {
		says(x, ref, v1alpha1.Deploying, "violates PodSecurity")
	}

	quota := e.Pick(t).Apply("resourceQuota: {pods: 0}\n" + e.Addon(t, fixture.Holding(job("a", ""))).At("v1", ""))
	quota.Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "Job/a: has no pod", "pods is forbidden: exceeded quota")
	quota.Edit("resourceQuota: {pods: 1}").Ready()
}

func TestACronJobWhoseRunCannotMakeItsPodIsNotReady(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(fixture.Manifest("batch/v1", "CronJob", "report", `spec: {schedule: "0 0 1 * *", jobTemplate: {spec: {`+runsOnce+`}}}`)))
	x := e.Tenant(t, "namespace: {podSecurity: restricted}\n"+addon.At("v1", ""))
	// The real controller makes up for the run that it seems to have missed.
	e.MustKubectl(t, "patch", "cronjob/report", "-n", x.NS, "--subresource=status", "--type=merge", "-p",
		fmt.Sprintf(`{"status": {"lastScheduleTime": %q}}`, time.Now().AddDate(0, -2, 0).UTC().Format(time.RFC3339)))
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "CronJob/report: its latest Job has no pod", "violates PodSecurity")
	e.MustKubectl(t, "delete", "jobs", "--all", "-n", x.NS)
	x.Ready()
}

func TestAJobThatAMemberStopsGoesOn(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(job("a", "completions: 10"), job("later", "suspend: true")))
	x := e.Tenant(t, "clusterRoles: [developer]\n"+addon.At("v1", ""))
	says(x, "Job/later", v1alpha1.Success, "is suspended, as declared")
	member := x.User().May("patch jobs.batch")
	running := x.Child("Job/a").By(member)
	uid := running.Get().GetUID()
	for field, values := range map[string][2]string{"suspend": {"true", "false"}, "parallelism": {"0", "1"}} {
		running.Patch(fmt.Sprintf("spec: {%s: %s}", field, values[0]))
		running.ComesToHave("spec."+field, values[1])
	}
	require.Equal(t, uid, running.Get().GetUID())
	running.Patch("spec: {parallelism: 3}")
	running.ComesToHave("status.active", "3")
	x.Ready().StaysQuiet()
	require.Equal(t, "3", fixture.Field(running.Get(), "spec.parallelism"))

	x.Child("Job/later").By(member).Patch("spec: {suspend: false}")
	x.Child("Job/later").ComesToHave("status.active", "1")
	x.Ready().StaysQuiet()

	running.Patch("{metadata: {labels: {kueue.x-k8s.io/queue-name: batch}}, spec: {suspend: true}}")
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "Job/a: is suspended").StaysQuiet()
}
