package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestATenantThatIsDroppedFromItsKustomizationIsPlannedAsDeleted(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	stays, goes := e.Pick(t), e.Pick(t)
	folder := func(kustomization string) string {
		dir := filepath.Dir(fixture.WriteFile(t, "kustomization.yaml", kustomization))
		for name, x := range map[string]*fixture.Tenant{"stays.yaml": stays, "goes.yaml": goes} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(fixture.AsJSON(t, x.Manifest("").Object)), 0o600))
		}
		return dir
	}
	old := folder("resources: [stays.yaml, goes.yaml]")
	next := folder(`{resources: [stays.yaml], patches: [{target: {kind: UserConfig}, patch: '[{"op": "add", "path": "/spec/clusterRoles", "value": ["admin"]}]'}]}`)
	e.MustKubectl(t, "apply", "-k", old)
	stays.Ready()
	goes.Ready()

	for _, against := range [][]string{{"--from", old}, {"--from", filepath.Join(old, "kustomization.yaml")}, {"--live", "--prune"}} {
		strict := append([]string{"plan", "-k", next, "--strict"}, against...)
		_, complaint, exit := e.Zoperator(t, "", strict...)
		require.Equal(t, 1, exit)
		require.Contains(t, complaint, "--strict does not allow NamespaceDeleted")
		planned := e.MustZoperator(t, append(strict, "--allow", "NamespaceDeleted")...)
		require.Contains(t, planned, "DELETED after 7d, or at once if it is unused")
		require.Contains(t, planned, "WILL BE DELETED WITH ALL THEIR DATA: "+goes.NS+"\n")
		require.Contains(t, planned, "User "+stays.Name+" gains the role admin")
	}
	require.Regexp(t, `clusterRoles +spec +\["admin"\]`, e.MustZoperator(t, "explain", stays.Name, "-k", next))

	_, stderr, exit := e.Zoperator(t, "", "plan", "-f", next, "--from", old, "-o", "json", "--strict")
	require.Equal(t, 1, exit)
	require.Contains(t, stderr, "may show as unchanged. Use -k "+next)
}

func TestTheSamplesDrawNoWarning(t *testing.T) {
	e := fixture.Shared(t)
	for _, folder := range []string{".", "company", "../two-clusters/east", "../two-clusters/west"} {
		e.MustZoperator(t, "plan", "--strict", "-k", filepath.Join(toolbox.Root(), "config", "samples", folder))
	}
}

func TestTwoClustersComeFromOneRepositoryAndAnOverlayChangesOnlyWhatItNames(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	sample := filepath.Join(toolbox.Root(), "config", "two-clusters")
	x := e.Named(t, "orders")
	prod, developer := x.Further("prod"), x.As("dana", "orders-developers")
	hasQuota := func(want string) {
		t.Helper()
		x.Ready()
		require.Equal(t, want, fixture.Field(prod.Child("ResourceQuota/zoperator").Get(), "spec.hard"))
		developer.In(prod).May("list pods").MayNot("create pods")
	}
	require.NotContains(t, e.MustZoperator(t, "plan", "--strict", "-k", filepath.Join(sample, "east"), "--from", filepath.Join(sample, "base")), "gains")
	e.MustKubectl(t, "apply", "-k", filepath.Join(sample, "east"))
	hasQuota("map[pods:80 services:10]")
	developer.In(x.Further("dev")).May("create pods")

	e.MustKubectl(t, "apply", "-k", filepath.Join(sample, "west"))
	hasQuota("map[pods:20 services:10]")
	developer.In(x.Further("drills")).May("create pods").In(x.Further("dev")).MayNot("list pods")
}

func TestTheSchemaLeavesKubernetesOwnListsMergingByName(t *testing.T) {
	dir := filepath.Dir(fixture.WriteFile(t, "kustomization.yaml", `{components: [schema], resources: [all.yaml],
patches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: first, image: new}]}}'}]}`))
	require.NoError(t, os.CopyFS(filepath.Join(dir, "schema"), os.DirFS(filepath.Join(toolbox.Root(), "config", "kustomize"))))
	e := fixture.Shared(t)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "all.yaml"), []byte("---\n"+fixture.AsJSON(t, e.Pick(t).Manifest("").Object)+
		"\n---\n{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: first, image: old}, {name: second, image: old}]}}"), 0o600))
	require.Regexp(t, `(?s)image: new.*name: second`, e.MustKubectl(t, "kustomize", dir))
}
