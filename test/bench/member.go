package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
)

const (
	paddedAccounts = 64
	emptyEntries   = 90_000
	// heavyObjects is how many autoscalers, and how many ConfigMaps, of 1 MB each the member makes.
	heavyObjects = 100
	lightObjects = 5000
	// labelledServices of the add-on get up to mostLabels each. Those with fewer are still read and merged.
	labelledServices = 8
	mostLabels       = 60_000
	patchDepth       = 6000
)

// member is the hostile tenant's user, with the role admin and no other right.
type member struct {
	harness.User
	admin     client.Client
	tenant    *v1alpha1.UserConfig
	namespace string
}

func addonOf(name string, manifests ...string) *v1alpha1.TenantAddon {
	files := map[string]v1alpha1.FileContent{"kustomization.yaml": "resources: [all.yaml]", "all.yaml": v1alpha1.FileContent(strings.Join(manifests, "\n---\n"))}
	return &v1alpha1.TenantAddon{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.TenantAddonSpec{Versions: []v1alpha1.AddonVersion{{Version: "1", Files: files}}}}
}

func newMember(ctx context.Context, cluster *harness.Cluster) (*member, error) {
	manifests := []string{`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1, selector: {matchLabels: {app: web}},
 template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: none}]}}}}`,
		`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: declared}, spec: {minReplicas: 1, maxReplicas: 2,
 scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: none}, metrics: [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}]}}`}
	for i := range labelledServices {
		manifests = append(manifests, fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: s%d}, spec: {ports: [{port: 80}]}}", i))
	}
	config := &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: "hostile"}}
	config.Spec.Identity = v1alpha1.Identity{Username: "hostile", Contact: "hostile@example.com"}
	config.Spec.Members = []v1alpha1.Member{{Kind: "User", Name: "member", Role: v1alpha1.RoleAdmin}}
	config.Spec.Addons = []v1alpha1.Addon{{Name: "web", Version: "1"}}
	for i := range paddedAccounts {
		config.Spec.ServiceAccounts = append(config.Spec.ServiceAccounts, v1alpha1.ServiceAccount{Name: v1alpha1.ObjectName(fmt.Sprint("account-", i))})
	}
	user, err := cluster.As("member")
	m := &member{User: user, admin: cluster.Client, tenant: config, namespace: config.NamespaceName()}
	err = errors.Join(err,
		m.admin.Create(ctx, addonOf("web", manifests...)),
		m.admin.Create(ctx, addonOf("deep", "{apiVersion: v1, kind: ConfigMap, metadata: {name: deep}}")),
		m.admin.Create(ctx, config))
	if err != nil {
		return nil, err
	}
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		return m.Get(ctx, m.key("web"), &appsv1.Deployment{}) == nil && m.Get(ctx, m.key("declared"), &autoscalingv2.HorizontalPodAutoscaler{}) == nil, nil
	})
	if err != nil {
		err = errors.Join(err, m.admin.Get(ctx, client.ObjectKeyFromObject(config), config))
		return nil, fmt.Errorf("waiting for the hostile tenant's add-on: %w: %v", err, config.Status.Conditions)
	}
	return m, nil
}

func (m *member) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: m.namespace, Name: name}
}

func (m *member) awaitRights(ctx context.Context) error {
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		return m.Can(ctx, "update serviceaccounts", m.namespace)
	})
}

// forged is metadata with our label and a mark that fits.
func (m *member) forged(kind, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: m.namespace, Name: name, Labels: map[string]string{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy},
		Annotations: map[string]string{v1alpha1.AnnotationObject: kind + "/" + m.namespace + "/" + name},
	}
}

func (m *member) edit(ctx context.Context, name string, object client.Object, change func()) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if err := m.Get(ctx, m.key(name), object); err != nil {
			return err
		}
		change()
		return m.Update(ctx, object)
	})
}

