//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// path is one way that a request may take.
type path struct {
	story   string
	from    *corev1.Pod
	to      string
	reaches bool
}

func at(pod *corev1.Pod, port int) string {
	return net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(port))
}

func awaitPaths(t *testing.T, paths []path) {
	t.Helper()
	// All must hold in one round, so that no refusal comes from a pod or a rule that is not up yet.
	eventually(t, "every path is as declared", func(c *assert.CollectT) {
		var probes sync.WaitGroup
		outputs, problems := make([]string, len(paths)), make([]error, len(paths))
		for i, path := range paths {
			probes.Go(func() {
				outputs[i], problems[i] = inPod(t.Context(), path.from, "timeout 5 wget -q -O /dev/null http://"+path.to+" && echo true || echo false")
			})
		}
		probes.Wait()
		for i, path := range paths {
			require.NoError(c, problems[i])
			assert.Equal(c, strconv.FormatBool(path.reaches), strings.TrimSpace(outputs[i]), path.story)
		}
	})
}

func TestPacketsFollowTheNetworkRules(t *testing.T) {
	subscribe(t, orphan)
	outside := newNamespace(t, unique("outside"))
	listed, unlisted := startPod(t, outside, "listed"), startPod(t, outside, "unlisted")
	awaitPods(t, listed, unlisted)

	plain, neighbour := newTenant(t, "plain", ""), newTenant(t, "neighbour", "")
	// Each direction has a tenant of its own: within one policy, kube-router lets an egress rule admit ingress too.
	guarded := newTenant(t, "guarded", fmt.Sprintf(`
networkPolicy:
- allowTrafficFrom: {namespaces: [{kubernetes.io/metadata.name: %s}], ports: [{port: 8080}]}
- allowTrafficFrom: {pods: [{app: front}]}
`, plain.NamespaceName()))
	confined := newTenant(t, "confined", fmt.Sprintf("networkPolicy: [allowTrafficTo: {cidrs: [%s/32], ports: [{port: 8080}]}]", listed.Status.PodIP))
	team, rival := newTenant(t, "team", `
selfService:
  maxNamespaces: 1
  template: {networkPolicy: [allowTrafficFrom: {siblings: [home]}]}
namespaces:
- {name: dev, networkPolicy: [allowTrafficFrom: {siblings: [requested, batch]}]}
- {name: prod, networkPolicy: [allowTrafficFrom: {siblings: [dev, batch], ports: [{port: 8080}]}]}
- {name: batch, networkPolicy: [allowTrafficTo: {siblings: [prod]}]}
`), newTenant(t, "rival", teamSpec)
	scraped := newTenant(t, "scraped", fmt.Sprintf(`
networkPolicy:
- allowTrafficFrom: {workloads: [{namespace: {kubernetes.io/metadata.name: %s}, pod: {app: listed}}], ports: [{name: metrics}]}
`, outside))
	public := newTenant(t, "public", "networkPolicy: [allowTrafficFrom: {anywhere: true, ports: [{port: 8080}]}]")
	careful := newTenant(t, "careful", fmt.Sprintf(`
networkPolicy:
- allowTrafficTo: {cidrs: [0.0.0.0/0], except: [%s/32], ports: [{port: 8080}]}
- allowTrafficTo: {cidrs: [%[1]s/32], except: [0.0.0.0/0]}
`, unlisted.Status.PodIP))
	roaming := newTenant(t, "roaming", fmt.Sprintf(`
networkPolicy:
- allowTrafficTo: {anywhere: true, ports: [{port: 8080}]}
- allowTrafficTo: {workloads: [{namespace: {kubernetes.io/metadata.name: %s}, pod: {app: listed}}]}
`, outside))
	awaitReady(t, plain, neighbour, guarded, confined, scraped, public, careful, roaming)
	awaitTeams(t, team, rival)
	in := func(tenant *v1alpha1.UserConfig, short string) *corev1.Pod {
		return startPod(t, tenant.DerivedNamespace(short), short)
	}
	home, dev, prod, batch, requested := startPod(t, team.NamespaceName(), "home"), in(team, "dev"), in(team, "prod"), in(team, "batch"), in(team, preview)
	rivalDev, rivalRequested := in(rival, "dev"), in(rival, preview)
	web, worker := startPod(t, plain.NamespaceName(), "web"), startPod(t, plain.NamespaceName(), "worker")
	front, back := startPod(t, guarded.NamespaceName(), "front"), startPod(t, guarded.NamespaceName(), "back")
	job, cache := startPod(t, confined.NamespaceName(), "job"), startPod(t, confined.NamespaceName(), "cache")
	stranger := startPod(t, neighbour.NamespaceName(), "stranger")
	impostor, target, peer := startPod(t, neighbour.NamespaceName(), "listed"), startPod(t, scraped.NamespaceName(), "target"), startPod(t, scraped.NamespaceName(), "peer")
	site, crawler, roamer := startPod(t, public.NamespaceName(), "site"), startPod(t, careful.NamespaceName(), "crawler"), startPod(t, roaming.NamespaceName(), "roamer")
	awaitPods(t, impostor, target, peer, site, crawler, roamer)
	awaitPods(t, web, worker, front, back, job, cache, stranger, home, dev, prod, batch, requested, rivalDev, rivalRequested)

	webService, listedService := expose(t, web), expose(t, listed)
	paths := []path{
		{"a tenant reaches its own pods", worker, at(web, 9090), true},
		{"and its own service, by name", worker, webService, true},
		{"its egress is open", stranger, at(unlisted, 9090), true},
		{"another tenant is kept out", stranger, at(web, 9090), false},
		{"also through a service", stranger, webService, false},
		{"and in the other direction", web, at(stranger, 8080), false},
		{"a pod of no tenant is kept out", unlisted, at(web, 8080), false},
		{"a listed namespace reaches the listed port", web, at(back, 8080), true},
		{"but no other port", web, at(back, 9090), false},
		{"an unlisted namespace does not", stranger, at(back, 8080), false},
		{"ports bind only their own rule", front, at(back, 9090), true},
		{"listing pods shuts out the tenant's others", back, at(front, 8080), false},
		{"egress reaches a listed range and port", job, at(listed, 8080), true},
		{"and the tenant's own pods", job, at(cache, 9090), true},
		{"DNS works under egress rules", job, listedService, true},
		{"egress reaches no other port", job, at(listed, 9090), false},
		{"and no other address", job, at(unlisted, 8080), false},
		{"a listed workload reaches the named port", listed, at(target, 9090), true},
		{"but not the port beside it", listed, at(target, 8080), false},
		{"another pod of its namespace is kept out", unlisted, at(target, 9090), false},
		{"so is a pod with its labels elsewhere", impostor, at(target, 9090), false},
		{"workloads leave the namespace's own pods alone", peer, at(target, 8080), true},
		{"anywhere admits any pod on its port", stranger, at(site, 8080), true},
		{"and on no other port", stranger, at(site, 9090), false},
		{"egress reaches a range", crawler, at(listed, 8080), true},
		{"but not its exception", crawler, at(unlisted, 8080), false},
		{"a range that is all left out allows nothing", crawler, at(listed, 9090), false},
		{"egress to anywhere reaches any pod on its port", roamer, at(unlisted, 8080), true},
		{"egress reaches a listed workload", roamer, at(listed, 9090), true},
		{"and no other pod on that port", roamer, at(unlisted, 9090), false},
		{"a team's namespaces are closed to each other", rivalRequested, at(rivalDev, 8080), false},
		{"and home to them all", dev, at(home, 8080), false},
		{"a listed sibling reaches the listed port", dev, at(prod, 8080), true},
		{"and only that port", dev, at(prod, 9090), false},
		{"a sibling's rule opens one direction", prod, at(dev, 8080), false},
		{"an unlisted sibling is kept out", requested, at(prod, 8080), false},
		{"so is another team's namespace of the listed name", rivalDev, at(prod, 8080), false},
		{"requested admits the team's previews", requested, at(dev, 8080), true},
		{"but not another team's", rivalRequested, at(dev, 8080), false},
		{"a template can admit home", home, at(requested, 8080), true},
		{"which admits no further namespace", dev, at(requested, 8080), false},
		{"egress reaches a listed sibling", batch, at(prod, 8080), true},
		{"and no other, though that one would admit it", batch, at(dev, 8080), false},
	}
	awaitPaths(t, paths)
}

// expose gives a pod a Service, and returns its name in DNS and its port.
func expose(t *testing.T, pod *corev1.Pod) string {
	t.Helper()
	create(t, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		Spec:       corev1.ServiceSpec{Selector: pod.Labels, Ports: []corev1.ServicePort{{Port: 8080}}},
	})
	return pod.Name + "." + pod.Namespace + ".svc.cluster.local:8080"
}
