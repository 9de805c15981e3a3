//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestNoPacketPassesAQuarantineButAResponderCanExec(t *testing.T) {
	subscribe(t, orphan)
	outside := newNamespace(t, unique("outside"))
	tenant := newTenant(t, "suspect", fmt.Sprintf(`
namespaces: [{name: prod}]
networkPolicy: [allowTrafficFrom: {namespaces: [{kubernetes.io/metadata.name: %s}], siblings: [home]}]
`, outside))
	awaitReady(t, tenant)
	stranger, prod := startPod(t, outside, "stranger"), startPod(t, tenant.DerivedNamespace("prod"), "prod")
	web, worker := startPod(t, tenant.NamespaceName(), "web"), startPod(t, tenant.NamespaceName(), "worker")
	awaitPods(t, stranger, prod, web, worker)
	open := []path{
		{"into home", stranger, at(web, 8080), true},
		{"into a further namespace", stranger, at(prod, 8080), true},
		{"out of home", web, at(stranger, 8080), true},
		{"out of a further namespace", prod, at(stranger, 8080), true},
		{"out, by name", web, expose(t, stranger), true},
		{"to a sibling", web, at(prod, 8080), true},
		{"within a namespace", worker, at(web, 8080), true},
	}
	closed := slices.Clone(open)
	for i := range closed {
		closed[i].reaches = false
	}
	awaitPaths(t, open)
	exec := func(user string) (string, error) {
		return cluster.Kubectl(t.Context(), "", "--as", user, "--namespace", prod.Namespace, "exec", prod.Name, "--", "wget", "-qO-", "http://127.0.0.1:8080")
	}

	patch(t, tenant, `{"spec": {"quarantine": {"reason": "INC-1", "responders": [{"kind": "User", "name": "rita", "role": "admin"}]}}}`)
	awaitPaths(t, append(closed, path{"the stranger's server still answers", stranger, at(stranger, 8080), true}))
	eventually(t, "only the responder gets into the pod, which still serves", func(c *assert.CollectT) {
		page, err := exec("rita")
		require.NoError(c, err)
		require.Contains(c, page, prod.Name)
		_, err = exec(tenant.Spec.Identity.Username)
		require.ErrorContains(c, err, "Forbidden")
	})

	patch(t, tenant, `{"spec": {"quarantine": null}}`)
	awaitPaths(t, open)
	uid := prod.UID
	reload(t, prod)
	require.Equal(t, uid, prod.UID)
	require.Zero(t, prod.Status.ContainerStatuses[0].RestartCount)
}

func TestAQuarantineHoldsUnderASelfHealingArgoCDAndIsLiftedWhole(t *testing.T) {
	subscribe(t, orphan)
	outside, tenant := newNamespace(t, unique("outside")), newTenant(t, "suspect", "networkPolicy: [allowTrafficTo: {cidrs: [192.0.2.0/24]}]\nexceptions: [OpenIngress]")
	awaitReady(t, tenant)
	stranger, web := startPod(t, outside, "stranger"), startPod(t, tenant.NamespaceName(), "web")
	awaitPods(t, stranger, web)
	token, err := inPod(t.Context(), web, "cat /var/run/secrets/kubernetes.io/serviceaccount/token")
	require.NoError(t, err, "a kubelet asks for a token of more than an hour")
	config := rest.AnonymousClientConfig(cluster.Config)
	config.BearerToken = token
	asPod, err := client.New(config, client.Options{})
	require.NoError(t, err)
	readsSecrets := func(want bool) {
		eventually(t, fmt.Sprint("the pod reads Secrets: ", want), func(c *assert.CollectT) {
			err := asPod.List(t.Context(), &corev1.SecretList{}, client.InNamespace(web.Namespace))
			require.Equal(c, want, err == nil)
			require.Equal(c, !want, apierrors.IsForbidden(err))
		})
	}

	e := &fixture.Env{Cluster: cluster}
	application := startArgoCD(t, "team").CommitManifests("team",
		e.Object(t, web.Namespace, "NetworkPolicy/open").With("spec: {podSelector: {}, policyTypes: [Ingress, Egress], ingress: [{}], egress: [{}]}"),
		e.Object(t, web.Namespace, "RoleBinding/app").With(
			"{roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: zoperator-tenant-admin}, subjects: [{kind: ServiceAccount, name: default, namespace: "+web.Namespace+"}]}"))
	paths := func(reach bool) []path {
		return []path{{"in", stranger, at(web, 8080), reach}, {"out", web, at(stranger, 8080), reach}, {"the stranger's own", stranger, at(stranger, 8080), true}}
	}
	awaitPaths(t, paths(true))
	readsSecrets(true)

	zoperator(t, "quarantine", tenant.Name, "--reason", "INC-1")
	application.Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
		require.Contains(c, fixture.Field(found, "status.operationState"), "closed by a quarantine", "Argo CD has tried to heal")
	})
	awaitPaths(t, paths(false))
	readsSecrets(false)

	zoperator(t, "quarantine", tenant.Name, "--lift")
	awaitPaths(t, paths(true))
	readsSecrets(true)
	fixture.IsSyncedAnd(application, "Healthy")
}
