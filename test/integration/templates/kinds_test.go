package templates

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// The server fills in a color. The content is not under a spec.
func toyCRD(kind, scope string, versions ...string) string {
	for i, version := range versions {
		versions[i] = fmt.Sprintf(`{name: %s, served: %t, storage: %t, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}, color: {type: string, default: red}}}}}`,
			strings.TrimPrefix(version, "-"), version[0] != '-', i == 0)
	}
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]ss.toys.example.com},
  spec: {group: toys.example.com, scope: %[3]s, names: {plural: %[1]ss, kind: %[2]s}, versions: [%[4]s]}}`, strings.ToLower(kind), kind, scope, strings.Join(versions, ", "))
}

func TestAKindThatTheCodeHasNeverHeardOfIsRecordedWatchedAndPruned(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	objects := func(version string) string {
		return strings.ReplaceAll(`objects: [
		  {apiVersion: toys.example.com/V, kind: Widget, metadata: {name: here, namespace: "${tenant.home}"}, size: 1},
		  {apiVersion: toys.example.com/V, kind: Widget, metadata: {name: there, namespace: default}, size: 1},
		  {apiVersion: toys.example.com/v1, kind: Gadget, metadata: {name: nowhere}, size: 1}]`, "/V", "/"+version)
	}
	template, plain := e.Template(t, "scope: Tenant, "+objects("v1")), e.Template(t, info)
	e.Grant(t, template)
	areWhole := func() {
		t.Helper()
		fixture.Eventually(t, func(c *assert.CollectT) {
			found, err := e.Kubectl(t.Context(), "", "get", "widgets,gadgets", "-A", "-o", `jsonpath={range .items[*]}{.metadata.name}={.size},{.color} {end}`)
			require.NoError(c, err)
			require.ElementsMatch(c, []string{"here=1,red", "there=1,red", "nowhere=1,red"}, strings.Fields(found))
		})
	}

	x := e.Pick(t).Apply(fmt.Sprintf("templates: [{name: %s}, {name: %s}]", template.Name, plain.Name))
	inventory := func() string { return x.Space().Get().GetAnnotations()[v1alpha1.AnnotationInventory] }
	waits := func(saying string) {
		t.Helper()
		x.Is(v1alpha1.Deploying, v1alpha1.ReasonComponentMissing, saying)
		x.User().May("list pods")
		fixture.ComesBack(x.Child("ConfigMap/info"), func() { x.Child("ConfigMap/info").Delete() })
	}
	waits("toys.example.com/v1")
	e.ApplyManifests(t, toyCRD("Widget", "Namespaced", "v1"))
	e.ApplyManifests(t, toyCRD("Gadget", "Cluster", "v1"))
	x.Ready()
	areWhole()
	require.Subset(t, strings.Split(inventory(), ","), []string{"Widget.toys.example.com/here", "Widget.toys.example.com/default/there", "Gadget.toys.example.com/-/nowhere"})

	// At rest, none is even read.
	fixture.Eventually(t, func(c *assert.CollectT) {
		asks := func(r harness.Request) bool { return strings.Contains(r.Path, "toys") && r.Verb != "watch" }
		before := e.Proxy.Requests(asks)
		x.Revisit()
		assert.Equal(c, before, e.Proxy.Requests(asks))
	})
	for _, toy := range []fixture.Object{x.Child("Widget/here"), e.Object(t, "default", "Widget/there"), e.Object(t, "", "Gadget/nowhere")} {
		e.Idle(t, 1)
		toy.Patch("size: 2")
		areWhole()
		e.Idle(t, 1)
		toy.Delete()
		areWhole()
	}

	e.MustKubectl(t, "delete", "crd", "widgets.toys.example.com")
	waits("Widget")
	e.ApplyManifests(t, toyCRD("Widget", "Namespaced", "v1"))
	x.Ready()
	areWhole()
	uid := x.Child("Widget/here").Get().GetUID()
	e.ApplyManifests(t, toyCRD("Widget", "Namespaced", "v2", "-v1"))
	waits("toys.example.com/v1 Widget")
	template.Patch("spec: {" + objects("v2") + "}")
	x.Ready()
	require.Equal(t, string(uid), e.MustKubectl(t, "get", "widgets.v2.toys.example.com", "here", "-n", x.NS, "-o", "jsonpath={.metadata.uid}"))

	// A new manager knows of them from the record alone. It leaves what a record only claims, and what it cannot read.
	e.Manager.Kill()
	theirs := e.Object(t, "default", "ConfigMap/theirs").Create("{}")
	untouched := fixture.Untouched(theirs)
	x.Space().Patch(fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.AnnotationInventory, inventory()+",Later/format,ConfigMap./default/theirs"))
	x.Edit("templates: null")
	e.RunManager(t)
	x.Ready()
	require.Empty(t, e.MustKubectl(t, "get", "widgets.v2.toys.example.com,gadgets", "-A", "-o", "name"))
	require.NotContains(t, inventory(), "toys")
	require.Contains(t, inventory(), "Later/format")
	untouched()
}
