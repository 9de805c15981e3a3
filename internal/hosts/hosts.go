// Package hosts decides which namespaces hold each host name. Its only memory is the table that it made last. It is pure.
package hosts

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
)

const (
	// MostPerTenant is how many names are held for one tenant.
	MostPerTenant = 500
	// KeptFor is how long a name stays with its tenant once nothing serves it.
	KeptFor = time.Hour
	// mostBytes keeps the admission policy within what etcd stores.
	mostBytes = 1_100_000
	// unprotectedPrefix, followed by a namespace, is a key of the table that no host name has.
	unprotectedPrefix = "?"
)

var wellFormed = regexp.MustCompile(`^[a-z0-9*][-a-z0-9_.]{0,252}$`)

// Namespace is what the holding of names needs to know of one.
type Namespace struct {
	// Tenant is empty for a namespace that is nobody's.
	Tenant    string
	Requested bool
	// Listed is its policy.hostnames.
	Listed []string
}

// Routes is what a namespace serves.
type Routes struct {
	Names []string
	// Partial says that there are more, and CutShort that not even those which are held could all be looked for.
	Partial, CutShort bool
}

// Input is all that the table follows from.
type Input struct {
	Stored admissionpolicy.HostTable
	// Routes has an entry for each namespace that serves a name.
	Routes map[string]Routes
	// Unread holds for a namespace that may have routes which have not been read. It loses no name.
	Unread func(namespace string) bool
	// Namespace returns false for one that is gone.
	Namespace func(name string) (Namespace, bool)
	// Listing names the namespaces that have policy.hostnames.
	Listing []string
	Now     time.Time
}

// holding is one namespace's claim on one name.
type holding struct {
	name, namespace string
	// heirs is the word that lets the tenant's other namespaces have the name once it is freed, if there is a tenant.
	heirs string
	// until is zero while the name is served.
	until time.Time
	// isNew says that the stored table lacks it, and listed that it stands for an entry of policy.hostnames.
	isNew, listed bool
}

func (h holding) word() string {
	switch {
	case h.listed:
		return admissionpolicy.HostListed + h.namespace + "/" + h.heirs
	case h.until.IsZero():
		return h.namespace + "," + h.heirs
	default:
		return h.namespace + "," + h.heirs + "," + strconv.FormatInt(h.until.Unix(), 10)
	}
}

var holdingWord = regexp.MustCompile(`^([-a-z0-9]+),([+@][-a-z0-9.]+)?(?:,([0-9]+))?$`)

// holdingsOf passes over all that this package would not have written.
func holdingsOf(table admissionpolicy.HostTable) (holdings []holding) {
	for name, words := range table {
		for _, word := range words {
			if parts := holdingWord.FindStringSubmatch(word); parts != nil && wellFormed.MatchString(name) {
				one := holding{name: name, namespace: parts[1], heirs: parts[2]}
				if seconds, err := strconv.ParseInt(parts[3], 10, 64); err == nil {
					one.until = time.Unix(seconds, 0)
				}
				holdings = append(holdings, one)
			}
		}
	}
	return holdings
}

func heirsOf(ns Namespace) string {
	switch {
	case ns.Tenant == "":
		return ""
	case ns.Requested:
		return admissionpolicy.HostOfTenant + ns.Tenant
	default:
		return admissionpolicy.HostOfDeclared + ns.Tenant
	}
}

// Build returns the table, and when it next changes by itself, or zero.
func Build(in Input) (table admissionpolicy.HostTable, next time.Time) {
	kept, left := ration(in.holdings())
	table = admissionpolicy.HostTable{}
	byName := map[string][]holding{}
	for _, one := range kept {
		byName[one.name] = append(byName[one.name], one)
		if !one.until.IsZero() && (next.IsZero() || one.until.Before(next)) {
			next = one.until
		}
	}
	for name, holdings := range byName {
		table[name] = in.words(name, holdings)
	}
	unprotected := func(namespace string) { table[unprotectedPrefix+namespace] = []string{unprotectedPrefix} }
	for _, one := range left {
		if one.until.IsZero() {
			unprotected(one.namespace)
		}
	}
	for namespace, routes := range in.Routes {
		if routes.Partial {
			unprotected(namespace)
		}
	}
	for key := range in.Stored {
		if namespace, is := strings.CutPrefix(key, unprotectedPrefix); is && wellFormed.MatchString(namespace) && in.Unread(namespace) {
			unprotected(namespace)
		}
	}
	return table, next
}

