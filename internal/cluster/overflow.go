package cluster

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/closure"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
)

// What a quarantine takes out of an object that has no room for it goes into ConfigMaps in the operator's namespace.
const (
	// labelSavedFor names the namespace of that object.
	labelSavedFor = v1alpha1.Domain + "/saved-for"
	overflowKey   = "saved.json.gz"
	// overflowPart fits a ConfigMap. An object can be larger.
	overflowPart = 768 << 10
)

func overflowName(uid types.UID, part int) string {
	return fmt.Sprintf("zoperator-saved-%s-%d", uid, part)
}

func (p *Pass) saveOverflow(ctx context.Context, namespace, uid types.UID, saved closure.Saved) error {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(closure.Encode(saved)) // A buffer takes all.
	_ = packer.Close()
	for part := 0; packed.Len() > 0; part++ {
		holder := &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: p.OperatorNamespace, Name: overflowName(uid, part), Labels: map[string]string{labelSavedFor: p.namespace},
				OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: object.Namespace.Name(), Name: p.namespace, UID: namespace}},
			},
			BinaryData: map[string][]byte{overflowKey: packed.Next(overflowPart)},
		}
		err := p.cluster.API.Create(ctx, holder)
		if apierrors.IsAlreadyExists(err) {
			err = p.cluster.API.Update(ctx, holder)
		}
		if err != nil {
			return fmt.Errorf("has no room for what is taken out of it, and the ConfigMap for that was refused: %w", err)
		}
	}
	return nil
}

// listOverflow returns the names of the namespace's ConfigMaps.
func (p *Pass) listOverflow(ctx context.Context) (map[string]bool, error) {
	names := map[string]bool{}
	err := p.cluster.scan(ctx, metadataOf(object.ConfigMap, p.OperatorNamespace), metav1.ListOptions{LabelSelector: labelSavedFor + "=" + p.namespace}, func(item wire.Object) bool {
		if holder, err := item.Metadata(); err == nil {
			names[holder.Name] = true
		}
		return false
	})
	return names, err
}

func (p *Pass) readOverflow(ctx context.Context, uid types.UID, present map[string]bool) (saved closure.Saved, _ error) {
	var packed bytes.Buffer
	for part := 0; present[overflowName(uid, part)]; part++ {
		var holder corev1.ConfigMap
		if err := p.cluster.API.Get(ctx, client.ObjectKey{Namespace: p.OperatorNamespace, Name: overflowName(uid, part)}, &holder); err != nil {
			return saved, err
		}
		packed.Write(holder.BinaryData[overflowKey])
	}
	unpacker, err := gzip.NewReader(&packed)
	if err != nil {
		return saved, fmt.Errorf("reading the ConfigMap %s: %w", overflowName(uid, 0), err)
	}
	unpacker.Multistream(false) // A longer save may have left a further part.
	err = json.NewDecoder(unpacker).Decode(&saved)
	return saved, err
}

func (p *Pass) deleteOverflow(ctx context.Context) error {
	names, err := p.listOverflow(ctx)
	// A first part goes first, since it says that the rest is there.
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if err == nil {
			err = client.IgnoreNotFound(p.cluster.API.Delete(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: p.OperatorNamespace, Name: name}}))
		}
	}
	return err
}
