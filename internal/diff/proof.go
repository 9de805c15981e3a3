package diff

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

// Proof asks whoever runs the steps to show that the API server enforces one level of the namespace's policy, or the guard.
type Proof struct {
	Level admissionpolicy.Level
	// Insists says that an earlier proof will not do.
	Insists bool
}

// Unproven is the error for a Proof that failed.
type Unproven struct {
	Level admissionpolicy.Level
	Cause error
	// Loading says that the admission policies are so new that the API server may not have them yet.
	Loading bool
}

func (e *Unproven) Error() string {
	return fmt.Sprintf("its %s is not seen to be in force: %v", e.Level.Field, e.Cause)
}

// provePolicies follows the step that writes the Namespace. Grants and add-ons need every proof but that of policyWarn.
func (b *builder) provePolicies() {
	if b.verdict(object.Guardrail) != resolve.Write && !b.ns.Mode.Defers() {
		return
	}
	namespace := slices.Clone(b.guardrails)
	if err := b.ns.SurveyErr; err != nil && !b.ns.Record.Baseline {
		b.guardrails = append(b.guardrails, b.add(Step{Ref: b.namespaceRef(), err: fmt.Errorf("the baseline cannot begin in it: %w", err)}))
	}
	for _, level := range admissionpolicy.Kept {
		proof := &Proof{Level: level}
		switch {
		case level == admissionpolicy.Baseline && b.ns.Record.Baseline:
			// It is the same in every namespace, so one canary does for all, but for one in which it only now begins.
			proof.Insists = b.ns.Live != nil && b.ns.Live.Labels[level.Label()] != "true"
		case level == admissionpolicy.Applied:
			if !b.ns.Record.Baseline || !slices.ContainsFunc(b.desired.Objects, func(obj render.Object) bool { return obj.Kind.Applied() }) {
				continue
			}
		case level == admissionpolicy.Quarantine, b.desired.Namespace.Body.GetLabels()[level.Label()] == "":
			continue
		default:
			proof.Insists = b.reliesOnPolicyAnew()
		}
		index := b.add(Step{Ref: b.namespaceRef(), Needs: namespace, incidental: true, proof: proof})
		if !level.Warns {
			b.guardrails = append(b.guardrails, index)
		}
	}
}

// reliesOnPolicyAnew reports whether the pass may write the Namespace, a grant or an add-on, or follows one that failed there.
func (b *builder) reliesOnPolicyAnew() bool {
	namespace := b.steps[b.stepFor[b.namespaceRef()]]
	changes := func(obj render.Object) bool {
		current := b.observed.Ours(obj.Ref)
		return current == nil || !b.observed.settled(obj.Ref, current, obj.Body)
	}
	return b.observed.Known[namespace.Ref].Status != v1alpha1.Success || b.isLocked() != b.ns.Locked() || changes(render.Object{Ref: namespace.Ref, Body: namespace.Body}) ||
		slices.ContainsFunc(b.desired.Objects, func(obj render.Object) bool {
			return obj.Body != nil && (obj.Kind.WriteGroup == object.Access || obj.Addon != "") && changes(obj)
		})
}

func (r *Run) prove(step Step, namespace object.Object, obstacle *object.Health, send Send) outcome {
	result := Result{Ref: step.Ref, Health: object.Healthy}
	if obstacle != nil {
		result.Health = *obstacle
		return outcome{Result: result}
	}
	_, result.Err = send(Request{Ref: step.Ref, Current: namespace, Proof: step.proof})
	switch unproven, failed := errors.AsType[*Unproven](result.Err); {
	case failed && (unproven.Loading || r.willRetry):
		result.Health = object.Waiting("%v", unproven)
	case failed:
		result.Health = object.Failed(v1alpha1.ReasonPolicyNotEnforced, "%v", unproven)
	case result.Err != nil:
		result.Health = Failure("check", result.Err, r.willRetry)
	}
	return outcome{Result: result, met: result.Err == nil}
}
