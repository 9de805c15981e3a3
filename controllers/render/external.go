package render

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
)

// login is where a store finds its credentials.
type login struct {
	accessKey, secretKey keyRef
	hasAccessKey         bool
	// objects must be made for it; after and readsSecret are as in Object.
	objects     []Object
	after       []kinds.Ref
	readsSecret string
	// content is the credentials or their ciphertext, as far as the spec shows them.
	content []string
}

// externalSecret renders no store for an entry with a problem, so one that
// exists is pruned, while the ExternalSecret and its Secret stay.
func externalSecret(in input, name string, declared *v1alpha1.ExternalSecret) []Object {
	objects, err := externalObjects(in, name, declared)
	if err != nil {
		cause := fmt.Errorf("%s.secrets[%s].externalSecret.%w", in.LastLayer(), name, err)
		return []Object{unrenderable(kinds.ExternalSecret, name, cause)}
	}
	return objects
}

func externalObjects(in input, name string, declared *v1alpha1.ExternalSecret) ([]Object, error) {
	login, err := loginFor(in, name, declared)
	if err != nil {
		return nil, err
	}
	source, err := sourceFor(declared, login, in.ExternalSecretHosts)
	if err != nil {
		return nil, err
	}
	refresh, err := cmp.Or(declared.RefreshInterval, "1h").Parse()
	if err != nil {
		return nil, fmt.Errorf("refreshInterval: %w", err)
	}
	inputs := digest(append(login.content, string(toJSON(source.provider)))...)

	store, err := untyped(kinds.SecretStore, name, &storeSpec{Provider: source.provider})
	if err != nil {
		return nil, err
	}
	store.Body.SetAnnotations(map[string]string{v1alpha1.AnnotationInputs: inputs})
	store.After, store.ReadsSecret = login.after, login.readsSecret

	spec := &externalSecretSpec{RefreshInterval: refresh.String(), SecretStoreRef: storeRef{Kind: "SecretStore", Name: name}}
	spec.Target = target{Name: name, CreationPolicy: "Owner", DeletionPolicy: "Retain", Template: template{
		Type: secretType(declared.SecretType), EngineVersion: "v2", MergePolicy: "Replace",
		Metadata: templateMetadata{
			Labels:      in.labels(),
			Annotations: overlay(deliveredAnnotations(in, name), map[string]string{v1alpha1.AnnotationInputs: inputs}),
		},
	}}
	remote := remoteRef{Key: source.key, Property: declared.Property, ConversionStrategy: "Default", DecodingStrategy: "None", MetadataPolicy: "None"}
	if declared.Key == "" {
		spec.DataFrom = []dataFrom{{Extract: remote}}
	} else {
		spec.Data = []data{{SecretKey: string(declared.Key), RemoteRef: remote}}
	}
	secret, err := untyped(kinds.ExternalSecret, name, spec)
	if err != nil {
		return nil, err
	}
	secret.After, secret.DeliversSecret = []kinds.Ref{store.Ref}, true
	return append(login.objects, store, secret), nil
}

func loginFor(in input, name string, declared *v1alpha1.ExternalSecret) (login, error) {
	switch {
	case declared.Credentials != nil:
		return inlineLogin(name, declared), nil
	case declared.CredentialsRef == nil:
		return login{}, errors.New("credentialsRef: is required")
	}
	ref := declared.CredentialsRef
	found := login{
		accessKey:    keyRef{Name: string(ref.Name), Key: cmp.Or(string(ref.AccessKeyFrom), "accessKey")},
		secretKey:    keyRef{Name: string(ref.Name), Key: cmp.Or(string(ref.SecretKeyFrom), "secretKey")},
		hasAccessKey: ref.AccessKeyFrom != "",
	}
	all := in.Config.Spec.Secrets
	i := slices.IndexFunc(all, func(secret v1alpha1.Secret) bool { return secret.Name == string(ref.Name) })
	if i < 0 {
		found.readsSecret = string(ref.Name)
		return found, nil
	}
	if all[i].SealedSecret == nil {
		return login{}, fmt.Errorf("credentialsRef: %q is itself external; name a sealed secret or a Secret of the tenant's own", ref.Name)
	}
	values := all[i].SealedSecret.EncryptedData
	if values[found.secretKey.Key] == "" {
		return login{}, fmt.Errorf("credentialsRef: the sealed secret %q has no key %q; add it, or name another in secretKeyFrom", ref.Name, found.secretKey.Key)
	}
	found.hasAccessKey = found.hasAccessKey || values[found.accessKey.Key] != ""
	found.after = []kinds.Ref{{Kind: kinds.SealedSecret, Name: string(ref.Name)}}
	found.content = []string{string(values[found.accessKey.Key]), string(values[found.secretKey.Key])}
	return found, nil
}

// inlineLogin names its Secret after the endpoint, so that a store which is
// not yet updated never sends the new credentials to the old address.
func inlineLogin(name string, declared *v1alpha1.ExternalSecret) login {
	credentials := declared.Credentials
	secretName := "zoperator-" + name + "-" + digest(string(declared.Provider), declared.Endpoint)[:8]
	secret := &corev1.Secret{Type: corev1.SecretTypeOpaque, Data: map[string][]byte{"secretKey": []byte(credentials.SecretKey)}}
	if credentials.AccessKey != "" {
		secret.Data["accessKey"] = []byte(credentials.AccessKey)
	}
	object := newObject(kinds.Secret, secretName, secret)
	return login{
		accessKey: keyRef{Name: secretName, Key: "accessKey"}, secretKey: keyRef{Name: secretName, Key: "secretKey"},
		hasAccessKey: credentials.AccessKey != "",
		objects:      []Object{object}, after: []kinds.Ref{object.Ref},
		content: []string{credentials.AccessKey, credentials.SecretKey},
	}
}

func untyped[Spec any](kind *kinds.Kind, name string, spec *Spec) (Object, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(spec)
	body := kind.New().(*unstructured.Unstructured)
	body.Object["spec"] = content
	return newObject(kind, name, body), err
}

func digest(parts ...string) string {
	sum := sha256.Sum256(toJSON(parts))
	return fmt.Sprintf("%x", sum[:8])
}
