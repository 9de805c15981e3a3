package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/capsule"
	"github.com/zoperator/zoperator/internal/importer"
)

// In moves the Tenant's namespaces to the UserConfig of its name.
func In(ctx context.Context, options Options) error {
	m, err := begin(ctx, options)
	switch {
	case err != nil:
		return err
	case m.record != nil && m.record.Undoing:
		return errors.New("the way back has begun. Finish it with --undo first")
	case m.old == nil && m.record == nil:
		return fmt.Errorf("Capsule has no Tenant named %q", m.Tenant) //nolint:staticcheck // It is a name.
	case m.old == nil && m.config == nil:
		return errors.New("neither the Tenant nor the UserConfig exists. To create the Tenant again from the record, pass --undo")
	case m.old == nil:
		m.say("The tenant %s has moved already.", m.Tenant)
		return nil
	}
	if err := errors.Join(m.checkStanding(ctx), m.checkTenant(ctx)); err != nil {
		return err
	}
	toApply, err := m.prepare(ctx)
	if err == nil {
		err = m.writeRecord(ctx)
	}
	if err != nil {
		return err
	} else if m.DryRun {
		m.say("Nothing stands in the way. Without --dry-run, %s would leave Capsule.", namespacesText(m.attached()))
		return nil
	}
	return inOrder(ctx,
		func(ctx context.Context) error { return m.shareSources(ctx, m.API) },
		m.inviteAll, m.releaseReplicas,
		func(ctx context.Context) error { return m.applyAll(ctx, toApply) },
		m.awaitReady, m.detachAll, m.awaitEmptyTenant, m.deleteWhatGoes, m.retireTenant,
	)
}

func namespacesText(names []string) string {
	if len(names) == 0 {
		return "no namespace"
	}
	return strings.Join(names, ", ")
}

func (m *move) inviteAll(ctx context.Context) error {
	for _, name := range m.attached() {
		if _, err := m.editNamespace(ctx, m.API, name, m.invite); err != nil {
			return err
		}
	}
	return nil
}

func (m *move) applyAll(ctx context.Context, manifests [][]byte) error {
	for _, manifest := range manifests {
		obj, wrote, err := applyManifest(ctx, m.API, manifest)
		if err != nil {
			return err
		} else if wrote {
			m.say("Applied %s/%s.", obj.GetKind(), obj.GetName())
		}
	}
	return nil
}

func (m *move) awaitReady(ctx context.Context) error {
	err := m.await(ctx, func(ctx context.Context) (string, error) {
		var config v1alpha1.UserConfig
		err := m.API.Get(ctx, client.ObjectKey{Name: m.Tenant}, &config)
		switch ready := meta.FindStatusCondition(config.Status.Conditions, v1alpha1.ConditionReady); {
		case ready == nil || config.Status.ObservedGeneration != config.Generation:
			return "the manager to see the UserConfig", err
		case config.Status.DeploymentStatus != v1alpha1.Success:
			return "the UserConfig to be ready: " + ready.Message, err
		default:
			return "", err
		}
	})
	return errors.Join(err, m.refresh(context.WithoutCancel(ctx)))
}

// detachAll compares each namespace once more as it really is, just before Capsule loses it.
func (m *move) detachAll(ctx context.Context) error {
	// Capsule may have replicated more meanwhile.
	added, err := m.findReplicas(ctx)
	if err == nil {
		err = m.refuse(m.unaccepted(m.tellOfReplicas(added)), "the namespaces are still Capsule's too")
	}
	if err == nil {
		err = inOrder(ctx, m.writeRecord, m.releaseReplicas)
	}
	if err != nil {
		return err
	}
	cluster := m.labelled(false)
	for _, name := range m.attached() {
		if m.record.Namespaces[name] == nil || m.namespaces[name].Annotations[v1alpha1.AnnotationOwner] != m.Tenant {
			return m.errStray(name)
		}
		live, err := m.contents(ctx, name)
		if err != nil {
			return err
		}
		losses := append(m.compare(name, without(live, m.comes), without(without(live, m.goes), uncounted), cluster), m.lostLists(m.namespaces[name])...)
		if err := errors.Join(m.refuse(m.unaccepted(losses), name+" is still Capsule's too"), m.writeRecord(ctx)); err != nil {
			return err
		}
		if _, err := m.editNamespace(ctx, m.API, name, detach); err != nil {
			return fmt.Errorf("taking the namespace %s from Capsule: %w", name, err)
		}
		m.say("%s has left Capsule.", name)
	}
	return nil
}

