package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v2"

	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/plan"
)

func FuzzOutputHasNoControlCharacterAndKeepsItsValue(f *testing.F) {
	for _, seed := range []string{"a\x1b[2J\u009b\u0085\x7f\r\n\tb", `\` + "\u009b", "\u202e\U000e0041é😀\ufffd", "a\xc2", "\x9b"} {
		f.Add(seed, uint8(2))
	}
	f.Fuzz(func(t *testing.T, text string, cut uint8) {
		var whole, inTwo bytes.Buffer
		_, err := forTerminal(&whole).Write([]byte(text + "\n"))
		require.NoError(t, err)
		require.True(t, utf8.Valid(whole.Bytes()))
		require.False(t, bytes.ContainsFunc(whole.Bytes(), isControl))
		out, at := forTerminal(&inTwo), min(int(cut), len(text))
		for _, part := range []string{text[:at], text[at:] + "\n"} {
			_, err := out.Write([]byte(part))
			require.NoError(t, err)
		}
		require.Equal(t, whole.String(), inTwo.String())

		text = strings.ToValidUTF8(text, "?")
		for format, decode := range map[string]func([]byte, any) error{"json": json.Unmarshal, "yaml": yaml.Unmarshal} {
			var escaped, plain bytes.Buffer
			require.NoError(t, errors.Join(encode(forTerminal(&escaped), &choice{value: format}, []string{text}), encode(&plain, &choice{value: format}, []string{text})))
			require.Equal(t, plain.String(), escaped.String())
			var got []string
			require.NoError(t, decode(escaped.Bytes(), &got))
			require.Equal(t, []string{text}, got)
			require.False(t, format == "json" && bytes.ContainsFunc(escaped.Bytes(), isUnprintable))
		}
	})
}

func TestOnlyJoinedErrorsTakeSeveralLines(t *testing.T) {
	err := fmt.Errorf("in\n%s: %w", "\x1b", errors.Join(errors.New("a\nerror: b"), errors.Join(errors.New("c\u009b"))))
	require.Equal(t, []string{`in\n\x1b: a\nerror: b`, `in\n\x1b: c\u009b`}, errorLines(err))
	require.Equal(t, []string{`a\nb, c went wrong`}, errorLines(fmt.Errorf("%w, %w went wrong", errors.New("a\nb"), errors.New("c"))))
}

func TestAPlanIsWrittenTenantByTenantAsItWouldBeAtOnce(t *testing.T) {
	awkward := "\ntenants: []\n  \"tenants\": []\n" + strings.Repeat("long <line> ", 20) + "\n\n"
	manifest, err := json.Marshal(map[string]string{"z": awkward})
	require.NoError(t, err)
	result := plan.Refused([]manifests.Problem{{Message: awkward}})
	for range 4 {
		for _, format := range []*choice{{value: "json"}, {value: "yaml"}} {
			var want, got bytes.Buffer
			require.NoError(t, errors.Join(encode(&want, format, result), encodePlan(&got, format, result)))
			require.Equal(t, want.String(), got.String())
		}
		result.FromErrors = append(result.FromErrors, result.Errors[0])
		result.Tenants = append(result.Tenants, plan.Tenant{Name: "a", Objects: []plan.Object{{Manifest: manifest}}, Warnings: []plan.Warning{{Message: awkward}}})
	}
}
