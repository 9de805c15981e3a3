package object

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

var (
	kindName = regexp.MustCompile(`^[A-Za-z][-A-Za-z0-9]{0,62}$`)
	// objectName is what every kind's names keep to, and a record can list.
	objectName = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9_.:@]{0,252}$`)
)

// ParseKind returns the kind that a manifest names, unless neither a template nor an add-on may have it applied.
func ParseKind(apiVersion, kind string) (schema.GroupVersionKind, error) {
	version, err := schema.ParseGroupVersion(apiVersion)
	named := version.WithKind(kind)
	switch group := version.Group; {
	case err != nil, len(validation.IsDNS1035Label(version.Version)) > 0, group != "" && len(validation.IsDNS1123Subdomain(group)) > 0:
		return named, errors.New("apiVersion must be plain text such as v1 or cert-manager.io/v1")
	case !kindName.MatchString(kind), kind == "List":
		return named, errors.New("kind must be plain text that names one object's kind, such as ConfigMap")
	case named.GroupKind() == Namespace.GroupKind(), group == "project.openshift.io":
		return named, errors.New("a Namespace is not allowed; declare it in the UserConfig's namespaces")
	case named.GroupKind() == PersistentVolumeClaim.GroupKind():
		return named, errors.New("a PersistentVolumeClaim is not allowed, since pruning it would delete data; put it in an add-on, which keeps it")
	case group == "apiextensions.k8s.io":
		return named, errors.New("a CustomResourceDefinition is not allowed, since pruning it would delete all its objects; install it once for the cluster")
	case group == v1alpha1.GroupVersion.Group:
		return named, errors.New("the operator's own kinds are not allowed")
	}
	return named, nil
}

// KnownClusterScoped reports whether a built-in kind is. Only a cluster knows of the others.
func KnownClusterScoped(kind schema.GroupVersionKind) bool {
	return resid.NewGvk(kind.Group, kind.Version, kind.Kind).IsClusterScoped()
}

// ErrBindsInTenant is the error for a kind of which IsRoleBinding holds, in a tenant's namespace.
var ErrBindsInTenant = errors.New("a RoleBinding is not allowed in a tenant's namespace, where no revocation would reach it; declare its subjects in members")

// IsRoleBinding also knows OpenShift's, which stores Kubernetes'.
func IsRoleBinding(kind schema.GroupVersionKind) bool {
	return kind.Kind == RoleBinding.Kind && (kind.Group == RoleBinding.Group || kind.Group == "authorization.openshift.io")
}

// Prepare checks the metadata of a manifest that is to be applied server-side, and leaves only what can be applied.
// An error begins with the field's path.
func Prepare(manifest *unstructured.Unstructured) error {
	dropNulls(manifest.Object)
	delete(manifest.Object, "status")
	metadata, _ := manifest.Object["metadata"].(map[string]any)
	maps.DeleteFunc(metadata, func(field string, _ any) bool { return slices.Contains(serverMetadata, field) })
	for _, field := range slices.Sorted(maps.Keys(metadata)) {
		if err := checkMetadata(field, metadata[field]); err != nil {
			return fmt.Errorf("metadata.%s: %w", field, err)
		}
	}
	if manifest.GetName() == "" {
		return errors.New("metadata.name: is required")
	}
	if manifest.GroupVersionKind() == Secret.GroupVersionKind {
		return encodeStringData(manifest)
	}
	return nil
}

// serverMetadata is what a manifest has from the cluster that it was exported from.
var serverMetadata = []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink", "ownerReferences"}

func checkMetadata(field string, value any) error {
	text, _ := value.(string)
	switch field {
	case "name":
		if !objectName.MatchString(text) {
			return fmt.Errorf("%.80q is no valid name", fmt.Sprint(value))
		} else if text == "zoperator" || strings.HasPrefix(text, "zoperator-") {
			return errors.New("zoperator and zoperator-* are the operator's own names")
		}
	case "namespace":
		if len(validation.IsDNS1123Label(text)) > 0 {
			return fmt.Errorf("%.80q is no valid name for a namespace", fmt.Sprint(value))
		}
	case "labels", "annotations":
		return checkKeys(value)
	case "finalizers":
	default:
		return errors.New("is not allowed; metadata may have name, namespace, labels, annotations and finalizers")
	}
	return nil
}

func checkKeys(value any) error {
	set, isMap := value.(map[string]any)
	if !isMap {
		return errors.New("must be a map of strings")
	}
	for _, key := range slices.Sorted(maps.Keys(set)) {
		switch text, isText := set[key].(string); {
		case !isText:
			return fmt.Errorf("the value of %s must be a string; quote it, or convert it with string()", key)
		case key == v1alpha1.AnnotationHealth && text != "ignore":
			return fmt.Errorf("the value of %s must be ignore", key)
		case key != v1alpha1.AnnotationHealth && key != v1alpha1.LabelStayAwake && strings.Contains(key, v1alpha1.Domain+"/"):
			return fmt.Errorf("the key %s is the operator's", key)
		}
	}
	return nil
}

func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool { dropNulls(field); return field == nil })
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}

// encodeStringData does as the API server would. That would leave the data to nobody, so a change to it would not show as drift.
func encodeStringData(secret *unstructured.Unstructured) error {
	plain, _, err := unstructured.NestedStringMap(secret.Object, "stringData")
	if err != nil {
		return errors.New("stringData: must be a map of strings")
	}
	delete(secret.Object, "stringData")
	for key, text := range plain {
		if unstructured.SetNestedField(secret.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) != nil {
			return errors.New("data: must be a map of strings")
		}
	}
	return nil
}
