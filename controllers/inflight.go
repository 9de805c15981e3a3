package controllers

import (
	"sync"

	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
)

// inFlight holds the steps that revocation passes are taking. Without it, each event in a
// tenant whose write hangs would send that write again, and take another place in overtime.
type inFlight struct{ steps sync.Map }

// stepKey is equal for two steps that would send the same request.
type stepKey struct {
	spec string
	object.Ref
	action          diff.Action
	resourceVersion string
}

// begin reports whether any of the steps is not being taken yet. The caller ends those, once it has taken them.
func (f *inFlight) begin(spec string, steps []diff.Step, observed diff.Observed) (end func(), anyNew bool) {
	var begun []stepKey
	for _, step := range steps {
		key := stepKey{spec: spec, Ref: step.Ref, action: step.Action}
		if obj := observed.Objects[step.Ref].Object; obj != nil {
			key.resourceVersion = obj.GetResourceVersion()
		}
		if _, taken := f.steps.LoadOrStore(key, true); !taken {
			begun = append(begun, key)
		}
	}
	return func() {
		for _, key := range begun {
			f.steps.Delete(key)
		}
	}, len(begun) > 0
}
