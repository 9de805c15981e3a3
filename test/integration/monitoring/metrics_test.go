package monitoring

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// The steps share a cluster, and the first needs it to hold no other tenants.
func TestMetrics(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t, "--leader-elect")
	t.Run("each has the right value", func(t *testing.T) { metricsHaveTheRightValues(t, e) })
	t.Run("a team has its budget and each namespace's quota", func(t *testing.T) { metricsCoverATeam(t, e) })
	t.Run("a grace period has its deadline", func(t *testing.T) { metricsCoverAGracePeriod(t, e) })
	t.Run("a sleeping namespace has its time and what it frees", func(t *testing.T) { metricsCoverSleep(t, e) })
	t.Run("the alerts and the dashboard ask for what is exported", func(t *testing.T) { shippedQueriesAskForWhatIsExported(t, e) })
	t.Run("none names a tenant that is gone", func(t *testing.T) { noSeriesOutlivesItsTenant(t, e) })
	t.Run("a standby reports no tenants until it takes over", func(t *testing.T) { onlyTheLeaderReportsTenants(t, e) })
	t.Run("only a reader may scrape", func(t *testing.T) { onlyAReaderMayScrape(t, e) })
}

func metricsHaveTheRightValues(t *testing.T, e *fixture.Env) {
	working := e.Named(t, "working").Apply(`resourceQuota: {requests.cpu: 1500m, requests.memory: 1Ki, services: 3}`).Ready()
	working.Child("ResourceQuota/zoperator").Becomes(fixture.QuotaIsCounted)
	working.Child("Service/web").Create(`spec: {ports: [{port: 80}]}`)
	e.Named(t, "failing").Apply(`namespace: {name: kube-public}`).Fails(v1alpha1.ReasonNamespaceConflict)
	resting := e.Named(t, "resting")
	manifest := resting.Manifest("clusterRoles: []")
	manifest.SetAnnotations(map[string]string{v1alpha1.AnnotationPaused: "true"})
	require.NoError(t, e.Client.Create(t.Context(), manifest))

	fixture.Reports(t, e.Manager, `name="working"`,
		`zoperator_userconfig_state{name="working",state="Active"} 1`,
		`zoperator_userconfig_state{name="working",state="Error"} 0`,
		`zoperator_userconfig_state{name="working",state="Pending"} 0`,
		`zoperator_userconfig_condition{name="working",status="True",type="Ready"} 1`,
		`zoperator_userconfig_warning{name="working",reason="QuotaWithoutDefaults"} 1`,
		`zoperator_userconfig_warning{name="working",reason="UnitUnlikely"} 1`,
		`zoperator_tenant_quota{name="working",resource="requests.cpu",type="hard"} 1.5`,
		`zoperator_tenant_quota{name="working",resource="requests.cpu",type="used"} 0`,
		`zoperator_tenant_quota{name="working",resource="requests.memory",type="hard"} 1024`,
		`zoperator_tenant_quota{name="working",resource="requests.memory",type="used"} 0`,
		`zoperator_tenant_quota{name="working",resource="services",type="hard"} 3`,
		`zoperator_tenant_quota{name="working",resource="services",type="used"} 1`)
	fixture.Reports(t, e.Manager, `name="(failing|resting)".* 1`,
		`zoperator_userconfig_state{name="failing",state="Error"} 1`,
		`zoperator_userconfig_condition{name="failing",status="False",type="Ready"} 1`,
		`zoperator_userconfig_condition{name="failing",status="True",type="Stalled"} 1`,
		`zoperator_userconfig_state{name="resting",state="Pending"} 1`,
		`zoperator_userconfig_condition{name="resting",status="False",type="Ready"} 1`,
		`zoperator_userconfig_condition{name="resting",status="True",type="Paused"} 1`,
		`zoperator_userconfig_condition{name="resting",status="True",type="Reconciling"} 1`)
	fixture.Reports(t, e.Manager, `zoperator_managed_objects`,
		`zoperator_managed_objects{kind="Namespace",status="Deploying"} 1`,
		`zoperator_managed_objects{kind="Namespace",status="Failure"} 1`,
		`zoperator_managed_objects{kind="Namespace",status="Success"} 1`,
		`zoperator_managed_objects{kind="NetworkPolicy",status="Deploying"} 1`,
		`zoperator_managed_objects{kind="NetworkPolicy",status="Success"} 1`,
		`zoperator_managed_objects{kind="ResourceQuota",status="Success"} 1`,
		`zoperator_managed_objects{kind="RoleBinding",status="Success"} 1`)

	// An edit is no drift, and does not make a tenant ready for the first time again.
	working.Edit(`resourceQuota: {services: 4}`).Ready()
	policy := working.Child("NetworkPolicy/zoperator")
	fixture.ComesBack(policy, func() { policy.Delete() })
	fixture.Reports(t, e.Manager, `zoperator_drift_corrections_total.* [1-9]`, `zoperator_drift_corrections_total{kind="NetworkPolicy"} 1`)
	fixture.Reports(t, e.Manager, `zoperator_time_to_ready_seconds_count`, `zoperator_time_to_ready_seconds_count 1`)
	took := working.Status().FirstReady.Sub(working.Get().GetCreationTimestamp().Time).Seconds()
	require.GreaterOrEqual(t, e.Metric(t, "zoperator_time_to_ready_seconds_sum"), took)
	require.Less(t, e.Metric(t, "zoperator_time_to_ready_seconds_sum"), took+fixture.Patience.Seconds())
}

