//go:build compat

package compat

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/hack/toolbox"
)

func renderChart(t *testing.T, args ...string) (string, error) {
	return toolbox.Run(t.Context(), toolbox.Root(), "helm", append([]string{"template", "zoperator", filepath.Join("charts", "zoperator"), "--kube-version=1.31.4"}, args...)...)
}

func TestTheChartsValuesReachTheManagerAsText(t *testing.T) {
	_, err := toolbox.Run(t.Context(), toolbox.Root(), "helm", "lint", "--strict", "--kube-version=1.31.4", filepath.Join("charts", "zoperator"))
	require.NoError(t, err)
	digest := "sha256:" + strings.Repeat("0", 64)
	rendered, err := renderChart(t, "--namespace=123", "--show-only=templates/deployment-zoperator-controller-manager.yaml", "--set-json",
		`{"usernamePrefix": "https://id.example.com/$(HOME)#: ", "externalSecretHosts": ["a.example.com", "b.example.com:8200"], "extraArgs": ["--zap-log-level=debug"],
		"replicas": 2, "nodeSelector": {"infra": "true"}, "image": {"repository": "example.com/z", "digest": "`+digest+`"}}`)
	require.NoError(t, err)
	var deployment appsv1.Deployment
	require.NoError(t, yaml.UnmarshalStrict([]byte(rendered), &deployment))
	pod := deployment.Spec.Template.Spec
	require.Equal(t, "123", deployment.Namespace)
	require.EqualValues(t, 2, *deployment.Spec.Replicas)
	require.Equal(t, map[string]string{"infra": "true"}, pod.NodeSelector)
	require.Equal(t, "example.com/z@"+digest, pod.Containers[0].Image)
	require.Equal(t, []string{
		"--leader-elect", "--metrics-bind-address=:8443", "--zap-log-level=debug", "--uninstall-policy=orphan",
		"--username-prefix=https://id.example.com/$$(HOME)#: ", "--owner-references=false", "--external-secret-hosts=a.example.com,b.example.com:8200",
	}, pod.Containers[0].Args)
}

func TestTheChartNamesABadValue(t *testing.T) {
	for value, named := range map[string]string{
		"uninstallPolicy=Clean": "/uninstallPolicy", "uninstalPolicy=clean": "uninstalPolicy", "keep.crds=no": "/keep/crds",
		"externalSecretHosts={https://a}": "/externalSecretHosts/0", "extraArgs={--uninstall-policy=clean}": "use the value uninstallPolicy",
		"extraArgs={--leader-elect=false}": "never work at once", "image.repository=example.com:5000/z:1": "/image/repository", "resources.limits.memory=8GB": "/resources/limits/memory",
	} {
		_, err := renderChart(t, "--set", value)
		require.Error(t, err, value)
		_, said, _ := strings.Cut(err.Error(), "\n")
		require.Contains(t, said, named)
	}
}
