package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/controllers"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/internal/uninstall"
)

// runHelmHook is the chart's pre-delete hook. It carries out the uninstall policy, with the manager running or not.
func runHelmHook(ctx context.Context, cluster *cluster.Cluster, settings *settings) error {
	logger := ctrl.Log.WithValues("release", settings.helmRelease)
	var account corev1.ServiceAccount
	if err := cluster.API.Get(ctx, client.ObjectKey{Namespace: settings.Namespace, Name: tenancy.ManagerAccount}, &account); err != nil {
		return err
	}
	// Whoever applies the output of helm template also runs its hooks, and must lose no tenant by that.
	if uninstalling, err := helmIsUninstalling(ctx, cluster.API, &account, settings.helmRelease); err != nil {
		return fmt.Errorf("reading Helm's record of the release: %w", err)
	} else if !uninstalling {
		logger.Info("Helm is not uninstalling this release, so the hook does nothing")
		return nil
	}
	// As under OLM, the policy of an earlier zoperator uninstall wins.
	policy := cmp.Or(uninstall.Requested(&account), settings.UninstallPolicy)
	logger.Info("Helm is uninstalling the operator, so the uninstall begins", "policy", policy)
	if err := uninstall.Begin(ctx, cluster.API, settings.Namespace, policy); err != nil {
		return err
	}
	uninstaller := controllers.NewUninstaller(cluster, settings.Namespace, policy)
	uninstaller.UsernamePrefix = &settings.UsernamePrefix
	return uninstaller.Run(ctx)
}

// helmIsUninstalling goes by the labels of Helm's latest record, which is a Secret or a ConfigMap. An uninstall that was called off
// leaves an earlier one that says so too. Flux keeps the records in the HelmRelease's namespace, unless it is told otherwise, and names that on what it installs.
func helmIsUninstalling(ctx context.Context, api client.Reader, account *corev1.ServiceAccount, release string) (uninstalling bool, _ error) {
	latest := 0
	for _, namespace := range slices.Compact([]string{account.Namespace, cmp.Or(account.Labels["helm.toolkit.fluxcd.io/namespace"], account.Namespace)}) {
		for _, kind := range []string{"SecretList", "ConfigMapList"} {
			records := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}}
			if err := api.List(ctx, records, client.InNamespace(namespace), client.MatchingLabels{"owner": "helm", "name": release}); err != nil {
				return false, err
			}
			for _, record := range records.Items {
				if revision, _ := strconv.Atoi(record.Labels["version"]); revision > latest {
					latest, uninstalling = revision, record.Labels["status"] == "uninstalling"
				}
			}
		}
	}
	return uninstalling, nil
}
