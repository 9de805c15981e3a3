package olm

import (
	"context"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/uninstall"
)

const (
	// annotationUninstallOf on the manager's account lists the UIDs of the CSVs that an uninstall is about.
	annotationUninstallOf = v1alpha1.Domain + "/uninstall-of"
	// subscriptionTimeout covers a console that deletes the Subscription and the CSV side by side.
	subscriptionTimeout = 10 * time.Second
)

// requestedUninstall calls off a request that was about other CSVs than those
// that stay: OLM keeps the account, with its annotations, for a quick reinstall.
func (h *hook) requestedUninstall(ctx context.Context, staying []*csv) (uninstall.Policy, error) {
	account := h.account()
	err := h.editMetadata(ctx, account, func() bool {
		about := account.Annotations[annotationUninstallOf]
		if about == "" || !slices.ContainsFunc(staying, func(version *csv) bool { return !strings.Contains(about, string(version.UID)) }) {
			return false
		}
		delete(account.Annotations, annotationUninstallOf)
		delete(account.Annotations, v1alpha1.AnnotationUninstall)
		return true
	})
	return uninstall.Requested(account), err
}

func (i installation) recordUninstallOf(ctx context.Context, versions []*csv) error {
	account := i.account()
	return client.IgnoreNotFound(i.editMetadata(ctx, account, func() bool {
		about := account.Annotations[annotationUninstallOf]
		all := about
		for _, version := range versions {
			if !strings.Contains(all, string(version.UID)) {
				all = strings.TrimSpace(all + " " + string(version.UID))
			}
		}
		metav1.SetMetaDataAnnotation(&account.ObjectMeta, annotationUninstallOf, all)
		return all != about
	}))
}

// beginUninstall returns the policy in force, which is the CLI's if that came first.
func (h *hook) beginUninstall(ctx context.Context, leaving []*csv) (uninstall.Policy, error) {
	if err := h.recordUninstallOf(ctx, leaving); err != nil {
		return "", err
	}
	if requested, err := h.requestedUninstall(ctx, nil); err != nil || requested != "" {
		return requested, err
	}
	policy := h.policy
	// Deleting only the CSV is a common way to unstick OLM, and must not cost any data.
	if policy == uninstall.Clean {
		if gone, err := h.subscriptionGoes(ctx); err != nil {
			return "", err
		} else if !gone {
			policy = uninstall.Orphan
		}
	}
	log.FromContext(ctx).Info("The ClusterServiceVersion is deleted and none replaces it, so the uninstall begins", "policy", policy)
	return policy, uninstall.Begin(ctx, h.api, h.namespace, policy)
}

func (i installation) subscriptionGoes(ctx context.Context) (gone bool, err error) {
	deadline := time.Now().Add(subscriptionTimeout)
	err = wait.PollUntilContextCancel(ctx, progressInterval, true, func(ctx context.Context) (bool, error) {
		subscription, err := i.subscription(ctx)
		gone = subscription == nil || subscription.DeletionTimestamp != nil
		return gone || time.Now().After(deadline), err
	})
	return gone, err
}
