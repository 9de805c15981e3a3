package apply

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/zoperator/zoperator/internal/admission"
)

// ErrConflict says that the file changes a field that someone else has set.
var ErrConflict = errors.New("kubectl apply --server-side would fail")

var lastAppliedField = fieldpath.NewSet(fieldpath.MakePathOrDie("metadata", "annotations", corev1.LastAppliedConfigAnnotation))

func (o Options) serverSide(present, file *unstructured.Unstructured) ([]byte, error) {
	manager, err := fieldManagerFor(file.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	applied, err := manager.Apply(present, file.DeepCopy(), o.FieldManager, o.ForceConflicts)
	if err != nil {
		return nil, explain(err)
	}
	// kubectl then takes over what a client-side apply had set, and applies again to remove what the file no longer has.
	result := applied.(*unstructured.Unstructured)
	former := sets.Set[string]{}
	for _, owner := range csaupgrade.FindFieldsOwners(result.GetManagedFields(), metav1.ManagedFieldsOperationUpdate, lastAppliedField) {
		former.Insert(owner.Manager)
	}
	if len(former) > 0 {
		if err := csaupgrade.UpgradeManagedFields(result, former, o.FieldManager); err != nil {
			return nil, err
		}
		if applied, err = manager.Apply(result, file, o.FieldManager, o.ForceConflicts); err != nil {
			return nil, explain(err)
		}
	}
	return json.Marshal(applied.(*unstructured.Unstructured).Object)
}

func explain(err error) error {
	conflict, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus || !apierrors.IsConflict(err) {
		// The library's own message may quote a secret.
		return errors.New("kubectl apply --server-side would fail, since the file or the cluster's object does not fit the schema")
	}
	var fields []string
	for _, cause := range conflict.ErrStatus.Details.Causes {
		fields = append(fields, fmt.Sprintf("%s (%s)", strings.TrimPrefix(cause.Field, "."), cause.Message))
	}
	return fmt.Errorf("%w on %s. Put the cluster's value in the file, or apply and plan with --force-conflicts", ErrConflict, strings.Join(fields, ", "))
}

// fieldManagers has one for each kind.
var fieldManagers sync.Map

func fieldManagerFor(kind schema.GroupVersionKind) (*managedfields.FieldManager, error) {
	manager, _ := fieldManagers.LoadOrStore(kind, sync.OnceValues(func() (*managedfields.FieldManager, error) {
		types, err := typesOf(kind)
		if err != nil {
			return nil, err
		}
		return managedfields.NewDefaultCRDFieldManager(types, oneVersion{}, oneVersion{}, oneVersion{}, kind, kind.GroupVersion(), "", nil)
	}))
	return manager.(func() (*managedfields.FieldManager, error))()
}

// typesOf needs no schema for a ClusterRole or for metadata: what counts of them merges by key, and their lists whole.
func typesOf(kind schema.GroupVersionKind) (managedfields.TypeConverter, error) {
	model := admission.Schema(kind.Kind)
	if model == nil {
		return managedfields.NewDeducedTypeConverter(), nil
	}
	model.AddExtension("x-kubernetes-group-version-kind", []any{map[string]any{"group": kind.Group, "version": kind.Version, "kind": kind.Kind}})
	metadata := spec.Schema{SchemaProps: spec.SchemaProps{Type: []string{"object"}}}
	metadata.AddExtension("x-kubernetes-preserve-unknown-fields", true)
	finalizers := spec.ArrayProperty(spec.StringProperty())
	finalizers.AddExtension("x-kubernetes-list-type", "set")
	model.SetProperty("metadata", *metadata.SetProperty("finalizers", *finalizers))
	return managedfields.NewTypeConverter(map[string]*spec.Schema{kind.Kind: model}, false)
}

// oneVersion converts, defaults and creates objects of a kind that has one version.
type oneVersion struct{}

func (oneVersion) Default(runtime.Object) {}

func (oneVersion) New(kind schema.GroupVersionKind) (runtime.Object, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	return object, nil
}

func (oneVersion) ConvertToVersion(in runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return in, nil
}

func (oneVersion) Convert(_, _, _ any) error { return errors.ErrUnsupported }

func (oneVersion) ConvertFieldLabel(schema.GroupVersionKind, string, string) (string, string, error) {
	return "", "", errors.ErrUnsupported
}
