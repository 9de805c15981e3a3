package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

// The admission policy stands in for Rancher's webhook, and asks the same question.
func TestATenantGetsItsNamespaceOnRancher(t *testing.T) {
	e := fixture.Dedicated(t)
	e.Object(t, "", "ValidatingAdmissionPolicy/rancher").Create(`spec: {
		matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [CREATE]}]},
		validations: [{message: "needs updatepsa", expression: "!has(object.metadata.labels) || !object.metadata.labels.exists(key, key.startsWith('pod-security.kubernetes.io/')) ||
			authorizer.group('management.cattle.io').resource('projects').check('updatepsa').allowed()"}]}`)
	e.Object(t, "", "ValidatingAdmissionPolicyBinding/rancher").Create("spec: {policyName: rancher, validationActions: [Deny]}")
	e.Object(t, "", "ClusterRole/maker").Create(`rules: [{apiGroups: [""], resources: [namespaces], verbs: [create]}]`)
	e.Object(t, "", "ClusterRoleBinding/maker").Create("{roleRef: {kind: ClusterRole, name: maker}, subjects: [{kind: User, name: maker}]}")
	x := e.Pick(t)
	fixture.Eventually(t, func(c *assert.CollectT) {
		labelled := x.Space().With("metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}")
		require.ErrorContains(c, x.As("maker").Create(t.Context(), labelled, client.DryRunAll), "needs updatepsa")
	})
	e.RunManager(t)
	require.Equal(t, "baseline", x.Apply("").Ready().Space().Get().GetLabels()["pod-security.kubernetes.io/enforce"])
}
