package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	quotamath "k8s.io/apiserver/pkg/quota/v1"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/sleep"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=list;delete

// mostStopped is for one call of PutToSleep, so that a wakeup never waits long behind it.
const mostStopped = 128

// sleepingKinds has those of sleep.Kinds, in that order.
var sleepingKinds = func() (kinds []admissionpolicy.Kind) {
	for _, name := range sleep.Kinds {
		kinds = append(kinds, admissionpolicy.PodKinds[slices.IndexFunc(admissionpolicy.PodKinds, func(kind admissionpolicy.Kind) bool { return kind.Name == name })])
	}
	return kinds
}()

func workloadsIn(kind admissionpolicy.Kind, namespace string) wire.Resource {
	return wire.Resource{GroupVersionKind: kind.Versions()[0], Plural: kind.Resource, Namespace: namespace}
}

// PutToSleep makes a namespace sleep until that time, or keeps it so. It takes the Namespace as the API server has it,
// and reports whether pods are left to stop. A failure is also written on the Namespace, for the status.
func (c *Cluster) PutToSleep(ctx context.Context, namespace *corev1.Namespace, until time.Time) (more bool, err error) {
	state := sleep.On(namespace)
	if !state.Asleep(time.Now()) {
		state = sleep.State{}
	}
	before := state
	state.Marked, state.Until = true, until
	roster, err := c.readRoster(ctx, namespace.Name)
	if err != nil && !state.Report.Stopped && !errors.Is(err, errTooManyWorkloads) && !errors.Is(err, errListTooLong) {
		return false, err
	}
	if err == nil {
		state.StaysAwake, state.Report.Problem = roster.StaysAwake()
		state.Report.HeldCronJobs = roster.HeldCronJobs()
		// The report follows once the pods are stopped.
		refusing := state
		refusing.Report = before.Report
		if namespace, err = c.writeSleep(ctx, namespace, refusing); err != nil {
			return false, err
		}
		more, err = c.stopPods(ctx, namespace, roster, &state, before)
	}
	if err != nil {
		state.Report.Problem = fmt.Sprintf("not all pods could be stopped: %.500s", varying.ReplaceAllString(err.Error(), "$1"))
	}
	_, unwritten := c.writeSleep(ctx, namespace, state)
	return more, errors.Join(err, unwritten)
}

var errTooManyWorkloads = fmt.Errorf("the namespace has more than the limit of %d workloads; delete some", sleep.MostWorkloads)

func (c *Cluster) readRoster(ctx context.Context, namespace string) (*sleep.Roster, error) {
	roster, fits := &sleep.Roster{}, true
	for _, kind := range sleepingKinds {
		err := c.scan(ctx, workloadsIn(kind, namespace), metav1.ListOptions{}, func(item wire.Object) bool {
			workload := blankOf(kind)
			if !decodeListed(item, workload) {
				// Its pods stay, but a Deployment's ReplicaSets still go by its label and its owner.
				metadata, err := item.Metadata()
				if err != nil || kind.Name != "Deployment" {
					return false
				}
				workload = blankOf(kind)
				workload.SetName(metadata.Name)
				workload.SetLabels(metadata.Labels)
				workload.SetOwnerReferences(metadata.OwnerReferences)
			}
			fits = roster.Add(kind.Name, workload)
			return !fits
		})
		if err != nil {
			return nil, err
		} else if !fits {
			return nil, errTooManyWorkloads
		}
	}
	return roster, nil
}

// stopPods deletes none before the API server is seen to refuse their replacements. It adds to the state's report.
func (c *Cluster) stopPods(ctx context.Context, namespace *corev1.Namespace, roster *sleep.Roster, state *sleep.State, before sleep.State) (more bool, err error) {
	exempted := slices.DeleteFunc(slices.Clone(state.StaysAwake), func(key string) bool { return !before.Marked || slices.Contains(before.StaysAwake, key) })
	proven := !state.Report.Stopped || len(exempted) > 0
	if proven {
		if err := c.proveAsleep(ctx, namespace); err != nil {
			return false, err
		}
	}
	if len(exempted) > 0 {
		// They may have been refused before they were seen.
		err = c.nudgeWhere(ctx, namespace.Name, "", func(kind string, workload object.Object) bool {
			return slices.Contains(exempted, sleep.Key(kind, workload))
		})
	}
	stopped, awake, more, unread := c.sortPods(ctx, namespace.Name, roster)
	if unread != nil {
		return false, unread
	}
	if len(stopped) > 0 && !proven {
		if err := c.proveAsleep(ctx, namespace); err != nil {
			return false, err
		}
	}
	freed := corev1.ResourceList{}
	for _, pod := range stopped {
		if !state.Asleep(time.Now()) {
			break
		}
		// The version keeps a pod that has just been labelled.
		options := &metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &pod.uid, ResourceVersion: &pod.version}}
		switch failure := c.wire.Delete(ctx, workloadsIn(admissionpolicy.Pod, namespace.Name), pod.name, options); {
		case failure == nil:
			freed = sleep.Bounded(quotamath.Add(freed, pod.requests))
		case apierrors.IsConflict(failure):
			more = true
		case !apierrors.IsNotFound(failure):
			if awake++; err == nil {
				err = failure
			}
		}
	}
	report := &state.Report
	report.Stopped, report.Freed, report.AwakePods = report.Stopped || !more && err == nil, sleep.AddFreed(report.Freed, freed), awake
	return more, err
}

