package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/internal/textfile"
)

// remarks names what is unusual about a tenant.
func (s tenantStatus) remarks() string {
	var remarks []string
	if s.Quarantine != nil {
		remarks = append(remarks, "Quarantined")
	}
	if s.Frozen {
		remarks = append(remarks, "Frozen")
	}
	if s.Paused {
		remarks = append(remarks, "Paused")
	}
	if asleep := len(s.asleep()); asleep > 0 {
		remarks = append(remarks, fmt.Sprintf("%d of %d namespaces asleep", asleep, len(s.Status.Namespaces)))
	}
	for _, warning := range s.Status.Warnings {
		if !slices.Contains(remarks, warning.Reason) {
			remarks = append(remarks, warning.Reason)
		}
	}
	return strings.Join(remarks, ", ")
}

func (s tenantStatus) asleep() []v1alpha1.NamespaceStatus {
	return slices.DeleteFunc(slices.Clone(s.Status.Namespaces), func(listed v1alpha1.NamespaceStatus) bool {
		return listed.Sleep == nil || listed.Sleep.Until.Time.Before(time.Now())
	})
}

func statusTable(all []tenantStatus) string {
	var text strings.Builder
	text.WriteString("NAME\tNAMESPACE\tSTATE\tREADY\tREASON\tAGE\tMESSAGE\n")
	for _, s := range all {
		ready := s.ready()
		if remarks := s.remarks(); ready.Status == metav1.ConditionTrue {
			ready.Message = remarks
		} else if remarks != "" {
			ready.Message = remarks + ": " + ready.Message
		}
		fmt.Fprintf(&text, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", s.Name, cmp.Or(s.Status.Namespace, "-"), s.Status.State, ready.Status, ready.Reason,
			duration.HumanDuration(time.Since(s.Created.Time)), textfile.Printable(ready.Message))
	}
	return text.String()
}

func keptTable(all []tenancy.Kept) string {
	rows := [][]string{{"KEPT NAMESPACE", "TENANT", "STATE", "DELETED AFTER"}}
	for _, kept := range all {
		deadline := timeCell(kept.DeleteAfter)
		if left := time.Until(kept.DeleteAfter); left > 0 {
			deadline += " (in " + duration.HumanDuration(left) + ")"
		} else if deadline != "" {
			deadline += " (due)"
		}
		rows = append(rows, []string{kept.Namespace, kept.Tenant, kept.State, deadline})
	}
	return asTable(rows)
}
