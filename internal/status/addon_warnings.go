package status

import (
	"fmt"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/render"
)

// mostAddonWarnings leaves half of status.warnings to the others.
const mostAddonWarnings = 32

// AddonWarnings returns what an admin should know of a namespace's add-ons.
func AddonWarnings(desired render.Desired, observed diff.Observed) []v1alpha1.Warning {
	found := claimWarnings(desired, observed)
	for _, addon := range desired.Addons {
		if addon.Problem != nil || addon.Rendering == nil {
			continue
		}
		for _, warning := range addon.Rendering.Warnings {
			found.add(warning.Reason, "TenantAddon/%s: version %s: %s", addon.Name, addon.Version, warning.Message)
		}
	}
	if more := len(found) - mostAddonWarnings; more > 0 {
		found = found[:mostAddonWarnings]
		found[mostAddonWarnings-1].Message += fmt.Sprintf(" (and %d more warnings about add-ons)", more)
	}
	return found
}
