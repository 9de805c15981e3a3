package policy

import (
	"fmt"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Canary names the ConfigMap that the level's admission policy objects to, whatever the lists say.
func (l Level) Canary() string { return l.Name() + "-canary" }

// CanaryReply is how the objection begins. The resourceVersion of the Namespace that the API server went by follows.
func (l Level) CanaryReply(revision string) string {
	return l.Field + " is in force at revision " + revision + " for resourceVersion "
}

func (l Level) canaryRule() admissionv1.NamedRuleWithOperations {
	canary := matching("", "configmaps")
	canary.ResourceNames, canary.Operations = []string{l.Canary()}, []admissionv1.OperationType{admissionv1.Create}
	return canary
}

// canaryValidation is for a policy whose first variable is the revision.
func (l Level) canaryValidation() admissionv1.Validation {
	return admissionv1.Validation{
		Expression:        "!(request.resource.resource == 'configmaps' && request.resource.group == '' && request.operation == 'CREATE' && dyn(object).metadata.name == '" + l.Canary() + "')",
		MessageExpression: "'" + l.CanaryReply("' + variables.revision + '") + "' + namespaceObject.metadata.resourceVersion",
		Reason:            new(metav1.StatusReasonForbidden),
	}
}

// Denial is an admission policy that refuses, with its binding of the same name.
type Denial struct {
	Policy  *admissionv1.ValidatingAdmissionPolicy
	Binding *admissionv1.ValidatingAdmissionPolicyBinding
}

// denial refuses a request unless the variable problem is empty. Any further validations come first.
func denial(name string, match *admissionv1.MatchResources, v variables, first ...admissionv1.Validation) Denial {
	return Denial{
		&admissionv1.ValidatingAdmissionPolicy{ObjectMeta: objectMeta(name), Spec: admissionv1.ValidatingAdmissionPolicySpec{
			FailurePolicy: new(admissionv1.Fail), MatchConstraints: match, Variables: v,
			Validations: append(first, admissionv1.Validation{
				Expression: "variables.problem == ''", MessageExpression: "variables.problem", Reason: new(metav1.StatusReasonForbidden),
			}),
		}},
		&admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: objectMeta(name), Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
		}},
	}
}

// exempting lets a request pass if the variable exempt holds. It may ask the authorizer, which problem may not: a message is evaluated without one.
func (d Denial) exempting() Denial {
	validations := d.Policy.Spec.Validations
	validations[len(validations)-1].Expression += " || variables.exempt"
	return d
}

// Enforcer returns the level's admission policy and its binding, as the API server stores them. The canary's
// reply holds the revision, so that a version which was repaired cannot pass for the present one.
// mutating says that the cluster has the Mutator.
func (l Level) Enforcer(revision string, mutating bool) (*admissionv1.ValidatingAdmissionPolicy, *admissionv1.ValidatingAdmissionPolicyBinding) {
	enforcer := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: objectMeta(l.Name()), Spec: admissionv1.ValidatingAdmissionPolicySpec{
		FailurePolicy: new(admissionv1.Fail),
		MatchConstraints: labelled(l.Label(),
			matching("", "pods", "pods/ephemeralcontainers", "replicationcontrollers", "services", "persistentvolumeclaims"),
			matching("apps", "deployments", "statefulsets", "daemonsets", "replicasets"),
			matching("batch", "jobs", "cronjobs"),
			matching("networking.k8s.io", "ingresses"),
			matching("gateway.networking.k8s.io", "httproutes", "grpcroutes", "tlsroutes"),
			matching("route.openshift.io", "routes"),
			l.canaryRule(),
		),
		Variables: l.variables(revision, mutating),
		// The API server shows only the first validation that fails, so one names every problem.
		Validations: []admissionv1.Validation{{
			Expression:        "variables.problems == []",
			MessageExpression: "variables.problems.join('; ')",
			Message:           "this is not allowed by the tenant's " + l.Field + "; the Namespace's annotations list what is",
			Reason:            new(metav1.StatusReasonForbidden),
		}},
	}}
	action := admissionv1.Deny
	if l.Warns {
		action = admissionv1.Warn
	}
	return enforcer, &admissionv1.ValidatingAdmissionPolicyBinding{
		ObjectMeta: objectMeta(l.Name()),
		Spec:       admissionv1.ValidatingAdmissionPolicyBindingSpec{PolicyName: l.Name(), ValidationActions: []admissionv1.ValidationAction{action}},
	}
}

func objectMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: map[string]string{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy}}
}

func matching(group string, resources ...string) admissionv1.NamedRuleWithOperations {
	return admissionv1.NamedRuleWithOperations{RuleWithOperations: admissionv1.RuleWithOperations{
		Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
		Rule:       admissionv1.Rule{APIGroups: []string{group}, APIVersions: []string{"*"}, Resources: resources, Scope: new(admissionv1.NamespacedScope)},
	}}
}

// labelled matches the rules in the namespaces that have the label.
func labelled(label string, rules ...admissionv1.NamedRuleWithOperations) *admissionv1.MatchResources {
	return &admissionv1.MatchResources{
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{label: "true"}},
		ObjectSelector:    &metav1.LabelSelector{},
		MatchPolicy:       new(admissionv1.Equivalent),
		ResourceRules:     rules,
	}
}

