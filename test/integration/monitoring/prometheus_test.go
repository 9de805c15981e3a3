package monitoring

import (
	"context"
	"encoding/base64"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func prometheusConfig(file string) string {
	return filepath.Join(toolbox.Root(), "config", "prometheus", file)
}

func readPrometheusConfig(t *testing.T, file string, into any) {
	text, err := os.ReadFile(prometheusConfig(file))
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, into))
}

func shippedQueries(t *testing.T) (queries []string) {
	type query struct{ Expr string }
	var dashboard struct{ Panels []struct{ Targets []query } }
	readPrometheusConfig(t, "dashboard.json", &dashboard)
	var alerts struct {
		Spec struct{ Groups []struct{ Rules []query } }
	}
	readPrometheusConfig(t, "alerts.yaml", &alerts)
	require.NotEmpty(t, dashboard.Panels)
	all := alerts.Spec.Groups[0].Rules
	for _, panel := range dashboard.Panels {
		require.NotEmpty(t, panel.Targets)
		all = append(all, panel.Targets...)
	}
	for _, query := range all {
		queries = append(queries, query.Expr)
	}
	return queries
}

var (
	// In a query, labels stand in braces, or in brackets after by or on.
	promLabels = regexp.MustCompile(`\{[^}]*\}|\b(by|on) \([^)]*\)`)
	// What is left without these are names: strings, ranges, functions and keywords.
	promSyntax = regexp.MustCompile(`"[^"]*"|\[\w+\]|\w+\(|\b(sum|max|by|on)\b`)
	// Each side of these has labels of its own.
	promSetOperator = regexp.MustCompile(`\b(and|unless)\b`)
	promName        = regexp.MustCompile(`\b[a-z_]\w*`)
)

func namesIn(query string) []string {
	return promName.FindAllString(promSyntax.ReplaceAllString(query, " "), -1)
}

func shippedQueriesAskForWhatIsExported(t *testing.T, e *fixture.Env) {
	promtool, err := toolbox.Path(t.Context(), "promtool")
	require.NoError(t, err)
	exported := metricsExported(t, e)
	var rules []map[string]string
	for _, query := range shippedQueries(t) {
		rules = append(rules, map[string]string{"record": "query", "expr": query})
		for _, side := range promSetOperator.Split(query, -1) {
			metrics := namesIn(promLabels.ReplaceAllString(side, " "))
			require.NotEmpty(t, metrics, query)
			for _, metric := range metrics {
				require.Contains(t, exported, metric, query)
				require.Subset(t, exported[metric], namesIn(strings.Join(promLabels.FindAllString(side, -1), " ")), query)
			}
		}
	}

	file, err := yaml.Marshal(map[string]any{"groups": []any{map[string]any{"name": "queries", "rules": rules}}})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "queries.yaml")
	require.NoError(t, os.WriteFile(path, file, 0o600))
	output, err := exec.CommandContext(t.Context(), promtool, "check", "rules", "--lint=none", path).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// onlyAReaderMayScrape scrapes as the shipped ServiceMonitor tells Prometheus to.
func onlyAReaderMayScrape(t *testing.T, e *fixture.Env) {
	const namespace = tenancy.DefaultOperatorNamespace
	var monitor struct {
		Spec struct {
			Selector  metav1.LabelSelector
			Endpoints []struct {
				Port, Scheme, Path string
				Authorization      struct{ Credentials corev1.SecretKeySelector }
				TLSConfig          struct{ InsecureSkipVerify bool }
			}
		}
	}
	readPrometheusConfig(t, "monitor.yaml", &monitor)
	endpoint := monitor.Spec.Endpoints[0]
	var services corev1.ServiceList
	require.NoError(t, e.Client.List(t.Context(), &services, client.InNamespace(namespace), client.MatchingLabels(monitor.Spec.Selector.MatchLabels)))
	require.Len(t, services.Items, 1)
	require.True(t, slices.ContainsFunc(services.Items[0].Spec.Ports, func(port corev1.ServicePort) bool { return port.Name == endpoint.Port }))
	require.Contains(t, e.MustKubectl(t, "kustomize", prometheusConfig("")), "kind: ServiceMonitor")

	e.Manager.Kill()
	e.RunManager(t, "--metrics-secure=true")
	scrape := func(token string) (string, error) {
		caller, err := rest.HTTPClientFor(&rest.Config{BearerToken: token, TLSClientConfig: rest.TLSClientConfig{Insecure: endpoint.TLSConfig.InsecureSkipVerify}})
		if err != nil {
			return "", err
		}
		return harness.Fetch(context.Background(), caller, endpoint.Scheme+"://"+e.Manager.MetricsAddress+endpoint.Path)
	}

	e.MustKubectl(t, "apply", "-f", prometheusConfig("scraper.yaml"))
	credentials := endpoint.Authorization.Credentials
	e.Object(t, namespace, "Secret/"+credentials.Name).Becomes(func(c *assert.CollectT, secret *unstructured.Unstructured) {
		token, err := base64.StdEncoding.DecodeString(fixture.Field(secret, "data."+credentials.Key))
		require.NoError(c, err)
		text, err := scrape(string(token))
		require.NoError(c, err)
		require.Contains(c, text, "zoperator_userconfig_state")
	})

	for _, token := range []string{"", "made-up"} {
		_, err := scrape(token)
		require.ErrorContains(t, err, http.StatusText(http.StatusUnauthorized))
	}
	stranger, err := e.AsServiceAccount(t.Context(), namespace, "default")
	require.NoError(t, err)
	_, err = scrape(stranger.BearerToken)
	require.ErrorContains(t, err, http.StatusText(http.StatusForbidden))
}
