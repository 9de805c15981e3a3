package seal

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// envFileOf spreads so many bytes of values over so many keys.
func envFileOf(keys, bytes int) string {
	var text strings.Builder
	for i := range keys {
		fmt.Fprintf(&text, "K%d=%s\n", i, strings.Repeat("x", (bytes+i)/keys))
	}
	return text.String()
}

// certificateOf holds a public key of that length, for which there is no private one.
func certificateOf(t *testing.T, bits int) []byte {
	modulus := new(big.Int).SetBit(big.NewInt(1), bits-1, 1)
	_, signer, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour)}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, &rsa.PublicKey{N: modulus, E: 65537}, signer)
	require.NoError(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: encoded})
}

func sealWith(t *testing.T, bits int, secretType corev1.SecretType, values Values) error {
	_, err := Entry(t.Context(), Request{Namespace: "a", Name: "b", Scope: "strict", Type: string(secretType), Values: values, Certificate: certificateOf(t, bits)})
	return err
}

func TestEachLimitAdmitsItsValueAndRefusesOneMore(t *testing.T) {
	envFile := func(content string) error { _, err := fromEnvFile(content); return err }
	for want, c := range map[string]struct {
		limit int
		try   func(n int) error
	}{
		"limit of 190 KiB":           {190 << 10, func(n int) error { return envFile(envFileOf(1, n)) }},
		"at most 128 keys":           {128, func(n int) error { return envFile(envFileOf(n, n)) }},
		"than the limit of 1024 KiB": {1 << 20, func(n int) error { return envFile("A=\n" + strings.Repeat("#", n-3)) }},
		"limit of 1024 KiB that Kubernetes sets": {1 << 20, func(n int) error {
			_, err := Sources{Literals: strings.Fields(envFileOf(8, n))}.Read(nil)
			return err
		}},
		"limit of 16384 bits": {16384, func(n int) error { return sealWith(t, n, corev1.SecretTypeOpaque, Values{"a": nil}) }},
		"limit of 1400 KiB": {1400 << 10, func(n int) error {
			const keys = 8
			data := map[string]v1alpha1.Ciphertext{}
			for i := range keys {
				data[fmt.Sprint(i)] = v1alpha1.Ciphertext(strings.Repeat("x", (n+i)/keys-2))
			}
			return checkStorable(t.Context(), v1alpha1.Secret{Name: "a", Type: v1alpha1.SecretSealed, SealedSecret: &v1alpha1.SealedSecret{EncryptedData: data}})
		}},
	} {
		require.NoError(t, c.try(c.limit), want)
		require.ErrorContains(t, c.try(c.limit+1), want)
	}
}

func TestWhatAClusterWouldRefuseIsNotSealed(t *testing.T) {
	largest := Values{"a": make([]byte, largestValue)}
	require.NoError(t, sealWith(t, 4096, corev1.SecretTypeOpaque, largest))
	require.ErrorContains(t, sealWith(t, mostKeyBits, corev1.SecretTypeOpaque, largest), "encryptedData.a: Too long")
	require.ErrorContains(t, sealWith(t, 4096, corev1.SecretTypeSSHAuth, Values{corev1.SSHAuthPrivateKey: nil}), "must not be empty")
	require.ErrorContains(t, sealWith(t, 4096, corev1.SecretTypeDockerConfigJson, Values{corev1.DockerConfigJsonKey: []byte("[]")}), "must be a JSON object")
}

func TestASourceThatMayNotHoldWhatWasMeantIsRefused(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Symlink(os.DevNull, filepath.Join(dir, "a")))
	_, err := Sources{Files: []string{dir}}.Read(nil)
	require.ErrorContains(t, err, "a: is not a regular file")
	_, err = Sources{Files: []string{"a=-"}, EnvFiles: []string{"-"}}.Read(strings.NewReader("b=c"))
	require.ErrorContains(t, err, "only one source can read standard input")
}
