package diff_test

import (
	"errors"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	tenantroles "github.com/zoperator/zoperator/config/tenant-roles"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

var (
	now          = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	namespaceRef = object.Ref{Kind: object.Namespace, Name: "a-namespace"}
	roles        = []v1alpha1.TenantRole{v1alpha1.RoleViewer, v1alpha1.RoleTester, v1alpha1.RoleDeveloper, v1alpha1.RoleAdmin, v1alpha1.RoleOwner}
	errInjected  = errors.New("injected")
)

// customRoles share no right with another role, since a subject who swaps two such roles loses the one before it gets the other.
var customRoles = []*rbacv1.ClusterRole{
	{
		ObjectMeta: metav1.ObjectMeta{Name: "dba"},
		Rules:      []rbacv1.PolicyRule{{APIGroups: []string{"db"}, Resources: []string{"databases", "databases/console"}, Verbs: []string{"get", "create"}}},
	},
	{
		ObjectMeta: metav1.ObjectMeta{Name: "restorer"},
		Rules:      []rbacv1.PolicyRule{{APIGroups: []string{"db"}, Resources: []string{"restores"}, Verbs: []string{"create"}}},
	},
	{
		ObjectMeta: metav1.ObjectMeta{Name: "widgets", Labels: map[string]string{v1alpha1.LabelPrefixAggregateTo + "admin": "true"}},
		Rules:      []rbacv1.PolicyRule{{APIGroups: []string{"shop"}, Resources: []string{"widgets"}, Verbs: []string{"list", "delete"}}},
	},
}

var knownRoles = resolve.NewClusterRoles(customRoles)

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// anyConfig draws from few names, so that two specs often share a subject.
func anyConfig(random *rand.Rand) *v1alpha1.UserConfig {
	spec := v1alpha1.UserConfigSpec{
		Identity:        v1alpha1.Identity{Username: oneOf(random, "ann", "ann", "ann", "bob")},
		ClusterRoles:    oneOf(random, []v1alpha1.TenantRole{}, roles[:1], roles[1:2], roles[3:4], roles[4:], []v1alpha1.TenantRole{roles[0], roles[2]}),
		Frozen:          random.IntN(4) == 0,
		ResourceQuota:   oneOf(random, nil, v1alpha1.Quota{"pods": "1"}, v1alpha1.Quota{"pods": "2"}),
		NetworkPolicy:   oneOf(random, nil, []v1alpha1.NetworkRule{{AllowTrafficTo: &v1alpha1.NetworkPeers{CIDRs: []string{"192.0.2.0/24"}}}}),
		Namespace:       &v1alpha1.Namespace{NamespaceSettings: v1alpha1.NamespaceSettings{PodSecurity: oneOf(random, "", "restricted")}},
		Permissions:     &v1alpha1.Permissions{},
		ServiceAccounts: oneOf(random, nil, []v1alpha1.ServiceAccount{{Name: "app"}}), OwnerReferences: new(random.IntN(2) == 0),
	}
	if random.IntN(3) == 0 {
		spec.SelfService = &v1alpha1.SelfService{MaxNamespaces: 1, Role: oneOf(random, roles...)}
	}
	for _, resource := range []string{"secret", "pods", "deployment"} {
		if random.IntN(3) == 0 {
			level := oneOf(random, v1alpha1.LevelR, v1alpha1.LevelRU, v1alpha1.LevelAdmin)
			spec.Permissions.Resources = append(spec.Permissions.Resources, v1alpha1.ResourcePermission{Resource: resource, Level: level})
		}
	}
	for range random.IntN(5) {
		spec.Members = append(spec.Members, v1alpha1.Member{
			Kind: rbacv1.UserKind, Name: oneOf(random, users...), Role: oneOf(random, roles...),
			ExpiresAt: oneOf(random, nil, nil, new(metav1.NewTime(now.Add(time.Minute))), new(metav1.NewTime(now.Add(24*time.Hour)))),
		})
		if member := &spec.Members[len(spec.Members)-1]; random.IntN(4) == 0 {
			member.Role, member.ClusterRole = "", oneOf(random, customRoles...).Name
		}
	}
	return &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: "a", UID: "1", Finalizers: []string{v1alpha1.Finalizer}}, Spec: spec}
}

// cluster is one namespace's objects.
type cluster map[object.Ref]object.Object

func (c cluster) namespace() *corev1.Namespace {
	for _, obj := range c {
		if namespace, ok := obj.(*corev1.Namespace); ok {
			return namespace
		}
	}
	return nil
}

func (c cluster) input(config *v1alpha1.UserConfig, at time.Time) resolve.Input {
	namespace := c.namespace()
	return resolve.Input{Config: config, Namespace: namespace, Claim: tenancy.Decide(config, namespace, ""), ClusterRoles: knownRoles, Now: at}
}

func (c cluster) observed() diff.Observed {
	observed := diff.Observed{Objects: map[object.Ref]diff.Found{}}
	for ref, obj := range c {
		observed.Objects[ref] = diff.Found{Object: obj}
	}
	return observed
}

// anyOrder shuffles the urgent steps, which run side by side, as far as what they name allows.
func anyOrder(random *rand.Rand, steps []diff.Step) (order []int) {
	for len(order) < len(steps) {
		var ready []int
		for index, step := range steps {
			waits := slices.ContainsFunc(slices.Concat(step.Needs, step.After), func(other int) bool { return !slices.Contains(order, other) })
			if step.Urgent && !waits && !slices.Contains(order, index) {
				ready = append(ready, index)
			}
		}
		if len(ready) == 0 {
			ready = []int{len(order)}
		}
		order = append(order, oneOf(random, ready...))
	}
	return order
}

