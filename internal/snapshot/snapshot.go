// Package snapshot is the one builder of resolve's input. Its Source says where the facts come from: the caches, the API server or files.
package snapshot

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Source answers for one tenant. Each read returns nil for what does not exist.
type Source interface {
	Profiles(tenant *v1alpha1.UserConfig) *resolve.Profiles
	ClusterRoles() (*resolve.ClusterRoles, error)
	// Namespace is told whether a wrong nil would lose something, so that a cache does not vouch for it.
	Namespace(name string, expected bool) (*corev1.Namespace, error)
	// Recorded names the further namespaces whose records name the tenant, and the requested ones that it takes over with its home.
	Recorded(tenant *v1alpha1.UserConfig) []string
	// FormerOwner returns the UserConfig from which a namespace is to be handed over.
	FormerOwner(name string) (*v1alpha1.UserConfig, error)
	// Declarers names the tenants that declare a namespace, and Trusters those that have its service accounts as members.
	Declarers(namespace string) []string
	Trusters(namespace string) []string
	Quota(namespace string) (*corev1.ResourceQuota, error)
	// TookRequests reports whether a home may have requests, though its tenant has no selfService and has accepted none.
	TookRequests(home string) bool
	// Requests returns nil if they are not known. Home is nil unless it is the tenant's.
	Requests(home *corev1.Namespace, accepted []string) (*resolve.Requests, error)
	// Neighbours returns nil where no cluster can be asked.
	Neighbours(tenant string, namespaces []string) (map[string]resolve.Neighbour, error)
}

// Builder has what holds for every tenant.
type Builder struct {
	Source
	UsernamePrefix    string
	OwnerReferences   bool
	OperatorNamespace string
	// Uninstall, Confirmed and Eventual are as in resolve.Input.
	Uninstall           v1alpha1.DeletionPolicy
	Confirmed, Eventual bool
	// ReadsAtOnce is above 1 for a source that makes requests.
	ReadsAtOnce int
	Now         time.Time
}

// Tenant returns all that a whole tenant is resolved from. It also looks at the hinted namespaces.
func (b Builder) Tenant(config *v1alpha1.UserConfig, hinted ...string) (resolve.Input, error) {
	return b.build(config, b.addHome, func(in *resolve.Input) error {
		in.Team.Confirmed = b.Confirmed
		return b.addFurther(in, slices.Concat(b.Recorded(config), config.KnownNamespaces(), hinted))
	}, b.addRequests, b.addDeclarers, b.addQuotas)
}

// One returns what the access in one of its namespaces is resolved from.
func (b Builder) One(config *v1alpha1.UserConfig, namespace string) (resolve.Input, error) {
	if namespace == config.NamespaceName() {
		return b.build(config, b.addHome)
	}
	return b.build(config, func(in *resolve.Input) error { return b.addFurther(in, []string{namespace}) })
}

// AmongAll returns what One does, and for a namespace with an object that reads tenant.namespaces also the others.
func (b Builder) AmongAll(config *v1alpha1.UserConfig, namespace string) (resolve.Input, error) {
	in, err := b.One(config, namespace)
	if err != nil || !tenancy.Read(cmp.Or(in.Team.Namespaces[namespace], in.Namespace)).Reads().Namespaces {
		return in, err
	}
	return b.build(config, b.addHome, func(in *resolve.Input) error {
		return b.addFurther(in, slices.Concat(b.Recorded(config), config.KnownNamespaces()))
	})
}

// Within returns what resolve.Within needs for one of its namespaces.
func (b Builder) Within(config *v1alpha1.UserConfig, namespace string) (resolve.Input, error) {
	return b.build(config, b.addHome, func(in *resolve.Input) error { return b.addFurther(in, []string{namespace}) }, b.addDeclarers, b.addQuotas)
}

func (b Builder) build(config *v1alpha1.UserConfig, parts ...func(*resolve.Input) error) (in resolve.Input, err error) {
	in = resolve.Input{
		Config: config, UsernamePrefix: b.UsernamePrefix, OwnerReferences: b.OwnerReferences, Uninstall: b.Uninstall, Now: b.Now,
		Team: resolve.Team{OperatorNamespace: b.OperatorNamespace, Eventual: b.Eventual},
	}
	if in.ClusterRoles, err = b.ClusterRoles(); err != nil {
		return in, err
	}
	in.Profiles = b.Profiles(config)
	for _, add := range parts {
		if err := add(&in); err != nil {
			return in, err
		}
	}
	in.Neighbours, err = b.Neighbours(config.Name, resolve.AccountNamespaces(in))
	return in, err
}

func (b Builder) addHome(in *resolve.Input) (err error) {
	if in.Namespace, err = b.Namespace(in.Config.NamespaceName(), false); err != nil {
		return err
	}
	if in.Claim = tenancy.Decide(in.Config, in.Namespace, b.OperatorNamespace); in.Claim.FormerOwner == "" {
		return nil
	}
	former, err := b.FormerOwner(in.Claim.FormerOwner)
	in.Claim = in.Claim.Beside(b.others(in.Config, in.Namespace.Name, former), in.Namespace)
	return err
}

