package cluster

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
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/config/crd"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/survey"
)

// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=validatingadmissionpolicies;validatingadmissionpolicybindings;mutatingadmissionpolicies;mutatingadmissionpolicybindings,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=validatingadmissionpolicies;validatingadmissionpolicybindings,verbs=update;delete,resourceNames=zoperator-amounts;zoperator-applied;zoperator-policy;zoperator-policy-warn;zoperator-guard;zoperator-guard-namespace;zoperator-guard-lock;zoperator-baseline;zoperator-hosts;zoperator-quarantine;zoperator-deletion;zoperator-profiles;zoperator-quarantine-lift;zoperator-sleep
// +kubebuilder:rbac:groups=scheduling.k8s.io,resources=priorityclasses,verbs=list;watch
// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=mutatingadmissionpolicies;mutatingadmissionpolicybindings,verbs=update;delete,resourceNames=zoperator-node-selector

// Rancher's webhook lets nobody else set a Namespace's Pod Security labels.
// +kubebuilder:rbac:groups=management.cattle.io,resources=projects,verbs=updatepsa

// policies is what the manager knows of its admission policies. They are held
// untyped, since four kinds in two versions are all kept alike, by their spec.
type policies struct {
	// mutatorVersion is the API version that serves MutatingAdmissionPolicy, if any does.
	mutatorVersion string
	// cache is nil where there is no manager.
	cache client.Reader
	// declared is nil until it is first needed.
	declared   atomic.Pointer[declaredPolicies]
	safeguards []*unstructured.Unstructured
	// failures has, by kind and name, why an object could not be kept.
	failures sync.Map
	// proven has, for each level, the versions of its objects that a canary has last met.
	proven sync.Map
	// turn is held by the pass that sends a canary for all.
	turn chan struct{}
	// written is when one was last written. The API server takes a moment to load it.
	written atomic.Pointer[time.Time]
	// missed says that a pass has needed one that is not there.
	missed chan struct{}
}

func (p *policies) findMutator(mapper meta.RESTMapper) error {
	kind := schema.GroupKind{Group: admissionv1.GroupName, Kind: "MutatingAdmissionPolicy"}
	// Asked for both at once, the mapper finds neither if one is not served.
	for _, version := range []string{"v1", "v1beta1"} {
		_, err := mapper.RESTMapping(kind, version)
		if err == nil {
			p.mutatorVersion = version
			return nil
		}
		if !meta.IsNoMatchError(err) {
			return fmt.Errorf("asking whether MutatingAdmissionPolicy is served: %w", err)
		}
	}
	return nil
}

func (p *policies) attach(cache client.Reader) {
	p.cache, p.safeguards = cache, ofDenials(admissionpolicy.Safeguards()...)
	p.missed, p.turn = make(chan struct{}, 1), make(chan struct{}, 1)
	p.written.Store(new(time.Now())) // The manager before this one may just have written them.
}

// declaredPolicies has what the levels' objects follow from, and the objects, to compare the cache's with.
type declaredPolicies struct {
	priorities admissionpolicy.Priorities
	objects    map[admissionpolicy.Level][]*unstructured.Unstructured
	// matched has, for each of the objects, the last resource version that was as declared.
	matched sync.Map
}

// match compares each version once, since every pass asks in every namespace.
func (d *declaredPolicies) match(stored, declared *unstructured.Unstructured) bool {
	if stored == nil {
		return false
	}
	if last, _ := d.matched.Load(declared); last != stored.GetResourceVersion() && !asDeclared(stored, declared) {
		return false
	}
	d.matched.Store(declared, stored.GetResourceVersion())
	return true
}

// declare goes by the priority classes as they are now.
func (p *policies) declare(ctx context.Context) (*declaredPolicies, error) {
	priorities, err := survey.ReadPriorities(ctx, p.cache)
	if err != nil {
		return nil, fmt.Errorf("reading the PriorityClasses: %w", err)
	}
	declared := &declaredPolicies{priorities: priorities, objects: map[admissionpolicy.Level][]*unstructured.Unstructured{}}
	for _, level := range admissionpolicy.Kept {
		declared.objects[level] = p.ofLevel(level, rand.Text(), priorities)
	}
	return declared, nil
}

