package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/test/harness"
)

const (
	slowestFanOut     = 1.5
	slowestRevocation = 2 * time.Second
	copyName          = "pull"
)

func sharedSecret(edition int) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "registry", Labels: map[string]string{v1alpha1.LabelShareable: "true"}},
		Data:       map[string][]byte{"login": fmt.Appendf(nil, "%01024d", edition)},
	}
}

func defaultProfile() *v1alpha1.TenantProfile {
	return &v1alpha1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: "company"}, Spec: v1alpha1.TenantProfileSpec{
		Default: true, ResourceQuota: v1alpha1.Quota{"services": "0"}, Members: []v1alpha1.Member{{Kind: "Group", Name: "sre", Role: "tester"}},
		Copies: []v1alpha1.Copy{{Kind: "Secret", Namespace: metav1.NamespaceDefault, Name: "registry", As: copyName}},
	}}
}

// fanOut is one change that reaches every tenant. Editions count up from 0.
type fanOut struct {
	name   string
	change func(ctx context.Context, edition int) error
	// last is a list of the kind that is written last in each tenant, under the name lastName.
	last     client.ObjectList
	lastName string
	// written names what the change writes in one tenant, in order.
	written func(namespace string) []client.Object
}

func (f *fleet) profileEdit() fanOut {
	return fanOut{
		name: "an edit to the default profile", last: &corev1.ResourceQuotaList{}, lastName: render.GuardrailName,
		change: func(ctx context.Context, edition int) error {
			return f.Client.Patch(ctx, defaultProfile(), client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"resourceQuota": {"services": "%d"}}}`, edition)))
		},
		written: func(namespace string) []client.Object {
			return []client.Object{
				&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}},
				&corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: render.GuardrailName}},
			}
		},
	}
}

func (f *fleet) rotation() fanOut {
	return fanOut{
		name: "a rotation of a copied Secret", last: &corev1.SecretList{}, lastName: copyName,
		change: func(ctx context.Context, edition int) error { return f.Client.Update(ctx, sharedSecret(edition)) },
		written: func(namespace string) []client.Object {
			return []client.Object{&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: copyName}}}
		},
	}
}

// setEdition takes an object of the edition before.
func setEdition(object client.Object, edition int) {
	switch object := object.(type) {
	case *corev1.Namespace:
		const key = `"services":"`
		record := object.Annotations[v1alpha1.AnnotationProfiles]
		object.Annotations[v1alpha1.AnnotationProfiles] = strings.Replace(record, key+strconv.Itoa(edition-1), key+strconv.Itoa(edition), 1)
	case *corev1.ResourceQuota:
		object.Spec.Hard[corev1.ResourceServices] = *resource.NewQuantity(int64(edition), resource.DecimalSI)
	case *corev1.Secret:
		object.Data = sharedSecret(edition).Data
	}
}

func runCompany(ctx context.Context, runs int, profiles string) error {
	fmt.Printf("\n%d tenants under a default profile with a copied Secret, %d clients, %d cores\n", *scale, clients, runtime.NumCPU())
	// On an older etcd, the API server cannot answer a consistent list from its cache.
	cluster, err := harness.StartWithStreamingLists(ctx, true)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	f := &fleet{Cluster: cluster, size: *scale}
	if err := errors.Join(prepare(ctx, cluster), f.Client.Create(ctx, sharedSecret(0)), f.Client.Create(ctx, defaultProfile())); err != nil {
		return err
	}
	if _, err := f.onboard(ctx, tenant); err != nil {
		return err
	}
	f.profiles = profiles
	return errors.Join(f.compareFanOut(ctx, f.profileEdit(), runs), f.compareFanOut(ctx, f.rotation(), runs))
}

