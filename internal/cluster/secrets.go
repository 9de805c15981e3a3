package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	sealed "github.com/bitnami/sealed-secrets/pkg/apis/sealedsecrets/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
)

// delivery is all that is kept of a Secret that a controller makes for us: nothing of its data.
type delivery struct {
	*object.Unread
	// tracked is false if the Secret's managed fields were cleared. They are how an edit shows.
	tracked bool
	// keys digests the keys that the controller was the last to write, and othersKeys says that there are more.
	keys       [sha256.Size]byte
	othersKeys bool
}

// claimedFields is the part of a managed fields entry that tells the controller from an editor.
type claimedFields struct {
	Data     map[string]struct{} `json:"f:data"`
	Metadata struct {
		Annotations map[string]struct{} `json:"f:annotations"`
		Owners      map[string]struct{} `json:"f:ownerReferences"`
	} `json:"f:metadata"`
}

// newDelivery knows the controller by what else it wrote, since its name differs between installations:
// our annotation, or, in a Secret restored from a backup, the owner reference.
func newDelivery(secret metav1.Object) *delivery {
	found := &delivery{Unread: object.NewUnread(secret)}
	var owner string
	if controller := metav1.GetControllerOfNoCopy(secret); controller != nil {
		owner = `k:{"uid":"` + string(controller.UID) + `"}`
	}
	delivered, written := sets.Set[string]{}, sets.Set[string]{}
	for _, entry := range secret.GetManagedFields() {
		var claimed claimedFields
		if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &claimed) != nil {
			continue
		}
		_, annotated := claimed.Metadata.Annotations["f:"+v1alpha1.AnnotationDelivered]
		_, owned := claimed.Metadata.Owners[owner]
		for field := range claimed.Data {
			if key, isKey := strings.CutPrefix(field, "f:"); isKey && (annotated || owned) {
				delivered.Insert(key)
			} else if isKey {
				written.Insert(key)
			}
		}
		found.tracked = true
	}
	found.keys, found.othersKeys = digestKeys(sets.List(delivered)), !delivered.IsSuperset(written)
	return found
}

func digestKeys(sorted []string) [sha256.Size]byte {
	return sha256.Sum256([]byte(strings.Join(sorted, "\n")))
}

// edited is asked only of sealed secrets. External Secrets puts its own back.
func (d *delivery) edited(source object.Object) bool {
	declared, isSealed := source.(*sealed.SealedSecret)
	return isSealed && d.tracked && (d.othersKeys || d.keys != digestKeys(slices.Sorted(maps.Keys(declared.Spec.EncryptedData))))
}

// lookForSecret never fetches a Secret's data. It asks for another pass when one that the caches cannot see changes, or an expected one comes.
// source is the declared object that delivers the Secret, if one does.
func (p *Pass) lookForSecret(ctx context.Context, name string, source object.Object, expected bool) diff.Found {
	ref := object.Ref{Kind: object.Secret, Name: name}
	if p.Empty {
		return diff.Found{}
	}
	// A Secret that looks edited may only be older than its source's status.
	cached, isCached := p.cluster.store(object.Secret).get(p.namespace, name).(*delivery)
	if isCached && !p.Uncached && cached.Annotations[v1alpha1.AnnotationDelivered] != "" && !cached.edited(source) {
		return diff.Found{Object: cached.Unread}
	}
	encoded, err := p.cluster.wire.Get(ctx, metadataOf(object.Secret, p.namespace), name)
	if err != nil {
		if err = client.IgnoreNotFound(err); err == nil && expected {
			p.await(ref, nil)
		}
		return diff.Found{Err: err}
	}
	metadata, err := encoded.Metadata()
	if err != nil {
		return diff.Found{Err: err}
	}
	secret := newDelivery(metadata)
	if !isCached && p.cluster.store(object.Secret).watched() {
		p.await(ref, secret)
	}
	found := diff.Found{Object: secret.Unread}
	if secret.edited(source) {
		found.Trouble = new(object.Failed(v1alpha1.ReasonSecretFailed,
			"the data of the Secret %q was edited after it was unsealed. If the edit is wanted, seal the new values first. Then delete the Secret, and it is unsealed again", name))
	}
	return found
}