func (m *move) errStray(namespace string) error {
	return fmt.Errorf("the Tenant has the namespace %s, which the UserConfig lacks. Add an entry with that namespace.name, and run the command again", namespace)
}

// detach removes the label and the owner together, as Capsule demands.
func detach(namespace *corev1.Namespace) {
	namespace.OwnerReferences = slices.DeleteFunc(namespace.OwnerReferences, capsule.IsReference)
	dropKeys(namespace, func(key, _ string) bool { return capsule.KeepsOnNamespace(key) })
}

// awaitEmptyTenant goes by the status too, since Capsule deletes each namespace that is listed there along with the Tenant.
func (m *move) awaitEmptyTenant(ctx context.Context) error {
	return m.await(ctx, func(ctx context.Context) (string, error) {
		if err := m.refresh(ctx); err != nil || m.old == nil {
			return "", err
		}
		if strays := m.attached(); len(strays) > 0 {
			return "", m.errStray(strays[0])
		}
		if len(listedIn(m.old)) > 0 {
			return "Capsule to take the namespaces out of the Tenant's status", nil
		}
		return "", nil
	})
}

func listedIn(tenant *unstructured.Unstructured) []string {
	names, _, _ := unstructured.NestedStringSlice(tenant.Object, "status", "namespaces")
	spaces, _, _ := unstructured.NestedSlice(tenant.Object, "status", "spaces")
	for _, space := range spaces {
		fields, _ := space.(map[string]any)
		names = append(names, fmt.Sprint(fields["name"]))
	}
	return names
}

// deleteWhatGoes leaves nothing to the garbage collector, which Capsule's webhook does not let delete its bindings.
func (m *move) deleteWhatGoes(ctx context.Context) error { return m.deleteAll(ctx, m.goes) }

func (m *move) deleteAll(ctx context.Context, goes func(client.Object) bool) error {
	for _, name := range m.moving() {
		live, err := m.contents(ctx, name)
		if err != nil {
			return err
		}
		for _, obj := range live {
			if !goes(obj) {
				continue
			}
			if err := m.API.Delete(ctx, obj, client.Preconditions{UID: new(obj.GetUID())}); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
				return fmt.Errorf("deleting %s/%s in %s: %w", idOf(obj).Kind, obj.GetName(), name, err)
			}
		}
	}
	return nil
}

// retireTenant cordons it first, so that no owner makes a namespace which would be deleted with it.
func (m *move) retireTenant(ctx context.Context) error {
	if err := m.cordon(ctx, true); err != nil {
		return err
	}
	if err := m.awaitEmptyTenant(ctx); err != nil {
		return errors.Join(err, m.cordon(context.WithoutCancel(ctx), false))
	}
	if m.old == nil {
		return nil
	}
	protected, _, _ := unstructured.NestedBool(m.old.Object, "spec", "preventDeletion")
	switch tool := importer.AppliedBy(m.old); {
	case tool != "":
		m.say("The Tenant is empty and cordoned. It stays, since %s would bring it back: now commit the UserConfig and its templates in its place.", tool)
	case protected:
		m.say("The Tenant is empty and cordoned. It stays, since it has preventDeletion: switch that off, and run this command again.")
	default:
		if err := m.API.Delete(ctx, m.old, client.Preconditions{UID: new(m.old.GetUID())}); client.IgnoreNotFound(err) != nil {
			return err
		}
		m.say("The tenant %s has moved, and Capsule's Tenant is deleted.", m.Tenant)
	}
	return nil
}

// cordon with false puts back what the Tenant had.
func (m *move) cordon(ctx context.Context, on bool) error {
	had, _, _ := unstructured.NestedBool(m.record.Tenant.Object, "spec", "cordoned")
	_, err := edit(ctx, m.API, blank(capsule.Tenant, "", m.Tenant), func(tenant *unstructured.Unstructured) {
		if present, _, _ := unstructured.NestedBool(tenant.Object, "spec", "cordoned"); present != (on || had) {
			_ = unstructured.SetNestedField(tenant.Object, on || had, "spec", "cordoned") // The schema makes spec an object.
		}
	})
	return err
}
