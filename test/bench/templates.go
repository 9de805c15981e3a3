package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/test/harness"
)

const (
	mostAgainstApplies  = 1.25
	mostMiBForTemplates = 40
)

// others has two further templates beside the ready PodMonitor, and their rights. None is a route, whose host names have a benchmark of their own.
const others = `
{apiVersion: myoperator.01cloud.io/v1alpha1, kind: TenantTemplate, metadata: {name: issuer}, spec: {objects: [
  {apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: tenant}, spec: {ca: {secretName: "${tenant.name}-ca"}}}]}}
---
{apiVersion: myoperator.01cloud.io/v1alpha1, kind: TenantTemplate, metadata: {name: grant}, spec: {objects: [
  {apiVersion: gateway.networking.k8s.io/v1beta1, kind: ReferenceGrant, metadata: {name: tenant}, spec: {
    from: [{group: gateway.networking.k8s.io, kind: Gateway, namespace: default}], to: [{group: "", kind: Secret, name: "${namespace.name}-tls"}]}}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: others}, rules: [
  {apiGroups: [cert-manager.io, gateway.networking.k8s.io], resources: [issuers, issuers/status, referencegrants], verbs: [get, list, watch, create, update, patch, delete]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: others}, roleRef: {kind: ClusterRole, name: others},
  subjects: [{kind: ServiceAccount, namespace: zoperator-system, name: zoperator-controller-manager}]}`

var templateNames = []v1alpha1.ObjectName{"grant", "issuer", "pod-monitor"}

func templated(i int) *v1alpha1.UserConfig {
	config := tenant(i)
	for _, name := range templateNames {
		config.Spec.Templates = append(config.Spec.Templates, v1alpha1.Template{Name: name})
	}
	return config
}

// withTemplates runs on etcd 3.6, as the other changes that reach every tenant do.
func withTemplates(ctx context.Context, measure func(*fleet) error) error {
	cluster, err := harness.StartWithStreamingLists(ctx, true)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	for _, crd := range []func(context.Context) (string, error){harness.PodMonitorCRD, harness.IssuerCRD, harness.GatewayRouteCRD("referencegrants")} {
		err = errors.Join(err, cluster.InstallCRDs(ctx, crd))
	}
	for _, name := range []string{"pod-monitor", "class-reader"} {
		err = errors.Join(err, cluster.Install(ctx, "--kustomize", filepath.Join(toolbox.Root(), "config", "templates", name)))
	}
	_, errOthers := cluster.Kubectl(ctx, "---"+others, "apply", "-f", "-")
	if err := errors.Join(err, errOthers, prepare(ctx, cluster)); err != nil {
		return err
	}
	return measure(&fleet{Cluster: cluster, size: *scale})
}

func (f *fleet) compiledTemplates(ctx context.Context) (compiled []*template.Template, _ error) {
	for _, name := range templateNames {
		source := &v1alpha1.TenantTemplate{}
		if err := f.Client.Get(ctx, client.ObjectKey{Name: string(name)}, source); err != nil {
			return nil, err
		}
		compiled = append(compiled, template.Compile(source))
	}
	return compiled, nil
}

