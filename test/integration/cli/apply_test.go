package cli

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// editable has some values for each field, among them maps, atomic lists and lists that merge by key.
var editable = map[string][]string{
	"members": {
		"[{kind: User, name: ann, role: admin}]", "[{kind: User, name: ann, role: viewer}, {kind: Group, name: qa, role: tester}]",
		"[{kind: User, name: bob, role: developer}]", "[{kind: User, name: bob, role: owner}]",
	},
	"clusterRoles":    {"[developer]", "[]", "[viewer, admin]"},
	"permissions":     {"{resources: [{resource: secret, level: R}]}", "{resources: [{resource: secret, level: CRUD}, {resource: job, level: RU}]}"},
	"frozen":          {"true", "false"},
	"resourceQuota":   {"{pods: 5}", "{pods: 7, services: 2}", "{secrets: 30}"},
	"limitRange":      {"{limits: [{type: Container, max: {cpu: 1}}]}", "{claims: {max: 5Gi}}"},
	"networkPolicy":   {"[{allowTrafficFrom: {namespaces: [{a: b}]}}]", "[{allowTrafficTo: {cidrs: [192.0.2.0/24]}}]"},
	"namespace":       {"{podSecurity: privileged}", "{podSecurity: restricted, labels: {team: a}}", "{labels: {cost: b}}"},
	"serviceAccounts": {"[{name: app}]", "[{name: ci}, {name: app}]", "[{name: hand}]"},
	"namespaces":      {"[{name: dev}]", "[{name: dev, resourceQuota: {pods: 2}}]", "[{name: qa, members: [{kind: User, name: ann, role: tester}]}]"},
}

// edited is a tenant with the fields that its file has.
type edited struct {
	*fixture.Tenant
	fields map[string]string
}

func anyEdit(random *rand.Rand) (field, value string) {
	field = fixture.SortedKeys(editable)[random.IntN(len(editable))]
	return field, editable[field][random.IntN(len(editable[field]))]
}

func (x edited) editFile(random *rand.Rand) {
	for range random.IntN(4) {
		if field, value := anyEdit(random); x.fields[field] != "" && random.IntN(2) == 0 {
			delete(x.fields, field)
		} else {
			x.fields[field] = value
		}
	}
	if pause := random.IntN(8); pause < 2 {
		x.fields["paused"] = fmt.Sprint(pause == 0)
	} else {
		delete(x.fields, "paused")
	}
}

func (x edited) editByHand(random *rand.Rand) {
	for range random.IntN(3) {
		switch field, value := anyEdit(random); random.IntN(8) {
		case 0:
			x.Edit(field + ": null")
		case 1:
			x.Annotate(v1alpha1.AnnotationPaused, `"true"`)
		case 2:
			x.Edit("frozen: true")
		default:
			x.Edit(field + ": " + value)
		}
		x.settles()
	}
}

func (x edited) file() *unstructured.Unstructured {
	var spec strings.Builder
	for field := range editable {
		if x.fields[field] != "" {
			spec.WriteString(field + ": " + x.fields[field] + "\n")
		}
	}
	manifest := x.Manifest(spec.String())
	if paused := x.fields["paused"]; paused != "" {
		manifest.SetAnnotations(map[string]string{v1alpha1.AnnotationPaused: paused})
	}
	return manifest
}

func (x edited) paused() bool { return x.Get().GetAnnotations()[v1alpha1.AnnotationPaused] == "true" }

func (x edited) settles() {
	paused := x.paused()
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.Equal(c, paused, meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionPaused))
		require.True(c, paused || status.DeploymentStatus == v1alpha1.Success, "%v", status.Conditions)
	})
}

// holdings is what a cluster's tenants have, read with none of the operator's code. Each key starts with the tenant's name.
type holdings struct {
	objects map[string]string
	rights  map[string]bool
}

