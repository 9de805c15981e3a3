package migrate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/capsule"
	"github.com/zoperator/zoperator/internal/migrate/loss"
)

// record is what a move needs to go on, or to go back, and cannot read from the cluster once it has begun.
// It is written first, to a ConfigMap in the operator's namespace.
type record struct {
	// Tenant is Capsule's object, as it can be created again.
	Tenant *unstructured.Unstructured `json:"tenant"`
	// FromFiles says that the UserConfig is to come from files, and not from the import.
	FromFiles bool `json:"fromFiles,omitempty"`
	// Budget is what all of the Tenant's namespaces shared, and Sources are what Capsule copied from.
	Budget     v1alpha1.Quota     `json:"budget,omitempty"`
	Sources    []v1alpha1.Copy    `json:"sources,omitempty"`
	Namespaces map[string]*former `json:"namespaces"`
	Replicas   []replica          `json:"replicas,omitempty"`
	// Accepted has the IDs of losses.
	Accepted []string `json:"accepted,omitempty"`
	// Undoing is set when the way back begins, and Restored once Capsule's objects are back.
	Undoing  bool `json:"undoing,omitempty"`
	Restored bool `json:"restored,omitempty"`

	// stored is nil until it has been written.
	stored *corev1.ConfigMap
}

// former is a namespace under Capsule.
type former struct {
	UID    types.UID         `json:"uid"`
	Labels map[string]string `json:"labels,omitempty"`
	// Lists is what Capsule enforced there of a policy.
	Lists map[string][]string `json:"lists,omitempty"`
	// Objects are the bindings and guardrails that go, from which the way back is foreseen.
	Objects []*unstructured.Unstructured `json:"objects,omitempty"`
}

// replica is an object that Capsule has replicated.
type replica struct {
	capsule.ID
	// By is its GlobalTenantResource or TenantResource.
	By capsule.ID `json:"by"`
	// Goes says that the UserConfig gives the same in another object.
	Goes bool `json:"goes,omitempty"`
}

// usual returns a namespace that stands for those which Capsule's import did not see.
func (r *record) usual() *former {
	for _, name := range slices.Sorted(maps.Keys(r.Namespaces)) {
		if was := r.Namespaces[name]; was.Objects != nil {
			return was
		}
	}
	return &former{}
}

const recordKey = "move.json"

func (m *move) recordName() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: m.OperatorNamespace, Name: "zoperator-capsule-" + m.Tenant}
}

// readRecord leaves it nil for a move that has not begun.
func (m *move) readRecord(ctx context.Context) error {
	stored, err := found(ctx, m.API, &corev1.ConfigMap{ObjectMeta: m.recordName()})
	if stored == nil {
		return err
	}
	m.record = &record{stored: stored}
	if json.Unmarshal([]byte(stored.Data[recordKey]), m.record) != nil || m.record.Tenant == nil || m.record.Namespaces == nil {
		return fmt.Errorf("the ConfigMap %s/%s is not the record of a move. Restore it, or delete it", stored.Namespace, stored.Name)
	}
	return nil
}

func (m *move) writeRecord(ctx context.Context) error {
	encoded, err := json.Marshal(m.record)
	if err != nil {
		return err
	}
	next := cmp.Or(m.record.stored, &corev1.ConfigMap{ObjectMeta: m.recordName()}).DeepCopy()
	if next.Data[recordKey] == string(encoded) {
		return nil
	}
	api := m.API
	if m.DryRun {
		api = client.NewDryRunClient(api)
	}
	if next.Data = map[string]string{recordKey: string(encoded)}; m.record.stored == nil {
		err = api.Create(ctx, next)
	} else {
		err = api.Update(ctx, next)
	}
	if err != nil {
		return fmt.Errorf("recording the move in the operator's namespace, which --operator-namespace names: %w", err)
	}
	m.record.stored = next
	return nil
}

// unaccepted returns the losses that neither an earlier run nor this one has accepted. It notes those that this one does.
func (m *move) unaccepted(losses []loss.Loss) (open []loss.Group) {
	accepted := map[string]bool{}
	for _, id := range m.record.Accepted {
		accepted[id] = true
	}
	for _, group := range loss.Grouped(slices.DeleteFunc(losses, func(one loss.Loss) bool { return accepted[one.ID()] })) {
		if !slices.Contains(m.Accept, group.Code) {
			open = append(open, group)
			continue
		}
		m.say("Accepted %s: %s", group.Code, group.Text)
		m.matched = append(m.matched, group.Code)
		for _, one := range group.Losses {
			m.record.Accepted = append(m.record.Accepted, one.ID())
		}
	}
	return open
}

// refuse prints the losses, and returns nil if there are none.
func (m *move) refuse(open []loss.Group, state string) error {
	if len(open) == 0 {
		return nil
	}
	codes := slices.Clone(m.matched)
	for _, code := range m.Accept {
		if !slices.Contains(m.matched, code) {
			m.say("The code %s matches no loss that is still open.", code)
		}
	}
	for _, group := range open {
		codes = append(codes, group.Code)
		m.say("Loss %s: %s", group.Code, group.Text)
	}
	return fmt.Errorf("%s. Mend each loss, or accept them with --accept %s", state, strings.Join(codes, ","))
}
