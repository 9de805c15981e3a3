package sleep

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestDevSleepsUntilItsMorningAndProdDoesNot(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "{"+fixture.Developers+", namespaces: [{name: dev}, {name: prod}]}")
	dev, prod := x.Further("dev"), x.Further("prod")
	web, db := deploy(dev, "Deployment/web"), deploy(dev, "StatefulSet/db")
	deploy(prod, "Deployment/web")
	runs(dev, "db web")
	// The first whole minute that leaves a busy machine time to put it to sleep.
	inProd, morning := runs(prod, "web"), time.Now().Add(110*time.Second).Truncate(time.Minute)

	x.Edit("namespaces: [{name: dev, " + fixture.AwakeFrom(morning) + "}, {name: prod}]")
	asleep := dev.FallsAsleep()
	require.True(t, morning.Equal(asleep.Until.Time))
	require.Equal(t, map[string]string{"pods": "2", "requests.cpu": "500m"}, asleep.Freed)
	x.Ready()
	runs(dev, "")
	require.ErrorContains(t, tryReplacement(dev), "+05:45. To wake it now, run: zoperator wake "+dev.NS+" --for 2h")
	require.Regexp(t, `Asleep\n└─ `+dev.NS+` +until .* freed: pods 2, requests.cpu 500m`, e.MustZoperator(t, asDeveloper("status", x.Name)...))
	require.Contains(t, e.MustZoperator(t, "status", x.Name), "freed: pods 2")
	dev.Child("CronJob/tick").Create(`spec: {schedule: "* * * * *", concurrencyPolicy: Forbid, jobTemplate: {spec: {` + template("tick", "", "restartPolicy: Never") + "}}}")

	runs(dev, "db tick web")
	var pods corev1.PodList
	require.NoError(t, e.Client.List(t.Context(), &pods, client.InNamespace(dev.NS)))
	for _, pod := range pods.Items {
		require.False(t, pod.CreationTimestamp.Time.Before(morning))
	}
	dev.IsAwake().Ready()
	require.Contains(t, db.Get().GetAnnotations(), v1alpha1.AnnotationNudged)
	require.EqualValues(t, 2, web.Get().GetGeneration()+db.Get().GetGeneration())
	require.Equal(t, inProd, runs(prod, "web"))
}

func TestWhatStaysAwakeIsNeverStoppedAndIsReplaced(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "{"+fixture.Developers+", "+fixture.Day+"}")
	owner := x.Child("SealedSecret/operator").Create("spec: {encryptedData: {}}").Get()
	owned := fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: SealedSecret, name: operator, uid: %s}]", owner.GetAPIVersion(), owner.GetUID())
	const ephemeral = "volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]"
	x.Child("Deployment/claim").Create(workload("claim", "", "", ephemeral))
	x.Child("Deployment/labelled").Create(workload("labelled", "labels: {"+stayAwake+"}", "", ""))
	x.Child("Deployment/owned").Create(workload("owned", owned, "", ""))
	x.Child("StatefulSet/ownedset").Create(workload("ownedset", owned, "", ""))
	x.Child("Deployment/template").Create(workload("template", "", stayAwake, ""))
	x.Child("Job/job").Create("spec: {" + template("job", "", "restartPolicy: Never") + "}")
	x.Child("Pod/bare").Create("{metadata: {labels: {app: bare}}, spec: {containers: [{name: c, image: none}]}}")
	cronJob := func(name, metadata string) fixture.Object {
		return x.Child("CronJob/" + name).Create("{metadata: {" + metadata + `}, spec: {schedule: "0 0 29 2 *", jobTemplate: {spec: {` + template(name, "", "restartPolicy: Never") + "}}}}")
	}
	backup, report := cronJob("backup", "labels: {"+stayAwake+"}"), cronJob("report", "")
	const awake = "bare claim job labelled owned ownedset template"
	before := runs(x, awake)
	deploy(x, "Deployment/owned-not")
	deploy(x, "ReplicaSet/set")
	runs(x, "bare claim job labelled owned owned-not ownedset set template")

	asleep := x.Edit(fixture.Night).FallsAsleep()
	require.ElementsMatch(t, before, runs(x, awake))
	require.EqualValues(t, 7, asleep.AwakePods)
	require.Equal(t, []string{"report"}, asleep.HeldCronJobs)
	tryRun := func(of fixture.Object) error {
		return x.API.Create(t.Context(), x.Child("Job/run").With(fmt.Sprintf("{metadata: {ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: %s, uid: %s, controller: true}]}, spec: {%s}}",
			of.Name, of.Get().GetUID(), template("run", "", "restartPolicy: Never"))), client.DryRunAll)
	}
	require.NoError(t, tryRun(backup))
	require.ErrorContains(t, tryRun(report), "this namespace sleeps until")
	e.MustKubectl(t, "create", "job", "by-hand", "--from=cronjob/report", "-n", x.NS, "--dry-run=server")

	// As a drain would.
	e.MustKubectl(t, "delete", "pods", "-n", x.NS, "--selector=app notin (bare, job)", "--wait=false")
	require.NotSubset(t, before, runs(x, awake))

	x.Child("StatefulSet/late").Create(workload("late", owned, "", ""))
	x.Child("ReplicaSet/set").Patch("metadata: {labels: {" + stayAwake + "}}")
	x.Child("Deployment/labelled").Patch("metadata: {labels: null}")
	runs(x, "bare claim job late owned ownedset set template")

	t.Log("A rollout to pods that stay awake by themselves stops none of the earlier ones")
	x.Child("Deployment/owned").Patch("spec: {template: {metadata: {labels: {" + stayAwake + "}}}}")
	runs(x, "bare claim job late owned owned ownedset set template")
	x.Child("ReplicaSet/set").Patch("metadata: {labels: null}")
	runs(x, "bare claim job late owned owned ownedset template")
	require.Equal(t, "2", x.FallsAsleep().Freed["pods"], "no pod counts twice")

	x.Edit("sleep: null").IsAwake()
	report.Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.Contains(c, found.GetAnnotations(), v1alpha1.AnnotationNudged)
	})
	require.EqualValues(t, 1, report.Get().GetGeneration())
}

