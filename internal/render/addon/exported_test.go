package addon

import (
	"testing"

	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

func TestNoKindKeepsTheAnnotationsOfControllers(t *testing.T) {
	for _, kind := range object.All {
		name := kind.Name()
		if !kind.InAddons {
			continue
		}
		rendering := rendered(t, holding("commonAnnotations: {deployment.kubernetes.io/revision: '3'}", "{apiVersion: "+object.Named(name).GroupVersion().String()+", kind: "+name+
			", metadata: {name: a, annotations: {pv.kubernetes.io/bind-completed: 'yes', kubernetes.io/change-cause: mine}}}"))
		require.Equal(t, map[string]string{"kubernetes.io/change-cause": "mine"}, rendering.Objects[0].Body.GetAnnotations(), name)
		require.Empty(t, rendering.Warnings)
	}
}

func TestOnlyAnExportedServiceLosesItsAllocations(t *testing.T) {
	const allocated = "clusterIP: 192.0.2.1, clusterIPs: [192.0.2.1], healthCheckNodePort: 30001, ports: [{port: 80, nodePort: 30002}]"
	of := func(metadata, spec string) Request {
		return holding("", "{apiVersion: v1, kind: Service, metadata: {name: a, "+metadata+"}, spec: {"+spec+"}}")
	}
	for _, metadata := range []string{"uid: u", "resourceVersion: '7'"} {
		rendering := warnsOnce(t, of(metadata, allocated), v1alpha1.WarningAddonFieldIgnored, "Service/a", "clusterIP, nodePort, healthCheckNodePort")
		require.Equal(t, corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}, only[*corev1.Service](t, rendering).Spec)
	}
	for address, request := range map[string]Request{"192.0.2.1": of("", allocated), "None": of("uid: u", "clusterIP: None")} {
		rendering := rendered(t, request)
		require.Equal(t, address, only[*corev1.Service](t, rendering).Spec.ClusterIP)
		require.Empty(t, rendering.Warnings)
	}
}

func TestAClaimLosesOnlyAVolumeThatKubernetesChose(t *testing.T) {
	of := func(annotations string) Request {
		return holding("", "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, annotations: {"+annotations+"}}, spec: {volumeName: v}}")
	}
	rendering := warnsOnce(t, of(boundByController+": 'yes'"), v1alpha1.WarningAddonFieldIgnored, "PersistentVolumeClaim/a", "volumeName")
	require.Empty(t, only[*corev1.PersistentVolumeClaim](t, rendering).Spec.VolumeName)
	require.Equal(t, "v", only[*corev1.PersistentVolumeClaim](t, rendered(t, of("pv.kubernetes.io/bind-completed: 'yes'"))).Spec.VolumeName)
}

func TestOnlyAnExportedClaimLosesItsNode(t *testing.T) {
	for metadata, kept := range map[string]bool{"": true, "uid: u,": false} {
		rendering := rendered(t, holding("", "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, "+metadata+" annotations: {"+selectedNode+": one}}}"))
		require.Equal(t, kept, rendering.Objects[0].Body.GetAnnotations()[selectedNode] == "one")
	}
}

func TestAJobLosesOnlyASelectorThatKubernetesGenerated(t *testing.T) {
	of := func(spec, labels string) *batchv1.Job {
		return only[*batchv1.Job](t, rendered(t, holding("",
			"{apiVersion: batch/v1, kind: Job, metadata: {name: a, labels: {"+labels+"}}, spec: {"+spec+"template: {metadata: {labels: {"+labels+"}}}}}")))
	}
	const selector = "selector: {matchLabels: {batch.kubernetes.io/controller-uid: u}}, "
	const generated = "app: a, batch.kubernetes.io/controller-uid: u, controller-uid: u, batch.kubernetes.io/job-name: a, job-name: a"
	require.Equal(t, of("", "app: a"), of(selector, generated))
	require.Equal(t, of("", "app: a"), of("", generated))

	// The API server admits these, so a change would run a Job again.
	manual := of("manualSelector: true, "+selector, generated)
	require.NotNil(t, manual.Spec.Selector)
	require.Len(t, manual.Spec.Template.Labels, 5)
	require.Contains(t, of("", "job-name: a").Spec.Template.Labels, "job-name")
}
