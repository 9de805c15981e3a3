package main

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/test/harness"
)

const (
	mostBaselineRatio = 1.25
	// outside is a namespace that is no tenant's, and has all else that a pod's admission goes by.
	outside = "outside"
)

func plainTenant(i int) *v1alpha1.UserConfig {
	config := policyTenant(i)
	config.Spec.Policy = nil
	return config
}

// runBaseline measures what the baseline adds to the admission of a pod, and then the holding of host names.
func runBaseline(ctx context.Context) error {
	fmt.Println("\nA pod's admission under the baseline")
	return withCluster(ctx, func(cluster *harness.Cluster) (missed error) {
		f := &fleet{Cluster: cluster}
		err := errors.Join(f.restart(ctx),
			f.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: outside, Labels: map[string]string{object.PodSecurityEnforce: "baseline"}}}),
			f.Client.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: outside, Name: "default"}}))
		if err != nil {
			return err
		}
		for _, size := range []int{10, 1000} {
			if err := f.growTo(ctx, size, plainTenant); err != nil {
				return err
			}
			without, with, err := f.admit(ctx, func(sample int) client.Object {
				return webPod([]string{outside, plainTenant(0).NamespaceName()}[sample], "web")
			})
			if err != nil {
				return err
			}
			row(fmt.Sprint(size, " tenants"), "%.2f ms without, %.2f ms with: %.2f times", without, with, with/without)
			if with/without > mostBaselineRatio {
				missed = fmt.Errorf("the baseline makes a pod's admission over %.2f times as slow", mostBaselineRatio)
			}
		}
		return errors.Join(missed, f.measureHosts(ctx))
	})
}
