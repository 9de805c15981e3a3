package cluster

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
)

// Members can write to our objects and make any number of their own. These limits keep that from sizing the
// manager. An object's weight is the memory that it would take once decoded, which is known before it is.
const (
	// mostCached is the weight up to which an object is cached. A heavier one is read when a pass needs it.
	mostCached = 32 << 10
	// mostAdded is what a tenant's objects may weigh together beyond their allowances.
	mostAdded = 4 << 20
	// mostListed is how many bytes of one list a pass looks through.
	mostListed = 128 << 20
)

// memoryLimit is what one pass may decode.
type memoryLimit struct {
	// declared holds the bodies that the allowances follow from.
	declared map[object.Ref]object.Object
	// added is each object's weight beyond its allowance.
	added map[object.Ref]int
	total int
}

// unlimited reports whether objects of the kind are decoded whatever they weigh. Revocation needs
// them whole, a tenant has only a few, and no member can write ours.
func unlimited(kind *object.Kind) bool {
	return kind == object.Namespace || kind.WriteGroup == object.Access
}

// allowance leaves room for defaults, the status, managed fields and kubectl's copy of the object.
func (m *memoryLimit) allowance(ref object.Ref) int {
	if body := m.declared[ref]; body != nil {
		if encoded, err := wire.Encode(body, ref.Kind.GroupVersionKind); err == nil {
			return mostCached + 3*encoded.Weight(body)
		}
	}
	return mostCached
}

// spend takes an object's weight from what is left, in place of its earlier version's, or says why it cannot.
func (m *memoryLimit) spend(ref object.Ref, weight int) *object.Health {
	if unlimited(ref.Kind) || weight <= mostCached {
		return nil
	}
	if weight >= wire.Unbounded {
		return new(object.Failed(v1alpha1.ReasonObjectTooLarge,
			"is not read or repaired, since it holds a quantity with more than the limit of %d digits; correct that value", wire.MostDigits))
	}
	added, others := max(0, weight-m.allowance(ref)), m.total-m.added[ref]
	if others+added <= mostAdded {
		m.added[ref], m.total = added, others+added
		return nil
	}
	remedy := "remove the labels, annotations or list entries that were added to it"
	if added <= mostAdded {
		remedy += " or to the others"
	}
	if !ref.Kind.HoldsData {
		remedy += ", or delete it to have it made anew"
	}
	return new(object.Failed(v1alpha1.ReasonObjectTooLarge,
		"is not read or repaired, since it would take at least %.1f MiB of memory, and a namespace's objects together may outgrow what is declared by at most %d MiB; %s",
		float64(weight)/(1<<20), mostAdded>>20, remedy))
}

func withProblem(unread *object.Unread, problem object.Health) *object.Unread {
	return &object.Unread{ObjectMeta: unread.ObjectMeta, Reason: problem.Reason, Message: problem.Message}
}

// decode returns the object and its weight. An *object.Unread stands in for one that is past the limit, or malformed.
func (m *memoryLimit) decode(ref object.Ref, encoded wire.Object) (object.Object, int, error) {
	if ref.Kind.Applied() {
		live, err := ref.Kind.DecodeLive(encoded.Data)
		if err != nil {
			return nil, 0, err
		}
		return live, 0, nil
	}
	obj := ref.Kind.New()
	weight := encoded.Weight(obj)
	problem := m.spend(ref, weight)
	if problem == nil {
		err := encoded.Decode(obj)
		if obj.SetManagedFields(nil); err == nil {
			return obj, weight, nil
		}
		problem = new(object.Failed(v1alpha1.ReasonRequestFailed, "is malformed; mend it, or delete it to have it made anew: %.300s", err))
	}
	metadata, err := encoded.Metadata()
	if err != nil {
		return nil, 0, err
	}
	return withProblem(object.NewUnread(metadata), *problem), weight, nil
}

func newMemoryLimit() memoryLimit {
	return memoryLimit{declared: map[object.Ref]object.Object{}, added: map[object.Ref]int{}}
}

var (
	errEnough      = errors.New("the rest of the list is not needed")
	errListTooLong = fmt.Errorf("they take more than the limit of %d MiB; delete some", mostListed>>20)
)

// scan looks through a list, one object at a time, until visit has seen enough.
func (c *Cluster) scan(ctx context.Context, resource wire.Resource, options metav1.ListOptions, visit func(wire.Object) (enough bool)) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	size := 0
	_, err := c.wire.List(ctx, resource, options, func(item wire.Object) error {
		if size += len(item.Data); size > mostListed {
			return errListTooLong
		} else if visit(item) {
			return errEnough
		}
		return nil
	})
	if err == nil || errors.Is(err, errEnough) {
		return nil
	}
	return fmt.Errorf("looking through the namespace's %s: %w", resource.Plural, err)
}

// decodeListed reports false for an object that is too heavy to look into.
func decodeListed(item wire.Object, into object.Object) bool {
	return item.Weight(into) <= mostAdded && item.Decode(into) == nil
}
