package main

import (
	"cmp"
	"context"
	"fmt"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/directory"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/render/template"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/test/harness"
)

// runFloor makes the least writes that a tenant needs, as a cluster admin, with no read or
// Event, and with no wait for a quota to be counted. Its objects are rendered before the clock starts.
func runFloor(ctx context.Context, cluster *harness.Cluster, count int, config func(int) *v1alpha1.UserConfig, templates ...*template.Template) (_ timing, err error) {
	namespaces := make([][]rendered, count)
	for i := range namespaces {
		if namespaces[i], err = renderAll(config(i), templates); err != nil {
			return timing{}, err
		}
	}
	if err := client.IgnoreAlreadyExists(cluster.Client.Create(ctx, directory.Namespace())); err != nil {
		return timing{}, err
	}
	return timedUntil(ctx, cluster, func(ctx context.Context) error {
		return inParallel(ctx, count, func(ctx context.Context, i int) error {
			return provisionByHand(ctx, cluster.Client, config(i), namespaces[i])
		})
	}, activeTenants(count))
}

// dropSchema lets the API server store any UserConfig unchecked: the CRD loses its schema, and the policy about amounts goes.
func dropSchema(ctx context.Context, cluster *harness.Cluster) error {
	_, err := cluster.Kubectl(ctx, "", "patch", "customresourcedefinition", v1alpha1.UserConfigCRD, "--type=json", "--patch",
		`[{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema", "value": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}]`)
	if err != nil {
		return err
	}
	if _, err := cluster.Kubectl(ctx, "", "delete", "validatingadmissionpolicies,validatingadmissionpolicybindings", "--all"); err != nil {
		return err
	}
	invalid := &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: "invalid"}, Spec: v1alpha1.UserConfigSpec{ResourceQuota: v1alpha1.Quota{"pods": "8GB"}}}
	return await(ctx, "the schema to go", func(ctx context.Context) (bool, error) {
		return cluster.Client.Create(ctx, invalid.DeepCopy(), client.DryRunAll) == nil, nil
	})
}

// rendered is one namespace of a tenant. The Namespace is the first of its objects.
type rendered struct {
	short   string
	objects []object.Object
}

func renderAll(config *v1alpha1.UserConfig, templates []*template.Template) (all []rendered, _ error) {
	sources := render.Sources{Templates: map[string]*template.Template{}}
	for _, one := range templates {
		sources.Templates[one.Name] = one
	}
	resolved := resolve.Config(resolve.Input{Config: config, Profiles: resolve.NewProfiles(profile()), Claim: tenancy.Decide(config, nil, ""), Team: resolve.Team{Eventual: true}})
	for _, ns := range resolved.Namespaces() {
		var objects []object.Object
		for _, step := range diff.Steps(*ns, render.Namespace(*ns, sources), diff.Observed{}) {
			if step.Action != diff.Apply {
				continue
			}
			body := step.Kind.Merge(nil, step.Body)
			if !step.Kind.Applied() {
				body.GetObjectKind().SetGroupVersionKind(step.Kind.GroupVersionKind)
			}
			objects = append(objects, body)
		}
		if want := objectsPerNamespace + len(templates); len(objects) != want {
			return nil, fmt.Errorf("%s has %d objects, not %d", ns.Name, len(objects), want)
		}
		all = append(all, rendered{ns.Short, objects})
	}
	return all, nil
}

func provisionByHand(ctx context.Context, api client.Client, config *v1alpha1.UserConfig, namespaces []rendered) error {
	if err := api.Create(ctx, config); err != nil {
		return err
	}
	before := config.DeepCopy()
	config.Finalizers = []string{v1alpha1.Finalizer}
	if err := api.Patch(ctx, config, client.MergeFrom(before)); err != nil {
		return err
	}
	before, now := config.DeepCopy(), metav1.Now()
	config.Status = v1alpha1.UserConfigStatus{
		State: v1alpha1.StateActive, DeploymentStatus: v1alpha1.Success, ObservedGeneration: 1, LastUpdated: &now, FirstReady: &now,
		Namespace: config.NamespaceName(), NamespaceOrigin: v1alpha1.OriginCreated,
		Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonResourcesCreated, LastTransitionTime: now}},
	}
	for _, ns := range namespaces {
		listed := v1alpha1.NamespaceStatus{Name: ns.short, Namespace: ns.objects[0].GetName(), State: v1alpha1.NamespaceActive}
		for _, obj := range ns.objects {
			apiVersion, kind := obj.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
			if err := write(ctx, api, obj); err != nil {
				return err
			}
			if ns.short != v1alpha1.HomeName {
				listed.Origin, listed.UID = v1alpha1.OriginCreated, ns.objects[0].GetUID()
				continue
			}
			config.Status.Resources = append(config.Status.Resources, v1alpha1.ResourceStatus{
				APIVersion: apiVersion, Kind: kind, Name: obj.GetName(), Status: v1alpha1.Success, UID: obj.GetUID(),
			})
		}
		config.Status.Namespaces = append(config.Status.Namespaces, listed)
	}
	if err := addToDirectory(ctx, api, config, namespaces); err != nil {
		return err
	}
	return api.Status().Patch(ctx, config, client.MergeFrom(before))
}

func addToDirectory(ctx context.Context, api client.Client, config *v1alpha1.UserConfig, namespaces []rendered) error {
	entry := directory.Entry{Tenant: config.Name}
	for _, ns := range namespaces {
		for _, obj := range ns.objects {
			if binding, is := obj.(*rbacv1.RoleBinding); is {
				entry.Add(binding.Namespace, binding.Subjects)
			}
		}
	}
	if entry = entry.Normalized(); !entry.Needed(resolve.UserOf(config, "")) {
		return nil
	}
	return cmp.Or(api.Create(ctx, entry.Binding()), api.Create(ctx, entry.Role()))
}

// write applies a template's object, and creates any other. The client sends those as protobuf.
func write(ctx context.Context, api client.Client, obj object.Object) error {
	if templated, is := obj.(*unstructured.Unstructured); is {
		return api.Apply(ctx, client.ApplyConfigurationFromUnstructured(templated), client.FieldOwner(v1alpha1.FieldManager), client.ForceOwnership)
	}
	return api.Create(ctx, obj)
}
