package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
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
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/sleep"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=list;delete

// One call of PutToSleep stops at most so many pods, and for at most so long, so that a wakeup never waits long behind it.
const mostStopped, longestStopping = 1024, 2 * time.Second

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
// and reports whether it has stopped some pods and left others for the next call.
func (c *Cluster) PutToSleep(ctx context.Context, namespace *corev1.Namespace, until time.Time) (more bool, err error) {
	roster, err := c.readRoster(ctx, namespace.Name)
	if err != nil {
		return false, err
	}
	before := sleep.On(namespace)
	if !before.Asleep(time.Now()) {
		before = sleep.State{}
	}
	state, problem := sleep.State{Marked: true, Until: until, Report: before.Report}, ""
	state.StaysAwake, problem = roster.StaysAwake()
	if namespace, err = c.writeSleep(ctx, namespace, state); err != nil {
		return false, err
	}
	prove := sync.OnceValue(func() error { return c.proveAsleep(ctx, namespace) })
	// These may have been refused before they were seen. After a failure, it is not known which have been nudged.
	exempted := slices.DeleteFunc(slices.Clone(state.StaysAwake), func(key string) bool {
		return !before.Marked || before.Report.Stopped && slices.Contains(before.StaysAwake, key)
	})
	// No pod can be made between the proof and the list.
	if !before.Report.Stopped || len(exempted) > 0 {
		err = prove()
	}
	if err == nil && len(exempted) > 0 {
		err = c.nudgeWhere(ctx, namespace.Name, "", nudgedKinds, func(kind string, workload object.Object) bool {
			return slices.Contains(exempted, sleep.Key(kind, workload))
		})
	}
	var pods stopping
	if err == nil {
		pods, err = c.stopPods(ctx, namespace.Name, roster, until, prove)
	}
	// Only the evening's pods count, or a member could add the same ones again and again.
	if report := &state.Report; !report.Stopped {
		report.Freed = sleep.AddFreed(report.Freed, pods.freed)
	}
	state.Report.Stopped = err == nil && (before.Report.Stopped || !pods.more)
	state.Report.AwakePods, state.Report.HeldCronJobs, state.Report.Problem = pods.awake, roster.HeldCronJobs(), problem
	_, unwritten := c.writeSleep(ctx, namespace, state)
	return pods.more && err == nil, errors.Join(err, unwritten)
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

// stopping is what came of one round of deletions.
type stopping struct {
	freed corev1.ResourceList
	awake int32
	more  bool
}

// stopPods deletes none unless prove shows that the API server refuses their replacements.
func (c *Cluster) stopPods(ctx context.Context, namespace string, roster *sleep.Roster, until time.Time, prove func() error) (done stopping, err error) {
	type podToStop struct {
		name     string
		uid      types.UID
		requests corev1.ResourceList
	}
	var pods []podToStop
	resource := workloadsIn(admissionpolicy.Pod, namespace)
	err = c.scan(ctx, resource, metav1.ListOptions{}, func(item wire.Object) bool {
		switch pod := (&corev1.Pod{}); {
		case !decodeListed(item, pod), sleep.Runs(pod) && !roster.Stops(pod):
			done.awake++
		case !roster.Stops(pod):
		case len(pods) == mostStopped:
			done.more = true
		default:
			pods = append(pods, podToStop{pod.Name, pod.UID, sleep.Requests(pod)})
		}
		return false
	})
	if err == nil && len(pods) > 0 {
		err = prove()
	}
	if err != nil {
		return done, err
	}
	deadline := resolve.Earlier(until, time.Now().Add(longestStopping))
	// In no fixed order, so that pods whose deletion hangs do not always take up the time.
	for _, i := range rand.Perm(len(pods)) {
		if time.Now().After(deadline) {
			done.more = true
			break
		}
		pod := pods[i]
		switch failure := c.wire.Delete(ctx, resource, pod.name, metav1.NewPreconditionDeleteOptions(string(pod.uid))); {
		case failure == nil:
			done.freed = sleep.Bounded(quotamath.Add(done.freed, pod.requests))
		case !apierrors.IsNotFound(failure) && !apierrors.IsConflict(failure) && err == nil:
			err = fmt.Errorf("deleting a pod: %.500s", varying.ReplaceAllString(failure.Error(), "$1"))
		}
	}
	return done, err
}

// asleepAt returns the version of the Namespace by which the API server holds it asleep, or else what it answered.
func (c *Cluster) asleepAt(ctx context.Context, namespace string) (version string, answer error) {
	_, answer = c.wire.TryCreate(ctx, resourceOf(object.ConfigMap, namespace), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: admissionpolicy.SleepCanary}})
	_, rest, _ := strings.Cut(fmt.Sprint(answer), admissionpolicy.SleepCanaryReply)
	version, _, _ = strings.Cut(rest, " ")
	return version, answer
}

// awaitAdmission asks until the API server has caught up with a Namespace, and returns its last answer.
func (c *Cluster) awaitAdmission(ctx context.Context, namespace string, patience time.Duration, wanted func(version string, answer error) bool) (caughtUp bool, answer error) {
	for began, pause := time.Now(), 5*time.Millisecond; ; pause *= 2 {
		version, answer := c.asleepAt(ctx, namespace)
		if caughtUp = wanted(version, answer); caughtUp || time.Since(began) > patience || ctx.Err() != nil {
			return caughtUp, answer
		}
		time.Sleep(pause)
	}
}

func (c *Cluster) proveAsleep(ctx context.Context, namespace *corev1.Namespace) error {
	proven, answer := c.awaitAdmission(ctx, namespace.Name, usualLoadingTime, func(version string, _ error) bool {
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
