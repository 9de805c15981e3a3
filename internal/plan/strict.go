package plan

import (
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

var (
	// foreseen are the reasons of an Error that a plan works out.
	foreseen = []string{
		v1alpha1.ReasonNamespaceConflict, v1alpha1.ReasonAdoptionBlocked, v1alpha1.ReasonProfileUnavailable, v1alpha1.ReasonAddonInvalid, v1alpha1.ReasonSpecInvalid,
		v1alpha1.ReasonBudgetExceeded, v1alpha1.ReasonClusterRoleMissing, v1alpha1.ReasonSourceUnavailable, v1alpha1.ReasonComponentMissing, v1alpha1.ReasonTemplateInvalid,
	}
	// unforeseen are those that it knows only from a tenant's status.
	unforeseen = []string{
		v1alpha1.ReasonResourceConflict, v1alpha1.ReasonRequestFailed, v1alpha1.ReasonObjectTooLarge,
		v1alpha1.ReasonPolicyNotEnforced, v1alpha1.ReasonSecretFailed, v1alpha1.ReasonAddonFailed, v1alpha1.ReasonKindNotGranted, v1alpha1.ReasonObjectFailed,
	}
)

// IsError reports whether a warning with that code says that a tenant will be in Error.
func IsError(code string) bool {
	return slices.Contains(foreseen, code) || slices.Contains(unforeseen, code)
}

// Objections returns, sorted, the codes of the plan's warnings, and NamespaceDeleted, that are not allowed.
func (p *Plan) Objections(allowed []string) (codes []string) {
	add := func(found []Warning) {
		for _, warning := range found {
			if !slices.Contains(allowed, warning.Code) && !slices.Contains(codes, warning.Code) {
				codes = append(codes, warning.Code)
			}
		}
	}
	if add(p.Warnings); len(p.Summary.DeletedNamespaces) > 0 {
		add([]Warning{{Code: NamespaceDeleted}})
	}
	for _, tenant := range p.Tenants {
		add(tenant.Warnings)
	}
	slices.Sort(codes)
	return codes
}

// Warn adds a warning that is about no one tenant.
func (p *Plan) Warn(code, message string) {
	p.Warnings = append(p.Warnings, Warning{code, message})
	p.Summary.Warnings++
}
