package cli

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/zoperator/zoperator/internal/fleet"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func accessReport(t *testing.T, e *fixture.Env, args ...string) (report fleet.Report) {
	require.NoError(t, json.Unmarshal([]byte(e.MustZoperator(t, append([]string{"access", "-o", "json"}, args...)...)), &report))
	return report
}

func TestAccessAgreesWithTheAPIServersReviews(t *testing.T) {
	e, random := fixture.Dedicated(t).RunManager(t), rand.New(rand.NewPCG(17, 2))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	member := func() string {
		return fmt.Sprintf("{%s, %s}", pick("kind: User, name: ann", "kind: User, name: bob", "kind: Group, name: qa", "kind: ServiceAccount, namespace: default, name: ci"),
			pick("role: viewer", "role: tester", "role: developer", "role: admin", "role: owner", "clusterRole: view"))
	}
	profile := e.Profile(t, "members: ["+member()+"]")
	var tenants []*fixture.Tenant
	var namespaces []string
	for range 8 {
		x := e.Pick(t).Apply(fmt.Sprintf("members: [%s, %s]\nfrozen: %s\nnamespaces: [{name: dev, members: [%s]}]\nidentity: {username: lead, contact: a@example.com}\n%s", member(), member(),
			pick("true", "false", "false"), member(), pick("profile: "+profile.Name, "clusterRoles: []", "permissions: {resources: [{resource: secret, level: RU}]}")))
		tenants, namespaces = append(tenants, x), append(namespaces, x.NS, x.Further("dev").NS)
	}
	for _, x := range tenants {
		x.Ready()
	}
	foreignSubjects := []string{
		"--user=ann", "--user=eve", "--group=qa", "--serviceaccount=default:ci", "--user=system:serviceaccount:default:ci", "--group=system:serviceaccounts:default", "--group=system:authenticated",
	}
	for i, subject := range foreignSubjects {
		namespace, name := pick(namespaces...), fmt.Sprint("foreign-", i)
		e.MustKubectl(t, "create", "role", name, "-n", namespace, "--verb=get,create", "--resource="+pick("secrets", "pods", "deployments.apps"))
		e.MustKubectl(t, "create", "rolebinding", name, "-n", namespace, subject, pick("--role="+name, "--role="+name, "--clusterrole=edit", "--clusterrole=missing"))
	}
	e.MustKubectl(t, "create", "clusterrolebinding", "auditors", "--clusterrole=view", "--user=bob")
	// What has outlived its tenant counts too.
	tenants[0].Edit("deletionPolicy: Orphan").Ready().Delete()
	tenants[0].Goes()

	actions := []authorizationv1.ResourceAttributes{
		{Verb: "list", Resource: "pods"}, {Verb: "create", Resource: "pods"}, {Verb: "create", Resource: "pods", Subresource: "exec"}, {Verb: "get", Resource: "secrets"},
		{Verb: "update", Resource: "secrets"}, {Verb: "create", Group: "apps", Resource: "deployments"}, {Verb: "create", Group: rbacv1.GroupName, Resource: "roles"},
	}
	for subject, login := range map[string]authorizationv1.SubjectAccessReviewSpec{
		"ann": {User: "ann"}, "User:bob": {User: "bob"}, "eve": {User: "eve"}, "lead": {User: "lead"}, "Group:qa": {User: "someone", Groups: []string{"qa"}},
		"ServiceAccount:default/ci": {User: "system:serviceaccount:default:ci", Groups: []string{"system:serviceaccounts", "system:serviceaccounts:default"}},
	} {
		login.Groups = append(login.Groups, "system:authenticated")
		fixture.Eventually(t, func(c *assert.CollectT) {
			report, answers := accessReport(t, e, "--subject", subject), map[bool]int{}
			for _, namespace := range namespaces {
				var rules []rbacv1.PolicyRule
				for _, row := range report.Access {
					if row.Via == "" && (row.Namespace == namespace || row.Namespace == fleet.Everywhere) {
						rules = append(rules, report.Roles[row.RoleRef]...)
					}
				}
				for _, action := range actions {
					action.Namespace, login.ResourceAttributes = namespace, &action
					review := &authorizationv1.SubjectAccessReview{Spec: login}
					require.NoError(c, e.Client.Create(t.Context(), review))
					resource := strings.TrimSuffix(action.Resource+"/"+action.Subresource, "/")
					listed, _ := validation.Covers(rules, []rbacv1.PolicyRule{{APIGroups: []string{action.Group}, Resources: []string{resource}, Verbs: []string{action.Verb}}})
					require.Equal(c, review.Status.Allowed, listed, "%s: %+v", subject, action)
					answers[listed]++
				}
			}
			require.Len(c, answers, 2, "%s may do some things, and not others", subject)
		})
	}
	for _, row := range accessReport(t, e).Access {
		ours := strings.HasPrefix(row.Binding, "RoleBinding/zoperator-")
		require.Equal(t, !ours, row.Foreign, "%+v", row)
		require.Equal(t, ours && row.Tenant != tenants[0].Name, row.Layer != "", "%+v", row)
		require.NotContains(t, row.Binding, "system:controller")
	}
	require.Contains(t, e.MustZoperator(t, "access", "--system"), "system:controller")
}

