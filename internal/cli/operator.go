package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/tenancy"
)

func operatorNamespaceFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("operator-namespace", "", "Where the operator is installed (default: where its service account is)")
}

// findOperator returns the operator's namespace, which is named if the user knows it.
// It passes over tenants' namespaces, where anyone can make an account of the manager's name.
func findOperator(ctx context.Context, api client.Reader, named string) (string, error) {
	if named != "" {
		return named, nil
	}
	var accounts corev1.ServiceAccountList
	if err := api.List(ctx, &accounts, client.MatchingFields{"metadata.name": tenancy.ManagerAccount}); err != nil {
		return "", err
	}
	var found []string
	for _, account := range accounts.Items {
		namespace := &corev1.Namespace{}
		if err := api.Get(ctx, client.ObjectKey{Name: account.Namespace}, namespace); client.IgnoreNotFound(err) != nil {
			return "", err
		}
		if tenancy.Read(namespace).Owner == "" {
			found = append(found, account.Namespace)
		}
	}
	if len(found) > 1 {
		return "", fmt.Errorf("the operator's account exists in %s; name one with --operator-namespace", strings.Join(found, " and "))
	}
	return append(found, tenancy.DefaultOperatorNamespace)[0], nil
}
