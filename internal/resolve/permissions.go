package resolve

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

type apiResource struct {
	group, name string
	scalable    bool
}

var apiResources = map[string]apiResource{
	"configmap":             {name: "configmaps"},
	"cronjob":               {group: "batch", name: "cronjobs"},
	"deployment":            {group: "apps", name: "deployments", scalable: true},
	"ingress":               {group: "networking.k8s.io", name: "ingresses"},
	"job":                   {group: "batch", name: "jobs"},
	"persistentvolumeclaim": {name: "persistentvolumeclaims"},
	"pods":                  {name: "pods"},
	"secret":                {name: "secrets"},
	"service":               {name: "services"},
	"statefulset":           {group: "apps", name: "statefulsets", scalable: true},
}

var (
	readVerbs   = []string{"get", "list", "watch"}
	updateVerbs = slices.Concat(readVerbs, []string{"update", "patch"})
	editVerbs   = slices.Concat(updateVerbs, []string{"create", "delete"})

	levelVerbs = map[v1alpha1.AccessLevel][]string{
		v1alpha1.LevelViewer: readVerbs, v1alpha1.LevelR: readVerbs,
		v1alpha1.LevelRU:     updateVerbs,
		v1alpha1.LevelEditor: editVerbs, v1alpha1.LevelCRUD: editVerbs,
		v1alpha1.LevelAdmin: slices.Concat(editVerbs, []string{"deletecollection"}),
	}

	// A WebSocket opens these with get, which therefore is no read.
	podSessions = []string{"pods/exec", "pods/attach", "pods/portforward"}
)

func permissionRules(permissions *v1alpha1.Permissions) []rbacv1.PolicyRule {
	if permissions == nil {
		return nil
	}
	var rules []rbacv1.PolicyRule
	for _, permission := range permissions.Resources {
		resource, verbs := apiResources[permission.Resource], levelVerbs[permission.Level]
		allow := func(verbs []string, names ...string) {
			rules = append(rules, rbacv1.PolicyRule{APIGroups: []string{resource.group}, Resources: names, Verbs: verbs})
		}
		allow(verbs, resource.name)
		if resource.scalable && slices.Contains(verbs, "update") {
			allow([]string{"get", "update", "patch"}, resource.name+"/scale")
		}
		if resource.name == "pods" {
			allow([]string{"get"}, "pods/log")
			if permission.Level == v1alpha1.LevelAdmin {
				allow([]string{"get", "create"}, podSessions...)
			}
		}
	}
	return rules
}
