package policy

import (
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const (
	// BaselineRefusal begins each of the baseline's refusals.
	BaselineRefusal = "the tenants' baseline refuses this: "
	// LongestToken is below the 3,607 s that the API server may stretch to a year.
	LongestToken = time.Hour
)

// StampExceptions lists on a Namespace the rules that are lifted in it.
func StampExceptions(namespace *metav1.ObjectMeta, exceptions []v1alpha1.Exception) {
	names := make([]string, len(exceptions))
	for i, exception := range exceptions {
		names[i] = string(exception)
	}
	if slices.Sort(names); len(names) > 0 {
		metav1.SetMetaDataAnnotation(namespace, v1alpha1.AnnotationExceptions, strings.Join(names, ","))
	}
}

// BaselinePolicy returns the rules that hold in every tenant's namespace.
func BaselinePolicy(revision string) Denial {
	tokens := matching("", "serviceaccounts/token")
	tokens.Operations = []admissionv1.OperationType{admissionv1.Create}
	match := labelled(Baseline.Label(), tokens, matching("", "secrets"), Baseline.canaryRule())
	match.NamespaceSelector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: Baseline.Label(), Operator: metav1.LabelSelectorOpExists}}}

	var v variables
	v.add("revision", "'%s'", revision)
	// To name another account in a token Secret is to make a new one.
	v.add("ofSecret", `dyn(object).?type.orValue('') != '%s' ||
		oldObject != null && dyn(object).metadata.?annotations[?'%s'] == dyn(oldObject).metadata.?annotations[?'%[2]s'] ? '' :
		'a Secret of the type %[1]s holds a token that never expires; use kubectl create token, or the token that Kubernetes gives a pod'`,
		corev1.SecretTypeServiceAccountToken, corev1.ServiceAccountNameKey)
	v.add("ofToken", `request.userInfo.username.startsWith('system:serviceaccount:' + request.namespace + ':') ?
			'a service account may ask for no token in its own namespace, since it could renew its access for ever; use the token that Kubernetes gives a pod' :
		dyn(object).spec.expirationSeconds > %d ?
			'a token of ' + string(dyn(object).spec.expirationSeconds) + ' s could outlive your access; ask for 1h or less' : ''`, int(LongestToken.Seconds()))
	// A kubelet holds no cluster-wide right, and asks for a little more than an hour.
	v.add("exempt", `request.resource.resource == 'serviceaccounts' && (request.userInfo.username.startsWith('system:node:') ||
		authorizer.group('').resource('serviceaccounts').subresource('token').check('create').allowed())`)
	v.add("broken", "request.resource.resource == 'secrets' ? variables.ofSecret : request.resource.resource == 'serviceaccounts' ? variables.ofToken : ''")
	v.add("problem", `variables.broken == '' || '%s' in namespaceObject.metadata.?annotations[?'%s'].orValue('').split(',') ? '' :
		"%s" + variables.broken + '. Or ask a platform admin to add %[1]s to the exceptions of the UserConfig'`,
		v1alpha1.ExceptionLongLivedTokens, v1alpha1.AnnotationExceptions, BaselineRefusal)
	return denial(Baseline.Name(), match, v, Baseline.canaryValidation()).exempting()
}
