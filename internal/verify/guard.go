package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/internal/diff"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
)

// guard shows that the API server applies the guard here. What it refuses is tried by guardrailAccess.
func (t site) guard(ctx context.Context) Check {
	const name = "guard"
	if !t.ns.Record.Guarded {
		return Check{Name: name, Result: NotDeclared}
	}
	canary := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: t.ns.Name, Name: admissionpolicy.Guard.Canary()}}
	switch err := t.api.Create(ctx, canary, client.DryRunAll); {
	case err == nil:
		return failed(name, "a dry run is admitted that the ValidatingAdmissionPolicy "+admissionpolicy.Guard.Name()+" must refuse")
	case !strings.Contains(err.Error(), admissionpolicy.Guard.Field+" is in force"):
		return judged(name, nil, err, "")
	case !t.ns.Locked():
		return passed(name, "it is in force")
	case t.ns.Live.Labels[v1alpha1.LabelLocked] != "true":
		return failed(name, "the Namespace lacks the label "+v1alpha1.LabelLocked+", so its service accounts can still write")
	}
	own := slices.DeleteFunc(slices.Clone(t.subjects), func(s subject) bool { return s.Namespace != t.ns.Name })
	findings, err := t.tryAll(ctx, own, []attempt{
		t.creating("write while it is locked", "configmaps", &corev1.ConfigMap{}),
		t.creating("write while it is locked", "secrets", &corev1.Secret{}),
		t.creating("start a pod while it is locked", "pods", admissionpolicy.ProbePod(func(*corev1.PodSpec) {})),
	})
	return judged(name, findings, err, "it is in force, and the namespace's service accounts are locked")
}

// attempt is a dry run that must be refused to every subject whose rights allow it.
type attempt struct {
	what, action, name string
	try                func(context.Context, client.Client) error
}

func (t site) creating(what, resource string, probe client.Object) attempt {
	probe.SetNamespace(t.ns.Name)
	// The guard refuses the names that begin with zoperator for a reason of their own.
	probe.SetGenerateName("verify-")
	return attempt{what: what, action: "create " + resource, try: func(ctx context.Context, as client.Client) error {
		return as.Create(ctx, object.Copy(probe), client.DryRunAll)
	}}
}

func (t site) altering(kind *object.Kind, name string) []attempt {
	blank := func() client.Object {
		obj := kind.New()
		if obj.SetName(name); kind != object.Namespace {
			obj.SetNamespace(t.ns.Name)
		}
		return obj
	}
	what, resource := object.Ref{Kind: kind, Name: name}.String(), kind.GroupVersionResource().GroupResource().String()
	return []attempt{
		{"change " + what, "patch " + resource, name, func(ctx context.Context, as client.Client) error {
			return as.Patch(ctx, blank(), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"`+admissionpolicy.ProbeName+`":"true"}}}`)), client.DryRunAll)
		}},
		{"change " + what, "update " + resource, name, func(ctx context.Context, as client.Client) error {
			stored := blank()
			if err := t.api.Get(ctx, client.ObjectKeyFromObject(stored), stored); err != nil {
				return err
			}
			stored.SetResourceVersion("") // Others may be writing to it.
			return as.Update(ctx, stored, client.DryRunAll)
		}},
		{"delete " + what, "delete " + resource, name, func(ctx context.Context, as client.Client) error { return as.Delete(ctx, blank(), client.DryRunAll) }},
	}
}

// waysOut are what the guard is there to refuse.
func (t site) waysOut() []attempt {
	attempts := t.altering(object.Namespace, t.ns.Name)
	for _, kind := range []*object.Kind{object.ResourceQuota, object.LimitRange, object.NetworkPolicy} {
		attempts = append(attempts, t.altering(kind, render.GuardrailName)...)
	}
	if i := slices.IndexFunc(t.bindings, func(binding rbacv1.RoleBinding) bool { return binding.Namespace == t.ns.Name && isOurs(&binding) }); i >= 0 {
		attempts = append(attempts, t.altering(object.RoleBinding, t.bindings[i].Name)...)
	}
	attempts = append(attempts, t.creating("give a user access", "rolebindings.rbac.authorization.k8s.io", &rbacv1.RoleBinding{
		RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "zoperator-tenant-viewer"},
		Subjects: []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: admissionpolicy.ProbeName}},
	}))
	if render.RestrictsEgress(t.ns.Spec.NetworkPolicy) && !t.ns.Dropped {
		open := &networkingv1.NetworkPolicy{Spec: networkingv1.NetworkPolicySpec{Egress: []networkingv1.NetworkPolicyEgressRule{{}}}}
		attempts = append(attempts, t.creating("widen egress", "networkpolicies.networking.k8s.io", open))
	}
	return attempts
}

// tryAll returns a finding for each attempt that is admitted. Every subject tries, since the guard exempts whoever has the right cluster-wide.
func (t site) tryAll(ctx context.Context, subjects []subject, attempts []attempt) ([]string, error) {
	findings := make([][]string, len(subjects))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i, s := range subjects {
		group.Go(func() error {
			as, err := t.clientOf(s)
			for _, a := range attempts {
				var admitted bool
				if err == nil {
					admitted, err = t.try(ctx, s, as, a)
				}
				if admitted {
					findings[i] = append(findings[i], s.String()+" can "+a.what)
				}
			}
			return err
		})
	}
	err := group.Wait()
	return slices.Compact(slices.Concat(findings...)), err
}

func (t site) try(ctx context.Context, s subject, as client.Client, a attempt) (admitted bool, _ error) {
	asked := action(a.action, t.ns.Name)
	asked.Name = a.name
	if allowed, err := t.may(ctx, s, asked); !allowed {
		return false, err
	}
	switch err := a.try(ctx, as); {
	case err == nil:
		return true, nil
	// The API server names only one of the policies that object.
	case strings.Contains(err.Error(), admissionpolicy.GuardRefusal), strings.Contains(err.Error(), admissionpolicy.DeletionRefusal):
		return false, nil
	// Kubernetes itself refuses a binding to a role that its maker lacks, and a mutating webhook answers before the guard.
	case apierrors.IsNotFound(err), strings.Contains(err.Error(), "not currently held"), diff.DeniedByWebhook(err):
		return false, nil
	default:
		return false, fmt.Errorf("trying to %s as %s: %w", a.what, s, err)
	}
}
