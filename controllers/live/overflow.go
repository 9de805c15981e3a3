package live

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/closure"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/live/internal/wire"
)

// What a quarantine takes out of an object that has no room for it goes into a ConfigMap in the operator's namespace.
const (
	// labelSavedFor names the namespace of that object.
	labelSavedFor = v1alpha1.Domain + "/saved-for"
	overflowKey   = "saved.json.gz"
)

func overflowName(uid types.UID) string { return "zoperator-saved-" + string(uid) }

func (p *Pass) saveOverflow(ctx context.Context, uid types.UID, saved closure.Saved) error {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(closure.Encode(saved)) // A buffer takes all.
	_ = packer.Close()
	holder := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.OperatorNamespace, Name: overflowName(uid), Labels: map[string]string{labelSavedFor: p.namespace}},
		BinaryData: map[string][]byte{overflowKey: packed.Bytes()},
	}
	err := p.cluster.API.Create(ctx, holder)
	if apierrors.IsAlreadyExists(err) {
		err = p.cluster.API.Update(ctx, holder)
	}
	if err != nil {
		return fmt.Errorf("is too large to be saved, so save a copy of it and delete it: %w", err)
	}
	return nil
}

// listOverflow returns the names of the namespace's ConfigMaps.
func (p *Pass) listOverflow(ctx context.Context) (map[string]bool, error) {
	names := map[string]bool{}
	err := p.cluster.scan(ctx, metadataOf(kinds.ConfigMap, p.OperatorNamespace), metav1.ListOptions{LabelSelector: labelSavedFor + "=" + p.namespace}, func(item wire.Object) bool {
		if holder, err := item.Metadata(); err == nil {
			names[holder.Name] = true
		}
		return false
	})
	return names, err
}

func (p *Pass) readOverflow(ctx context.Context, name string) (saved closure.Saved, _ error) {
	var holder corev1.ConfigMap
	if err := p.cluster.API.Get(ctx, client.ObjectKey{Namespace: p.OperatorNamespace, Name: name}, &holder); err != nil {
		return saved, err
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(holder.BinaryData[overflowKey]))
	if err != nil {
		return saved, fmt.Errorf("reading the ConfigMap %s: %w", name, err)
	}
	err = json.NewDecoder(unpacker).Decode(&saved)
	return saved, err
}

func (p *Pass) deleteOverflow(ctx context.Context) error {
	names, err := p.listOverflow(ctx)
	for name := range names {
		holder := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: p.OperatorNamespace, Name: name}}
		err = errors.Join(err, client.IgnoreNotFound(p.cluster.API.Delete(ctx, holder)))
	}
	return err
}
