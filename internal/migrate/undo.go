package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/internal/admissionpolicy"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/capsule"
	"github.com/zoperator/zoperator/internal/importer"
	"github.com/zoperator/zoperator/internal/migrate/loss"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Undo gives the namespaces back to Capsule, from any point of a move.
func Undo(ctx context.Context, options Options) error {
	m, err := begin(ctx, options)
	switch {
	case err != nil:
		return err
	case m.record == nil && m.old != nil && m.config == nil:
		m.say("The tenant %s is with Capsule, and there is no move to undo.", m.Tenant)
		return nil
	case m.record == nil:
		return fmt.Errorf("there is no move of %q to undo: the ConfigMap %s/%s does not exist", m.Tenant, m.recordName().Namespace, m.recordName().Name)
	}
	if err := errors.Join(m.checkStanding(ctx), m.checkUndo()); err != nil {
		return err
	}
	if err := inOrder(ctx, m.foreseeUndo, m.writeRecord); err != nil {
		return err
	} else if m.DryRun {
		m.say("Nothing stands in the way. Without --dry-run, %s would go back to Capsule.", namespacesText(m.moving()))
		return nil
	}
	if err := inOrder(ctx, m.restoreTenant, m.attachAll, m.awaitCapsule); err != nil {
		return err
	}
	if tool := importer.AppliedBy(cmp.Or(m.config, &v1alpha1.UserConfig{})); tool != "" {
		m.say("Capsule has the namespaces again. The UserConfig stays, since %s would bring it back: now commit the Tenant in its place, and then run this command again.", tool)
		return nil
	}
	return inOrder(ctx, m.deleteConfig, m.returnReplicas, func(ctx context.Context) error { return m.deleteAll(ctx, m.comes) }, m.forget)
}

// checkUndo fails if the way back would delete a namespace, or lift what holds the members. It adds the namespaces that the tenant has gained since.
func (m *move) checkUndo() error {
	var problems []error
	if m.config != nil {
		problems = m.checkConfig()
	}
	for name, namespace := range m.namespaces {
		record, capsules := tenancy.Read(namespace), capsule.TenantOf(namespace)
		// Capsule lets its Tenants' owners write our marks on their Namespaces.
		ours := m.config != nil && record.OwnerUID == m.config.UID && cmp.Or(capsules, m.Tenant) == m.Tenant
		switch recorded, other := m.record.Namespaces[name] != nil, cmp.Or(capsules, record.Owner, m.Tenant); {
		case recorded && (other != m.Tenant || cmp.Or(record.Owner, m.Tenant) != m.Tenant):
			problems = append(problems, fmt.Errorf("the namespace %s is another tenant's by now. Give it back first", name))
		case ours && record.Entry.Dropped && capsules == "":
			delete(m.record.Namespaces, name)
		case ours && !recorded:
			m.record.Namespaces[name] = &former{UID: namespace.UID, Lists: m.record.usual().Lists}
		}
	}
	return errors.Join(problems...)
}

func (m *move) checkConfig() (problems []error) {
	policies := []v1alpha1.DeletionPolicy{m.config.Spec.DeletionPolicy}
	for _, entry := range m.config.Spec.Namespaces {
		policies = append(policies, cmp.Or(entry.DeletionPolicy, policies[0]))
	}
	switch tool := importer.AppliedBy(m.config); {
	case m.config.DeletionTimestamp != nil:
	case tool != "" && slices.ContainsFunc(policies, func(policy v1alpha1.DeletionPolicy) bool { return policy != v1alpha1.DeletionPolicyOrphan }):
		problems = append(problems, fmt.Errorf("%s applies the UserConfig. First commit deletionPolicy: Orphan, also for each entry that has one, "+
			"so that its removal deletes no namespace and locks no service account", tool))
	case slices.ContainsFunc(policies, func(policy v1alpha1.DeletionPolicy) bool { return !policy.Keeps() }):
		problems = append(problems, errors.New("deleting the UserConfig could delete its namespaces. Set its deletionPolicy to Retain, and remove each Delete of its entries"))
	}
	if cordoned, _, _ := unstructured.NestedBool(m.record.Tenant.Object, "spec", "cordoned"); m.config.Quarantined() || m.config.Spec.Frozen && !cordoned {
		problems = append(problems, errors.New("the tenant is frozen or in quarantine, and Capsule would give its members their access back. Lift that first"))
	}
	return problems
}

// foreseeUndo takes Capsule to make again what it had made. A namespace that is new to it gets what the first one had.
func (m *move) foreseeUndo(ctx context.Context) error {
	if m.record.Undoing {
		return nil
	}
	cluster := m.labelled(true)
	losses, err := m.lostElsewhere(ctx, cluster)
	if err != nil {
		return err
	}
	for _, name := range m.moving() {
		if err := m.addLaterReplicas(ctx, name); err != nil {
			return err
		}
		live, err := m.contents(ctx, name)
		if err != nil {
			return err
		}
		objects, returning := m.record.Namespaces[name].Objects, loss.Contents{}
		if objects == nil {
			objects = m.record.usual().Objects
		}
		for _, short := range objects {
			obj, err := typed(short.GroupVersionKind().GroupKind(), name, short)
			if err != nil {
				return err
			} else if obj != nil {
				returning = append(returning, obj)
			}
		}
		after := overlaid(without(live, m.comes), returning)
		losses = slices.Concat(losses, m.compare(name, without(live, m.goes), after, cluster), loss.Gains(name, live, without(after, bindsNamespaceRights), m.clusterRoles),
			loss.Lists(name, admissionpolicy.Deny.ListsOn(m.namespaces[name]), m.record.Namespaces[name].Lists))
	}
	if m.old == nil {
		if err := m.API.Create(ctx, m.record.Tenant.DeepCopy(), client.DryRunAll); err != nil {
			return fmt.Errorf("in a dry run of creating the Tenant again: %w", err)
		}
	}
	m.record.Accepted, m.record.Undoing = nil, true
	return m.refuse(m.unaccepted(losses), "this run has changed nothing")
}

