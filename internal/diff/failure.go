package diff

import (
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// ErrStale says that a pass was based on something that has changed since.
var ErrStale = errors.New("changed meanwhile")

// Refused reports whether the API server would fail the same request again.
func Refused(err error) bool {
	// A new quota refuses what it counts until its controller has done the counting.
	if err == nil || strings.Contains(err.Error(), "status unknown for quota") {
		return false
	}
	// Server-side apply answers an unknown field, or a value of the wrong type, with the code 500.
	if strings.Contains(err.Error(), "failed to create typed patch object") || DeniedByWebhook(err) {
		return true
	}
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsMethodNotSupported(err) || TooLarge(err)
}

// DeniedByWebhook reports whether an admission webhook has answered with a no. Some, such as Capsule's, give that the code 500.
func DeniedByWebhook(err error) bool {
	return err != nil && strings.Contains(err.Error(), `" denied the request`)
}

// TooLarge reports whether an object did not fit. The API server passes on etcd's and gRPC's errors as its own, with code 500.
func TooLarge(err error) bool {
	return err != nil && (apierrors.IsRequestEntityTooLargeError(err) ||
		strings.Contains(err.Error(), "etcdserver: request is too large") || strings.Contains(err.Error(), "message larger than max"))
}

// Failure is the health of an object that a request to verb it failed for. With willRetry, an error that may pass counts as progress.
func Failure(verb string, err error, willRetry bool) object.Health {
	switch {
	case Refused(err):
		return object.Failed(v1alpha1.ReasonRequestFailed,
			"the API server refused to %s it; change the spec or what refuses it, and the operator tries again: %v", verb, err)
	case willRetry || errors.Is(err, ErrStale):
		return object.Waiting("could not %s it yet, and will try again: %v", verb, err)
	default:
		return object.Failed(v1alpha1.ReasonRequestFailed,
			"requests to %s it keep failing; check the API server and its admission webhooks: %v", verb, err)
	}
}
