package resolve

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/lenient"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// largestSnapshots is for all of a namespace's profiles together, and leaves room among its 256 KiB of annotations.
const largestSnapshots = 128 << 10

// stack is the profiles of one namespace, the lowest first.
type stack struct {
	profiles []stacked
	// problem is about the first profile that is unavailable.
	problem *object.Health
	// incomplete says that one of them has never been applied to the namespace, or cannot be read in full.
	incomplete bool
	// undecodable says which part of which profile could not be read, if any.
	undecodable string
	// atLeast has the deletion settings of profiles that may hold, though they are not among the others.
	atLeast v1alpha1.TenantProfileSpec
}

type stacked struct {
	name string
	spec *v1alpha1.TenantProfileSpec
	// encoded is what the namespace is to record of it, if anything.
	encoded string
	// recorded says that the spec is the record's, and so has only the names of its add-ons.
	recorded bool
	// onlyLimits says that the profile, or the template that named it, does not exist, so that its members only limit what the others give.
	onlyLimits bool
	// upper says that an entry or the template names it, so that it lies above the tenant's spec.
	upper bool
	// single says that it belongs in the annotation of spec.profile.
	single bool
}

// stackOf takes a profile as last applied in place of one that is unavailable, so that its guardrails and content stay.
// The upper ones are those of a further namespace's last layer.
func stackOf(config *v1alpha1.UserConfig, known *Profiles, previous tenancy.Record, upper ...v1alpha1.ObjectName) stack {
	// As a rule the record says just what the profiles do, and need not be decoded.
	s := stackOver(config, known, recordedProfiles{}, upper)
	if single, others := s.record(); previous.Profile == "" && previous.Profiles == "" ||
		s.problem == nil && !s.incomplete && single == previous.Profile && others == previous.Profiles {
		return s
	}
	return stackOver(config, known, readProfiles(previous), upper)
}

func stackOver(config *v1alpha1.UserConfig, known *Profiles, recorded recordedProfiles, upper []v1alpha1.ObjectName) (s stack) {
	named := config.SpecProfiles()
	for _, name := range upper {
		named = append(named, string(name))
	}
	named = lastOfEach(named)
	if s.incomplete = known != nil && known.unread; len(named)+len(recorded.all)+len(known.Defaults()) == 0 {
		return s
	}
	// The order of default profiles is an accident of their names, so a live one wins over what is left of another.
	var remains []string
	for _, last := range recorded.all {
		if known.lacksDefault(last) {
			remains = append(remains, string(last.Name))
		}
	}
	slices.Sort(remains)
	defaults := slices.DeleteFunc(slices.Concat(slices.Compact(remains), known.Defaults()), func(name string) bool { return slices.Contains(named, name) })
	all := slices.Concat(defaults, named)
	// One that has grown must leave each later one the room that it has.
	room := largestSnapshots
	for _, name := range all {
		room -= recorded.find(name).size
	}
	lowestNamed := 0
	for i, name := range all {
		room += recorded.find(name).size
		s.add(config, known, name, recorded.find(name), room)
		if top := len(s.profiles) - 1; top >= 0 && s.profiles[top].name == name {
			room, s.profiles[top].single = room-len(s.profiles[top].encoded), name == string(config.Spec.Profile)
			s.profiles[top].upper = slices.Contains(upper, v1alpha1.ObjectName(name))
		}
		if i < len(defaults) {
			lowestNamed = len(s.profiles)
		}
	}
	if s.incomplete {
		s.profiles = slices.Insert(s.profiles, lowestNamed, s.former(recorded)...)
	}
	return s
}

