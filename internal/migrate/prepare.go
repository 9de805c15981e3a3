package migrate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/capsule"
	"github.com/zoperator/zoperator/internal/importer"
	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/migrate/loss"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/internal/rights"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// prepare finds out all that the move will do, and writes nothing. It returns what is to be applied.
func (m *move) prepare(ctx context.Context) (toApply [][]byte, _ error) {
	var losses []loss.Loss
	// Until the UserConfig exists, the Tenant may have changed since an earlier run.
	if m.record == nil || m.config == nil {
		var err error
		if losses, err = m.importTenant(ctx); err != nil {
			return nil, err
		}
	}
	for _, name := range m.attached() {
		m.record.Namespaces[name] = cmp.Or(m.record.Namespaces[name], &former{UID: m.namespaces[name].UID, Lists: m.record.usual().Lists})
	}
	input, err := m.input()
	if err != nil {
		return nil, err
	}
	warned, err := m.plan(ctx, input)
	if err != nil {
		return nil, err
	}
	foreseen, err := m.foresee(ctx)
	if err == nil {
		toApply, err = m.withRights(input)
	}
	var replaced []loss.Loss
	if err == nil {
		replaced, err = m.tryWrites(ctx, toApply)
	}
	if err != nil {
		return nil, err
	}
	return toApply, m.refuse(m.unaccepted(slices.Concat(losses, warned, foreseen, m.lostBudget(), replaced)), "this run has changed nothing")
}

// importTenant begins the record. It returns the differences that no comparison of objects would show.
func (m *move) importTenant(ctx context.Context) (losses []loss.Loss, _ error) {
	earlier := cmp.Or(m.record, &record{})
	if earlier.FromFiles && m.Files == nil {
		return nil, errors.New("this move began with files. Pass them with -f again")
	}
	if err := m.awaitStatus(ctx); err != nil {
		return nil, err
	}
	source, err := importer.ReadCapsule(ctx, m.API, []string{m.Tenant})
	if err != nil {
		return nil, err
	}
	contact := m.Contact
	if m.Files != nil || m.config != nil {
		contact = "unused@example.invalid"
	}
	result, err := source.Capsule(ctx, m.Tenant, contact)
	if err != nil {
		return nil, err
	}
	m.record = &record{
		Tenant: recreatable(m.old), FromFiles: m.Files != nil, Budget: result.Config.Spec.Budget, Sources: result.Sources, Namespaces: map[string]*former{},
		Replicas: earlier.Replicas, Accepted: earlier.Accepted, stored: earlier.stored,
	}
	for _, name := range m.attached() {
		m.record.Namespaces[name] = &former{UID: m.namespaces[name].UID, Labels: m.namespaces[name].Labels, Lists: result.Lists[name]}
	}
	for _, obj := range result.Objects() {
		encoded, err := importer.Manifest(obj)
		if err != nil {
			return nil, err
		}
		kind := obj.GetObjectKind().GroupVersionKind().Kind
		m.imported = append(m.imported, manifests.Manifest{Place: manifests.Place{File: "the import"}, Kind: kind, Name: obj.GetName(), JSON: encoded})
	}
	for _, text := range result.Differences {
		if !slices.Contains(result.NoLoss, text) {
			losses = append(losses, loss.Loss{What: text})
		}
	}
	return losses, nil
}

// awaitStatus is needed since the import takes the owners from there.
func (m *move) awaitStatus(ctx context.Context) error {
	return m.await(ctx, func(ctx context.Context) (string, error) {
		if seen, _, _ := unstructured.NestedInt64(m.old.Object, "status", "observedGeneration"); seen == 0 || seen == m.old.GetGeneration() {
			return "", nil
		}
		return "Capsule to see the latest edit of the Tenant", m.API.Get(ctx, client.ObjectKeyFromObject(m.old), m.old)
	})
}

// recreatable leaves out what ties the Tenant to a GitOps tool, which would prune it again with its namespaces.
func recreatable(tenant *unstructured.Unstructured) *unstructured.Unstructured {
	kept := blank(capsule.Tenant, "", tenant.GetName())
	kept.Object["spec"] = tenant.Object["spec"]
	kept.SetLabels(tenant.GetLabels())
	kept.SetAnnotations(tenant.GetAnnotations())
	dropKeys(kept, func(key, _ string) bool {
		return importer.IsAppliersKey(key) || key == corev1.LastAppliedConfigAnnotation
	})
	return kept
}

