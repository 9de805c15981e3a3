package monitoring

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const vault = "provider: vault, endpoint: 'https://vault.example.com', credentialsRef: {name: c}"

func external(fields string) string {
	return "secrets: [{name: s, type: external, externalSecret: {" + fields + "}}]"
}

// mistakes has, for each, the edit that its message asks for.
var mistakes = []struct{ reason, spec, saying, remedy string }{
	{v1alpha1.WarningQuotaKeyUnused, "resourceQuota: {count/widgets.example.com: 1}", "no such namespaced resource", "resourceQuota: {count/widgets.example.com: null, count/tenantnamespaces.myoperator.01cloud.io: 1}"},
	{v1alpha1.WarningQuotaKeyUnused, "budget: {objects/jobs: 2}", "budget has the key objects/jobs", "budget: {objects/jobs: null, count/jobs.batch: 2}"},
	{v1alpha1.WarningQuotaKeyShadowed, "resourceQuota: {services: 1, count/services: 5}", "5 on count/services is never reached", "resourceQuota: {services: null}"},
	{v1alpha1.WarningDefaultAboveQuota, fixture.Limit("default: {cpu: 500m}") + "\n" + fixture.Developers + "\nselfService: {maxNamespaces: 1, template: {resourceQuota: {requests.cpu: 200m}}}",
		"--*, a pod that sets no cpu never starts", fixture.Limit("default: {cpu: 100m}")},
	{v1alpha1.WarningUnitUnlikely, fixture.Limit("default: {memory: 512}"), "512Mi", fixture.Limit("default: {memory: 512Mi}")},
	{v1alpha1.WarningPeersNotCombined, fixture.Inbound("namespaces: [{team: monitoring}], pods: [{app: scraper}]"), "cuts the tenant's own pods off",
		fixture.Inbound("workloads: [{namespace: {team: monitoring}, pod: {app: scraper}}]")},
	{v1alpha1.WarningRangeIncludesPods, fixture.Inbound("cidrs: [0.0.0.0/0]"), "in except", fixture.Inbound("cidrs: [0.0.0.0/0], except: [10.244.0.0/16]")},
	{v1alpha1.WarningExpiredMember, `members: [{kind: User, name: a, role: admin, expiresAt: "2020-01-01T00:00:00Z"}]`, "User a expired", "members: null"},
	{v1alpha1.WarningMemberRedundant, `members: [{kind: User, name: a, role: admin}, {kind: User, name: a, role: admin, expiresAt: "2099-01-01T00:00:00Z"}]`, "loses nothing",
		`members: [{kind: User, name: a, role: viewer}, {kind: User, name: a, role: admin, expiresAt: "2099-01-01T00:00:00Z"}]`},
	{v1alpha1.WarningPermissionRedundant, "permissions: {resources: [{resource: pods, level: R}]}", "clusterRoles: []", "clusterRoles: []"},
	{v1alpha1.WarningSubjectUnlikely, `members: [{kind: User, name: "*@example.com", role: viewer}]`, "no wildcard", "members: [{kind: Group, name: staff, role: viewer}]"},
	{v1alpha1.WarningNotSealed, fixture.SealedEntry("encryptedData: {password: aHVudGVyMg==}"), "the value of password", "secrets: null"},
	{v1alpha1.WarningInlineCredentials, external("provider: aws, region: r, secretPath: a, credentials: {accessKey: a, secretKey: b}"), "clear text", external("provider: aws, region: r, secretPath: a, credentialsRef: {name: c}")},
	{v1alpha1.WarningVaultPathAmbiguous, external(vault + ", secretPath: secret/data/warehouse"), "write secret/data/data/warehouse", external(vault + ", secretPath: secret/warehouse")},
	{v1alpha1.WarningUnprovidedPullSecret, "serviceAccounts: [{name: a, imagePullSecrets: [pull]}]", "pulls with pull", "copies: [{kind: Secret, namespace: platform, name: pull}]"},
	{v1alpha1.WarningPlaceholderLeft, `members: [{kind: Group, name: "oidc:{tenant}", role: viewer}]`, "only in policy", `members: [{kind: Group, name: "oidc:a", role: viewer}]`},
	{v1alpha1.WarningClusterIPRefused, "policy: {serviceTypes: [LoadBalancer]}", "lacks ClusterIP", "policy: {serviceTypes: [LoadBalancer, ClusterIP]}"},
	{v1alpha1.WarningFieldUnused, "selfService: {maxNamespaces: 1}", "no member can use selfService", fixture.Developers},
}

