package tenancy

import "github.com/zoperator/zoperator/api/v1alpha1"

// Budget is what members, who may not read the UserConfig, can know of its budget.
type Budget struct {
	Hard   v1alpha1.Quota `json:"hard"`
	Pooled bool           `json:"pooled,omitempty"`
	// Reserved is this namespace's.
	Reserved v1alpha1.Quota `json:"reserved,omitempty"`
}

// Deferred names the caps that an upgrade would have been the first to enforce. They wait for as long as the spec has that digest.
type Deferred struct {
	Spec string   `json:"spec"`
	Caps []string `json:"caps"`
}
