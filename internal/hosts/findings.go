package hosts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/internal/policy"
)

// mostShared is how many shared names are named for one namespace.
const mostShared = 8

// Findings is what an admin should know of one namespace's host names.
type Findings struct {
	// Shared has names that another namespace serves too, though not all list them.
	Shared []policy.Overlap
	// Unprotected says that not all of its names are held.
	Unprotected bool
}

// FindingsIn returns those of each namespace that has any.
func FindingsIn(table policy.HostTable) map[string]Findings {
	findings, servers := map[string]Findings{}, map[string][]string{}
	for _, one := range holdingsOf(table) {
		if one.until.IsZero() && !slices.Contains(table[one.name], policy.HostShared) {
			servers[one.name] = append(servers[one.name], one.namespace)
		}
	}
	for name, namespaces := range servers {
		if slices.Sort(namespaces); len(namespaces) < 2 {
			continue
		}
		for i, namespace := range namespaces {
			other := namespaces[0]
			if i == 0 {
				other = namespaces[1]
			}
			findings[namespace] = Findings{Shared: append(findings[namespace].Shared, policy.Overlap{Host: name, Namespace: other})}
		}
	}
	for namespace, found := range findings {
		slices.SortFunc(found.Shared, func(a, b policy.Overlap) int { return cmp.Compare(a.Host, b.Host) })
		findings[namespace] = Findings{Shared: slices.Clone(found.Shared[:min(len(found.Shared), mostShared)])}
	}
	for key := range table {
		if namespace, is := strings.CutPrefix(key, unprotectedPrefix); is {
			findings[namespace] = Findings{Shared: findings[namespace].Shared, Unprotected: true}
		}
	}
	return findings
}

// Equal reports whether a status would say the same of both.
func (f Findings) Equal(other Findings) bool {
	return f.Unprotected == other.Unprotected && slices.Equal(f.Shared, other.Shared)
}
