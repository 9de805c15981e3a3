package cluster

import (
	"context"
	"errors"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/hosts"
	"github.com/zoperator/zoperator/internal/object"
)

// hostIndexer follows the host names on all namespaces, also on those that have outlived their tenants.
func (c *Cluster) hostIndexer() toolscache.ResourceEventHandler {
	tell := func(changed []string) {
		if len(changed) > 0 {
			c.HostsChanged()
		}
		for _, namespace := range c.hosts.Sharing(changed) {
			c.listener.ObjectChanged(namespace)
		}
	}
	put := func(item any, firstList bool) {
		if namespace := unpack(item.(object.Object)); namespace != nil {
			if changed := c.hosts.Set(namespace.GetName(), namespace.GetAnnotations()[v1alpha1.AnnotationOwner], admissionpolicy.Hostnames(namespace)); !firstList {
				tell(changed)
			}
			// Its tenant may have changed.
			if c.routes.anyIn(namespace.GetName()) {
				c.HostsChanged()
			}
		}
	}
	deleted := onDelete(func(name string) { tell(c.hosts.Set(name, "", nil)) })
	return toolscache.ResourceEventHandlerDetailedFuncs{AddFunc: put, UpdateFunc: func(_, item any) { put(item, false) }, DeleteFunc: deleted.DeleteFunc}
}

func (c *Cluster) overlaps(namespace object.Object) []admissionpolicy.Overlap {
	if namespace == nil || c.namespacesListed == nil {
		return nil
	}
	<-c.namespacesListed
	return c.hosts.Overlaps(namespace.GetName(), namespace.GetLabels()[v1alpha1.LabelTenant], admissionpolicy.Hostnames(namespace))
}

// noHosts names the admission policy that holds host names, and its binding.
var noHosts = ofDenials(admissionpolicy.HostsPolicy(nil))

// heldHosts is what that policy holds.
type heldHosts struct {
	table    admissionpolicy.HostTable
	findings map[string]hosts.Findings
}

func readHostTable(ctx context.Context, from client.Reader) (admissionpolicy.HostTable, error) {
	stored, err := readPolicy(ctx, from, noHosts[0])
	if stored == nil || !isOurs(stored) {
		return nil, err
	}
	typed := &admissionv1.ValidatingAdmissionPolicy{}
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, typed)
	return admissionpolicy.HostTableOf(typed), err
}

// held goes by the stored policy until KeepHosts has run, so that a restart changes no status.
func (c *Cluster) held(ctx context.Context) *heldHosts {
	if c.policies.cache == nil {
		return &heldHosts{}
	}
	if c.heldHosts.Load() == nil {
		table, _ := readHostTable(ctx, c.policies.cache) // KeepHosts meets the same failure, and reports it.
		c.heldHosts.CompareAndSwap(nil, &heldHosts{table, hosts.FindingsIn(table)})
	}
	return c.heldHosts.Load()
}

// HostsChanged asks for KeepHosts.
func (c *Cluster) HostsChanged() { signal(c.hostsChanged) }

// HostsDue delivers after HostsChanged.
func (c *Cluster) HostsDue() <-chan struct{} { return c.hostsChanged }

// KeepHosts writes the holders of host names into their admission policy. It returns when that is next due, or zero.
func (c *Cluster) KeepHosts(ctx context.Context) (next time.Time, _ error) {
	<-c.namespacesListed
	stored, err := readHostTable(ctx, c.API)
	if err != nil {
		return next, err
	}
	in := hosts.Input{Stored: stored, Namespace: c.hostOwners(), Listing: c.hosts.Namespaces(), Now: time.Now()}
	in.Routes, in.Unread = c.routes.snapshot()
	table, next := hosts.Build(in)
	changed := false
	for _, obj := range ofDenials(admissionpolicy.HostsPolicy(table)) {
		written, failure := c.keepPolicy(ctx, obj, always)
		changed, err = changed || written, errors.Join(err, c.policies.noteFailure(obj, failure))
	}
	before, after := c.held(ctx), &heldHosts{table, hosts.FindingsIn(table)}
	c.heldHosts.Store(after)
	for namespace := range sets.KeySet(before.findings).Union(sets.KeySet(after.findings)) {
		if !before.findings[namespace].Equal(after.findings[namespace]) {
			c.listener.ObjectChanged(namespace)
		}
	}
	if changed {
		// A name that has just come to be held may be among those that another namespace has beyond its limit.
		c.rereadRoutes(func(known *namespaceRoutes) bool { return known.Partial })
	}
	return next, err
}

// hostOwners unpacks each Namespace only once.
func (c *Cluster) hostOwners() func(name string) (hosts.Namespace, bool) {
	known := map[string]*hosts.Namespace{}
	return func(name string) (hosts.Namespace, bool) {
		if known[name] == nil {
			namespace := c.CachedNamespace(name)
			if namespace == nil {
				return hosts.Namespace{}, false
			}
			known[name] = &hosts.Namespace{Tenant: tenantOf(namespace), Requested: namespace.Labels[v1alpha1.LabelRequested] != "", Listed: admissionpolicy.Hostnames(namespace)}
		}
		return *known[name], true
	}
}

// tenantOf is empty for nil, and for a record that no UserConfig can have written.
func tenantOf(namespace *corev1.Namespace) string {
	if namespace == nil || !object.Namespace.Marked(namespace) || len(validation.IsDNS1123Subdomain(namespace.Annotations[v1alpha1.AnnotationOwner])) > 0 {
		return ""
	}
	return namespace.Annotations[v1alpha1.AnnotationOwner]
}
