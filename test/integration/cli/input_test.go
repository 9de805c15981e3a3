package cli

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/test/internal/fixture"
)

// writeCertificate has a key of the length that a Sealed Secrets controller makes.
func writeCertificate(t *testing.T) string {
	key, err := rsa.GenerateKey(rand.Reader, 4096)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour)}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	require.NoError(t, err)
	return fixture.WriteFile(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: encoded})))
}

func TestNoCommandPassesOnAControlCharacterFromAName(t *testing.T) {
	e := fixture.Shared(t)
	const name = "a\x1b[2J\u009b\nerror: forged"
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, name), 0o700))
	for _, args := range [][]string{
		{"addon", "pack", dir}, {"addon", "pack", name}, {"seal", "a", "b", "--from-file", name}, {"seal", "a", "b", "--from-literal", "a=b", "--cert", name},
		{"status", "--kubeconfig", name}, {"plan", "--" + name}, {name},
	} {
		_, stderr, exit := e.Zoperator(t, "", args...)
		require.Equal(t, 1, exit, args)
		require.Regexp(t, `^error: [ -~]*forged[ -~]*\n$`, stderr)
	}
	stdout, _, _ := e.Zoperator(t, "", "plan", "-f", name, "-o", "json")
	require.Regexp(t, `^[ -~\n]*$`, stdout)
	require.Equal(t, name, e.Plan(t, "", "-f", name).Errors[0].File)

	_, stderr, _ := e.Zoperator(t, "", "plam")
	require.Contains(t, stderr, "\nDid you mean this?\n\tplan\n")
}

func TestACertificateAndAKubeconfigAreReadUpToTheirLimits(t *testing.T) {
	e := fixture.Shared(t)
	for _, c := range []struct {
		file, args, want string
		limit            int
	}{
		{writeCertificate(t), "seal a b --from-literal a=b --cert", "is larger than the limit of 1024 KiB", 1 << 20},
		{e.Kubeconfig, "status --kubeconfig", "is larger than the limit of 16 MiB", 16 << 20},
	} {
		content, err := os.ReadFile(c.file)
		require.NoError(t, err)
		padded := string(content) + strings.Repeat("#", c.limit-len(content))
		e.MustZoperator(t, append(strings.Fields(c.args), fixture.WriteFile(t, "at", padded))...)
		_, stderr, exit := e.Zoperator(t, "", append(strings.Fields(c.args), fixture.WriteFile(t, "past", padded+"#"))...)
		require.Equal(t, 1, exit)
		require.Regexp(t, "past:? "+c.want, stderr)
		_, stderr, _ = e.Zoperator(t, "", append(strings.Fields(c.args), "/dev/zero")...)
		require.Contains(t, stderr, "/dev/zero")
	}
}

func TestFormerManifestsPastALimitFailThePlan(t *testing.T) {
	e := fixture.Shared(t)
	require.True(t, e.Plan(t, "", "--from", fixture.WriteFile(t, "old.yaml", "a: [")).Valid)
	result := e.Plan(t, "", "--from", fixture.WriteFile(t, "old.yaml", strings.Repeat("- ", 101)))
	require.ErrorContains(t, result.Errors[0], "old.yaml, document 1: is nested deeper than the limit of 100 levels")
}

func TestAClusterStoresTheLargestEntryThatSealPrints(t *testing.T) {
	e := fixture.Shared(t)
	certificate, dir := writeCertificate(t), t.TempDir()
	// seal is given less and less, from as much as a Secret holds.
	for size := 1 << 20; ; size -= 16 << 10 {
		for i := range 128 {
			require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%0253d", i)), make([]byte, size/128), 0o600))
		}
		stdout, stderr, exit := e.Zoperator(t, "", "seal", "a", "b", "--cert", certificate, "--from-file", dir, "-o", "json")
		if exit != 0 {
			require.Contains(t, stderr, "limit of 1400 KiB")
			continue
		}
		require.Less(t, size, 1<<20)
		var entries []any
		require.NoError(t, json.Unmarshal([]byte(stdout), &entries))
		tenant := e.Pick(t).Manifest("")
		tenant.Object["spec"].(map[string]any)["secrets"] = entries
		require.NoError(t, e.Client.Create(t.Context(), tenant))
		require.NoError(t, e.Client.Delete(t.Context(), tenant))
		return
	}
}