func TestASchedulesLayersReachWhatTheySay(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "{"+fixture.Developers+", "+fixture.Night+", namespaces: [{name: prod}], selfService: {maxNamespaces: 1, template: {"+fixture.Night+"}}}")
	prod, preview := x.Further("prod"), x.Ask("pr-1", "").Ready().For
	x.FallsAsleep()
	preview.FallsAsleep()
	prod.IsAwake()

	nights := e.NewShared(t, "TenantProfile").Create("spec: {" + fixture.Night + "}")
	x.Edit("profile: " + nights.Name + ", sleep: {never: true}")
	prod.FallsAsleep()
	x.IsAwake()
	require.Regexp(t, `sleep +profile `+nights.Name+` .*Kathmandu`, e.MustZoperator(t, "explain", x.Name))
	x.Edit("namespaces: [{name: prod, sleep: {never: true}}]")
	prod.IsAwake()
}

func TestAnAddonSleepsWithItsTenantWhichStaysReady(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(fixture.Workload("StatefulSet", "db", "")))
	x := e.Pick(t).Apply("{ownerReferences: true, " + addon.At("v1", "") + "}").RunPods()
	x.Edit(fixture.Night).FallsAsleep()
	runs(x, "")
	db := x.Child("StatefulSet/db")
	db.ComesToHave("status.replicas", "0")
	require.Equal(t, "sleeps with its namespace, and is not checked until that wakes", fixture.ResourceStatus(x.Revisit().Ready().Status(), "StatefulSet/db").Message)
	e.MustZoperator(t, "verify", x.Name)

	x.Edit("sleep: null").IsAwake().Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "StatefulSet/db").RunPods()
	require.Empty(t, e.Proxy.Requests(func(r harness.Request) bool {
		return r.Namespace == x.NS && r.Resource == "statefulsets" && r.Verb == "update"
	}), "a nudge is no drift")
}

func TestASleepingNamespaceLendsAllButItsReserve(t *testing.T) {
	const dev = "{name: dev, reserved: {pods: 2}"
	x := fixture.Shared(t).Tenant(t, "{"+fixture.Developers+", budget: {pods: 6}, budgetSharing: Pooled, namespaces: ["+dev+"}]}")
	deploy(x.Further("dev"), "Deployment/web").Patch("spec: {replicas: 7}")
	runs(x.Further("dev"), "web web web web web web")
	deploy(x, "Deployment/batch").Patch("spec: {replicas: 6}")

	x.Edit("namespaces: [" + dev + ", " + fixture.Night + "}]").Further("dev").FallsAsleep()
	runs(x, "batch batch batch batch")
	x.Further("dev").Child("ResourceQuota/zoperator").ComesToHave("status.hard.pods", "2")
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.Equal(c, "2", status.Budget.Short["pods"], "what sleeps asks for nothing")
	})

	x.Edit("namespaces: [" + dev + "}]")
	runs(x.Further("dev"), "web web")
}