type podToStop struct {
	name, version string
	uid           types.UID
	requests      corev1.ResourceList
}

func (c *Cluster) sortPods(ctx context.Context, namespace string, roster *sleep.Roster) (stopped []podToStop, awake int32, more bool, err error) {
	err = c.scan(ctx, workloadsIn(admissionpolicy.Pod, namespace), metav1.ListOptions{}, func(item wire.Object) bool {
		switch pod := (&corev1.Pod{}); {
		case !decodeListed(item, pod), sleep.Runs(pod) && !roster.Stops(pod):
			awake++
		case !roster.Stops(pod):
		case len(stopped) == mostStopped:
			more = true
		default:
			stopped = append(stopped, podToStop{pod.Name, pod.ResourceVersion, pod.UID, sleep.Requests(pod)})
		}
		return false
	})
	return stopped, awake, more, err
}

// asleepAt returns the version of the Namespace by which the API server holds it asleep, or else what it answered.
func (c *Cluster) asleepAt(ctx context.Context, namespace string) (version string, answer error) {
	_, answer = c.wire.TryCreate(ctx, resourceOf(object.ConfigMap, namespace), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: admissionpolicy.SleepCanary}})
	_, rest, _ := strings.Cut(fmt.Sprint(answer), admissionpolicy.SleepCanaryReply)
	version, _, _ = strings.Cut(rest, " ")
	return version, answer
}

// awaitAdmission asks until the API server has caught up with a Namespace, and returns its last answer.
func (c *Cluster) awaitAdmission(ctx context.Context, namespace string, patience time.Duration, wanted func(version string) bool) (caughtUp bool, answer error) {
	for began, pause := time.Now(), 5*time.Millisecond; ; pause *= 2 {
		version, answer := c.asleepAt(ctx, namespace)
		if caughtUp = wanted(version); caughtUp || time.Since(began) > patience || ctx.Err() != nil {
			return caughtUp, answer
		}
		time.Sleep(pause)
	}
}

func (c *Cluster) proveAsleep(ctx context.Context, namespace *corev1.Namespace) error {
	proven, answer := c.awaitAdmission(ctx, namespace.Name, usualLoadingTime, func(version string) bool {
		order, unordered := resourceversion.CompareResourceVersion(version, namespace.ResourceVersion)
		return unordered == nil && order >= 0
	})
	switch {
	case proven:
		return nil
	case answer == nil:
		return fmt.Errorf("the API server does not enforce the ValidatingAdmissionPolicy %s; check that it is in place, and the clocks", admissionpolicy.SleepName)
	default:
		return fmt.Errorf("a dry run that the ValidatingAdmissionPolicy %s must object to got another answer: %w", admissionpolicy.SleepName, answer)
	}
}

// writeSleep does nothing if the Namespace says so already. It returns the Namespace as it is stored. No pass writes these keys.
func (c *Cluster) writeSleep(ctx context.Context, namespace *corev1.Namespace, state sleep.State) (*corev1.Namespace, error) {
	var patch struct {
		Metadata struct {
			UID         types.UID          `json:"uid"`
			Labels      map[string]*string `json:"labels"`
			Annotations map[string]*string `json:"annotations"`
		} `json:"metadata"`
	}
	patch.Metadata.UID = namespace.UID
	patch.Metadata.Labels, patch.Metadata.Annotations = state.Keys()
	if labels, annotations := sleep.On(namespace).Keys(); reflect.DeepEqual(labels, patch.Metadata.Labels) && reflect.DeepEqual(annotations, patch.Metadata.Annotations) {
		return namespace, nil
	}
	data, _ := json.Marshal(patch) // It holds only strings.
	answer, err := c.wire.Patch(ctx, resourceOf(object.Namespace, ""), namespace.Name, data)
	stored := &corev1.Namespace{}
	if err == nil {
		err = answer.Decode(stored)
	}
	if err != nil {
		return namespace, fmt.Errorf("writing the time of waking on the Namespace: %w", err)
	}
	return stored, nil
}
