// Package seal encrypts values for a Sealed Secrets controller, as an entry of spec.secrets.
package seal

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sealed "github.com/bitnami/sealed-secrets/pkg/apis/sealedsecrets/v1alpha1"
	"github.com/bitnami/sealed-secrets/pkg/crypto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/cert"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/textfile"
)

// Types lists the types of Secret that can be sealed, the default first.
var Types = []string{
	string(corev1.SecretTypeOpaque), string(corev1.SecretTypeTLS), string(corev1.SecretTypeDockerConfigJson),
	string(corev1.SecretTypeBasicAuth), string(corev1.SecretTypeSSHAuth),
}

// Request is what to seal, and for where.
type Request struct {
	Namespace, Name, Scope, Type string
	Values                       Values
	// Certificate is the controller's, in PEM.
	Certificate []byte
}

// Entry seals the values.
func Entry(ctx context.Context, request Request) (v1alpha1.Secret, error) {
	var scope sealed.SealingScope
	key, err := publicKey(request.Certificate)
	if err := errors.Join(err, scope.Set(request.Scope), request.checkNames(), request.checkKeys()); err != nil {
		return v1alpha1.Secret{}, err
	}
	secret := &v1alpha1.SealedSecret{EncryptedData: map[string]v1alpha1.Ciphertext{}}
	if scope != sealed.DefaultScope {
		secret.Scope = request.Scope
	}
	if request.Type != Types[0] {
		secret.SecretType = v1alpha1.SecretType(request.Type)
	}
	for name, value := range request.Values {
		ciphertext, err := crypto.HybridEncrypt(rand.Reader, key, value, sealed.EncryptionLabel(request.Namespace, request.Name, scope))
		if err != nil {
			return v1alpha1.Secret{}, fmt.Errorf("sealing %q: %w", name, err)
		}
		secret.EncryptedData[name] = v1alpha1.Ciphertext(base64.StdEncoding.EncodeToString(ciphertext))
	}
	entry := v1alpha1.Secret{Name: request.Name, Type: v1alpha1.SecretSealed, SealedSecret: secret}
	return entry, checkStorable(ctx, entry)
}

func (r Request) checkNames() error {
	if len(validation.IsDNS1123Label(r.Namespace)) > 0 {
		return fmt.Errorf("the namespace %q must be a DNS label; check the tenant's name", r.Namespace)
	}
	if len(r.Name) > 63 || len(validation.IsDNS1123Subdomain(r.Name)) > 0 || strings.HasPrefix(r.Name, "zoperator-") {
		return fmt.Errorf("the secret's name %q must be a DNS name of at most 63 characters that does not start with zoperator-", r.Name)
	}
	return nil
}

// checkKeys finds now what the API server would refuse only after unsealing.
func (r Request) checkKeys() error {
	missing := func(key string) bool { _, found := r.Values[key]; return !found }
	var needed []string
	switch corev1.SecretType(r.Type) {
	case corev1.SecretTypeTLS:
		needed = []string{corev1.TLSCertKey, corev1.TLSPrivateKeyKey}
	case corev1.SecretTypeSSHAuth:
		needed = []string{corev1.SSHAuthPrivateKey}
		if !missing(needed[0]) && len(r.Values[needed[0]]) == 0 {
			return fmt.Errorf("the value of %s must not be empty", needed[0])
		}
	case corev1.SecretTypeDockerConfigJson:
		needed = []string{corev1.DockerConfigJsonKey}
		if !missing(needed[0]) && json.Unmarshal(r.Values[needed[0]], new(map[string]any)) != nil {
			return fmt.Errorf("the value of %s must be a JSON object in UTF-8, with no byte-order mark", needed[0])
		}
	case corev1.SecretTypeBasicAuth:
		if missing(corev1.BasicAuthUsernameKey) {
			needed = []string{corev1.BasicAuthPasswordKey}
		}
	default:
	}
	if i := slices.IndexFunc(needed, missing); i >= 0 {
		return fmt.Errorf("the type %s needs the key %s; name a file's key as --from-file %[2]s=PATH", r.Type, needed[i])
	}
	return nil
}

func publicKey(content []byte) (*rsa.PublicKey, error) {
	text, err := textfile.Decode(content)
	if err != nil {
		return nil, fmt.Errorf("the certificate %w", err)
	}
	certificates, err := cert.ParseCertsPEM(text)
	if err != nil {
		return nil, fmt.Errorf("the certificate must be PEM, as from kubeseal --fetch-cert: %w", err)
	}
	if end := certificates[0].NotAfter; end.Before(time.Now()) {
		return nil, fmt.Errorf("the certificate expired on %s; fetch the present one", end.Format(time.DateOnly))
	}
	key, ok := certificates[0].PublicKey.(*rsa.PublicKey)
	if !ok {
		return nil, errors.New("the certificate must hold an RSA key, as a Sealed Secrets controller's does")
	}
	if key.N.BitLen() > mostKeyBits {
		return nil, fmt.Errorf("the certificate's key is longer than the limit of %d bits", mostKeyBits)
	}
	return key, nil
}
