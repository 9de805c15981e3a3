package admissionpolicy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
)

// BaselineRefusal begins each of the baseline's refusals.
const BaselineRefusal = "the tenants' baseline refuses this: "

// BaselinePolicy returns the rules that hold in every tenant's namespace. Evicting gives the names.
func BaselinePolicy(revision string, evicting []string) Denial {
	tokens := matching(tokenRequest.Group, tokenRequest.Resource)
	tokens.Operations = []admissionv1.OperationType{admissionv1.Create}

	v := objectVariables(revision)
	v.addPodResources()
	all, plain := []string{"variables.podResources"}, []string{"!has($pod.resources)"}
	for _, r := range BaselineRules {
		v.addBaselineRule(r, evicting)
		all = append(all, "variables."+r.name)
		if slices.Contains(r.Kinds, Pod) {
			plain = append(plain, strings.ReplaceAll(r.plain, "$evicting", listOf(evicting)))
		}
	}
	v.add("problems", "%s", strings.Join(all, " + "))
	v.add("problem", `variables.problems == [] ? '' : "%s" + variables.problems.join('; ')`, BaselineRefusal)
	// A kubelet holds no cluster-wide right, and asks for a little more than an hour. Whoever writes PersistentVolumes can bind any claim anyway.
	v.add("exempt", `variables.kind == 'TokenRequest' ? request.userInfo.username.startsWith('system:node:') ||
			authorizer.group('').resource('serviceaccounts').subresource('token').check('create').allowed() :
		variables.kind == 'PersistentVolumeClaim' && ['create', 'update'].exists(verb, authorizer.group('').resource('persistentvolumes').check(verb).allowed())`)
	baseline := denial(Baseline.Name(), labelled(Baseline.Label(), append(matchingKinds(StoredKinds), tokens, matching("", "pods/resize"), Baseline.canaryRule())...), v, Baseline.canaryValidation()).exempting()
	baseline.Policy.Spec.MatchConditions = []admissionv1.MatchCondition{{
		Name: "may-break-a-rule", Expression: oneLine(fmt.Sprintf("request.kind.kind == 'Pod' ? !%s : %s && %s && %s",
			isPlain(plain), mayBreak(Secret), mayBreak(RouteKinds[0]), mayBreak(NetworkPolicy))),
	}}
	return baseline
}

// mayBreak is false for an object of that kind which breaks no rule in any namespace. The API server then skips two thirds of its work.
func mayBreak(kind Kind) string {
	of := func(object, expression string) string {
		return strings.NewReplacer("$object", object, "$kind", strconv.Quote(kind.Name)).Replace(expression)
	}
	cases := []string{fmt.Sprintf("request.kind.kind != '%s'", kind.Name)}
	for _, r := range BaselineRules {
		if slices.Contains(r.Kinds, kind) {
			source := cmp.Or(r.source, "("+r.values+")")
			cases = append(cases, fmt.Sprintf("(oldObject == null || %s != %s) && ((%s) > %d || (%s) != [])", of("dyn(object)", source), of("dyn(oldObject)", source),
				of("dyn(object)", cmp.Or(r.count, "0")), mostValues, of("dyn(object)", r.values)))
		}
	}
	return "(" + strings.Join(cases, " || ") + ")"
}

func (v *variables) addBaselineRule(r BaselineRule, evicting []string) {
	wayOut := fmt.Sprintf(", or ask a platform admin to add %s to the exceptions of the UserConfig", r.Exception)
	r.values, r.allows = strings.ReplaceAll(r.values, "$evicting", listOf(evicting)), cmp.Or(r.allows, "false")
	v.addRule(r.name, r.rule, wording{
		applies: fmt.Sprintf("variables.kind in %s && !(%s) && !%s", listOf(namesOf(r.Kinds)), cmp.Or(r.unless, "false"), excepts(r.Exception)),
		list:    policyList(r.field),
		verdict: strconv.Quote(" " + r.risk + ". " + r.remedy + wayOut),
		tooMany: strconv.Quote(" are too many to check. Split the object" + wayOut),
	})
}

// Breaches returns CEL that lists, for each value of the variable object that breaks the rule, the field of a policy that
// may allow it, the value, and its name in a message. The variables kind and evicting are a string and a list of them.
func (r BaselineRule) Breaches() string {
	expression := fmt.Sprintf(`(%s) > %d ? [['', '', 'more than %[2]d %s']] : (%s)%s.map(v, ['%s', string(v), %s])`,
		cmp.Or(r.count, "0"), mostValues, r.counted, r.values, r.prepare, r.field, r.names)
	return strings.NewReplacer("$object", "object", "$kind", "kind", "$evicting", "evicting").Replace(strings.ReplaceAll(expression, "$pod", podSpec))
}
