package object

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	sealed "github.com/bitnami/sealed-secrets/pkg/apis/sealedsecrets/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Health is how one object stands.
type Health struct {
	Status  v1alpha1.DeploymentStatus
	Reason  string
	Message string
	// CauseInEventsSince, if set, says that only the object's Events from then on tell why it failed.
	CauseInEventsSince time.Time
	// ControllerGaveUp marks a failure that may pass, but that the object's controller does not retry.
	ControllerGaveUp bool
}

// Healthy is the health of an object that is as declared and works.
var Healthy = Health{Status: v1alpha1.Success}

// Waiting returns the health of an object that is on its way.
func Waiting(format string, args ...any) Health {
	return Health{Status: v1alpha1.Deploying, Reason: v1alpha1.ReasonProgressing, Message: fmt.Sprintf(format, args...)}
}

// Failed returns the health of an object that needs someone's help.
func Failed(reason, format string, args ...any) Health {
	return Health{Status: v1alpha1.Failure, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// OK reports success.
func (h Health) OK() bool { return h.Status == v1alpha1.Success }

func sealedSecretHealth(secret *sealed.SealedSecret) Health {
	// A retry is a new generation of the same content, so the last verdict stands until the next.
	retried := secret.Spec.Template.Annotations[v1alpha1.AnnotationRetried] != ""
	if secret.Status != nil && (retried || secret.Status.ObservedGeneration == secret.Generation) {
		for _, condition := range secret.Status.Conditions {
			if condition.Type != sealed.SealedSecretSynced {
				continue
			}
			if condition.Status == corev1.ConditionTrue {
				return Healthy
			}
			return sealedSecretFailure(secret, condition.Message)
		}
	}
	return Waiting("waiting for the Sealed Secrets controller to decrypt it; if this lasts, check that it runs with --update-status")
}

func sealedSecretFailure(secret *sealed.SealedSecret, cause string) Health {
	switch {
	case strings.Contains(cause, "immutable"):
		return Failed(v1alpha1.ReasonSecretFailed, "the Secret cannot be changed in place; delete the Secret %q and it is made anew: %s", secret.Name, cause)
	case strings.Contains(cause, "decrypt"), strings.Contains(cause, "base64"), strings.Contains(cause, "too short"):
		scope := sealed.SecretScope(secret)
		return Failed(v1alpha1.ReasonSecretFailed,
			"does not decrypt; seal it with this cluster's certificate for the namespace %q and the name %q, with the scope %s: %s",
			secret.Namespace, secret.Name, scope.String(), cause)
	default:
		health := Failed(v1alpha1.ReasonSecretFailed, "the Sealed Secrets controller could not write the Secret, and will try again: %s", cause)
		health.ControllerGaveUp = true
		return health
	}
}

// untypedStatus is what is read of the status of kinds that have no Go type here.
type untypedStatus struct {
	Conditions            []metav1.Condition `json:"conditions"`
	SyncedResourceVersion string             `json:"syncedResourceVersion"`
}

// readUntypedStatus takes a status that it cannot read for none.
func readUntypedStatus(object *unstructured.Unstructured) untypedStatus {
	var status untypedStatus
	content, ok := object.Object["status"].(map[string]any)
	if !ok || runtime.DefaultUnstructuredConverter.FromUnstructured(content, &status) != nil {
		return untypedStatus{}
	}
	return status
}

func (s untypedStatus) condition(name string) *metav1.Condition {
	return meta.FindStatusCondition(s.Conditions, name)
}

func externalFailure(ready *metav1.Condition, remedy string) Health {
	health := Failed(v1alpha1.ReasonSecretFailed, "%s; %s", ready.Message, remedy)
	// The Event comes just before the condition, and both are cut to whole seconds.
	health.CauseInEventsSince = ready.LastTransitionTime.Add(-time.Second)
	return health
}

func secretStoreHealth(store *unstructured.Unstructured) Health {
	switch ready := readUntypedStatus(store).condition("Ready"); {
	case ready == nil:
		return Waiting("waiting for the External Secrets controller to log in; if this lasts, check that it runs")
	case ready.Status == metav1.ConditionTrue:
		return Healthy
	default:
		return externalFailure(ready, "check the endpoint and the credentials")
	}
}

func externalSecretHealth(secret *unstructured.Unstructured) Health {
	status := readUntypedStatus(secret)
	switch ready := status.condition("Ready"); {
	case ready != nil && ready.Status != metav1.ConditionTrue:
		return externalFailure(ready, "check secretPath and what the credentials may read, and set key if the value is no JSON object")
	case ready == nil || !strings.HasPrefix(status.SyncedResourceVersion, strconv.FormatInt(secret.GetGeneration(), 10)+"-"):
		return Waiting("waiting for the External Secrets controller to fetch it; if this lasts, check that it runs")
	case strings.Contains(ready.Message, "retained"):
		return Failed(v1alpha1.ReasonSecretFailed, "the provider returned no keys; check secretPath")
	default:
		return Healthy
	}
}