// input returns the files, less other tenants. With none, a UserConfig that exists wins over the import.
func (m *move) input() (input manifests.Input, _ error) {
	for _, source := range m.record.Sources {
		input.Sources = append(input.Sources, manifests.Source{Copy: source, Shareable: "true"})
	}
	if m.Files != nil {
		input.Manifests = slices.DeleteFunc(slices.Clone(m.Files), func(one manifests.Manifest) bool {
			return one.Kind == "UserConfig" && one.Name != m.Tenant || one.Kind == "TenantNamespace"
		})
		if !slices.ContainsFunc(input.Manifests, func(one manifests.Manifest) bool { return one.Kind == "UserConfig" }) {
			return input, fmt.Errorf("the files have no UserConfig named %s", m.Tenant)
		}
		return input, nil
	}
	if m.config == nil {
		input.Manifests = m.imported
	}
	return input, nil
}

// expected are the warnings that every move has, or that the import or the comparison names better.
var expected = []string{
	plan.ExistingNamespace, plan.ExceptionAdded, plan.PrivilegedPods, plan.EgressClosed, plan.InErrorNow,
	v1alpha1.WarningQuotaWithoutDefaults, v1alpha1.WarningQuotaKeyShadowed,
}

// plan shows what applying would do, and returns its other warnings as losses.
func (m *move) plan(ctx context.Context, input manifests.Input) (losses []loss.Loss, _ error) {
	result, err := m.Plan(ctx, input, func(world *plan.World) {
		for name := range m.record.Namespaces {
			if namespace := world.Namespaces[name]; namespace != nil {
				m.invite(namespace)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	// Its advice is what the move itself does.
	for i, tenant := range result.Tenants {
		result.Tenants[i].Warnings = slices.DeleteFunc(tenant.Warnings, func(warning plan.Warning) bool { return warning.Code == v1alpha1.WarningForeignOwner })
		result.Summary.Warnings -= len(tenant.Warnings) - len(result.Tenants[i].Warnings)
	}
	if !result.Valid || result.HasChanges() {
		_, _ = fmt.Fprint(m.Out, result.Text(false)) // As in say.
	}
	if m.planned = result.Declared; !result.Valid {
		return nil, errors.New("the manifests are not valid")
	}
	var problems []error
	for _, name := range m.attached() {
		if _, declared := m.planned.Namespaces[name]; !declared {
			problems = append(problems, fmt.Errorf("the UserConfig does not declare the Tenant's namespace %s. Add an entry with that namespace.name", name))
		}
	}
	for _, tenant := range result.Tenants {
		for _, warning := range tenant.Warnings {
			switch {
			case tenant.Name != m.Tenant && tenant.Action == plan.Unchanged, slices.Contains(expected, warning.Code):
			case plan.IsError(warning.Code), warning.Code == v1alpha1.ReasonPaused, warning.Code == v1alpha1.ReasonQuarantined, warning.Code == plan.BeingDeleted:
				problems = append(problems, fmt.Errorf("the tenant %s would not be ready: %s: %s", tenant.Name, warning.Code, warning.Message))
			case tenant.Action != plan.Unchanged && (m.config == nil || m.Files != nil && !hasWarning(m.config, warning.Code)):
				losses = append(losses, loss.Loss{What: warning.Code + ": " + warning.Message})
			}
		}
	}
	return losses, errors.Join(problems...)
}

func hasWarning(config *v1alpha1.UserConfig, reason string) bool {
	return slices.ContainsFunc(config.Status.Warnings, func(warning v1alpha1.Warning) bool { return warning.Reason == reason })
}

func (m *move) invite(namespace *corev1.Namespace) {
	if namespace.Annotations[v1alpha1.AnnotationOwner] == "" {
		setAnnotation(namespace, v1alpha1.AnnotationAdopt, m.Tenant)
	}
}

// foresee compares each namespace that is still Capsule's with what the plan gives it, and decides what becomes of its replicas.
func (m *move) foresee(ctx context.Context) (losses []loss.Loss, _ error) {
	added, err := m.findReplicas(ctx)
	if err != nil || len(m.attached()) == 0 {
		return nil, err
	}
	cluster := m.labelled(false)
	for _, name := range m.attached() {
		live, err := m.contents(ctx, name)
		if err != nil {
			return nil, err
		}
		declared, err := m.foreseen(ctx, name)
		if err != nil {
			return nil, err
		}
		lost := func() []loss.Loss {
			return m.compare(name, without(live, m.comes), overlaid(without(without(live, m.goes), m.comes), declared), cluster)
		}
		// A binding or a guardrail that nothing would manage stays only if it is needed.
		for _, obj := range live {
			if successor, _ := m.successorOf(idOf(obj)); successor == nil && slices.ContainsFunc(added, idOf(obj).Same) && idOf(obj).Kind != object.Role.Kind {
				with := len(lost())
				m.replicaOf(obj).Goes = true
				m.replicaOf(obj).Goes = len(lost()) <= with
			}
		}
		losses = slices.Concat(losses, lost(), m.lostLists(m.planned.Namespaces[name].Namespace.Body))
		if err := m.save(name, live); err != nil {
			return nil, err
		}
	}
	elsewhere, err := m.lostElsewhere(ctx, cluster)
	return slices.Concat(losses, elsewhere, m.tellOfReplicas(added)), err
}

// save keeps the first sight of what goes, since later ones may lack some of it.
func (m *move) save(namespace string, live loss.Contents) error {
	was := m.record.Namespaces[namespace]
	if was.Objects != nil {
		return nil
	}
	for _, obj := range live {
		if m.goes(obj) {
			short, err := saved(obj)
			if err != nil {
				return err
			}
			was.Objects = append(was.Objects, short)
		}
	}
	return nil
}

// withRights returns the manifests with the manager's rights to their templates first, and the UserConfig last.
func (m *move) withRights(input manifests.Input) (ordered [][]byte, problem error) {
	resourceOf := func(kind schema.GroupVersionKind) string {
		if mapping, err := m.API.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); err == nil {
			return mapping.Resource.Resource
		}
		return rights.Guess(kind)
	}
	var config [][]byte
	for _, one := range input.Manifests {
		var template v1alpha1.TenantTemplate
		if one.Kind == "TenantTemplate" && json.Unmarshal(one.JSON, &template) == nil {
			for _, obj := range importer.RightsFor(&template, resourceOf, m.OperatorNamespace) {
				encoded, err := importer.Manifest(obj)
				ordered, problem = append(ordered, encoded), errors.Join(problem, err)
			}
		}
		if one.Kind == "UserConfig" {
			config = [][]byte{one.JSON}
		} else if one.Kind != manifests.ClusterRole || !strings.HasPrefix(one.Name, tenancy.RightsPrefix) {
			ordered = append(ordered, one.JSON)
		}
	}
	return append(ordered, config...), problem
}

// tryWrites makes dry runs, so that a missing right or a refusal shows before anything has changed. It returns the shared objects that would be replaced.
func (m *move) tryWrites(ctx context.Context, toApply [][]byte) (replaced []loss.Loss, _ error) {
	trying := client.NewDryRunClient(m.API)
	for _, manifest := range toApply {
		obj, wrote, err := applyManifest(ctx, trying, manifest)
		if err != nil && !rightsYetToExist(obj, err) {
			return nil, fmt.Errorf("in a dry run: %w", err)
		}
		// A dry run of a creation gives no version.
		if wrote && obj.GetResourceVersion() != "" && obj.GetKind() != "UserConfig" {
			replaced = append(replaced, loss.Loss{What: fmt.Sprintf("%s/%s exists with other content, and is replaced for every tenant. --undo does not restore it", obj.GetKind(), obj.GetName())})
		}
	}
	if err := m.shareSources(ctx, trying); err != nil {
		return nil, err
	}
	for _, name := range m.attached() {
		if _, err := m.editNamespace(ctx, trying, name, detach); err != nil {
			return nil, fmt.Errorf("in a dry run of taking the namespace %s from Capsule: %w", name, err)
		}
	}
	return replaced, nil
}

// rightsYetToExist holds for a binding whose ClusterRole only a dry run has made.
func rightsYetToExist(obj *unstructured.Unstructured, err error) bool {
	return obj != nil && obj.GetKind() == "ClusterRoleBinding" && client.IgnoreNotFound(err) == nil
}

// shareSources labels those that Capsule copies from, and that the UserConfig still names.
func (m *move) shareSources(ctx context.Context, api client.Client) error {
	for _, source := range m.record.Sources {
		if !m.planned.Copies(source) {
			continue
		}
		metadata := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: source.Kind}, ObjectMeta: metav1.ObjectMeta{Namespace: source.Namespace, Name: string(source.Name)}}
		err := api.Get(ctx, client.ObjectKeyFromObject(metadata), metadata.DeepCopy())
		wrote := false
		if err == nil {
			wrote, err = edit(ctx, api, metadata, func(obj *metav1.PartialObjectMetadata) { setLabel(obj, v1alpha1.LabelShareable, "true") })
		}
		if err != nil {
			return fmt.Errorf("the source of a copy, in the namespace %s: %w. Create it, or take it out of copies", source.Namespace, err)
		}
		if wrote && api != m.API {
			m.say("%s/%s in %s gets the label %s.", source.Kind, source.Name, source.Namespace, v1alpha1.LabelShareable)
		}
	}
	return nil
}