func TestStatusAndPlanWarnAlikeAndTheRemedyEndsIt(t *testing.T) {
	e := fixture.Shared(t)
	var tenants []*fixture.Tenant
	var files string
	for _, mistake := range mistakes {
		tenants = append(tenants, e.Pick(t))
		files += fixture.AsJSON(t, tenants[len(tenants)-1].Manifest(mistake.spec).Object)
	}
	planned := e.Plan(t, files, "--live").Tenants
	for i, mistake := range mistakes {
		tenants[i].Apply(mistake.spec)
	}
	for i, mistake := range mistakes {
		x := tenants[i].Warns(mistake.reason, mistake.saying)
		foretold := planned[slices.IndexFunc(planned, func(tenant plan.Tenant) bool { return tenant.Name == x.Name })].Warnings
		warnings := x.Status().Warnings
		require.Len(t, warnings, 1, mistake.spec)
		require.Equal(t, []plan.Warning{{Code: mistake.reason, Message: warnings[0].Message}}, slices.DeleteFunc(foretold, func(w plan.Warning) bool { return plan.IsError(w.Code) }))
		x.Edit(mistake.remedy)
	}
	for _, x := range tenants {
		x.HasNoWarning()
	}
}

func TestAWarningNeedsNoEditToTheSpecAndCausesNoWrite(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "members: [{kind: User, name: a, role: admin}, "+fixture.Expiring("a", "viewer", fixture.Soon())+", "+fixture.Expiring("a", "admin", fixture.Soon())+"]")
	x.Warns(v1alpha1.WarningExpiredMember)
	x.Annotate(v1alpha1.AnnotationPaused, `"yes"`).Warns(v1alpha1.WarningMetadataIgnored, "is not paused").Ready().StaysQuiet()
}

func TestWhatAWarningSaysOfAQuotaIsWhatTheAPIServerDoes(t *testing.T) {
	pod := func(resources string) string {
		return "spec: {containers: [{name: c, image: none, resources: {" + resources + "}}]}"
	}
	for _, c := range []struct {
		spec, reason, saying, remedy, kind, object string
		admitted                                   bool
	}{
		{"resourceQuota: {count/events: 0}", v1alpha1.WarningQuotaKeyUnused, "never counts Events", "", "Event", "involvedObject: {namespace: HERE}", true},
		{"resourceQuota: {limits.ephemeral-storage: 0}", v1alpha1.WarningQuotaWithoutDefaults, "does not count a pod", "", "Pod", pod(""), true},
		{"resourceQuota: {requests.cpu: 2}", v1alpha1.WarningQuotaWithoutDefaults, "refuses every pod", fixture.Limit("default: {cpu: 1}"), "Pod", pod(""), false},
		{"resourceQuota: {requests.cpu: 2}\n" + fixture.Limit("max: {cpu: 4}"), v1alpha1.WarningDefaultAboveQuota, "gets 4 from limitRange.limits[0].max",
			fixture.Limit("max: {cpu: 4}, defaultRequest: {cpu: 1}"), "Pod", pod(""), false},
		{"resourceQuota: {cpu: 1, requests.cpu: 8}\n" + fixture.Limit("defaultRequest: {cpu: 1}"), v1alpha1.WarningQuotaKeyShadowed, "8 on requests.cpu", "resourceQuota: {cpu: null}", "Pod", pod("requests: {cpu: 2}"), false},
	} {
		t.Run(c.spec, func(t *testing.T) {
			x := fixture.Shared(t).Tenant(t, c.spec).Warns(c.reason, c.saying)
			try := func(kind, object string, admitted bool) {
				fixture.Eventually(t, func(collect *assert.CollectT) {
					err := x.API.Create(context.Background(), x.Child(kind+"/probe").With(strings.ReplaceAll(object, "HERE", x.NS)), client.DryRunAll)
					if require.Equal(collect, admitted, err == nil, "%v", err); !admitted {
						require.ErrorContains(collect, err, "quota: zoperator")
						require.NotContains(collect, err.Error(), "status unknown")
					}
				})
			}
			// Once this key refuses, admission has the quota with the other one too.
			x.Edit("resourceQuota: {count/podtemplates: 0}").Ready()
			try("PodTemplate", "template: {"+pod("")+"}", false)
			if try(c.kind, c.object, c.admitted); c.remedy != "" {
				x.Edit(c.remedy).Ready().HasNoWarning()
				try(c.kind, c.object, !c.admitted)
			}
		})
	}
}
