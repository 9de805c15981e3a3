package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const allow, deny = "allow", "deny"

// enforced is a rule's enforce block, as far as a policy can have it.
type enforced struct {
	enforcement
	where string
}

// takeRules makes each namespace's policy of the rules that select it. What they say of members, quotas and metadata is taken elsewhere.
func (d *draft) takeRules(rules []rule) {
	reaching := map[*namespace][]enforced{}
	for i, one := range rules {
		where := fmt.Sprintf("spec.rules[%d]", i)
		among, e := d.selected(where, one.Selector), enforced{one.Enforce, where + ".enforce"}
		if e.Action = cmp.Or(e.Action, deny); len(among) == 0 {
			continue
		}
		d.nameUnenforced(e)
		if lists := len(e.Workloads.Registries) + len(e.Ingress.Hostnames) + len(e.Services.Types); lists > 0 && (e.Action != allow && e.Action != deny || !emptyValue.Match(one.Audience)) {
			d.differs(e.where, "%s has no equal: a policy binds everyone, and only refuses or warns of what it does not list. %s", e.describe(one.Audience), unenforced)
			continue
		}
		for _, ns := range among {
			reaching[ns] = append(reaching[ns], e)
		}
	}
	for _, ns := range d.namespaces {
		d.takeServiceTypes(ns, reaching[ns])
		d.takeRuleList(ns, reaching[ns], "workloads.registries", imagesOf, func(e enforced) ([]expression, bool) { return e.Workloads.Registries, len(e.Workloads.Targets) == 0 },
			func(policy *v1alpha1.Policy) *[]string { return &policy.Registries })
		d.takeRuleList(ns, reaching[ns], "ingress.hostnames", hostsOf, func(e enforced) ([]expression, bool) { return e.Ingress.Hostnames, true },
			func(policy *v1alpha1.Policy) *[]string { return &policy.Hostnames })
	}
}

func (e enforced) describe(audience setting) string {
	text := e.Action + " of " + listed(slices.Concat(textsOf(e.Workloads.Registries), textsOf(e.Ingress.Hostnames), e.Services.Types))
	if !emptyValue.Match(audience) {
		text += fmt.Sprintf(" for %.200s", audience)
	}
	return text
}

func textsOf(expressions []expression) (texts []string) {
	for _, one := range expressions {
		for _, text := range append(slices.Clip(one.Exact), one.Regex) {
			if text != "" {
				texts = append(texts, map[bool]string{true: "not "}[one.Negate]+fmt.Sprintf("%.80q", text))
			}
		}
	}
	return texts
}

func (d *draft) nameUnenforced(e enforced) {
	for _, one := range []struct {
		field string
		value setting
	}{
		{"workloads.resources", e.Workloads.Resources}, {"workloads.qosClasses", e.Workloads.QoSClasses}, {"workloads.schedulers", e.Workloads.Schedulers},
		{"services.loadBalancers", e.Services.LoadBalancers}, {"services.externalIPs", e.Services.ExternalIPs},
		{"services.externalNames", e.Services.ExternalNames}, {"services.nodePorts", e.Services.NodePorts},
	} {
		d.hasNoEqual(e.where+"."+one.field, one.value, "Nothing applies its action "+e.Action+" any more")
	}
	for i, registry := range e.Workloads.Registries {
		d.hasNoEqual(fmt.Sprintf("%s.workloads.registries[%d].policy", e.where, i), registry.PullPolicies, unenforced)
	}
	if len(e.Ingress.Hostnames) > 0 && e.Action == allow {
		d.differs(e.where+".ingress.hostnames", "now binds Ingresses, Gateway API routes and OpenShift Routes alike, but no Gateway or ListenerSet")
	}
}

// takeServiceTypes lets the last rule that names a type decide. One that none names is refused if any rule allows.
func (d *draft) takeServiceTypes(ns *namespace, rules []enforced) {
	named, anyAllowed := map[string]bool{}, false
	for _, e := range rules {
		for _, name := range e.Services.Types {
			named[name], anyAllowed = e.Action == allow, anyAllowed || e.Action == allow
		}
	}
	if len(named) == 0 {
		return
	}
	types := ns.policy.ServiceTypes
	if types == nil {
		types = allServiceTypes
	}
	ns.policy.ServiceTypes = slices.DeleteFunc(slices.Clone(types), func(name string) bool {
		allowed, found := named[name]
		return !allowed && (found || anyAllowed)
	})
}

