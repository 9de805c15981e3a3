package tenancy

import (
	"encoding/json"

	"github.com/zoperator/zoperator/internal/object"
)

// Templated is what a record says of an object that comes from a template, to go by while that is missing or broken.
type Templated struct {
	Template  string `json:"template"`
	Guardrail bool   `json:"guardrail,omitempty"`
	// Members and Namespaces say which of these the object reads.
	Members    bool `json:"members,omitempty"`
	Namespaces bool `json:"namespaces,omitempty"`
}

// IsAccess reports whether the object must follow revocations.
func (t Templated) IsAccess() bool { return t.Members || t.Namespaces }

// Reads sums up what the namespace's objects read.
func (r Record) Reads() (all Templated) {
	for _, one := range r.Templated {
		all.Members, all.Namespaces = all.Members || one.Members, all.Namespaces || one.Namespaces
	}
	return all
}

// readTemplated takes what is garbled for nothing.
func readTemplated(encoded string) map[object.Ref]Templated {
	var byID map[string]Templated
	if encoded == "" || json.Unmarshal([]byte(encoded), &byID) != nil {
		return nil
	}
	byRef := make(map[object.Ref]Templated, len(byID))
	for id, one := range byID {
		if ref, ok := object.ParseRef(id); ok && ref.Kind.Applied() {
			byRef[ref] = one
		}
	}
	return byRef
}

// encodeTemplated leaves out what the inventory no longer lists.
func (r Record) encodeTemplated() string {
	if len(r.Templated) == 0 {
		return ""
	}
	byID := map[string]Templated{}
	for _, ref := range r.Inventory {
		if one, found := r.Templated[ref]; found {
			byID[ref.ID()] = one
		}
	}
	return inJSON(byID)
}

// RightsPrefix begins the name of each ClusterRole that zoperator template rbac prints.
const RightsPrefix = "zoperator-rights-"
