package status

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/render/addon"
)

func warningAddon(name string, count int, message string) render.Addon {
	warning := v1alpha1.Warning{Reason: v1alpha1.WarningAddonPatchUnused, Message: message}
	rendered := render.Addon{Name: name, Rendering: &addon.Rendering{Warnings: slices.Repeat([]v1alpha1.Warning{warning}, count)}}
	rendered.Version = "1"
	return rendered
}

func TestOnlyAnAddonThatIsAppliedWarnsAndUnderItsName(t *testing.T) {
	clashing := warningAddon("db", 1, "unused")
	clashing.Problem = errors.New("clashes")
	require.Equal(t, []v1alpha1.Warning{{Reason: v1alpha1.WarningAddonPatchUnused, Message: "TenantAddon/web: version 1: unused"}},
		AddonWarnings(render.Desired{Addons: []render.Addon{clashing, {Name: "held"}, warningAddon("web", 1, "unused")}}, diff.Observed{}))
}

func TestTheWarningsOfAddonsFitTheStatus(t *testing.T) {
	loud := warningAddon(strings.Repeat("a", 253), 12, strings.Repeat("long ", 1000))
	found := AddonWarnings(render.Desired{Addons: slices.Repeat([]render.Addon{loud}, 16)}, diff.Observed{})
	require.Len(t, found, mostAddonWarnings)
	require.Contains(t, found[len(found)-1].Message, "and 160 more")
	for _, warning := range found {
		require.LessOrEqual(t, len(warning.Message), 2048)
	}
}