func (f *fleet) compareFanOut(ctx context.Context, out fanOut, runs int) error {
	var times, ratios, strictRatios []float64
	var worst time.Duration
	for run := range runs {
		f.manager.Kill()
		strict, errStrict := f.fanOutByHand(ctx, out, 3*run+1, false)
		floor, err := f.fanOutByHand(ctx, out, 3*run+2, true)
		if err := errors.Join(errStrict, err, f.restartToNoWrite(ctx, 1)); err != nil {
			return fmt.Errorf("%s: %w", out.name, err)
		}
		took, revocation, err := f.fanOutByManager(ctx, out, 3*run+3)
		if err != nil {
			return fmt.Errorf("%s: %w", out.name, err)
		}
		times, worst = append(times, took.Seconds()), max(worst, revocation)
		ratios, strictRatios = append(ratios, took.Seconds()/floor.Seconds()), append(strictRatios, took.Seconds()/strict.Seconds())
	}
	row(out.name, "%.1f s", quantile(times, 0.5))
	const spread = "%.2f x (from %.2f to %.2f)"
	row("  against patches", spread, quantile(ratios, 0.5), quantile(ratios, 0), quantile(ratios, 1))
	row("  against updates, with the reads free", spread, quantile(strictRatios, 0.5), quantile(strictRatios, 0), quantile(strictRatios, 1))
	row("  a revocation meanwhile", "at worst %d ms, of %d", worst.Milliseconds(), runs)
	if quantile(ratios, 0.5) > slowestFanOut || worst > slowestRevocation {
		return fmt.Errorf("%s takes over %.1f times the floor, or a revocation over %s", out.name, slowestFanOut, slowestRevocation)
	}
	return nil
}

// restartToNoWrite shows that the floor has made the very writes that the manager would. The dry runs that prove admission policies count as writes.
func (f *fleet) restartToNoWrite(ctx context.Context, dryRuns float64) error {
	if err := f.restart(ctx); err != nil {
		return err
	}
	err := f.awaitIdle(ctx, f.size)
	metrics, errMetrics := f.manager.Metrics(ctx)
	if more := sum(metrics, writesMade) - dryRuns; more > 0 {
		err = fmt.Errorf("the floor left %.0f writes to the manager", more)
	}
	return errors.Join(err, errMetrics)
}

// fanOutByHand prepares each request before the clock starts. A client that reads nothing has to patch.
func (f *fleet) fanOutByHand(ctx context.Context, out fanOut, edition int, patching bool) (time.Duration, error) {
	writes := make([][]func(context.Context) error, f.size)
	err := inParallel(ctx, f.size, func(ctx context.Context, i int) error {
		for _, object := range out.written(tenant(i).NamespaceName()) {
			if err := f.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
				return err
			}
			from := client.MergeFrom(object.DeepCopyObject().(client.Object))
			setEdition(object, edition)
			patch, err := from.Data(object)
			if err != nil {
				return err
			}
			writes[i] = append(writes[i], func(ctx context.Context) error {
				if patching {
					return f.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
				}
				return f.Client.Update(ctx, object)
			})
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return f.timeFanOut(ctx, out, edition, 0, func(ctx context.Context) error {
		return inParallel(ctx, f.size, func(ctx context.Context, i int) (err error) {
			for _, write := range writes[i] {
				err = errors.Join(err, write(ctx))
			}
			return err
		})
	})
}

// fanOutByManager revokes one tenant's access when a tenth of them have the change.
func (f *fleet) fanOutByManager(ctx context.Context, out fanOut, edition int) (took, revocation time.Duration, err error) {
	var profiling errgroup.Group
	profiling.Go(func() error { return f.saveProfile(ctx, "cpu-"+out.lastName, "profile?seconds=3") })
	took, err = f.timeFanOut(ctx, out, edition, f.size/10, func(ctx context.Context) (err error) {
		revocation, err = f.revoke(ctx, 0)
		return err
	})
	return took, revocation, errors.Join(err, profiling.Wait(), f.awaitIdle(ctx, 2*f.size))
}

// timeFanOut runs from the change until a watch has shown it in every tenant. It starts meanwhile once that many have it.
func (f *fleet) timeFanOut(ctx context.Context, out fanOut, edition, after int, meanwhile func(context.Context) error) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	if err := f.Client.List(ctx, out.last, client.Limit(1)); err != nil {
		return 0, err
	}
	group, ctx := errgroup.WithContext(ctx)
	from := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: out.last.GetResourceVersion()}}
	watcher, err := f.Client.Watch(ctx, out.last, from, client.MatchingFields{"metadata.name": out.lastName})
	if err != nil {
		return 0, err
	}
	defer watcher.Stop()
	start := time.Now()
	if err := out.change(ctx, edition); err != nil {
		return 0, err
	}
	for reached := range f.size {
		if reached == after {
			group.Go(func() error { return meanwhile(ctx) })
		}
		if event := <-watcher.ResultChan(); event.Type != watch.Modified {
			return 0, errors.Join(fmt.Errorf("the watch gave %q after %d tenants", event.Type, reached), group.Wait())
		}
	}
	return time.Since(start), group.Wait()
}
