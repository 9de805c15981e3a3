package plan

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
)

// served is what a cluster's discovery lists. A nil one says that nobody has asked.
type served struct {
	versions   map[schema.GroupVersionResource]bool
	namespaced map[schema.GroupResource]bool
	// kinds says of each whether it is namespaced.
	kinds map[schema.GroupVersionKind]bool
	// unknown has the groups that did not answer.
	unknown map[string]bool
}

// ReadServed adds which resources the cluster has.
func (w *World) ReadServed(api discovery.DiscoveryInterface) error {
	_, lists, err := api.ServerGroupsAndResources()
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return err
	}
	w.served = &served{map[schema.GroupVersionResource]bool{}, map[schema.GroupResource]bool{}, map[schema.GroupVersionKind]bool{}, map[string]bool{}}
	for version := range failed {
		w.served.unknown[version.Group] = true
	}
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return err
		}
		for _, resource := range list.APIResources {
			named := version.WithResource(resource.Name)
			w.served.versions[named], w.served.namespaced[named.GroupResource()] = true, resource.Namespaced
			if !strings.Contains(resource.Name, "/") {
				w.served.kinds[version.WithKind(resource.Kind)] = resource.Namespaced
			}
		}
	}
	return nil
}

func (s *served) lacks(kind *object.Kind) bool {
	return s != nil && kind.Component != "" && !s.unknown[kind.Group] && !s.versions[kind.GroupVersionResource()]
}

// problemOf is for an object of an applied kind.
func (s *served) problemOf(obj render.Object) *object.Health {
	if s == nil || s.unknown[obj.Kind.Group] {
		return nil
	}
	switch namespaced, serves := s.kinds[obj.Body.GetObjectKind().GroupVersionKind()]; {
	case !serves:
		return new(diff.Unserved(obj))
	case namespaced == (obj.Namespace == object.ClusterScope):
		return new(diff.Misplaced(obj))
	default:
		return nil
	}
}

// addsNodeSelectors takes a cluster that nobody has asked for one that does, so that nothing is foretold in error.
func (s *served) addsNodeSelectors() bool {
	policies := schema.GroupResource{Group: "admissionregistration.k8s.io", Resource: "mutatingadmissionpolicies"}
	return s == nil || s.versions[policies.WithVersion("v1")] || s.versions[policies.WithVersion("v1beta1")]
}

// unservedKeys returns the count/ keys of a state's quota that name no namespaced resource.
func (s *served) unservedKeys(will state) (keys []string) {
	quota, declared := will.body(object.ResourceQuota).(*corev1.ResourceQuota)
	if s == nil || !declared {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(quota.Spec.Hard)) {
		name, counts := strings.CutPrefix(string(key), "count/")
		if resource := schema.ParseGroupResource(name); counts && !s.namespaced[resource] && !s.unknown[resource.Group] {
			keys = append(keys, string(key))
		}
	}
	return keys
}

// body returns one of the state's guardrails, or nil.
func (s state) body(kind *object.Kind) object.Object {
	for _, obj := range s.desired.Objects {
		if obj.Ref == (object.Ref{Kind: kind, Name: render.GuardrailName}) {
			return obj.Body
		}
	}
	return nil
}
