//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/pack"
	"github.com/zoperator/zoperator/test/images"
)

const olderCoreDNS, newerCoreDNS = "1.14.7", "1.15.0"

// installCoreDNSAddon installs the shipped add-on, with images built here from CoreDNS's source.
func installCoreDNSAddon(t *testing.T) *v1alpha1.TenantAddon {
	for version, tool := range map[string]string{olderCoreDNS: "coredns-previous", newerCoreDNS: "coredns"} {
		_, err := registry.PushStatic(t.Context(), "coredns:"+version, images.Static{Tools: []string{tool}, Entrypoint: []string{tool}})
		require.NoError(t, err)
	}
	addon, _, err := pack.Folder(t.Context(), filepath.Join(toolbox.Root(), "config", "addons", "coredns"), unique("coredns"))
	require.NoError(t, err)
	for _, version := range addon.Spec.Versions {
		version.Files["kustomization.yaml"] += v1alpha1.FileContent("images: [{name: coredns/coredns, newName: " + strconv.Quote(registry.Prefix+"/coredns") + "}]\n")
	}
	eventually(t, "the add-on is accepted", func(c *assert.CollectT) { require.NoError(c, cluster.Client.Create(t.Context(), addon)) })
	t.Cleanup(func() { remove(t, addon) })
	return addon
}

func TestTheCoreDNSAddonAnswersThroughEveryChange(t *testing.T) {
	subscribe(t, orphan)
	addon := installCoreDNSAddon(t)
	tenant := newTenant(t, "dns", fmt.Sprintf(`
namespace: {podSecurity: restricted}
addons:
- name: %s
  channel: stable
  config: {coredns: {hosts: "192.0.2.10 ledger.internal\n", stub.server: "stub.test:53 {\n hosts {\n  192.0.2.20 a.stub.test\n }\n}\n"}}`, addon.Name))
	awaitReady(t, tenant)
	named := metav1.ObjectMeta{Namespace: tenant.NamespaceName(), Name: "coredns"}
	service, deployment := &corev1.Service{ObjectMeta: named}, &appsv1.Deployment{ObjectMeta: named}
	reload(t, service)
	user := startPod(t, tenant.NamespaceName(), "client")
	awaitPods(t, user)

	answers := func(query, want string) {
		t.Helper()
		eventually(t, query+" is answered", func(c *assert.CollectT) {
			printed, err := inPod(t.Context(), user, "nslookup "+query+" "+service.Spec.ClusterIP)
			require.NoError(c, err)
			require.Contains(c, printed, want)
		})
	}
	runs := func(version string) {
		t.Helper()
		eventually(t, "CoreDNS "+version+" runs", func(c *assert.CollectT) {
			reload(c, tenant)
			require.Equal(c, []v1alpha1.AddonStatus{{Name: addon.Name, Version: version, Status: v1alpha1.Success}}, tenant.Status.Addons)
			banner, err := cluster.Kubectl(t.Context(), "", "logs", "--namespace", named.Namespace, "deployment/coredns")
			require.NoError(c, err)
			require.Contains(c, banner, "CoreDNS-"+version)
		})
	}
	configure := func(corefile, patches string) {
		patch(t, tenant, fmt.Sprintf(`{"spec": {"addons": [{"name": %q, "channel": "stable", "config": {"coredns": {"Corefile": %q}}, "patches": [%s]}]}}`, addon.Name, corefile, patches))
	}

	runs(olderCoreDNS)
	answers("-type=a ledger.internal.", "192.0.2.10")
	answers("-type=a a.stub.test.", "192.0.2.20")
	const forwarded = "-type=a kubernetes.default.svc.cluster.local."
	answers(forwarded, "Name:")
	_, err := inPod(t.Context(), user, fmt.Sprintf(
		"(while [ ! -e /tmp/stop ]; do nslookup %s %s | grep -q Name: && echo answered || echo lost; usleep 100000; done; echo stopped) >/tmp/lookups 2>&1 </dev/null &",
		forwarded, service.Spec.ClusterIP))
	require.NoError(t, err)

	const corefile = ".:53 {\n hosts {\n  192.0.2.11 ledger.internal\n  fallthrough\n }\n forward . /etc/resolv.conf\n}\n"
	configure(corefile, "")
	awaitReady(t, tenant)
	answers("-type=a ledger.internal.", "192.0.2.11")
	for _, version := range []string{newerCoreDNS, olderCoreDNS} {
		patch(t, addon, fmt.Sprintf(`{"spec": {"channels": {"stable": %q}}}`, version))
		runs(version)
		answers("-type=a ledger.internal.", "192.0.2.11")
	}

	reload(t, deployment)
	working := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: named.Namespace, Name: deployment.Spec.Template.Spec.Volumes[0].ConfigMap.Name}}
	configure(".:53 {\n nonsense\n}\n", `{"target": {"kind": "Deployment"}, "patch": "- {op: replace, path: /spec/progressDeadlineSeconds, value: 5}"}`)
	eventually(t, "the broken Corefile is a failure", func(c *assert.CollectT) {
		reload(c, tenant)
		require.Equal(c, v1alpha1.Failure, tenant.Status.DeploymentStatus)
		require.Contains(c, tenant.Status.Addons[0].Message, "Progress deadline exceeded")
	})
	reload(t, working)
	answers("-type=a ledger.internal.", "192.0.2.11")

	lookups, err := inPod(t.Context(), user, "touch /tmp/stop; until grep -q stopped /tmp/lookups; do usleep 100000; done; cat /tmp/lookups")
	require.NoError(t, err)
	t.Logf("%d lookups were answered", strings.Count(lookups, "answered"))
	require.Positive(t, strings.Count(lookups, "answered"))
	require.Zero(t, strings.Count(lookups, "lost"))

	patch(t, tenant, `{"spec": {"addons": null}}`)
	awaitReady(t, tenant)
	awaitGone(t, deployment, service, working)
}
