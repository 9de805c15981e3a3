package manifests

import (
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

var ourKinds = []string{"UserConfig", "TenantProfile", "TenantAddon", "TenantTemplate", "TenantNamespace", "TenantWakeup"}

// ClusterRole is the one other kind that is taken, since it may extend a role or be a member's.
const ClusterRole = "ClusterRole"

// collect takes our resources from a decoded value. What nearly is one is
// refused: passing over it would plan its deletion, or hide its creation.
func (in *Input) collect(place Place, value any, repeated *repeats) {
	switch value := value.(type) {
	case nil:
	case []any:
		in.collectItems(place, "", value, repeated)
	case map[string]any:
		in.collectObject(place, &unstructured.Unstructured{Object: value}, repeated)
	default:
		if place.Path == "" {
			in.refuse(place, "is not a Kubernetes manifest")
		}
	}
}

func (in *Input) collectItems(place Place, list string, items []any, repeated *repeats) {
	for i, item := range items {
		if len(in.Problems) > MostProblems || len(in.Manifests) > mostManifests {
			return
		}
		switch item.(type) {
		case []any, map[string]any:
			in.collect(place.Within(list+indexStep(i)), item, repeated.at(indexStep(i)))
		}
	}
}

func (in *Input) collectObject(place Place, object *unstructured.Unstructured, repeated *repeats) {
	apiVersion, kind := object.GetAPIVersion(), object.GetKind()
	items, hasItems := object.Object["items"].([]any)
	_, hasSpec := object.Object["spec"]
	ourGroup := strings.Contains(apiVersion, "01cloud.io")
	ourKind := slices.ContainsFunc(ourKinds, func(ours string) bool { return strings.EqualFold(ours, kind) })
	// Two objects with no --- between them repeat these, and the last would hide the first.
	for _, name := range []string{"kind", "items"} {
		if repeated.has(name) {
			in.refuse(place.Within(name), "the field is repeated; put --- between documents")
			return
		}
	}
	switch {
	case hasItems && !ourKind: // kubectl takes any object with items for a list.
		in.collectItems(place, "items", items, repeated.at(keyStep("items")))
	case in.kinds != nil:
		in.collectKinds(place, object, repeated)
	case kind == ClusterRole && apiVersion == "rbac.authorization.k8s.io/v1":
		in.take(place, object)
	case (kind == "Secret" || kind == "ConfigMap") && apiVersion == "v1":
		named := v1alpha1.Copy{Kind: kind, Namespace: object.GetNamespace(), Name: v1alpha1.ObjectName(object.GetName())}
		in.Sources = append(in.Sources, Source{named, object.GetLabels()[v1alpha1.LabelShareable]})
	case !ourGroup && !ourKind:
		if hasSpec && (kind == "" || apiVersion == "") {
			in.refuse(place, "needs both apiVersion and kind")
		}
	case apiVersion != v1alpha1.GroupVersion.String():
		in.refuse(place.Within("apiVersion"), "must be %s", v1alpha1.GroupVersion)
	case !slices.Contains(ourKinds, kind):
		in.refuse(place.Within("kind"), "must be one of %s", strings.Join(ourKinds, ", "))
	default:
		in.takeStrictly(place, object, repeated)
	}
}

// collectKinds also refuses what nearly is one of them.
func (in *Input) collectKinds(place Place, object *unstructured.Unstructured, repeated *repeats) {
	found := object.GroupVersionKind()
	i := slices.IndexFunc(in.kinds, func(kind schema.GroupVersionKind) bool {
		return strings.EqualFold(kind.Kind, object.GetKind()) && (kind.Group == found.Group || found.Group == "")
	})
	switch _, hasMetadata := object.Object["metadata"]; {
	case hasMetadata && (object.GetKind() == "" || object.GetAPIVersion() == ""):
		in.refuse(place, "needs both apiVersion and kind")
	case i < 0:
	case in.kinds[i] != found:
		in.refuse(place, "must have the apiVersion %s and the kind %s", in.kinds[i].GroupVersion(), in.kinds[i].Kind)
	default:
		in.takeStrictly(place, object, repeated)
	}
}

func (in *Input) takeStrictly(place Place, object *unstructured.Unstructured, repeated *repeats) {
	for _, path := range repeated.paths() {
		in.refuse(place.Within(path), "the field is repeated")
	}
	in.take(place, object)
}

func (in *Input) take(place Place, object *unstructured.Unstructured) {
	encoded, _ := json.Marshal(object.Object) // It came from JSON.
	in.Manifests = append(in.Manifests, Manifest{Place: place, Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName(), JSON: encoded})
}
