package lint

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func (f *findings) addSecrets(spec *v1alpha1.UserConfigSpec) {
	pullable := map[string]bool{}
	for _, one := range spec.Copies {
		if one.Kind == "Secret" {
			pullable[one.Target()] = true // Its type is not in the spec.
		}
	}
	for _, secret := range spec.Secrets {
		var secretType v1alpha1.SecretType
		if sealed := secret.SealedSecret; sealed != nil {
			secretType = sealed.SecretType
			f.addCiphertexts(secret.Name, sealed.EncryptedData)
		} else if external := secret.ExternalSecret; external != nil {
			secretType = external.SecretType
			f.addLogin(secret.Name, external)
			f.addVaultPath(secret.Name, external)
		}
		pullable[secret.Name] = corev1.SecretType(secretType) == corev1.SecretTypeDockerConfigJson
	}
	for _, account := range spec.ServiceAccounts {
		for _, name := range account.ImagePullSecrets {
			if !pullable[string(name)] {
				f.add(v1alpha1.WarningUnprovidedPullSecret, "the service account %s pulls with %s, but that is no copy, and no entry of secrets provides it with the secretType %s",
					account.Name, name, corev1.SecretTypeDockerConfigJson)
			}
		}
	}
}

func (f *findings) addCiphertexts(name string, values map[string]v1alpha1.Ciphertext) {
	plain := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(key string) bool { return mayBeSealed(string(values[key])) })
	if len(plain) > 0 {
		f.add(v1alpha1.WarningNotSealed, "in the secret %s, the value of %s is not a whole ciphertext, and will never decrypt. "+
			"If it is the real value, plain or in base64, whoever can read this UserConfig has it: change it, and use zoperator seal", name, few(plain))
	}
}

// mayBeSealed goes by the frame of a ciphertext: the length of an RSA block in two bytes, that block, and at least an AES-GCM tag.
func mayBeSealed(text string) bool {
	const shortestBlock, longestBlock, tagBytes = 64, 2048, 16
	raw, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(raw) < 2 {
		return false
	}
	block := int(binary.BigEndian.Uint16(raw))
	return block >= shortestBlock && block <= longestBlock && len(raw) >= 2+block+tagBytes
}

func (f *findings) addLogin(name string, external *v1alpha1.ExternalSecret) {
	if external.Credentials != nil {
		f.add(v1alpha1.WarningInlineCredentials, "the secret %s has its credentials in clear text; seal them, and name that secret in credentialsRef", name)
	}
	unused := func(holds bool, field, because string) {
		if holds {
			f.add(v1alpha1.WarningFieldUnused, "the secret %s has %s, which is not used, since %s. Remove it", name, field, because)
		}
	}
	vault := cmp.Or(external.Vault, &v1alpha1.VaultOptions{})
	hasAccessKey := external.Credentials != nil && external.Credentials.AccessKey != "" || external.CredentialsRef != nil && external.CredentialsRef.AccessKeyFrom != ""
	byToken := vault.Auth == "token" || vault.Auth == "" && external.Credentials != nil && !hasAccessKey
	unused(hasAccessKey && external.Provider == v1alpha1.ProviderGCP, "an access key", "gcp logs in with the secret key alone")
	unused(hasAccessKey && vault.Auth == "token", "an access key", "vault.auth is token")
	unused(vault.AuthPath != "" && byToken, "vault.authPath", "it logs in with a token")
	unused(vault.CABundle != "" && strings.HasPrefix(external.Endpoint, "http://"), "vault.caBundle", "its endpoint is plain http")
}

// addVaultPath follows External Secrets, which takes the mount and one data/ after it off the key.
func (f *findings) addVaultPath(name string, external *v1alpha1.ExternalSecret) {
	vault, path := cmp.Or(external.Vault, &v1alpha1.VaultOptions{}), strings.Trim(external.SecretPath, "/")
	first, _, _ := strings.Cut(path, "/")
	mount := cmp.Or(strings.Trim(vault.Mount, "/"), first)
	rest, found := strings.CutPrefix(path, mount+"/data/")
	if external.Provider == v1alpha1.ProviderVault && vault.Version != "v1" && found && !strings.HasPrefix(rest, "data/") {
		f.add(v1alpha1.WarningVaultPathAmbiguous, "the secret %s fetches %s from the top of the mount %s, and not from a folder named data. "+
			"If that is right, write %[3]s/%[2]s as its secretPath; for the folder, write %[3]s/data/data/%[2]s", name, rest, mount)
	}
}