type variables []admissionv1.Variable

func (v *variables) add(name, format string, args ...any) {
	*v = append(*v, admissionv1.Variable{Name: name, Expression: strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")})
}

// variables are evaluated only when they are used, so an object pays for the rules of its own kind.
func (l Level) variables(revision string, mutating bool) variables {
	const podSpec = `variables.kind == 'Pod' ? dyn(%[1]s).spec : variables.kind == 'CronJob' ? dyn(%[1]s).spec.jobTemplate.spec.template.spec :
		dyn(%[1]s).spec.?template.?spec.orValue({})`
	const template = `(variables.kind == 'CronJob' ? dyn(%[1]s).spec.jobTemplate.spec.?template : dyn(%[1]s).spec.?template)`
	var v variables
	v.add("revision", "'%s'", revision)
	v.add("kind", "request.kind.kind")
	v.add("lists", "namespaceObject.metadata.?annotations.orValue({})")
	v.add("pod", podSpec, "object")
	// A changed template is judged whole: its rollout would stop pods that could not be replaced.
	v.add("oldPod", "%s != %s ? dyn({}) : (%s)", fmt.Sprintf(template, "object"), fmt.Sprintf(template, "oldObject"), fmt.Sprintf(podSpec, "oldObject"))
	addedLater := "false"
	if mutating && l.Warns {
		addedLater = "true"
	} else if mutating {
		addedLater = "variables.kind != 'Pod'"
	}
	for _, r := range []rule{registries, hostnames, storageClasses, ingressClasses, priorityClasses, serviceTypes, tolerations, nodeSelector(addedLater), nodeName, externalIPs} {
		l.addRule(&v, r)
	}
	v.add("problems", `variables.kind == 'ConfigMap' ? ['%s' + namespaceObject.metadata.resourceVersion] :
		variables.kind == 'Service' ? variables.serviceTypes + variables.externalIPs :
		variables.kind == 'PersistentVolumeClaim' ? variables.storageClasses :
		variables.kind == 'Ingress' ? variables.hostnames + variables.ingressClasses :
		variables.kind.endsWith('Route') ? variables.hostnames :
		variables.registries + variables.nodeSelector + variables.tolerations + variables.priorityClasses + variables.nodeName + variables.storageClasses`,
		l.CanaryReply("' + variables.revision + '"))
	return v
}

// addRule adds a variable named as the rule's field, which holds a sentence if the rule is broken.
func (l Level) addRule(v *variables, r rule) {
	list := "variables." + r.field + "Allowed"
	applies, because := "true", fmt.Sprintf("'under any %s; %s'", l.Field, r.remedy)
	if r.remedy == "" {
		text := fmt.Sprintf("variables.lists['%s']", l.annotation(r.field))
		v.add(r.field+"Allowed", "%s == '' ? [] : %[1]s.split(',')", text)
		applies = fmt.Sprintf("'%s' in variables.lists", l.annotation(r.field))
		because = fmt.Sprintf("'by %s.%s, which allows ' + (%s == '' ? 'none' : 'only ' + %s.replace(',', ', '))", l.Field, r.field, text, shortened(text))
	}
	ofNew := strings.NewReplacer("$object", "dyn(object)", "$pod", "variables.pod", "$list", list).Replace
	ofOld := strings.NewReplacer("$object", "dyn(oldObject)", "$pod", "variables.oldPod", "$list", list).Replace
	passes, oldIgnored := "!("+applies+") ? [] : ", "oldObject == null"
	if r.count != "" {
		// An edit that leaves the source alone, such as a finalizer's removal, passes however large the object is.
		passes += fmt.Sprintf("oldObject != null && %s == %s ? [] : (%s) > %d ? ['more than %[4]d %s are not allowed under a %s'] : ",
			ofNew(r.source), ofOld(r.source), ofNew(r.count), mostValues, r.counted, l.Field)
		oldIgnored += fmt.Sprintf(" || (%s) > %d", ofOld(r.count), mostValues)
	}
	v.add(r.field+"New", "%s", ofNew(r.values))
	v.add(r.field+"Old", "%s", ofOld(r.values))
	v.add(r.field+"Refused", `(%[2]s ? variables.%[1]sNew : variables.%[1]sNew.filter(v, !(v in variables.%[1]sOld)))%[3]s.filter(v, !(%[4]s))`,
		r.field, oldIgnored, r.prepare, ofNew(r.allows))
	v.add(r.field, `%[2]s variables.%[1]sRefused == [] ? [] : [string(variables.%[1]sRefused[0])].map(v, %[3]s).map(v, (%[4]s) +
		(variables.%[1]sRefused.size() > 1 ? ' (and ' + string(variables.%[1]sRefused.size() - 1) + ' more)' : '') + ' is not allowed ' + %[5]s)`,
		r.field, passes, shortened("v"), r.names, because)
}

// shortened keeps the six sentences that a pod can draw within the 5 KiB that a message may have.
func shortened(text string) string {
	return fmt.Sprintf("(%s.size() > 350 ? %[1]s.substring(0, 350) + '...' : %[1]s)", text)
}