// holdings returns what is served, what was served within KeptFor, and what is listed.
func (in Input) holdings() []holding {
	all := map[[2]string]holding{}
	for _, one := range holdingsOf(in.Stored) {
		if one.until.IsZero() && !in.Unread(one.namespace) && !in.Routes[one.namespace].CutShort || one.until.After(in.Now.Add(KeptFor)) {
			one.until = in.Now.Add(KeptFor).Truncate(time.Second)
		}
		if one.until.IsZero() || one.until.After(in.Now) {
			all[[2]string{one.name, one.namespace}] = one
		}
	}
	for namespace, routes := range in.Routes {
		ns, _ := in.Namespace(namespace)
		for _, name := range routes.Names {
			_, known := all[[2]string{name, namespace}]
			all[[2]string{name, namespace}] = holding{name: name, namespace: namespace, heirs: heirsOf(ns), isNew: !known}
		}
	}
	served := map[string]bool{}
	for _, one := range all {
		served[one.name] = served[one.name] || one.until.IsZero()
	}
	// A requested namespace never shares, so it has no way back to a name that another serves.
	holdings := slices.DeleteFunc(slices.Collect(maps.Values(all)), func(one holding) bool { return one.requested() && !one.until.IsZero() && served[one.name] })
	for _, namespace := range in.Listing {
		ns, _ := in.Namespace(namespace)
		for _, name := range ns.Listed {
			if wellFormed.MatchString(name) {
				holdings = append(holdings, holding{name: strings.TrimPrefix(name, "*"), namespace: namespace, heirs: heirsOf(ns), listed: true})
			}
		}
	}
	return holdings
}

// words says who may use a name.
func (in Input) words(name string, holdings []holding) (words []string) {
	var heirs []string
	served, shared := false, true
	for _, one := range holdings {
		if words = append(words, one.word()); one.listed {
			continue
		}
		ns, exists := in.Namespace(one.namespace)
		served, shared = served || one.until.IsZero(), shared && (!exists || !ns.Requested && slices.Contains(ns.Listed, name))
		if one.heirs != "" {
			heirs = append(heirs, one.heirs)
		}
	}
	if !served {
		words = append(words, heirs...)
	}
	if shared && slices.ContainsFunc(holdings, func(one holding) bool { return one.listed }) {
		words = append(words, admissionpolicy.HostShared)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// ration holds each tenant to its limit, and then shares the room evenly, so that only those who ask for most go short.
func ration(holdings []holding) (kept, left []holding) {
	rank := map[bool]int{true: 1}
	slices.SortFunc(holdings, func(a, b holding) int {
		return cmp.Or(rank[a.requested()]-rank[b.requested()], rank[!a.until.IsZero()]-rank[!b.until.IsZero()], rank[a.isNew]-rank[b.isNew],
			b.until.Compare(a.until), strings.Compare(a.name, b.name), strings.Compare(a.namespace, b.namespace), rank[a.listed]-rank[b.listed])
	})
	type placed struct {
		holding
		// end is how many bytes its owner has asked for, with it.
		end int
	}
	var queue []placed
	ofOwners, ofSiblings := contested(holdings, holding.owner), contested(holdings, func(one holding) string { return one.namespace })
	type tally struct {
		owner     string
		contested bool
	}
	names, bytes, listed := map[tally]int{}, map[string]int{}, map[[2]string]bool{}
	for _, one := range holdings {
		owner := one.owner()
		switch {
		case one.listed && listed[[2]string{owner, one.name}]:
			continue
		case one.listed:
			listed[[2]string{owner, one.name}] = true
		// A name that another serves too is counted apart, or a namespace could hide that behind its other names.
		case one.heirs == "", ofOwners[one.name] && one.until.IsZero():
		default:
			count := tally{owner, ofSiblings[one.name] && one.until.IsZero()}
			if names[count]++; names[count] > MostPerTenant {
				left = append(left, one)
				continue
			}
		}
		bytes[owner] += one.size()
		queue = append(queue, placed{one, bytes[owner]})
	}
	slices.SortStableFunc(queue, func(a, b placed) int { return cmp.Or(a.end-b.end, strings.Compare(a.owner(), b.owner())) })
	total := 0
	for _, one := range queue {
		if total += one.size(); total <= mostBytes {
			kept = append(kept, one.holding)
		} else {
			left = append(left, one.holding)
		}
	}
	return kept, left
}

// contested has the names that several serve.
func contested(holdings []holding, who func(holding) string) map[string]bool {
	first, several := map[string]string{}, map[string]bool{}
	for _, one := range holdings {
		if !one.listed && one.until.IsZero() {
			first[one.name] = cmp.Or(first[one.name], who(one))
			several[one.name] = several[one.name] || first[one.name] != who(one)
		}
	}
	return several
}

func (h holding) requested() bool { return strings.HasPrefix(h.heirs, admissionpolicy.HostOfTenant) }

// owner is the tenant, or the namespace itself if it has none.
func (h holding) owner() string {
	if h.heirs == "" {
		return "/" + h.namespace
	}
	return h.heirs[1:]
}

// size counts the quotes too, as JSON escapes them.
func (h holding) size() int {
	size := len(h.name) + len(h.word()) + len(`,\"\":\" \" =`)
	if !h.until.IsZero() {
		size += len(h.heirs)
	}
	return size
}