// metricsCoverATeam leaves the team in place, for the steps that need its series.
func metricsCoverATeam(t *testing.T, e *fixture.Env) {
	x := e.Named(t, "team").Apply(fixture.Developers + `
		budget: {services: 10, requests.memory: 4Ki}
		selfService: {maxNamespaces: 1, template: {resourceQuota: {services: 1, requests.memory: 1Ki}}}
		namespaces: [{name: dev}, {name: prod, namespace: {name: shop}, resourceQuota: {services: 5}}]`).Ready()
	request := x.Ask("pr-1", "").Ready()
	for _, in := range []*fixture.Tenant{x, x.At("shop"), request.For} {
		in.Child("Service/web").Create(`spec: {ports: [{port: 80}]}`)
	}
	fixture.Reports(t, e.Manager, `zoperator_tenant_budget`,
		`zoperator_tenant_budget{name="team",resource="requests.memory",type="hard"} 4096`,
		`zoperator_tenant_budget{name="team",resource="requests.memory",type="used"} 0`,
		`zoperator_tenant_budget{name="team",resource="services",type="hard"} 10`,
		`zoperator_tenant_budget{name="team",resource="services",type="used"} 3`)
	fixture.Reports(t, e.Manager, `_quota\{name="team",resource="services"`,
		`zoperator_tenant_quota{name="team",resource="services",type="hard"} 2`,
		`zoperator_tenant_quota{name="team",resource="services",type="used"} 1`,
		`zoperator_namespace_quota{name="team",resource="services",tenant_namespace="team--dev",type="hard"} 2`,
		`zoperator_namespace_quota{name="team",resource="services",tenant_namespace="team--dev",type="used"} 0`,
		`zoperator_namespace_quota{name="team",resource="services",tenant_namespace="shop",type="hard"} 5`,
		`zoperator_namespace_quota{name="team",resource="services",tenant_namespace="shop",type="used"} 1`,
		`zoperator_namespace_quota{name="team",resource="services",tenant_namespace="team--pr-1",type="hard"} 1`,
		`zoperator_namespace_quota{name="team",resource="services",tenant_namespace="team--pr-1",type="used"} 1`)

	// A dropped namespace still holds its share, and one that another tenant only declares is not that tenant's.
	request.Delete()
	x.Edit(`namespaces: [{name: dev}]`).At("shop").IsListed(v1alpha1.NamespaceDropped)
	e.Named(t, "rival").Apply(`namespaces: [{name: prod, namespace: {name: shop}}]`).Fails(v1alpha1.ReasonNamespaceConflict)
	fixture.Reports(t, e.Manager, `zoperator_userconfig_state\{name="rival".* 1`, `zoperator_userconfig_state{name="rival",state="Error"} 1`)
	fixture.Reports(t, e.Manager, `zoperator_namespace_quota.*"services".*"hard"`,
		`zoperator_namespace_quota{name="team",resource="services",tenant_namespace="team--dev",type="hard"} 2`,
		`zoperator_namespace_quota{name="team",resource="services",tenant_namespace="shop",type="hard"} 5`)

	e.Named(t, "pool").Apply("{budget: {pods: 4}, budgetSharing: Pooled}").Ready()
	fixture.Reports(t, e.Manager, `"pooled"`, `zoperator_tenant_budget{name="pool",resource="pods",type="pooled"} 4`)
}

// metricsCoverAGracePeriod leaves the namespace in place too.
func metricsCoverAGracePeriod(t *testing.T, e *fixture.Env) {
	x := e.Named(t, "leaving").Apply("deletionGracePeriod: 2d").Ready()
	x.Delete()
	x.Goes()
	deadline, err := time.Parse(time.RFC3339, x.Space().Get().GetAnnotations()[v1alpha1.AnnotationDeleteAfter])
	require.NoError(t, err)
	fixture.Reports(t, e.Manager, `name="leaving"`,
		fmt.Sprintf(`zoperator_namespace_deletion_timestamp_seconds{name="leaving",tenant_namespace=%q} %g`, x.NS, float64(deadline.Unix())),
		fmt.Sprintf(`zoperator_namespace_kept{name="leaving",state="GracePeriod",tenant_namespace=%q} 1`, x.NS))
}

