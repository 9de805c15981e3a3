package admissionpolicy

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

type variables []admissionv1.Variable

func (v *variables) add(name, format string, args ...any) {
	*v = append(*v, admissionv1.Variable{Name: name, Expression: oneLine(fmt.Sprintf(format, args...))})
}

func oneLine(expression string) string { return strings.Join(strings.Fields(expression), " ") }

// podSpec is empty for an object that has none.
const podSpec = `($kind == 'Pod' ? $object.spec : $kind == 'CronJob' ? $object.spec.jobTemplate.spec.template.spec : $object.spec.?template.?spec.orValue({}))`

// These fill in a rule's placeholders.
var (
	ofNew = strings.NewReplacer("$object", "dyn(object)", "$pod", "variables.pod", "$kind", "variables.kind").Replace
	ofOld = strings.NewReplacer("$object", "dyn(oldObject)", "$pod", "variables.oldPod", "$kind", "variables.kind").Replace
)

// objectVariables are those that rules rely on.
func objectVariables(revision string) variables {
	const template = `($kind == 'CronJob' ? $object.spec.jobTemplate.spec.?template : $object.spec.?template)`
	var v variables
	v.add("revision", "'%s'", revision)
	v.add("kind", "request.kind.kind")
	v.add("annotations", "namespaceObject.metadata.?annotations.orValue({})")
	v.add("exceptions", "variables.annotations[?'%s'].orValue('').split(',').map(name, name.trim())", v1alpha1.AnnotationExceptions)
	v.add("pod", "%s", ofNew(podSpec))
	// A changed template is judged whole: its rollout would stop pods that could not be replaced.
	v.add("oldPod", "%s != %s ? dyn({}) : %s", ofNew(template), ofOld(template), ofOld(podSpec))
	return v
}

// excepts holds in a namespace that has the exception, declared or inherited.
func excepts(exception v1alpha1.Exception) string {
	return fmt.Sprintf("('%s' in variables.exceptions || '%s%[1]s' in variables.annotations)", exception, v1alpha1.AnnotationPrefixInherited)
}

// policyList is one of the lists of the namespace's policy, which may have none.
func policyList(field string) string {
	return fmt.Sprintf("variables.annotations[?'%s'].orValue('').split(',').filter(entry, entry != '')", Deny.annotation(field))
}

// wording holds the CEL that an admission policy puts around a rule.
type wording struct {
	applies string
	// list is what $list stands for.
	list string
	// verdict follows the name of a value that is refused, and tooMany that of a list which is too long.
	verdict, tooMany string
	// most is the limit on a list, if it is not mostValues.
	most string
}

// addRule adds a variable of that name, which holds a sentence if the rule is broken. It is sparing with others, since
// the API server sets up each variable of a policy three times for a request, whether it is used or not.
func (v *variables) addRule(name string, r rule, w wording) {
	passes, oldIgnored := "!("+w.applies+") ? [] : ", "oldObject == null"
	if r.count != "" {
		// An edit that leaves the source alone, such as a finalizer's removal, passes however large the object is.
		passes += fmt.Sprintf("oldObject != null && %s == %s ? [] : (%s) > %s ? ['more than ' + string(%[4]s) + ' %s' + %s] : ",
			ofNew(r.source), ofOld(r.source), ofNew(r.count), cmp.Or(w.most, strconv.Itoa(mostValues)), r.counted, w.tooMany)
		oldIgnored += fmt.Sprintf(" || (%s) > %d || (%s) > %[2]d", ofOld(r.count), mostValues, ofNew(r.count))
	}
	added := fmt.Sprintf("(%s ? (%s) : %s)", oldIgnored, ofNew(r.values), let("old", ofOld(r.values), "("+ofNew(r.values)+").filter(v, !(v in old))"))
	if w.most != "" {
		// So many values need the cost limit of a second expression.
		v.add(name+"Added", "%s", added)
		added = "variables." + name + "Added"
	}
	refused := fmt.Sprintf("%s%s.filter(v, !(%s))", added, r.prepare, ofNew(r.allows))
	if strings.Contains(refused, "$list") {
		refused = let("allowed", w.list, strings.ReplaceAll(refused, "$list", "allowed"))
	}
	v.add(name, "%s%s", passes, let("refused", refused, fmt.Sprintf(`refused == [] ? [] : [string(refused[0])].map(v, %s).map(v, (%s) +
		(refused.size() > 1 ? ' (and ' + string(refused.size() - 1) + ' more)' : '') + %s)`, shortened("v"), r.names, w.verdict)))
}

// let names a value inside an expression. Kubernetes' CEL has no cel.bind.
func let(name, value, expression string) string {
	return fmt.Sprintf("[%s].map(%s, %s)[0]", value, name, expression)
}

// shortened keeps the seven sentences that a pod can draw within the 5 KiB that a message may have.
func shortened(text string) string {
	return fmt.Sprintf("(%s.size() > 350 ? %[1]s.substring(0, 350) + '...' : %[1]s)", text)
}

// listOf is a CEL list of strings.
func listOf(entries []string) string {
	quoted := make([]string, len(entries))
	for i, entry := range entries {
		quoted[i] = strconv.Quote(entry)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
