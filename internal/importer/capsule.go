package importer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/capsule"
)

// CapsuleNote holds for every Tenant, whatever its spec.
const CapsuleNote = "Owners keep their ClusterRoles, except " + capsule.NamespaceDeleter + " and " + capsule.NamespaceProvisioner + ". They can no longer create, change or delete a Namespace, " +
	"or give people access themselves: see selfService and members. The baseline holds in every namespace, but for the exceptions that are written out. Capsule's CustomQuotas are not read."

// Capsule imports one Tenant.
func (s *Source) Capsule(ctx context.Context, name, contact string) (Result, error) {
	if s.tenants[name] == nil {
		return Result{}, errors.New("there is no such Tenant")
	}
	t, unknown, err := decodeTenant(s.tenants[name])
	if err != nil {
		return Result{}, err
	}
	d := &draft{name: name}
	for _, path := range unknown {
		d.differs(path, "is a field that the importer does not know. It is left out")
	}
	if err := d.findNamespaces(s, t); err != nil {
		return Result{}, err
	}
	d.takeMembers(s, t)
	d.takeMetadata(t.Spec)
	d.takeQuotas(s, t.Spec)
	d.takeLimitRanges(t.Spec)
	d.takeNetworkPolicies(t.Spec.NetworkPolicies.Items)
	d.takePolicy(t)
	d.takeRules(t.Spec.Rules)
	d.takeReplications(s, t)
	d.nameWhatHasNoEqual(t)
	if d.spec.Frozen = t.Spec.Cordoned; d.spec.Frozen {
		d.differs("spec.cordoned", "becomes frozen, which binds the members and the namespaces' service accounts, and nobody else")
	}
	return d.finish(ctx, s, contact)
}

// findNamespaces fails for one that is missing, since that would be left behind, and deleted with the Tenant.
func (d *draft) findNamespaces(s *Source, t tenant) error {
	listed := t.status.Namespaces
	for _, space := range t.status.Spaces {
		listed = append(listed, space.Name)
	}
	for _, name := range listed {
		if s.namespaces[name] == nil {
			return fmt.Errorf("status.namespaces: has %q, but there is no such Namespace to read. Add it to the files", name)
		} else if capsule.TenantOf(s.namespaces[name]) != d.name {
			d.differs("status.namespaces", "has %s, which has neither this Tenant as its owner nor its label. It is left out", name)
		}
	}
	for _, live := range s.adopted[d.name] {
		// Another Tenant's owners can write that mark on their own namespace.
		if capsule.TenantOf(live) == "" {
			return fmt.Errorf("the UserConfig of that name has the namespace %s, which a new import would drop. Give that namespace to another UserConfig first", live.Name)
		}
	}
	for _, live := range slices.SortedFunc(slices.Values(s.owned[d.name]), homeFirst(d.name)) {
		if live.DeletionTimestamp != nil {
			d.differs("Namespace/"+live.Name, "is being deleted. It is left out")
			continue
		}
		if len(live.OwnerReferences) == 0 && len(listed) > 0 && !slices.Contains(listed, live.Name) {
			d.differs("Namespace/"+live.Name, "has the Tenant's label, but Capsule does not count it as the Tenant's. Its members would gain access to it")
		}
		if live.Labels[capsule.LabelCordoned] == "true" && !t.Spec.Cordoned {
			d.differs("Namespace/"+live.Name, "is cordoned by its label %s, which has no equal. Its members could write again", capsule.LabelCordoned)
		}
		d.nameAppliers(live)
		d.namespaces = append(d.namespaces, &namespace{Namespace: live, quota: v1alpha1.Quota{}})
	}
	if most := 65; len(d.namespaces) > most {
		return fmt.Errorf("has %d namespaces, and a UserConfig can have %d. Split it with zoperator import namespaces", len(d.namespaces), most)
	}
	if len(d.namespaces) == 0 {
		home := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: d.name + "-namespace"}}
		d.differs("spec.namespace", "the Tenant has no namespace here, so %s is made. If it has any, add its Namespaces to the files", home.Name)
		d.namespaces = []*namespace{{Namespace: home, quota: v1alpha1.Quota{}, absent: true}}
	}
	return nil
}

// selected returns the namespaces that a selector matches today. As in Capsule, none matches all.
func (d *draft) selected(where string, selector *metav1.LabelSelector) []*namespace {
	if selector == nil {
		return d.namespaces
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		d.differs(where+".namespaceSelector", "is not valid, so it selects nothing: %.200v", err)
		return nil
	}
	return slices.DeleteFunc(slices.Clone(d.namespaces), func(ns *namespace) bool { return !parsed.Matches(labelsOf(ns.Namespace, d.name)) })
}

// labelsOf adds those that a file may lack.
func labelsOf(ns *corev1.Namespace, tenant string) labels.Set {
	all := labels.Merge(ns.Labels, labels.Set{corev1.LabelMetadataName: ns.Name})
	if tenant != "" {
		all[capsule.LabelTenant] = tenant
	}
	return all
}

func namesOf(namespaces []*namespace) string {
	var names []string
	for _, ns := range namespaces {
		names = append(names, ns.Name)
	}
	return listed(names)
}

// listed keeps a message short.
func listed(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

const unenforced, unadded = "Nothing enforces it any more", "Nothing adds it any more"

// hasNoEqual names a setting with its value, unless it is empty.
func (d *draft) hasNoEqual(where string, value setting, consequence string) {
	if !emptyValue.Match(value) {
		d.differs(where, "%.200s has no equal. %s", value, consequence)
	}
}

func (d *draft) nameWhatHasNoEqual(t tenant) {
	name := func(path string, value setting, consequence string) { d.hasNoEqual("spec."+path, value, consequence) }
	spec := t.Spec
	name("namespaceOptions.quota", spec.Namespaces.Quota, "To let members ask for namespaces, set selfService")
	name("serviceOptions.additionalMetadata", spec.Services.Metadata, unadded)
	name("serviceOptions.forbiddenLabels", spec.Services.ForbiddenLabels, unenforced)
	name("serviceOptions.forbiddenAnnotations", spec.Services.ForbiddenAnnotations, unenforced)
	name("podOptions", spec.PodOptions, unadded)
	name("imagePullPolicies", spec.ImagePullPolicies, unenforced)
	name("gatewayOptions", spec.GatewayOptions, unenforced)
	if spec.Namespaces.ManagedMetadataOnly {
		d.differs("spec.namespaceOptions.managedMetadataOnly", "has Capsule remove the labels and annotations that adoption needs. Switch it off before you adopt")
	}
	if scope := spec.Ingresses.CollisionScope; scope == "Namespace" {
		d.differs("spec.ingressOptions.hostnameCollisionScope", "Namespace has no equal. A host name belongs to one namespace, in which any Ingress may use it")
	}
	for _, key := range slices.Sorted(maps.Keys(t.Metadata.Annotations)) {
		if strings.Contains(key, "capsule.clastix.io") && !strings.HasPrefix(key, "used.") {
			d.differs("metadata.annotations", "%q of %.80q has no equal. %s", key, t.Metadata.Annotations[key], unenforced)
		}
	}
}
