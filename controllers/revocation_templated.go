package controllers

import (
	"context"
	"errors"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/snapshot"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// templatedKey follows a namespace's name in the key for its templates' objects. Those have a
// pass of their own, so that neither they nor the bindings wait for a request of the other's.
const templatedKey = "/templated"

// queueTemplated follows a pass over a namespace's bindings. The namespace is zero if it is no longer the tenant's.
func (r *revocationReconciler) queueTemplated(in inputs, ns resolve.Namespace) {
	config := in.Config
	if ns.Previous.Reads().IsAccess() {
		r.own.addKey(keyFor(config.Name, ns.Name+templatedKey), priorityMembers, 0)
	}
	// A pause or a quarantine keeps the objects of a template that no layer names any more.
	if !config.Paused() && !config.Quarantined() && !r.anyLayerOrProfile(config, func(layer v1alpha1.Layer) bool { return len(layer.Templates) > 0 }) {
		return
	}
	if _, serves := resolve.Serves(config, ns.Live, r.options.Namespace, in.Now); serves {
		return
	}
	for _, name := range append(r.cluster.FurtherNamespaces(config), config.NamespaceName()) {
		if tenancy.Read(r.cluster.CachedNamespace(name)).Reads().Namespaces {
			r.own.addKey(keyFor(config.Name, name+templatedKey), priorityMembers, 0)
		}
	}
}

func (r *revocationReconciler) revokeTemplated(ctx context.Context, tenant, namespace string, from source) (followUp, error) {
	in, err := r.load(ctx, tenant, from, func(b snapshot.Builder, config *v1alpha1.UserConfig) (resolve.Input, error) {
		return b.AmongAll(config, namespace)
	})
	if in.Config == nil || err != nil {
		return followUp{}, err
	}
	ns, ofTenant := resolve.One(in.Input, namespace)
	if !ofTenant {
		return followUp{}, nil
	}
	work := r.passOver(in, ns)
	observed := work.ObserveTemplated(ctx, ns)
	(&freshness{tenant: &tenantFreshness{installation: r.installation, in: in}, pass: work, ns: ns, revokesOnly: true}).guard(ctx)
	results, _ := work.Run(ctx, diff.TemplatedRevocations(ns, observed), observed)
	if anyStale(results) {
		return followUp{}, cluster.ErrStale
	}
	return followUp{retry: errors.Join(in.trouble, failuresIn(results)) != nil}, nil
}