func runTemplates(ctx context.Context, runs int, profiles string) error {
	fmt.Printf("\n%d tenants with a PodMonitor, an Issuer and a ReferenceGrant from templates, %d clients, %d cores\n", *scale, clients, runtime.NumCPU())
	var floors, managers timings
	var peaks []float64
	var without onboarding
	var missed error
	floorSide := func(bool) error {
		return withTemplates(ctx, func(f *fleet) error {
			compiled, err := f.compiledTemplates(ctx)
			if err != nil {
				return err
			}
			spent, err := runFloor(ctx, f.Cluster, f.size, templated, compiled...)
			row("the floor", "%s", spent)
			floors = append(floors, spent)
			return err
		})
	}
	managerSide := func(last bool) error {
		return withTemplates(ctx, func(f *fleet) error {
			if last {
				f.profiles = profiles
			}
			onboarded, err := f.onboard(ctx, templated)
			if err != nil {
				return err
			}
			row("the manager", "%s; peak %.0f MiB, %.2f writes for a tenant", onboarded.timing, onboarded.peakMiB, onboarded.writes)
			if managers, peaks = append(managers, onboarded.timing), append(peaks, onboarded.peakMiB); last {
				missed = errors.Join(f.compareTemplateEdit(ctx, runs), f.measureRest(ctx), f.measureTemplatedRevocation(ctx), f.measureIssuerFlood(ctx))
			}
			return nil
		})
	}
	err := errors.Join(inTurn(runs, floorSide, managerSide), withTemplates(ctx, func(f *fleet) (err error) {
		without, err = f.onboard(ctx, tenant)
		return err
	}))
	if err != nil {
		return err
	}
	row("the manager, median", "%s; peak %.0f MiB, and %.0f with no template", managers.median(), quantile(peaks, 0.5), without.peakMiB)
	if managers.against("the floor", floors) > mostAgainstApplies || quantile(peaks, 0.5)-without.peakMiB > mostMiBForTemplates {
		missed = errors.Join(missed, fmt.Errorf("templates take over %.2f times the floor, or over %d MiB", mostAgainstApplies, mostMiBForTemplates))
	}
	return missed
}

// compareTemplateEdit has the floor apply what the manager would, rendered before its clock starts.
func (f *fleet) compareTemplateEdit(ctx context.Context, runs int) error {
	monitors := &unstructured.UnstructuredList{}
	monitors.SetAPIVersion("monitoring.coreos.com/v1")
	monitors.SetKind("PodMonitorList")
	edit := fanOut{last: monitors, lastName: "tenant", change: func(ctx context.Context, edition int) error {
		source := &v1alpha1.TenantTemplate{}
		source.Name = "pod-monitor"
		return f.Client.Patch(ctx, source, client.RawPatch(types.JSONPatchType, fmt.Appendf(nil, `[{"op": "replace", "path": "/spec/parameters/2/default", "value": %d}]`, edition)))
	}}
	var times, ratios []float64
	for run := range runs {
		f.manager.Kill()
		floor, err := f.editByHand(ctx, edit, 2*run+1)
		// After a start, one dry run proves the baseline, and one the protection of applied objects. The edited template gets its status.
		if err := errors.Join(err, f.restartToNoWrite(ctx, 3)); err != nil {
			return err
		}
		took, err := f.timeFanOut(ctx, edit, 2*run+2, -1, nil)
		if err := errors.Join(err, f.awaitIdle(ctx, 2*f.size)); err != nil {
			return err
		}
		times, ratios = append(times, took.Seconds()), append(ratios, took.Seconds()/floor.Seconds())
	}
	row("an edit to a template", "%.1f s, %.2f x the applies (from %.2f to %.2f)", quantile(times, 0.5), quantile(ratios, 0.5), quantile(ratios, 0), quantile(ratios, 1))
	if quantile(ratios, 0.5) > slowestFanOut {
		return fmt.Errorf("an edit to a template takes over %.1f times the floor", slowestFanOut)
	}
	return nil
}

func (f *fleet) editByHand(ctx context.Context, edit fanOut, edition int) (time.Duration, error) {
	err := edit.change(ctx, edition)
	compiled, errCompiled := f.compiledTemplates(ctx)
	if err := errors.Join(err, errCompiled); err != nil {
		return 0, err
	}
	monitors := make([]client.Object, f.size)
	for i := range monitors {
		namespaces, err := renderAll(templated(i), compiled)
		if err != nil {
			return 0, err
		}
		for _, obj := range namespaces[0].objects {
			if obj.GetObjectKind().GroupVersionKind().Kind == "PodMonitor" {
				monitors[i] = obj
			}
		}
	}
	return f.timeFanOut(ctx, edit, edition, 0, func(ctx context.Context) error {
		return inParallel(ctx, f.size, func(ctx context.Context, i int) error { return write(ctx, f.Client, monitors[i]) })
	})
}

