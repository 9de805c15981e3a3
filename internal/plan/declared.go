package plan

import (
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/render"
)

// Declared is all that one tenant has once the plan is carried out.
type Declared struct {
	Config *v1alpha1.UserConfig
	// Namespaces has those that it serves.
	Namespaces map[string]render.Desired

	copies []v1alpha1.Copy
}

// declared returns nil for a tenant that the plan does not leave.
func (p *planner) declared(name string) *Declared {
	if p.after.Tenants[name] == nil {
		return nil
	}
	all := &Declared{Config: p.after.Tenants[name], Namespaces: map[string]render.Desired{}}
	for _, m := range p.follow(name, p.rendered).moves {
		if m.will.desired.Namespace.Body != nil {
			all.Namespaces[m.will.Name], all.copies = m.will.desired, append(all.copies, m.will.Spec.Copies...)
		}
	}
	return all
}

// Copies reports whether any of its namespaces gets a copy of that source.
func (d *Declared) Copies(source v1alpha1.Copy) bool {
	return slices.ContainsFunc(d.copies, func(one v1alpha1.Copy) bool { return render.SourceOf(one) == render.SourceOf(source) })
}
