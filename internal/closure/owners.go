package closure

import (
	"bytes"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Whoever changes a field becomes its owner. Unless the former owner gets it back, its server-side apply can no longer remove a rule or a subject.
var closedFields = fieldpath.NewSet(fieldpath.MakePathOrDie("subjects"), fieldpath.MakePathOrDie("spec", "ingress"), fieldpath.MakePathOrDie("spec", "egress"))

func fieldsOf(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	fields := fieldpath.NewSet()
	if entry.FieldsV1 != nil {
		_ = fields.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())) // The API server wrote it.
	}
	return fields
}

func withFields(entry metav1.ManagedFieldsEntry, fields *fieldpath.Set) metav1.ManagedFieldsEntry {
	encoded, _ := fields.ToJSON() // A set of field names encodes.
	entry.FieldsV1 = &metav1.FieldsV1{}
	entry.FieldsV1.SetRawBytes(encoded)
	return entry
}

func isOurs(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == v1alpha1.FieldManager }

// owners returns others' entries, cut down to the fields that a quarantine takes.
func (o Object) owners() (owners []metav1.ManagedFieldsEntry) {
	for _, entry := range o.Metadata.ManagedFields {
		if owned := fieldsOf(entry).Intersection(closedFields); !owned.Empty() && !isOurs(entry) {
			owners = append(owners, withFields(entry, owned))
		}
	}
	return owners
}

// handedBack returns the object's entries without ours, and with the owners' fields.
func (o Object) handedBack(owners []metav1.ManagedFieldsEntry) []metav1.ManagedFieldsEntry {
	type identity struct {
		manager   string
		operation metav1.ManagedFieldsOperationType
	}
	entries, places := slices.DeleteFunc(slices.Clone(o.Metadata.ManagedFields), isOurs), map[identity]int{}
	for i, entry := range entries {
		places[identity{entry.Manager, entry.Operation}] = i
	}
	for _, owner := range owners {
		if i, found := places[identity{owner.Manager, owner.Operation}]; found {
			entries[i] = withFields(entries[i], fieldsOf(entries[i]).Union(fieldsOf(owner)))
		} else {
			entries = append(entries, owner)
		}
	}
	return entries
}