func metricsCoverSleep(t *testing.T, e *fixture.Env) {
	x := e.Named(t, "sleeping").Apply("").Ready()
	x.Child("ReplicaSet/web").Create("spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: none, resources: {requests: {cpu: 250m}}}]}}}").
		ComesToHave("status.replicas", "1")
	x.Edit(fixture.Night)
	fixture.Reports(t, e.Manager, `zoperator_namespace_.*name="sleeping"`,
		fmt.Sprintf(`zoperator_namespace_asleep_until_timestamp_seconds{name="sleeping",tenant_namespace=%q} %g`, x.NS, float64(fixture.Morning.Unix())),
		fmt.Sprintf(`zoperator_namespace_sleep_freed{name="sleeping",resource="pods",tenant_namespace=%q} 1`, x.NS),
		fmt.Sprintf(`zoperator_namespace_sleep_freed{name="sleeping",resource="requests.cpu",tenant_namespace=%q} 0.25`, x.NS))
}

func noSeriesOutlivesItsTenant(t *testing.T, e *fixture.Env) {
	reported := func(spec string) *fixture.Tenant {
		x := e.Tenant(t, "budget: {pods: 2}\nnamespaces: [{name: dev}]\n"+spec)
		fixture.Reports(t, e.Manager, x.Name+`.*"hard"`,
			fmt.Sprintf(`zoperator_tenant_budget{name=%q,resource="pods",type="hard"} 2`, x.Name),
			fmt.Sprintf(`zoperator_tenant_quota{name=%q,resource="pods",type="hard"} 1`, x.Name),
			fmt.Sprintf(`zoperator_namespace_quota{name=%q,resource="pods",tenant_namespace=%q,type="hard"} 1`, x.Name, x.Further("dev").NS))
		return x
	}
	normal, orphan, forced, unseen := reported(""), reported("deletionPolicy: Orphan"), reported(""), reported("")
	normal.Delete()
	orphan.Delete()

	forced.Space().Patch(`metadata: {finalizers: [example.com/slow]}`)
	forced.Delete()
	forced.Is(v1alpha1.Deploying, v1alpha1.ReasonNamespaceTerminating).Patch(`metadata: {finalizers: null}`)
	for _, x := range []*fixture.Tenant{normal, forced} {
		x.Goes()
		fixture.Reports(t, e.Manager, x.Name)
	}
	orphan.Goes()
	const kept = `zoperator_namespace_kept{name=%q,state="Orphaned",tenant_namespace=%q} 1`
	fixture.Reports(t, e.Manager, orphan.Name, fmt.Sprintf(kept, orphan.Name, orphan.NS), fmt.Sprintf(kept, orphan.Name, orphan.Further("dev").NS))
	orphan.DeleteNamespace()
	orphan.Further("dev").DeleteNamespace()
	fixture.Reports(t, e.Manager, orphan.Name)

	mend := e.BreakWatches(t, "userconfigs")
	unseen.Patch(`metadata: {finalizers: null}`)
	unseen.Delete()
	unseen.IsAbsent()
	mend()
	fixture.Reports(t, e.Manager, unseen.Name)
}

func onlyTheLeaderReportsTenants(t *testing.T, e *fixture.Env) {
	x := e.Tenant(t, "")
	active := fmt.Sprintf(`zoperator_userconfig_state{name=%q,state="Active"}`, x.Name)
	standby, err := e.StartManager(t.Context(), e.Proxy, "--leader-elect")
	require.NoError(t, err)
	fixture.Reports(t, standby, regexp.QuoteMeta(fixture.LeadingSeries), fixture.LeadingSeries+" 0")
	fixture.Reports(t, standby, `zoperator_(userconfig|tenant|namespace|managed)_`)
	fixture.Reports(t, e.Manager, regexp.QuoteMeta(active), active+" 1")

	e.Manager.Stop()
	e.Manager = standby
	fixture.Reports(t, standby, regexp.QuoteMeta(active), active+" 1")
	x.Revisit().Ready()
}

// metricsExported maps each metric that the manager shows to the names of its labels.
func metricsExported(t *testing.T, e *fixture.Env) map[string][]string {
	text, err := e.Manager.Metrics(t.Context())
	require.NoError(t, err)
	exported, labelName := map[string][]string{}, regexp.MustCompile(`(\w+)="`)
	for line := range strings.Lines(text) {
		name := line[:strings.IndexAny(line, "{ ")]
		exported[name] = nil
		for _, label := range labelName.FindAllStringSubmatch(line, -1) {
			exported[name] = append(exported[name], label[1])
		}
	}
	return exported
}
