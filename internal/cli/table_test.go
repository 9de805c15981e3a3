package cli

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACellStaysTextInASpreadsheet(t *testing.T) {
	for _, text := range []string{"=1+1", "+a", "-a", "@a", " =a", "'a", "007", "1e5", "2024-01", "1-2", "mar-1", "sept2", "1-dec", "true", "12:30"} {
		require.Equal(t, "'"+text, textCell(text))
	}
	for _, text := range []string{"", "payments", "ann@example.com", "3scale", "marketing-1", "decoder", "may", "oidc:a=b", "*"} {
		require.Equal(t, text, textCell(text))
	}
	require.Equal(t, `\t=a\r\n`, textCell("\t=a\r\n"))
	require.Equal(t, "a;'=b", textCell("a;=b"))
}