func readHoldings(t *testing.T, e *fixture.Env) holdings {
	var namespaces corev1.NamespaceList
	var quotas corev1.ResourceQuotaList
	var limits corev1.LimitRangeList
	var accounts corev1.ServiceAccountList
	var policies networkingv1.NetworkPolicyList
	var roles rbacv1.RoleList
	var bindings rbacv1.RoleBindingList
	for _, list := range []client.ObjectList{&namespaces, &quotas, &limits, &accounts, &policies, &roles, &bindings} {
		require.NoError(t, e.Client.List(t.Context(), list, client.MatchingLabels{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy}))
		// A plan does not show the directory, which gives no access.
		items, err := meta.ExtractList(list)
		require.NoError(t, err)
		require.NoError(t, meta.SetList(list, slices.DeleteFunc(items, func(item runtime.Object) bool {
			return cmp.Or(item.(client.Object).GetNamespace(), item.(client.Object).GetName()) == v1alpha1.DirectoryNamespace
		})))
	}
	h, rules := holdings{map[string]string{}, map[string]bool{}}, map[string][]rbacv1.PolicyRule{}
	add := func(kind string, object client.Object, content any) {
		h.objects[object.GetNamespace()+" "+kind+"/"+object.GetName()] = fixture.AsJSON(t, content)
	}
	for _, o := range namespaces.Items {
		o.Namespace = o.Name
		add("Namespace", &o, o.Labels)
	}
	for _, o := range quotas.Items {
		add("ResourceQuota", &o, o.Spec)
	}
	for _, o := range limits.Items {
		add("LimitRange", &o, o.Spec)
	}
	for _, o := range accounts.Items {
		add("ServiceAccount", &o, o.ImagePullSecrets)
	}
	for _, o := range policies.Items {
		add("NetworkPolicy", &o, o.Spec)
	}
	for _, o := range roles.Items {
		add("Role", &o, o.Rules)
		rules[o.Namespace+o.Name] = o.Rules
	}
	for _, o := range bindings.Items {
		add("RoleBinding", &o, o.Subjects)
		for _, subject := range o.Subjects {
			who := o.Namespace + " " + subject.Kind + " " + subject.Name + " "
			if o.RoleRef.Kind == "ClusterRole" {
				h.rights[who+strings.TrimPrefix(o.RoleRef.Name, "zoperator-tenant-")] = true
			}
			for _, rule := range rules[o.Namespace+o.RoleRef.Name] {
				for _, resource := range rule.Resources {
					for _, verb := range rule.Verbs {
						h.rights[who+verb+" "+resource] = true
					}
				}
			}
		}
	}
	return h
}

// changesTo lists the differences in the words of foretold.
func (h holdings) changesTo(next holdings) (changes []string) {
	for key, content := range next.objects {
		if former, existed := h.objects[key]; !existed {
			changes = append(changes, key+" create")
		} else if former != content {
			changes = append(changes, key+" update")
		}
	}
	for key := range h.objects {
		if _, stays := next.objects[key]; !stays {
			changes = append(changes, key+" delete")
		}
	}
	for word, pair := range map[string][2]map[string]bool{" gained": {next.rights, h.rights}, " lost": {h.rights, next.rights}} {
		for right := range pair[0] {
			if !pair[1][right] {
				changes = append(changes, right+word)
			}
		}
	}
	return changes
}

// foretold lists what a plan says will happen at once, and the namespaces whose objects it does not list one by one.
func foretold(result plan.Plan) (changes []string, restored map[string]bool) {
	restored = map[string]bool{}
	for _, tenant := range result.Tenants {
		for _, ns := range append(tenant.Namespaces, plan.Namespace{Namespace: tenant.Namespace, Objects: tenant.Objects, Access: tenant.Access}) {
			restored[ns.Namespace] = ns.Action == plan.Create || ns.Action == plan.Drop
			for _, object := range ns.Objects {
				if !object.Held {
					changes = append(changes, fmt.Sprintf("%s %s/%s %s", ns.Namespace, object.Kind, object.Name, object.Action))
				}
			}
			for _, access := range slices.DeleteFunc(ns.Access, func(access plan.Access) bool { return access.Held }) {
				who, word := ns.Namespace+" "+access.Kind+" "+access.Name+" ", map[bool]string{true: " gained", false: " lost"}[access.Gained]
				if access.Role != "" {
					changes = append(changes, who+access.Role+word)
				}
				for _, verb := range access.Verbs {
					changes = append(changes, who+verb+" "+access.Resource+word)
				}
			}
		}
	}
	return changes, restored
}

func TestApplyDoesWhatThePlanSaid(t *testing.T) {
	const clientSide, serverSide, forced = "", "--server-side", "--server-side --force-conflicts"
	for seed, ways := range [][]string{
		{clientSide, clientSide, clientSide, clientSide, serverSide, forced},
		{serverSide, serverSide, forced, serverSide + " --field-manager=ci", forced, clientSide},
	} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			e, random := fixture.Exclusive(t).RunManager(t), rand.New(rand.NewPCG(uint64(seed), applySeed))
			var tenants []edited
			for range 12 {
				tenants = append(tenants, edited{e.Pick(t), map[string]string{}})
			}
			seen := map[string]int{}
			for round, way := range ways {
				for _, x := range tenants {
					if x.editFile(random); round > 0 {
						x.editByHand(random)
					} else {
						delete(x.fields, "paused")
					}
				}
				planAndApply(t, e, tenants, strings.Fields(way), seen)
			}
			require.Len(t, seen, 5, "the edits reach every case: %v", seen)
		})
	}
}

