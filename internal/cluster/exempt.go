package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

// An exempt object is one that the guard would refuse a member, but that is older than the guard or was made by an admin: a binding
// that gives a Role to someone outside the namespace, or a NetworkPolicy with egress rules.
// Members can make any number of these kinds, so none is cached.
// A namespace is looked through once, and again only when a watch shows that an exempt object has come or gone.

// mostExemptObjects is how many of one kind are looked for in a namespace.
const mostExemptObjects = 32

type exemptObjects struct {
	mu          sync.Mutex
	inspections map[inspected]*inspection
	// following has a channel for each kind, which is closed once its watch has begun.
	following map[*object.Kind]chan struct{}
}

type inspected struct {
	kind      *object.Kind
	namespace string
}

type inspection struct {
	namespaceUID types.UID
	// found has what each exempt object opens, by its name. It is nil while the namespace is being looked through.
	found map[string]string
	// partial says that there may be more.
	partial bool
}

// opensGuard returns the Role that a binding gives away, or the name of a NetworkPolicy that allows egress, or nothing.
func opensGuard(obj object.Object) string {
	switch obj := obj.(type) {
	case *rbacv1.RoleBinding:
		outsider := func(subject rbacv1.Subject) bool {
			return subject.Kind != rbacv1.ServiceAccountKind || subject.Namespace != "" && subject.Namespace != obj.Namespace
		}
		role := object.Ref{Kind: object.Role, Name: obj.RoleRef.Name}
		if obj.RoleRef.Kind == object.Role.Name() && !render.IsAccess(role) && slices.ContainsFunc(obj.Subjects, outsider) {
			return role.Name
		}
	case *networkingv1.NetworkPolicy:
		if obj.Name != render.GuardrailName && render.AllowsEgress(obj) {
			return obj.Name
		}
	}
	return ""
}

// observeExemptObjects is for a guarded namespace.
func (p *Pass) observeExemptObjects(ctx context.Context, ns resolve.Namespace, observed *diff.Observed) {
	observed.SharedRoles = p.inspect(ctx, ns, inspected{kind: object.RoleBinding, namespace: ns.Name})
	if policies := (inspected{kind: object.NetworkPolicy, namespace: ns.Name}); render.RestrictsEgress(ns.Spec.NetworkPolicy) {
		observed.EgressWideners = p.inspect(ctx, ns, policies)
	} else {
		// Members may make such policies now, so there is nothing to follow.
		p.cluster.exemptObjects.forget(policies)
	}
}

func (p *Pass) inspect(ctx context.Context, ns resolve.Namespace, key inspected) *diff.ExemptObjects {
	all, kind := &p.cluster.exemptObjects, key.kind
	followed := p.cluster.followExemptObjects(ctx, kind)
	all.mu.Lock()
	known := all.inspections[key]
	if known != nil && known.found != nil && known.namespaceUID == ns.Live.UID {
		defer all.mu.Unlock()
		return known.summary()
	}
	// It is entered first, so that the watch can drop it if something changes during the look.
	mine := &inspection{namespaceUID: ns.Live.UID}
	if followed {
		all.inspections[key] = mine
	}
	all.mu.Unlock()

	found, partial := map[string]string{}, false
	err := p.cluster.scan(ctx, resourceOf(kind, ns.Name), metav1.ListOptions{}, func(item wire.Object) bool {
		obj := kind.New()
		if !decodeListed(item, obj) {
			partial = true
		} else if opened := opensGuard(obj); opened != "" {
			found[obj.GetName()] = opened
		}
		return len(found) > mostExemptObjects
	})
	all.mu.Lock()
	defer all.mu.Unlock()
	mine.found, mine.partial = found, partial || err != nil || len(found) > mostExemptObjects
	// A list that is too long stays so, and is not read again and again.
	if failed := err != nil && !errors.Is(err, errListTooLong); failed || !followed {
		delete(all.inspections, key)
		p.recheck = true
	}
	return mine.summary()
}

func (i *inspection) summary() *diff.ExemptObjects {
	return &diff.ExemptObjects{Names: slices.Compact(slices.Sorted(maps.Values(i.found))), Partial: i.partial}
}

func (l *exemptObjects) forget(key inspected) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.inspections, key)
}
