package migrate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/internal/migrate/loss"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/capsule"
	"github.com/zoperator/zoperator/internal/render"
)

// replication is what is read of a GlobalTenantResource or a TenantResource.
type replication struct {
	Spec struct {
		Settings struct {
			Adopt bool `json:"adopt"`
		} `json:"settings"`
	} `json:"spec"`
	Status capsule.ReplicationStatus `json:"status"`
}

func (m *move) eachReplication(ctx context.Context, each func(*unstructured.Unstructured, replication)) error {
	return errors.Join(listOf(ctx, m.API, blank(capsule.GlobalTenantResource, "", ""), each), listOf(ctx, m.API, blank(capsule.TenantResource, "", ""), each))
}

// prunes reports whether Capsule would delete or empty the object for the move.
func (m *move) prunes(item capsule.Replica) bool {
	return (item.Tenant == m.Tenant || m.record.Namespaces[item.Namespace] != nil) && (item.Status.Created || item.Status.LastApply != "")
}

// findReplicas adds to the record those that are new to it, and returns them.
func (m *move) findReplicas(ctx context.Context) (added []capsule.ID, _ error) {
	var problems []error
	err := m.eachReplication(ctx, func(obj *unstructured.Unstructured, r replication) {
		if r.Spec.Settings.Adopt && slices.ContainsFunc(r.Status.Items, m.prunes) {
			problems = append(problems, fmt.Errorf("%s/%s has settings.adopt, so it would take its objects back and then empty them. Switch that off for the move", obj.GetKind(), obj.GetName()))
		}
		for _, item := range r.Status.Items {
			if m.prunes(item) && m.replicaOf(objectOf(item.ID)) == nil {
				added, m.record.Replicas = append(added, item.ID), append(m.record.Replicas, replica{ID: item.ID, By: idOf(obj)})
			}
		}
	})
	return added, errors.Join(append(problems, err)...)
}

func objectOf(id capsule.ID) *unstructured.Unstructured {
	return blank(schema.GroupVersionKind{Group: id.Group, Version: id.Version, Kind: id.Kind}, id.Namespace, id.Name)
}

// successorOf returns the UserConfig's object of a replica's name, and the namespace that lists it.
func (m *move) successorOf(id capsule.ID) (_ *render.Object, listedBy string) {
	for name, desired := range m.planned.Namespaces {
		for i, obj := range desired.Objects {
			if id.Same(capsule.ID{Group: obj.Kind.Group, Kind: obj.Kind.Kind, Namespace: obj.In(name), Name: obj.Name}) {
				return &desired.Objects[i], name
			}
		}
	}
	return nil, ""
}

// tellOfReplicas says what becomes of them, and returns those that nothing will manage.
func (m *move) tellOfReplicas(ids []capsule.ID) (losses []loss.Loss) {
	var lines []string
	for _, id := range ids {
		switch successor, _ := m.successorOf(id); {
		case successor != nil:
			lines = append(lines, fmt.Sprintf("The replicated %s/%s passes to the operator.", id.Kind, id.Name))
		case m.replicaOf(objectOf(id)).Goes:
			lines = append(lines, fmt.Sprintf("The replicated %s/%s is deleted, since the UserConfig gives the same.", id.Kind, id.Name))
		default:
			losses = append(losses, loss.Loss{Namespace: id.Namespace, What: fmt.Sprintf("The replicated %s/%s stays as it is, and nothing keeps it up to date", id.Kind, id.Name)})
		}
	}
	slices.Sort(lines)
	for _, line := range slices.Compact(lines) {
		m.say("%s", line)
	}
	return losses
}

// releaseReplicas takes each out of Capsule's hands with no moment in which it is gone, and marks it for the manager if that declares it too.
// A reconcile that was under way would take it back, so it is done only once a later one has left all as it was.
func (m *move) releaseReplicas(ctx context.Context) error {
	reconciled := false
	return m.await(ctx, func(ctx context.Context) (string, error) {
		waitsFor, err := m.releaseOnce(ctx)
		if err != nil || waitsFor != "" {
			reconciled = false
			return waitsFor, err
		} else if reconciled || len(m.record.Replicas) == 0 {
			return "", nil
		}
		reconciled = true
		return "Capsule to leave its replicas alone", m.reconcileReplications(ctx)
	})
}

// releaseOnce writes nothing if all are released. Capsule refuses every write to a replica while a status lists it, and lists it again while it has Capsule's label.
func (m *move) releaseOnce(ctx context.Context) (waitsFor string, _ error) {
	var failures []error
	note := func(obj *unstructured.Unstructured, wrote bool, err error) {
		if wrote {
			waitsFor = fmt.Sprintf("Capsule to let go of %s/%s", obj.GetKind(), obj.GetName())
		}
		if apierrors.IsConflict(err) || isRefusalOfCapsule(err) {
			waitsFor += ": " + err.Error()
		} else {
			failures = append(failures, err)
		}
	}
	recorded := func(item capsule.Replica) bool { return m.prunes(item) && m.replicaOf(objectOf(item.ID)) != nil }
	err := m.eachReplication(ctx, func(obj *unstructured.Unstructured, r replication) {
		if slices.ContainsFunc(r.Status.Items, recorded) {
			note(obj, true, m.unlist(ctx, obj, r, recorded))
		}
	})
	for _, one := range m.record.Replicas {
		obj := objectOf(one.ID)
		wrote, err := edit(ctx, m.API, obj, func(obj *unstructured.Unstructured) { m.release(obj, one.ID) })
		note(obj, wrote, err)
	}
	return waitsFor, errors.Join(append(failures, err)...)
}

