//go:build compat

package compat

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// The first release has none of these.
var (
	laterFields = []string{"policy", "policyWarn", "namespaces", "budget", "selfService", "profiles", "copies"}
	laterForms  = regexp.MustCompile(`subject|annotations: .userconfig.myoperator.01cloud.io/mark|podSecurityWarn|anywhere|except|workloads|name: web|serviceAccountRef|clusterStoreRef`)
	// Its profiles had none of these.
	laterInProfiles = []string{"serviceAccounts", "deletionPolicy", "deletionGracePeriod"}
	siblings        = regexp.MustCompile(`,?"siblings":(null|\[[^]]*])`)
)

func TestWhatTheFirstReleaseAdmittedOrRefusedStillIs(t *testing.T) {
	e := fixture.Dedicated(t).AwaitAmountsPolicy(t)
	x := e.Pick(t)
	var candidates []*unstructured.Unstructured
	add := func(kind string, spec fixture.Fields) {
		for _, field := range laterFields {
			delete(spec, field)
		}
		candidate := x.With("{}")
		candidate.SetKind(kind)
		candidate.Object["spec"], candidates = spec, append(candidates, candidate)
	}
	for seed := range 3 * fixture.Seeds {
		add("UserConfig", fixture.AnySpecWithNoLaterForm(seed))
		if spec := fixture.AnySpecWithNoLaterForm(seed); seed%4 == 0 {
			for _, field := range append(laterInProfiles, "identity") {
				delete(spec, field)
			}
			add("TenantProfile", spec)
		}
	}
	for spec := range fixture.InvalidSpecs {
		if !laterForms.MatchString(spec) {
			add("UserConfig", x.Manifest(spec).Object["spec"].(fixture.Fields))
		}
	}
	for _, length := range []int{253, 254} {
		add("UserConfig", x.Manifest("namespace: {labels: {" + strings.Repeat("p", length) + "/a: b}}").Object["spec"].(fixture.Fields))
	}
	verdict := func(candidate *unstructured.Unstructured) error {
		fresh := &unstructured.Unstructured{}
		require.NoError(t, fresh.UnmarshalJSON([]byte(siblings.ReplaceAllString(fixture.AsJSON(t, candidate.Object), ""))))
		return e.Client.Create(t.Context(), fresh, client.DryRunAll)
	}
	now := make([]error, len(candidates))
	for i, candidate := range candidates {
		now[i] = verdict(candidate)
	}

	e.Object(t, "", "ValidatingAdmissionPolicyBinding/zoperator-amounts").Delete()
	require.NoError(t, e.Install(t.Context(), "--kustomize", filepath.Join(releaseFolder(t, toolbox.FirstRelease), "config", "crd")))
	for _, kind := range []string{"UserConfig", "TenantProfile"} {
		mistake := x.Manifest("resourceQuota: {memory: 8GB}")
		mistake.SetKind(kind)
		fixture.Eventually(t, func(c *assert.CollectT) { require.ErrorContains(c, verdict(mistake), "should match") })
	}
	for i, candidate := range candidates {
		then := verdict(candidate)
		require.Equal(t, then == nil, now[i] == nil, "%s\nthen: %v\nnow: %v", fixture.AsJSON(t, candidate.Object), then, now[i])
	}
}
