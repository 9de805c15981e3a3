package live

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/config/crd"
	"github.com/zoperator/zoperator/internal/policy"
)

// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=validatingadmissionpolicies;validatingadmissionpolicybindings;mutatingadmissionpolicies;mutatingadmissionpolicybindings,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=validatingadmissionpolicies;validatingadmissionpolicybindings,verbs=update;delete,resourceNames=zoperator-amounts;zoperator-policy;zoperator-policy-warn
// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=mutatingadmissionpolicies;mutatingadmissionpolicybindings,verbs=update;delete,resourceNames=zoperator-node-selector

// policies is what the manager knows of its admission policies. They are held
// untyped, since four kinds in two versions are all kept alike, by their spec.
type policies struct {
	// mutatorVersion is the API version that serves MutatingAdmissionPolicy, if any does.
	mutatorVersion string
	// cache is nil where there is no manager.
	cache client.Reader
	// declared has each level's objects, to compare the cache's with.
	declared map[policy.Level][]*unstructured.Unstructured
	// failures has, by kind and name, why an object could not be kept.
	failures sync.Map
	// proven has, for each level, the versions of its objects that a canary has last met.
	proven sync.Map
	// written is when one was last written. The API server takes a moment to load it.
	written atomic.Pointer[time.Time]
}

func (p *policies) findMutator(mapper meta.RESTMapper) error {
	kind := schema.GroupKind{Group: admissionv1.GroupName, Kind: "MutatingAdmissionPolicy"}
	mapping, err := mapper.RESTMapping(kind, "v1", "v1beta1")
	if err == nil {
		p.mutatorVersion = mapping.GroupVersionKind.Version
	} else if !meta.IsNoMatchError(err) {
		return fmt.Errorf("asking whether MutatingAdmissionPolicy is served: %w", err)
	}
	return nil
}

func (p *policies) attach(cache client.Reader) {
	p.cache, p.declared = cache, map[policy.Level][]*unstructured.Unstructured{}
	for _, level := range policy.Levels {
		p.declared[level] = p.ofLevel(level, rand.Text())
	}
	p.written.Store(new(time.Now())) // The first pass may be about to write them.
}

func untyped(object client.Object, version, kind string) *unstructured.Unstructured {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	utilruntime.Must(err) // Built-in types convert.
	converted := &unstructured.Unstructured{Object: content}
	converted.SetGroupVersionKind(schema.GroupVersionKind{Group: admissionv1.GroupName, Version: version, Kind: kind})
	return converted
}

// ofLevel puts the level's ValidatingAdmissionPolicy first.
func (p *policies) ofLevel(level policy.Level, revision string) []*unstructured.Unstructured {
	enforcer, binding := level.Enforcer(revision, p.mutatorVersion != "")
	objects := []*unstructured.Unstructured{untyped(enforcer, "v1", "ValidatingAdmissionPolicy"), untyped(binding, "v1", "ValidatingAdmissionPolicyBinding")}
	if p.mutatorVersion == "" || level.Warns {
		return objects
	}
	mutator, mutatorBinding := policy.Mutator()
	return append(objects, untyped(mutator, p.mutatorVersion, "MutatingAdmissionPolicy"), untyped(mutatorBinding, p.mutatorVersion, "MutatingAdmissionPolicyBinding"))
}

// AdmissionPolicies returns every admission policy and binding that the manager keeps, as it would write them now.
func (c *Cluster) AdmissionPolicies() (objects []*unstructured.Unstructured) {
	for document := range strings.SplitSeq(crd.Amounts, "\n---\n") {
		object := &unstructured.Unstructured{}
		utilruntime.Must(yaml.Unmarshal([]byte(document), &object.Object)) // It is embedded.
		objects = append(objects, object)
	}
	for _, level := range policy.Levels {
		objects = append(objects, c.policies.ofLevel(level, rand.Text())...)
	}
	return objects
}

// readPolicy returns nil if there is no such object.
func readPolicy(ctx context.Context, from client.Reader, like *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	stored := &unstructured.Unstructured{}
	stored.SetGroupVersionKind(like.GroupVersionKind())
	if err := from.Get(ctx, client.ObjectKeyFromObject(like), stored); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return stored, nil
}

func refOf(object *unstructured.Unstructured) string {
	return object.GetKind() + " " + object.GetName()
}