// takeRuleList enforces only a list that it can take whole, as takePolicy does.
func (d *draft) takeRuleList(ns *namespace, rules []enforced, field string, read func(expression) ([]string, bool),
	of func(enforced) (expressions []expression, everywhere bool), in func(*v1alpha1.Policy) *[]string,
) {
	var entries []string
	whole, allows := true, false
	for _, e := range rules {
		expressions, everywhere := of(e)
		where := e.where + "." + field
		if e.Action == deny && len(expressions) > 0 {
			d.differs(where, "the refusal of %s has no equal, since a policy lists only what is allowed. %s", listed(textsOf(expressions)), unenforced)
			continue
		}
		for _, one := range expressions {
			one = d.filled(one, ns)
			tight := tightened(one.Regex)
			more, plain := read(expression{Exact: one.Exact, Regex: tight})
			switch allows = true; {
			case !plain || one.Negate || !everywhere:
				whole = false
				d.differs(where, "%s is no plain name or prefix for every container. %s", listed(textsOf([]expression{one})), notEnforced)
			case tight != one.Regex:
				d.differs(where, "%.80q also matched other text, by a bare dot or for lack of ^ or $. Now only %s is allowed", one.Regex, listed(more))
			}
			if !one.Negate {
				entries = append(entries, more...)
			}
		}
	}
	if !allows {
		return
	}
	policy := &ns.policyWarn
	if whole {
		if policy = &ns.policy; *in(policy) != nil {
			d.differs("spec.rules", "%s had to be met beside the older list %s, and now takes its place", field, listed(*in(policy)))
		}
	}
	*in(policy) = slices.Compact(slices.Sorted(slices.Values(entries)))
}

func (d *draft) filled(one expression, ns *namespace) expression {
	one.Regex, one.Exact = d.fill(one.Regex, ns), slices.Clone(one.Exact)
	for i := range one.Exact {
		one.Exact[i] = d.fill(one.Exact[i], ns)
	}
	return one
}

var bareDot = regexp.MustCompile(`([a-z0-9*+])\.([a-z0-9])`)

// tightened reads an expression as it is nearly always meant: a dot between letters is a dot, and it matches from start to end.
func tightened(expression string) string {
	if expression == "" || strings.Contains(expression, "|") {
		return expression
	}
	// Twice, since matches overlap where a part has one letter.
	expression = bareDot.ReplaceAllString(bareDot.ReplaceAllString(expression, `$1\.$2`), `$1\.$2`)
	if !strings.HasPrefix(expression, "^") && !strings.HasPrefix(expression, ".") {
		expression = "^" + expression
	}
	if !strings.HasSuffix(expression, "$") && !strings.HasSuffix(expression, ".*") && !strings.HasSuffix(expression, "/") {
		expression += "$"
	}
	return expression
}

func hostsOf(one expression) ([]string, bool) {
	entries, plain := entriesOf(one.Regex, hostnameOf)
	return append(entries, one.Exact...), plain && !strings.Contains(strings.Join(one.Exact, ""), "{{")
}

// imagesOf is for a rule, which matches an image's whole name as it is written.
func imagesOf(one expression) ([]string, bool) {
	entries, plain := entriesOf(one.Regex, func(p pattern) string {
		if p.anyBefore || p.anyAfter && !strings.HasSuffix(p.text, "/") {
			return ""
		}
		return inRegistry(p.text)
	})
	for _, image := range one.Exact {
		if entry := inRegistry(image); entry != "" {
			entries = append(entries, entry)
		} else {
			plain = false
		}
	}
	return entries, plain
}

// inRegistry returns an image's name, or its start, as an entry. It is empty for one that names no registry, or has a digest.
func inRegistry(name string) string {
	if host, _, found := strings.Cut(name, "/"); !found || !wholeHost.MatchString(host) || strings.ContainsAny(name, "@{") {
		return ""
	}
	return strings.TrimSuffix(name, "/")
}
