package admissionpolicy

import (
	"fmt"
	"slices"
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
func (l Level) Enforcer(revision string, mutating bool, defaultPriority string) (*admissionv1.ValidatingAdmissionPolicy, *admissionv1.ValidatingAdmissionPolicyBinding) {
	enforcer := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: objectMeta(l.Name()), Spec: admissionv1.ValidatingAdmissionPolicySpec{
		FailurePolicy: new(admissionv1.Fail),
		MatchConstraints: labelled(l.Label(), append(matchingKinds(slices.Concat(PodKinds, RouteKinds, []Kind{Service, Claim})),
			matching("", "pods/ephemeralcontainers"), matching("resource.k8s.io", "resourceclaims", "resourceclaimtemplates"), l.canaryRule())...),
		Variables: l.variables(revision, mutating, defaultPriority),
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

// variables are evaluated only when they are used, so an object pays for the rules of its own kind.
func (l Level) variables(revision string, mutating bool, defaultPriority string) variables {
	v := objectVariables(revision)
	addedLater := "false"
	if mutating && l.Warns {
		addedLater = "true"
	} else if mutating {
		addedLater = "$kind != 'Pod'"
	}
	ofPods := []rule{registries, nodeSelector(addedLater), tolerations, priorityClasses(defaultPriority), runtimeClasses, storageClasses}
	ofPod, plain := []string{}, []string{nodeName.plain}
	for _, r := range ofPods {
		annotation := l.annotation(r.field)
		ofPod = append(ofPod, "variables."+r.field)
		plain = append(plain, fmt.Sprintf("!('%s' in lists) || %s", annotation, strings.ReplaceAll(r.plain, "$list", "lists['"+annotation+"'].split(',')")))
	}
	for _, r := range append(ofPods, hostnames, ingressClasses, deviceClasses, serviceTypes) {
		text := fmt.Sprintf("variables.annotations['%s']", l.annotation(r.field))
		v.addRule(r.field, r, wording{
			applies: fmt.Sprintf("'%s' in variables.annotations", l.annotation(r.field)),
			list:    fmt.Sprintf("%s == '' ? [] : %[1]s.split(',')%s", text, r.entries),
			verdict: fmt.Sprintf("' is not allowed by %s.%s, which allows ' + (%s == '' ? 'none' : 'only ' + %s.replace(',', ', '))", l.Field, r.field, text, shortened(text)),
			tooMany: fmt.Sprintf("' are not allowed under a %s'", l.Field),
		})
	}
	// A namespace that an earlier release gave a policy must not lose these two while it waits for the baseline.
	for _, r := range []BaselineRule{externalIPs, nodeName} {
		if l.Warns {
			v.add(r.name, "[]")
		} else {
			v.addBaselineRule(r, nil)
		}
	}
	v.add("problems", `request.kind.kind == 'Pod' && [namespaceObject.metadata.?annotations.orValue({})].all(lists, %s) ? [] :
		variables.kind == 'ConfigMap' ? ['%s' + namespaceObject.metadata.resourceVersion] :
		variables.kind == 'Service' ? variables.serviceTypes + variables.externalIPs :
		variables.kind == 'PersistentVolumeClaim' ? variables.storageClasses :
		variables.kind == 'Ingress' ? variables.hostnames + variables.ingressClasses :
		variables.kind.endsWith('Route') ? variables.hostnames :
		variables.kind.startsWith('ResourceClaim') ? variables.deviceClasses :
		%s + variables.nodeName`,
		isPlain(plain), l.CanaryReply("' + variables.revision + '"), strings.Join(ofPod, " + "))
	return v
}