func (s *stack) add(config *v1alpha1.UserConfig, known *Profiles, name string, last snapshot, room int) {
	switch profile := known.find(name); {
	case profile.TenantProfile != nil && lenient.Lost(profile) != nil:
		s.addUndecodable(profile.TenantProfile, last)
	case profile.TenantProfile != nil && len(profile.encoded()) <= room:
		s.profiles = append(s.profiles, stacked{name: name, spec: &profile.Spec, encoded: profile.encoded()})
	case profile.TenantProfile != nil:
		s.keepAtLeast(&profile.Spec)
		one := asRecorded(last)
		one.spec.Members = profile.Spec.Members // Whoever it no longer lists must go all the same.
		s.addUnavailable(name, last, one, "is larger than 128 KiB without its add-ons, together with the tenant's other profiles", "what it gave stays as it was", "Make them smaller")
	case known != nil && known.unread:
		s.addUnavailable(name, last, asRecorded(last), "could not be read", "what it gave stays as it was", "Check the API server")
	default:
		one, remedy := asRecorded(last), "Create it again: as it was to restore it, or with default: false to withdraw it"
		if one.onlyLimits = true; slices.Contains(config.NamedProfiles(), name) {
			remedy = "Create it, or change " + fieldOf(config, name)
		}
		s.addUnavailable(name, last, one, "does not exist", "its members have lost their access, and all else that it gave stays", remedy)
	}
}

// lastOfEach leaves a profile that is named twice in its later place.
func lastOfEach(names []string) (distinct []string) {
	for i, name := range names {
		if !slices.Contains(names[i+1:], name) {
			distinct = append(distinct, name)
		}
	}
	return distinct
}

func fieldOf(config *v1alpha1.UserConfig, name string) string {
	switch entry := slices.IndexFunc(config.Spec.Namespaces, func(entry v1alpha1.NamespaceEntry) bool {
		return slices.Contains(entry.Profiles, v1alpha1.ObjectName(name))
	}); {
	case name == string(config.Spec.Profile):
		return "spec.profile"
	case slices.Contains(config.SpecProfiles(), name):
		return "spec.profiles"
	case entry >= 0:
		return "spec.namespaces[" + config.Spec.Namespaces[entry].Name + "].profiles"
	default:
		return "spec.selfService.template.profiles"
	}
}

// split returns the profiles below the tenant's spec, and those above it.
func (s stack) split() (lower, upper []stacked) {
	if first := slices.IndexFunc(s.profiles, func(one stacked) bool { return one.upper }); first >= 0 {
		return s.profiles[:first], s.profiles[first:]
	}
	return s.profiles, nil
}

// upperDeletion returns the deletion settings of the upper profiles, which count as the last layer's own.
func (s stack) upperDeletion() (policy v1alpha1.DeletionPolicy, grace v1alpha1.Duration) {
	_, upper := s.split()
	for _, one := range upper {
		policy, grace = cmp.Or(one.spec.DeletionPolicy, policy), cmp.Or(one.spec.DeletionGracePeriod, grace)
	}
	return policy, grace
}

func asRecorded(last snapshot) stacked {
	return stacked{name: string(last.Name), spec: &last.Spec, encoded: last.encode(), recorded: true}
}

func unavailable(name, cause, effect, remedy string) *object.Health {
	return new(object.Failed(v1alpha1.ReasonProfileUnavailable, "TenantProfile/%s: %s, so %s. %s", name, cause, effect, remedy))
}

func (s *stack) addUnavailable(name string, last snapshot, standIn stacked, cause, effect, remedy string) {
	if last.Name != "" && !last.Partial {
		s.profiles, s.problem = append(s.profiles, standIn), cmp.Or(s.problem, unavailable(name, cause, effect, remedy))
		return
	}
	// One that was never applied holds up the most, so the status is about that.
	s.incomplete, s.problem = true, unavailable(name, cause, "no access is granted and no guardrail is changed", remedy)
}

