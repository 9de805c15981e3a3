package resolve

import (
	"cmp"
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/amounts"
)

// layer is what a profile, a tenant's spec, an entry or a template says about one namespace.
type layer struct {
	v1alpha1.Layer
	clusterRoles []v1alpha1.TenantRole
	permissions  *v1alpha1.Permissions
	secrets      []v1alpha1.Secret
	namespace    *v1alpha1.NamespaceSettings
}

// memberKey is what a later layer's member replaces. A grant that expires leaves the standing role alone, and the other way round.
type memberKey struct {
	rbacv1.Subject
	expires bool
}

func keyOf(member v1alpha1.Member, namespace string) memberKey {
	return memberKey{subjectOf(member, namespace), member.ExpiresAt != nil}
}

// over is the one function that merges layers. The namespace is the one at hand.
func (l layer) over(earlier layer, namespace string) layer {
	l.Members = replacing(earlier.Members, l.Members, func(member v1alpha1.Member) memberKey { return keyOf(member, namespace) })
	l.ResourceQuota, l.Reserved = amounts.Merge(earlier.ResourceQuota, l.ResourceQuota), amounts.Merge(earlier.Reserved, l.Reserved)
	l.LimitRange, l.permissions = mergeLimitRanges(earlier.LimitRange, l.LimitRange), cmp.Or(l.permissions, earlier.permissions)
	l.Policy, l.PolicyWarn = admissionpolicy.Merge(earlier.Policy, l.Policy), admissionpolicy.Merge(earlier.PolicyWarn, l.PolicyWarn)
	l.Exceptions = replacing(earlier.Exceptions, l.Exceptions, func(exception v1alpha1.Exception) v1alpha1.Exception { return exception })
	l.ServiceAccounts = mergeAccounts(earlier.ServiceAccounts, l.ServiceAccounts)
	l.Copies = replacing(earlier.Copies, l.Copies, func(entry v1alpha1.Copy) [2]string { return [2]string{entry.Kind, entry.Target()} })
	l.Addons = replacing(earlier.Addons, l.Addons, addonName)
	l.Templates = MergeTemplates(earlier.Templates, l.Templates)
	l.Sleep = cmp.Or(l.Sleep, earlier.Sleep)
	l.secrets = replacing(earlier.secrets, l.secrets, func(secret v1alpha1.Secret) string { return secret.Name })
	if l.clusterRoles == nil {
		l.clusterRoles = earlier.clusterRoles
	}
	if earlier.NetworkPolicy != nil {
		// Never nil: an empty list declares a policy for an adopted namespace.
		l.NetworkPolicy = append(append([]v1alpha1.NetworkRule{}, earlier.NetworkPolicy...), l.NetworkPolicy...)
	}
	l.namespace = mergeSettings(earlier.namespace, l.namespace)
	return l
}

// settling makes a layer whose members give the tenant's own user a standing role replace that user's clusterRoles and permissions too.
func (l layer) settling(user rbacv1.Subject) layer {
	if !slices.ContainsFunc(l.Members, func(member v1alpha1.Member) bool { return keyOf(member, "") == memberKey{Subject: user} }) {
		return l
	}
	if l.permissions = cmp.Or(l.permissions, &v1alpha1.Permissions{}); l.clusterRoles == nil {
		l.clusterRoles = []v1alpha1.TenantRole{}
	}
	return l
}

// into returns a copy of the spec that says what the layer does.
func (l layer) into(base *v1alpha1.UserConfigSpec) *v1alpha1.UserConfigSpec {
	spec := new(*base)
	spec.SetLayer(l.Layer)
	spec.ClusterRoles, spec.Permissions, spec.Secrets, spec.CommonMetadata = l.clusterRoles, l.permissions, l.secrets, v1alpha1.CommonMetadata{}
	if l.namespace != nil {
		spec.Namespace = &v1alpha1.Namespace{Name: cmp.Or(spec.Namespace, &v1alpha1.Namespace{}).Name, NamespaceSettings: *l.namespace}
	}
	return spec
}

func profileLayer(spec *v1alpha1.TenantProfileSpec) layer {
	return layer{Layer: spec.Layer(), namespace: overCommon(spec.Namespace, spec.CommonMetadata)}
}

// overCommon lays one layer's settings for a namespace, which may be nil, over those that it has for all.
func overCommon(settings *v1alpha1.NamespaceSettings, common v1alpha1.CommonMetadata) *v1alpha1.NamespaceSettings {
	if len(common.CommonLabels)+len(common.CommonAnnotations) == 0 {
		return settings
	}
	return mergeSettings(&v1alpha1.NamespaceSettings{Labels: common.CommonLabels, Annotations: common.CommonAnnotations}, settings)
}

