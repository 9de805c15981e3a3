package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/diff"
	"github.com/zoperator/zoperator/controllers/status"
	"github.com/zoperator/zoperator/controllers/tenancy"
)

// Warnings that foretell an Error have that reason as their code. These are the others.
const (
	QuotaWithoutDefaults = "QuotaWithoutDefaults"
	InlineCredentials    = "InlineCredentials"
	ExpiredMember        = "ExpiredMember"
	UnprovidedPullSecret = "UnprovidedPullSecret"
	EgressClosed         = "EgressClosed"
	PrivilegedPods       = "PrivilegedPods"
	Resumed              = "Resumed"
	ExistingNamespace    = "ExistingNamespace"
)

func (t *Tenant) warn(code, format string, args ...any) {
	t.Warnings = append(t.Warnings, Warning{code, fmt.Sprintf(format, args...)})
}

func (p *planner) warn(tenant *Tenant, next *v1alpha1.UserConfig, claim tenancy.Claim, was, will stage) {
	warnOfFailures(tenant, will)
	warnOfQuota(tenant, will)
	warnOfSecrets(tenant, will.spec())
	for _, member := range will.spec().Members {
		if member.ExpiresAt != nil && !member.ExpiresAt.After(p.Now) {
			tenant.warn(ExpiredMember, "the role %s of %s %s expired at %s, and is not granted", member.Role, member.Kind, member.Name, member.ExpiresAt.UTC().Format(time.RFC3339))
		}
	}
	hasPods := claim.Verdict != tenancy.Create
	if hasPods && closesEgress(will.spec()) && !closesEgress(was.spec()) {
		by := "spec.networkPolicy"
		if !closesEgress(&next.Spec) {
			by = "the profile " + string(next.Spec.Profile)
		}
		tenant.warn(EgressClosed, "%s closes egress, which was open: pods will reach only the listed peers, their own namespace and DNS", by)
	}
	if hasPods && claim.Verdict != tenancy.Keep {
		tenant.warn(ExistingNamespace, "the namespace %s exists, and becomes this tenant's with all in it", tenant.Namespace)
	}
	if privileged(will.spec()) && !privileged(was.spec()) {
		tenant.warn(PrivilegedPods, "Pod Security is privileged, so whoever can run a pod here can take over a node")
	}
}

// warnAsStatus adds the warnings that the tenant's status would have.
func (t *Tenant) warnAsStatus(will stage, observed diff.Observed) {
	for _, warning := range append(status.Warnings(will.Namespace, will.Live, observed), status.AddonWarnings(will.desired, observed)...) {
		t.warn(warning.Reason, "%s", warning.Message)
	}
}

func warnOfPause(tenant *Tenant, old, next *v1alpha1.UserConfig) {
	switch {
	case next.Paused() && len(tenant.Objects) > 0:
		tenant.warn(v1alpha1.ReasonPaused, "the tenant is paused, so all but expiry and freezing waits until it is resumed")
	case !next.Paused() && old != nil && old.Paused():
		message := "every edit made during the pause takes effect now, grants included, and is not shown here"
		for _, resource := range old.Status.Resources {
			if resource.Status != v1alpha1.Success {
				message += "; " + resource.Kind + "/" + resource.Name + " is waiting"
			}
		}
		tenant.warn(Resumed, "%s", message)
	}
}

func privileged(spec *v1alpha1.UserConfigSpec) bool {
	return spec.Namespace != nil && spec.Namespace.PodSecurity == "privileged"
}

func closesEgress(spec *v1alpha1.UserConfigSpec) bool {
	return slices.ContainsFunc(spec.NetworkPolicy, func(rule v1alpha1.NetworkRule) bool { return rule.AllowTrafficTo != nil })
}

func warnOfFailures(tenant *Tenant, will stage) {
	if problem := will.ProfileProblem; problem != nil {
		tenant.warn(problem.Reason, "TenantProfile/%s: %s", will.spec().Profile, problem.Message)
	}
	for _, addon := range will.desired.Addons {
		if addon.Problem != nil {
			tenant.warn(v1alpha1.ReasonAddonInvalid, "TenantAddon/%s: %v", addon.Name, addon.Problem)
		}
	}
	for _, object := range will.desired.Objects {
		if object.Problem != nil {
			tenant.warn(object.Problem.Reason, "%s", object.Problem.Message)
		}
	}
}

func warnOfQuota(tenant *Tenant, will stage) {
	var defaults corev1.LimitRangeItem
	for _, object := range will.desired.Objects {
		if limits, ok := object.Body.(*corev1.LimitRange); ok {
			defaults = limits.Spec.Limits[0]
		}
	}
	var undefaulted []string
	for _, key := range []string{"cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"} {
		given := defaults.DefaultRequest
		if strings.HasPrefix(key, "limits.") {
			given = defaults.Default
		}
		if _, defaulted := given[corev1.ResourceName(key[strings.Index(key, ".")+1:])]; !defaulted && will.spec().ResourceQuota[key] != "" {
			undefaulted = append(undefaulted, key)
		}
	}
	if undefaulted != nil {
		tenant.warn(QuotaWithoutDefaults, "the quota on %s refuses every pod that sets none itself; give limitRange a default", strings.Join(undefaulted, ", "))
	}
}

func warnOfSecrets(tenant *Tenant, spec *v1alpha1.UserConfigSpec) {
	types := map[string]v1alpha1.SecretType{}
	for _, secret := range spec.Secrets {
		if secret.SealedSecret != nil {
			types[secret.Name] = secret.SealedSecret.SecretType
			continue
		}
		types[secret.Name] = secret.ExternalSecret.SecretType
		if secret.ExternalSecret.Credentials != nil {
			tenant.warn(InlineCredentials, "the secret %s has its credentials in clear text; seal them, and name that secret in credentialsRef", secret.Name)
		}
	}
	for _, account := range spec.ServiceAccounts {
		for _, name := range account.ImagePullSecrets {
			if corev1.SecretType(types[string(name)]) != corev1.SecretTypeDockerConfigJson {
				tenant.warn(UnprovidedPullSecret, "the service account %s pulls with %s, but no entry of secrets provides that with the secretType %s",
					account.Name, name, corev1.SecretTypeDockerConfigJson)
			}
		}
	}
}
