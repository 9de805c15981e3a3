package lint

import (
	"maps"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/lenient"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

var podSecurityLevels = []string{"privileged", "baseline", "restricted"}

func (f *findings) addPodSecurity(ns *resolve.Namespace) {
	settings := ns.Spec.Namespace
	if settings == nil {
		return
	}
	if level := render.PodSecurity(*ns); settings.PodSecurityWarn != "" && slices.Index(podSecurityLevels, settings.PodSecurityWarn) < slices.Index(podSecurityLevels, level) {
		f.add(v1alpha1.WarningFieldUnused, "namespace.podSecurityWarn is %s, which is looser than the enforced level %s, so it tries nothing. Raise it, or remove it", settings.PodSecurityWarn, level)
	}
	for _, key := range slices.Sorted(maps.Keys(settings.Annotations)) {
		if strings.HasPrefix(key, "pod-security.kubernetes.io/") {
			f.add(v1alpha1.WarningFieldUnused, "namespace.annotations has %s, which Kubernetes reads only as a label. Use namespace.podSecurity", key)
		}
	}
}

func (f *findings) addPolicy(ns *resolve.Namespace) {
	if ns.Spec.Policy == nil {
		return
	}
	enforced, tried := admissionpolicy.Lists(ns.Spec.Policy, ns.Config.Name, ns.Short), admissionpolicy.Lists(ns.Spec.PolicyWarn, ns.Config.Name, ns.Short)
	if types := enforced["serviceTypes"]; len(types) > 0 && !slices.Contains(types, "ClusterIP") {
		f.add(v1alpha1.WarningClusterIPRefused, "policy.serviceTypes lists all that is allowed, and lacks ClusterIP, so every ordinary Service is refused. Add it")
	}
	for _, field := range slices.Sorted(maps.Keys(admissionpolicy.OutdoneBy)) {
		if _, set := enforced[field]; set && slices.Contains(ns.Spec.Exceptions, admissionpolicy.OutdoneBy[field]) {
			f.add(v1alpha1.WarningFieldUnused, "the exception %s does nothing, since policy.%s decides what is allowed. List the value there, and remove the exception", admissionpolicy.OutdoneBy[field], field)
		}
	}
	for _, field := range slices.Sorted(maps.Keys(tried)) {
		allowed, limited := enforced[field]
		wider := len(tried[field]) > len(allowed) && !slices.ContainsFunc(allowed, func(entry string) bool { return !slices.Contains(tried[field], entry) })
		// Each entry of a nodeSelector demands more, where the others' allow more.
		if limited && wider && field != "nodeSelector" {
			f.add(v1alpha1.WarningFieldUnused, "policyWarn.%s allows more than policy.%[1]s, but policy still refuses the rest. To allow more, widen policy; policyWarn is for trying a narrower list", field)
		}
	}
}

func (f *findings) addDeletion(config *v1alpha1.UserConfig, home *resolve.Namespace) {
	const never = "%sdeletionGracePeriod does nothing, since the policy is %s: the namespace is never deleted. Set deletionPolicy: Delete, or remove the period"
	spec := &config.Spec
	f.addLifetime("deletionGracePeriod", home.Spec.DeletionGracePeriod)
	// With further namespaces, the tenant's period may be meant for one of those.
	if spec.DeletionGracePeriod != "" && len(spec.Namespaces) == 0 && spec.SelfService == nil && home.Claim.Origin != "" &&
		home.Spec.DeletionPolicyFor(home.Claim.Origin).Keeps() {
		f.add(v1alpha1.WarningFieldUnused, never, "", home.Spec.DeletionPolicyFor(home.Claim.Origin))
	}
	for i := range spec.Namespaces {
		entry := &spec.Namespaces[i]
		field := "namespaces[" + entry.Name + "]."
		if f.addLifetime(field+"deletionGracePeriod", entry.DeletionGracePeriod); entry.DeletionGracePeriod != "" && entry.DeletionPolicy.Keeps() {
			f.add(v1alpha1.WarningFieldUnused, never, field, entry.DeletionPolicy)
		}
	}
}

func (f *findings) addMetadata(config *v1alpha1.UserConfig) {
	ignored := func(format string, args ...any) { f.add(v1alpha1.WarningMetadataIgnored, format, args...) }
	for _, key := range slices.Sorted(maps.Keys(config.Annotations)) {
		switch value := config.Annotations[key]; {
		case !strings.Contains(key, v1alpha1.GroupVersion.Group+"/"), key == lenient.Annotation:
		case key == v1alpha1.AnnotationAdopt:
			ignored("the annotation %s does nothing on a UserConfig. Put it on the Namespace", key)
		case key != v1alpha1.AnnotationPaused:
			ignored("the annotation %s does nothing. The only one that a UserConfig has is %s; to freeze, set spec.frozen", key, v1alpha1.AnnotationPaused)
		case value != "true" && value != "false":
			ignored(`the tenant is not paused, since the annotation %s is %.20q. Write "true"`, key, value)
		}
	}
	for _, key := range []string{v1alpha1.AnnotationPaused, v1alpha1.AnnotationAdopt} {
		if _, labelled := config.Labels[key]; labelled {
			ignored("%s does nothing as a label. It is an annotation", key)
		}
	}
}