// lastDeclared returns what KeepPolicies has last gone by.
func (p *policies) lastDeclared(ctx context.Context) (*declaredPolicies, error) {
	if p.cache == nil {
		return nil, errors.New("only the manager can check it")
	}
	if p.declared.Load() == nil {
		declared, err := p.declare(ctx)
		if err != nil {
			return nil, err
		}
		p.declared.CompareAndSwap(nil, declared)
	}
	return p.declared.Load(), nil
}

// PoliciesMissed delivers when a tenant needs an admission policy that KeepPolicies has yet to make.
func (c *Cluster) PoliciesMissed() <-chan struct{} { return c.policies.missed }

func untyped(object client.Object, version, kind string) *unstructured.Unstructured {
	return untypedAs(schema.GroupVersionKind{Group: admissionv1.GroupName, Version: version, Kind: kind}, object)
}

func untypedAs(kind schema.GroupVersionKind, object client.Object) *unstructured.Unstructured {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	utilruntime.Must(err) // Built-in types convert.
	converted := &unstructured.Unstructured{Object: content}
	converted.SetGroupVersionKind(kind)
	return converted
}

// ofLevel puts the level's ValidatingAdmissionPolicy first.
func (p *policies) ofLevel(level admissionpolicy.Level, revision string, priorities admissionpolicy.Priorities) []*unstructured.Unstructured {
	switch level {
	case admissionpolicy.Baseline:
		return ofDenials(admissionpolicy.BaselinePolicy(revision, priorities.Evicting))
	case admissionpolicy.Quarantine:
		return ofDenials(admissionpolicy.QuarantinePolicy(revision))
	case admissionpolicy.Applied:
		return ofDenials(admissionpolicy.AppliedPolicy(revision))
	case admissionpolicy.Guard:
		guard, bindings := admissionpolicy.GuardPolicy(revision)
		objects := []*unstructured.Unstructured{untyped(guard, "v1", "ValidatingAdmissionPolicy")}
		for _, binding := range bindings {
			objects = append(objects, untyped(binding, "v1", "ValidatingAdmissionPolicyBinding"))
		}
		return objects
	}
	enforcer, binding := level.Enforcer(revision, p.mutatorVersion != "", priorities.Default)
	objects := ofDenials(admissionpolicy.Denial{Policy: enforcer, Binding: binding})
	if p.mutatorVersion == "" || level.Warns {
		return objects
	}
	mutator, mutatorBinding := admissionpolicy.Mutator()
	return append(objects, untyped(mutator, p.mutatorVersion, "MutatingAdmissionPolicy"), untyped(mutatorBinding, p.mutatorVersion, "MutatingAdmissionPolicyBinding"))
}

func ofDenials(denials ...admissionpolicy.Denial) (objects []*unstructured.Unstructured) {
	for _, denial := range denials {
		objects = append(objects, untyped(denial.Policy, "v1", "ValidatingAdmissionPolicy"), untyped(denial.Binding, "v1", "ValidatingAdmissionPolicyBinding"))
	}
	return objects
}

func ofAmounts() (objects []*unstructured.Unstructured) {
	for document := range strings.SplitSeq(crd.Amounts, "\n---\n") {
		object := &unstructured.Unstructured{}
		utilruntime.Must(yaml.Unmarshal([]byte(document), &object.Object)) // It is embedded.
		objects = append(objects, object)
	}
	return objects
}

// AdmissionPolicies returns every admission policy and binding that the manager can keep, but for what it reads from the cluster.
func (c *Cluster) AdmissionPolicies() []*unstructured.Unstructured {
	objects := append(ofAmounts(), ofDenials(append(admissionpolicy.Safeguards(), admissionpolicy.HostsPolicy(nil))...)...)
	for _, level := range admissionpolicy.Kept {
		objects = append(objects, c.policies.ofLevel(level, rand.Text(), admissionpolicy.Priorities{})...)
	}
	return objects
}

