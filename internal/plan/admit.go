package plan

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admission"
	"github.com/zoperator/zoperator/internal/amounts"
	"github.com/zoperator/zoperator/internal/apply"
	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/render/template"
)

// candidate is a manifest with what it is judged against.
type candidate struct {
	manifests.Manifest
	// old is the tenant that it replaces. Only a UserConfig has rules about what may change.
	old *v1alpha1.UserConfig
	// stored has the amounts that the cluster holds already. They are not judged again.
	stored *v1alpha1.UserConfigSpec
	// earlier is where the input has the same object before this one.
	earlier *manifests.Place
}

type verdict struct {
	object   client.Object
	problems []manifests.Problem
	kept     []Change
}

// Admit returns the resources in the input as the API server would store them
// in the world before, and every reason that it would refuse one for.
func Admit(ctx context.Context, input manifests.Input, before World) (World, []manifests.Problem) {
	var found atomic.Int64
	world, problems := NewWorld(), input.Problems
	for i, verdict := range parallel.Map(candidates(input, before), func(c candidate) (verdict, bool) {
		v := c.applyOnto(ctx, before)
		if c.earlier != nil && c.Kind != manifests.ClusterRole {
			v.problems = append(v.problems, manifests.Problem{Place: c.Within("metadata.name"), Message: c.Kind + "/" + c.Name + " is also at " + c.earlier.String()})
		}
		return v, found.Add(int64(len(v.problems))) <= manifests.MostProblems
	}) {
		if problems = append(problems, verdict.problems...); len(problems) > manifests.MostProblems {
			return world, append(problems[:manifests.MostProblems], manifests.Fatal(manifests.Place{File: input.Manifests[i].File}, manifests.ErrTooManyProblems))
		}
		if world.put(verdict.object); len(verdict.kept) > 0 {
			world.Kept = append(world.Kept, Kept{Kind: input.Manifests[i].Kind, Name: input.Manifests[i].Name, Fields: verdict.kept})
		}
	}
	return world, problems
}

func candidates(input manifests.Input, before World) []candidate {
	all, seen := make([]candidate, len(input.Manifests)), map[string]*manifests.Place{}
	none := &v1alpha1.UserConfigSpec{}
	for i, manifest := range input.Manifests {
		key := manifest.Kind + "/" + manifest.Name
		namespaced := manifest.Kind == "TenantNamespace" || manifest.Kind == "TenantWakeup"
		if namespaced {
			key += "/" + manifest.Namespace
		}
		all[i] = candidate{Manifest: manifest, stored: none, earlier: seen[key]}
		// Requests that name no namespace may be meant for different ones.
		if !namespaced || manifest.Namespace != "" {
			seen[key] = &all[i].Place
		}
		// A repeat is refused anyway, and many small ones must not each pay for one large tenant.
		if manifest.Kind == "UserConfig" && all[i].earlier == nil {
			all[i].old = before.Tenants[manifest.Name]
		}
		if tenant := all[i].old; tenant != nil {
			all[i].stored = &tenant.Spec
		} else if profile := before.Profiles[manifest.Name]; profile != nil && manifest.Kind == "TenantProfile" {
			all[i].stored = amountsOf(profile)
		}
	}
	return all
}

// applyOnto judges the object that applying the manifest leaves.
func (c candidate) applyOnto(ctx context.Context, before World) verdict {
	stored, manifest := before.stored[c.Kind+"/"+c.Name], c.JSON
	if stored == nil || c.earlier != nil && c.Kind != manifests.ClusterRole {
		return c.judge(ctx)
	}
	merged, err := before.applying.Onto(stored, manifest)
	if err != nil {
		// A mistake in the file has the better message.
		if alone := c.judge(ctx); alone.problems != nil && !errors.Is(err, apply.ErrConflict) {
			return alone
		}
		return verdict{problems: []manifests.Problem{{Place: c.Place, Message: err.Error()}}}
	}
	c.JSON = merged
	v := c.judge(ctx)
	if v.problems == nil {
		v.kept = keptOf(c.Kind, manifest, merged)
	}
	return v
}

