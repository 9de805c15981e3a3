package status

import (
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/render/template"
)

// TemplateProblems returns the health of each template that cannot be rendered.
func TemplateProblems(desired render.Desired) (problems []object.Health) {
	for _, one := range desired.Templates {
		if one.Problem == nil {
			continue
		}
		problem := object.Failed(v1alpha1.ReasonTemplateInvalid, "TenantTemplate/%s: %v", one.Name, one.Problem)
		if one.Guardrail {
			problem.Message += ". New access waits for it"
		}
		problems = append(problems, problem)
	}
	return problems
}

// OfTemplate returns a template's own status, given the one that it has.
func OfTemplate(compiled *template.Template, present *v1alpha1.TenantTemplate) v1alpha1.TenantTemplateStatus {
	health := object.Health{Status: v1alpha1.Success, Reason: v1alpha1.ReasonCompiled, Message: "Each tenant's status tells of its objects"}
	if compiled.Problem != nil {
		health = object.Failed(v1alpha1.ReasonTemplateInvalid, "%s", shorten(compiled.Problem.Error(), longestMessage))
	}
	status := v1alpha1.TenantTemplateStatus{ObservedGeneration: present.Generation, Conditions: slices.Clone(present.Status.Conditions)}
	setHealth(&status.Conditions, present.Generation, health)
	return status
}
