package render

import (
	"cmp"
	"encoding/base64"
	"slices"

	sealed "github.com/bitnami/sealed-secrets/pkg/apis/sealedsecrets/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// secrets puts the sealed ones first, since they may hold the others' credentials.
func secrets(in input) []Object {
	var sealedObjects, externalObjects []Object
	for _, secret := range in.Spec.Secrets {
		switch {
		case secret.SealedSecret != nil:
			sealedObjects = append(sealedObjects, sealedSecret(in, secret.Name, secret.SealedSecret))
		case secret.ExternalSecret != nil:
			externalObjects = append(externalObjects, externalSecret(in, secret.Name, secret.ExternalSecret)...)
		}
	}
	return slices.Concat(sealedObjects, externalObjects)
}

func sealedSecret(in input, name string, declared *v1alpha1.SealedSecret) Object {
	var scope sealed.SealingScope
	if err := scope.Set(declared.Scope); err != nil {
		return unrenderable(object.SealedSecret, name, err)
	}
	// The scope is in the template too, as the controller acts only on changes to the spec.
	annotations := sealed.UpdateScopeAnnotations(deliveredAnnotations(in, name), scope)
	// This lets the controller take up a Secret restored from a backup without its owner.
	annotations[sealed.SealedSecretManagedAnnotation] = "true"
	obj := newObject(object.SealedSecret, name, &sealed.SealedSecret{
		ObjectMeta: metav1.ObjectMeta{Annotations: sealed.UpdateScopeAnnotations(nil, scope)},
		Spec: sealed.SealedSecretSpec{
			EncryptedData: overlay(declared.EncryptedData, nil),
			Template: sealed.SecretTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: in.labels(), Annotations: annotations},
				Type:       secretType(declared.SecretType),
			},
		},
	})
	obj.DeliversSecret = true
	return obj
}

func deliveredAnnotations(in input, name string) map[string]string {
	return map[string]string{v1alpha1.AnnotationDelivered: in.Name + "/" + name}
}

func secretType(declared v1alpha1.SecretType) corev1.SecretType {
	return cmp.Or(corev1.SecretType(declared), corev1.SecretTypeOpaque)
}

// SecretValues lists the credentials and ciphertexts in a spec, which no message may repeat.
func SecretValues(spec *v1alpha1.UserConfigSpec) []string {
	var values []string
	for _, secret := range spec.Secrets {
		if secret.SealedSecret != nil {
			for _, ciphertext := range secret.SealedSecret.EncryptedData {
				values = append(values, string(ciphertext))
			}
		}
		if secret.ExternalSecret != nil && secret.ExternalSecret.Credentials != nil {
			credentials := secret.ExternalSecret.Credentials
			for _, value := range []string{credentials.AccessKey, credentials.SecretKey} {
				values = append(values, value, base64.StdEncoding.EncodeToString([]byte(value)))
			}
		}
	}
	return values
}
