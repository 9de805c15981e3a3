package cli

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/verify"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestStatusShowsEachNamespaceAndTheBudget(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, fixture.Developers+`
		budget: {pods: 10}
		selfService: {maxNamespaces: 1, maxLifetime: 1d, template: {resourceQuota: {pods: 1}}}
		namespaces: [{name: old}, {name: prod, resourceQuota: {pods: 5}}]`)
	prod := x.Further("prod")
	x.Ask("pr", "").Ready()
	prod.Child("ServiceAccount/default").Appears()
	prod.Child("Pod/a").Create("spec: {containers: [{name: c, image: none}]}")
	prod.Child("ServiceAccount/taken").Create("{}")
	prod.Child("RoleBinding/zoperator-admin").Create("{roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: stranger}]}")
	x.Edit("namespaces: [{name: prod, resourceQuota: {pods: 5}, serviceAccounts: [{name: taken}], members: [{kind: Group, name: developers, role: viewer}]}]")

	fixture.Eventually(t, func(c *assert.CollectT) {
		tree := e.MustZoperator(t, "status", x.Name)
		for _, lines := range []string{
			"home +" + x.NS + " +Active", "prod +" + prod.NS + " +Error, ServiceAccount/taken", "old +" + x.Name + "--old +Dropped", `pr +\S+ +Active, requested, until 2`,
			"Budget\n└─ pods +1 of 10", "ServiceAccount/taken in " + prod.NS + " +Failure",
			"Access in " + prod.NS + "\n.*\n└─ Group developers +the role viewer\nQuota in " + prod.NS + "\n└─ pods +1 of 5",
		} {
			require.Regexp(c, lines, tree)
		}
		require.NotRegexp(c, "stranger|Access in "+x.Name+"--old", tree)
	})
	require.NotRegexp(t, "Namespaces|Budget", e.MustZoperator(t, "status", e.Tenant(t, "").Name))
}

func TestKubeconfigHasAContextForEachNamespaceInUse(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Pick(t)
	dev := x.Further("dev")
	x.Further("foreign").Space().Create("{}")
	x.Apply("serviceAccounts: [{name: ci}]\nmembers: [{kind: ServiceAccount, name: ci, namespace: " + x.NS + ", role: developer}]\nnamespaces: [{name: dev}, {name: old}]").Ready()
	x.Edit("namespaces: [{name: dev}, {name: foreign}]").Further("old").IsListed(v1alpha1.NamespaceDropped)
	path := fixture.WriteFile(t, "kubeconfig", e.MustZoperator(t, "kubeconfig", x.Name, "--service-account", "ci"))

	config, err := clientcmd.LoadFromFile(path)
	require.NoError(t, err)
	home := "ci@" + x.Name
	require.Equal(t, []string{home, home + "/" + dev.NS}, fixture.SortedKeys(config.Contexts))
	require.Equal(t, x.NS, config.Contexts[config.CurrentContext].Namespace)
	dev.As("system:serviceaccount:" + x.NS + ":ci").May("create configmaps")
	e.MustKubectl(t, "--kubeconfig", path, "--context", home+"/"+dev.NS, "create", "configmap", "from-ci")
	dev.Child("ConfigMap/from-ci").Get()
}

// serveCertificate returns a kubeconfig by which the controller's Service answers. The API server itself will not proxy to loopback.
func serveCertificate(t *testing.T, s *fixture.SecretsEnv) string {
	s.Object(t, "kube-system", "Service/sealed-secrets-controller").Create("spec: {ports: [{port: 8080}]}")
	proxy, err := s.StartProxy()
	require.NoError(t, err)
	t.Cleanup(proxy.Stop)
	proxy.Intercept(func(_ harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/proxy/v1/cert.pem") {
			http.ServeFile(w, r, s.Sealer.CertPath)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, harness.WriteKubeconfig(proxy.Through(s.Config), kubeconfig))
	return kubeconfig
}

func TestSealSealsForAnEntrysNamespace(t *testing.T) {
	s := fixture.Shared(t).WithSealedSecrets(t)
	x := s.Pick(t)
	prod := x.At(x.Name + "-live")
	named := "{name: prod, namespace: {name: " + prod.NS + "}"
	x.Apply("namespaces: [" + named + "}]").Ready()
	seal := func(args ...string) (entries, note string) {
		t.Helper()
		stdout, stderr, exit := s.Zoperator(t, "", append([]string{"seal", x.Name, "db", "--from-literal", "a=b", "-o", "json"}, args...)...)
		require.Zero(t, exit, stderr)
		return strings.Join(strings.Fields(stdout), " "), stderr
	}
	offline, note := seal("--entry", "dev", "--cert", s.Sealer.CertPath)
	require.Contains(t, note, "Sealed for the namespace "+x.Name+"--dev. If namespace.name")
	online, note := seal("--entry", "prod", "--kubeconfig", serveCertificate(t, s))
	require.Empty(t, note)
	x.Edit("namespaces: [{name: dev, secrets: " + offline + "}, " + named + ", secrets: " + online + "}]").Ready()
	x.Further("dev").Holds("db", map[string]string{"a": "b"})
	prod.Holds("db", map[string]string{"a": "b"})

	for _, args := range [][]string{{"--entry", "home"}, {"--entry", ""}, {"--entry", x.Name + "--dev"}, {"--entry", strings.Repeat("a", 60)}, {"--entry", "dev", "-n", "a"}} {
		stdout, stderr, exit := s.Zoperator(t, "", append([]string{"seal", x.Name, "db", "--from-literal", "a=b", "--cert", s.Sealer.CertPath}, args...)...)
		require.Equal(t, 1, exit, args)
		require.Contains(t, stderr, "entry")
		require.Empty(t, stdout)
	}
}

func TestVerifyTriesEachNamespaceAndTheBudget(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x, other := e.Pick(t), e.Pick(t)
	dev, old, theirs := x.Further("dev"), x.Further("old"), other.Further("shared")
	const entry = "{name: dev, policy: {serviceTypes: [ClusterIP]}, members: [{kind: User, name: guest, role: developer}]}"
	x.Apply(fixture.Developers + "\nbudget: {pods: 10}\nselfService: {maxNamespaces: 1, template: {resourceQuota: {pods: 1}}}\nnamespaces: [{name: old}, " + entry + "]").Ready()
	other.Apply("namespaces: [{name: shared, members: [{kind: User, name: guest, role: viewer}]}]").Ready()
	requested := x.Ask("pr", "").Ready().For
	lender := e.Tenant(t, "")
	borrower := e.Tenant(t, "members: [{kind: ServiceAccount, name: ci, namespace: "+lender.NS+", role: viewer}]")
	x.Edit("namespaces: [" + entry + "]").Ready()
	// failing waits until exactly those checks fail.
	failing := func(want ...string) {
		t.Helper()
		fixture.Eventually(t, func(c *assert.CollectT) {
			var report verify.Report
			stdout, stderr, exit := e.Zoperator(t, "", "verify", x.Name, "-o", "json")
			require.NoError(c, json.Unmarshal([]byte(stdout), &report), stderr)
			var failed []string
			for _, check := range report.Checks {
				if check.Result == verify.Fail {
					failed = append(failed, strings.TrimPrefix(check.Namespace+"/"+check.Name, "/"))
				}
			}
			require.ElementsMatch(c, want, failed, stdout)
			require.Equal(c, min(len(want), 1), exit)
		})
	}
	failing()
	require.Regexp(t, `(?s)pass +budget.*\nIn the namespace `+dev.NS+":\n.*pass +policy.serviceTypes +a Service of another type is refused", e.MustZoperator(t, "verify", x.Name))
	e.Manager.Stop()

	const grant = "{roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: guest}]}"
	for _, in := range []*fixture.Tenant{x, old, theirs} {
		in.Child("RoleBinding/stray").Create(grant)
	}
	dev.Child("ResourceQuota/zoperator").Patch("spec: {hard: {pods: 4}}")
	dev.Space().Patch("metadata: {labels: {pod-security.kubernetes.io/enforce: null}}")
	requested.Child("NetworkPolicy/zoperator").Delete()
	x.Edit("namespaces: [" + entry + ", {name: taken, namespace: {name: " + theirs.NS + "}, resourceQuota: {pods: 0}}]")
	failing("undeclared access", "other tenants", "budget", old.NS+"/undeclared access", dev.NS+"/resourceQuota", dev.NS+"/privileged pods",
		requested.NS+"/networkPolicy", theirs.NS+"/namespace")

	// An account is no longer declared once its own tenant is in quarantine.
	e.MustZoperator(t, "verify", borrower.Name)
	lender.Edit("quarantine: {reason: INC-1}")
	stdout, _, exit := e.Zoperator(t, "", "verify", borrower.Name)
	require.Equal(t, 1, exit)
	require.Regexp(t, "undeclared access.*"+lender.NS+"/ci", stdout)
}
