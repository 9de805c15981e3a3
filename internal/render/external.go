package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// externalSecret renders no store for an entry with a problem, so one that
// exists is pruned, while the ExternalSecret and its Secret stay.
func externalSecret(in input, name string, declared *v1alpha1.ExternalSecret) []Object {
	objects, err := externalObjects(in, name, declared)
	if err != nil {
		cause := fmt.Errorf("%s.secrets[%s].externalSecret.%w", in.LastLayer(), name, err)
		return []Object{unrenderable(object.ExternalSecret, name, cause)}
	}
	return objects
}

func externalObjects(in input, name string, declared *v1alpha1.ExternalSecret) ([]Object, error) {
	if ref := declared.ClusterStoreRef; ref != nil {
		secret, err := fetching(in, name, declared, storeRef{Kind: "ClusterSecretStore", Name: string(ref.Name)}, declared.SecretPath, digest(string(ref.Name)))
		return []Object{secret}, err
	}
	login, err := loginFor(in, name, declared)
	if err != nil {
		return nil, err
	}
	source, err := sourceFor(declared, login, in.ExternalSecretHosts)
	if err != nil {
		return nil, err
	}
	inputs := digest(append(login.content, string(toJSON(source.provider)))...)
	store, err := untyped(object.SecretStore, name, &storeSpec{Provider: source.provider})
	if err != nil {
		return nil, err
	}
	store.Body.SetAnnotations(map[string]string{v1alpha1.AnnotationInputs: inputs})
	store.After, store.ReadsSecret = login.after, login.readsSecret
	secret, err := fetching(in, name, declared, storeRef{Kind: "SecretStore", Name: name}, source.key, inputs)
	secret.After = []object.Ref{store.Ref}
	return append(login.objects, store, secret), err
}

// fetching renders the ExternalSecret that fetches the key from the store.
func fetching(in input, name string, declared *v1alpha1.ExternalSecret, store storeRef, key, inputs string) (Object, error) {
	refresh, err := cmp.Or(declared.RefreshInterval, "1h").Parse()
	if err != nil {
		return Object{}, fmt.Errorf("refreshInterval: %w", err)
	}
	spec := &externalSecretSpec{RefreshInterval: refresh.String(), SecretStoreRef: store}
	// Newer releases of External Secrets would not even fetch after an edit.
	if refresh == 0 {
		spec.RefreshPolicy = "OnChange"
	}
	spec.Target = target{Name: name, CreationPolicy: "Owner", DeletionPolicy: "Retain", Template: secretTemplate{
		Type: secretType(declared.SecretType), EngineVersion: "v2", MergePolicy: "Replace",
		Metadata: templateMetadata{
			Labels:      in.labels(),
			Annotations: overlay(deliveredAnnotations(in, name), map[string]string{v1alpha1.AnnotationInputs: inputs}),
		},
	}}
	remote := remoteRef{Key: key, Property: declared.Property, ConversionStrategy: "Default", DecodingStrategy: "None", MetadataPolicy: "None"}
	if declared.Key == "" {
		spec.DataFrom = []dataFrom{{Extract: remote}}
	} else {
		spec.Data = []data{{SecretKey: string(declared.Key), RemoteRef: remote}}
	}
	secret, err := untyped(object.ExternalSecret, name, spec)
	secret.DeliversSecret = true
	return secret, err
}

func untyped[Spec any](kind *object.Kind, name string, spec *Spec) (Object, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(spec)
	body := kind.New().(*unstructured.Unstructured)
	body.Object["spec"] = content
	return newObject(kind, name, body), err
}

func digest(parts ...string) string {
	sum := sha256.Sum256(toJSON(parts))
	return fmt.Sprintf("%x", sum[:8])
}
