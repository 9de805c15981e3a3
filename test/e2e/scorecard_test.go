//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	scorecardv1alpha3 "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/olm"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/tenancy"
)

var customTests = []string{"lifecycle", "isolation", "drift", "orphaning", "baseline", "policy", "team", "permissions"}

func TestBundle(t *testing.T) {
	o := runBundle(t, orphan)
	o.admitScorecard(t)

	t.Run("the examples apply", func(t *testing.T) {
		csv := o.csv()
		reload(t, csv)
		list := `{"apiVersion": "v1", "kind": "List", "items": ` + csv.Annotations["alm-examples"] + `}`
		printed, err := cluster.Kubectl(t.Context(), list, "create", "--dry-run=server", "--filename=-")
		require.NoError(t, err)
		require.Contains(t, printed, "userconfig.myoperator.01cloud.io/tenant-1 created")
		require.Contains(t, printed, "tenantnamespace.myoperator.01cloud.io/pr-42 created")
	})

	t.Run("scorecard passes", func(t *testing.T) {
		results := o.scorecard(t, "suite", "")
		for _, name := range append([]string{
			"basic-check-spec", "olm-bundle-validation", "olm-crds-have-validation", "olm-crds-have-resources", "olm-spec-descriptors", "olm-status-descriptors",
		}, customTests...) {
			assert.Contains(t, results, name)
		}
		for name, result := range results {
			assert.Equal(t, scorecardv1alpha3.PassState, result.State, "%s: %v", name, result.Errors)
		}
		requireScorecardLeftNothing(t)
	})

	team := newTenant(t, "team", teamSpec)
	awaitTeams(t, team)
	working := startWork(t, team)
	o.stop(t)

	t.Run("each custom test fails against a stopped operator with a right too many", func(t *testing.T) {
		kubectl(t, "create", "clusterrolebinding", o.namespace, "--clusterrole=system:node-proxier", "--serviceaccount", o.namespace+":"+tenancy.ManagerAccount)
		defer kubectl(t, "delete", "clusterrolebinding", o.namespace)
		results := o.scorecard(t, "suite=custom", "2s")
		for _, name := range customTests {
			cause := "becomes ready"
			if name == "permissions" {
				cause = "the manager holds no other right"
			}
			assert.Equal(t, scorecardv1alpha3.FailState, results[name].State, name)
			assert.Contains(t, strings.Join(results[name].Errors, "\n"), cause, name)
		}
		requireScorecardLeftNothing(t)
	})

	t.Run("the CLI finishes the uninstall of a stopped operator", func(t *testing.T) {
		csv := o.csv()
		remove(t, o.subscription)
		remove(t, csv)
		eventually(t, "only our finalizer holds the CSV", func(c *assert.CollectT) {
			reload(c, csv)
			require.Equal(c, []string{olm.Finalizer}, csv.Finalizers)
		})
		o.uninstallWithCLI(t, orphan)
		o.awaitNothingLeft(t)
		requireNoFinalizers(t)
		working.requireUndisturbed(t)
	})
}

// stop scales the manager down in the CSV, since OLM would undo that in the Deployment.
func (o *operator) stop(t *testing.T) {
	t.Helper()
	kubectl(t, "patch", "clusterserviceversion", o.version.CSVName(), "--namespace", o.namespace, "--type=json",
		`--patch=[{"op": "replace", "path": "/spec/install/spec/deployments/0/spec/replicas", "value": 0}]`)
	eventually(t, "the manager has stopped", func(c *assert.CollectT) { require.Zero(c, len(o.pods(c))) })
}

func (o *operator) admitScorecard(t *testing.T) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(toolbox.Root(), "config", "scorecard", "rbac.yaml"))
	require.NoError(t, err)
	manifests := strings.ReplaceAll(string(content), tenancy.DefaultOperatorNamespace, o.namespace)
	_, err = cluster.Kubectl(t.Context(), manifests, "apply", "--filename=-")
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := cluster.Kubectl(context.Background(), manifests, "delete", "--filename=-")
		assert.NoError(t, err)
	})
}

// scorecard runs the bundle's own config, with the local image of the built-in tests, and returns the results by name.
func (o *operator) scorecard(t *testing.T, selector, customPatience string) map[string]scorecardv1alpha3.TestResult {
	t.Helper()
	bundle, adapted := filepath.Join(o.version.dir, "bundle"), filepath.Join(t.TempDir(), "config.yaml")
	content, err := os.ReadFile(filepath.Join(bundle, "tests", "scorecard", "config.yaml"))
	require.NoError(t, err)
	var config scorecardv1alpha3.Configuration
	require.NoError(t, yaml.Unmarshal(content, &config))
	for _, stage := range config.Stages {
		for i, test := range stage.Tests {
			if test.Labels["suite"] != "custom" {
				stage.Tests[i].Image = shipped.scorecardTest
			} else if customPatience != "" {
				stage.Tests[i].Entrypoint = append(test.Entrypoint, customPatience) //nolint:gocritic // test is a copy of this very element.
			}
		}
	}
	content, err = yaml.Marshal(config)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(adapted, content, 0o600))

	var diagnostics strings.Builder
	cmd := exec.CommandContext(t.Context(), toolPath(t, "operator-sdk"), "scorecard", bundle, "--config", adapted, "--selector", selector,
		"--namespace", o.namespace, "--service-account=zoperator-scorecard", "--pod-security=restricted", "--untar-image", shipped.shell,
		"--wait-time", patience.String(), "--output=json")
	cmd.Stderr = &diagnostics
	printed, exit := cmd.Output()
	var list scorecardv1alpha3.TestList
	require.NoError(t, json.Unmarshal(printed, &list), "%v\n%s%s", exit, printed, &diagnostics)
	results := map[string]scorecardv1alpha3.TestResult{}
	for _, test := range list.Items {
		for _, result := range test.Status.Results {
			results[result.Name] = result
		}
	}
	return results
}

func requireScorecardLeftNothing(t *testing.T) {
	t.Helper()
	for _, kind := range []metav1.TypeMeta{
		{APIVersion: corev1.SchemeGroupVersion.String(), Kind: "NamespaceList"},
		{APIVersion: v1alpha1.GroupVersion.String(), Kind: "UserConfigList"},
	} {
		list := &metav1.PartialObjectMetadataList{TypeMeta: kind}
		require.NoError(t, cluster.Client.List(t.Context(), list))
		for _, object := range list.Items {
			assert.NotRegexp(t, "^scorecard-", object.Name)
		}
	}
}
