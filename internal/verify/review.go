package verify

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
)

// subject is one of the tenant's users, groups or service accounts.
type subject struct{ rbacv1.Subject }

func (s subject) String() string {
	return s.Kind + " " + strings.TrimPrefix(s.Namespace+"/"+s.Name, "/")
}

// identity is who the API server would see. A user's own groups are not known here.
func (s subject) identity() (name string, groups []string) {
	switch s.Kind {
	case rbacv1.GroupKind:
		return "zoperator-verify", []string{s.Name, user.AllAuthenticated}
	case rbacv1.ServiceAccountKind:
		return serviceaccount.MakeUsername(s.Namespace, s.Name), append(serviceaccount.MakeGroupNames(s.Namespace), user.AllAuthenticated)
	default:
		return s.Name, []string{user.AllAuthenticated}
	}
}

// isNamedBy counts the groups that every user or every service account is in only if everyone is set.
func (s subject) isNamedBy(subjects []rbacv1.Subject, bindingNamespace string, everyone bool) bool {
	name, groups := s.identity()
	return slices.ContainsFunc(subjects, func(named rbacv1.Subject) bool {
		switch named.Kind {
		case rbacv1.GroupKind:
			return slices.Contains(groups, named.Name) && (everyone || named.Name != user.AllAuthenticated && named.Name != serviceaccount.AllServiceAccountsGroup)
		case rbacv1.ServiceAccountKind:
			if named.Namespace == "" {
				named.Namespace = bindingNamespace
			}
			return serviceaccount.MakeUsername(named.Namespace, named.Name) == name
		default:
			return named.Name == name
		}
	})
}

// question is an access review, and the finding if the answer is yes.
type question struct {
	subject
	action  authorizationv1.ResourceAttributes
	finding string
}

// action reads text such as "create deployments.apps" or "get nodes/proxy".
func action(text, namespace string) authorizationv1.ResourceAttributes {
	attributes := authorizationv1.ResourceAttributes{Namespace: namespace}
	verb, target, _ := strings.Cut(text, " ")
	target, attributes.Subresource, _ = strings.Cut(target, "/")
	attributes.Resource, attributes.Group, _ = strings.Cut(target, ".")
	attributes.Verb = verb
	return attributes
}

func (t *trial) may(ctx context.Context, s subject, action authorizationv1.ResourceAttributes) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{ResourceAttributes: &action}}
	review.Spec.User, review.Spec.Groups = s.identity()
	err := t.api.Create(ctx, review)
	return review.Status.Allowed, err
}

// ask returns the findings of the questions that are answered yes, in their order.
func (t *trial) ask(ctx context.Context, questions []question) ([]string, error) {
	findings := make([]string, len(questions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i, q := range questions {
		group.Go(func() error {
			allowed, err := t.may(ctx, q.subject, q.action)
			if allowed {
				findings[i] = q.String() + " " + q.finding
			}
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(findings, func(finding string) bool { return finding == "" }), err
}
