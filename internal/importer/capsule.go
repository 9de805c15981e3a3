package importer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// CapsuleNote holds for every Tenant, whatever its spec.
const CapsuleNote = "Owners keep their ClusterRoles, except " + namespaceDeleter + ". They can no longer create, change or delete a Namespace, or give people access themselves: " +
	"see selfService and members. The baseline holds in every namespace, but for the exceptions that are written out. Capsule's other resources, such as TenantResources and ResourcePools, are not read."

const (
	namespaceDeleter = "capsule-namespace-deleter"
	tenantLabel      = "capsule.clastix.io/tenant"
	cordonedLabel    = "projectcapsule.dev/cordoned"
	// nodeSelectorAnnotation is how Capsule has the PodNodeSelector admission plugin place a tenant's pods.
	nodeSelectorAnnotation = "scheduler.alpha.kubernetes.io/node-selector"
)

// tenantOf goes by the owner, as Capsule does. The label is all that is left once the owner has been removed.
func tenantOf(namespace *corev1.Namespace) string {
	for _, owner := range namespace.OwnerReferences {
		if owner.Kind == tenantKind.Kind && strings.HasPrefix(owner.APIVersion, tenantKind.Group+"/") {
			return owner.Name
		}
	}
	return namespace.Labels[tenantLabel]
}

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
	// Every namespace of a Tenant gets the same.
	common := &namespace{Namespace: &corev1.Namespace{}, quota: v1alpha1.Quota{}}
	d.takeOwners(common, t.Spec)
	d.takeMetadata(common, t.Spec)
	d.takeQuotas(common, t.Spec, s)
	d.takeNetworkPolicies(t.Spec.NetworkPolicies.Items)
	d.takePolicy(t.Spec)
	d.nameWhatHasNoEqual(t)
	for _, ns := range d.namespaces {
		d.nameChangedLabels(ns.Namespace, t.Spec.Namespaces.Metadata.Labels)
		ns.members, ns.quota, ns.limits, ns.settings = common.members, common.quota, common.limits, common.settings
	}
	if len(d.namespaces) == 0 {
		d.differs("spec.namespace", "the Tenant has no namespace here, so %s-namespace is made. If it has any, add its Namespaces to the files", name)
		d.spec.Members, d.spec.ResourceQuota, d.spec.LimitRange = common.members, common.quota, common.limits
		d.spec.Namespace = &v1alpha1.Namespace{NamespaceSettings: common.settings}
	}
	if d.spec.Frozen = t.Spec.Cordoned; d.spec.Frozen {
		d.differs("spec.cordoned", "becomes frozen, which binds the members and the namespaces' service accounts, and nobody else")
	}
	return d.finish(ctx, s, contact)
}

// findNamespaces fails for one that is missing, since that would be left behind, and deleted with the Tenant.
func (d *draft) findNamespaces(s *Source, t tenant) error {
	var status struct {
		Namespaces []string `json:"namespaces"`
	}
	if len(t.Status) > 0 {
		if err := json.Unmarshal(t.Status, &status); err != nil {
			return fmt.Errorf("status.%w", inUsersWords(err, t.Status))
		}
	}
	for _, name := range status.Namespaces {
		if s.namespaces[name] == nil {
			return fmt.Errorf("status.namespaces: has %q, but there is no such Namespace to read. Add it to the files", name)
		} else if tenantOf(s.namespaces[name]) != d.name {
			d.differs("status.namespaces", "has %s, which has neither this Tenant as its owner nor its label. It is left out", name)
		}
	}
	for _, live := range s.adopted[d.name] {
		if tenantOf(live) != d.name {
			return fmt.Errorf("the UserConfig of that name has the namespace %s, which a new import would drop. Add further entries to it by hand", live.Name)
		}
	}
	for _, live := range slices.SortedFunc(slices.Values(s.owned[d.name]), homeFirst(d.name)) {
		if live.DeletionTimestamp != nil {
			d.differs("Namespace/"+live.Name, "is being deleted. It is left out")
			continue
		}
		if len(live.OwnerReferences) == 0 && len(status.Namespaces) > 0 && !slices.Contains(status.Namespaces, live.Name) {
			d.differs("Namespace/"+live.Name, "has the Tenant's label, but Capsule does not count it as the Tenant's. Its members would gain access to it")
		}
		if live.Labels[cordonedLabel] == "true" && !t.Spec.Cordoned {
			d.differs("Namespace/"+live.Name, "is cordoned by its label %s, which has no equal. Its members could write again", cordonedLabel)
		}
		d.nameAppliers(live)
		d.namespaces = append(d.namespaces, &namespace{Namespace: live})
	}
	if most := 65; len(d.namespaces) > most {
		return fmt.Errorf("has %d namespaces, and a UserConfig can have %d. Split it with zoperator import namespaces", len(d.namespaces), most)
	}
	return nil
}

func (d *draft) takeOwners(ns *namespace, spec tenantSpec) {
	add := func(where string, subject rbacv1.Subject, role string) {
		if subject.Kind == rbacv1.ServiceAccountKind && subject.Namespace == "" && !strings.HasPrefix(subject.Name, "system:") {
			d.differs(where, "the service account %q names no namespace. It is left out", subject.Name)
		} else if role != namespaceDeleter && d.addMember(ns, where, subject, role) && strings.HasPrefix(role, "capsule-") {
			d.differs(where, "the ClusterRole %s may go when Capsule is uninstalled, and the tenant is then in Error", role)
		}
	}
	for i, owner := range spec.Owners {
		if owner.ClusterRoles == nil {
			owner.ClusterRoles = []string{"admin"}
		}
		for _, role := range owner.ClusterRoles {
			add(fmt.Sprintf("spec.owners[%d]", i), rbacv1.Subject{Kind: owner.Kind, Name: owner.Name}, role)
		}
	}
	for i, binding := range spec.Bindings {
		for _, subject := range binding.Subjects {
			add(fmt.Sprintf("spec.additionalRoleBindings[%d]", i), subject, binding.ClusterRole)
		}
	}
}

