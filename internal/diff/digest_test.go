package diff

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

// Statuses hold this digest since 0.1.0. With another, an upgrade would rewrite every object that has defaults.
func TestTheDigestOfServerChangesIsAsReleased(t *testing.T) {
	declared := &corev1.Service{Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
	stored := &corev1.Service{Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80, Protocol: "TCP"}}, ClusterIP: "10.96.0.7"}}
	require.Equal(t, "e749a3effad9c4ff7e8192f8", difference(stored, declared))
	require.Empty(t, difference(stored, stored.DeepCopy()))
}
