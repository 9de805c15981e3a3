package addons

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

// autoscalerOf gives a spec by which the real autoscaler scales up to 3 without any metrics.
func autoscalerOf(apiVersion, kind string) string {
	return fmt.Sprintf("spec: {scaleTargetRef: {apiVersion: %s, kind: %s, name: web}, minReplicas: 3, maxReplicas: 4}", apiVersion, kind)
}

func TestReplicasAreAnAutoscalersForAsLongAsItTargetsThem(t *testing.T) {
	for _, kind := range []string{"Deployment", "StatefulSet"} {
		t.Run(kind, func(t *testing.T) {
			e := fixture.Shared(t)
			workload := fixture.Workload(kind, "web", "replicas: 1")
			addon := e.Addon(t, fixture.Holding(workload),
				fixture.Holding(workload, fixture.Manifest("autoscaling/v2", "HorizontalPodAutoscaler", "ours", autoscalerOf("apps/v1", strings.ToLower(kind)))))
			x := e.Pick(t).Apply(addon.At("v1", "")).RunPods()
			web, own := x.Child(kind+"/web"), x.Child("HorizontalPodAutoscaler/own")
			scaled := func() {
				web.ComesToHave("spec.replicas", "3")
				x.RunPods().StaysQuiet()
			}

			own.Create(autoscalerOf("apps/v1", strings.ToLower(kind)))
			scaled()
			own.Delete()
			web.ComesToHave("spec.replicas", "1")

			own.Create(autoscalerOf("apps/v1", kind))
			scaled()
			own.Patch("spec: {scaleTargetRef: {apiVersion: example.com/v1}}")
			web.ComesToHave("spec.replicas", "1")

			x.Edit(addon.At("v2", ""))
			scaled()
			x.Edit(addon.At("v1", "")).RunPods()
			web.ComesToHave("spec.replicas", "1")
		})
	}
}
