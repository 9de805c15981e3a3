// Package apply predicts what kubectl apply makes of an object that exists. It runs kubectl's and the API server's
// own merge code, and so needs no right to write.
package apply

import (
	"errors"
	"fmt"
	"maps"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
)

// Options are kubectl apply's flags.
type Options struct {
	ServerSide, ForceConflicts bool
	FieldManager               string
}

// Stored is an object of the cluster, in JSON. Decoded, a fleet would take ten times the memory.
type Stored []byte

// Store keeps what applying goes by. It changes the object.
func Store(object *unstructured.Unstructured) (Stored, error) {
	dropServerFields(object)
	return json.Marshal(object.Object)
}

// dropServerFields lets the output of kubectl get stand for a file, however old it is.
func dropServerFields(object *unstructured.Unstructured) {
	delete(object.Object, "status")
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "namespace"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
}

// Onto returns the object that applying the manifest leaves, before defaults and validation. Both are JSON.
func (o Options) Onto(stored Stored, manifest []byte) ([]byte, error) {
	present, file := &unstructured.Unstructured{}, &unstructured.Unstructured{}
	if err := json.Unmarshal(stored, &present.Object); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(manifest, &file.Object); err != nil {
		return nil, err
	}
	dropServerFields(file)
	unstructured.RemoveNestedField(file.Object, "metadata", "managedFields")
	if o.ServerSide {
		return o.serverSide(present, file)
	}
	return clientSide(present, file, stored)
}

func clientSide(present, file *unstructured.Unstructured, stored Stored) ([]byte, error) {
	lastApplied := present.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	// kubectl always sends this annotation, so a file that drops its last own one does not take the others with it.
	annotations := map[string]any{}
	own, _, _ := unstructured.NestedFieldNoCopy(file.Object, "metadata", "annotations")
	if given, isMap := own.(map[string]any); isMap {
		maps.Copy(annotations, given)
	} else if own != nil {
		return nil, errors.New("metadata.annotations must be a mapping")
	}
	annotations[corev1.LastAppliedConfigAnnotation] = ""
	if err := unstructured.SetNestedField(file.Object, annotations, "metadata", "annotations"); err != nil {
		return nil, err
	}
	modified, err := json.Marshal(file.Object)
	if err != nil {
		return nil, err
	}
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch([]byte(lastApplied), modified, stored)
	if err != nil {
		// The library's own message quotes the object, with its secrets.
		return nil, fmt.Errorf("kubectl apply would fail, since it cannot merge the file with the cluster's annotation %s", corev1.LastAppliedConfigAnnotation)
	}
	return jsonpatch.MergePatch(stored, patch)
}
