package admissionpolicy

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const (
	// HostsName is that of the admission policy which holds host names.
	HostsName = "zoperator-hosts"
	// HostsRefusal is in each of its refusals of a name.
	HostsRefusal = " belongs to another namespace"
	// HostsCanary is a name that it always refuses.
	HostsCanary = "zoperator-canary.invalid"
	// longestLiteral stays below the 100,000 characters that an expression may have.
	longestLiteral = 90_000
	// mostExceptedHosts lets a large route from before the baseline be edited, within the cost that an expression may have.
	mostExceptedHosts = 2000
	tablePrefix       = "table"
)

// The words of a HostTable beside "<namespace>,<anything>", which lets that namespace use the name.
const (
	// HostOfTenant, followed by a tenant, lets all its namespaces use the name.
	HostOfTenant = "+"
	// HostOfDeclared does so for those that no member has requested.
	HostOfDeclared = "@"
	// HostShared lets the declared namespaces use the name that list it exactly.
	HostShared = "="
	// HostListed, followed by anything but a comma, says only that some policy.hostnames has the name.
	HostListed = "!"
)

// HostTable has the words of each host name. The key .example.com stands for a listed *.example.com.
type HostTable map[string][]string

// HostsPolicy returns the admission policy that refuses tenants the names in the table.
func HostsPolicy(table HostTable) Denial {
	v := objectVariables("")[1:4]
	var lookups []string
	for i, literal := range table.literals() {
		v = append(v, admissionv1.Variable{Name: fmt.Sprint(tablePrefix, i), Expression: literal})
		lookups = append(lookups, fmt.Sprintf("variables.%s%d[?$key].orValue('')", tablePrefix, i))
	}
	words := func(key string) string {
		return "(" + strings.ReplaceAll(strings.Join(lookups, " + "), "$key", key) + ")"
	}
	listed := []string{fmt.Sprintf("words.contains(' %s')", HostListed)}
	for _, depth := range table.wildcardDepths() {
		listed = append(listed, fmt.Sprintf("[v.find('([.][^.]+){%d}$')].exists(domain, %s != '')", depth, words("domain")))
	}
	v.add("labels", "namespaceObject.metadata.?labels.orValue({})")
	v.add("tenant", "variables.annotations[?'%s'].orValue('')", v1alpha1.AnnotationOwner)
	v.add("declared", "!('%s' in variables.labels)", v1alpha1.LabelRequested)
	v.addRule("hosts", rule{
		// A certificate for a whole domain takes no name from anyone.
		values: `(` + hostnames.values + `).filter(v, !v.startsWith('tls=*'))` + untagged + `.map(v, (v.endsWith('.') ? v.substring(0, v.size() - 1) : v).lowerAscii())`,
		source: hostnames.source, count: hostnames.count, counted: hostnames.counted, names: `'the host "' + v + '"'`,
		// Whether a namespace's own list covers a reserved name is for its policy to say.
		allows: fmt.Sprintf(`[%s + ' '].all(words, words.contains(' ' + request.namespace + ',') || words.contains(' %s' + variables.tenant + ' ') ||
			variables.declared && (words.contains(' %s' + variables.tenant + ' ') || words.contains(' %s ') && v in $list) ||
			!words.contains(',') && ('%s' in variables.annotations || !(%s)))`,
			words("v"), HostOfTenant, HostOfDeclared, HostShared, Deny.annotation("hostnames"), strings.Join(listed, " || ")),
	}, wording{
		applies: "true",
		list:    policyList("hostnames"),
		verdict: strconv.Quote(HostsRefusal + ", which serves it, served it within the hour or lists it, and whose traffic this could take. " +
			"Choose another name, or ask a platform admin to free it, or to share it through policy.hostnames"),
		most: fmt.Sprintf("(%s ? %d : %d)", excepts(v1alpha1.ExceptionCatchAllRoutes), mostExceptedHosts, mostValues),
		tooMany: fmt.Sprintf("' are too many to check. Split the object, or, for up to %d, ask a platform admin to add %s to the exceptions of the UserConfig'",
			mostExceptedHosts, v1alpha1.ExceptionCatchAllRoutes),
	})
	v.add("problem", "variables.hosts.join()")
	return denial(HostsName, labelled(Baseline.Label(), matchingKinds(RouteKinds)...), v)
}

// literals returns the table as CEL maps. The words of one name may be spread over several.
func (t HostTable) literals() (literals []string) {
	var current strings.Builder
	fmt.Fprintf(&current, `{"%s":" ,"`, HostsCanary)
	for _, name := range slices.Sorted(maps.Keys(t)) {
		for words := t[name]; len(words) > 0 && name != HostsCanary; {
			fmt.Fprintf(&current, `,"%s":"`, name)
			for first := true; len(words) > 0 && (first || current.Len() < longestLiteral); words, first = words[1:], false {
				current.WriteString(" " + words[0])
			}
			if current.WriteString(`"`); current.Len() >= longestLiteral {
				literals = append(literals, current.String()+"}")
				current.Reset()
				current.WriteString(`{"":""`)
			}
		}
	}
	return append(literals, current.String()+"}")
}

func (t HostTable) wildcardDepths() []int {
	depths := map[int]bool{}
	for name := range t {
		if strings.HasPrefix(name, ".") {
			depths[strings.Count(name, ".")] = true
		}
	}
	return slices.Sorted(maps.Keys(depths))
}

// HostTableOf reads the table back from a stored policy, whose maps are JSON too. What is garbled is left out.
func HostTableOf(stored *admissionv1.ValidatingAdmissionPolicy) HostTable {
	table := HostTable{}
	for _, variable := range stored.Spec.Variables {
		var part map[string]string
		if strings.HasPrefix(variable.Name, tablePrefix) && json.Unmarshal([]byte(variable.Expression), &part) == nil {
			for name, words := range part {
				table[name] = append(table[name], strings.Fields(words)...)
			}
		}
	}
	delete(table, "")
	delete(table, HostsCanary)
	return table
}
