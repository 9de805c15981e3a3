package provisioning

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestLimitsBoundClaimsAndGivePodsTheirEphemeralStorage(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "limitRange: {limits: [{type: Container, default: {ephemeral-storage: 1Gi}, max: {ephemeral-storage: 2Gi}}], claims: {min: 1Gi, max: 50Gi}}")
	claim := func(size string) error {
		return x.API.Create(t.Context(), x.Child("PersistentVolumeClaim/data").With("spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "+size+"}}}"), client.DryRunAll)
	}
	fixture.Eventually(t, func(c *assert.CollectT) { require.ErrorContains(c, claim("51Gi"), "maximum storage usage") })
	require.ErrorContains(t, claim("1G"), "minimum storage usage")
	require.NoError(t, claim("50Gi"))

	x.Child("ServiceAccount/default").Appears()
	pod := x.Child("Pod/plain").Create("spec: {containers: [{name: c, image: none}]}").Get()
	require.Contains(t, fixture.Field(pod, "spec.containers"), "limits:map[ephemeral-storage:1Gi]")
	greedy := x.Child("Pod/greedy").With("spec: {containers: [{name: c, image: none, resources: {limits: {ephemeral-storage: 3Gi}}}]}")
	require.ErrorContains(t, x.API.Create(t.Context(), greedy), "maximum ephemeral-storage usage")
	x.StaysQuiet()

	x.Edit("limitRange: {limits: null, claims: {min: null}}").Ready().Child("LimitRange/zoperator").ComesToHave("spec.limits", "[map[max:map[storage:50Gi] type:PersistentVolumeClaim]]")
}

func TestAStricterPodSecurityLevelCanBeTriedAsAWarning(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "namespace: {podSecurity: baseline, podSecurityWarn: restricted}")
	x.Child("ServiceAccount/default").Appears()
	run := func(flags ...string) error {
		_, err := e.Kubectl(t.Context(), "", append(flags, "run", "plain", "--image=none", "--namespace", x.NS, "--dry-run=server")...)
		return err
	}
	require.NoError(t, run())
	require.ErrorContains(t, run("--warnings-as-errors"), `would violate PodSecurity "restricted:latest"`)
	fixture.ComesBack(x.Space(), func() { x.Space().Patch("metadata: {labels: {pod-security.kubernetes.io/warn: privileged}}") })

	x.Edit("namespace: {podSecurityWarn: null}").Ready()
	fixture.Eventually(t, func(c *assert.CollectT) { require.NoError(c, run("--warnings-as-errors")) })
}

func TestNetworkRulesAreStoredAsMeant(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, `networkPolicy:
		- allowTrafficFrom: {workloads: [{namespace: {team: monitoring}, pod: {app: scraper}}], ports: [{name: metrics}]}
		- allowTrafficTo: {cidrs: [0.0.0.0/0, "::/0", 10.1.0.0/16], except: [10.0.0.0/8, "fd00::/8"]}
		- allowTrafficTo: {cidrs: [192.0.2.0/24], except: [192.0.2.0/24]}
		- allowTrafficTo: {anywhere: true, ports: [{port: 6443}]}`).Warns(v1alpha1.WarningFieldUnused, "10.1.0.0/16")
	policy := x.Child("NetworkPolicy/zoperator").Get()
	require.Equal(t, "[map[from:[map[namespaceSelector:map[matchLabels:map[team:monitoring]] podSelector:map[matchLabels:map[app:scraper]]]] ports:[map[port:metrics protocol:TCP]]] "+
		"map[from:[map[podSelector:map[]]]]]", fixture.Field(policy, "spec.ingress"))
	// The rule whose range is all left out is gone, since with no peer it would allow everything.
	require.Contains(t, fixture.Field(policy, "spec.egress"), "[map[to:[map[ipBlock:map[cidr:0.0.0.0/0 except:[10.0.0.0/8]]] map[ipBlock:map[cidr:::/0 except:[fd00::/8]]]]] "+
		"map[ports:[map[port:6443 protocol:TCP]]] map[to:[map[podSelector:map[]]]] ")
	x.StaysQuiet()

	x.Edit("networkPolicy: [allowTrafficTo: {cidrs: [192.0.2.0/24], except: [10.0.0.0/8]}]").Ready().Warns(v1alpha1.WarningExceptUnused, "10.0.0.0/8")
}