func (d *draft) takeMetadata(ns *namespace, spec tenantSpec) {
	take := func(field string, all map[string]string, add func(*v1alpha1.NamespaceSettings, string, string) bool) {
		for _, key := range slices.Sorted(maps.Keys(all)) {
			if strings.Contains(all[key], "{{") || !add(&ns.settings, key, all[key]) {
				d.differs("spec.namespaceOptions.additionalMetadata."+field, "%q cannot be declared. It stays on the namespaces, but nothing keeps it there", key)
			}
		}
	}
	take("labels", spec.Namespaces.Metadata.Labels, addLabel)
	take("annotations", spec.Namespaces.Metadata.Annotations, addAnnotation)
	if len(spec.NodeSelector) > 0 {
		// policy.nodeSelector would refuse the pods that rely on having it added.
		take("annotations", map[string]string{nodeSelectorAnnotation: labels.Set(spec.NodeSelector).String()}, addAnnotation)
	}
}

func (d *draft) nameChangedLabels(live *corev1.Namespace, declared map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(declared)) {
		if value, found := live.Labels[key]; found && value != declared[key] && !strings.Contains(declared[key], "{{") {
			d.differs("Namespace/"+live.Name, "its label %s changes from %q to the Tenant's %q", key, value, declared[key])
		}
	}
}

func (d *draft) takeQuotas(ns *namespace, spec tenantSpec, s *Source) {
	hard, all := v1alpha1.Quota{}, newBounds()
	for i, quota := range spec.Quotas.Items {
		d.addQuota(hard, fmt.Sprintf("spec.resourceQuotas.items[%d]", i), quota)
	}
	switch spec.Quotas.Scope {
	case "Namespace":
		ns.quota = hard
	case "", "Tenant":
		d.divide("spec.resourceQuotas", hard, s.quotas)
	default:
		d.differs("spec.resourceQuotas.scope", "%q is neither Tenant nor Namespace, so the quotas are left out", spec.Quotas.Scope)
	}
	for i, limits := range spec.Limits.Items {
		d.addLimits(all, fmt.Sprintf("spec.limitRanges.items[%d]", i), limits)
	}
	ns.limits = all.limitRange()
}

func (d *draft) nameWhatHasNoEqual(t tenant) {
	const unenforced, unadded = "Nothing enforces it any more", "Nothing adds it any more"
	name := func(path string, value setting, consequence string) {
		if !emptyValue.Match(value) {
			d.differs("spec."+path, "has no equal. %s", consequence)
		}
	}
	spec := t.Spec
	name("namespaceOptions.quota", spec.Namespaces.Quota, "To let members ask for namespaces, set selfService")
	name("namespaceOptions.additionalMetadataList", spec.Namespaces.MetadataList, "What it has added stays, but nothing keeps it there")
	name("serviceOptions.additionalMetadata", spec.Services.Metadata, unadded)
	name("serviceOptions.forbiddenLabels", spec.Services.ForbiddenLabels, unenforced)
	name("serviceOptions.forbiddenAnnotations", spec.Services.ForbiddenAnnotations, unenforced)
	name("podOptions", spec.PodOptions, unadded)
	name("imagePullPolicies", spec.ImagePullPolicies, unenforced)
	name("runtimeClasses", spec.RuntimeClasses, unenforced)
	name("deviceClasses", spec.DeviceClasses, unenforced)
	name("gatewayOptions", spec.GatewayOptions, unenforced)
	name("permissions", spec.Permissions, "Those who have access through it lose that, unless you add them to members")
	name("rules", spec.Rules, "Nothing enforces them any more, and those who have access through them lose that")
	for i, owner := range spec.Owners {
		name(fmt.Sprintf("owners[%d].proxySettings", i), owner.ProxySettings, "The owner loses what capsule-proxy gave")
		name(fmt.Sprintf("owners[%d].labels", i), owner.Labels, unadded)
		name(fmt.Sprintf("owners[%d].annotations", i), owner.Annotations, unadded)
	}
	for i, binding := range spec.Bindings {
		name(fmt.Sprintf("additionalRoleBindings[%d].labels", i), binding.Labels, unadded)
		name(fmt.Sprintf("additionalRoleBindings[%d].annotations", i), binding.Annotations, unadded)
	}
	if spec.Namespaces.ManagedMetadataOnly {
		d.differs("spec.namespaceOptions.managedMetadataOnly", "has Capsule remove the labels and annotations that adoption needs. Switch it off before you adopt")
	}
	if scope := spec.Ingresses.CollisionScope; scope != "" && scope != "Disabled" {
		d.differs("spec.ingressOptions.hostnameCollisionScope", "has no equal. Give each tenant its own policy.hostnames")
	}
	for _, key := range slices.Sorted(maps.Keys(t.Metadata.Annotations)) {
		if strings.Contains(key, "capsule") && !strings.HasPrefix(key, "used.") {
			d.differs("metadata.annotations", "%q has no equal. %s", key, unenforced)
		}
	}
}
