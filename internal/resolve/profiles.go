package resolve

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/lenient"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Profiles is a cluster's TenantProfiles at one moment. A nil one has none.
type Profiles struct {
	byName map[string]knownProfile
	// defaults is sorted.
	defaults []string
	// unread says that they could not be listed, so any default may be missing.
	unread bool
	// withdrawn, if it is set, reports whether a profile was last seen with default: false, also if it has been deleted since.
	withdrawn func(name string) bool
}

type knownProfile struct {
	*v1alpha1.TenantProfile
	// encoded is its snapshot, which all its tenants' namespaces record.
	encoded func() string
}

// NewProfiles keeps the profiles, which must not be changed afterwards. It passes over a nil one.
func NewProfiles(profiles ...*v1alpha1.TenantProfile) *Profiles {
	known := &Profiles{byName: make(map[string]knownProfile, len(profiles))}
	for _, profile := range profiles {
		if profile == nil {
			continue
		}
		known.byName[profile.Name] = knownProfile{profile, sync.OnceValue(snapshotOf(profile).encode)}
		if profile.Spec.Default || slices.Contains(lenient.Lost(profile), "spec.default") {
			known.defaults = append(known.defaults, profile.Name)
		}
	}
	slices.Sort(known.defaults)
	return known
}

// UnreadProfiles stands in for profiles that could not be listed.
func UnreadProfiles() *Profiles { return &Profiles{unread: true} }

// Withdrawn returns the profiles with a way to tell those that were last seen not to be defaults.
func (p *Profiles) Withdrawn(withdrawn func(name string) bool) *Profiles {
	known := *p
	known.withdrawn = withdrawn
	return &known
}

// lacksDefault reports whether a recorded profile is a default one that has gone without being withdrawn.
func (p *Profiles) lacksDefault(last snapshot) bool {
	name := string(last.Name)
	return last.Spec.Default && p.Get(name) == nil && (p == nil || p.withdrawn == nil || !p.withdrawn(name))
}

// Count says how many there are.
func (p *Profiles) Count() int {
	if p == nil {
		return 0
	}
	return len(p.byName)
}

// Get returns nil if there is no profile of that name.
func (p *Profiles) Get(name string) *v1alpha1.TenantProfile { return p.find(name).TenantProfile }

func (p *Profiles) find(name string) knownProfile {
	if p == nil {
		return knownProfile{}
	}
	return p.byName[name]
}

// Defaults names, in order, the profiles that every tenant gets.
func (p *Profiles) Defaults() []string {
	if p == nil {
		return nil
	}
	return slices.Clip(p.defaults)
}

// Of returns those of the tenant's profiles that exist, the default ones first.
func (p *Profiles) Of(config *v1alpha1.UserConfig) (found []*v1alpha1.TenantProfile) {
	for _, name := range append(p.Defaults(), config.NamedProfiles()...) {
		if profile := p.Get(name); profile != nil {
			found = append(found, profile)
		}
	}
	return found
}

func (p *Profiles) membersOf(names []v1alpha1.ObjectName) (members []v1alpha1.Member) {
	for _, name := range names {
		if profile := p.Get(string(name)); profile != nil {
			members = append(members, profile.Spec.Members...)
		}
	}
	return members
}

// snapshot is a profile as the namespace records it. Of its add-ons it keeps only the names.
type snapshot struct {
	Name v1alpha1.ObjectName        `json:"name"`
	Spec v1alpha1.TenantProfileSpec `json:"spec"`
	// Partial says that only its deletion settings were kept, so that it cannot stand in for the profile.
	Partial bool `json:"partial,omitempty"`
	// size is what it takes in the record that it was read from.
	size int
}

func snapshotOf(profile *v1alpha1.TenantProfile) snapshot {
	recorded := snapshot{Name: v1alpha1.ObjectName(profile.Name), Spec: profile.Spec}
	recorded.Spec.Addons = nil
	for _, entry := range profile.Spec.Addons {
		recorded.Spec.Addons = append(recorded.Spec.Addons, v1alpha1.Addon{Name: entry.Name})
	}
	return recorded
}

func (s snapshot) encode() string {
	encoded, _ := json.Marshal(s) // It was decoded from JSON.
	return string(encoded)
}

// recordedProfiles is what a namespace records of its profiles. What is garbled is nothing.
type recordedProfiles struct{ all []snapshot }

func readProfiles(record tenancy.Record) (recorded recordedProfiles) {
	var single snapshot
	if record.Profile != "" && json.Unmarshal([]byte(record.Profile), &single) == nil {
		recorded.all = []snapshot{single}
	}
	var others []snapshot
	if record.Profiles != "" && json.Unmarshal([]byte(record.Profiles), &others) == nil {
		recorded.all = append(recorded.all, others...)
	}
	return recorded
}

// UnmarshalJSON notes the size.
func (s *snapshot) UnmarshalJSON(data []byte) error {
	type plain snapshot
	s.size = len(data)
	return json.Unmarshal(data, (*plain)(s))
}

// find returns one with no name if there is none.
func (r recordedProfiles) find(name string) snapshot {
	if i := slices.IndexFunc(r.all, func(one snapshot) bool { return string(one.Name) == name }); i >= 0 {
		return r.all[i]
	}
	return snapshot{}
}
