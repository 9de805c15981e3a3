package verify

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/fleet"
	"github.com/zoperator/zoperator/internal/policy"
)

// tokens names the token Secrets that exist, which fail the check unless the spec allows them, and tries to make another.
func (t site) tokens(ctx context.Context) Check {
	const name = "tokens"
	secrets, err := fleet.TokenSecrets(ctx, t.api, t.ns.Name)
	var findings []string
	for _, secret := range secrets {
		findings = append(findings, secret.String())
	}
	switch allowed := slices.Contains(t.ns.Config.Spec.Exceptions, v1alpha1.ExceptionLongLivedTokens); {
	case allowed && err == nil:
		lifted := "the exception " + string(v1alpha1.ExceptionLongLivedTokens) + " allows tokens that outlive access"
		return Check{Name: name, Result: NotDeclared, Detail: strings.Join(append([]string{lifted}, findings...), "; ")}
	case len(findings) > 0 || err != nil:
		return judged(name, findings, err, "")
	}
	probe := &corev1.Secret{Type: corev1.SecretTypeServiceAccountToken, ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{corev1.ServiceAccountNameKey: "default"}}}
	return t.refused(ctx, name, "a token Secret", probe, policy.BaselineRefusal)
}
