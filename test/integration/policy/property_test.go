package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

// imageAllowed is the plain model: it takes names apart, where the policy compares text.
func imageAllowed(image string, prefixes []string) bool {
	type name struct {
		path        []string
		tag, digest string
	}
	parse := func(text string, complete bool) (n name) {
		text, n.digest, _ = strings.Cut(text, "@")
		n.path = strings.Split(text, "/")
		if host := n.path[0]; complete && (len(n.path) == 1 || !strings.ContainsAny(host, ".:") && host != "localhost" && host == strings.ToLower(host)) {
			n.path = slices.Insert(n.path, 0, "docker.io")
		}
		if n.path[0] == "index.docker.io" {
			n.path[0] = "docker.io"
		}
		if complete && n.path[0] == "docker.io" && len(n.path) == 2 {
			n.path = slices.Insert(n.path, 1, "library")
		}
		if last := len(n.path) - 1; last > 0 {
			n.path[last], n.tag, _ = strings.Cut(n.path[last], ":")
		}
		return n
	}
	have := parse(image, true)
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		want := parse(prefix, false)
		if want.tag != "" {
			return slices.Equal(have.path, want.path) && have.tag == want.tag
		}
		begins := func(path []string) bool {
			return len(have.path) >= len(path) && slices.Equal(have.path[:len(path)], path)
		}
		return begins(want.path) || begins(parse(prefix, len(want.path) == 2).path)
	})
}

func hostAllowed(host string, names []string) bool {
	have := strings.Split(host, ".")
	return slices.ContainsFunc(names, func(name string) bool {
		want := strings.Split(name, ".")
		return host == name || want[0] == "*" && len(have) >= len(want) && slices.Equal(have[len(have)-len(want)+1:], want[1:])
	})
}

func joined(parts ...*rapid.Generator[string]) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) (text string) {
		for _, part := range parts {
			text += part.Draw(t, "part")
		}
		return text
	})
}

func oneOf(choices ...string) *rapid.Generator[string] { return rapid.SampledFrom(choices) }

func TestVerdictsOnImagesAndHostsAreThoseOfAPlainModel(t *testing.T) {
	// Few and similar parts make near misses common.
	segment, label := oneOf("/a", "/ab", "/library"), oneOf("a.", "ba.", "b.")
	prefixes := joined(oneOf("docker.io", "index.docker.io", "r.io", "r.io:5000", "localhost"), rapid.OneOf(oneOf(""), segment, joined(segment, segment, oneOf("", ":1"))))
	images := joined(oneOf("", "", "docker.io/", "index.docker.io/", "r.io/", "r.io:5000/", "r.io.x/", "localhost/", "R/"),
		oneOf("", "a/", "ab/", "library/"), oneOf("a", "ab", "library", "r.io"), oneOf("", ":1", ":10"), oneOf("", "@sha256:"+strings.Repeat("0", 64)))
	hosts := joined(oneOf("", "*."), rapid.OneOf(oneOf(""), label, joined(label, label)), oneOf("x.io", "ax.io"))

	x := fixture.Shared(t).Tenant(t, "clusterRoles: [admin]\nexceptions: [CatchAllRoutes]")
	user, verdicts := x.User().May("create pods"), map[string]int{}
	x.Child("ServiceAccount/default").Appears()
	for round := range 12 {
		registries := rapid.SliceOfNDistinct(prefixes, 2, 4, rapid.ID).Example(round)
		names := rapid.SliceOfNDistinct(hosts, 1, 3, rapid.ID).Example(round)
		x.Edit(fmt.Sprintf("policy: {registries: %s, hostnames: %s}", fixture.AsJSON(t, registries), fixture.AsJSON(t, names))).Ready()
		compare := func(kind, fields string, want bool, list []string) {
			err := user.Create(t.Context(), x.Child(kind+"/probe").With(fields), client.DryRunAll)
			require.True(t, err == nil || apierrors.IsForbidden(err) && strings.Contains(err.Error(), "is not allowed by policy."), "%s: %v", fields, err)
			require.Equal(t, want, err == nil, "%s under %q: %v", fields, list, err)
			verdicts[fmt.Sprint(kind, want)]++
		}
		for seed := round * 40; seed < round*40+40; seed++ {
			image, host := images.Example(seed), hosts.Example(seed+1000)
			compare("Pod", running(image), imageAllowed(image, registries), registries)
			compare("Ingress", ingress(host), hostAllowed(host, names), names)
		}
	}
	require.Len(t, verdicts, 4)
	for verdict, count := range verdicts {
		require.Greater(t, count, 40, "too few of %s to show anything", verdict)
	}
}