// bindsNamespaceRights holds for what every owner has under Capsule, and so gains on the way back.
func bindsNamespaceRights(obj client.Object) bool {
	binding, is := obj.(*rbacv1.RoleBinding)
	return is && capsule.IsAboutNamespaces(binding.RoleRef.Name)
}

func (m *move) restoreTenant(ctx context.Context) error {
	err := m.await(ctx, func(ctx context.Context) (string, error) {
		if err := m.refresh(ctx); err != nil || m.old == nil || m.old.GetDeletionTimestamp() == nil {
			return "", err
		}
		return "the deleted Tenant to go", nil
	})
	switch {
	case err != nil, m.old != nil && len(m.attached()) > 0:
		return err
	case m.old != nil:
		return m.cordon(ctx, false)
	}
	m.old = m.record.Tenant.DeepCopy()
	m.say("Creating the Tenant %s again.", m.Tenant)
	return m.API.Create(ctx, m.old)
}

func (m *move) attachAll(ctx context.Context) error {
	owner := metav1.OwnerReference{APIVersion: m.old.GetAPIVersion(), Kind: m.old.GetKind(), Name: m.Tenant, UID: m.old.GetUID()}
	for _, name := range m.moving() {
		wrote, err := m.editNamespace(ctx, m.API, name, func(namespace *corev1.Namespace) {
			if setLabel(namespace, capsule.LabelTenant, m.Tenant); !slices.ContainsFunc(namespace.OwnerReferences, capsule.IsReference) {
				namespace.OwnerReferences = append(namespace.OwnerReferences, owner)
			}
		})
		if err != nil {
			return fmt.Errorf("giving the namespace %s to Capsule: %w", name, err)
		} else if wrote {
			m.say("%s is Capsule's again.", name)
		}
	}
	return nil
}

// awaitCapsule returns once taking the UserConfig's objects away loses nothing that was not accepted.
func (m *move) awaitCapsule(ctx context.Context) error {
	var open []loss.Group
	err := m.await(ctx, func(ctx context.Context) (string, error) {
		if err := m.refresh(ctx); err != nil || m.old == nil {
			return "", cmp.Or(err, errors.New("the Tenant has gone again"))
		}
		var losses []loss.Loss
		cluster, listed := m.labelled(true), listedIn(m.old)
		for _, name := range m.moving() {
			if !slices.Contains(listed, name) {
				return "Capsule to list the namespace " + name, nil
			}
			// Once the UserConfig is going, what it has left no longer says what it gave.
			if m.record.Restored && (m.config == nil || m.config.DeletionTimestamp != nil) {
				continue
			}
			live, err := m.contents(ctx, name)
			if err != nil {
				return "", err
			}
			losses = append(losses, m.compare(name, without(live, m.goes), without(without(live, m.comes), uncounted), cluster)...)
		}
		if open = m.unaccepted(losses); len(open) > 0 {
			return "Capsule to make its objects again. So far: " + open[0].Text, nil
		}
		m.record.Restored = true
		return "", m.writeRecord(ctx)
	})
	return cmp.Or(m.refuse(open, "the namespaces are still the UserConfig's too"), err)
}

func (m *move) deleteConfig(ctx context.Context) error {
	if m.config != nil && m.config.DeletionTimestamp == nil {
		// It may have been edited during the wait.
		err := m.checkUndo()
		if err == nil {
			_, err = edit(ctx, m.API, &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: m.Tenant}}, orphanAll)
		}
		if err == nil {
			err = m.API.Delete(ctx, m.config, client.Preconditions{UID: &m.config.UID})
		}
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return m.await(ctx, func(ctx context.Context) (string, error) {
		if err := m.refresh(ctx); err != nil || m.config == nil {
			return "", err
		}
		return "the manager to release the UserConfig", nil
	})
}

// orphanAll is needed since Retain would lock the namespaces' own service accounts.
func orphanAll(config *v1alpha1.UserConfig) {
	config.Spec.DeletionPolicy = v1alpha1.DeletionPolicyOrphan
	for i := range config.Spec.Namespaces {
		config.Spec.Namespaces[i].DeletionPolicy = ""
	}
}

// forget takes the operator's record off each Namespace, and then deletes that of the move.
func (m *move) forget(ctx context.Context) error {
	for _, name := range m.moving() {
		had := m.record.Namespaces[name].Labels
		if _, err := m.editNamespace(ctx, m.API, name, func(namespace *corev1.Namespace) {
			if namespace.Annotations[v1alpha1.AnnotationOwner]+namespace.Annotations[v1alpha1.AnnotationAdopt] == "" {
				return
			}
			dropOurKeys(namespace)
			setByUs := func(key, _ string) bool {
				return key == v1alpha1.LabelManagedBy || strings.HasPrefix(key, "pod-security.kubernetes.io/")
			}
			if had != nil {
				maps.DeleteFunc(namespace.Labels, setByUs)
			}
			for key, value := range had {
				if setByUs(key, value) {
					namespace.Labels[key] = value
				}
			}
		}); err != nil {
			return err
		}
	}
	if err := m.API.Delete(ctx, m.record.stored); client.IgnoreNotFound(err) != nil {
		return err
	}
	m.say("The tenant %s is back with Capsule.", m.Tenant)
	return nil
}
