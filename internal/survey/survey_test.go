package survey

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
)

func TestEachRuleAboutAStoredKindHasAProbeThatBreaksItAlone(t *testing.T) {
	tried := map[int]bool{}
	for _, probe := range admissionpolicy.Probes() {
		breaches := Judge(probe.Kind, probe.Object, admissionpolicy.SystemClasses)
		require.Len(t, breaches, 1, probe.What)
		require.Equal(t, probe.Exception, breaches[0].Exception)
		require.NotContains(t, breaches[0].What, "cannot be judged")
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(probe.Object)
		require.NoError(t, err)
		for i, program := range programs() {
			found, _ := evaluate(program, map[string]any{"object": content, "kind": probe.Kind.Name, "evicting": admissionpolicy.SystemClasses})
			tried[i] = tried[i] || len(found) > 0
		}
	}
	for i, rule := range admissionpolicy.BaselineRules {
		require.Equal(t, slices.Contains(admissionpolicy.StoredKinds, rule.Kinds[0]), tried[i], "rule %d, of %s", i, rule.Exception)
	}
}

func TestWhichClassesCanEvict(t *testing.T) {
	class := func(name string, value int32) schedulingv1.PriorityClass {
		return schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: value}
	}
	classes := []schedulingv1.PriorityClass{class("low", -1), class("zero", 0), class("web", 5), class("db", 9), class("willRetry", 9)}
	classes[4].PreemptionPolicy = new(corev1.PreemptNever)
	require.Equal(t, []string{"db", "web"}, admissionpolicy.PrioritiesOf(classes).Evicting)
	classes[2].GlobalDefault = true
	require.Equal(t, []string{"db"}, admissionpolicy.PrioritiesOf(classes).Evicting)
	classes[0].GlobalDefault = true
	require.Equal(t, []string{"db", "web", "zero"}, admissionpolicy.PrioritiesOf(classes).Evicting)
}

func TestASurveyNamesWorkloadsAndNotWhatTheyMadeOrLeft(t *testing.T) {
	template := corev1.PodTemplateSpec{Spec: admissionpolicy.ProbePod(func(spec *corev1.PodSpec) { spec.PriorityClassName = "high" }).Spec}
	owned := metav1.ObjectMeta{Name: "web-1", OwnerReferences: []metav1.OwnerReference{{Controller: new(true)}}}
	former, scheduled := template.DeepCopy(), template.DeepCopy()
	former.Spec.HostPID, scheduled.Spec.NodeName = true, "one"
	s := Surveyor{Evicting: []string{"high"}}
	s.Add(admissionpolicy.PodKinds[0], &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: appsv1.DeploymentSpec{Template: template}})
	s.Add(admissionpolicy.PodKinds[3], &appsv1.ReplicaSet{ObjectMeta: owned, Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(0)), Template: *former}})
	s.Add(admissionpolicy.Pod, &corev1.Pod{ObjectMeta: owned, Spec: scheduled.Spec})
	needs := s.Needs(&metav1.ObjectMeta{})
	require.Len(t, needs, 2)
	require.Equal(t, `Deployment/web (the priorityClassName "high")`, admissionpolicy.Describe(needs[v1alpha1.ExceptionPreemption]))
	require.Equal(t, "Deployment/web", admissionpolicy.Describe(needs[v1alpha1.ExceptionNoIsolation]))
}

func TestASurveyIsBoundedAndErrsTowardsAnException(t *testing.T) {
	listing, s := &metav1.ObjectMeta{}, Surveyor{}
	admissionpolicy.Deny.Stamp(listing, &v1alpha1.UserConfigSpec{Policy: &v1alpha1.Policy{Hostnames: []string{"*.example.com"}}}, "", "")
	for i := range 2 * mostBreaches {
		require.Equal(t, i > mostBreaches, len(s.Needs(listing)) > 0)
		s.Add(admissionpolicy.RouteKinds[0], admissionpolicy.ProbeIngress(fmt.Sprintf("*.a%d.example.com", i)))
	}
	require.Len(t, s.Breaches, mostBreaches+admissionpolicy.MostExamples)
	s.AddUnread(admissionpolicy.NetworkPolicy)
	require.Contains(t, s.Needs(listing), v1alpha1.ExceptionOpenIngress)
}
