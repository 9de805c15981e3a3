package fleet

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/paging"
)

// TokenSecret is a Secret with a service account's token that never expires. Whoever has once read it keeps that account's access.
type TokenSecret struct {
	Namespace      string `json:"namespace"`
	Name           string `json:"name"`
	ServiceAccount string `json:"serviceAccount"`
}

func (s TokenSecret) String() string {
	return "Secret/" + s.Name + " in " + s.Namespace + " holds a token of the service account " + s.ServiceAccount + " that never expires"
}

// TokenSecrets lists those of a namespace, or of all if it is empty. It reads no token.
func TokenSecrets(ctx context.Context, api client.Reader, namespace string) (found []TokenSecret, _ error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	err := paging.Each(ctx, api, list, func(secret *metav1.PartialObjectMetadata) {
		found = append(found, TokenSecret{secret.Namespace, secret.Name, secret.Annotations[corev1.ServiceAccountNameKey]})
	}, client.InNamespace(namespace), client.MatchingFields{"type": string(corev1.SecretTypeServiceAccountToken)})
	return found, err
}
