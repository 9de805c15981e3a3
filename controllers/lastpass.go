package controllers

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/render/addon"
	"github.com/zoperator/zoperator/internal/resolve"
)

// lastPass is what is remembered of a namespace's last full pass, to tell drift from an edit. Losing it costs only a rendering.
type lastPass struct {
	// spec sums up all but the add-ons and the templates that can change what the tenant renders to while the manager runs.
	spec string
	// renderings stay in their cache for as long as they are held here.
	renderings []*addon.Rendering
	// applied sums up the objects that are applied server-side.
	applied string
	// team sums up what the tenant's other namespaces, or the end of a pause, change in this one.
	team string
	// copied has the content of each source, which is replaced when that changes.
	copied map[render.Source]render.Shareable
	// accessInPlace says that it left no grant or revocation for later.
	accessInPlace bool
}

func (p lastPass) equal(other lastPass) bool {
	return p.spec == other.spec && p.team == other.team && p.applied == other.applied && slices.Equal(p.renderings, other.renderings) && maps.Equal(p.copied, other.copied)
}

func summarize(in inputs, ns resolve.Namespace) string {
	return fmt.Sprint(summarizeSpec(in), ns.Grants.NextExpiry().Unix(), ns.Accounts, ns.RestsOn(ns.ClusterRoles), ns.Record.Inherited)
}

func summarizeSpec(in inputs) string {
	summary := fmt.Sprintln(in.Config.UID, in.Config.Generation, in.Config.Labels, in.Config.Status.TakenOver, in.Config.Status.TakesBackFrom, in.Config.Annotations[object.ArgoTrackingID])
	for _, profile := range in.Profiles.Of(in.Config) {
		summary += fmt.Sprint(profile.UID, profile.Generation)
	}
	return summary
}

func summarizeTeam(ns resolve.Namespace) string {
	summary := fmt.Sprint(len(ns.Siblings.Declared), ns.Siblings.Strangers, ns.Record.Origin, ns.Mode.Defers())
	if ns.Share != nil {
		for _, key := range slices.Sorted(maps.Keys(ns.Share.Hard)) {
			summary += fmt.Sprint(key, new(ns.Share.Hard[key]))
		}
	}
	return summary
}

func renderingsOf(desired render.Desired) (renderings []*addon.Rendering) {
	for _, rendered := range desired.Addons {
		renderings = append(renderings, rendered.Rendering)
	}
	return renderings
}

func digestsOf(desired render.Desired) (digests string) {
	for _, obj := range desired.Objects {
		if obj.Kind.Applied() && obj.Body != nil {
			digests += object.Annotation(obj.Body, v1alpha1.AnnotationInputs)
		}
	}
	return digests
}