// addUndecodable lets what is left of a profile revoke. That is not recorded, since it is not whole.
func (s *stack) addUndecodable(profile *v1alpha1.TenantProfile, last snapshot) {
	one := stacked{name: profile.Name, spec: new(profile.Spec)}
	if last.Name != "" {
		one.encoded = last.encode()
	}
	if slices.ContainsFunc(lenient.Lost(profile), concernsDeletion) {
		one.spec.DeletionPolicy = v1alpha1.DeletionPolicyRetain
	}
	s.profiles, s.incomplete = append(s.profiles, one), true
	s.undecodable = cmp.Or(s.undecodable, "The TenantProfile "+profile.Name+" "+lenient.Describe(profile))
}

// former returns the profiles that the tenant no longer has, with only their deletion settings, which hold while those in their place are not known.
func (s *stack) former(recorded recordedProfiles) (former []stacked) {
	for _, last := range recorded.all {
		if !slices.ContainsFunc(s.profiles, func(one stacked) bool { return one.name == string(last.Name) }) {
			last.Spec, last.Partial = v1alpha1.TenantProfileSpec{DeletionPolicy: last.Spec.DeletionPolicy, DeletionGracePeriod: last.Spec.DeletionGracePeriod}, true
			s.keepAtLeast(&last.Spec)
			former = append(former, asRecorded(last))
		}
	}
	return former
}

func (s *stack) keepAtLeast(spec *v1alpha1.TenantProfileSpec) {
	s.atLeast.DeletionPolicy = cmp.Or(s.atLeast.DeletionPolicy, spec.DeletionPolicy)
	s.atLeast.DeletionGracePeriod = longer(s.atLeast.DeletionGracePeriod, spec.DeletionGracePeriod)
}

// longer prefers one that does not parse, since that keeps the data.
func longer(a, b v1alpha1.Duration) v1alpha1.Duration {
	first, errFirst := a.Parse()
	second, errSecond := b.Parse()
	if errFirst == nil && (errSecond != nil || second > first) {
		return b
	}
	return a
}

// record returns the two annotations that hold the stack.
func (s stack) record() (single, others string) {
	var list []string
	for _, one := range s.profiles {
		if one.single {
			single = one.encoded
		} else if one.encoded != "" {
			list = append(list, one.encoded)
		}
	}
	if list != nil {
		others = "[" + strings.Join(list, ",") + "]"
	}
	return single, others
}

// withDeletion returns the spec with the profiles' deletion settings where it has none of its own.
func (s stack) withDeletion(own *v1alpha1.UserConfigSpec) *v1alpha1.UserConfigSpec {
	policy, grace := s.atLeast.DeletionPolicy, v1alpha1.Duration("")
	for _, one := range s.profiles {
		policy, grace = cmp.Or(one.spec.DeletionPolicy, policy), cmp.Or(one.spec.DeletionGracePeriod, grace)
	}
	spec := new(*own)
	spec.DeletionPolicy = cmp.Or(spec.DeletionPolicy, policy)
	spec.DeletionGracePeriod = cmp.Or(spec.DeletionGracePeriod, longer(grace, s.atLeast.DeletionGracePeriod))
	return spec
}

// certain leaves out the profiles that exist, or may, but are known only from the record.
func (s stack) certain() stack {
	return stack{profiles: slices.DeleteFunc(slices.Clone(s.profiles), func(one stacked) bool { return one.recorded && !one.onlyLimits })}
}

// deletedDefaults returns the part of a record that a new namespace of the tenant must go by too, since no profile says so any more.
func deletedDefaults(home tenancy.Record, known *Profiles) tenancy.Record {
	var kept stack
	for _, last := range readProfiles(home).all {
		if known.lacksDefault(last) {
			last.Spec.Addons = nil
			kept.profiles = append(kept.profiles, asRecorded(last))
		}
	}
	_, others := kept.record()
	return tenancy.Record{Profiles: others}
}

// recordIfHeld is empty for a namespace that is not the tenant's yet, whose annotations anyone may have written.
func recordIfHeld(claim tenancy.Claim, namespace *corev1.Namespace) tenancy.Record {
	if !claim.Held() {
		return tenancy.Record{}
	}
	return tenancy.Read(namespace)
}
