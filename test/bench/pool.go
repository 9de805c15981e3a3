package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
)

const (
	slowestLoan = 3 * time.Second
	leastUsable = 0.95
	loanSamples = 7
	// requestsMade has every verb, and so the renewal of a watch too.
	requestsMade = `rest_client_requests_total\{.*\}`
)

func pooledTeam(i int) *v1alpha1.UserConfig {
	config := team(i)
	config.Spec.Profile, config.Spec.ResourceQuota, config.Spec.LimitRange = "", nil, nil
	config.Spec.BudgetSharing, config.Spec.Budget = v1alpha1.SharingPooled, v1alpha1.Quota{"requests.cpu": "10", "pods": "100"}
	return config
}

func runPool(ctx context.Context, teams int) error {
	fmt.Printf("\n%d teams of five namespaces with pooled budgets, %d cores\n", teams, runtime.NumCPU())
	cluster, err := harness.Start(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	if err := startControllers(ctx, cluster, "serviceaccount-controller", "replicaset-controller", "statefulset-controller", "job-controller"); err != nil {
		return err
	}
	f := &fleet{Cluster: cluster, size: teams}
	onboarded, err := f.onboard(ctx, pooledTeam)
	if err != nil {
		return err
	}
	row("all Active", "%s; peak %.0f MiB, %.1f writes for a team", onboarded.timing, onboarded.peakMiB, onboarded.writes)
	missed := f.measurePoolsAtRest(ctx)
	for i, kind := range []string{"ReplicaSet", "StatefulSet", "Job"} {
		var seconds []float64
		for sample := range loanSamples {
			// Each namespace begins with 2 CPUs.
			took, err := f.timePods(ctx, pooledTeam((i*loanSamples+sample)%teams).DerivedNamespace("dev"), kind, 1, "8")
			if err != nil {
				return err
			}
			seconds = append(seconds, took.Seconds())
		}
		row("from a "+kind+"'s refusal to its pod", "median %.2f s, worst %.2f s, of %d", quantile(seconds, 0.5), quantile(seconds, 1), loanSamples)
		if quantile(seconds, 0.5) > slowestLoan.Seconds() {
			missed = errors.Join(missed, fmt.Errorf("a %s waits over %s for a loan", kind, slowestLoan))
		}
	}
	return errors.Join(missed, f.measureUsable(ctx, pooledTeam(teams-1).DerivedNamespace("test")), f.measureWideLoan(ctx))
}

func (f *fleet) measurePoolsAtRest(ctx context.Context) error {
	const rest = 40 * time.Second
	err := f.awaitIdle(ctx, f.size)
	before, errBefore := f.manager.Metrics(ctx)
	time.Sleep(rest)
	after, errAfter := f.manager.Metrics(ctx)
	requests := sum(after, requestsMade) - sum(before, requestsMade)
	if row("requests in 40 s at rest", "%.0f", requests); requests > 0 {
		err = errors.Join(err, errors.New("pooled teams make requests at rest"))
	}
	return errors.Join(err, errBefore, errAfter)
}

// timePods lasts from a workload's creation, which its controller follows with the first refusal, until a watch has shown that many pods.
func (f *fleet) timePods(ctx context.Context, namespace, kind string, count int32, cpu string) (time.Duration, error) {
	name := strings.ToLower(kind)
	metadata, selector := metav1.ObjectMeta{Namespace: namespace, Name: name}, &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: selector.MatchLabels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{
		Name: "c", Image: "none", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu)}},
	}}}}
	once := *template.DeepCopy()
	once.Spec.RestartPolicy = corev1.RestartPolicyNever
	workload := map[string]client.Object{
		"ReplicaSet":  &appsv1.ReplicaSet{ObjectMeta: metadata, Spec: appsv1.ReplicaSetSpec{Replicas: &count, Selector: selector, Template: template}},
		"StatefulSet": &appsv1.StatefulSet{ObjectMeta: metadata, Spec: appsv1.StatefulSetSpec{Replicas: &count, Selector: selector, Template: template}},
		"Job":         &batchv1.Job{ObjectMeta: metadata, Spec: batchv1.JobSpec{Parallelism: &count, Template: once}},
	}[kind]
	var seen int32
	return f.timeWatch(ctx, &corev1.PodList{}, client.InNamespace(namespace), func() error { return f.Client.Create(ctx, workload) }, func(event watch.Event) bool {
		if event.Type == watch.Added {
			seen++
		}
		return seen == count
	})
}

// measureUsable times most of the budget in one namespace, which then asks for twice all of it.
func (f *fleet) measureUsable(ctx context.Context, namespace string) error {
	const all = 100
	took, err := f.timePods(ctx, namespace, "ReplicaSet", leastUsable*all, "100m")
	if err != nil {
		return err
	}
	_, err = f.Kubectl(ctx, "", "scale", "--namespace", namespace, "replicaset/replicaset", fmt.Sprint("--replicas=", 2*all))
	var pods corev1.PodList
	err = errors.Join(err, await(ctx, "the whole budget", func(ctx context.Context) (bool, error) {
		err := f.Client.List(ctx, &pods, client.InNamespace(namespace))
		return len(pods.Items) >= all, err
	}))
	row("one namespace", "has 95%% of the budget after %.1f s, and then %d pods of %d", took.Seconds(), len(pods.Items), all)
	return err
}

func (f *fleet) measureWideLoan(ctx context.Context) error {
	config := pooledTeam(f.size)
	for i := len(config.Spec.Namespaces); i < mostEntries; i++ {
		config.Spec.Namespaces = append(config.Spec.Namespaces, v1alpha1.NamespaceEntry{Name: fmt.Sprint("n", i)})
	}
	if err := errors.Join(f.add(ctx, config), f.awaitIdle(ctx, 0)); err != nil {
		return err
	}
	took, err := f.timePods(ctx, config.DerivedNamespace("dev"), "ReplicaSet", 1, "8")
	row("a loan of 80% from 64 siblings", "%.2f s", took.Seconds())
	return err
}
