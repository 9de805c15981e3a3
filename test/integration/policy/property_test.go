package policy

import (
	"errors"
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

// A small pod is first given quick tests, which a template is not. Each pod here departs from a plain one in one way, since a second would hide a test that is too lax.
func TestAPodIsJudgedAsItsTemplateIs(t *testing.T) {
	e := fixture.Shared(t)
	e.Object(t, "", "PriorityClass/quick").Create("{value: 1, preemptionPolicy: Never}")
	e.Object(t, "", "PriorityClass/slow").Create("{value: 1, preemptionPolicy: Never}")
	e.Object(t, "", "RuntimeClass/quick").Create("handler: quick")
	e.Object(t, "", "RuntimeClass/slow").Create("handler: slow")
	claim := func(fields string) string {
		return "[{name: v, ephemeral: {volumeClaimTemplate: {spec: {" + fields + ", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}}}]"
	}
	var images []string
	for _, image := range []string{"r.io/a/x", "nginx:1", "a/x", "r.io/ab", "r.io/a/../b", strings.Repeat("a", 64), "docker.io/library/sha256:1"} {
		images = append(images, "[{name: c, image: '"+image+"'}]")
	}
	departures := map[string][]string{
		"containers": images, "initContainers": images, "nodeName": {"one"},
		"nodeSelector":      {"{pool: a, b: c}", "{pool: ab}"},
		"priorityClassName": {"quick", "slow", "system-cluster-critical"},
		"runtimeClassName":  {"quick", "slow"},
		"tolerations": {
			"[{key: gpu, operator: Exists}]", "[{key: gpus, operator: Exists}]", "[{operator: Exists}]", "[{operator: Exists, effect: PreferNoSchedule}]",
			"[{key: node-role.kubernetes.io/control-plane, operator: Exists}]",
		},
		"volumes": {
			"[{name: v, emptyDir: {}}]", "[{name: v, emptyDir: {}}, {name: w, nfs: {server: example.com, path: /}}]",
			claim("storageClassName: fast"), claim("storageClassName: other"), claim("storageClassName: fast, volumeName: theirs"),
		},
	}
	for _, spec := range []string{
		"",
		"policy: {registries: [r.io/a, docker.io/library], tolerations: [gpu], storageClasses: [fast], priorityClasses: [quick], nodeSelector: {pool: a}}",
		"policy: {registries: [r.io/a], runtimeClasses: ['', quick]}",
		"policy: {storageClasses: [], priorityClasses: [], tolerations: []}",
		"policy: {runtimeClasses: [], nodeSelector: {}}",
	} {
		x, verdicts := e.Tenant(t, spec), map[bool]int{}
		x.Child("ServiceAccount/default").Appears()
		for field, values := range departures {
			for _, value := range values {
				fields, pod := map[string]string{"containers": "[{name: main, image: r.io/a/x}]", "nodeSelector": "{pool: a}"}, "restartPolicy: Never"
				fields[field] = value
				for name, text := range fields {
					pod += ", " + name + ": " + text
				}
				ofPod := x.API.Create(t.Context(), x.Child("Pod/probe").With("spec: {"+pod+"}"), client.DryRunAll)
				ofTemplate := x.API.Create(t.Context(), x.Child("Job/probe").With("spec: {template: {spec: {"+pod+"}}}"), client.DryRunAll)
				require.True(t, ofPod == nil || strings.Contains(ofPod.Error(), "ValidatingAdmissionPolicy 'zoperator-"), "%s: %v", pod, ofPod)
				require.Equal(t, ofTemplate == nil, ofPod == nil, "%s under %s: %v", pod, spec, errors.Join(ofPod, ofTemplate))
				verdicts[ofPod == nil]++
			}
		}
		require.Greater(t, min(verdicts[true], verdicts[false]), 3, "too few of one verdict under %q to show anything", spec)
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
