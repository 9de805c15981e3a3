package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
)

const leastLead = 3

// comparedTenant gets what a capsuleTenant does: a quota, a limit range, a network policy, two bindings and two allow-lists.
func comparedTenant(i int) *v1alpha1.UserConfig {
	config := tenant(i)
	config.Spec.Profile, config.Spec.ResourceQuota = "", quota()
	config.Spec.Policy = &v1alpha1.Policy{Registries: []string{"registry.example.com"}, NodeSelector: fullPolicy().NodeSelector}
	return config
}

const capsuleTenant = `{apiVersion: capsule.clastix.io/v1beta2, kind: Tenant, metadata: {name: %[1]s}, spec: {
	owners: [{kind: User, name: %[1]s, clusterRoles: [view, edit]}],
	resourceQuotas: {scope: Namespace, items: [{hard: {requests.cpu: "2", requests.memory: 4Gi, pods: "20"}}]},
	limitRanges: {items: [{limits: [{type: Container, max: {cpu: "2", memory: 2Gi}, default: {cpu: 500m, memory: 512Mi}}]}]},
	networkPolicies: {items: [{podSelector: {}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {}}]}]}]},
	containerRegistries: {allowed: [registry.example.com]}, nodeSelector: {pool: shared}}}`

// contender is one operator, and a way to run it.
type contender struct {
	name string
	// start returns the work that makes one tenant.
	start func(context.Context, *fleet) (onboard func(ctx context.Context, i int) error, _ error)
	// movedFrom has two of its tenants moved in after the last run.
	movedFrom  bool
	onboarding timings
	admission  []float64
}

// runCapsule times the real Capsule and the manager by the same watches. Capsule listens on every address, so run it in a network namespace.
func runCapsule(ctx context.Context, runs int) error {
	_, errManager := harness.Program(ctx, "manager")
	_, errCLI := harness.Program(ctx, "zoperator")
	if err := errors.Join(errManager, errCLI); err != nil {
		return err
	}
	// With its own rate limit, Capsule takes over five minutes for 100 tenants.
	return errors.Join(
		compareWith(ctx, &contender{name: "Capsule as installed", start: startCapsule()}, 20, 1),
		compareWith(ctx, &contender{name: "Capsule, 32 workers and no rate limit", start: startCapsule("--workers=32", "--client-connection-qps=-1"), movedFrom: true}, 100, runs))
}

func compareWith(ctx context.Context, theirs *contender, tenants, runs int) error {
	fmt.Printf("\n%d tenants under zoperator, and under %s\n", tenants, theirs.name)
	ours := &contender{name: "zoperator", start: func(ctx context.Context, f *fleet) (func(context.Context, int) error, error) {
		return func(ctx context.Context, i int) error { return f.Client.Create(ctx, comparedTenant(i)) }, f.restart(ctx)
	}}
	err := inTurn(runs, func(bool) error { return ours.run(ctx, tenants, false) }, func(last bool) error { return theirs.run(ctx, tenants, last && theirs.movedFrom) })
	if err != nil {
		return err
	}
	onboarding, admission := theirs.onboarding.against(ours.name, ours.onboarding), quantile(theirs.admission, 0.5)/quantile(ours.admission, 0.5)
	row("a pod's admission", "%.2f ms against %.2f ms: %.1f x", quantile(theirs.admission, 0.5), quantile(ours.admission, 0.5), admission)
	if min(onboarding, admission) < leastLead {
		return fmt.Errorf("zoperator is not %d times as fast as %s", leastLead, theirs.name)
	}
	return nil
}

