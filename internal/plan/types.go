// Package plan says what the manager would do about a change to our resources.
// It admits with the API server's code and renders with the manager's.
package plan

import (
	"encoding/json"
	"time"

	"github.com/zoperator/zoperator/internal/impact"
	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/object"
)

// Plan is the whole answer. Its JSON form is public.
type Plan struct {
	Valid  bool                `json:"valid"`
	Errors []manifests.Problem `json:"errors"`
	// FromErrors are in the former manifests. What they are about is planned as if it were new.
	FromErrors []manifests.Problem `json:"fromErrors,omitzero"`
	Summary    Summary             `json:"summary"`
	// Shared lists the profiles, add-ons, templates and role extensions that are created, changed or deleted.
	Shared []Object `json:"shared"`
	// Tenants lists, by name, those with a change or a warning.
	Tenants []Tenant `json:"tenants"`
	// Kept lists what was set in the cluster, is not in the files, and stays.
	Kept []Kept `json:"kept,omitempty"`
	// Declared is set if Options.Declare names a tenant.
	Declared *Declared `json:"-"`
	// Warnings are about the input, or about what could not be checked.
	Warnings []Warning `json:"warnings,omitempty"`
}

// Kept is the part of one object that applying leaves in place.
type Kept struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Fields have their values in To.
	Fields []Change `json:"fields"`
}

// Summary counts tenants by their action.
type Summary struct {
	Create    int `json:"create"`
	Update    int `json:"update"`
	Delete    int `json:"delete"`
	Unchanged int `json:"unchanged"`
	Warnings  int `json:"warnings"`
	// DeletedNamespaces would go with all in them, at once or after a grace period.
	DeletedNamespaces []string `json:"deletedNamespaces"`
	// UnlessAdopted are those among them whose Deletion says so.
	UnlessAdopted []string `json:"unlessAdopted,omitempty"`
}

// Action is what happens to a tenant, a namespace or an object.
type Action string

// The actions.
const (
	Create    Action = "create"
	Update    Action = "update"
	Delete    Action = "delete"
	Unchanged Action = "unchanged"
	// Release leaves an object in place, but no longer managed.
	Release Action = "release"
	// Drop ends all access to a further namespace, and keeps all else in it.
	Drop Action = "drop"
)

// Tenant is what happens to one tenant. Its Namespace, Deletion, guard, Objects and Access are those of home.
type Tenant struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Action    Action `json:"action"`
	// Deletion is set when the UserConfig is deleted and has a namespace.
	Deletion *Deletion `json:"deletion,omitempty"`
	// Guarded says that the namespace is under the guard afterwards.
	Guarded bool `json:"guarded,omitempty"`
	// GuardBegins says that it is this plan which turns the guard on.
	GuardBegins bool `json:"guardBegins,omitempty"`
	// Settings are changes to fields that show in no object.
	Settings []Change `json:"settings,omitempty"`
	Objects  []Object `json:"objects,omitempty"`
	Access   []Access `json:"access,omitempty"`
	// Namespaces lists the further ones that change.
	Namespaces []Namespace `json:"namespaces,omitempty"`
	// Budget has one entry for each key, unless the budget cannot be divided.
	Budget   []Division `json:"budget,omitempty"`
	Sleep    []Sleep    `json:"sleep,omitempty"`
	Warnings []Warning  `json:"warnings,omitempty"`

	tightenings []impact.Change
	// outside has its templates' objects beyond home.
	outside []object.Ref
}

// Namespace is what happens to one of a tenant's namespaces.
type Namespace struct {
	// Name is that of its entry or its request.
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Action    Action `json:"action"`
	// Deletion is set with the actions Delete and Release.
	Deletion    *Deletion `json:"deletion,omitempty"`
	Guarded     bool      `json:"guarded,omitempty"`
	GuardBegins bool      `json:"guardBegins,omitempty"`
	Objects     []Object  `json:"objects,omitempty"`
	Access      []Access  `json:"access,omitempty"`
}

