package amounts

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// CheckChanges judges, as the admission policy does, only the amounts that the stored spec does not have already.
func CheckChanges(stored, spec *v1alpha1.UserConfigSpec) []Problem {
	problems := checkLayer("spec", stored.Layer(), spec.Layer())
	for _, entry := range spec.Namespaces {
		var old v1alpha1.Layer
		if i := slices.IndexFunc(stored.Namespaces, func(other v1alpha1.NamespaceEntry) bool { return other.Name == entry.Name }); i >= 0 {
			old = stored.Namespaces[i].Layer
		}
		problems = append(problems, checkLayer("spec.namespaces["+entry.Name+"]", old, entry.Layer)...)
	}
	return slices.Concat(problems,
		checkLayer("spec.selfService.template", templateOf(stored), templateOf(spec)),
		CheckQuota("spec.budget", changed(stored.Budget, spec.Budget)))
}

func templateOf(spec *v1alpha1.UserConfigSpec) v1alpha1.Layer {
	return cmp.Or(cmp.Or(spec.SelfService, &v1alpha1.SelfService{}).Template, &v1alpha1.NamespaceTemplate{}).Layer
}

func checkLayer(path string, stored, layer v1alpha1.Layer) []Problem {
	if equality.Semantic.DeepEqual(layer.LimitRange, stored.LimitRange) {
		layer.LimitRange = nil
	}
	return append(CheckAt(path, changed(stored.ResourceQuota, layer.ResourceQuota), layer.LimitRange), CheckQuota(path+".reserved", changed(stored.Reserved, layer.Reserved))...)
}

func changed(stored, quota v1alpha1.Quota) v1alpha1.Quota {
	quota = maps.Clone(quota)
	maps.DeleteFunc(quota, func(key string, amount v1alpha1.Quantity) bool {
		old, found := stored[key]
		return found && old == amount
	})
	return quota
}
