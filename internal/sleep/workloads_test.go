package sleep

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func TestWhatMembersWriteSizesNoReport(t *testing.T) {
	var roster Roster
	for i := range MostWorkloads / 2 {
		named := metav1.ObjectMeta{Name: fmt.Sprintf("w%04d", i)}
		require.True(t, roster.Add("CronJob", &batchv1.CronJob{ObjectMeta: named}))
		named.Labels = map[string]string{v1alpha1.LabelStayAwake: "true"}
		require.True(t, roster.Add("StatefulSet", &appsv1.StatefulSet{ObjectMeta: named}))
	}
	keys, problem := roster.StaysAwake()
	require.Len(t, keys, 100)
	require.Contains(t, problem, "StatefulSet/w0100 and those after it")
	require.Equal(t, []string{"w0015", "and 2484 more"}, roster.HeldCronJobs()[15:])
	require.False(t, roster.Add("DaemonSet", &appsv1.DaemonSet{}))

	var freed map[string]string
	for i := range 20 {
		requests := corev1.ResourceList{"cpu": resource.MustParse("250m"), "memory": resource.MustParse("512Mi"), corev1.ResourceName(fmt.Sprint("a.example/", i)): resource.MustParse("1")}
		freed = AddFreed(freed, Requests(&corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: requests}}}}}))
	}
	require.Len(t, freed, 8)
	require.Subset(t, freed, map[string]string{"pods": "20", "requests.cpu": "5", "requests.memory": "10Gi"})
}