func isLabelled(object *unstructured.Unstructured) bool {
	return object.GetLabels()[v1alpha1.LabelManagedBy] == v1alpha1.ManagedBy
}

// isOurs goes by either mark, so that losing one is drift.
func isOurs(stored *unstructured.Unstructured) bool {
	return isLabelled(stored) || stored.GetAnnotations()[v1alpha1.AnnotationObject] == stored.GetKind()+"//"+stored.GetName()
}

func asDeclared(stored, declared *unstructured.Unstructured) bool {
	if stored == nil || !isLabelled(stored) {
		return false
	}
	storedSpec, _ := splitRevision(stored)
	declaredSpec, _ := splitRevision(declared)
	return equality.Semantic.DeepEqual(storedSpec, declaredSpec)
}

// revisionForm keeps an edited revision from being any other expression.
var revisionForm = regexp.MustCompile(`^'([A-Z0-9]+)'$`)

// splitRevision returns a spec without its revision, which is the first variable if there is one.
func splitRevision(object *unstructured.Unstructured) (spec map[string]any, revision string) {
	spec, _ = object.Object["spec"].(map[string]any)
	if variables, _ := spec["variables"].([]any); len(variables) > 0 {
		first, _ := variables[0].(map[string]any)
		if match := revisionForm.FindStringSubmatch(fmt.Sprint(first["expression"])); match != nil && first["name"] == "revision" {
			spec, revision = maps.Clone(spec), match[1]
			spec["variables"] = append([]any{"revision"}, variables[1:]...)
		}
	}
	return spec, revision
}

// KeepPolicies makes each admission policy as declared. It asks mayWrite before the first write.
func (c *Cluster) KeepPolicies(ctx context.Context, mayWrite func() (bool, error)) (problems error) {
	mayWrite = sync.OnceValues(mayWrite)
	for _, declared := range c.AdmissionPolicies() {
		err := c.keepPolicy(ctx, declared, mayWrite)
		if err == nil {
			c.policies.failures.Delete(refOf(declared))
			continue
		}
		c.policies.failures.Store(refOf(declared), err)
		problems = errors.Join(problems, fmt.Errorf("keeping the %s: %w", refOf(declared), err))
	}
	return problems
}

func (c *Cluster) keepPolicy(ctx context.Context, declared *unstructured.Unstructured, mayWrite func() (bool, error)) error {
	stored, err := readPolicy(ctx, c.API, declared)
	if err != nil || asDeclared(stored, declared) {
		return err
	}
	if stored != nil && !isOurs(stored) {
		return errors.New("it was not made by this operator, so it is left alone; delete or rename it")
	}
	if allowed, err := mayWrite(); !allowed {
		return err
	}
	next := declared
	if stored != nil {
		next = stored
		next.Object["spec"] = declared.Object["spec"]
	}
	err = errors.Join(
		unstructured.SetNestedField(next.Object, v1alpha1.ManagedBy, "metadata", "labels", v1alpha1.LabelManagedBy),
		unstructured.SetNestedField(next.Object, next.GetKind()+"//"+next.GetName(), "metadata", "annotations", v1alpha1.AnnotationObject))
	if err != nil {
		return err
	}
	if stored == nil {
		err = c.API.Create(ctx, next)
	} else {
		err = c.API.Update(ctx, next)
	}
	if err == nil {
		c.policies.written.Store(new(time.Now()))
		log.FromContext(ctx).Info("Wrote an admission policy that was missing or not as declared", "kind", next.GetKind(), "name", next.GetName())
	}
	return err
}

// RemoveUnusedPolicies deletes the admission policies, unless a namespace that stays has a policy.
func (c *Cluster) RemoveUnusedPolicies(ctx context.Context) error {
	for _, level := range policy.Levels {
		var staying corev1.NamespaceList
		err := c.API.List(ctx, &staying, client.HasLabels{level.Label()}, client.MatchingFields{"status.phase": string(corev1.NamespaceActive)}, client.Limit(1))
		if err != nil || len(staying.Items) > 0 || staying.Continue != "" {
			return err
		}
	}
	for _, declared := range c.AdmissionPolicies() {
		stored, err := readPolicy(ctx, c.API, declared)
		if stored != nil && isOurs(stored) {
			err = c.API.Delete(ctx, stored, client.Preconditions{UID: new(stored.GetUID())})
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}
