package cluster

import (
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// +kubebuilder:rbac:groups=flowcontrol.apiserver.k8s.io,resources=flowschemas,verbs=create
// +kubebuilder:rbac:groups=flowcontrol.apiserver.k8s.io,resources=flowschemas,verbs=get;update;delete,resourceNames=zoperator-revocations

// revocationsPrecedence comes just before Kubernetes' own FlowSchema for service accounts, so an admin's usually wins.
const revocationsPrecedence = 8900

// revocationFlowSchema exempts from the API server's priority and fairness what a revocation reads and writes, and the leader's lease.
// Idle service accounts keep some 70 seats there, and get more only every 10 s, so requests that hang in a webhook would hold up
// all others. The manager's own workers bound these requests.
func revocationFlowSchema(operatorNamespace string) *unstructured.Unstructured {
	rule := func(group string, resources []string, verbs ...string) flowcontrolv1.ResourcePolicyRule {
		return flowcontrolv1.ResourcePolicyRule{
			Verbs: verbs, APIGroups: []string{group}, Resources: resources, ClusterScope: true, Namespaces: []string{flowcontrolv1.NamespaceEvery},
		}
	}
	return untypedAs(flowcontrolv1.SchemeGroupVersion.WithKind("FlowSchema"), &flowcontrolv1.FlowSchema{
		ObjectMeta: metav1.ObjectMeta{Name: "zoperator-revocations"},
		Spec: flowcontrolv1.FlowSchemaSpec{
			PriorityLevelConfiguration: flowcontrolv1.PriorityLevelConfigurationReference{Name: flowcontrolv1.PriorityLevelConfigurationNameExempt},
			MatchingPrecedence:         revocationsPrecedence,
			Rules: []flowcontrolv1.PolicyRulesWithSubjects{{
				Subjects: []flowcontrolv1.Subject{{
					Kind:           flowcontrolv1.SubjectKindServiceAccount,
					ServiceAccount: &flowcontrolv1.ServiceAccountSubject{Namespace: operatorNamespace, Name: tenancy.ManagerAccount},
				}},
				ResourceRules: []flowcontrolv1.ResourcePolicyRule{
					rule(rbacv1.GroupName, []string{"rolebindings", "roles"}, "get", "update", "delete"),
					rule(networkingv1.GroupName, []string{"networkpolicies"}, "get", "update"),
					rule(v1alpha1.GroupVersion.Group, []string{"userconfigs"}, "get"),
					rule(v1alpha1.GroupVersion.Group, []string{"tenantprofiles"}, "get", "list"),
					rule(corev1.GroupName, []string{"namespaces"}, "get"),
					rule(coordinationv1.GroupName, []string{"leases"}, "get", "update"),
				},
			}},
		},
	})
}

// KeepFlowSchema makes that of revocations as declared. An OLM bundle cannot hold it.
func (c *Cluster) KeepFlowSchema(ctx context.Context, operatorNamespace string) error {
	_, err := c.keepPolicy(ctx, revocationFlowSchema(operatorNamespace), always)
	return err
}
