package loss

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/internal/object"
)

func parsed[T any, P interface {
	*T
	object.Object
}](t *testing.T, texts ...string,
) (contents Contents) {
	for _, text := range texts {
		obj := P(new(T))
		require.NoError(t, yaml.UnmarshalStrict([]byte(text), obj), text)
		contents = append(contents, obj)
	}
	return contents
}

func textOf(losses []Loss) string {
	var lines []string
	for _, group := range Grouped(losses) {
		lines = append(lines, group.Text)
	}
	return strings.Join(lines, "\n")
}

func TestARightIsLostOnlyIfNoOtherRoleGivesIt(t *testing.T) {
	roles := map[string][]rbacv1.PolicyRule{
		"read":  {{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get"}}},
		"write": {{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get", "delete"}}},
	}
	bound := func(role, subject string) Contents {
		return parsed[rbacv1.RoleBinding](t, "{roleRef: {kind: ClusterRole, name: "+role+"}, subjects: ["+subject+"]}")
	}
	const ann = "{kind: User, name: ann}"
	require.Empty(t, Rights("dev", bound("read", ann), bound("write", ann), roles))
	require.Empty(t, Rights("dev", bound("read", "{kind: User, name: 'system:serviceaccount:dev:ci'}"), bound("read", "{kind: ServiceAccount, name: ci}"), roles))
	require.Equal(t, []Loss{{"dev", "User ann", "These lose delete on pods"}}, Rights("dev", bound("write", ann), bound("read", ann), roles))
	require.Equal(t, []Loss{{"dev", "User ann", "These lose get on pods"}}, Rights("dev", bound("read", ann), bound("read", "{kind: Group, name: ann}"), roles))
}

func TestALimitIsComparedByTheStrictestOfItsObjects(t *testing.T) {
	quotas := func(texts ...string) Contents { return parsed[corev1.ResourceQuota](t, texts...) }
	before := quotas("spec: {hard: {cpu: 4, pods: 9}}", "spec: {hard: {pods: 5}}", "spec: {hard: {pods: 1}, scopes: [BestEffort]}")
	require.Empty(t, Limits("dev", before, quotas("spec: {hard: {requests.cpu: 4000m, pods: 5}}", "spec: {hard: {pods: 1}, scopes: [BestEffort]}")))
	lost := textOf(Limits("dev", before, quotas("spec: {hard: {cpu: 4, pods: 9}}")))
	require.Contains(t, lost, "The quota on pods changes from 5 to 9")
	require.Contains(t, lost, "The quota on pods for BestEffort of 1 goes")

	limits := func(text string) Contents {
		return parsed[corev1.LimitRange](t, "spec: {limits: [{type: Container, "+text+"}]}")
	}
	require.Empty(t, Limits("dev", limits("max: {cpu: 1}, default: {cpu: 1}, defaultRequest: {cpu: 1}"), limits("max: {cpu: 1}")))
	require.Contains(t, textOf(Limits("dev", limits("min: {cpu: 1}"), limits("defaultRequest: {cpu: 1}"))), "A Container's min cpu of 1 goes")
}

var cluster = []Namespace{
	{"dev", labels.Set{"old": "oil"}, labels.Set{"new": "oil"}}, {"prod", labels.Set{"old": "oil"}, labels.Set{"new": "oil"}},
	{"other", labels.Set{"old": "gas"}, labels.Set{"old": "gas"}},
}

func TestTrafficIsComparedByWhatPoliciesAllowAndNotByTheirText(t *testing.T) {
	from := func(peers string) string { return "spec: {podSelector: {}, ingress: [{from: [" + peers + "]}]}" }
	const old, current = "{namespaceSelector: {matchLabels: {old: oil}}}", "{namespaceSelector: {matchLabels: {new: oil}}}"
	for _, c := range []struct {
		before, after []string
		want          string
	}{
		{[]string{from(old)}, []string{from(current)}, ""},
		{[]string{from(old), from("{ipBlock: {cidr: 10.0.0.0/8}}")}, []string{from(current + ", {ipBlock: {cidr: 10.0.0.0/9}}, {ipBlock: {cidr: 10.128.0.0/9}}")}, ""},
		{[]string{from(old)}, []string{from(old)}, "Ingress is closed"},
		{[]string{from(old)}, nil, "Ingress is opened"},
		{[]string{from("{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}")}, []string{from("{ipBlock: {cidr: 10.0.0.0/8}}")}, "10.1.0.0"},
		{[]string{"spec: {podSelector: {matchLabels: {app: db}}, policyTypes: [Egress]}"}, nil, "Egress is opened, such as on TCP 80 for pods with app=db"},
		{[]string{"spec: {ingress: [{ports: [{port: 80, endPort: 90}]}]}"}, []string{"spec: {ingress: [{ports: [{port: 80, endPort: 89}]}]}"}, "closed, such as on TCP 90"},
	} {
		got := textOf(Traffic("dev", parsed[networkingv1.NetworkPolicy](t, c.before...), parsed[networkingv1.NetworkPolicy](t, c.after...), cluster))
		assert.Contains(t, got, c.want, c)
		assert.Equal(t, c.want == "", got == "", "%v: %s", c, got)
	}
}

func TestTheSampledConnectionsFindWhatTryingAllWould(t *testing.T) {
	pods := []labels.Set{{}, {"app": "a"}, {"app": "b"}, {"tier": "x"}, {"app": "a", "tier": "x"}, {"app": "b", "tier": "x"}}
	differing := 0
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(among ...string) string { return among[random.IntN(len(among))] }
		selector := func() string {
			return pick("{}", "{matchLabels: {app: a}}", "{matchLabels: {tier: x}}", "{matchExpressions: [{key: app, operator: NotIn, values: [b]}]}")
		}
		one := func() string {
			return fmt.Sprintf("spec: {podSelector: %s, ingress: [{from: [{podSelector: %s%s}], ports: [%s]}]}", selector(), selector(),
				pick("", ", namespaceSelector: {}", ", namespaceSelector: {matchLabels: {old: gas}}"), pick("", "{port: 80}", "{port: 80, endPort: 81}"))
		}
		stays := one()
		before, after := parsed[networkingv1.NetworkPolicy](t, stays, one()), parsed[networkingv1.NetworkPolicy](t, stays, one())
		had, has, differs := policiesOf(before, networkingv1.PolicyTypeIngress), policiesOf(after, networkingv1.PolicyTypeIngress), false
		for _, ns := range cluster {
			for i := range len(pods) * len(pods) * 3 {
				local, remote, to := pods[i%len(pods)], pods[i/len(pods)%len(pods)], port{corev1.ProtocolTCP, intstr.FromInt(80 + i/len(pods)/len(pods))}
				differs = differs || allows(had, local, endpoint{own: ns.Name == "dev", namespace: ns.Before, pod: remote}, to) !=
					allows(has, local, endpoint{own: ns.Name == "dev", namespace: ns.After, pod: remote}, to)
			}
		}
		if differs {
			differing++
		}
		require.Equal(t, differs, len(Traffic("dev", before, after, cluster)) > 0, "seed %d", seed)
	}
	require.Greater(t, differing, 100)
}

func TestPoliciesTooManyToCompareAreALoss(t *testing.T) {
	var many []string
	for i := range 60 {
		many = append(many, fmt.Sprintf("spec: {podSelector: {matchLabels: {key%d: a}}}", i))
	}
	before := parsed[networkingv1.NetworkPolicy](t, many...)
	require.Empty(t, Traffic("dev", before, before, cluster))
	require.Contains(t, textOf(Traffic("dev", before, before[1:], cluster)), "too many to compare")
}