func (b Builder) others(config *v1alpha1.UserConfig, namespace string, former *v1alpha1.UserConfig) tenancy.Others {
	return tenancy.Others{Former: former, Declarers: slices.DeleteFunc(slices.Sorted(slices.Values(b.Declarers(namespace))), func(name string) bool { return name == config.Name })}
}

func (b Builder) addFurther(in *resolve.Input, names []string) error {
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == in.Config.NamespaceName() || in.Team.Namespaces[name] != nil })
	if len(names) == 0 {
		return nil
	}
	// A namespace gives up its place in the status only on the API server's word.
	had := map[string]bool{}
	for _, listed := range in.Config.Status.Namespaces {
		had[listed.Namespace] = had[listed.Namespace] || listed.UID != "" || listed.Requested
	}
	found, err := parallel.Read(names, b.ReadsAtOnce, func(name string) (*corev1.Namespace, error) { return b.Namespace(name, had[name]) })
	if err != nil {
		return err
	}
	ownerOf := map[string]string{}
	for name, namespace := range found {
		owner := namespace.Annotations[v1alpha1.AnnotationOwner]
		if owner != "" && owner != in.Config.Name && (namespace.Annotations[v1alpha1.AnnotationAdopt] == in.Config.Name || slices.Contains(in.Config.FormerTenants(), owner)) {
			ownerOf[name] = owner
		}
	}
	owners, err := parallel.Read(slices.Compact(slices.Sorted(maps.Values(ownerOf))), b.ReadsAtOnce, b.FormerOwner)
	others := make(map[string]tenancy.Others, len(ownerOf))
	for name, owner := range ownerOf {
		others[name] = b.others(in.Config, name, owners[owner])
	}
	maps.Copy(found, in.Team.Namespaces)
	maps.Copy(others, in.Team.Others)
	in.Team.Namespaces, in.Team.Others = found, others
	return err
}

func (b Builder) addRequests(in *resolve.Input) (err error) {
	var accepted, names []string
	for _, listed := range in.Config.Status.Namespaces {
		if listed.Requested {
			accepted, names = append(accepted, listed.Name), append(names, listed.Namespace)
		}
	}
	for name, namespace := range in.Team.Namespaces {
		if namespace.Annotations[v1alpha1.AnnotationRequest] == "" || slices.Contains(names, name) {
			continue
		}
		if record := tenancy.Read(namespace); record.Request != nil && record.Owner == in.Config.Name || tenancy.FollowsHome(in.Config, namespace) {
			accepted, names = append(accepted, record.Entry.Name), append(names, name)
		}
	}
	if in.Config.Spec.SelfService == nil && len(accepted) == 0 && !b.TookRequests(in.Config.NamespaceName()) {
		return nil
	}
	var home *corev1.Namespace
	if in.Claim.Held() {
		home = in.Namespace
	}
	if in.Team.Requests, err = b.Requests(home, accepted); err != nil {
		return err
	}
	var asked []string
	if in.Team.Requests != nil {
		for _, request := range in.Team.Requests.Items {
			asked = append(asked, in.Config.DerivedNamespace(request.Name))
		}
	}
	names = append(names, asked...)
	b.addWaiting(in, names)
	in.Team.Trusted = map[string]bool{}
	trusted := resolve.AccountNamespaces(*in)
	for _, name := range names {
		in.Team.Trusted[name] = slices.Contains(trusted, name) || hasOther(b.Trusters(name), in.Config.Name)
	}
	return b.addFurther(in, asked)
}

// addDeclarers spares the usual tenant the question: only a namespace that may go can be waited for.
func (b Builder) addDeclarers(in *resolve.Input) error {
	if in.Config.DeletionTimestamp != nil || len(in.Team.Namespaces) > 0 {
		b.addWaiting(in, append(slices.Collect(maps.Keys(in.Team.Namespaces)), in.Config.NamespaceName()))
	}
	return nil
}

func (b Builder) addWaiting(in *resolve.Input, names []string) {
	for _, name := range names {
		if hasOther(b.Declarers(name), in.Config.Name) {
			if in.Team.DeclaredElsewhere == nil {
				in.Team.DeclaredElsewhere = map[string]bool{}
			}
			in.Team.DeclaredElsewhere[name] = true
		}
	}
}

func hasOther(tenants []string, own string) bool {
	return slices.ContainsFunc(tenants, func(tenant string) bool { return tenant != own })
}

func (b Builder) addQuotas(in *resolve.Input) (err error) {
	if len(in.Config.Spec.Budget) == 0 {
		return nil
	}
	names := slices.Collect(maps.Keys(in.Team.Namespaces))
	if in.Namespace != nil {
		names = append(names, in.Namespace.Name)
	}
	in.Team.Quotas, err = parallel.Read(names, b.ReadsAtOnce, b.Quota)
	return err
}
