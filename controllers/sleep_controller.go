package controllers

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	ctrlsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/sleep"
	"github.com/zoperator/zoperator/internal/snapshot"
)

const (
	sleepWorkers, sleepWorkersOfTenant = 16, 4
	// shortestSleep is the time that a pod has to stop, by default.
	shortestSleep = 30 * time.Second
	// wakingTime is how long controllers have to make their pods, before they are nudged again and the namespace may fall asleep anew.
	wakingTime = 5 * time.Second
	// A namespace's wakeups and workloads are read at most this often, and for at most a tenth of the time.
	wakeupsRest, workloadsRest = 200 * time.Millisecond, 2 * time.Second
	// podsRecheck is how often a sleeping namespace's pods are counted, since they are not watched.
	podsRecheck = 5 * time.Minute
	// clockRecheck bounds a timer, which does not follow a clock that is set.
	clockRecheck = 10 * time.Minute
)

// sleepReconciler puts namespaces to sleep and wakes them, by the clock. Its key is a namespace. The tenant's status follows from what it writes on that.
type sleepReconciler struct {
	installation
	tenants *lateQueue
	// sleepers has a *sleeper for each namespace with a schedule or a wakeup, and working an *atomic.Int32 for each of their tenants.
	sleepers, working sync.Map
	watchWorkloads    func()
}

// sleeper is what is remembered of one namespace. To lose it costs a few reads.
type sleeper struct {
	wakeups, workloads reading
	wokenUntil         time.Time
	unanswered         []cluster.Wakeup
	// nudgedAt is when it was last woken, and waking says that its label is yet to be removed.
	nudgedAt time.Time
	waking   bool
}

func isDue(moment time.Time) bool { return !moment.IsZero() && !moment.After(time.Now()) }

func (r *sleepReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	live, tenant := r.cluster.CachedNamespace(request.Name), r.cluster.RecordedOwner(request.Name)
	if live == nil || live.DeletionTimestamp != nil || tenant == "" {
		r.sleepers.Delete(request.Name)
		r.sleepErrs.Delete(request.Name)
		return reconcile.Result{}, nil
	}
	working, _ := r.working.LoadOrStore(tenant, &atomic.Int32{})
	defer working.(*atomic.Int32).Add(-1)
	if working.(*atomic.Int32).Add(1) > sleepWorkersOfTenant {
		return reconcile.Result{RequeueAfter: firstRetry}, nil
	}
	known, _ := r.sleepers.LoadOrStore(request.Name, &sleeper{})
	s := known.(*sleeper)
	wakes, next, err := r.reconcileSleep(ctx, tenant, live, s)
	if errors.Is(err, cluster.ErrStillAsleep) {
		wakes, err = time.Now().Add(firstRetry), nil
	}
	// Someone waits for a waking. The queue keeps only the earliest timer of a key.
	next, priority := resolve.Earlier(resolve.Earlier(next, wakes), s.wakeups.due()), priorityBackground
	if next.Equal(wakes) || next.Equal(s.wakeups.due()) {
		priority = priorityNormal
	}
	if !next.IsZero() && err == nil {
		r.sleepQueue.add(request.Name, priority, min(max(time.Until(next), time.Millisecond), clockRecheck))
	} else if wakes.After(time.Now()) {
		r.sleepQueue.add(request.Name, priorityNormal, time.Until(wakes))
	}
	return reconcile.Result{}, err
}

// reconcileSleep returns when the namespace is to wake, and when anything else is next due.
func (r *sleepReconciler) reconcileSleep(ctx context.Context, tenant string, live *corev1.Namespace, s *sleeper) (wakes, next time.Time, _ error) {
	var unread error
	if isDue(s.wakeups.due()) {
		// A failure must not hold up the morning.
		unread = s.wakeups.do(wakeupsRest, func() (bool, error) { return false, r.readWakeups(ctx, live.Name, s) })
	}
	want, err := r.decide(ctx, tenant, live, s, fromCache)
	state := sleep.On(live)
	switch {
	case err != nil:
		return state.Until, next, err
	case want.until.IsZero():
		r.noteFailure(tenant, live.Name, nil)
		next, err = r.wake(ctx, live, s)
		next = resolve.Earlier(next, want.fallsAsleep)
	case want.held:
		err = r.cluster.WakeEarlier(ctx, live, want.until)
	default:
		next, err = r.keepAsleep(ctx, tenant, live.Name, s, !state.Until.Equal(want.until))
	}
	// keepAsleep may just have found one that has yet to take effect.
	for err == nil && len(s.unanswered) > 0 && (want.until.IsZero() || !s.wokenUntil.After(time.Now())) {
		if err = r.cluster.AnswerWakeup(ctx, live.Name, s.unanswered[0]); err == nil {
			s.unanswered = s.unanswered[1:]
		}
	}
	return want.until, next, errors.Join(unread, err)
}

func (r *sleepReconciler) readWakeups(ctx context.Context, namespace string, s *sleeper) error {
	end, unanswered, err := r.cluster.ReadWakeups(ctx, namespace)
	if err == nil {
		s.wokenUntil, s.unanswered = end, unanswered
	}
	return err
}

// wanted is what a namespace should be doing. It is awake if until is zero.
type wanted struct {
	until, fallsAsleep time.Time
	// held says that no pod may be stopped.
	held bool
}

