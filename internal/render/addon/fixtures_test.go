package addon

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// holding returns a request for these objects, with more fields in their kustomization.
func holding(fields, objects string, patches ...v1alpha1.Patch) Request {
	return Request{Patches: patches, Files: files{
		"kustomization.yaml": v1alpha1.FileContent("resources: [all.yaml]\n" + fields), "all.yaml": v1alpha1.FileContent(objects),
	}}
}

func deployment(name, podSpec string) string {
	return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: " + name + "}, spec: {template: {spec: {" + podSpec + "}}}}"
}

func service(ports string) string {
	return "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [" + ports + "]}}"
}

func rendered(t *testing.T, request Request) *Rendering {
	t.Helper()
	rendering := new(Cache).Render(request)
	require.NoError(t, rendering.Err)
	return rendering
}

func warnsOnce(t *testing.T, request Request, reason string, saying ...string) *Rendering {
	t.Helper()
	rendering := rendered(t, request)
	require.Len(t, rendering.Warnings, 1, "%+v", request)
	require.Equal(t, reason, rendering.Warnings[0].Reason)
	for _, words := range saying {
		require.Contains(t, rendering.Warnings[0].Message, words)
	}
	return rendering
}

// only returns the one object of a type.
func only[T object.Object](t *testing.T, rendering *Rendering) T {
	t.Helper()
	var found []T
	for _, obj := range rendering.Objects {
		if body, ok := obj.Body.(T); ok {
			found = append(found, body)
		}
	}
	require.Len(t, found, 1)
	return found[0]
}
