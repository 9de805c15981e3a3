//go:build compat

package compat

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/hack/toolbox"
)

func TestNoExportedGoNameBreaks(t *testing.T) {
	const module = "github.com/zoperator/zoperator"
	released := filepath.Join(t.TempDir(), "released.api")
	_, err := toolbox.Run(t.Context(), releaseFolder(t), "apidiff", "-m", "-w", released, module)
	require.NoError(t, err)
	report, err := toolbox.Run(t.Context(), toolbox.Root(), "apidiff", "-m", released, module)
	require.NoError(t, err)
	require.NotContains(t, report, "Incompatible changes")
	require.Contains(t, report, "UserConfigStatus.Warnings: added", "the two trees were really compared")
}