func (c candidate) judge(ctx context.Context) verdict {
	if c.Kind == manifests.ClusterRole {
		return verdict{object: c.clusterRole()}
	}
	object, problems := c.admit(ctx)
	return verdict{object: object, problems: problems}
}

// clusterRole returns nil for one that does not decode. It is not ours to judge.
func (c candidate) clusterRole() client.Object {
	role := &rbacv1.ClusterRole{}
	if json.Unmarshal(c.JSON, role) != nil {
		return nil
	}
	return role
}

func (c candidate) admit(ctx context.Context) (client.Object, []manifests.Problem) {
	failed := func(err error) (client.Object, []manifests.Problem) {
		return nil, []manifests.Problem{{Place: c.Place, Message: err.Error()}}
	}
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(c.JSON, &object.Object); err != nil {
		return failed(err)
	}
	var old *unstructured.Unstructured
	if c.old != nil {
		spec, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&c.old.Spec)
		if err != nil {
			return failed(err)
		}
		old = &unstructured.Unstructured{Object: map[string]any{"spec": spec, "status": homeStatus(c.old)}}
		old.SetGroupVersionKind(object.GroupVersionKind())
		old.SetName(c.old.Name)
	}
	var problems []manifests.Problem
	for _, refusal := range admission.Admit(ctx, object, old) {
		place := c.Place
		if refusal.Field != "<nil>" {
			place = place.Within(refusal.Field)
		}
		problems = append(problems, manifests.Problem{Place: place, Message: admission.Describe(refusal)})
	}
	if problems != nil {
		return nil, problems
	}
	typed := map[string]client.Object{
		"UserConfig": &v1alpha1.UserConfig{}, "TenantProfile": &v1alpha1.TenantProfile{}, "TenantAddon": &v1alpha1.TenantAddon{},
		"TenantTemplate": &v1alpha1.TenantTemplate{}, "TenantNamespace": &v1alpha1.TenantNamespace{}, "TenantWakeup": &v1alpha1.TenantWakeup{},
	}[c.Kind]
	encoded, err := object.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(encoded, typed)
	}
	if err != nil {
		return failed(err)
	}
	switch typed := typed.(type) {
	case *v1alpha1.UserConfig:
		problems = c.checkAmounts(&typed.Spec)
	case *v1alpha1.TenantProfile:
		problems = c.checkAmounts(amountsOf(typed))
	case *v1alpha1.TenantTemplate:
		if mistake, found := errors.AsType[*template.Error](template.Compile(typed).Problem); found {
			problems = []manifests.Problem{{Place: c.Within(mistake.Path), Message: fmt.Sprintf("TenantTemplate/%s: %v", c.Name, mistake.Cause)}}
		}
	}
	if problems != nil {
		return nil, problems
	}
	return typed, nil
}

// homeStatus is what the rule about namespace.name reads. A file does not show which home a tenant has taken over, so it counts as still waiting.
func homeStatus(tenant *v1alpha1.UserConfig) map[string]any {
	status := map[string]any{"observedGeneration": int64(1)}
	if origin := tenant.Status.NamespaceOrigin; origin != "" {
		status["namespaceOrigin"] = string(origin)
	}
	if home := tenant.Status.TakenOver[v1alpha1.HomeName]; home != "" {
		status["takenOver"] = map[string]any{v1alpha1.HomeName: home}
	}
	return status
}

// checkAmounts stands in for the admission policy, which sees only what the schema has passed.
func (c candidate) checkAmounts(spec *v1alpha1.UserConfigSpec) (problems []manifests.Problem) {
	for _, problem := range amounts.CheckChanges(c.stored, spec) {
		problems = append(problems, manifests.Problem{Place: c.Within(problem.Field), Message: problem.Message})
	}
	return problems
}

func amountsOf(profile *v1alpha1.TenantProfile) *v1alpha1.UserConfigSpec {
	return &v1alpha1.UserConfigSpec{ResourceQuota: profile.Spec.ResourceQuota, LimitRange: profile.Spec.LimitRange}
}
