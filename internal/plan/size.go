package plan

import "fmt"

// mostBytes bounds a plan, which the size of its input does not: a profile or an add-on shows again in each tenant that has it.
const mostBytes = 192 << 20

// entryBytes is what a line of a plan takes beside its text.
const entryBytes = 128

var errTooLarge = fmt.Errorf("the plan is larger than the limit of %d MiB; plan fewer tenants at a time, or use -o text, which leaves out the manifests", mostBytes>>20)

// size is about what the tenant's part of the plan takes in memory.
func (t Tenant) size() int64 {
	size := sizeOfChanges(t.Settings)
	for _, object := range t.Objects {
		size += entryBytes + len(object.Name) + len(object.Manifest) + sizeOfChanges(object.Changes)
	}
	for _, access := range t.Access {
		size += entryBytes + len(access.Name)
	}
	for _, warning := range t.Warnings {
		size += entryBytes + len(warning.Message)
	}
	return int64(size)
}

func sizeOfChanges(changes []Change) (size int) {
	for _, change := range changes {
		size += entryBytes + len(change.Path) + len(change.From) + len(change.To)
	}
	return size
}
