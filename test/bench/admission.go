package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/test/harness"
)

const (
	mostBaselineRatio, mostPolicyRatio = 1.25, 1.5
	// outside is a namespace that is no tenant's, and has all else that a pod's admission goes by.
	outside          = "outside"
	admissionSamples = 2000
)

func fullPolicy() *v1alpha1.Policy {
	return &v1alpha1.Policy{
		Registries: []string{"docker.io/library", "registry.example.com/base", "registry.example.com/{tenant}"}, Hostnames: []string{"*.{tenant}.example.com"},
		StorageClasses: []v1alpha1.ClassName{"standard"}, IngressClasses: []v1alpha1.ClassName{"public"}, PriorityClasses: []v1alpha1.ClassName{},
		RuntimeClasses: []v1alpha1.ClassName{"", "sandbox"}, DeviceClasses: []v1alpha1.ClassName{},
		ServiceTypes: []string{"ClusterIP"}, NodeSelector: map[string]v1alpha1.NodeLabelValue{"pool": "shared"}, Tolerations: []string{"dedicated"},
	}
}

// policyTenant has no quota, which would refuse every pod where nothing counts it.
func policyTenant(i int) *v1alpha1.UserConfig {
	config := tenant(i)
	config.Spec.ResourceQuota, config.Spec.Profile, config.Spec.ServiceAccounts = nil, "", []v1alpha1.ServiceAccount{{Name: "default"}}
	config.Spec.Policy = fullPolicy()
	return config
}

func plainTenant(i int) *v1alpha1.UserConfig {
	config := policyTenant(i)
	config.Spec.Policy = nil
	return config
}

// runBaseline measures what the baseline adds to the admission of a pod, and then the holding of host names.
func runBaseline(ctx context.Context, profiles string) error {
	fmt.Println("\nA pod's admission under the baseline")
	return withCluster(ctx, func(cluster *harness.Cluster) error {
		f := &fleet{Cluster: cluster, profiles: profiles}
		return errors.Join(f.compareAdmission(ctx, plainTenant, mostBaselineRatio), f.measureHosts(ctx))
	})
}

func runPolicy(ctx context.Context, profiles string) error {
	fmt.Println("\nA pod's admission under a full policy and the baseline")
	return withCluster(ctx, func(cluster *harness.Cluster) error {
		return (&fleet{Cluster: cluster, profiles: profiles}).compareAdmission(ctx, policyTenant, mostPolicyRatio)
	})
}

// compareAdmission times a pod in a tenant's namespace and outside, among few tenants and among many.
func (f *fleet) compareAdmission(ctx context.Context, config func(int) *v1alpha1.UserConfig, mostRatio float64) (missed error) {
	if err := errors.Join(f.restart(ctx), f.makeOutside(ctx)); err != nil {
		return err
	}
	for _, size := range []int{10, 1000} {
		if err := errors.Join(f.growTo(ctx, size, config), f.limitOutsideAs(ctx, config(1).NamespaceName())); err != nil {
			return err
		}
		var profiling errgroup.Group
		profiling.Go(func() error { return f.saveCPUProfiles(ctx, 4) })
		without, with, err := f.admitPods(ctx, config(1).NamespaceName(), config(1).Name)
		if err := errors.Join(err, profiling.Wait()); err != nil {
			return err
		}
		row(fmt.Sprint(size, " tenants"), "%.2f ms outside, %.2f ms inside: %.2f x", without, with, with/without)
		if with/without > mostRatio {
			missed = fmt.Errorf("a pod's admission takes over %.2f times as long as outside", mostRatio)
		}
	}
	return missed
}

func (f *fleet) makeOutside(ctx context.Context) error {
	return errors.Join(
		f.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: outside, Labels: map[string]string{object.PodSecurityEnforce: "baseline"}}}),
		client.IgnoreAlreadyExists(f.Client.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: outside, Name: "default"}})))
}

// limitOutsideAs copies a tenant's LimitRange, whose defaults make a pod larger whatever the admission policies do.
func (f *fleet) limitOutsideAs(ctx context.Context, namespace string) error {
	var limits corev1.LimitRange
	if err := f.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: render.GuardrailName}, &limits); err != nil {
		return err
	}
	limits.ObjectMeta = metav1.ObjectMeta{Namespace: outside, Name: limits.Name}
	return client.IgnoreAlreadyExists(f.Client.Create(ctx, &limits))
}

func (f *fleet) admitPods(ctx context.Context, namespace, tenant string) (without, with float64, _ error) {
	return f.admit(ctx, admissionSamples, func(i int) client.Object { return webPod([]string{outside, namespace}[i], tenant) })
}

// growTo adds tenants, and waits until the manager is idle.
func (f *fleet) growTo(ctx context.Context, size int, config func(int) *v1alpha1.UserConfig) error {
	first := f.size
	f.size = size
	_, err := f.create(ctx, first, config)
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
func (f *fleet) admit(ctx context.Context, samples int, object func(int) client.Object) (without, with float64, _ error) {
	var times [2][]float64
	for sample := range 2 * samples {
		next, start := object(sample%2), time.Now()
		if err := f.Client.Create(ctx, next, client.DryRunAll); err != nil {
			return 0, 0, err
		}
		times[sample%2] = append(times[sample%2], time.Since(start).Seconds()*1000)
	}
	return quantile(times[0], 0.5), quantile(times[1], 0.5), nil
}
