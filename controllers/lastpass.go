package controllers

import (
	"fmt"
	"slices"
	"sync"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/render/addon"
	"github.com/zoperator/zoperator/controllers/resolve"
)

// lastPass is what is remembered of a tenant's last full pass, to tell drift from an edit. Losing it costs only a rendering.
type lastPass struct {
	// spec sums up all but the add-ons that can change what the tenant renders to while the manager runs.
	spec string
	// renderings stay in their cache for as long as they are held here.
	renderings []*addon.Rendering
}

func (p lastPass) equal(other lastPass) bool {
	return p.spec == other.spec && slices.Equal(p.renderings, other.renderings)
}

// lastPasses maps a tenant's name to its lastPass.
type lastPasses struct{ sync.Map }

// of returns nothing for a tenant whose status is about another spec.
func (l *lastPasses) of(config *v1alpha1.UserConfig) lastPass {
	if last, known := l.Load(config.Name); known && config.Status.ObservedGeneration == config.Generation {
		return last.(lastPass)
	}
	return lastPass{}
}

func summarize(in inputs, home resolve.Namespace) string {
	summary := fmt.Sprintln(in.Config.UID, in.Config.Generation, in.Config.Annotations[kinds.ArgoTrackingID], home.Grants.NextExpiry().Unix(), home.Accounts)
	if in.Profile != nil {
		summary += fmt.Sprint(in.Profile.UID, in.Profile.Generation)
	}
	return summary
}

func renderingsOf(desired render.Desired) (renderings []*addon.Rendering) {
	for _, rendered := range desired.Addons {
		renderings = append(renderings, rendered.Rendering)
	}
	return renderings
}
