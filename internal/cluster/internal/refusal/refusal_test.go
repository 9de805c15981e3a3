package refusal

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/internal/object"
)

var now = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func event(kind, uid, amounts string, age time.Duration) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: uid}, InvolvedObject: corev1.ObjectReference{Kind: kind, UID: types.UID(uid)}, LastTimestamp: metav1.NewTime(now.Add(-age)),
		Message: `pods "a" is forbidden: ` + Marker + amounts + ", used: pods=1, limited: pods=1",
	}
}

func TestHowManyPodsAWorkloadLacks(t *testing.T) {
	for _, c := range []struct {
		workload object.Object
		fields   string
		want     int32
	}{
		{&appsv1.ReplicaSet{}, "spec: {replicas: 5}, status: {replicas: 2}", 3},
		{&corev1.ReplicationController{}, "spec: {replicas: 5}, status: {replicas: 2}", 3},
		{&appsv1.StatefulSet{}, "spec: {replicas: 5}, status: {replicas: 2, readyReplicas: 1}", 1},
		{&appsv1.StatefulSet{}, "spec: {replicas: 5, podManagementPolicy: Parallel}, status: {replicas: 2}", 3},
		{&appsv1.DaemonSet{}, "status: {desiredNumberScheduled: 3, currentNumberScheduled: 3, updatedNumberScheduled: 0}", 1},
		{&batchv1.Job{}, "spec: {parallelism: 4, completions: 9}, status: {succeeded: 6, active: 1}", 2},
		{&batchv1.Job{}, "spec: {parallelism: 4}, status: {succeeded: 1}", 0},
		{&batchv1.Job{}, "spec: {suspend: true}", 0},
	} {
		require.NoError(t, yaml.Unmarshal([]byte("{"+c.fields+"}"), c.workload))
		require.Equal(t, c.want, MissingPods(c.workload), c.fields)
	}
}

func TestOnlyALatestRefusalForQuotaThatStillWaitsCounts(t *testing.T) {
	var found Finder
	otherCause := event("ReplicaSet", "b", "", 0)
	otherCause.Message = "violates PodSecurity"
	for _, one := range []*corev1.Event{
		event("ReplicaSet", "a", "requests.cpu=500m", time.Minute), event("ReplicaSet", "a", "pods=1", time.Hour), event("ReplicaSet", "b", "pods=1", time.Minute), otherCause,
		event("ReplicaSet", "gone", "pods=1", 0), event("Database", "old", "pods=1", time.Hour), event("Database", "future", "pods=1", -time.Hour), event("Database", "new", "pods=2", 0),
		event("Database", "huge", "pods=1e2000000000", 0), event("Database", "negative", "pods=-1", 0), event("Database", "wide", strings.Repeat("a=1,", 99)+"b=1", 0),
	} {
		found.AddEvent(one)
	}
	for _, uid := range []types.UID{"a", "b"} {
		found.AddWorkload(&appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{UID: uid}, Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(3))}})
	}
	got, err := yaml.Marshal(found.Demand(nil, time.Time{}, now).Refusals)
	require.NoError(t, err)
	require.YAMLEq(t, `[{Count: 3, Each: {requests.cpu: 500m}}, {Count: 1, Each: {pods: "2"}}]`, string(got))
}

func TestAFloodOfEventsIsNotKept(t *testing.T) {
	var found Finder
	for i := range 4 * mostObjects {
		found.AddEvent(event("Database", fmt.Sprint(i), "pods=1", 0))
	}
	require.Len(t, found.latest, mostObjects)
	require.Len(t, found.Demand(nil, time.Time{}, now).Refusals, mostRefusals)
}