// reconcileReplications returns once Capsule has been through each that made a replica, from start to end.
func (m *move) reconcileReplications(ctx context.Context) error {
	var asked []capsule.ID
	for _, one := range m.record.Replicas {
		if slices.Contains(asked, one.By) {
			continue
		}
		asked = append(asked, one.By)
		if _, err := edit(ctx, m.API, objectOf(one.By), func(obj *unstructured.Unstructured) {
			setAnnotation(obj, capsule.AnnotationReconcile, time.Now().UTC().Format(time.RFC3339Nano))
		}); err != nil {
			return fmt.Errorf("asking Capsule to reconcile %s/%s: %w", one.By.Kind, one.By.Name, err)
		}
	}
	return m.await(ctx, func(ctx context.Context) (string, error) {
		for _, id := range asked {
			if obj, err := found(ctx, m.API, objectOf(id)); err != nil || obj != nil && obj.GetAnnotations()[capsule.AnnotationReconcile] != "" {
				return fmt.Sprintf("Capsule to reconcile %s/%s", id.Kind, id.Name), err
			}
		}
		return "", nil
	})
}

func (m *move) unlist(ctx context.Context, obj *unstructured.Unstructured, r replication, goes func(capsule.Replica) bool) error {
	items, _, _ := unstructured.NestedSlice(obj.Object, "status", "processedItems")
	for i, item := range slices.Backward(r.Status.Items) {
		if goes(item) {
			items = slices.Delete(items, i, i+1)
		}
	}
	if err := unstructured.SetNestedSlice(obj.Object, items, "status", "processedItems"); err != nil {
		return err
	}
	return m.API.Status().Update(ctx, obj)
}

func (m *move) release(obj *unstructured.Unstructured, id capsule.ID) {
	labels := obj.GetLabels()
	maps.DeleteFunc(labels, func(key, value string) bool {
		return value == capsule.Replications && (key == capsule.LabelCreatedBy || key == capsule.LabelManagedBy)
	})
	obj.SetLabels(labels)
	if owners := obj.GetOwnerReferences(); slices.ContainsFunc(owners, capsule.IsReference) {
		obj.SetOwnerReferences(slices.DeleteFunc(owners, capsule.IsReference))
	}
	successor, listedBy := m.successorOf(id)
	if successor == nil {
		return
	}
	if setAnnotation(obj, v1alpha1.AnnotationObject, successor.Mark(listedBy)); successor.Kind.Applied() {
		setLabel(obj, v1alpha1.LabelApplied, "true")
	} else {
		setLabel(obj, v1alpha1.LabelManagedBy, v1alpha1.ManagedBy)
	}
}

// addLaterReplicas takes the manager's objects in a namespace that is new to Capsule for replicas, if another namespace has one of that name.
func (m *move) addLaterReplicas(ctx context.Context, namespace string) error {
	for _, one := range m.record.Replicas {
		if m.record.Namespaces[one.Namespace] == nil || one.Goes {
			continue
		}
		one.Namespace = namespace
		if m.replicaOf(objectOf(one.ID)) != nil {
			continue
		}
		obj, err := found(ctx, m.API, objectOf(one.ID))
		if err != nil {
			return err
		} else if obj != nil && isOurs(obj) {
			m.record.Replicas = append(m.record.Replicas, one)
		}
	}
	return nil
}

// disclaimFields keeps Capsule's next apply from conflicting with what the manager wrote. With no entry at all, the API server would make one up.
func disclaimFields(obj *unstructured.Unstructured) {
	label := &metav1.FieldsV1{}
	label.SetRawString(`{"f:metadata": {"f:labels": {"f:` + capsule.LabelCreatedBy + `": {}}}}`)
	obj.SetManagedFields(append(slices.DeleteFunc(obj.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == v1alpha1.FieldManager }),
		metav1.ManagedFieldsEntry{Manager: v1alpha1.FieldManager, Operation: metav1.ManagedFieldsOperationApply, APIVersion: obj.GetAPIVersion(), FieldsType: "FieldsV1", FieldsV1: label}))
}

// returnReplicas gives each that is left the label by which Capsule knows it for its own.
func (m *move) returnReplicas(ctx context.Context) error {
	for _, one := range m.record.Replicas {
		if _, err := edit(ctx, m.API, objectOf(one.ID), func(obj *unstructured.Unstructured) {
			if obj.GetLabels()[capsule.LabelCreatedBy] != capsule.Replications {
				dropOurKeys(obj)
				disclaimFields(obj)
				setLabel(obj, capsule.LabelCreatedBy, capsule.Replications)
			}
		}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("giving %s/%s back to Capsule: %w", one.Kind, one.Name, err)
		}
	}
	return m.reconcileReplications(ctx)
}