func (r *sleepReconciler) decide(ctx context.Context, tenant string, live *corev1.Namespace, s *sleeper, from source) (wanted, error) {
	in, err := r.load(ctx, tenant, from, func(b snapshot.Builder, config *v1alpha1.UserConfig) (resolve.Input, error) {
		return b.One(config, live.Name)
	})
	if err != nil || in.Config == nil {
		return wanted{}, err
	}
	declared, state, now := resolve.SleepOf(in.Input, live.Name), sleep.On(live), time.Now()
	switch asleep, change := declared.Schedule.At(now, s.wokenUntil); {
	case !asleep:
		return wanted{fallsAsleep: change}, nil
	case !state.Asleep(now) && (declared.Held || change.Sub(now) < shortestSleep):
		return wanted{fallsAsleep: change}, nil
	case declared.Held || in.trouble != nil:
		return wanted{until: resolve.Earlier(change, state.Until), held: true}, in.trouble
	default:
		return wanted{until: change}, nil
	}
}

// wake returns when to come back for its second half.
func (r *sleepReconciler) wake(ctx context.Context, live *corev1.Namespace, s *sleeper) (time.Time, error) {
	switch state := sleep.On(live); {
	case !s.waking && !state.Marked:
		return time.Time{}, nil
	case !s.waking:
		began := time.Now()
		if err := r.cluster.Wake(ctx, live); err != nil {
			return time.Time{}, err
		}
		s.workloads.restAfter(began, 0) // A member can wake it again and again.
		s.nudgedAt, s.waking = time.Now(), true
	case isDue(s.nudgedAt.Add(wakingTime)):
		err := r.cluster.EndSleep(ctx, live)
		s.waking = err != nil
		return time.Time{}, err
	}
	return s.nudgedAt.Add(wakingTime), nil
}

// keepAsleep stops no pod on a cache's word. moved says that the Namespace has another time of waking, or none.
func (r *sleepReconciler) keepAsleep(ctx context.Context, tenant, namespace string, s *sleeper, moved bool) (next time.Time, _ error) {
	r.watchWorkloads()
	if moved || isDue(s.workloads.lastAt.Add(podsRecheck)) {
		s.workloads.current.Store(false)
	}
	if woken := s.nudgedAt.Add(wakingTime); !isDue(woken) {
		return woken, nil
	}
	var err error
	if isDue(s.workloads.due()) {
		err = s.workloads.do(workloadsRest, func() (bool, error) {
			live, err := r.cluster.ReadNamespace(ctx, namespace)
			if live == nil {
				return false, err
			}
			if err := r.readWakeups(ctx, namespace, s); err != nil {
				return false, err
			}
			want, err := r.decide(ctx, tenant, live, s, source{server: true})
			if err != nil || want.until.IsZero() || want.held {
				s.wakeups.current.Store(false) // The caches will show why in a moment.
				return false, err
			}
			s.waking = false
			return r.cluster.PutToSleep(ctx, live, want.until)
		})
		r.noteFailure(tenant, namespace, err)
	}
	return resolve.Earlier(s.workloads.due(), s.workloads.lastAt.Add(podsRecheck)), err
}

// noteFailure keeps for the tenant's status why a namespace does not sleep. It takes nil for none.
func (r *sleepReconciler) noteFailure(tenant, namespace string, err error) {
	var failed bool
	if err == nil {
		_, failed = r.sleepErrs.LoadAndDelete(namespace)
	} else {
		_, failed = r.sleepErrs.LoadOrStore(namespace, err) // The first cause stays, so that the status does.
	}
	if failed != (err != nil) {
		r.tenants.add(tenant, priorityBackground, 0)
	}
}

// outdate takes the empty name for every namespace that is remembered.
func (r *sleepReconciler) outdate(namespace string, what func(*sleeper) *reading, priority int) {
	mark := func(name, known any) bool {
		if what(known.(*sleeper)).current.Swap(false) {
			r.sleepQueue.add(name.(string), priority, 0)
		}
		return true
	}
	if known, found := r.sleepers.Load(namespace); found {
		mark(namespace, known)
	} else if namespace == "" {
		r.sleepers.Range(mark)
	} else if r.cluster.RecordedOwner(namespace) != "" {
		r.sleepQueue.add(namespace, priority, 0)
	}
}

func (r *sleepReconciler) start(ctx context.Context, queue requestQueue) error {
	r.watchWorkloads = sync.OnceFunc(func() {
		r.cluster.WatchWorkloads(ctx, func(namespace string) {
			if namespace == "" || sleep.On(r.cluster.CachedNamespace(namespace)).Asleep(time.Now()) {
				r.outdate(namespace, func(s *sleeper) *reading { return &s.workloads }, priorityBackground)
			}
		})
	})
	r.cluster.WatchWakeups(ctx, func(namespace string) {
		r.outdate(namespace, func(s *sleeper) *reading { return &s.wakeups }, priorityEdit)
	})
	return r.sleepQueue.start(ctx, queue)
}

// setup leaves it to a namespace's full pass to say that it has a schedule.
func (r *sleepReconciler) setup(mgr manager.Manager) error {
	concerned := predicate.NewPredicateFuncs(func(namespace client.Object) bool {
		_, known := r.sleepers.Load(namespace.GetName())
		return known || namespace.GetLabels()[v1alpha1.LabelAsleep] != ""
	})
	return builder.ControllerManagedBy(mgr).Named("sleep").
		For(&corev1.Namespace{}, builder.WithPredicates(concerned)).
		WatchesRawSource(ctrlsource.Func(r.start)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: sleepWorkers, UsePriorityQueue: new(true),
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, longestRetry),
		}).
		Complete(r)
}
