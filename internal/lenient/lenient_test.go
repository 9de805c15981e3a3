package lenient

import (
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func decoded(t *testing.T, fields string) *v1alpha1.UserConfig {
	data, err := yaml.YAMLToJSON([]byte("{metadata: {name: a, annotations: {" + Annotation + ": forged}}, " + fields + "}"))
	require.NoError(t, err)
	config := &v1alpha1.UserConfig{Spec: v1alpha1.UserConfigSpec{Profile: "left-over"}}
	require.NoError(t, Decode(data, config))
	return config
}

func TestOnlyWhatDoesNotFitIsLost(t *testing.T) {
	for _, c := range []struct {
		stored, kept string
		lost         []string
	}{
		{"spec: {frozen: true}", "spec: {frozen: true}", nil},
		{"spec: {frozen: true}, status: {lastUpdated: never}", "spec: {frozen: true}", nil},
		{"spec: 5", "spec: {}", []string{"spec"}},
		{"spec: {namespace: {name: a, labels: {x: 1, z: b}}}", "spec: {namespace: {name: a, labels: {z: b}}}", []string{"spec.namespace.labels.x"}},
		{"spec: {members: [{name: a, expiresAt: soon}, {name: b}]}", "spec: {members: [{name: b}]}", []string{"spec.members[0]"}},
		{"spec: {clusterRoles: [1], members: {}}", "spec: {clusterRoles: []}", []string{"spec.clusterRoles[0]", "spec.members"}},
		{"spec: {networkPolicy: [{allowTrafficTo: {ports: [{port: 99999999999}]}}]}", "spec: {networkPolicy: []}", []string{"spec.networkPolicy[0]"}},
	} {
		config := decoded(t, c.stored)
		require.Equal(t, "a", config.Name)
		require.Equal(t, decoded(t, c.kept).Spec, config.Spec, c.stored)
		require.Equal(t, c.lost, Lost(config), c.stored)
	}
}
