// Package uninstall says how an uninstall is asked for, and what it has left to do. The reconcilers carry it out.
package uninstall

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Policy says what becomes of tenants when the operator or its CRD is removed.
type Policy string

// The uninstall policies.
const (
	Orphan Policy = "orphan"
	Clean  Policy = "clean"
)

// Set implements flag.Value.
func (p *Policy) Set(value string) error {
	if policy := Policy(value); policy != Orphan && policy != Clean {
		return fmt.Errorf("must be %s or %s", Orphan, Clean)
	}
	*p = Policy(value)
	return nil
}

// ForNamespaces returns what the policy does to a namespace, and nothing for no policy.
func (p Policy) ForNamespaces() v1alpha1.DeletionPolicy {
	switch p {
	case "":
		return ""
	case Clean:
		return v1alpha1.DeletionPolicyDelete
	default:
		return v1alpha1.DeletionPolicyOrphan
	}
}

func (p *Policy) String() string { return string(*p) }

// Type implements pflag.Value.
func (p *Policy) Type() string { return "orphan|clean" }

// Step is what is left to do for one namespace of a tenant. A tenant's steps follow each other, with home's first.
type Step struct {
	Tenant string `json:"tenant"`
	// Namespace is empty for a tenant that has none.
	Namespace string `json:"namespace,omitempty"`
	// Deletes says that the namespace goes, with all in it.
	Deletes bool `json:"deletes"`
	// InGracePeriod says that the UserConfig is gone already.
	InGracePeriod bool `json:"inGracePeriod,omitempty"`
}

// Begin tells the manager that runs in that namespace, also after a
// restart, to let go of every tenant by the given policy and to take on no more.
func Begin(ctx context.Context, api client.Client, namespace string, policy Policy) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var account corev1.ServiceAccount
		if err := api.Get(ctx, client.ObjectKey{Namespace: namespace, Name: tenancy.ManagerAccount}, &account); err != nil {
			return err
		}
		metav1.SetMetaDataAnnotation(&account.ObjectMeta, v1alpha1.AnnotationUninstall, string(policy))
		// A manager of 0.1.0 sees the account only with our label. Helm's stays, since Helm deletes only what has it.
		if account.Labels[v1alpha1.LabelManagedBy] != "Helm" {
			metav1.SetMetaDataLabel(&account.ObjectMeta, v1alpha1.LabelManagedBy, v1alpha1.ManagedBy)
		}
		return api.Update(ctx, &account)
	})
}

// Requested returns the policy that Begin left on the manager's account, if any.
func Requested(account metav1.Object) Policy {
	if account == nil {
		return ""
	}
	switch requested := Policy(account.GetAnnotations()[v1alpha1.AnnotationUninstall]); requested {
	case "", Clean:
		return requested
	default:
		return Orphan
	}
}