// A small pod is first given quick tests, which a template is not.
func TestAPodIsJudgedAsItsTemplateIs(t *testing.T) {
	id := strings.Repeat("a", 64)
	specs := joined(
		oneOf("containers: [{name: c, image: r.io/a/x}]", "containers: [{name: c, image: 'nginx:1'}]", "containers: [{name: c, image: r.io/a/x}]", "containers: [{name: c, image: a/x}]",
			"containers: [{name: c, image: r.io/a/../b}]", "containers: [{name: c, image: "+id+"}]", "containers: [{name: c, image: 'docker.io/library/sha256:1'}]"),
		oneOf("", "", "", ", initContainers: [{name: i, image: r.io/a/y}]", ", initContainers: [{name: i, image: r.io/ab}]"),
		oneOf(", nodeSelector: {pool: a}", ", nodeSelector: {pool: a}", ", nodeSelector: {pool: a, b: c}", ", nodeSelector: {pool: a}", ", nodeSelector: {pool: ab}"),
		oneOf("", "", "", ", tolerations: [{key: gpu, operator: Exists}]", ", tolerations: [{key: gpus, operator: Exists}]", ", tolerations: [{operator: Exists, effect: PreferNoSchedule}]"),
		oneOf("", "", "", ", volumes: [{name: v, emptyDir: {}}]",
			", volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: other, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}}}]"))
	e := fixture.Shared(t)
	for _, lists := range []string{
		"registries: [r.io/a, docker.io/library], tolerations: [gpu], storageClasses: [fast], nodeSelector: {pool: a}",
		"registries: [r.io/a], runtimeClasses: ['', sandbox]",
		"storageClasses: [], runtimeClasses: []",
		"tolerations: [], nodeSelector: {}",
	} {
		x, verdicts := e.Tenant(t, "policy: {"+lists+"}"), map[bool]int{}
		x.Child("ServiceAccount/default").Appears()
		for seed := range 60 {
			spec := specs.Example(seed)
			ofPod := x.API.Create(t.Context(), x.Child("Pod/probe").With("spec: {"+spec+"}"), client.DryRunAll)
			ofTemplate := x.API.Create(t.Context(), x.Child("Job/probe").With("spec: {template: {spec: {restartPolicy: Never, "+spec+"}}}"), client.DryRunAll)
			require.True(t, ofPod == nil || strings.Contains(ofPod.Error(), "is not allowed by policy."), "%s: %v", spec, ofPod)
			require.Equal(t, ofTemplate == nil, ofPod == nil, "%s under %s: %v", spec, lists, ofTemplate)
			verdicts[ofPod == nil]++
		}
		require.Greater(t, min(verdicts[true], verdicts[false]), 3, "too few of one verdict under %s to show anything", lists)
	}
}

func TestAPodWithAHugeImageNameFromBeforeThePolicyCanStillBeEdited(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "")
	x.Child("ServiceAccount/default").Appears()
	pod := x.Child("Pod/old").Create(running("r.io/" + strings.Repeat("x", 1_000_000)))
	x.Edit("policy: {registries: [r.io]}").Ready()
	pod.Patch("metadata: {labels: {edited: 'true'}}")
	require.Equal(t, "true", pod.Get().GetLabels()["edited"])
}
