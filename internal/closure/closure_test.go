package closure

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func isPlatform(namespace string) bool { return namespace == "monitoring" }

var (
	platform = []rbacv1.Subject{
		{Kind: "ServiceAccount", Namespace: "monitoring", Name: "prometheus"},
		{Kind: "User", Name: "system:serviceaccount:monitoring:agent"},
		{Kind: "Group", Name: "system:serviceaccounts:monitoring"},
	}
	others = []rbacv1.Subject{
		{Kind: "User", Name: "ann"}, {Kind: "User", Name: "monitoring"}, {Kind: "Group", Name: "system:serviceaccounts"}, {Kind: "Group", Name: "system:authenticated"},
		{Kind: "ServiceAccount", Name: "web"}, {Kind: "ServiceAccount", Namespace: "other-tenant", Name: "ci"}, {Kind: "User", Name: "system:serviceaccount:team:web"},
	}
)

func read(t require.TestingT, stored []byte) (object Object) {
	require.NoError(t, json.Unmarshal(stored, &object))
	return object
}

func patched(t require.TestingT, stored []byte, patches ...Patch) []byte {
	for _, patch := range patches {
		var err error
		stored, err = jsonpatch.MergePatch(stored, Encode(patch))
		require.NoError(t, err)
	}
	return stored
}

func TestABindingIsClosedToAllButThePlatformAndComesBackAsItWas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		subjects := rapid.SliceOf(rapid.SampledFrom(slices.Concat(platform, others))).Draw(t, "subjects")
		stored, err := json.Marshal(rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: "team"}, Subjects: subjects})
		require.NoError(t, err)
		staying := slices.DeleteFunc(slices.Clone(subjects), func(subject rbacv1.Subject) bool { return !slices.Contains(platform, subject) })

		patch, _, platformStays := read(t, stored).Close("key", isPlatform)
		require.Equal(t, len(staying) > 0, platformStays)
		if require.Equal(t, len(staying) == len(subjects), patch == nil); patch == nil {
			return
		}
		closed := patched(t, stored, *patch)
		require.Equal(t, fmt.Sprint(staying), fmt.Sprint(read(t, closed).Subjects))
		require.Contains(t, string(closed), v1alpha1.AnnotationSaved)
		again, _, _ := read(t, closed).Close("key", isPlatform)
		require.Nil(t, again)

		_, found := read(t, closed).Saved("another key")
		require.False(t, found)
		saved, found := read(t, closed).Saved("key")
		require.True(t, found)
		reopened := patched(t, closed, read(t, closed).Reopen(saved)...)
		require.Equal(t, subjects, read(t, reopened).Subjects)
		require.NotContains(t, string(reopened), v1alpha1.AnnotationSaved)
	})
}

func TestANetworkPolicyLosesOnlyItsRules(t *testing.T) {
	const open = `{"metadata": {"uid": "1", "annotations": {"a": "<b>"}}, "spec": {"podSelector": {}, "policyTypes": ["Ingress", "Egress"], "egress": [{}, {"ports": [{"port": 53}]}]}}`
	patch, saved, _ := read(t, []byte(open)).Close("key", isPlatform)
	closed := patched(t, []byte(open), *patch)
	require.Empty(t, read(t, closed).Spec)
	require.Contains(t, string(closed), `"policyTypes":["Ingress","Egress"]`)
	require.JSONEq(t, open, string(patched(t, closed, read(t, closed).Reopen(saved)...)))
}

func TestOnlyTheAnnotationsExactKeyCounts(t *testing.T) {
	_, found := read(t, fmt.Appendf(nil, `{"metadata": {"annotations": {"%s/SAVED": "{\"key\": \"key\"}"}}}`, v1alpha1.Domain)).Saved("key")
	require.False(t, found)
}