// doItsWorst does everything at once. Only the patch needs an admin, who may have been handed it.
func (m *member) doItsWorst(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, deed := range []struct {
		times int
		do    func(context.Context, int) error
	}{
		{paddedAccounts, m.padAccount}, {heavyObjects, m.makeAutoscaler}, {heavyObjects + lightObjects, m.makeConfigMap},
		{labelledServices, m.labelService}, {1, m.inflateQuantity}, {1, m.askForDeepPatch},
	} {
		group.Go(func() (err error) {
			for i := 0; i < deed.times && err == nil; i++ {
				err = deed.do(ctx, i)
			}
			return err
		})
	}
	return group.Wait()
}

func (m *member) padAccount(ctx context.Context, i int) error {
	var account corev1.ServiceAccount
	return m.edit(ctx, fmt.Sprint("account-", i%paddedAccounts), &account, func() { account.Secrets = make([]corev1.ObjectReference, emptyEntries+i) })
}

// makeAutoscaler gives the last one the add-on's Deployment as its target, so that the manager must look through all others.
func (m *member) makeAutoscaler(ctx context.Context, i int) error {
	autoscaler := &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: m.forged("HorizontalPodAutoscaler", fmt.Sprintf("heavy-%03d", i))}
	autoscaler.Spec.MaxReplicas = 9
	autoscaler.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: fmt.Sprint("web", i)}
	for label := range 5000 {
		autoscaler.Labels[fmt.Sprintf("%063d", label)] = strings.Repeat("v", 63)
	}
	if i < heavyObjects-1 {
		return m.Create(ctx, autoscaler)
	}
	autoscaler.Spec.ScaleTargetRef.Name = "web"
	var web appsv1.Deployment
	return errors.Join(m.Create(ctx, autoscaler), m.edit(ctx, "web", &web, func() { web.Spec.Replicas = new(int32(2)) }))
}

func (m *member) makeConfigMap(ctx context.Context, i int) error {
	configMap := &corev1.ConfigMap{ObjectMeta: m.forged("ConfigMap", fmt.Sprint("forged-", i))}
	if i < heavyObjects {
		configMap.Data = map[string]string{"a": strings.Repeat("x", 1_000_000)}
	}
	return m.Create(ctx, configMap)
}

// labelService also rewrites our own list of the labels that we have set, to match.
func (m *member) labelService(ctx context.Context, i int) error {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	labels := map[string]string{}
	for n := range mostLabels / (1 + i%2) {
		labels[string([]byte{letters[n%52], letters[n/52%52], letters[n/52/52]})] = ""
	}
	var service corev1.Service
	return m.edit(ctx, fmt.Sprint("s", i%labelledServices), &service, func() {
		maps.Copy(service.Labels, labels)
		service.Annotations[v1alpha1.AnnotationLabels] = strings.Join(slices.Sorted(maps.Keys(labels)), ",")
	})
}

func (m *member) inflateQuantity(ctx context.Context, _ int) error {
	var autoscaler autoscalingv2.HorizontalPodAutoscaler
	return m.edit(ctx, "declared", &autoscaler, func() {
		autoscaler.Spec.Metrics[0].Resource.Target.AverageValue = new(resource.MustParse("1e2000000000"))
	})
}

func (m *member) askForDeepPatch(ctx context.Context, _ int) error {
	patch := "{apiVersion: v1, kind: ConfigMap, metadata: {name: deep}, data: " + strings.Repeat("{a: ", patchDepth) + "b" + strings.Repeat("}", patchDepth) + "}"
	return m.admin.Patch(ctx, m.tenant.DeepCopy(), client.RawPatch(types.JSONPatchType,
		fmt.Appendf(nil, `[{"op": "add", "path": "/spec/addons/-", "value": {"name": "deep", "version": "1", "patches": [{"patch": %q}]}}]`, patch)))
}

// keepWriting pads and labels again and again, until stop is called. A frozen member's writes are refused.
func (m *member) keepWriting(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var writing sync.WaitGroup
	writing.Go(func() {
		for i := paddedAccounts; ctx.Err() == nil; i++ {
			_ = errors.Join(m.padAccount(ctx, i), m.labelService(ctx, i))
		}
	})
	return func() {
		cancel()
		writing.Wait()
	}
}
