package status

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
)

const (
	longestMessage = 900
	// messageBudget keeps a status in which everything fails within what etcd stores.
	messageBudget = 128 << 10
)

// wording gives the secret values of the spec and of the copies, longest first, or what a shorter one leaves of a longer one would show.
type wording func() []string

func newWording(spec *v1alpha1.UserConfigSpec, desired render.Desired) wording {
	return sync.OnceValue(func() []string {
		secrets := render.SecretValues(spec)
		for _, obj := range desired.Objects {
			for _, value := range secretData(obj) {
				secrets = append(secrets, string(value), strings.TrimSpace(string(value)), base64.StdEncoding.EncodeToString(value))
			}
		}
		// Shorter values are words of any sentence, and hiding those would give them away.
		secrets = slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < 8 })
		slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
		return secrets
	})
}

func secretData(obj render.Object) map[string][]byte {
	secret, _ := obj.Body.(*corev1.Secret)
	if applied, is := obj.Body.(*unstructured.Unstructured); is && obj.Kind.GroupKind() == object.Secret.GroupKind() {
		secret = &corev1.Secret{}
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(applied.Object, secret) // The API server stores none that does not convert.
	}
	if secret == nil {
		return nil
	}
	return secret.Data
}

// fit makes a message fit to be shown. Others' messages, such as an admission policy's, may quote an object.
func (w wording) fit(message string, limit int) string {
	if message == "" {
		return ""
	}
	for _, secret := range w() {
		message = strings.ReplaceAll(message, secret, "[redacted]")
	}
	return shorten(message, limit)
}

func shorten(message string, limit int) string {
	message = strings.Join(strings.Fields(message), " ")
	if len(message) > limit {
		message = message[:limit] + "..."
	}
	return strings.ToValidUTF8(message, "")
}
