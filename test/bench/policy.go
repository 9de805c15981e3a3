package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
)

const (
	mostAdmissionMS = 3
	// admissionNoiseMS is how far two medians of the same setting lie apart.
	admissionNoiseMS = 0.3
	admissionSamples = 2000
)

func fullPolicy() *v1alpha1.Policy {
	return &v1alpha1.Policy{
		Registries: []string{"docker.io/library", "registry.example.com/base", "registry.example.com/{tenant}"}, Hostnames: []string{"*.{tenant}.example.com"},
		StorageClasses: []v1alpha1.ClassName{"standard"}, IngressClasses: []v1alpha1.ClassName{"public"}, PriorityClasses: []v1alpha1.ClassName{},
		ServiceTypes: []string{"ClusterIP"}, NodeSelector: map[string]v1alpha1.NodeLabelValue{"pool": "shared"}, Tolerations: []string{"dedicated"},
	}
}

// policyTenant has no quota, which would refuse every pod where nothing counts it. The first has no policy.
func policyTenant(i int) *v1alpha1.UserConfig {
	config := tenant(i)
	config.Spec.ResourceQuota, config.Spec.Profile, config.Spec.ServiceAccounts = nil, "", []v1alpha1.ServiceAccount{{Name: "default"}}
	if i > 0 {
		config.Spec.Policy = fullPolicy()
	}
	return config
}

// runPolicy measures what a full policy adds to the admission of a pod, among few tenants and among many.
func runPolicy(ctx context.Context) error {
	fmt.Println("\nA pod's admission under a full policy")
	return withCluster(ctx, func(cluster *harness.Cluster) error {
		f := &fleet{Cluster: cluster}
		if err := f.restart(ctx); err != nil {
			return err
		}
		var added []float64
		for _, size := range []int{10, 1000} {
			start := time.Now()
			if err := f.growTo(ctx, size, policyTenant); err != nil {
				return err
			}
			took := time.Since(start)
			without, with, err := f.admit(ctx, func(i int) client.Object { return webPod(policyTenant(i).NamespaceName(), policyTenant(i).Name) })
			if err != nil {
				return err
			}
			added = append(added, with-without)
			row(fmt.Sprintf("%d tenants, made in %.1f s", size, took.Seconds()), "%.2f ms without, %.2f ms with: %.2f ms more", without, with, with-without)
		}
		if max(added[0], added[1]) > mostAdmissionMS || added[1] > added[0]+admissionNoiseMS {
			return fmt.Errorf("a policy adds over %d ms, or more among many tenants than among few", mostAdmissionMS)
		}
		return nil
	})
}

// growTo adds tenants, and waits until the manager is idle.
func (f *fleet) growTo(ctx context.Context, size int, config func(int) *v1alpha1.UserConfig) error {
	first := f.size
	f.size = size
	if err := inParallel(ctx, size-first, func(ctx context.Context, i int) error { return f.Client.Create(ctx, config(first+i)) }); err != nil {
		return err
	}
	err := inParallel(ctx, size, func(ctx context.Context, i int) error { return f.awaitActive(ctx, config(i).Name) })
	return errors.Join(err, f.awaitIdle(ctx, size))
}

func webPod(namespace, tenant string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "web"}, Spec: corev1.PodSpec{
		InitContainers: []corev1.Container{{Name: "init", Image: "busybox"}},
		Containers:     []corev1.Container{{Name: "web", Image: "registry.example.com/" + tenant + "/web:1"}, {Name: "proxy", Image: "registry.example.com/base/proxy:1"}},
		NodeSelector:   map[string]string{"pool": "shared"},
		Tolerations:    []corev1.Toleration{{Key: "dedicated", Operator: corev1.TolerationOpExists}},
	}}
}

// admit makes dry runs of the objects 0 and 1 in turn, and returns the medians in milliseconds.
func (f *fleet) admit(ctx context.Context, object func(int) client.Object) (without, with float64, _ error) {
	var times [2][]float64
	for sample := range 2 * admissionSamples {
		next, start := object(sample%2), time.Now()
		if err := f.Client.Create(ctx, next, client.DryRunAll); err != nil {
			return 0, 0, err
		}
		times[sample%2] = append(times[sample%2], time.Since(start).Seconds()*1000)
	}
	return quantile(times[0], 0.5), quantile(times[1], 0.5), nil
}
