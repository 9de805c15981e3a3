package addon

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const usingAll = "serviceAccountName: a, volumes: [{name: v, configMap: {name: a}}, {name: w, persistentVolumeClaim: {claimName: a}}]"

// inNamespaces returns a ConfigMap, an account, a claim and a Deployment that uses them, each in its namespace.
func inNamespaces(namespaces ...string) string {
	objects := []string{configMap, annotated("ServiceAccount", ""), annotated("PersistentVolumeClaim", ""), deployment("a", usingAll)}
	for i, namespace := range namespaces {
		if namespace != "" {
			objects[i] = strings.Replace(objects[i], "metadata: {", "metadata: {namespace: "+namespace+", ", 1)
		}
	}
	return strings.Join(objects, "\n---\n")
}

func TestReferencesFollowWhicheverObjectsNameTheNamespace(t *testing.T) {
	render := func(objects string) *Rendering {
		request := holding("namePrefix: x-", objects)
		request.Config = map[string]v1alpha1.ConfigMapData{"a": {"more": "config"}}
		return rendered(t, request)
	}
	want := render(inNamespaces())
	require.Equal(t, only[*corev1.ConfigMap](t, want).Name, only[*appsv1.Deployment](t, want).Spec.Template.Spec.Volumes[0].ConfigMap.Name)
	for choice := range 16 {
		namespaces := make([]string, 4)
		for i := range namespaces {
			namespaces[i] = strings.Repeat("home", choice>>i&1)
		}
		got := render(inNamespaces(namespaces...))
		for i, object := range got.Objects {
			// The objects are sorted, so that the account comes first.
			require.Equal(t, namespaces[[]int{1, 0, 2, 3}[i]], object.Body.GetNamespace())
			object.Body.SetNamespace("")
		}
		require.Equal(t, want.Objects, got.Objects, namespaces)
	}
}

func TestReferencesFollowHoweverAnObjectCameToNameTheNamespace(t *testing.T) {
	user := deployment("a", usingAll)
	based := holding("bases: [base]", user)
	based.Files["base/kustomization.yaml"] = "namespace: home\nconfigMapGenerator: [{name: a}]"
	for _, request := range []Request{
		based, holding("configMapGenerator: [{name: a, namespace: home}]", user),
		holding("configMapGenerator: [{name: a}]", user, v1alpha1.Patch{Target: &target{Kind: "Deployment"}, Patch: "[{op: add, path: /metadata/namespace, value: home}]"}),
	} {
		rendering := rendered(t, request)
		require.Equal(t, only[*corev1.ConfigMap](t, rendering).Name, only[*appsv1.Deployment](t, rendering).Spec.Template.Spec.Volumes[0].ConfigMap.Name)
	}
}

func TestAnObjectKeepsAnotherNamespaceForWhichItIsRefused(t *testing.T) {
	var namespaces []string
	for _, object := range rendered(t, holding("", inNamespaces("home", "", "other"))).Objects {
		namespaces = append(namespaces, fmt.Sprint(object.Kind.Name(), ":", object.Body.GetNamespace()))
	}
	require.Equal(t, []string{"ServiceAccount:", "ConfigMap:home", "PersistentVolumeClaim:other", "Deployment:"}, namespaces)
}
