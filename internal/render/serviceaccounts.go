package render

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// Shared reports whether Kubernetes itself makes the object in every
// namespace. The operator adds to such an object, and never deletes it.
func Shared(ref object.Ref) bool {
	return ref.Kind == object.ServiceAccount && ref.Name == "default"
}

func serviceAccounts(declared []v1alpha1.ServiceAccount) []Object {
	objects := make([]Object, 0, len(declared))
	for _, entry := range declared {
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Annotations: overlay(entry.Annotations, nil)}}
		for _, name := range entry.ImagePullSecrets {
			account.ImagePullSecrets = append(account.ImagePullSecrets, corev1.LocalObjectReference{Name: string(name)})
		}
		listPullSecrets(account)
		objects = append(objects, newObject(object.ServiceAccount, string(entry.Name), account))
	}
	return objects
}

// listPullSecrets records which entries are ours, to be told from injected ones later.
func listPullSecrets(account *corev1.ServiceAccount) {
	var names []string
	for _, secret := range account.ImagePullSecrets {
		names = append(names, secret.Name)
	}
	if len(names) > 0 {
		metav1.SetMetaDataAnnotation(&account.ObjectMeta, v1alpha1.AnnotationPullSecrets, strings.Join(names, ","))
	}
}
