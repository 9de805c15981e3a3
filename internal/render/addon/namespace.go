package addon

import (
	"slices"

	"sigs.k8s.io/kustomize/api/types"
)

// Kustomize takes an object with no namespace to be in default, and follows no reference between namespaces.
// All of an add-on's objects end up in the tenant's, whether they name it or not.

// sharedNamespace returns the namespace that some objects name and the others must be given, if there is one.
// Whether it is the tenant's is checked for each tenant, on the objects that named it.
func sharedNamespace(objects []*outline) string {
	var namespaces []string
	seen := map[identity]bool{}
	for _, object := range objects {
		id := identity{kind: object.kind, name: object.name}
		if object.vague || seen[id] {
			return ""
		}
		seen[id] = true
		namespaces = append(namespaces, object.namespace)
	}
	slices.Sort(namespaces)
	if namespaces = slices.Compact(namespaces); len(namespaces) == 2 && namespaces[0] == "" {
		return namespaces[1]
	}
	return ""
}

// configGenerator returns a generator that merges into the ConfigMap of that name, also if that names its namespace.
func configGenerator(name string, objects []*outline) types.ConfigMapArgs {
	generator := types.ConfigMapArgs{GeneratorArgs: types.GeneratorArgs{Name: name, Behavior: "merge"}}
	for _, object := range objects {
		if object.wasEver(identity{kind: configMapKind, name: name}) {
			generator.Namespace = ""
			break
		}
		if object.wasEver(identity{configMapKind, name, object.namespace}) {
			generator.Namespace = object.namespace
		}
	}
	return generator
}
