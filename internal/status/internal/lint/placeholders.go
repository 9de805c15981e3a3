package lint

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

var (
	placeholder = regexp.MustCompile(`[$][{][A-Za-z_]\w*([-:=][^}]*)?[}]|[$][(][A-Z_][A-Z0-9_]*[)]|[{][{].*?[}][}]|[{](tenant|namespace)[}]|^[$][A-Z_][A-Z0-9_]*$|<[-\w ]+>`)
	// An annotation may be a template for the tool that reads it.
	placeholderInAnnotation = regexp.MustCompile(`[$][{][A-Z_][A-Z0-9_]*([-:=][^}]*)?[}]|[{](tenant|namespace)[}]`)
)

// addPlaceholders looks at the fields whose schema admits any text, except those that hold a secret or an add-on's own files.
func (f *findings) addPlaceholders(spec *v1alpha1.UserConfigSpec) {
	check := func(pattern *regexp.Regexp, field, text string) {
		if !strings.ContainsAny(text, "${<") {
			return
		}
		if found := pattern.FindString(text); found == "{tenant}" || found == "{namespace}" {
			f.add(v1alpha1.WarningPlaceholderLeft, "%s has %s, which is filled in only in policy and policyWarn. Write the name out, in each tenant's own spec", field, found)
		} else if found != "" {
			f.add(v1alpha1.WarningPlaceholderLeft, "%s has %.60q, which is used as it is written. Fill it in before you apply", field, found)
		}
	}
	checkAnnotations := func(field string, annotations map[string]v1alpha1.AnnotationValue) {
		for _, key := range slices.Sorted(maps.Keys(annotations)) {
			check(placeholderInAnnotation, field+".annotations."+key, string(annotations[key]))
		}
	}
	check(placeholder, "identity.contact", spec.Identity.Contact)
	check(placeholder, "identity.subject.name", cmp.Or(spec.Identity.Subject, &v1alpha1.Subject{}).Name)
	for _, member := range spec.Members {
		check(placeholder, "a member's name", member.Name)
	}
	if spec.Namespace != nil {
		checkAnnotations("namespace", spec.Namespace.Annotations)
	}
	for _, account := range spec.ServiceAccounts {
		checkAnnotations("serviceAccounts["+string(account.Name)+"]", account.Annotations)
	}
	for _, secret := range spec.Secrets {
		external := secret.ExternalSecret
		if external == nil {
			continue
		}
		vault, account := cmp.Or(external.Vault, &v1alpha1.VaultOptions{}), cmp.Or(external.ServiceAccountRef, &v1alpha1.ServiceAccountRef{})
		for _, text := range append([]string{external.Endpoint, external.SecretPath, external.Property, account.Role, vault.AuthPath, vault.Mount, vault.Namespace}, account.Audiences...) {
			check(placeholder, "the secret "+secret.Name, text)
		}
	}
}
