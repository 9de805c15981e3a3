package cli

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/fleet"
	"github.com/zoperator/zoperator/internal/textfile"
)

// nameSideEffects is for a tenant as it is before the command changes it.
func nameSideEffects(cmd *cobra.Command, tenant *v1alpha1.UserConfig, wanted *v1alpha1.Quarantine) {
	if !tenant.Quarantined() {
		return
	}
	for _, entry := range tenant.ManagedFields {
		if entry.Manager != v1alpha1.QuarantineFieldManager && entry.Manager != v1alpha1.FieldManager && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:quarantine"`)) {
			warn(cmd, "spec.quarantine was set by "+entry.Manager+". If that applies a file, its next apply can undo this. Change the file too")
		}
	}
	if wanted == nil {
		repeatWarnings(cmd, tenant, v1alpha1.WarningDeletionDue, "the quarantine no longer holds back this deletion: ")
		return
	}
	gone := slices.DeleteFunc(slices.Clone(tenant.Spec.Quarantine.Responders), func(old v1alpha1.Member) bool {
		return slices.ContainsFunc(wanted.Responders, func(next v1alpha1.Member) bool {
			return next.Kind == old.Kind && next.Name == old.Name && next.Namespace == old.Namespace
		})
	})
	if len(gone) > 0 {
		warn(cmd, "these are no longer responders: "+respondersOf(&v1alpha1.Quarantine{Responders: gone}))
	}
}

func repeatWarnings(cmd *cobra.Command, tenant *v1alpha1.UserConfig, reason, prefix string) {
	for _, warning := range tenant.Status.Warnings {
		if warning.Reason == reason {
			warn(cmd, prefix+warning.Message)
		}
	}
}

func nameOpenings(cmd *cobra.Command, api client.Reader, tenant *v1alpha1.UserConfig) {
	openings, err := fleet.Openings(cmd.Context(), api, tenant)
	for _, opening := range openings {
		warn(cmd, "not closed: "+opening)
	}
	if err != nil {
		warn(cmd, "could not look for all that stays open: "+err.Error())
	}
}

func nameForeignSaves(cmd *cobra.Command, api client.Reader, tenant *v1alpha1.UserConfig) {
	objects, err := fleet.ForeignSaves(cmd.Context(), api, tenant)
	for _, object := range objects {
		warn(cmd, "not given back: "+object+" has the annotation "+v1alpha1.AnnotationSaved+" from before a restore or a replaced Namespace, or a member forged it. Apply the object again if you trust it")
	}
	if err != nil {
		warn(cmd, "could not look for all that is not given back: "+err.Error())
	}
}

func outcomeOf(tenant *v1alpha1.UserConfig) string {
	var lines []string
	if quarantine := tenant.Spec.Quarantine; quarantine != nil {
		lines = []string{fmt.Sprintf("%s is in quarantine. Namespaces: %d. Responders: %s.", tenant.Name, len(tenant.Status.Namespaces), respondersOf(quarantine))}
	} else {
		lines = []string{"The quarantine of " + tenant.Name + " is lifted."}
		if tenant.Paused() {
			lines = append(lines, "The tenant is paused, so its members get no access and its pods no traffic until it is resumed.")
		}
		for _, ns := range tenant.Status.Namespaces {
			if ns.State == v1alpha1.NamespaceDropped {
				lines = append(lines, "The dropped namespace "+ns.Namespace+" has no traffic until its entry is back.")
			}
		}
	}
	if ready := statusOf(tenant).ready(); ready.Status != metav1.ConditionTrue {
		lines = append(lines, "It is not ready: "+ready.Message)
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(textfile.Printable(line) + "\n")
	}
	return text.String()
}

func respondersOf(quarantine *v1alpha1.Quarantine) string {
	var names []string
	for _, responder := range quarantine.Responders {
		names = append(names, fmt.Sprintf("%s %s (%s%s)", responder.Kind, strings.TrimPrefix(responder.Namespace+"/"+responder.Name, "/"), responder.Role, responder.ClusterRole))
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, ", ")
}