func TestNothingIsPutToSleepInAPauseOrAQuarantine(t *testing.T) {
	e := fixture.Shared(t)
	for _, hold := range []func(*fixture.Tenant){
		func(x *fixture.Tenant) { x.Pause() },
		func(x *fixture.Tenant) { x.Edit("quarantine: {reason: INC-1}").IsQuarantined(true) },
	} {
		x := e.Tenant(t, "{"+fixture.Developers+", "+fixture.Night+"}")
		deploy(x, "Deployment/web")
		x.FallsAsleep()
		hold(x)
		require.Error(t, tryReplacement(x), "it sleeps on")
		e.MustZoperator(t, "wake", x.NS)
		before := runs(x, "web")
		x.IsAwake()
		e.MustKubectl(t, "delete", "tenantwakeups", "--all", "-n", x.NS)
		// The answer to one that has ended shows that the manager has looked.
		ended := x.Child("TenantWakeup/ended").Create("spec: {for: 1s}")
		fixture.Eventually(t, func(c *assert.CollectT) {
			require.Greater(c, time.Since(ended.Get().GetCreationTimestamp().Time), 2*time.Second)
		})
		ended.Patch("spec: {for: 2s}")
		ended.ComesToHave("status.observedGeneration", "2")
		require.Equal(t, before, runs(x.IsAwake(), "web"))

		x.Annotate(v1alpha1.AnnotationPaused, "null").Edit("quarantine: null").FallsAsleep()
		runs(x, "")
	}
}

func TestABadScheduleIsRefusedWithItsCause(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t)
	for sleep, cause := range map[string]string{
		`{timeZone: Europe/Atlantis, awake: [{from: "07:00", to: "20:00"}]}`:      "unknown time zone Europe/Atlantis",
		`{timeZone: "+01:00", awake: [{from: "07:00", to: "20:00"}]}`:             "must be the IANA name",
		`{timeZone: Local, awake: [{from: "07:00", to: "20:00"}]}`:                "must be the IANA name",
		`{awake: [{from: "07:00", to: "20:00"}]}`:                                 "is required, such as Europe/Berlin",
		`{timeZone: UTC, awake: []}`:                                              "would never be awake",
		`{timeZone: UTC, never: false}`:                                           "would never be awake",
		`{timeZone: UTC, awake: [{from: "7:00", to: "07:00"}]}`:                   "the window is empty",
		`{timeZone: UTC, awake: [{from: "24:00", to: "07:00"}]}`:                  "must be before 24:00",
		`{timeZone: UTC, awake: [{from: "07:00", to: 8pm}]}`:                      "24-hour clock",
		`{timeZone: UTC, awake: [{days: [], from: "07:00", to: "20:00"}]}`:        "at least 1",
		`{timeZone: UTC, awake: [{days: [Mon-Fri], from: "07:00", to: "20:00"}]}`: `"Mon", "Tue"`,
	} {
		manifest := x.Manifest("namespaces: [{name: dev, sleep: " + sleep + "}]")
		err := e.Client.Create(t.Context(), manifest)
		require.ErrorContains(t, err, cause, sleep)
		require.ErrorContains(t, err, "spec.namespaces[0].sleep", sleep)
		require.Contains(t, fmt.Sprint(e.Plan(t, fixture.AsJSON(t, manifest.Object)).Errors), cause, sleep)
	}
}

func TestPlanSaysWhoSleepsAndWhatThatFrees(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.Developers)
	deploy(x, "Deployment/web").Patch("spec: {replicas: 2}")
	runs(x, "web web")
	planned := x.PlanLive("{" + fixture.Developers + ", " + fixture.Night + "}")
	require.Equal(t, "sleep of "+x.NS, planned.Settings[0].Path)
	require.Contains(t, fmt.Sprint(planned.Warnings), "SleepAdded from now on, pods are stopped outside the schedule in: "+x.NS)
	require.True(t, fixture.Morning.Equal(planned.Sleep[0].AsleepUntil))

	require.Equal(t, x.Edit(fixture.Night).FallsAsleep().Freed, planned.Sleep[0].Freed)
	require.Equal(t, "500m", planned.Sleep[0].Freed["requests.cpu"])
	later := x.PlanLive("{" + fixture.Developers + ", " + fixture.AwakeFrom(fixture.Morning.Add(time.Hour)) + "}")
	require.Empty(t, later.Objects)
	require.Empty(t, later.Warnings)
	require.Len(t, later.Settings, 1)
	require.Equal(t, planned.Sleep[0].Freed, later.Sleep[0].Freed)
}
