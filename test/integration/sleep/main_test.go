// Package sleep tests namespaces that sleep and wake. The cluster has no kubelet, so a pod that is deleted goes at once.
package sleep

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestMain(m *testing.M) { fixture.Main(m) }

const stayAwake = v1alpha1.LabelStayAwake + `: "true"`

// template is that of pods with the label app. labels and spec are further fields.
func template(app, labels, spec string) string {
	return fmt.Sprintf("template: {metadata: {labels: {app: %s, %s}}, spec: {containers: [{name: c, image: none, resources: {requests: {cpu: 250m}}}], %s}}", app, labels, spec)
}

func workload(app, metadata, labels, spec string) string {
	return fmt.Sprintf("{metadata: {%s}, spec: {selector: {matchLabels: {app: %s}}, %s}}", metadata, app, template(app, labels, spec))
}

// deploy makes Kind/name as the developer, with one pod.
func deploy(in *fixture.Tenant, ref string) fixture.Object {
	in.T.Helper()
	return in.Child(ref).By(in.Developer().May("create deployments.apps")).Create(workload(in.Child(ref).Name, "", "", ""))
}

func podsIn(t require.TestingT, in *fixture.Tenant) (apps []string, uids []types.UID) {
	var pods corev1.PodList
	require.NoError(t, in.API.List(in.T.Context(), &pods, client.InNamespace(in.NS)))
	for _, pod := range pods.Items {
		apps, uids = append(apps, pod.Labels["app"]), append(uids, pod.UID)
	}
	slices.Sort(apps)
	return apps, uids
}

// runs waits until the namespace has just the pods of those apps, and returns their UIDs.
func runs(in *fixture.Tenant, apps string) (uids []types.UID) {
	in.T.Helper()
	fixture.Eventually(in.T, func(c *assert.CollectT) {
		var found []string
		found, uids = podsIn(c, in)
		require.Equal(c, apps, strings.Join(found, " "), "the pods in %s", in.NS)
	})
	return uids
}

// tryReplacement makes a dry run of a pod as a ReplicaSet would make it.
func tryReplacement(in *fixture.Tenant) error {
	return in.API.Create(in.T.Context(), in.Child("Pod/try").With(
		"{metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: any, uid: any, controller: true}]}, spec: {containers: [{name: c, image: none}]}}"), client.DryRunAll)
}

func asDeveloper(args ...string) []string { return append(args, "--as=dana", "--as-group=developers") }