func (c *contender) run(ctx context.Context, tenants int, thenMove bool) error {
	cluster, err := harness.Start(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	f := &fleet{Cluster: cluster, size: tenants}
	if err := errors.Join(cluster.InstallCRDs(ctx, harness.CapsuleCRDs), f.makeOutside(ctx), prepare(ctx, cluster, "serviceaccount-controller")); err != nil {
		return err
	}
	onboard, err := c.start(ctx, f)
	if err != nil {
		return err
	}
	ofTenant := func(obj client.Object) bool { return strings.HasPrefix(obj.GetNamespace(), "tenant-") }
	spent, err := timedUntil(ctx, cluster, func(ctx context.Context) error { return inParallel(ctx, f.size, onboard) },
		goal{&rbacv1.RoleBindingList{}, 2 * f.size, ofTenant}, goal{&corev1.LimitRangeList{}, f.size, ofTenant},
		goal{&networkingv1.NetworkPolicyList{}, f.size, ofTenant}, goal{&corev1.ResourceQuotaList{}, f.size, ofTenant})
	if err = errors.Join(err, f.awaitQuiet(ctx)); err != nil {
		return err
	}
	without, with, err := f.admit(ctx, admissionSamples/4, func(i int) client.Object {
		pod := webPod([]string{outside, tenant(0).NamespaceName()}[i], tenant(0).Name)
		pod.Spec.InitContainers[0].Image = "registry.example.com/base/init:1"
		return pod
	})
	row(c.name, "%s; a pod %.2f ms, and %.2f outside", spent, with, without)
	c.onboarding, c.admission = append(c.onboarding, spent), append(c.admission, with)
	if err != nil || !thenMove {
		return err
	}
	return f.timeMoves(ctx)
}

// awaitQuiet keeps what an operator still has to do out of the next measurement.
func (f *fleet) awaitQuiet(ctx context.Context) error {
	return await(ctx, "the cluster to be idle", func(context.Context) (bool, error) {
		spent, err := timed(f.Cluster, func() error { time.Sleep(time.Second); return nil })
		return spent.allCPU() < 0.15, err
	})
}

func startCapsule(flags ...string) func(context.Context, *fleet) (func(context.Context, int) error, error) {
	return func(ctx context.Context, f *fleet) (func(context.Context, int) error, error) {
		_, err := f.StartCapsule(ctx, flags...)
		return func(ctx context.Context, i int) error {
			var manifest unstructured.Unstructured
			if err := yaml.Unmarshal(fmt.Appendf(nil, capsuleTenant, tenant(i).Name), &manifest.Object); err != nil {
				return err
			}
			if err := f.Client.Create(ctx, &manifest); err != nil {
				return err
			}
			return f.createAsOwner(ctx, tenant(i).Name, tenant(i).NamespaceName())
		}, err
	}
}

// createAsOwner tries until Capsule knows the Tenant.
func (f *fleet) createAsOwner(ctx context.Context, name, namespace string) error {
	owner, err := f.As(name, harness.CapsuleUsers)
	if err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, longestRun, true, func(ctx context.Context) (bool, error) {
		return owner.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}) == nil, nil
	})
}

var acceptFlag = regexp.MustCompile(`--accept[= ][0-9a-f,]+`)

// timeMoves moves in a Tenant of one namespace, and one of ten.
func (f *fleet) timeMoves(ctx context.Context) error {
	_, err := f.Kubectl(ctx, "", "patch", "capsuleconfiguration", "default", "--type=merge", `--patch={"spec": {"administrators": [{"kind": "User", "name": "admin"}]}}`)
	for i := range 9 {
		err = errors.Join(err, f.createAsOwner(ctx, tenant(2).Name, fmt.Sprint(tenant(2).Name, "-", i)))
	}
	if err := errors.Join(err, f.restart(ctx), f.awaitQuiet(ctx)); err != nil {
		return err
	}
	for i, size := range []string{"one namespace", "ten namespaces"} {
		command := "migrate capsule --contact lead@example.com " + tenant(i+1).Name
		// A dry run fails on the losses that it names.
		losses, checked, _ := f.zoperator(ctx, command+" --dry-run")
		_, took, err := f.zoperator(ctx, command+" "+acceptFlag.FindString(losses))
		if err != nil {
			return err
		}
		row("zoperator migrate capsule, "+size, "%.1f s, and its dry run %.1f s", took.Seconds(), checked.Seconds())
	}
	return nil
}
