package verify

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// gitOps checks the tools that the tenant's templates have deploy for it. With their own rights they would pass every guardrail.
func (t *trial) gitOps(ctx context.Context, sites []site) (checks []Check) {
	var projects, releases []render.Object
	for _, one := range sites {
		for _, obj := range one.declared.Objects {
			switch group := obj.Kind.Group; {
			case obj.Template == "" || obj.Body == nil:
			case group == "argoproj.io" && obj.Kind.Name() == "AppProject":
				projects = append(projects, obj)
			case group == "kustomize.toolkit.fluxcd.io", group == "helm.toolkit.fluxcd.io":
				releases = append(releases, obj)
			}
		}
	}
	if len(projects) > 0 {
		checks = append(checks, t.argoCD(ctx, projects))
	}
	if len(releases) > 0 {
		checks = append(checks, t.flux(ctx, releases))
	}
	return checks
}

const impersonation = "application.sync.impersonation.enabled"

func (t *trial) argoCD(ctx context.Context, projects []render.Object) Check {
	var findings []string
	for _, project := range projects {
		var settings corev1.ConfigMap
		if err := t.api.Get(ctx, client.ObjectKey{Namespace: project.Body.GetNamespace(), Name: "argocd-cm"}, &settings); err != nil {
			return judged("Argo CD", findings, err, "")
		}
		if settings.Data[impersonation] != "true" {
			findings = append(findings, fmt.Sprintf("impersonation is off, so the team's commits are applied with Argo CD's own rights; set %s to \"true\" in the ConfigMap %s/argocd-cm",
				impersonation, settings.Namespace))
		}
		if accounts, _, _ := unstructured.NestedFieldNoCopy(project.Body.(*unstructured.Unstructured).Object, "spec", "destinationServiceAccounts"); accounts == nil {
			findings = append(findings, project.String()+" has no destinationServiceAccounts")
		}
	}
	return judged("Argo CD", slices.Compact(findings), nil, "impersonation is on, and the project names the accounts to deploy as")
}

func (t *trial) flux(ctx context.Context, releases []render.Object) Check {
	var findings, controllers []string
	for _, release := range releases {
		controller := strings.TrimSuffix(release.Kind.Group, ".toolkit.fluxcd.io") + "-controller"
		if !slices.Contains(controllers, controller) {
			controllers = append(controllers, controller)
		}
		if account, _, _ := unstructured.NestedString(release.Body.(*unstructured.Unstructured).Object, "spec", "serviceAccountName"); account == "" {
			findings = append(findings, release.String()+" has no serviceAccountName")
		}
	}
	// Whoever may write a HelmRelease meets that controller, though no template has one.
	for _, controller := range []string{"kustomize-controller", "helm-controller"} {
		var found appsv1.DeploymentList
		if err := t.api.List(ctx, &found, client.MatchingFields{"metadata.name": controller}); err != nil {
			return judged("Flux", findings, err, "")
		}
		// A member can make a Deployment of that name.
		running := slices.DeleteFunc(found.Items, func(one appsv1.Deployment) bool { return tenancy.Read(t.world.Namespaces[one.Namespace]).Owner != "" })
		if len(running) == 0 && slices.Contains(controllers, controller) {
			findings = append(findings, "could not be checked, since no Deployment outside tenants' namespaces is named "+controller)
		}
		for _, deployment := range running {
			for _, flag := range []string{"--default-service-account", "--no-cross-namespace-refs"} {
				if !hasFlag(deployment.Spec.Template.Spec.Containers, flag) {
					findings = append(findings, fmt.Sprintf("the Deployment %s/%s lacks %s, so whoever may write Flux's resources gets past the tenant's roles", deployment.Namespace, controller, flag))
				}
			}
		}
	}
	return judged("Flux", slices.Compact(findings), nil, "it deploys as the tenant's account, never as itself, and takes no source from another namespace")
}

// hasFlag goes by the last mention, as the program does.
func hasFlag(containers []corev1.Container, flag string) (on bool) {
	for _, container := range containers {
		for _, arg := range slices.Concat(container.Command, container.Args) {
			if name, value, valued := strings.Cut(arg, "="); name == flag {
				set, noBoolean := strconv.ParseBool(value)
				on = !valued || set || noBoolean != nil && value != ""
			}
		}
	}
	return on
}
