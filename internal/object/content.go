package object

import (
	"cmp"
	"slices"

	sealed "github.com/bitnami/sealed-secrets/pkg/apis/sealedsecrets/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func copyUntypedSpec(live, desired *unstructured.Unstructured) {
	live.Object["spec"] = desired.Object["spec"]
}

// copySealedSpec keeps the mark of a retry for as long as nothing else changes.
func copySealedSpec(live, desired *sealed.SealedSecret) {
	unmarked := live.Spec.DeepCopy()
	delete(unmarked.Template.Annotations, v1alpha1.AnnotationRetried)
	if !equality.Semantic.DeepEqual(*unmarked, desired.Spec) {
		live.Spec = desired.Spec
	}
}

// mergeAccount keeps the pull secrets that others added, and their order: the list is atomic,
// and a controller that injects into it would otherwise fight us for ever.
func mergeAccount(live, desired *corev1.ServiceAccount) {
	live.AutomountServiceAccountToken = cmp.Or(desired.AutomountServiceAccountToken, live.AutomountServiceAccountToken)
	former := sets.New(splitList(live.Annotations[v1alpha1.AnnotationPullSecrets])...)
	live.ImagePullSecrets = slices.DeleteFunc(live.ImagePullSecrets, func(secret corev1.LocalObjectReference) bool {
		return former.Has(secret.Name) && !slices.Contains(desired.ImagePullSecrets, secret)
	})
	for _, secret := range desired.ImagePullSecrets {
		if !slices.Contains(live.ImagePullSecrets, secret) {
			live.ImagePullSecrets = append(live.ImagePullSecrets, secret)
		}
	}
}

func narrowRole(live, desired *rbacv1.Role) {
	var kept []rbacv1.PolicyRule
	for _, rule := range desired.Rules {
		single := rule
		rule.Verbs = slices.DeleteFunc(slices.Clone(rule.Verbs), func(verb string) bool {
			single.Verbs = []string{verb}
			granted, _ := validation.Covers(live.Rules, []rbacv1.PolicyRule{single})
			return !granted
		})
		if len(rule.Verbs) > 0 {
			kept = append(kept, rule)
		}
	}
	desired.Rules = kept
}

func narrowBinding(live, desired *rbacv1.RoleBinding) {
	desired.Subjects = slices.DeleteFunc(desired.Subjects, func(subject rbacv1.Subject) bool {
		return live.RoleRef != desired.RoleRef || !slices.Contains(live.Subjects, subject)
	})
}
