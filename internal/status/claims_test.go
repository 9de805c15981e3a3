package status

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestEachFieldOfAClaimThatCannotChangeIsNamed(t *testing.T) {
	const declared = "{accessModes: [ReadWriteOnce, ReadOnlyMany], resources: {requests: {storage: 1Gi}}}"
	spec := func(layers ...string) *corev1.PersistentVolumeClaimSpec {
		var merged corev1.PersistentVolumeClaimSpec
		for _, layer := range layers {
			require.NoError(t, yaml.UnmarshalStrict([]byte(layer), &merged))
		}
		return &merged
	}
	live := spec(declared, "{storageClassName: default, volumeMode: Filesystem, volumeName: pv-1}")
	for change, want := range map[string]string{
		"{}": "",
		"accessModes: [ReadOnlyMany, ReadWriteOnce]":  "",
		"resources: {requests: {storage: 1024Mi}}":    "",
		"resources: {requests: {storage: 2Gi}}":       "",
		"resources: {requests: {storage: 1Mi}}":       "resources.requests.storage",
		"resources: {limits: {storage: 9Gi}}":         "resources.limits",
		"accessModes: [ReadWriteMany]":                "accessModes",
		"dataSource: {kind: VolumeSnapshot, name: a}": "dataSource",
		"dataSourceRef: {kind: Backup, name: a}":      "dataSourceRef",
		"selector: {matchLabels: {a: b}}":             "selector",
		"storageClassName: ''":                        "storageClassName",
		"volumeAttributesClassName: gold":             "volumeAttributesClassName",
		"volumeMode: Block":                           "volumeMode",
		"volumeName: pv-2":                            "volumeName",
	} {
		require.Equal(t, want, list(unchangeable(live, spec(declared, change))), change)
	}
}