func mergeSettings(earlier, later *v1alpha1.NamespaceSettings) *v1alpha1.NamespaceSettings {
	if earlier == nil || later == nil {
		return cmp.Or(later, earlier)
	}
	return &v1alpha1.NamespaceSettings{
		Labels: union(earlier.Labels, later.Labels), Annotations: union(earlier.Annotations, later.Annotations),
		PodSecurity: cmp.Or(later.PodSecurity, earlier.PodSecurity), PodSecurityWarn: cmp.Or(later.PodSecurityWarn, earlier.PodSecurityWarn),
	}
}

func specLayer(spec *v1alpha1.UserConfigSpec) layer {
	l := layer{Layer: spec.Layer(), clusterRoles: spec.ClusterRoles, permissions: spec.Permissions, secrets: spec.Secrets}
	if spec.Namespace != nil {
		l.namespace = &spec.Namespace.NamespaceSettings
	}
	l.namespace = overCommon(l.namespace, spec.CommonMetadata)
	return l
}

// beyondHome is the part of a tenant's spec that reaches its further namespaces.
func beyondHome(spec *v1alpha1.UserConfigSpec) layer {
	l := specLayer(spec)
	l.ServiceAccounts, l.secrets, l.Copies, l.Addons, l.Sleep, l.namespace = nil, nil, nil, nil, nil, nil
	ownAccount := func(member v1alpha1.Member) bool {
		return member.Kind == rbacv1.ServiceAccountKind && member.Namespace == ""
	}
	if slices.ContainsFunc(l.Members, ownAccount) {
		l.Members = slices.DeleteFunc(slices.Clone(l.Members), ownAccount)
	}
	if spec.Namespace != nil && spec.Namespace.PodSecurity == "restricted" {
		l.namespace = &v1alpha1.NamespaceSettings{PodSecurity: spec.Namespace.PodSecurity}
	}
	l.namespace = overCommon(l.namespace, spec.CommonMetadata)
	return l
}

func entryLayer(entry *v1alpha1.NamespaceEntry) layer {
	l := layer{Layer: entry.Layer, clusterRoles: entry.ClusterRoles, permissions: entry.Permissions, secrets: entry.Secrets}
	if entry.Namespace != nil {
		l.namespace = &entry.Namespace.NamespaceSettings
	}
	return l
}

func templateLayer(template *v1alpha1.NamespaceTemplate) layer {
	if template == nil {
		return layer{}
	}
	return layer{Layer: template.Layer, namespace: template.Namespace}
}

// mergeLimitRanges replaces limits and claims apart, and each whole: one layer's max with another's default may be no valid range.
func mergeLimitRanges(earlier, later *v1alpha1.LimitRange) *v1alpha1.LimitRange {
	if earlier == nil || later == nil {
		return cmp.Or(later, earlier)
	}
	merged := &v1alpha1.LimitRange{Limits: later.Limits, Claims: cmp.Or(later.Claims, earlier.Claims)}
	if merged.Limits == nil {
		merged.Limits = earlier.Limits
	}
	return merged
}

// mergeAccounts lets a tenant annotate an account without losing the pull secrets that a profile gave it.
func mergeAccounts(earlier, later []v1alpha1.ServiceAccount) []v1alpha1.ServiceAccount {
	merged := replacing(earlier, later, func(account v1alpha1.ServiceAccount) v1alpha1.ObjectName { return account.Name })
	for _, under := range earlier {
		over := &merged[slices.IndexFunc(merged, func(account v1alpha1.ServiceAccount) bool { return account.Name == under.Name })]
		if len(over.ImagePullSecrets) == 0 {
			over.ImagePullSecrets = under.ImagePullSecrets
		}
		if len(under.Annotations) > 0 {
			over.Annotations = union(under.Annotations, over.Annotations)
		}
	}
	return merged
}

// MergeTemplates lets a later layer win value by value.
func MergeTemplates(earlier, later []v1alpha1.Template) []v1alpha1.Template {
	merged := replacing(earlier, later, func(entry v1alpha1.Template) v1alpha1.ObjectName { return entry.Name })
	for _, under := range earlier {
		if i := slices.IndexFunc(later, func(entry v1alpha1.Template) bool { return entry.Name == under.Name }); i >= 0 {
			merged[len(merged)-len(later)+i].Values = union(under.Values, later[i].Values)
		}
	}
	return merged
}

func addonName(entry v1alpha1.Addon) string { return string(entry.Name) }

func replacing[T any, K comparable](earlier, later []T, key func(T) K) []T {
	if len(earlier) == 0 {
		return later
	} else if len(later) == 0 {
		return slices.Clip(earlier)
	}
	return append(without(earlier, later, key), later...)
}

// without returns the entries of shared that own has no entry for.
func without[T any, K comparable](shared, own []T, key func(T) K) []T {
	overridden := make(map[K]bool, len(own))
	for _, entry := range own {
		overridden[key(entry)] = true
	}
	return slices.DeleteFunc(slices.Clone(shared), func(entry T) bool { return overridden[key(entry)] })
}

func union[M ~map[string]V, V any](shared, own M) M {
	merged := make(M, len(shared)+len(own))
	maps.Copy(merged, shared)
	maps.Copy(merged, own)
	return merged
}
