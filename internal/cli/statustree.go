package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/internal/textfile"
)

// tree is text in sections, whose rows have tabs between their cells.
type tree struct{ strings.Builder }

// addSection leaves out a section that has no rows.
func addSection[T any](t *tree, title string, items []T, cells func(T) []string) {
	if len(items) > 0 {
		t.WriteString(textfile.Printable(title) + "\n")
	}
	for i, item := range items {
		row := cells(item)
		for k := range row {
			row[k] = textfile.Printable(row[k])
		}
		branch := map[bool]string{false: "├─ ", true: "└─ "}[i == len(items)-1]
		t.WriteString(branch + strings.TrimRight(strings.Join(row, "\t"), "\t") + "\n")
	}
}

func statusTree(s tenantStatus) string {
	t := &tree{}
	fmt.Fprintf(&t.Builder, "%s: %s, %s\n%s\n", s.Name, s.Status.State, s.ready().Reason, textfile.Printable(s.ready().Message))
	if s.Quarantine != nil {
		t.WriteString(textfile.Printable("The spec has a quarantine, for "+s.Quarantine.Reason+". Responders: "+respondersOf(s.Quarantine)) + "\n")
	}
	if s.Frozen {
		t.WriteString("The spec has frozen: true, which lets members only read\n")
	}
	if s.Paused {
		t.WriteString("The tenant is paused, so edits wait until it is resumed\n")
	}
	if len(s.Status.Namespaces) == 1 && s.Status.Namespaces[0].Guarded {
		t.WriteString("The namespace is under the guard\n")
	}
	if len(s.Status.Namespaces) == 1 && len(s.Status.Namespaces[0].Exceptions) > 0 {
		t.WriteString(textfile.Printable("Exceptions to the baseline: "+strings.Join(s.Status.Namespaces[0].Exceptions, ", ")) + "\n")
	}
	addSection(t, "Warnings", s.Status.Warnings, func(warning v1alpha1.Warning) []string { return []string{warning.Reason, warning.Message} })
	if len(s.Status.Namespaces) > 1 {
		addSection(t, "Namespaces", s.Status.Namespaces, namespaceRow)
	}
	addSection(t, "Asleep", s.asleep(), func(listed v1alpha1.NamespaceStatus) []string { return sleepCells(listed.Namespace, listed.Sleep) })
	if budget := s.Status.Budget; budget != nil {
		addSection(t, "Budget", slices.Sorted(maps.Keys(budget.Hard)), func(key string) []string {
			var notes []string
			if short := budget.Short[key]; short != "" {
				notes = append(notes, short+" short")
			}
			for _, share := range budget.Namespaces {
				if reserved := share.Reserved[key]; reserved != "" {
					notes = append(notes, reserved+" reserved for "+share.Namespace)
				}
			}
			return []string{key, cmp.Or(budget.Used[key], "0") + " of " + budget.Hard[key], strings.Join(notes, ", ")}
		})
	}
	addSection(t, "Objects", s.Status.Resources, func(resource v1alpha1.ResourceStatus) []string {
		name := resource.Kind + "/" + resource.Name
		if resource.Namespace != "" {
			name += " in " + resource.Namespace
		}
		return []string{name, string(resource.Status), resource.Message}
	})
	addSection(t, "Add-ons", s.Status.Addons, func(addon v1alpha1.AddonStatus) []string {
		return []string{addon.Name + " " + addon.Version, string(addon.Status), addon.Message}
	})
	t.addLive("", s.Access, s.Quota)
	for _, further := range s.Namespaces {
		t.addLive(" in "+further.Namespace, further.Access, further.Quota)
	}
	return t.String()
}

func namespaceRow(listed v1alpha1.NamespaceStatus) []string {
	notes := []string{string(listed.State)}
	if listed.Requested {
		notes = append(notes, "requested")
	}
	if listed.Guarded {
		notes = append(notes, "guarded")
	}
	if len(listed.Exceptions) > 0 {
		notes = append(notes, "exceptions: "+strings.Join(listed.Exceptions, " "))
	}
	if listed.DeletionHeld != "" {
		notes = append(notes, "kept only while "+listed.DeletionHeld)
	} else if listed.DeleteAfter != nil {
		notes = append(notes, "until "+listed.DeleteAfter.UTC().Format(time.RFC3339))
	}
	if listed.Message != "" {
		notes = append(notes, listed.Message)
	}
	return []string{listed.Name, listed.Namespace, strings.Join(notes, ", ")}
}

func (t *tree) addLive(where string, access []plan.Access, quota corev1.ResourceQuotaStatus) {
	addSection(t, "Access"+where, access, func(right plan.Access) []string { return []string{right.Kind + " " + right.Name, right.Right()} })
	addSection(t, "Quota"+where, slices.Sorted(maps.Keys(quota.Hard)), func(key corev1.ResourceName) []string {
		return []string{string(key), fmt.Sprintf("%s of %s", new(quota.Used[key]), new(quota.Hard[key]))}
	})
}