func TestAccessNamesTheLayerTheExpiryAndTheWayThroughAnAccount(t *testing.T) {
	e := fixture.Shared(t)
	profile := e.Profile(t, "members: [{kind: Group, name: sre, role: tester}]")
	far := e.Tenant(t, "serviceAccounts: [{name: bot}]\nmembers: [{kind: User, name: far-dev, role: developer}]")
	lender := e.Tenant(t, `members: [{kind: User, name: runner, role: tester, expiresAt: "2098-01-01T00:00:00Z"}, {kind: User, name: reader, role: viewer},
		{kind: ServiceAccount, namespace: `+far.NS+`, name: bot, role: tester}]`)
	x := e.Tenant(t, "profile: "+profile.Name+`
		members: [{kind: ServiceAccount, namespace: `+lender.NS+`, name: ci, role: admin}, {kind: User, name: "=cmd|' /C calc'!A0", role: viewer}]
		namespaces: [{name: dev, members: [{kind: Group, name: sre, role: viewer, expiresAt: "2099-01-01T00:00:00Z"}]}]`)
	x.Patch("metadata: {labels: {shown: " + x.Name + "}}")
	x.Child("RoleBinding/side-door").Create("{roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: eve}]}")

	table := e.MustZoperator(t, "access", "-l", "shown="+x.Name)
	for _, row := range []string{
		x.NS + " +Group +sre +tester +- +- +profile " + profile.Name, x.NS + " +User +" + x.Name + " +viewer +- +- +spec",
		x.Name + `--dev +Group +sre +viewer +2099-01-01T00:00:00Z +- +spec.namespaces\[dev\]`,
		x.NS + " +User +eve +ClusterRole/view +- +- +FOREIGN RoleBinding/side-door", `\* +\* +Group +system:masters +ClusterRole/cluster-admin`,
		x.NS + " +User +runner +admin +2098-01-01T00:00:00Z +" + lender.NS + "/ci +spec", x.NS + " +User +far-dev +admin +- +" + lender.NS + "/ci",
	} {
		require.Regexp(t, row, table)
	}
	require.NotRegexp(t, " User +reader ", table)
	require.NotRegexp(t, "(?m)^"+lender.Name+" ", table)

	records, err := csv.NewReader(strings.NewReader(e.MustZoperator(t, "access", x.Name, "-o", "csv"))).ReadAll()
	require.NoError(t, err)
	require.True(t, slices.ContainsFunc(records, func(record []string) bool { return record[3] == "'=cmd|' /C calc'!A0" }), "%q", records)
	_, stderr, exit := e.Zoperator(t, "", "access", "nobody")
	require.Equal(t, 1, exit)
	require.Contains(t, stderr, `no UserConfig named "nobody"`)

	// The plan tells the same of a change to the lender alone.
	planned := e.Plan(t, fixture.AsJSON(t, lender.Manifest("members: [{kind: User, name: reader, role: developer}]").Object), "--live")
	for _, name := range []string{x.Name, lender.Name} {
		require.True(t, slices.ContainsFunc(planned.Tenants, func(tenant plan.Tenant) bool { return tenant.Name == name && tenant.Action == plan.Update }), name)
	}
	for _, line := range []string{"User reader gains the role admin through the service account ", "User far-dev loses the role admin through the service account "} {
		require.Contains(t, planned.Text(false), line+lender.NS+"/ci")
	}
}

func TestWhoeverRunsPodsIsShownWithTheLargerRoleOfTheNamespacesOwnAccount(t *testing.T) {
	e := fixture.Shared(t)
	const spec = "members: [{kind: ServiceAccount, name: bot, role: admin}, {kind: User, name: dev, role: developer}, {kind: User, name: lead, role: admin}]"
	x := e.Tenant(t, "")
	planned := e.Plan(t, fixture.AsJSON(t, x.Manifest(spec).Object), "--live")
	require.Contains(t, planned.Text(false), "User dev gains the role admin through the service account "+x.NS+"/bot")
	require.NotContains(t, planned.Text(false), "User lead gains the role admin through")

	table := e.MustZoperator(t, "access", x.Edit(spec).Ready().Name)
	require.Regexp(t, "User +dev +admin +- +"+x.NS+"/bot", table)
	require.NotRegexp(t, "lead .*/bot", table)
}