// readPolicy returns nil if there is no such object.
func readPolicy(ctx context.Context, from client.Reader, like *unstructured.Unstructured, options ...client.GetOption) (*unstructured.Unstructured, error) {
	stored := &unstructured.Unstructured{}
	stored.SetGroupVersionKind(like.GroupVersionKind())
	if err := from.Get(ctx, client.ObjectKeyFromObject(like), stored, options...); err != nil {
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
	return object.Equal(storedSpec, declaredSpec)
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

// KeepPolicies makes each admission policy as declared, but for that of the host names.
// Those of policy, policyWarn and the guard are not made until a namespace has that level, so a cluster without one pays nothing.
func (c *Cluster) KeepPolicies(ctx context.Context) error {
	declared, err := c.policies.declare(ctx)
	if err != nil {
		return err
	}
	c.policies.declared.Store(declared)
	keep := func(objects []*unstructured.Unstructured, needed func() (bool, error)) {
		for _, object := range objects {
			written, failure := c.keepPolicy(ctx, object.DeepCopy(), needed)
			if err = errors.Join(err, c.policies.noteFailure(object, failure)); written {
				c.policies.written.Store(new(time.Now()))
				log.FromContext(ctx).Info("Wrote an admission policy that was missing or not as declared", "kind", object.GetKind(), "name", object.GetName())
			}
		}
	}
	keep(append(ofAmounts(), c.policies.safeguards...), always)
	for _, level := range admissionpolicy.Kept {
		keep(declared.objects[level], sync.OnceValues(func() (bool, error) {
			if level.Always {
				return true, nil
			}
			return c.inUse(ctx, level)
		}))
	}
	return err
}

func always() (bool, error) { return true, nil }

// noteFailure takes nil for an object that is as declared.
func (p *policies) noteFailure(object *unstructured.Unstructured, err error) error {
	if err == nil {
		p.failures.Delete(refOf(object))
		return nil
	}
	p.failures.Store(refOf(object), err)
	return fmt.Errorf("keeping the %s: %w", refOf(object), err)
}

// inUse reports whether a namespace that is not terminating has the level.
func (c *Cluster) inUse(ctx context.Context, level admissionpolicy.Level) (bool, error) {
	var using corev1.NamespaceList
	err := c.API.List(ctx, &using, client.HasLabels{level.Label()}, client.MatchingFields{"status.phase": string(corev1.NamespaceActive)}, client.Limit(1))
	return len(using.Items) > 0 || using.Continue != "", err
}

// keepPolicy tries again at once after a conflict, since Kubernetes writes the status of a policy that has just changed.
func (c *Cluster) keepPolicy(ctx context.Context, declared *unstructured.Unstructured, needed func() (bool, error)) (written bool, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		stored, err := readPolicy(ctx, c.API, declared)
		if err != nil || asDeclared(stored, declared) {
			return err
		}
		if stored == nil || !isOurs(stored) {
			if need, err := needed(); !need {
				return err
			}
		}
		err = c.writePolicy(ctx, stored, declared)
		written = err == nil
		return err
	})
	return written, err
}

// writePolicy takes nil for one that is missing.
func (c *Cluster) writePolicy(ctx context.Context, stored, declared *unstructured.Unstructured) error {
	if stored != nil && !isOurs(stored) {
		return errors.New("it was not made by this operator, so it is left alone; delete or rename it")
	}
	next := declared
	if stored != nil {
		next = stored
		next.Object["spec"] = declared.Object["spec"]
	}
	err := errors.Join(
		unstructured.SetNestedField(next.Object, v1alpha1.ManagedBy, "metadata", "labels", v1alpha1.LabelManagedBy),
		unstructured.SetNestedField(next.Object, next.GetKind()+"//"+next.GetName(), "metadata", "annotations", v1alpha1.AnnotationObject))
	switch {
	case err != nil:
		return err
	case stored == nil:
		return c.API.Create(ctx, next)
	default:
		return c.API.Update(ctx, next)
	}
}

// RemoveUnusedPolicies deletes the admission policies that no namespace which stays relies on.
func (c *Cluster) RemoveUnusedPolicies(ctx context.Context) error {
	unused := ofAmounts()
	for _, level := range admissionpolicy.Kept {
		if used, err := c.inUse(ctx, level); err != nil {
			return err
		} else if !used {
			unused = append(unused, c.policies.ofLevel(level, "", admissionpolicy.Priorities{})...)
		}
	}
	return c.removePolicies(ctx, unused)
}

func (c *Cluster) removePolicies(ctx context.Context, objects []*unstructured.Unstructured) error {
	for _, declared := range objects {
		stored, err := readPolicy(ctx, c.API, declared)
		if stored != nil && isOurs(stored) {
			err = c.API.Delete(ctx, stored, client.Preconditions{UID: new(stored.GetUID())})
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("deleting the %s: %w", refOf(declared), err)
		}
	}
	return nil
}
