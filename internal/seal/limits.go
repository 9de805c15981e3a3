package seal

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admission"
)

const (
	// largestValue and mostKeys keep a sealed entry within what the UserConfig schema admits.
	largestValue = 190 << 10
	mostKeys     = 128
	// largestEntry leaves room for the rest of a UserConfig in the 1.5 MiB that etcd takes by default.
	largestEntry   = 1400 << 10
	largestEnvFile = 1 << 20
	// LargestCertificate is in bytes of PEM.
	LargestCertificate = 1 << 20
	// mostKeyBits bounds the work of RSA, which grows faster than the key. The controller's default is 4096.
	mostKeyBits = 16384
)

// checkStorable refuses an entry that a cluster would not take even in a UserConfig with nothing else.
func checkStorable(ctx context.Context, entry v1alpha1.Secret) error {
	size := 0
	for key, ciphertext := range entry.SealedSecret.EncryptedData {
		size += 2*len(key) + len(ciphertext) // The object's managedFields hold each key again.
	}
	if size > largestEntry {
		return fmt.Errorf("sealed, the secret is larger than the limit of %d KiB, past which a cluster cannot store its UserConfig", largestEntry>>10)
	}
	sealed, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&entry)
	if err != nil {
		return err
	}
	tenant := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{
		"identity": map[string]any{"username": "user", "contact": "user@example.com"}, "secrets": []any{sealed},
	}}}
	tenant.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("UserConfig"))
	tenant.SetName("tenant")
	for _, refusal := range admission.Admit(ctx, tenant, nil) {
		// A last refusal with no field only says that the earlier ones ended the check.
		if refusal.Field != "<nil>" || err == nil {
			err = errors.Join(err, fmt.Errorf("a cluster would refuse %s: %s", refusal.Field, admission.Describe(refusal)))
		}
	}
	return err
}
