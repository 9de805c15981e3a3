package addon

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// each joins n copies of a text, with the copy's number in place of every #.
func each(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func nested(n int, open, end string) string {
	return strings.Repeat(open, n) + "x" + strings.Repeat(end, n)
}

func certificate(spec string) string {
	return "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: a}, spec: " + spec + "}"
}

func annotated(kind, annotations string) string {
	return "{apiVersion: v1, kind: " + kind + ", metadata: {name: a, annotations: {" + annotations + "}}}"
}

// application is a workload of the usual size, with its Service and ConfigMap.
var application = deployment("app#", `containers: [{name: c, image: "example.com/app#:1", ports: [{containerPort: 80}], envFrom: [{configMapRef: {name: app#}}],
  env: [`+strings.ReplaceAll(each(20, "{name: V#, value: v},"), "#", "")+`], resources: {limits: {cpu: 1, memory: 1Gi}}}]`) + `
---
{apiVersion: v1, kind: Service, metadata: {name: app#}, spec: {ports: [{port: 80}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: app#}, data: {k: v}}
---
`

const touch = `{kind: Any, metadata: {name: any, labels: {touched: "yes"}}}`

func everywhere(n int, patch string) []v1alpha1.Patch {
	return slices.Repeat([]v1alpha1.Patch{{Target: &v1alpha1.PatchTarget{Name: ".*"}, Patch: patch}}, n)
}

func chain(n int, field, kind, last string) Request {
	request := holding(field+": [d0]", configMap)
	for i := range n {
		request.Files[fmt.Sprintf("d%d/kustomization.yaml", i)] = v1alpha1.FileContent(fmt.Sprintf("kind: %s\n%s: [../d%d]", kind, field, i+1))
	}
	request.Files[fmt.Sprintf("d%d/kustomization.yaml", n)] = v1alpha1.FileContent(fmt.Sprintf("kind: %s\n%s", kind, last))
	return request
}

// migrated has n Corefiles, each with as many copies of a part as the schema admits.
func migrated(n int, start, part, end string) Request {
	corefile := start + strings.Repeat(part, (128<<10-len(start+end))/len(part)) + end
	request := holding("configMapGenerator: ["+each(n, "{name: a#},")+"]", configMap)
	request.WrittenFor, request.Version, request.Config = "1.15.0", "1.1.3", map[string]v1alpha1.ConfigMapData{}
	for i := range n {
		request.Config[fmt.Sprint("a", i)] = v1alpha1.ConfigMapData{CorefileKey: v1alpha1.FileContent(corefile)}
	}
	return request
}

// dear has an input for each way in which the work grows faster than the text.
var dear = map[string]struct {
	// sound is a size that takes well under a second, and so must stay admitted.
	sound int
	blame string
	of    func(n int) Request
}{
	"deep mappings": {500, "all.yaml", func(n int) Request { return holding("", certificate(nested(n, "{a: ", "}"))) }},
	"deep lists":    {500, "all.yaml", func(n int) Request { return holding("", certificate(nested(n, "[", "]"))) }},
	"a deep merge patch": {200, "patches[0]", func(n int) Request {
		return holding("", certificate("{}"), everywhere(1, certificate(nested(n, "{a: ", "}")))...)
	}},
	"a deep JSON patch": {500, "patches", func(n int) Request {
		return holding("", certificate("{}"), everywhere(1, "[{op: add, path: /spec/a, value: "+nested(n, "{a: ", "}")+"}]")...)
	}},
	"lines at a depth": {1000, "all.yaml", func(n int) Request {
		return holding("", certificate(nested(300, "{a: ", "}")), everywhere(1, "[{op: add, path: /spec"+strings.Repeat("/a", 300)+`, value: "`+each(n, `a\n`)+`"}]`)...)
	}},
	"lists in Lists": {50, "all.yaml", func(n int) Request {
		return holding("", strings.Repeat("{kind: List, items: [", n)+configMap+strings.Repeat("]}", n))
	}},
	"a wide ConfigMap": {2000, "all.yaml", func(n int) Request {
		return holding("", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {"+each(n, "k#: v,")+"}}")
	}},
	"a wide mapping": {3000, "all.yaml", func(n int) Request { return holding("", certificate("{"+each(n, "k#: v,")+"}")) }},
	"annotations":    {1000, "all.yaml", func(n int) Request { return holding("", annotated("ConfigMap", each(n, "k#: v,"))) }},
	"repeated keys":  {100, "all.yaml", func(n int) Request { return holding("", certificate("{"+each(n, "k: v,")+"}")) }},
	"merge keys": {3, "all.yaml", func(n int) Request {
		return holding("", certificate("{a: &a {"+each(2000, "k#: v,")+"}, b: {<<: ["+each(n, "*a,")+"]}}"))
	}},
	"aliases": {10, "all.yaml", func(n int) Request {
		return holding("", certificate("{a: &a ["+each(1000, "a,")+"], b: ["+each(n, "*a,")+"]}"))
	}},
	"aliased comments": {10, "all.yaml", func(n int) Request {
		return holding("", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nx: &a\n  a: b # "+each(50000, "c")+"\ny:\n"+each(n, "- *a\n"))
	}},
	"merged variables": {500, "patches[0]", func(n int) Request {
		return holding("", deployment("a", "containers: [{name: c, env: ["+each(n, "{name: V#, value: v},")+"]}]"), everywhere(1, touch)...)
	}},
	"restated variables": {10, "patches[", func(n int) Request {
		workload := deployment("a", "containers: [{name: c, env: ["+each(200, "{name: V#, value: v},")+"]}]")
		return holding("", workload, everywhere(n, workload)...)
	}},
	"small patches to one container": {50, "patches[", func(n int) Request {
		patch := deployment("a", "containers: [{name: c, image: b, ports: [{containerPort: 80, name: h}], env: [{name: V1, value: b}]}]")
		return holding("", deployment("a", "containers: [{name: c, env: ["+each(20, "{name: V#, value: v},")+"]}]"), everywhere(n, patch)...)
	}},
	"nested components beside large files": {8, "kustomization.yaml", func(n int) Request {
		request := chain(n, "components", "Component", "commonAnnotations: {a: b}")
		request.Files["kustomization.yaml"] += "\nconfigMapGenerator: [{name: dashboards, files: [a=big, b=big, c=big, d=big]}]"
		request.Files["big"] = v1alpha1.FileContent(strings.Repeat(`{"panel": "some title"},`, 4000))
		return request
	}},
	"merged ports": {200, "patches[0]", func(n int) Request {
		return holding("", service(each(n, "{port: 1#, protocol: TCP},")), everywhere(1, touch)...)
	}},
	"merged finalizers": {500, "", func(n int) Request {
		return holding("", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, finalizers: ["+each(n, "f#,")+"]}}")
	}},
	"ports merged again and again": {5, "patches[", func(n int) Request {
		return holding("", service(each(20, "{port: 1#}, {port: 2#, protocol: UDP}, {name: a#},")), everywhere(n, service("{port: 10}, {port: 20}, {port: 3, protocol: TCP}"))...)
	}},
	"objects without apiVersion":    {100, "all.yaml", func(n int) Request { return holding("", each(n, "{kind: A, metadata: {name: a#}}\n---\n")) }},
	"empty documents":               {1000, "all.yaml", func(n int) Request { return holding("", configMap+each(n, "\n---")) }},
	"merge patches on every object": {4, "patches[", func(n int) Request { return holding("", each(21, application), everywhere(n, touch)...) }},
	"JSON patches on every object": {4, "patches[", func(n int) Request {
		return holding("", each(21, application), everywhere(n, "[{op: test, path: /a}]")...)
	}},
	"parts of a patch": {100, "patches[0]", func(n int) Request {
		return holding("", each(21, application), v1alpha1.Patch{Patch: each(n, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: app0}}\n---\n")})
	}},
	"wide heads": {10, "", func(n int) Request {
		return holding("", each(60, "{"+each(n, "k#: v,")+"apiVersion: v1, kind: A, metadata: {name: a#}}\n---\n"),
			slices.Repeat([]v1alpha1.Patch{{Target: &v1alpha1.PatchTarget{Name: "none"}, Patch: touch}}, 100)...)
	}},
	"references": {500, "all.yaml", func(n int) Request {
		return holding("", each(20, application)+deployment("a", "containers: [{name: c, envFrom: ["+each(n, "{configMapRef: {name: app0}},")+"]}]"))
	}},
	"a list of references": {500, "all.yaml", func(n int) Request {
		return holding("", configMap+"\n---\n"+deployment("a", "volumes: [{configMap: {name: ["+each(n, "a,")+"]}}]"))
	}},
	"references to a long name": {100, "all.yaml", func(n int) Request {
		return holding("namePrefix: "+each(n, "p"), configMap+"\n---\n"+deployment("a", "volumes: ["+each(300, "{configMap: {name: a}},")+"]"))
	}},
	"literals": {2000, "kustomization.yaml", func(n int) Request {
		return holding("configMapGenerator: [{name: b, literals: ["+each(n, "k#=v,")+"]}]", configMap)
	}},
	"lines of an env file": {2000, "kustomization.yaml", func(n int) Request {
		request := holding("configMapGenerator: [{name: b, envs: [env]}]", configMap)
		request.Files["env"] = v1alpha1.FileContent(each(n, "k#=v\n"))
		return request
	}},
	"generators that merge": {5, "kustomization.yaml", func(n int) Request {
		return holding("configMapGenerator: [{name: b, literals: ["+each(2000, "k#=v,")+"]},"+each(n, "{name: b, behavior: merge},")+"]", configMap)
	}},
	"entries of labels": {50, "labels", func(n int) Request { return holding("labels: ["+each(n, "{includeSelectors: true},")+"]", configMap) }},
	"common labels": {30, "", func(n int) Request {
		return holding("labels: [{includeSelectors: true, pairs: {"+each(n, "k#: v,")+"}}]", each(10, application))
	}},
	"common annotations": {30, "", func(n int) Request {
		return holding("commonAnnotations: {"+each(n, "k#: v,")+"}", each(10, application))
	}},
	"fields of labels": {5, "", func(n int) Request {
		return holding("labels: [{pairs: {a: b}, fields: ["+each(n, "{path: spec/list/f#, create: true},")+"]}]", certificate("{list: ["+each(500, "{a: b},")+"]}"))
	}},
	"a deep field of labels": {100, "", func(n int) Request {
		return holding("labels: [{pairs: {a: b}, fields: [{create: true, path: spec"+strings.Repeat("/a", n)+"}]}]", certificate("{}"))
	}},
	"entries of images":   {50, "images", func(n int) Request { return holding("images: ["+each(n, "{name: a#},")+"]", each(5, application)) }},
	"entries of replicas": {100, "replicas", func(n int) Request { return holding("replicas: ["+each(n, "{name: app0},")+"]", each(21, application)) }},
	"repetitions in an image's name": {1, "images", func(n int) Request {
		return holding(`images: [{name: "`+each(n, "a?.{1000}")+`"}]`, each(5, application))
	}},
	"folded ranges in a target": {5, "patches[0]", func(n int) Request {
		return holding(`patches: [{patch: '`+touch+`', target: {name: '(?i)`+each(n, `[B-\x{1E942}]`)+`'}}]`, configMap)
	}},
	"a long selector": {100, "patches[0]", func(n int) Request {
		return holding(`patches: [{patch: '`+touch+`', target: {labelSelector: 'a in (`+each(n, "v#,")+`z)'}}]`, each(21, application))
	}},
	"a deep file name": {100, "a/a/", func(n int) Request {
		name := strings.Repeat("a/", n) + "b.yaml"
		return Request{Files: files{"kustomization.yaml": v1alpha1.FileContent("resources: [" + name + "]"), name: configMap}}
	}},
	"an error in nested components": {6, "kustomization.yaml", func(n int) Request {
		return chain(n, "components", "Component", `patches: [{patch: '[{"op": "test", "path": "/a", "value": "`+each(200, `\"`)+`"}]'}]`)
	}},
	"plugins of a Corefile":       {1, "config.a", func(n int) Request { return migrated(n, ". {\n", "a\n", "}") }},
	"known plugins of a Corefile": {1, "config.a", func(n int) Request { return migrated(n, ". {\n", "forward\n", "}") }},
	"servers of a Corefile":       {1, "config.a", func(n int) Request { return migrated(n, "", "a {\nforward . a\n}\n", "") }},
	"options of a Corefile":       {1, "config.a", func(n int) Request { return migrated(n, ". {\nforward . a {\n", "a\n", "}\n}") }},
	"items at a depth": {500, "", func(n int) Request {
		return holding("", certificate("{a: "+strings.Repeat("[", 300)+each(n, "a,")+strings.Repeat("]", 300)+"}"), everywhere(1, "[{op: test, path: /a}]")...)
	}},
	"arguments": {20000, "", func(n int) Request {
		return holding("", deployment("a", "containers: [{name: c, args: ["+each(n, "a,")+"]}]"), everywhere(1, touch)...)
	}},
}

// largestAdmitted returns the size just below the first that the screen refuses.
func largestAdmitted(from int, of func(int) Request) int {
	refused := func(n int) bool { _, err := screen(of(n)); return err != nil }
	for !refused(2 * from) {
		from *= 2
	}
	return from + sort.Search(from, func(more int) bool { return refused(from + more + 1) })
}

func TestWorkThatOutgrowsItsTextIsAdmittedWhileSmallAndThenRefusedByName(t *testing.T) {
	for name, input := range dear {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := screen(input.of(input.sound))
			require.NoError(t, err)
			for n := input.sound; err == nil; n *= 4 {
				require.Less(t, n, 1<<22, "nothing is refused")
				_, err = screen(input.of(4 * n))
			}
			require.ErrorContains(t, err, "limit")
			require.ErrorContains(t, err, input.blame)
		})
	}
}

func TestAPatchNestedSixThousandDeepNeverReachesKustomize(t *testing.T) {
	kustomizing.Lock()
	defer kustomizing.Unlock()
	request := holding("", certificate("{}"), everywhere(1, certificate(nested(6000, "{a: ", "}")))...)
	require.ErrorIs(t, new(Cache).Render(request).Err, errTooCostly)
}

func TestAnAddonOfAsManyUsualObjectsAsAllowedRendersWithAPatchOnEach(t *testing.T) {
	var patches []v1alpha1.Patch
	for i := range 16 {
		patches = append(patches, v1alpha1.Patch{Target: &v1alpha1.PatchTarget{Name: fmt.Sprint("app", i)}, Patch: touch})
	}
	fields := "namePrefix: p-\nlabels: [{pairs: {a: b}, includeSelectors: true}]\nimages: [" + each(21, "{name: example.com/app#, newTag: v2},") + "]"
	require.Len(t, rendered(t, holding(fields, each(21, application), patches...)).Objects, 63)
}

func FuzzTheScreenAdmitsNothingPastItsLimits(f *testing.F) {
	f.Add("", configMap, touch, uint8(0))
	f.Add("labels: [{pairs: {a: b}}]", "{kind: List, items: [&a "+service("{port: 1}")+", *a]}", `[{op: move, from: /spec, path: /metadata}]`, uint8(1))
	f.Add("images: [{name: a}]", certificate("{<<: [{a: b}]}"), certificate(nested(40, "{a: ", "}")), uint8(200))
	f.Fuzz(func(t *testing.T, fields, objects, patch string, copies uint8) {
		foreseen, err := screen(holding(fields, objects, everywhere(int(copies), patch)...))
		if err == nil {
			require.Positive(t, foreseen.spent)
			require.LessOrEqual(t, foreseen.spent, mostCost)
			require.LessOrEqual(t, foreseen.nodesRead, float64(mostNodes))
		}
	})
}

// BenchmarkTheDearestAdmittedInputs shows how close the prices in cost.go are to Kustomize's real time.
func BenchmarkTheDearestAdmittedInputs(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(dear)) {
		b.Run(name, func(b *testing.B) {
			request := dear[name].of(largestAdmitted(dear[name].sound, dear[name].of))
			foreseen, err := screen(request)
			require.NoError(b, err)
			for b.Loop() {
				new(Cache).Render(request)
			}
			b.ReportMetric(foreseen.spent, "estimated-ns/op")
		})
	}
}
