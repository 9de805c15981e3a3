package hosts

import (
	"maps"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
)

// mostShared is how many shared names are named for one namespace.
const mostShared = 8

// Findings is what an admin should know of one namespace's host names.
type Findings struct {
	// Shared has names that another namespace serves too, or may serve again, though not all list them.
	Shared []admissionpolicy.Overlap
	// Taken has names that it lists exactly, and that someone outside its tenant holds.
	Taken []admissionpolicy.Overlap
	// Unprotected says that not all of its names are held.
	Unprotected bool
}

// FindingsIn returns those of each namespace that has any.
func FindingsIn(table admissionpolicy.HostTable) map[string]Findings {
	findings, holders := map[string]Findings{}, map[string][]holding{}
	note := func(namespace string, change func(*Findings)) {
		found := findings[namespace]
		change(&found)
		findings[namespace] = found
	}
	add := func(list *[]admissionpolicy.Overlap, other holding) {
		if len(*list) < mostShared {
			*list = append(*list, admissionpolicy.Overlap{Host: other.name, Namespace: other.namespace})
		}
	}
	for _, one := range holdingsOf(table) {
		holders[one.name] = append(holders[one.name], one)
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if namespace, is := strings.CutPrefix(name, unprotectedPrefix); is {
			note(namespace, func(f *Findings) { f.Unprotected = true })
		}
		if slices.Contains(table[name], admissionpolicy.HostShared) {
			continue
		}
		all := holders[name]
		for _, one := range all {
			if !one.until.IsZero() {
				continue
			}
			if i := slices.IndexFunc(all, one.rivals); i >= 0 {
				note(one.namespace, func(f *Findings) { add(&f.Shared, all[i]) })
			}
		}
		for _, word := range table[name] {
			listing, is := strings.CutPrefix(word, admissionpolicy.HostListed)
			var lister holding
			lister.namespace, lister.heirs, _ = strings.Cut(listing, "/")
			if is && len(all) > 0 && !slices.ContainsFunc(all, func(one holding) bool { return one.owner() == lister.owner() }) {
				note(lister.namespace, func(f *Findings) { add(&f.Taken, all[0]) })
			}
		}
	}
	return findings
}

// rivals reports whether the other serves the name too, or is another tenant that has freed it and may take it again.
func (h holding) rivals(other holding) bool {
	return other.namespace != h.namespace && (other.until.IsZero() || other.owner() != h.owner())
}

// Equal reports whether a status would say the same of both.
func (f Findings) Equal(other Findings) bool {
	return f.Unprotected == other.Unprotected && slices.Equal(f.Shared, other.Shared) && slices.Equal(f.Taken, other.Taken)
}
