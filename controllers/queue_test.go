package controllers

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

func TestOnlyTheEchoesOfAFirstPassWaitForOtherTenants(t *testing.T) {
	type change = func(*v1alpha1.UserConfig)
	fresh := func(*v1alpha1.UserConfig) {}
	finalized := func(config *v1alpha1.UserConfig) { config.Finalizers = []string{v1alpha1.Finalizer} }
	pending := func(config *v1alpha1.UserConfig) { config.Status.ObservedGeneration = 1 }
	readyFor := func(age time.Duration) change {
		return func(config *v1alpha1.UserConfig) {
			config.Status.ObservedGeneration, config.Status.FirstReady = 1, &metav1.Time{Time: time.Now().Add(-age)}
		}
	}
	for name, test := range map[string]struct {
		before, after change
		priority      int
	}{
		"its finalizer":             {fresh, finalized, priorityEcho},
		"a first status of Active":  {finalized, readyFor(0), priorityEcho},
		"a first status of Pending": {finalized, pending, priorityNormal},
		"a lost finalizer":          {finalized, func(config *v1alpha1.UserConfig) { config.Finalizers = nil }, priorityNormal},
		"a pause": {finalized, func(config *v1alpha1.UserConfig) {
			config.Annotations = map[string]string{v1alpha1.AnnotationPaused: "true"}
		}, priorityNormal},
		"an edit":                {finalized, func(config *v1alpha1.UserConfig) { config.Generation++ }, priorityEdit},
		"an older tenant":        {readyFor(time.Minute), finalized, priorityNormal},
		"a clock that was ahead": {readyFor(-time.Hour), finalized, priorityNormal},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				before := &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: "a", Generation: 1, ResourceVersion: "1"}}
				test.before(before)
				after := before.DeepCopy()
				after.ResourceVersion = "2"
				test.after(after)
				queue := priorityqueue.New[reconcile.Request]("")
				defer queue.ShutDown()
				tenantHandler{}.Update(t.Context(), event.TypedUpdateEvent[*v1alpha1.UserConfig]{ObjectOld: before, ObjectNew: after}, queue)
				_, priority, _ := queue.GetWithPriority()
				require.Equal(t, test.priority, priority)
			})
		})
	}
}
