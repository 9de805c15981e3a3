package api

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func manual(t *testing.T) map[string]string {
	paths, err := filepath.Glob(filepath.Join(toolbox.Root(), "docs", "*.md"))
	require.NoError(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(toolbox.Root(), "README.md")) {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		pages[path] = string(content)
	}
	return pages
}

// A block with only a spec, or only a status, is taken as part of a UserConfig.
func TestEveryManifestInTheManualIsAdmitted(t *testing.T) {
	e := fixture.Shared(t)
	admitted := 0
	for path, page := range manual(t) {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(page, -1) {
			for document := range strings.SplitSeq(block[1], "\n---\n") {
				var parsed fixture.Fields
				require.NoError(t, yaml.UnmarshalStrict([]byte(document), &parsed), path)
				found := &unstructured.Unstructured{Object: parsed}
				if status, shown := parsed["status"]; shown {
					require.NoError(t, yaml.UnmarshalStrict([]byte(fixture.AsJSON(t, status)), &v1alpha1.UserConfigStatus{}), path)
				}
				if spec, fragment := parsed["spec"]; fragment && found.GetKind() == "" {
					found = e.Pick(t).Manifest(fixture.AsJSON(t, spec))
				}
				if found.GetKind() == "" || found.GetKind() == "Kustomization" && strings.HasPrefix(found.GetAPIVersion(), "kustomize.config") {
					continue
				}
				found.SetName(e.Pick(t).Name)
				found.SetNamespace("default")
				// The kinds of OLM, Flux and cert-manager are not served here.
				if err := e.Client.Create(t.Context(), found, client.DryRunAll, client.FieldValidation("Strict")); !meta.IsNoMatchError(err) || strings.Contains(found.GetAPIVersion(), "01cloud") {
					require.NoError(t, err, "%s:\n%s", path, document)
					admitted++
				}
			}
		}
	}
	require.Greater(t, admitted, 10)
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	pages := manual(t)
	for path, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path)))
			_, err := os.Stat(target)
			require.NoError(t, err, path)
			if link[2] != "" {
				assert.Contains(t, anchorsOf(pages[target]), link[2], "%s links to %s", path, target)
			}
		}
		if filepath.Base(path) != "README.md" {
			require.Contains(t, pages[filepath.Join(toolbox.Root(), "README.md")], "docs/"+filepath.Base(path))
		}
	}
}

func anchorsOf(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, strings.ReplaceAll(regexp.MustCompile(`[^-\w ]`).ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestEveryWarningHasALineWithItsRemedy(t *testing.T) {
	source, err := os.ReadFile(filepath.Join(toolbox.Root(), "api", "v1alpha1", "conditions.go"))
	require.NoError(t, err)
	page, reasons := manual(t)[filepath.Join(toolbox.Root(), "docs", "troubleshooting.md")], regexp.MustCompile(`\tWarning\w+ += "(\w+)"`).FindAllSubmatch(source, -1)
	require.Greater(t, len(reasons), 30)
	for _, reason := range reasons {
		assert.True(t, regexp.MustCompile("(?m)^\\| [^|]*`"+string(reason[1])+"`[^|]*\\|[^|]+\\|[^|]+\\|$").MatchString(page), "%s", reason[1])
	}
}