// measureTemplatedRevocation takes members out of a ClusterRoleBinding whose template no longer takes the tenant's values.
func (f *fleet) measureTemplatedRevocation(ctx context.Context) error {
	const samples = 20
	config := tenant(f.size)
	config.Spec.Templates = []v1alpha1.Template{{Name: "class-reader"}}
	for i := range samples {
		config.Spec.Members = append(config.Spec.Members, v1alpha1.Member{Kind: "Group", Name: fmt.Sprint("group-", i), Role: v1alpha1.RoleDeveloper})
	}
	if err := f.add(ctx, config); err != nil {
		return err
	}
	broken := config.DeepCopy()
	broken.Spec.Templates[0].Values = map[string]apiextensionsv1.JSON{"unknown": {Raw: []byte("1")}}
	if err := f.Client.Patch(ctx, broken, client.MergeFrom(config)); err != nil {
		return err
	}
	var worst time.Duration
	err := f.sample(ctx, "revocation while the template is broken", samples, func(ctx context.Context, _ int) (time.Duration, error) {
		bindings := &rbacv1.ClusterRoleBindingList{}
		took, err := (&fleet{Cluster: f.Cluster, size: 1}).timeFanOut(ctx, fanOut{last: bindings, lastName: "class-reader:" + config.Name, change: func(ctx context.Context, _ int) error {
			return f.Client.Patch(ctx, config.DeepCopy(), client.RawPatch(types.JSONPatchType, []byte(`[{"op": "remove", "path": "/spec/members/0"}]`)))
		}}, 0, -1, nil)
		worst = max(worst, took)
		return took, err
	})
	if worst > slowestRevocation {
		err = errors.Join(err, fmt.Errorf("a revocation in a template's object takes over %s", slowestRevocation))
	}
	return err
}

// measureIssuerFlood has a member with every right to Issuers pad the status of the template's, and make others with our label.
func (f *fleet) measureIssuerFlood(ctx context.Context) error {
	config := tenant(1)
	user, err := f.As(config.Name)
	_, errBound := f.Kubectl(ctx, "", "create", "rolebinding", "issuers", "--clusterrole=others", "--user="+config.Name, "--namespace="+config.NamespaceName())
	err = errors.Join(err, errBound, await(ctx, "the member's rights", func(ctx context.Context) (bool, error) {
		return user.Can(ctx, "create issuers.cert-manager.io", config.NamespaceName())
	}))
	if err != nil {
		return err
	}
	issuer := func(name string) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "cert-manager.io/v1", "kind": "Issuer", "metadata": map[string]any{"name": name, "namespace": config.NamespaceName()},
		}}
	}
	err = inParallel(ctx, heavyObjects+lightObjects, func(ctx context.Context, i int) error {
		forged, labels, urls := issuer(fmt.Sprint("forged-", i)), map[string]string{v1alpha1.LabelApplied: "true"}, []any{}
		if i < heavyObjects {
			urls = slices.Repeat([]any{""}, 2*emptyEntries)
			for n := range mostLabels / 3 {
				labels[fmt.Sprint("l", n)] = ""
			}
		}
		forged.Object["spec"] = map[string]any{"selfSigned": map[string]any{"crlDistributionPoints": urls}}
		forged.SetLabels(labels)
		if i%(lightObjects/10) == 0 {
			padding := fmt.Appendf(nil, `{"status": {"conditions": [{"type": "Ready", "status": "True", "message": %q}]}}`, strings.Repeat("x", 1_000_000+i))
			return errors.Join(user.Create(ctx, forged), user.Status().Patch(ctx, issuer("tenant"), client.RawPatch(types.MergePatchType, padding)))
		}
		return user.Create(ctx, forged)
	})
	flooded, errFlooded := f.peakMiB()
	if err := errors.Join(err, errFlooded, f.restart(ctx)); err != nil {
		return err
	}
	revocation, err := f.revoke(ctx, 0)
	err = errors.Join(err, f.awaitIdle(ctx, f.size))
	restarted, errRestarted := f.peakMiB()
	row("a member pads and floods Issuers", "peak %.0f MiB; after a restart %.0f MiB, and a revocation %d ms", flooded, restarted, revocation.Milliseconds())
	if max(flooded, restarted) > mostMiB {
		err = errors.Join(err, fmt.Errorf("the flood takes the manager past %d MiB", mostMiB))
	}
	return errors.Join(err, errRestarted)
}