const applySeed = 17

func planAndApply(t *testing.T, e *fixture.Env, tenants []edited, flags []string, seen map[string]int) {
	files := func() (text string) {
		for _, x := range tenants {
			text += fixture.AsJSON(t, x.file().Object) + "\n"
		}
		return text
	}
	result := e.Plan(t, files(), append(flags, "--live")...)
	if !result.Valid {
		conflicting := map[string]bool{}
		for _, problem := range result.Errors {
			require.Contains(t, problem.Message, "--force-conflicts")
			x := tenants[problem.Document-1]
			_, err := e.Kubectl(t.Context(), fixture.AsJSON(t, x.file().Object), append([]string{"apply", "--dry-run=server", "-f", "-"}, flags...)...)
			require.ErrorContains(t, err, "conflict")
			conflicting[x.Name] = true
			seen["conflict"]++
		}
		tenants = slices.DeleteFunc(slices.Clone(tenants), func(x edited) bool { return conflicting[x.Name] })
		result = e.Plan(t, files(), append(flags, "--live")...)
	}
	before := readHoldings(t, e)
	_, err := e.Kubectl(t.Context(), files(), append([]string{"apply", "-f", "-"}, flags...)...)
	require.NoError(t, err)

	paused := map[string]bool{}
	for _, x := range tenants {
		x.settles()
		paused[x.Name] = x.paused()
		requireKeptAsPlanned(x, result, seen)
	}
	want, restored := foretold(result)
	// A freeze during a pause changes a binding in part. A namespace that comes or goes is one line for all its objects.
	rough := func(change string) bool {
		namespace, rest, _ := strings.Cut(change, " ")
		tenant, _, _ := strings.Cut(strings.TrimSuffix(namespace, "-namespace"), "--")
		return strings.HasPrefix(rest, "Role") && paused[tenant] || restored[namespace] && !strings.HasSuffix(rest, " gained") && !strings.HasSuffix(rest, " lost")
	}
	want, got := slices.DeleteFunc(want, rough), slices.DeleteFunc(before.changesTo(readHoldings(t, e)), rough)
	// Only annotations show that a tenant has further namespaces, or that a guarded one restricts egress.
	want = slices.DeleteFunc(want, func(change string) bool {
		return strings.Contains(change, " Namespace/") && !slices.Contains(got, change) && onlyAnnotations(result, change)
	})
	slices.Sort(want)
	slices.Sort(got)
	require.Equal(t, slices.Compact(want), got, "with %v:\n%s", flags, result.Text(false))
	for word, sign := range map[string]string{"gain": " gains ", "loss": " loses ", "held": "once it is resumed"} {
		if strings.Contains(result.Text(false), sign) {
			seen[word]++
		}
	}
}

func onlyAnnotations(result plan.Plan, change string) bool {
	for _, tenant := range result.Tenants {
		for _, ns := range append(tenant.Namespaces, plan.Namespace{Namespace: tenant.Namespace, Objects: tenant.Objects}) {
			if strings.HasPrefix(change, ns.Namespace+" ") {
				return !slices.ContainsFunc(ns.Objects[0].Changes, func(c plan.Change) bool { return !strings.HasPrefix(c.Path, "metadata.annotations") })
			}
		}
	}
	return false
}

// requireKeptAsPlanned compares the fields in which the stored spec differs from the file with those that the plan named.
func requireKeptAsPlanned(x edited, result plan.Plan, seen map[string]int) {
	planned, differing := map[string]bool{}, map[string]bool{}
	for _, kept := range result.Kept {
		for _, field := range kept.Fields {
			if name := strings.FieldsFunc(field.Path, func(r rune) bool { return r == '.' || r == '[' })[1]; kept.Name == x.Name {
				planned[name] = true
				seen["kept"]++
			}
		}
	}
	stored, file := x.Get(), x.file()
	for field := range editable {
		value := fixture.Field(stored, "spec."+field)
		if byDefault := value == "[viewer]" && x.fields[field] == ""; value != fixture.Field(file, "spec."+field) && !byDefault && value != "map[]" {
			differing[field] = true
		}
	}
	if stored.GetAnnotations()[v1alpha1.AnnotationPaused] != x.fields["paused"] {
		differing["annotations"] = true
	}
	require.ElementsMatch(x.T, slices.Collect(maps.Keys(differing)), slices.Collect(maps.Keys(planned)), "file: %v\nstored: %v\n%v", file.Object["spec"], stored.Object["spec"], result.Kept)
}
