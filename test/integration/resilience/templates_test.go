package resilience

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestNoCrashLetsATemplateTakeChangeOrPruneAForeignObject(t *testing.T) {
	e := fixture.Dedicated(t, harness.SealedSecretsCRDs).RunManager(t, "--max-concurrent-reconciles=300")
	template := e.Template(t, `scope: Tenant, objects: [
	  {apiVersion: v1, kind: ConfigMap, metadata: {name: ours, namespace: "${tenant.home}"}, data: {a: b}},
	  {apiVersion: v1, kind: ConfigMap, metadata: {name: theirs, namespace: "${tenant.home}"}, data: {a: b}},
	  {apiVersion: v1, kind: ConfigMap, metadata: {name: "${tenant.name}", namespace: default}, data: {members: "${members.map(m, m.name).join(' ')}"}}]`)
	// The kind is watched from here on, so an object that the cache lacks is applied unread.
	e.Tenant(t, template.Using(""))

	untouched := map[string]func(){}
	forge := func(x *fixture.Tenant) {
		untouched[x.Name] = fixture.Untouched(x.Child("ConfigMap/theirs").Create(fmt.Sprintf("metadata: {annotations: {%s: ConfigMap./%s/theirs}}", v1alpha1.AnnotationObject, x.NS)))
	}
	outside := func(x *fixture.Tenant) fixture.Object { return e.Object(t, "default", "ConfigMap/"+x.Name) }
	add := func(x *fixture.Tenant) { x.Edit(template.Using("")) }
	inConflict := func(x *fixture.Tenant) {
		x.Fails(v1alpha1.ReasonResourceConflict, "ConfigMap/theirs")
		outside(x).ComesToHave("data.members", x.Name)
		untouched[x.Name]()
	}
	added := func(x *fixture.Tenant) { forge(x); add(x); inConflict(x) }
	const plain = "resourceQuota: {services: 3}"
	crashThroughout(t, e, "",
		lifeEvent{name: "a template added", from: plain, prepare: forge, begin: add, await: inConflict},
		lifeEvent{name: "a template removed", from: plain, prepare: added, begin: func(x *fixture.Tenant) { x.Edit("templates: null") }, await: func(x *fixture.Tenant) {
			x.Ready().Child("ConfigMap/ours").IsAbsent()
			outside(x).IsAbsent()
			untouched[x.Name]()
		}},
		lifeEvent{name: "a prune", from: plain, prepare: added, begin: func(x *fixture.Tenant) { x.Delete() }, await: func(x *fixture.Tenant) {
			x.Goes()
			require.Equal(t, "map[members:]", fixture.Field(outside(x).Get(), "data"))
			untouched[x.Name]()
		}},
	)
}
