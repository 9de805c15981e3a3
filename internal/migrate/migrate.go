// Package migrate moves a Capsule Tenant's namespaces to a UserConfig, and back. Each step first looks whether it
// is needed, so a move that was cut short is finished by running it again.
package migrate

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/capsule"
	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/internal/textfile"
)

// Options say what to move, and how.
type Options struct {
	API client.Client
	// Tenant names both Capsule's object and the UserConfig.
	Tenant            string
	OperatorNamespace string
	Contact           string
	// Files is nil if the Tenant is to be imported as it is.
	Files []manifests.Manifest
	// Accept has the codes of the losses that may happen.
	Accept []string
	DryRun bool
	Out    io.Writer
	// Plan compares manifests with the cluster as prepare leaves it.
	Plan func(ctx context.Context, input manifests.Input, prepare func(*plan.World)) (*plan.Plan, error)
}

// move is what one run knows.
type move struct {
	Options
	// old is Capsule's Tenant, and config the UserConfig. Each is nil while it does not exist.
	old    *unstructured.Unstructured
	config *v1alpha1.UserConfig
	record *record
	// namespaces has all of the cluster's.
	namespaces   map[string]*corev1.Namespace
	clusterRoles map[string][]rbacv1.PolicyRule
	// administrators are Capsule's, each as "Kind name". matched has the codes of Accept that a loss had.
	administrators, matched []string
	// imported is what the import gave, if this run has made one.
	imported []manifests.Manifest
	// planned is what the UserConfig gives, once it has been planned.
	planned *plan.Declared
}

func begin(ctx context.Context, options Options) (*move, error) {
	m := &move{Options: options, clusterRoles: map[string][]rbacv1.PolicyRule{}}
	err := m.refresh(ctx)
	if meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("the cluster needs both Capsule and this operator: %w", err)
	}
	if err == nil {
		err = m.readRecord(ctx)
	}
	if m.record != nil {
		// A namespace that was deleted and made again may be anyone's.
		maps.DeleteFunc(m.record.Namespaces, func(name string, was *former) bool {
			return was == nil || m.namespaces[name] != nil && m.namespaces[name].UID != was.UID
		})
	}
	if err == nil {
		err = paging.Each(ctx, m.API, &rbacv1.ClusterRoleList{}, func(role *rbacv1.ClusterRole) { m.clusterRoles[role.Name] = role.Rules })
	}
	return m, err
}

// refresh reads the Tenant, the UserConfig and the Namespaces again.
func (m *move) refresh(ctx context.Context) (err error) {
	if m.old, err = found(ctx, m.API, blank(capsule.Tenant, "", m.Tenant)); err != nil {
		return err
	}
	config := &v1alpha1.UserConfig{}
	config.Name = m.Tenant
	if m.config, err = found(ctx, m.API, config); err != nil {
		return err
	}
	m.namespaces = map[string]*corev1.Namespace{}
	return paging.Each(ctx, m.API, &corev1.NamespaceList{}, func(namespace *corev1.Namespace) { m.namespaces[namespace.Name] = namespace })
}

func blank(kind schema.GroupVersionKind, namespace, name string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(kind)
	obj.SetNamespace(namespace)
	obj.SetName(name)
	return obj
}

// found fills in an object that has its name, and returns nil if there is none.
func found[T client.Object](ctx context.Context, api client.Reader, obj T) (none T, _ error) {
	if err := api.Get(ctx, client.ObjectKeyFromObject(obj), obj); err != nil {
		return none, client.IgnoreNotFound(err)
	}
	return obj, nil
}

// attached names, sorted, the namespaces that are the Tenant's now.
func (m *move) attached() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.namespaces)), func(name string) bool { return capsule.TenantOf(m.namespaces[name]) != m.Tenant })
}

// moving names, sorted, those of the record that exist.
func (m *move) moving() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.record.Namespaces)), func(name string) bool {
		return m.namespaces[name] == nil || m.namespaces[name].DeletionTimestamp != nil
	})
}

func (m *move) say(format string, args ...any) {
	_, _ = fmt.Fprintln(m.Out, textfile.Printable(fmt.Sprintf(format, args...))) // A closed terminal must not stop a move halfway.
}

// inOrder stops at the first step that fails.
func inOrder(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

const (
	pollInterval = 250 * time.Millisecond
	// quietFor is how long a wait goes on before its cause is told.
	quietFor = 5 * time.Second
)

// await repeats a check until it names nothing to wait for.
func (m *move) await(ctx context.Context, check func(context.Context) (waitsFor string, _ error)) error {
	var last, told string
	began := time.Now()
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		waitsFor, err := check(ctx)
		if err == nil {
			last = waitsFor
		}
		if last != "" && last != told && time.Since(began) > quietFor {
			told = last
			m.say("Waiting for %s", last)
		}
		return waitsFor == "", err
	})
	if err != nil && ctx.Err() != nil && last != "" {
		return fmt.Errorf("gave up waiting for %s. Run the command again to go on", last)
	}
	return err
}
