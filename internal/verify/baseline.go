package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/fleet"
	"github.com/zoperator/zoperator/internal/hosts"
	"github.com/zoperator/zoperator/internal/status"
	"github.com/zoperator/zoperator/internal/survey"
)

// baseline has a check for each exception.
func (t site) baseline(ctx context.Context) (checks []Check) {
	var order []v1alpha1.Exception
	probes := map[v1alpha1.Exception][]admissionpolicy.Probe{}
	for _, probe := range admissionpolicy.Probes() {
		if probes[probe.Exception] == nil {
			order = append(order, probe.Exception)
		}
		probes[probe.Exception] = append(probes[probe.Exception], probe)
	}
	for _, exception := range order {
		if exception == v1alpha1.ExceptionLongLivedTokens {
			checks = append(checks, t.tokens(ctx, probes[exception]))
		} else {
			checks = append(checks, t.rule(ctx, "baseline: "+string(exception), probes[exception]))
		}
	}
	return append(checks, t.hostNames(ctx))
}

// lifted returns the check of a rule that has an exception. An inherited one fails, since nobody has chosen it.
func (t site) lifted(name string, exception v1alpha1.Exception) (_ Check, is bool) {
	if slices.Contains(t.ns.Unsettled(), exception) {
		return failed(name, status.Inherited(t.ns, exception)), true
	}
	return Check{Name: name, Result: Excepted, Detail: "the spec has the exception " + string(exception)}, slices.Contains(t.ns.Spec.Exceptions, exception)
}

// rule names the objects that are left from a time with the exception, and tries to make others.
func (t site) rule(ctx context.Context, name string, probes []admissionpolicy.Probe) Check {
	exception := probes[0].Exception
	if check, is := t.lifted(name, exception); is {
		return check
	}
	// A claim that picks its volume may be an admin's own.
	left := slices.DeleteFunc(t.surveys[t.ns.Name].Needs(t.ns.Live)[exception], func(b admissionpolicy.Breach) bool {
		return strings.HasPrefix(b.Object, admissionpolicy.Claim.Name+"/")
	})
	if len(left) > 0 {
		return failed(name, fmt.Sprintf("the namespace has %s; correct that, or add %s to exceptions", admissionpolicy.Describe(left), exception))
	}
	var refused, listed, findings []string
	for _, probe := range probes {
		if breaches := survey.Judge(probe.Kind, probe.Object, admissionpolicy.SystemClasses); breaches[0].AllowedIn(t.declared.Namespace.Body) {
			listed = append(listed, fmt.Sprintf("policy.%s lists %s", breaches[0].Field, breaches[0].What))
			continue
		}
		who, err := t.dryRun(ctx, probe.Object, probe.Refusal())
		if errors.Is(err, errOtherwiseRefused) {
			err = t.baselineActs(ctx, exception)
		}
		switch {
		case probe.Kind == admissionpolicy.Claim && who == caller: // An admin may pick a volume.
		case err != nil:
			findings = append(findings, probe.What+" "+err.Error())
		default:
			refused = append(refused, probe.What)
		}
	}
	if findings == nil && listed != nil {
		return Check{Name: name, Result: Excepted, Detail: strings.Join(listed, "; ")}
	}
	return judged(name, findings, t.surveyErr, "refused: "+strings.Join(refused, ", "))
}

// baselineActs stands in for a probe that another guardrail has refused, since the API server tells of only one refusal.
func (t site) baselineActs(ctx context.Context, exception v1alpha1.Exception) error {
	if slices.Contains(admissionpolicy.ExceptionsOn(t.ns.Live), exception) {
		return fmt.Errorf("has the exception %s on the Namespace, but not in the spec", exception)
	}
	canary := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: admissionpolicy.Baseline.Canary()}}
	if _, err := t.dryRun(ctx, canary, admissionpolicy.Baseline.Field+" is in force"); err != nil {
		return fmt.Errorf("is refused by something else, and the baseline's canary %w", err)
	}
	return nil
}

// tokens names the token Secrets that exist, and also asks for a token that lasts too long, as a subject that may ask for any.
func (t site) tokens(ctx context.Context, probes []admissionpolicy.Probe) Check {
	const name = "tokens"
	secrets, err := fleet.TokenSecrets(ctx, t.api, t.ns.Name)
	var findings []string
	for _, secret := range secrets {
		findings = append(findings, secret.String())
	}
	if check, is := t.lifted(name, v1alpha1.ExceptionLongLivedTokens); is && err == nil {
		check.Detail = strings.Join(append([]string{check.Detail}, findings...), "; ")
		return check
	}
	if len(findings) > 0 || err != nil {
		return judged(name, findings, err, "")
	}
	check := t.rule(ctx, name, probes)
	as, who, err := t.creatorOf(ctx, authorizationv1.ResourceAttributes{Resource: "serviceaccounts", Subresource: "token"})
	if check.Result != Pass || who == caller {
		return check
	} else if err != nil {
		return judged(name, nil, err, "")
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: t.ns.Name, Name: "default"}}
	// No server accepts a token for this audience.
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		Audiences: []string{admissionpolicy.ProbeName + ".invalid"}, ExpirationSeconds: new(int64(2 * admissionpolicy.LongestToken.Seconds())),
	}}
	if err := outcomeOf(as.SubResource("token").Create(ctx, account, request, client.DryRunAll), who, probes[0].Refusal()); err != nil {
		return failed(name, "a token of two hours "+err.Error())
	}
	return passed(name, check.Detail+", a token of two hours")
}

// readHosts finds what there is to say of each namespace's host names.
func (t *trial) readHosts(ctx context.Context) {
	stored, binding, key := &admissionv1.ValidatingAdmissionPolicy{}, &admissionv1.ValidatingAdmissionPolicyBinding{}, client.ObjectKey{Name: admissionpolicy.HostsName}
	t.hostsErr = errors.Join(t.api.Get(ctx, key, stored), t.api.Get(ctx, key, binding))
	table := admissionpolicy.HostTableOf(stored)
	t.hosts = hosts.FindingsIn(table)
	want := admissionpolicy.HostsPolicy(table)
	t.hostsIntact = equality.Semantic.DeepEqual(stored.Spec, want.Policy.Spec) && equality.Semantic.DeepEqual(binding.Spec, want.Binding.Spec)
}

func (t site) hostNames(ctx context.Context) Check {
	const name, what = "host names", "an Ingress for a name that another namespace holds"
	switch found := t.hosts[t.ns.Name]; {
	case t.hostsErr != nil:
		return judged(name, nil, t.hostsErr, "")
	case len(found.Shared)+len(found.Taken) > 0:
		return failed(name, status.ServedTwice+" that this one serves or lists: "+status.Overlaps(slices.Concat(found.Shared, found.Taken)))
	case found.Unprotected:
		return failed(name, "the namespace serves more names than are held for it")
	}
	who, err := t.dryRun(ctx, admissionpolicy.ProbeIngress(admissionpolicy.HostsCanary), admissionpolicy.HostsRefusal)
	switch {
	case errors.Is(err, errOtherwiseRefused) && t.hostsIntact && t.ns.Live.Labels[admissionpolicy.Baseline.Label()] == "true":
		return passed(name, admissionpolicy.HostsName+" is in place, and another guardrail is first to refuse "+what)
	case err != nil:
		return failed(name, what+" "+err.Error())
	default:
		return passed(name, what+" is refused for "+who)
	}
}
