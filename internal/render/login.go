package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// login is where a store finds its credentials.
type login struct {
	accessKey, secretKey keyRef
	hasAccessKey         bool
	// objects must be made for it; after and readsSecret are as in Object.
	objects     []Object
	after       []object.Ref
	readsSecret string
	// content is the credentials or their ciphertext, as far as the spec shows them.
	content []string
	// annotations are those of the service account, if the spec declares it.
	annotations map[string]v1alpha1.AnnotationValue
}

func loginFor(in input, name string, declared *v1alpha1.ExternalSecret) (login, error) {
	switch {
	case declared.Credentials != nil:
		return inlineLogin(name, declared), nil
	case declared.ServiceAccountRef != nil:
		return accountLogin(in, declared)
	case declared.CredentialsRef == nil:
		return login{}, errors.New("credentialsRef: is required")
	}
	ref := declared.CredentialsRef
	found := login{
		accessKey:    keyRef{Name: string(ref.Name), Key: cmp.Or(string(ref.AccessKeyFrom), "accessKey")},
		secretKey:    keyRef{Name: string(ref.Name), Key: cmp.Or(string(ref.SecretKeyFrom), "secretKey")},
		hasAccessKey: ref.AccessKeyFrom != "",
	}
	all := in.Spec.Secrets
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
	found.after = []object.Ref{{Kind: object.SealedSecret, Name: string(ref.Name)}}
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
	obj := newObject(object.Secret, secretName, secret)
	return login{
		accessKey: keyRef{Name: secretName, Key: "accessKey"}, secretKey: keyRef{Name: secretName, Key: "secretKey"},
		hasAccessKey: credentials.AccessKey != "",
		objects:      []Object{obj}, after: []object.Ref{obj.Ref},
		content: []string{credentials.AccessKey, credentials.SecretKey},
	}
}

// accountLogin digests the account's annotations, so that a new cloud role is tried at once.
func accountLogin(in input, declared *v1alpha1.ExternalSecret) (found login, _ error) {
	switch ref, provider := declared.ServiceAccountRef, declared.Provider; {
	case provider == v1alpha1.ProviderVault && ref.Role == "":
		return found, errors.New("serviceAccountRef.role: is required for vault; give the role of its Kubernetes auth")
	case declared.Vault != nil && declared.Vault.Auth != "":
		return found, errors.New("vault.auth: is only for credentials; leave it out with serviceAccountRef")
	case ref.Role != "" && provider != v1alpha1.ProviderVault && provider != v1alpha1.ProviderAWS:
		return found, fmt.Errorf("serviceAccountRef.role: is only for vault and aws; for %s, name the identity in the account's annotations", provider)
	case ref.Cluster != nil && provider != v1alpha1.ProviderGCP:
		return found, errors.New("serviceAccountRef.cluster: is only for gcp")
	}
	for _, account := range in.Spec.ServiceAccounts {
		if account.Name == declared.ServiceAccountRef.Name {
			found.after, found.content = []object.Ref{{Kind: object.ServiceAccount, Name: string(account.Name)}}, []string{string(toJSON(account.Annotations))}
			found.annotations = account.Annotations
		}
	}
	return found, nil
}

func accountOf(ref *v1alpha1.ServiceAccountRef) accountRef {
	return accountRef{Name: string(ref.Name), Audiences: ref.Audiences}
}