// Division is how one key of a budget is divided.
type Division struct {
	Resource string `json:"resource"`
	Hard     string `json:"hard"`
	// Pooled says that the amounts are only the limits of the moment.
	Pooled bool    `json:"pooled,omitempty"`
	Shares []Share `json:"shares"`
	// SelfService is for all requested namespaces together, whether or not they exist.
	SelfService string `json:"selfService,omitempty"`
}

// Share is a namespace's part of a Division.
type Share struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Amount    string `json:"amount"`
	Dropped   bool   `json:"dropped,omitempty"`
	Reserved  string `json:"reserved,omitempty"`
	// Ceiling is set only in a pooled budget.
	Ceiling string `json:"ceiling,omitempty"`
}

// Deletion is what becomes of a namespace that its tenant leaves.
type Deletion struct {
	DeletesNamespace bool   `json:"deletesNamespace"`
	GracePeriod      string `json:"gracePeriod,omitempty"`
	// UnlessUnused says that the period is the default, which an unused namespace does not get.
	UnlessUnused bool `json:"unlessUnused,omitempty"`
	// EndsAccess is set for a namespace that stays without its members.
	EndsAccess bool `json:"endsAccess,omitempty"`
	// KeptWhile says what keeps a namespace that would be deleted.
	KeptWhile string `json:"keptWhile,omitempty"`
	// TakenBy names the tenant that takes the namespace over, whose part of the plan shows what changes in it.
	TakenBy string `json:"takenBy,omitempty"`
	// UnlessAdopted says that the files cannot tell: a namespace that was adopted stays.
	UnlessAdopted bool `json:"unlessAdopted,omitempty"`
}

// Object is what happens to one object.
type Object struct {
	Action Action `json:"action"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	// Namespace is set for a template's object that is in another namespace, and is - for one that is cluster-scoped.
	Namespace string   `json:"namespace,omitempty"`
	Changes   []Change `json:"changes,omitempty"`
	// Held says that this waits until the tenant is resumed.
	Held bool `json:"held,omitempty"`
	// Manifest is the object as declared, with secrets hidden. Only Options.Manifests fills it.
	Manifest json.RawMessage `json:"manifest,omitempty"`
}

// Change is one field's, with its values in JSON. One is empty if the field comes or goes.
type Change struct {
	Path string `json:"path"`
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// Access is a right that a subject gains or loses.
type Access struct {
	Gained bool `json:"gained"`
	// Kind is User, Group or ServiceAccount; the last one's Name is namespace/name.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Either Role is set, or Verbs and Resource. The Role of an extension or a member's clusterRole is role:<ClusterRole>.
	Role     string    `json:"role,omitempty"`
	Verbs    []string  `json:"verbs,omitempty"`
	Resource string    `json:"resource,omitempty"`
	Until    time.Time `json:"until,omitzero"`
	// Via is the service account, as namespace/name, that has the right and that the subject can act as.
	Via string `json:"via,omitempty"`
	// Held says that this waits until the tenant is resumed.
	Held bool `json:"held,omitempty"`
}

// Warning is about a spec that is valid, but will hurt.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// HasChanges reports whether applying would change anything.
func (p *Plan) HasChanges() bool {
	return len(p.Shared) > 0 || p.Summary.Create+p.Summary.Update+p.Summary.Delete > 0
}

// Refused returns the plan for input that is not valid.
func Refused(problems []manifests.Problem) *Plan {
	return &Plan{Errors: problems, Summary: Summary{DeletedNamespaces: []string{}}, Shared: []Object{}, Tenants: []Tenant{}}
}

func objectOf(action Action, ref object.Ref, held bool) Object {
	return Object{Action: action, Kind: ref.Kind.Name(), Name: ref.Name, Namespace: ref.Namespace, Held: held}
}
