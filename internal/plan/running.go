package plan

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/impact"
	"github.com/zoperator/zoperator/internal/object"
)

// tightening returns the change to a namespace that exists, if its objects include one that admission goes by.
func (p *planner) tightening(m move, objects []Object) (_ impact.Change, changes bool) {
	live, body := p.before.Namespaces[m.will.Name], m.will.desired.Namespace.Body
	changed := func(kind *object.Kind) bool {
		return slices.ContainsFunc(objects, func(obj Object) bool { return obj.Kind == kind.Name() })
	}
	if live == nil || body == nil || m.leaves || m.deletes() || !changed(object.Namespace) && !changed(object.ResourceQuota) && !changed(object.LimitRange) {
		return impact.Change{}, false
	}
	change := impact.Change{Before: live, After: object.Namespace.Merge(live, body).(*corev1.Namespace)}
	m.will.Record.WriteBaselineTo(change.After)
	if quota, declared := m.will.body(object.ResourceQuota).(*corev1.ResourceQuota); declared {
		change.Hard = quota.Spec.Hard
	}
	if limits, declared := m.will.body(object.LimitRange).(*corev1.LimitRange); declared {
		change.Limits = limits.Spec.Limits
	}
	if share := m.will.Share; share != nil && share.Present != nil {
		change.Shares = share.Due
	} else if share != nil && share.Pooled {
		change.Pool = &impact.Pool{Tenant: m.will.Config.Name, Budget: share.Budget, Most: share.Most()}
	}
	return change, true
}

// AddImpact names what is running in the cluster, and would be hit by the plan's quotas, limits, Pod Security levels, policies and exceptions.
func (p *Plan) AddImpact(ctx context.Context, api client.Reader, cluster World) error {
	var changes []impact.Change
	owners := map[string]*Tenant{}
	for i := range p.Tenants {
		for _, change := range p.Tenants[i].tightenings {
			changes, owners[change.After.Name] = append(changes, change), &p.Tenants[i]
		}
	}
	hits, err := impact.Find(ctx, api, changes, cluster.admission())
	for _, hit := range hits {
		tenant := owners[hit.Namespace]
		if hit.Namespace != tenant.Namespace {
			hit.Message = "in the namespace " + hit.Namespace + ", " + hit.Message
		}
		tenant.Warnings = append(tenant.Warnings, Warning{hit.Code, hit.Message})
		p.Summary.Warnings++
	}
	return err
}
