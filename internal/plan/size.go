package plan

import "fmt"

// mostBytes bounds a plan, which the size of its input does not: a profile or an add-on shows again in each namespace that has it.
const mostBytes = 192 << 20

// entryBytes is what a line of a plan takes beside its text.
const entryBytes = 128

var errTooLarge = fmt.Errorf("the plan is larger than the limit of %d MiB; plan fewer tenants at a time, or use -o text, which leaves out the manifests", mostBytes>>20)

// mostNamespaces bounds the work, since an entry of a few bytes costs as much to plan as a tenant.
const mostNamespaces = 100_000

var errTooManyNamespaces = fmt.Errorf("the tenants declare more than the limit of %d namespaces; plan fewer tenants at a time", mostNamespaces)

func (w World) countNamespaces() (count int) {
	for _, tenant := range w.Tenants {
		count += 1 + len(tenant.Spec.Namespaces)
	}
	return count
}

// size is about what the tenant's part of the plan takes in memory.
func (t Tenant) size() int64 {
	size := sizeOfChanges(t.Settings) + sizeOfContent(t.Objects, t.Access)
	for _, further := range t.Namespaces {
		size += entryBytes + sizeOfContent(further.Objects, further.Access)
	}
	for _, division := range t.Budget {
		size += entryBytes*(1+len(division.Shares)) + len(division.Resource)
	}
	for _, warning := range t.Warnings {
		size += entryBytes + len(warning.Message)
	}
	return int64(size)
}

func sizeOfContent(objects []Object, rights []Access) (size int) {
	for _, object := range objects {
		size += entryBytes + len(object.Name) + len(object.Manifest) + sizeOfChanges(object.Changes)
	}
	for _, access := range rights {
		size += entryBytes + len(access.Name)
	}
	return size
}

func sizeOfChanges(changes []Change) (size int) {
	for _, change := range changes {
		size += entryBytes + len(change.Path) + len(change.From) + len(change.To)
	}
	return size
}
