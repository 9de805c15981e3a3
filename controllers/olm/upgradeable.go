package olm

import (
	"context"
	"fmt"

	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	"github.com/operator-framework/operator-lib/conditions"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/zoperator/zoperator/internal/uninstall"
)

// Reasons of the Upgradeable condition.
const (
	ReasonServing      = "Serving"
	ReasonUninstalling = "Uninstalling"
)

// reportUpgradeable ignores how tenants stand: an upgrade may be what a failing one needs.
func (i installation) reportUpgradeable(ctx context.Context, uninstall uninstall.Policy) error {
	status, reason, message := metav1.ConditionTrue, ReasonServing, "No uninstall is under way"
	if uninstall != "" {
		status, reason, message = metav1.ConditionFalse, ReasonUninstalling, fmt.Sprintf("An uninstall with the policy %s has begun", uninstall)
	}
	condition, err := conditions.InClusterFactory{Client: i.api}.NewCondition(operatorsv2.ConditionType(operatorsv2.Upgradeable))
	if err != nil {
		return err
	}
	if current, err := condition.Get(ctx); err == nil && current.Status == status && current.Message == message {
		return nil
	}
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		return condition.Set(ctx, status, conditions.WithReason(reason), conditions.WithMessage(message))
	})
}
