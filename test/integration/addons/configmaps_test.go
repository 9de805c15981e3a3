package addons

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAnOldConfigMapStaysWhileAnythingCanStillStartWithIt(t *testing.T) {
	const container = "{name: c, image: none}"
	template := func(spec string) string { return "template: {metadata: {labels: {app: a}}, spec: {" + spec + "}}" }
	selected := func(spec, more string) string {
		return "spec: {" + more + "selector: {matchLabels: {app: a}}, " + template(spec) + "}"
	}
	envFrom := "containers: [{name: c, image: none, envFrom: [{configMapRef: {name: %s}}]}]"
	for ref, fields := range map[string]string{
		"Pod/from":        "spec: {" + envFrom + "}",
		"Pod/key":         "spec: {containers: [" + container + "], initContainers: [{name: i, image: none, env: [{name: A, valueFrom: {configMapKeyRef: {name: %s, key: a}}}]}]}",
		"Pod/volume":      "spec: {containers: [" + container + "], volumes: [{name: v, configMap: {name: %s}}]}",
		"Pod/projected":   "spec: {containers: [" + container + "], volumes: [{name: v, projected: {sources: [{configMap: {name: %s}}]}}]}",
		"Job/own":         "spec: {suspend: true, " + template("restartPolicy: Never, "+envFrom) + "}",
		"CronJob/own":     `spec: {schedule: "0 0 1 1 *", jobTemplate: {spec: {` + template("restartPolicy: Never, "+envFrom) + "}}}",
		"Deployment/own":  selected(envFrom, "replicas: 0, "),
		"StatefulSet/own": selected(envFrom, "replicas: 0, "),
		"DaemonSet/own":   selected(envFrom, ""),
	} {
		t.Run(ref, func(t *testing.T) {
			e := fixture.Shared(t)
			addon := e.Addon(t, fixture.ConfigOnly)
			x := e.Tenant(t, addon.At("v1", ""))
			old := x.OnlyConfigMap()
			x.Child("ServiceAccount/default").Appears()
			user := x.Child(ref).Create(fmt.Sprintf(fields, old.Name))
			x.Edit(addon.At("v1", "config: {settings: {a: c}}")).Ready()
			says(x, "ConfigMap/"+old.Name, v1alpha1.Success, "kept while "+ref+" names it")
			old.Get()
			user.Delete(client.PropagationPolicy(metav1.DeletePropagationBackground))
			old.Goes()
		})
	}
}

func TestAnOldConfigMapGoesWithTheLastRunThatNamesIt(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(fixture.Manifest("v1", "ConfigMap", "conf", "data: {mode: one}"), fixture.Manifest("batch/v1", "CronJob", "report",
		`spec: {schedule: "0 0 1 1 *", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: none, envFrom: [{configMapRef: {name: conf}}]}]}}}}}`)))
	x := e.Tenant(t, addon.At("v1", ""))
	old := x.OnlyConfigMap()
	e.MustKubectl(t, "create", "job", "run", "--from=cronjob/report", "-n", x.NS)
	x.Child("Job/run").ComesToHave("status.active", "1")
	pod := strings.TrimSpace(e.MustKubectl(t, "get", "pods", "-o=name", "-n", x.NS))
	x.Child("Pod/bystander").Create(fmt.Sprintf("spec: {containers: [{name: c, image: none, args: [%s]}]}", old.Name))

	x.Edit(addon.At("v1", "config: {conf: {mode: two}}")).Ready()
	says(x, "ConfigMap/"+old.Name, v1alpha1.Success, "kept while Job/run names it").StaysQuiet()
	e.MustKubectl(t, "patch", pod, "-n", x.NS, "--subresource=status", "--type=merge", "-p", `{"status": {"phase": "Succeeded"}}`)
	old.Goes()
}
