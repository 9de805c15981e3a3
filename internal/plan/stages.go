package plan

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/diff"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/tenancy"
	"github.com/zoperator/zoperator/internal/policy"
)

// stage is a tenant as the manager's own stages resolve and render it. The zero stage is no tenant.
type stage struct {
	resolve.Namespace
	desired render.Desired
}

func (p *planner) input(s *side, config *v1alpha1.UserConfig, claim tenancy.Claim, namespace *corev1.Namespace) resolve.Input {
	in := resolve.Input{
		Config: config, Profile: s.Profiles[string(config.Spec.Profile)], Namespace: namespace, Claim: claim,
		Now: p.Now, UsernamePrefix: p.UsernamePrefix, OwnerReferences: p.OwnerReferences,
	}
	if p.before.Namespaces != nil {
		in.Neighbours = map[string]resolve.Neighbour{}
		for _, name := range resolve.AccountNamespaces(in) {
			in.Neighbours[name] = p.neighbour(s, name)
		}
	}
	return in
}

// neighbour returns another namespace as it is in the cluster, or as the plan leaves it.
func (p *planner) neighbour(s *side, name string) resolve.Neighbour {
	namespace := p.before.Namespaces[name]
	owner := p.before.Tenants[tenancy.Read(namespace).Owner]
	switch newcomer := s.Tenants[p.holders[name]]; {
	case namespace == nil && newcomer != nil:
		namespace = &corev1.Namespace{}
		tenancy.Record{}.HeldBy(newcomer, v1alpha1.OriginCreated).WriteTo(namespace)
	case owner != nil && s.Tenants[owner.Name] == nil:
		owner = p.asDeleted(owner)
	}
	return resolve.Neighbour{Namespace: namespace, Owner: owner}
}

func (p *planner) asDeleted(config *v1alpha1.UserConfig) *v1alpha1.UserConfig {
	going := *config
	going.DeletionTimestamp, going.Finalizers = new(metav1.NewTime(p.Now)), []string{v1alpha1.Finalizer}
	return &going
}

func (p *planner) stage(s *side, config *v1alpha1.UserConfig, claim tenancy.Claim, namespace *corev1.Namespace) stage {
	ns := resolve.Config(p.input(s, config, claim, namespace)).Home
	return stage{ns, render.Namespace(ns, render.Sources{Addons: s.Addons, Renderings: &s.renderings, ExternalSecretHosts: p.ExternalSecretHosts})}
}

// deleted resolves a tenant as the manager would once its UserConfig has been deleted.
func (p *planner) deleted(config *v1alpha1.UserConfig, claim tenancy.Claim, namespace *corev1.Namespace) resolve.Namespace {
	return resolve.Config(p.input(&p.before, p.asDeleted(config), claim, namespace)).Home
}

// objects returns the Namespace and all in it.
func (s stage) objects() []render.Object {
	if s.desired.Namespace.Body == nil {
		return s.desired.Objects
	}
	return append([]render.Object{s.desired.Namespace}, s.desired.Objects...)
}

func (s stage) spec() *v1alpha1.UserConfigSpec {
	if s.Config == nil {
		return &v1alpha1.UserConfigSpec{}
	}
	return &s.Config.Spec
}

// applied returns the namespace and its objects as they are once the stage has been applied to the
// given Namespace, which may be nil. The plan reads no managed object, so it takes them to be so.
func (s stage) applied(namespace *corev1.Namespace) (*corev1.Namespace, diff.Observed) {
	observed := diff.Observed{Objects: map[kinds.Ref]diff.Found{}}
	if s.desired.Namespace.Body == nil {
		return namespace, observed
	}
	record := s.Record
	record.Addons = s.desired.AddonRecord()
	for _, object := range s.desired.Objects {
		if object.Body != nil {
			observed.Objects[object.Ref] = diff.Found{Object: object.Kind.Merge(nil, object.Body)}
			record.Inventory = append(record.Inventory, object.Ref)
		}
	}
	stored := kinds.Namespace.Merge(nil, s.desired.Namespace.Body).(*corev1.Namespace)
	if record.WriteTo(stored); namespace != nil {
		stored.OwnerReferences = namespace.OwnerReferences
	}
	observed.Objects[s.desired.Namespace.Ref] = diff.Found{Object: stored}
	return stored, observed
}

// grants returns the access that the stage leaves. For a paused tenant, that is what resuming it leaves.
func (s stage) grants(present resolve.Grants) resolve.Grants {
	if s.Mode == resolve.Paused || s.Mode.Verdict(kinds.Access) == resolve.Write {
		return s.Grants
	}
	return s.Tightened(present)
}

// indexHosts also counts the namespaces that the cluster has and no tenant holds any more.
func (p *planner) indexHosts() {
	for name, namespace := range p.before.Namespaces {
		if !p.losesNamespace(p.holders[name]) {
			p.hosts.Set(name, tenancy.Read(namespace).Owner, policy.Hostnames(namespace))
		}
	}
	for name, holder := range p.holders {
		tenant := p.after.Tenants[holder]
		if tenant == nil {
			continue
		}
		merged := tenant.Spec.Policy
		if profile := p.after.Profiles[string(tenant.Spec.Profile)]; profile != nil {
			merged = policy.Merge(profile.Spec.Policy, merged)
		} else if tenant.Spec.Profile != "" && p.before.Namespaces[name] != nil {
			continue // What the missing profile gave stays.
		}
		p.hosts.Set(name, holder, policy.Lists(merged, holder)["hostnames"])
	}
}
