package diff_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/status"
	"github.com/zoperator/zoperator/internal/tenancy"
)

var (
	quotaRef = object.Ref{Kind: object.ResourceQuota, Name: render.GuardrailName}
	// Entries and requests share a name, so that they clash.
	entryNames, requestNames = []string{"dev", "prod", "both"}, []string{"both", "dev", "pr-1", "pr-2"}
)

func pods(count int) v1alpha1.Quota {
	return v1alpha1.Quota{"pods": v1alpha1.Quantity(fmt.Sprint(count))}
}

func anyMembers(random *rand.Rand) (members []v1alpha1.Member) {
	for range random.IntN(3) {
		members = append(members, v1alpha1.Member{Kind: rbacv1.UserKind, Name: oneOf(random, users...), Role: oneOf(random, roles...)})
	}
	return members
}

func anyTeamSpec(random *rand.Rand) v1alpha1.UserConfigSpec {
	spec := v1alpha1.UserConfigSpec{
		Identity: v1alpha1.Identity{Username: "ann"}, Members: anyMembers(random), Budget: pods(6 + random.IntN(20)),
		DeletionPolicy: oneOf(random, "", v1alpha1.DeletionPolicyDelete), DeletionGracePeriod: oneOf[v1alpha1.Duration](random, "", "0s", "0s"),
	}
	for _, name := range entryNames {
		if random.IntN(3) > 0 {
			spec.Namespaces = append(spec.Namespaces, v1alpha1.NamespaceEntry{
				Name: name, DeletionPolicy: oneOf(random, "", "", v1alpha1.DeletionPolicyDelete),
				Layer: v1alpha1.Layer{Members: anyMembers(random), ResourceQuota: oneOf(random, nil, pods(1+random.IntN(6)))},
			})
		}
	}
	if random.IntN(4) > 0 {
		spec.SelfService = &v1alpha1.SelfService{
			MaxNamespaces: random.Int32N(4), Template: &v1alpha1.NamespaceTemplate{Layer: v1alpha1.Layer{ResourceQuota: pods(1 + random.IntN(2))}},
		}
	}
	return spec
}

// team is a cluster with one tenant, and a Kubernetes that takes its time to count a quota or remove a namespace.
type team struct {
	random     *rand.Rand
	config     *v1alpha1.UserConfig
	namespaces map[string]cluster
	requests   map[string]resolve.Request
	uids       int
	// parts are those that the tenant's last pass left, for that generation. alone counts the passes that went by one.
	parts      map[string]resolve.Part
	generation int64
	alone      int
}

func (m *team) newUID() types.UID { m.uids++; return types.UID(fmt.Sprint("uid-", m.uids)) }

func (m *team) names() []string { return slices.Sorted(maps.Keys(m.namespaces)) }

func (m *team) quota(namespace string) *corev1.ResourceQuota {
	quota, _ := m.namespaces[namespace][quotaRef].(*corev1.ResourceQuota)
	return quota
}

// allowed is the number of pods that the quotas admit now, or will once they are counted.
func (m *team) allowed() (sum int64) {
	for name := range m.namespaces {
		if quota := m.quota(name); quota != nil {
			sum += max(quota.Spec.Hard.Pods().Value(), quota.Status.Hard.Pods().Value())
		}
	}
	return sum
}

// kubernetes does each thing that is due if the dice say so, and reports whether there was any.
func (m *team) kubernetes(dice func() bool) (due bool) {
	for _, name := range m.names() {
		if namespace := m.namespaces[name].namespace(); namespace != nil && namespace.DeletionTimestamp != nil {
			if due = true; dice() {
				delete(m.namespaces, name)
			}
		} else if quota := m.quota(name).DeepCopy(); quota != nil && !equality.Semantic.DeepEqual(quota.Spec.Hard, quota.Status.Hard) {
			if quota.Status.Hard, due = quota.Spec.Hard, true; dice() {
				m.namespaces[name][quotaRef] = quota
			}
		}
	}
	return due
}

func (m *team) input() resolve.Input {
	in := m.namespaces[m.config.NamespaceName()].input(m.config, now.Add(time.Hour))
	in.Team = resolve.Team{
		Confirmed: true, Namespaces: map[string]*corev1.Namespace{}, Quotas: map[string]*corev1.ResourceQuota{},
		Requests: &resolve.Requests{CRD: "crd", Items: slices.Collect(maps.Values(m.requests))},
	}
	for name, objects := range m.namespaces {
		if namespace := objects.namespace(); namespace != nil && name != m.config.NamespaceName() {
			in.Team.Namespaces[name] = namespace
		}
		if quota := m.quota(name); quota != nil {
			in.Team.Quotas[name] = quota
		}
	}
	return in
}

// pass serves the namespaces in any order. A write of a status may fail as any other does.
// Before it, some have passes of their own, which know nothing of what has happened in the others.
func (m *team) pass(fails func(diff.Request) bool, after func(namespace string, request diff.Request)) {
	serve := func(ns resolve.Namespace) status.Report {
		if m.namespaces[ns.Name] == nil {
			m.namespaces[ns.Name] = cluster{}
		}
		c, desired := m.namespaces[ns.Name], render.Namespace(ns, render.Sources{})
		observed := c.observed()
		results := c.take(m.random, diff.Steps(ns, desired, observed), fails, func(request diff.Request) {
			switch {
			case request.Verb == "create":
				request.Changed.SetUID(m.newUID())
			case request.Verb == "delete" && request.Kind == object.Namespace:
				c[request.Ref] = object.Copy(request.Current)
				c[request.Ref].SetDeletionTimestamp(new(metav1.NewTime(now)))
			}
			after(ns.Name, request)
		})
		return status.Pass{Home: ns, Desired: desired, Observed: observed, Results: results}.Report()
	}
	for _, name := range slices.Sorted(maps.Keys(m.parts)) {
		in := m.input()
		in.Team.Confirmed, in.Team.Requests = false, nil
		if ns, agrees := resolve.Within(in, name, m.parts[name]); agrees && m.generation == m.config.Generation && m.random.IntN(3) == 0 {
			m.alone++
			serve(ns.InFull(in))
		}
	}
	tenant := resolve.Config(m.input())
	namespaces := tenant.Namespaces()
	reports := make([]status.Report, len(namespaces))
	m.parts, m.generation = map[string]resolve.Part{}, m.config.Generation
	for _, i := range m.random.Perm(len(namespaces)) {
		m.parts[namespaces[i].Name], reports[i] = namespaces[i].Part(), serve(*namespaces[i])
	}
	if report := (status.Team{Config: m.config, Tenant: tenant, Reports: reports}); !fails(diff.Request{}) {
		for _, reply := range report.Replies() {
			reply.Request.Status = reply.Status
			m.requests[reply.Request.Name] = reply.Request
		}
		m.config.Status = *report.Status()
	}
}

func (m *team) requested() (count int) {
	for _, objects := range m.namespaces {
		if tenancy.Read(objects.namespace()).Request != nil {
			count++
		}
	}
	return count
}
