package sleep

import (
	"encoding/json"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// State is what a Namespace says about its sleep. The zero State is awake.
type State struct {
	// Marked says that it sleeps, or that its controllers are yet to be nudged.
	Marked bool
	// Until is zero once it has been woken early.
	Until time.Time
	// StaysAwake has the keys of the workloads that the admission policy lets through, in order.
	StaysAwake []string
	Report     Report
}

// Report is what came of putting a namespace to sleep.
type Report struct {
	// Stopped says that the pods have been deleted.
	Stopped      bool              `json:"stopped,omitempty"`
	Freed        map[string]string `json:"freed,omitempty"`
	AwakePods    int32             `json:"awakePods,omitempty"`
	HeldCronJobs []string          `json:"heldCronJobs,omitempty"`
	Problem      string            `json:"problem,omitempty"`
}

// On takes nil for a namespace that does not exist. What is garbled counts as missing.
func On(namespace *corev1.Namespace) (state State) {
	if namespace == nil || namespace.Labels[v1alpha1.LabelAsleep] != "true" || !object.Namespace.Marked(namespace) {
		return state
	}
	state.Marked = true
	state.Until, _ = time.Parse(time.RFC3339, namespace.Annotations[v1alpha1.AnnotationAsleepUntil])
	if keys := namespace.Annotations[v1alpha1.AnnotationStaysAwake]; keys != "" {
		state.StaysAwake = strings.Split(keys, ",")
	}
	_ = json.Unmarshal([]byte(namespace.Annotations[v1alpha1.AnnotationSleepReport]), &state.Report)
	return state
}

// Keys returns the label and the annotations that say so. One that is to be absent is nil.
func (s State) Keys() (labels, annotations map[string]*string) {
	unless := func(absent bool, value string) *string {
		if absent || !s.Marked {
			return nil
		}
		return &value
	}
	report, _ := json.Marshal(s.Report) // It holds only strings and numbers.
	return map[string]*string{v1alpha1.LabelAsleep: unless(false, "true")}, map[string]*string{
		v1alpha1.AnnotationAsleepUntil: unless(s.Until.IsZero(), s.Until.Format(time.RFC3339)),
		v1alpha1.AnnotationStaysAwake:  unless(len(s.StaysAwake) == 0, strings.Join(s.StaysAwake, ",")),
		v1alpha1.AnnotationSleepReport: unless(string(report) == "{}", string(report)),
	}
}

// Asleep reports whether replacements of its pods are refused at that time.
func (s State) Asleep(now time.Time) bool { return s.Until.After(now) }

// Status is nil unless it is asleep, and its pods have been stopped.
func (s State) Status(now time.Time) *v1alpha1.SleepStatus {
	if !s.Asleep(now) || !s.Report.Stopped {
		return nil
	}
	return &v1alpha1.SleepStatus{Until: metav1.NewTime(s.Until), Freed: s.Report.Freed, AwakePods: s.Report.AwakePods, HeldCronJobs: s.Report.HeldCronJobs}
}