// take takes the steps. Each request fails or not as fails says, and after is called after each write.
func (c cluster) take(random *rand.Rand, steps []diff.Step, fails func(diff.Request) bool, after func(diff.Request)) []diff.Result {
	run := diff.NewRun(steps, c.observed(), true)
	for _, index := range anyOrder(random, steps) {
		run.Take(index, func(request diff.Request) (object.Object, error) {
			if fails(request) || c[request.Ref] != request.Current || c.namespace() == nil && request.Kind != object.Namespace {
				return nil, errInjected
			}
			if request.Proof != nil {
				return nil, nil
			}
			if quota, ok := request.Changed.(*corev1.ResourceQuota); ok && c.namespace().UID == "" {
				quota.Status.Hard = quota.Spec.Hard // Only a team's model, whose objects have UIDs, counts later.
			}
			if c[request.Ref] = request.Changed; request.Changed == nil {
				delete(c, request.Ref)
			}
			after(request)
			return request.Changed, nil
		})
	}
	return run.Results()
}

func never(diff.Request) bool { return false }

// converge makes one undisturbed pass, and returns how many writes that took.
func (c cluster) converge(in resolve.Input) (writes int) {
	ns := resolve.Config(in).Home
	c.take(rand.New(rand.NewPCG(0, 0)), diff.Steps(ns, render.Namespace(ns, render.Sources{}), c.observed()), never, func(diff.Request) { writes++ })
	return writes
}

// rights is a set with one bit for each user and action, such as ann and "get pods".
type rights struct{ bits big.Int }

func (r rights) or(other rights) (result rights) { result.bits.Or(&r.bits, &other.bits); return result }
func (r rights) and(other rights) (result rights) {
	result.bits.And(&r.bits, &other.bits)
	return result
}
func (r rights) within(other rights) bool {
	return new(big.Int).AndNot(&r.bits, &other.bits).Sign() == 0
}

var (
	users = []string{"ann", "bob", "cy", "di"}
	// actions numbers all that owner and the custom roles may do, and asking for a namespace, which is all that a Role of ours can allow.
	actions      = map[[3]string]int{}
	clusterRoles = map[string]*big.Int{}
)

func init() {
	for _, action := range actionsOf(resolve.Grants{}.RulesOf(resolve.RoleSelfService)) {
		actions[action] = len(actions) + 1
	}
	all := slices.Clone(customRoles)
	for _, name := range roles {
		content, err := tenantroles.Files.ReadFile(string(name) + ".yaml")
		role := &rbacv1.ClusterRole{}
		utilruntime.Must(errors.Join(err, yaml.Unmarshal(content, role)))
		all = append(all, role)
	}
	for _, role := range all {
		for _, action := range actionsOf(role.Rules) {
			if _, known := actions[action]; !known {
				actions[action] = len(actions) + 1
			}
		}
		clusterRoles[role.Name] = bitsOf(role.Rules)
	}
}

func actionsOf(rules []rbacv1.PolicyRule) (list [][3]string) {
	for _, rule := range rules {
		for _, single := range validation.BreakdownRule(rule) {
			list = append(list, [3]string{single.Verbs[0], single.APIGroups[0], single.Resources[0]})
		}
	}
	return list
}

// bitsOf gives bit 0 to whatever no role allows.
func bitsOf(rules []rbacv1.PolicyRule) *big.Int {
	bits := new(big.Int)
	for _, action := range actionsOf(rules) {
		bits.SetBit(bits, actions[action], 1)
	}
	return bits
}

// rights authorizes as Kubernetes does, from the objects alone.
func (c cluster) rights() (all rights) {
	for _, obj := range c {
		binding, ok := obj.(*rbacv1.RoleBinding)
		if !ok {
			continue
		}
		allowed := clusterRoles[binding.RoleRef.Name]
		if role, found := c[object.Ref{Kind: object.Role, Name: binding.RoleRef.Name}].(*rbacv1.Role); found {
			allowed = bitsOf(role.Rules)
		}
		for _, subject := range binding.Subjects {
			if allowed != nil {
				all.bits.Or(&all.bits, new(big.Int).Lsh(allowed, uint(slices.Index(users, subject.Name)*(len(actions)+1))))
			}
		}
	}
	return all
}

// holds reports whether each of the other's objects of a group is here, as it is there.
func (c cluster) holds(other cluster, group object.WriteGroup) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Keys(other)), func(ref object.Ref) bool {
		switch here := c[ref]; {
		case ref.Kind.WriteGroup != group:
			return false
		case here == nil:
			return true
		case ref.Kind == object.Namespace:
			labels, wanted := here.GetLabels(), other[ref].GetLabels()
			return labels[object.PodSecurityEnforce] != wanted[object.PodSecurityEnforce] || wanted[v1alpha1.LabelGuard] != "" && labels[v1alpha1.LabelGuard] == ""
		default:
			a, b := object.Copy(here), object.Copy(other[ref])
			a.SetOwnerReferences(nil)
			b.SetOwnerReferences(nil)
			return !equality.Semantic.DeepEqual(a, b)
		}
	})
}

// provisioned returns what a spec gives in a cluster of its own.
func provisioned(config *v1alpha1.UserConfig, at time.Time) cluster {
	return provisionedAfter(nil, config, at)
}

// provisionedAfter keeps the guard of the former cluster, which is all that a namespace should remember.
func provisionedAfter(former cluster, config *v1alpha1.UserConfig, at time.Time) cluster {
	plain := &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: config.Name, UID: config.UID}, Spec: config.Spec}
	plain.Spec.Profile = ""
	c := cluster{}
	if c.converge(c.input(plain, at)); tenancy.Read(former.namespace()).Guarded {
		c.namespace().Labels[v1alpha1.LabelGuard] = "true"
		c.converge(c.input(plain, at))
	}
	return c
}
